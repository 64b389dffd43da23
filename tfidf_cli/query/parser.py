"""From what was typed to a `Query`. Many are parsed together, since the analyzer likes batches."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.analysis.analyzer import SYLLABLE, Analyzer, Terms
from tfidf_cli.analysis.offsets import TextRange, syllable_spans
from tfidf_cli.analysis.persons import full_names
from tfidf_cli.analysis.questions import question_places
from tfidf_cli.analysis.segmenter.chunks import encode
from tfidf_cli.analysis.spelling import has_accents
from tfidf_cli.errors import UsageError
from tfidf_cli.query.clauses import Clause, Condition, Expansion, Occur, Query, Reading, Reason
from tfidf_cli.query.families import MIXED_WORDS
from tfidf_cli.query.interpreter import Interpreter
from tfidf_cli.query.syntax import Operand, PastedPath, Syntax, check_length, split_operators
from tfidf_cli.query.term_dictionary import Dictionary
from tfidf_cli.results import Interpretation

_LONGEST_WORD = 4  # syllables


class Parser(NamedTuple):
    analyzer: Analyzer
    dictionary: Dictionary  # of the whole index
    interpreter: Interpreter | None  # None for the textbook terms
    is_exact: bool = False
    needs_all: bool = False  # every word is required
    may_guess: bool = True  # at slips and initials, in the words that are not required

    def parse(self, text: str, is_plain: bool = False) -> Query:
        return self.parse_all([text], is_plain)[0]

    def parse_all(self, texts: Sequence[str], is_plain: bool) -> list[Query]:
        """Parse queries. Unless `is_plain`, one with nothing to search for is an error."""
        queries = self.parse_leniently(texts, is_plain)
        for query in (query for query in queries if not (query.syllable_spans or is_plain)):
            excludes = any(condition.occur is Occur.MUST_NOT for condition in query.conditions)
            raise UsageError(
                "The query has nothing to search for.",
                "Give at least one word or number"
                + (" that is not excluded." if excludes else "."),
            )
        return queries

    def parse_leniently(self, texts: Sequence[str], is_plain: bool = True) -> list[Query]:
        """Parse queries, even empty ones. With `is_plain`, operators are text and none fails."""
        texts = [
            text[: limits.QUERY_CHARACTERS] if is_plain else check_length(text) for text in texts
        ]
        syntaxes = [self._syntax(text, is_plain) for text in texts]
        queries = self._analyse(texts, syntaxes)
        if interpreter := self.interpreter:
            may_guess = self.may_guess and not (self.is_exact or self.needs_all)
            if may_guess:
                self._mend(interpreter, queries, syntaxes, is_plain)
            queries = [
                interpreter.resolve(interpreter.expand(query, self.is_exact, may_guess=may_guess))
                for query in queries
            ]
        return [
            self._with_conditions(query, syntax) if syntax.groups or self.needs_all else query
            for query, syntax in zip(queries, syntaxes, strict=True)
        ]

    def withheld(self, query: Query) -> dict[str, str]:
        """The corrections that were not applied to a parsed query, by mistyped syllable."""
        corrections = self.interpreter.corrections(query) if self.interpreter else ()
        return {query.terms.syllables[slip.start]: slip.forms[0] for slip in corrections}

    def _syntax(self, text: str, is_plain: bool) -> Syntax:
        return Syntax(text, []) if is_plain else split_operators(text, bool(self.interpreter))

    def _analyse(self, texts: Sequence[str], syntaxes: Sequence[Syntax]) -> list[Query]:
        analysed = self.analyzer.terms([encode(syntax.scored) for syntax in syntaxes])
        return list(map(self._query, texts, syntaxes, analysed))

    def _query(self, text: str, syntax: Syntax, terms: Terms) -> Query:
        scored, is_word = syntax.scored, self.analyzer.is_word
        spans = syllable_spans(scored)
        if not self.interpreter:
            return Query(text, _word_clauses(terms, spans), terms, spans, scored, typed=text)
        is_accented = any(map(has_accents, terms.syllables))
        if not is_accented:
            terms = _with_known_words(terms, partial(self.dictionary.frequency, MIXED_WORDS))
        return Query(
            text,
            _word_clauses(terms, spans),
            terms,
            spans,
            scored,
            typed=text,
            asking=question_places(terms.syllables, scored, spans),
            as_typed=_meant_bare(terms, is_word) if is_accented else frozenset(),
            full_names=list(full_names(terms, scored, spans, is_word)),
            prefixes=syntax.stars
            and frozenset(place for place, (_, stop) in enumerate(spans) if stop in syntax.stars),
        )

    def _mend(
        self, interpreter: Interpreter, queries: list[Query], syntaxes: list[Syntax], is_plain: bool
    ) -> None:
        """Replace each query that has slips, and its syntax, by those of its mended text."""
        mended = {}
        for at, query in enumerate(queries):
            spans, is_required = query.syllable_spans, syntaxes[at].speaks_for
            slips = interpreter.corrections(query)
            if free := [slip for slip in slips if not is_required(*spans[slip.start])]:
                mended[at] = _mended(query, free)
                syntaxes[at] = self._syntax(mended[at][0], is_plain)
        if mended:
            texts = [text for text, _ in mended.values()]
            analysed = self._analyse(texts, [syntaxes[at] for at in mended])
            for at, query in zip(mended, analysed, strict=True):
                queries[at] = query._replace(corrections=mended[at][1], typed=queries[at].typed)

    def _with_conditions(self, query: Query, syntax: Syntax) -> Query:
        conditions = [self._condition(query.text, group, syntax) for group in syntax.groups]
        if self.needs_all:
            conditions += _every_word(query, syntax, is_mixed=bool(self.interpreter))
        return query._replace(
            conditions=[condition for condition in conditions if condition.phrases],
            expansions=list(filter(partial(_applies, query, syntax), query.expansions)),
        )

    def _condition(self, text: str, group: Operand, syntax: Syntax) -> Condition:
        texts = [text[start:stop] for start, stop in group.spans]
        stars = [frozenset(star - start for star in syntax.stars) for start, _ in group.spans]
        phrases = self._analyse(
            texts, [Syntax(t, [], ends) for t, ends in zip(texts, stars, strict=True)]
        )
        if self.interpreter:
            phrases = [self.interpreter.expand(p, self.is_exact, is_phrase=True) for p in phrases]
        sought = [
            phrase.phrase(range(len(phrase.terms.syllables)), is_mixed=bool(self.interpreter))
            for phrase in phrases
            if phrase.terms.syllables
        ]
        # Windows copies a path with quotes around it.
        paths = [phrase for phrase in phrases if PastedPath.of(phrase.text)]
        resolved = map(self.interpreter.resolve, paths) if self.interpreter else ()
        named = [reference.documents for path in resolved for reference in path.references]
        told = [told for phrase in phrases for told in phrase.interpreted()]
        return Condition(group.occur, sought, named, True, told * (group.occur is Occur.MUST_NOT))


def _applies(query: Query, syntax: Syntax, expansion: Expansion) -> bool:
    """Whether to keep an expansion. In a phrase, a built-in synonym or a guess would mislead."""
    reading, spans = expansion.reading, query.syllable_spans
    start, stop = spans[reading.start][0], spans[reading.stop - 1][1]
    is_loose = reading.is_only(Reason.SYNONYM, Reason.INITIALS) and reading.forms
    return not (is_loose and syntax.speaks_for(start, stop))


def _meant_bare(terms: Terms, is_word: Callable[[list[str]], bool]) -> frozenset[str]:
    """The syllables of an accented query that are meant to have no accents.

    `nay` in `hiện nay` is not `này`, since it makes a word as it is.
    """
    in_words, elsewhere = set[str](), set[str]()
    for syllables in (word.split("_") for word in terms.words):
        if bare := [syllable for syllable in syllables if not has_accents(syllable)]:
            (in_words if len(syllables) > 1 and is_word(syllables) else elsewhere).update(bare)
    return frozenset(in_words - elsewhere)


def _mended(query: Query, corrections: list[Reading]) -> tuple[str, list[Interpretation]]:
    """The corrected text, and a report in which adjacent corrections of one kind are merged."""
    text, told = query.text, list[Interpretation]()
    following = None
    for correction in reversed(corrections):
        place, reason, (mended,) = correction.start, correction.reason, correction.forms
        (start, stop), typed = query.syllable_spans[place], query.written(place, place + 1)
        mended = mended.capitalize() if typed[0].isupper() else mended
        text = text[:start] + mended + text[stop:]
        if following == (place + 1, reason):
            later = told.pop()
            typed, mended = f"{typed} {later.typed}", f"{mended} {later.as_[0]}"
        told.append(Interpretation(typed, [mended], correction.why))
        following = place, reason
    return text, told[::-1]


def _every_word(query: Query, syntax: Syntax, is_mixed: bool) -> list[Condition]:
    """A condition for each word that has no operator. Words that `OR` joins share one."""
    conditions: list[Condition] = []
    asking = query.asking
    has_subject = len(asking) < len(query.terms.syllables)
    previous_stop = None
    for clauses, run in query.word_runs():
        start, stop = clauses[0].span[0], clauses[-1].span[1]
        if syntax.speaks_for(start, stop) or (has_subject and asking.issuperset(run)):
            previous_stop = None
            continue
        if previous_stop is not None and any(previous_stop <= at < start for at in syntax.ors):
            conditions[-1].phrases.append(query.phrase(run, is_mixed))
        else:
            named = [
                reference.documents
                for reference in query.references
                if reference.reading.start <= run.start and run.stop <= reference.reading.stop
            ]
            conditions.append(Condition(Occur.MUST, [query.phrase(run, is_mixed)], named))
        previous_stop = stop
    return conditions


def document_query(terms: Terms) -> Query:
    """Use a whole document as a query. Nothing was typed, so its spans are empty."""
    return Query("", _word_clauses(terms, [(0, 0)] * len(terms.syllables)), terms, [], "")


def _word_clauses(terms: Terms, spans: list[TextRange]) -> list[Clause]:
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
            typed = Terms(syllables[start:stop], paired[start:stop], words[first_word:last_word])
            clauses.append(Clause((spans[start][0], spans[stop - 1][1]), typed))
            first_word, start = last_word, stop
    if start < len(syllables):
        typed = Terms(syllables[start:], paired[start:], words[first_word:])
        clauses.append(Clause((spans[start][0], spans[-1][1]), typed))
    return clauses


@lru_cache(maxsize=1 << 14)
def _letters(word: str) -> int:
    return sum(map(len, SYLLABLE.findall(word)))


def _with_known_words(query: Terms, df: Callable[[str], int]) -> Terms:
    """Segment a query that has no accents again, into words that the index has."""
    tokens = [part for word in query.words for part in word.split("_") if part]
    return query._replace(words=_best_cut(tokens, _candidates(tokens, query), df))


def _candidates(tokens: list[str], query: Terms) -> dict[tuple[int, int], str]:
    """The possible words: each run of tokens that no punctuation breaks, by start and stop."""
    pairs, runs = set(query.pairs()), {}
    for start in range(len(tokens)):
        for stop in range(start + 2, min(start + _LONGEST_WORD, len(tokens)) + 1):
            if " ".join(tokens[stop - 2 : stop]) not in pairs:
                break
            runs[start, stop] = "_".join(tokens[start:stop])
    return runs


def _best_cut(
    tokens: list[str], candidates: dict[tuple[int, int], str], df: Callable[[str], int]
) -> list[str]:
    """Cut tokens into words by dynamic programming, favouring long and frequent words."""
    best = [(0.0, 0)]  # for each prefix: the merit of its best cut, and where its last word starts
    for stop in range(1, len(tokens) + 1):
        options = [(best[-1][0], stop - 1)]
        for start in range(max(stop - _LONGEST_WORD, 0), stop - 1):
            if (start, stop) in candidates and (held := df(candidates[start, stop])):
                options.append((best[start][0] + (stop - start - 1) * math.log1p(held), start))
        best.append(max(options))
    words, stop = [], len(tokens)
    while stop:
        words.append("_".join(tokens[best[stop][1] : stop]))
        stop = best[stop][1]
    return words[::-1]
