"""A query: its clauses, which are what was typed, and the other ways to say them, with reasons."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, StrEnum
from itertools import accumulate, pairwise
from typing import NamedTuple, Protocol

from tfidf_cli.analysis.analyzer import Terms
from tfidf_cli.analysis.offsets import TextRange, lowered
from tfidf_cli.arrays import Ints
from tfidf_cli.matching.patterns import (
    ANY_LINK,
    PAIRED,
    Pattern,
    Phrase,
    alternatives,
    form_pattern,
    link_of,
    step_of,
)
from tfidf_cli.official.articles import Article
from tfidf_cli.results import Interpretation

# The share of their own weight that typed words keep, which puts the typed form first.
KEPT, KEPT_BY_SHORT = 0.4, 0.15  # a short form is rare, and would weigh too much


class Reason(StrEnum):
    # Corrections, which replace what was typed.
    KEYS = "raw Telex or VNI keys"
    JOINED = "words run together"
    CAMEL_CASE = "CamelCase"
    SWAPPED = "swapped letters"
    DOUBLED = "doubled letter"
    MISSING = "missing letter"
    WRONG_TONE = "wrong tone"
    CHAT = "chat spelling"

    # Other forms, which are looked for as well.
    ABBREVIATION = "abbreviation"
    SYNONYM = "synonym"
    USER_SYNONYM = "your synonyms"
    DEFINED = "defined in the collection"
    INITIALS = "initials of a frequent term"
    PREFIX = "prefix"
    NUMBER = "number"
    NUMERAL = "numeral"
    DATE = "date"
    TELEPHONE = "telephone number"
    DOCUMENT_NUMBER = "document number"

    # How a document is the very thing that the query names.
    ITS_NUMBER = "its number"
    ITS_NAME = "its name"
    IN_ITS_NAME = "in its name"
    ITS_CLAUSE = "its clause"
    ITS_HEADING = "its heading"
    IN_NAMED_LAW = "in the law named"


class Occur(Enum):
    MUST = "required"
    MUST_NOT = "excluded"


class Clause(NamedTuple):
    """One scored word."""

    span: TextRange  # in the query's text
    terms: Terms  # its last syllable may make a pair with the next clause's first


class Condition(NamedTuple):
    """A required or excluded phrase. It adds no score of its own."""

    occur: Occur
    phrases: list[Phrase]  # any of them satisfies it
    named: Sequence[Ints] = ()  # documents that satisfy it by being what it names
    is_typed: bool = False  # in quotes or after an operator, and not implied by an option
    interpreted: Sequence[Interpretation] = ()  # only for an excluded phrase, which is not scored


class Reading(NamedTuple):
    """Other forms that a run of the query's syllables may have in a document."""

    start: int
    stop: int
    forms: Sequence[str]  # in lower case and the standard spelling, with the typed one among them
    reason: Reason
    kept: float = KEPT
    more_reasons: tuple[Reason, ...] = ()  # if several rules gave forms for the same run
    remark: str = ""

    @property
    def why(self) -> str:
        return ", ".join(filter(None, [self.reason, *self.more_reasons, self.remark]))

    def is_only(self, *reasons: Reason) -> bool:
        return self.reason in reasons and not self.more_reasons


class Expansion(NamedTuple):
    """One more term for a run of the query's syllables: all of its forms, counted as one."""

    term: str
    reading: Reading  # with only the forms that the index has
    weight: float
    documents: Ints
    counts: Ints
    holders: Sequence[Ints] = ()  # the documents of each form

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        """The patterns of its forms, except a form that contains another and counts twice."""
        forms = self.reading.forms if self.term.endswith("*") else self.term.split(" | ")
        return alternatives(list(map(form_pattern, forms)))


