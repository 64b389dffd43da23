"""From what was typed to a `Query`. Many are parsed together, since the analyzer likes batches."""

from collections.abc import Sequence
from functools import lru_cache, partial

from tfidf_cli.errors import UsageError
from tfidf_cli.query.clauses import Alternative, Clause, Occur, Query
from tfidf_cli.query.compounds import with_known_words
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import MIXED_WORDS, TermSet
from tfidf_cli.query.syntax import check_length, split_operators
from tfidf_cli.text.analyzer import SYLLABLE, Analyzer, Terms
from tfidf_cli.text.chunks import encode
from tfidf_cli.text.spans import Span, syllable_spans
from tfidf_cli.text.spelling import has_accents


class Parser:
    def __init__(self, analyzer: Analyzer, dictionary: Dictionary, term_set: TermSet) -> None:
        self._analyzer, self._dictionary, self._term_set = analyzer, dictionary, term_set

    def parse(self, text: str) -> Query:
        """A query with operators."""
        scored, conditions = split_operators(check_length(text))
        (query,) = self.parse_plain([scored])
        if not query.syllable_spans:
            excludes = any(condition.occur is Occur.MUST_NOT for condition in conditions)
            raise UsageError(
                "The query has nothing to search for.",
                "Give at least one word or number"
                + (" that is not excluded." if excludes else "."),
            )
        phrases = self._analyzer.terms([encode(text[slice(*span)]) for span, _ in conditions])
        for (span, occur), (syllables, paired, words) in zip(conditions, phrases, strict=True):
            if syllables:
                query.clauses.append(Clause(span, [Alternative(words, syllables, paired)], occur))
        return query._replace(text=text)

    def parse_plain(self, texts: Sequence[str]) -> list[Query]:
        analysed = self._analyzer.terms([encode(check_length(text)) for text in texts])
        if self._term_set.folds_accents:
            analysed = self._recut_unaccented(analysed)
        spans = map(syllable_spans, texts)
        return [
            Query(text, word_clauses(terms, own), own, text)
            for text, terms, own in zip(texts, analysed, spans, strict=True)
        ]

    def _recut_unaccented(self, queries: list[Terms]) -> list[Terms]:
        places = [at for at, own in enumerate(queries) if not any(map(has_accents, own.syllables))]
        frequencies = partial(self._dictionary.frequencies, MIXED_WORDS)
        recut = dict(
            zip(places, with_known_words([queries[at] for at in places], frequencies), strict=True)
        )
        return [recut.get(at, query) for at, query in enumerate(queries)]


def document_query(terms: Terms) -> Query:
    """A whole document in place of a query. Nothing was typed, so its spans are empty."""
    return Query("", word_clauses(terms, [(0, 0)] * len(terms.syllables)), [], "")


def word_clauses(terms: Terms, spans: list[Span]) -> list[Clause]:
    """A clause for each word, with the syllables that spell it.

    Two words that share a syllable, as `1.500` and `đ` do in `1.500đ`, make one clause.
    """
    syllables, paired, words = terms
    clauses = []
    first_word = start = stop = unspelled = 0
    for last_word, word in enumerate(words, 1):
        unspelled += _letters(word)
        while unspelled > 0 and stop < len(syllables):
            unspelled -= len(syllables[stop])
            stop += 1
        if not unspelled and stop > start:
            typed = Alternative(
                words[first_word:last_word], syllables[start:stop], paired[start:stop]
            )
            clauses.append(Clause((spans[start][0], spans[stop - 1][1]), [typed]))
            first_word, start = last_word, stop
    if start < len(syllables):
        typed = Alternative(words[first_word:], syllables[start:], paired[start:])
        clauses.append(Clause((spans[start][0], spans[-1][1]), [typed]))
    return clauses


@lru_cache(maxsize=1 << 14)
def _letters(word: str) -> int:
    return sum(map(len, SYLLABLE.findall(word)))
