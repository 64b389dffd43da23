"""From what was typed to a `Query`. Many are parsed together, since the analyzer likes batches."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import product
from math import prod
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.errors import UsageError
from tfidf_cli.query.chat import chat_corrections
from tfidf_cli.query.clauses import Clause, Condition, Occur, Query, Reading
from tfidf_cli.query.compounds import with_known_words
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import MIXED_WORDS
from tfidf_cli.query.interpreter import Interpreter
from tfidf_cli.query.paths import PastedPath
from tfidf_cli.query.slips import Correction, Mender
from tfidf_cli.query.syntax import Group, Syntax, check_length, split_operators
from tfidf_cli.query.thesaurus import SYNONYM
from tfidf_cli.results import Interpretation
from tfidf_cli.text.analyzer import SYLLABLE, Analyzer, Terms
from tfidf_cli.text.chunks import encode
from tfidf_cli.text.questions import question_places
from tfidf_cli.text.spans import Span, syllable_spans
from tfidf_cli.text.spelling import has_accents


class Parser(NamedTuple):
    analyzer: Analyzer
    dictionary: Dictionary  # of the whole index
    interpreter: Interpreter | None  # None for the textbook terms
    is_exact: bool = False
    needs_all: bool = False  # every word is required

    def parse(self, text: str, is_plain: bool = False) -> Query:
        (query,) = self.parse_many([text], is_plain)
        if not query.syllable_spans and not is_plain:
            excludes = any(condition.occur is Occur.MUST_NOT for condition in query.conditions)
            raise UsageError(
                "The query has nothing to search for.",
                "Give at least one word or number"
                + (" that is not excluded." if excludes else "."),
            )
        return query

    def parse_many(self, texts: Sequence[str], is_plain: bool = True) -> list[Query]:
        """With `is_plain`, operators are text, and no string is an error."""
        texts = [
            text[: limits.QUERY_CHARACTERS] if is_plain else check_length(text) for text in texts
        ]
        syntaxes = [self._syntax(text, is_plain) for text in texts]
        queries = self._analyse(texts, syntaxes)
        if self.interpreter and not self.is_exact:
            self._mend(self.interpreter, queries, syntaxes, is_plain)
        if self.interpreter:
            stars = [syntax.stars for syntax in syntaxes]
            queries = self.interpreter.expand(queries, stars, self.is_exact)
            queries = self.interpreter.resolve(queries)
        return [
            self._with_conditions(query, syntax) if syntax.groups or self.needs_all else query
            for query, syntax in zip(queries, syntaxes, strict=True)
        ]

    def _syntax(self, text: str, is_plain: bool) -> Syntax:
        return Syntax(text, []) if is_plain else split_operators(text, bool(self.interpreter))

    def _analyse(self, texts: Sequence[str], syntaxes: Sequence[Syntax]) -> list[Query]:
        scored = [syntax.scored for syntax in syntaxes]
        analysed = self.analyzer.terms(list(map(encode, scored)))
        if self.interpreter:
            analysed = self._recut_unaccented(analysed)
        return [
            Query(text, word_clauses(terms, spans), terms, spans, own, typed=text)
            for text, own, terms, spans in zip(
                texts, scored, analysed, map(syllable_spans, scored), strict=True
            )
        ]

    def _recut_unaccented(self, queries: list[Terms]) -> list[Terms]:
        places = [at for at, own in enumerate(queries) if not any(map(has_accents, own.syllables))]
        frequencies = partial(self.dictionary.frequencies, MIXED_WORDS)
        recut = dict(
            zip(places, with_known_words([queries[at] for at in places], frequencies), strict=True)
        )
        return [recut.get(at, query) for at, query in enumerate(queries)]

    def _mend(
        self, interpreter: Interpreter, queries: list[Query], syntaxes: list[Syntax], is_plain: bool
    ) -> None:
        """Replace each query that has slips, and its syntax, by those of its mended text."""
        mender = Mender(self.dictionary, interpreter.dictionary)
        doubts = {
            at: places
            for at, unknown in enumerate(mender.unknown(queries))
            if (places := _doubtful(interpreter, queries[at], unknown, syntaxes[at]))
        }
        found = mender.corrections([queries[at] for at in doubts], list(doubts.values()))
        slips, mended = dict(zip(doubts, found, strict=True)), {}
        for at, query in enumerate(queries):
            both = [*slips.get(at, ()), *chat_corrections(query, self.dictionary)]
            if by_place := {correction.place: correction for correction in both}:
                mended[at] = _mended(query, syntaxes[at], sorted(by_place.values()))
        texts = [text for text, _ in mended.values()]
        new_syntaxes = [self._syntax(text, is_plain) for text in texts]
        for at, syntax, query in zip(
            mended, new_syntaxes, self._analyse(texts, new_syntaxes), strict=True
        ):
            queries[at], syntaxes[at] = (
                query._replace(corrections=mended[at][1], typed=queries[at].typed),
                syntax,
            )

    def _with_conditions(self, query: Query, syntax: Syntax) -> Query:
        conditions, wordings = [], 0
        for group in syntax.groups:
            conditions.append(self._condition(query.text, group, syntax))
            _check_wordings(wordings := wordings + len(conditions[-1].alternatives))
        if self.needs_all:
            conditions += _every_word(query, syntax, is_mixed=bool(self.interpreter))
        return query._replace(
            conditions=[own for own in conditions if own.alternatives],
            expansions=[own for own in query.expansions if _applies(own.reading, query, syntax)],
        )

    def _condition(self, text: str, group: Group, syntax: Syntax) -> Condition:
        texts = [text[start:stop] for start, stop in group.spans]
        phrases = self._analyse(texts, [Syntax(own, []) for own in texts])
        if self.interpreter:
            stars = [{star - start for star in syntax.stars} for start, _ in group.spans]
            phrases = self.interpreter.expand(phrases, stars, self.is_exact, is_phrase=True)
        wordings = [
            own
            for phrase in phrases
            for own in wordings_of(phrase, range(len(phrase.terms.syllables)))
            if own.syllables
        ]
        # Windows copies a path with quotes around it.
        paths = [own for own in phrases if PastedPath.of(own.text)]
        resolved = self.interpreter.resolve(paths) if self.interpreter and paths else []
        named = [own.documents for path in resolved for own in path.references]
        return Condition(group.occur, wordings, named)


def _applies(reading: Reading, query: Query, syntax: Syntax) -> bool:
    """A phrase means its own words, so a built-in synonym of them would only mislead."""
    start, stop = query.syllable_spans[reading.start][0], query.syllable_spans[reading.stop - 1][1]
    return not (reading.reason == SYNONYM and reading.forms and syntax.speaks_for(start, stop))


def _doubtful(
    interpreter: Interpreter, query: Query, unknown: list[int], syntax: Syntax
) -> list[int]:
    """A prefix is no slip, and nor is a listed abbreviation or synonym."""
    return [
        place
        for place in unknown
        if query.syllable_spans[place][1] not in syntax.stars
        and not interpreter.thesaurus.knows(query.terms.syllables[place])
    ]


def _mended(
    query: Query, syntax: Syntax, corrections: list[Correction]
) -> tuple[str, list[Interpretation]]:
    """The text with its corrections. Neighbouring ones of one kind are told as one."""
    text, told = query.text, list[Interpretation]()
    spans = (span for group in syntax.groups for span in group.spans)
    unquoted = [span for span in spans if " " not in text[slice(*span)]]
    following = None
    for place, syllables, reason in reversed(corrections):
        (start, stop), typed = query.syllable_spans[place], query.written(place, place + 1)
        # Outside quotes, a space would end an operator's reach.
        is_operand = any(first <= start < last for first, last in unquoted)
        mended = ("-" if is_operand else " ").join(syllables)
        mended = mended.capitalize() if typed[0].isupper() else mended
        text = text[:start] + mended + text[stop:]
        if following == (place + 1, reason):
            later = told.pop()
            typed, mended = f"{typed} {later.typed}", f"{mended} {later.as_[0]}"
        told.append(Interpretation(typed, [mended], reason))
        following = place, reason
    return text, told[::-1]


def _check_wordings(count: int) -> None:
    if count > limits.PHRASE_WORDINGS:
        raise UsageError(
            f"The query's phrases have more than the limit of {limits.PHRASE_WORDINGS:,} wordings.",
            "Put fewer numbers, abbreviations and prefixes in them.",
        )


def _every_word(query: Query, syntax: Syntax, is_mixed: bool) -> list[Condition]:
    """A condition for each word that no operator speaks for. Words that `OR` joins share one."""
    conditions: list[Condition] = []
    asking = question_places(query.terms.syllables) if is_mixed else set()
    has_subject = len(asking) < len(query.terms.syllables)
    previous_stop = None
    for clauses, run in query.word_runs():
        start, stop = clauses[0].span[0], clauses[-1].span[1]
        if syntax.speaks_for(start, stop) or (has_subject and asking.issuperset(run)):
            previous_stop = None
            continue
        if previous_stop is not None and any(previous_stop <= at < start for at in syntax.ors):
            conditions[-1].alternatives.extend(wordings_of(query, run))
        else:
            named = [
                own.documents
                for own in query.references
                if own.reading.start <= run.start and run.stop <= own.reading.stop
            ]
            conditions.append(Condition(Occur.MUST, wordings_of(query, run), named))
        previous_stop = stop
    return conditions


def wordings_of(query: Query, run: range) -> list[Terms]:
    """Some syllables as typed, and with every choice among their forms."""
    choices = query.wordings(run)
    _check_wordings(prod(map(len, choices)))
    return [
        Terms(
            [s for own in parts for s in own.syllables],
            [p for own in parts for p in own.paired],
            [],
        )
        for parts in product(*choices)
    ]


def document_query(terms: Terms) -> Query:
    """A whole document in place of a query. Nothing was typed, so its spans are empty."""
    return Query("", word_clauses(terms, [(0, 0)] * len(terms.syllables)), terms, [], "")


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