class Query(NamedTuple):
    text: str  # with its slips mended
    clauses: list[Clause]
    terms: Terms  # of all the clauses
    syllable_spans: list[TextRange]
    scored_text: str  # the text with its operators blanked out
    conditions: Sequence[Condition] = ()
    expansions: Sequence[Expansion] = ()  # they do not overlap
    references: Sequence[Expansion] = ()  # their documents are the very thing that was named
    article: Article | None = None
    corrections: Sequence[Interpretation] = ()
    typed: str | None = None
    asking: frozenset[int] = frozenset()  # the places of question words, such as `là gì`
    as_typed: frozenset[str] = frozenset()  # syllables that are meant to have no accents
    full_names: Sequence[range] = ()  # of people, by their syllables' places
    prefixes: frozenset[int] = frozenset()  # the places of the syllables that end in `*`

    def neighbours(self, place: int) -> tuple[list[str], list[str]]:
        """The syllable before a place and the one after it, each if there is one."""
        syllables = self.terms.syllables
        return syllables[max(place - 1, 0) : place], syllables[place + 1 : place + 2]

    def clause_bounds(self) -> list[int]:
        """Where each clause starts among the syllables, and where the last one stops."""
        return [0, *accumulate(len(clause.terms.syllables) for clause in self.clauses)]

    def word_runs(self) -> Iterator[tuple[list[Clause], range]]:
        """Each word, full name, or run of words that an expansion covers, with its places."""
        readings = (expansion.reading for expansion in self.expansions)
        inside = {at for reading in readings for at in range(reading.start + 1, reading.stop)}
        inside.update(at for name in self.full_names for at in name[1:])
        edges = self.clause_bounds()
        cuts = (at for at, edge in enumerate(edges) if edge not in inside)
        for first, last in pairwise(cuts):
            yield self.clauses[first:last], range(edges[first], edges[last])

    def phrase(self, run: range, is_mixed: bool = True, allows_bare: bool = False) -> Phrase:
        """The phrase that matches a run of syllables, as typed or in an expansion's forms."""
        pieces, done = list[tuple[Pattern, ...]](), run.start
        for reading in (expansion.reading for expansion in self.expansions):
            if reading.start in run and reading.forms:
                if done < reading.start:
                    pieces.append((self._pattern(done, reading.start, is_mixed, allows_bare),))
                typed = self._pattern(reading.start, reading.stop, is_mixed, allows_bare)
                forms = map(form_pattern, reading.forms)
                others = [
                    form._replace(links=(*form.links[:-1], typed.links[-1])) for form in forms
                ]
                # Only the exact forms match, so that `VAT` does not find `vật`.
                if len(typed.steps) == 1 and typed.text in reading.forms:
                    pieces.append(alternatives(others))
                else:
                    pieces.append(tuple(dict.fromkeys([typed, *alternatives(others)])))
                done = reading.stop
        if done < run.stop:
            pieces.append((self._pattern(done, run.stop, is_mixed, allows_bare),))
        return tuple(pieces)

    def _pattern(self, start: int, stop: int, is_mixed: bool, allows_bare: bool) -> Pattern:
        syllables, paired, spans = self.terms.syllables, self.terms.paired, self.syllable_spans
        steps, links = [], []
        for at in range(start, stop):
            is_loose = is_mixed and syllables[at] not in self.as_typed
            steps.append(step_of(syllables[at], is_loose, allows_bare and stop - start > 1))
            if is_mixed and at + 1 < len(spans):  # a document used as a query has no spans
                gap = self.scored_text[spans[at][1] : spans[at + 1][0]]
                links.append(link_of(syllables[at], gap, syllables[at + 1], paired[at]))
            else:
                links.append(PAIRED if paired[at] else ANY_LINK)
        return Pattern(tuple(steps), tuple(links), has_whole_numbers=is_mixed)

    def written(self, start: int, stop: int) -> str:
        """A run of syllables as it was typed."""
        spans = self.syllable_spans
        return " ".join(self.scored_text[spans[start][0] : spans[stop - 1][1]].split())

    def label(self, clauses: Sequence[Clause]) -> str:
        """A run of clauses in the user's own spelling, in lower case."""
        typed = lowered(self.scored_text[clauses[0].span[0] : clauses[-1].span[1]])
        typed = typed or " ".join(word for clause in clauses for word in clause.terms.words)
        return " ".join(typed.replace("_", " ").split())

    def spellings(self) -> dict[str, str]:
        """How the user spelled each syllable: `hoà` for the analyzer's `hòa`."""
        spelled = zip(self.terms.syllables, self.syllable_spans, strict=False)
        return {
            syllable: typed
            for syllable, (start, stop) in spelled
            if len(typed := lowered(self.text[start:stop])) == len(syllable)
        }

    def interpreted(self) -> list[Interpretation]:
        """What was corrected, and what was also looked for in other forms."""
        found = list(self.corrections)
        for reading in (expansion.reading for expansion in self.expansions):
            typed = self.written(reading.start, reading.stop)
            if others := [form for form in reading.forms if form != lowered(typed)]:
                found.append(Interpretation(typed, others, reading.why))
        return found + [told for condition in self.conditions for told in condition.interpreted]


class Rule(Protocol):
    """One way to read a query. It should return at once if the query has nothing for it."""

    def __call__(self, query: Query, earlier: Sequence[Reading], /) -> Iterable[Reading]:
        """Propose readings of the query, given those of the rules that ran earlier."""


EVERYTHING = Query("", [], Terms([], [], []), [], "")  # in place of no query
