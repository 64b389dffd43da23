"""How a document has a query's word: in another form, with other accents, in part, or apart."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import has_accents
from tfidf_cli.arrays import Ints, locate
from tfidf_cli.hits.highlights import Marked
from tfidf_cli.hits.query_words import AS_SYLLABLE, AS_WORD, FIRST_OF_PAIR, IN_FORM, IN_PAIR, Words
from tfidf_cli.query.clauses import Expansion, Query
from tfidf_cli.query.forms import is_spelled_by
from tfidf_cli.search.passages.scores import Passages
from tfidf_cli.search.scoring.term import asked_text


class BatchSpellings:
    """How the documents of one batch write the query's syllables: where shown, or else anywhere."""

    def __init__(self, query: Query, passages: Passages, rows: list[int], marked: Marked) -> None:
        self._query, self._passages, self._rows, self._marked = query, passages, rows, marked
        self._clues: dict[int, list[tuple[int, int]]] = {}
        self._holders: dict[range, list[int]] = {}
        self._anywhere: dict[int, list[int]] = {}

    def of(self, at: int, place: int) -> str | None:
        """Return how document `at` of the batch spells the syllable at a `place` of the query."""
        if place not in self._clues:
            self._clues[place] = list(self._clues_to(place))
        for column, shift in self._clues[place]:
            if (syllable := self._first_shown[at][column]) >= 0:
                return self._marked.spelled(syllable + shift)
            if (token := self._first_anywhere(column)[self._rows[at]]) >= 0:
                typed = self._query.terms.syllables[place]
                return self._passages.matcher.spelled(token + shift) or typed
        return None

    def has_in_a_row(self, at: int, run: range) -> bool:
        """Whether document `at` has a run of syllables unbroken, which postings cannot tell."""
        if run not in self._holders:
            matcher, phrase = self._passages.matcher, self._query.phrase(run, allows_bare=True)
            self._holders[run] = matcher.counts(matcher.find(phrase)).tolist()
        return self._holders[run][self._rows[at]] > 0

    @cached_property
    def _columns(self) -> dict[str, int]:
        sought = self._passages.sought
        return {asked_text(sought.terms[column]): column for column in sought.short}

    @cached_property
    def _first_shown(self) -> list[list[int]]:
        """By document and column, a match in the passage or else in the title, or else -1."""
        marked = self._marked
        firsts = np.full((len(marked.bounds) - 1, len(marked.weights)), -1)
        firsts[marked.pieces[::-1], marked.columns[::-1]] = marked.syllables[::-1]
        shown: list[list[int]] = np.where(firsts[1::2] < 0, firsts[::2], firsts[1::2]).tolist()
        return shown

    def _first_anywhere(self, column: int) -> list[int]:
        """By row, the place of a syllable's or a pair's first match, or else -1."""
        if column not in self._anywhere:
            found, bounds = self._passages.found[0], self._passages.streams.bounds
            places = found.starts[found.columns == column]
            edges = pairwise(places.searchsorted(bounds).tolist())
            self._anywhere[column] = [places.item(a) if a < b else -1 for a, b in edges]
        return self._anywhere[column]

    def _clues_to(self, place: int) -> Iterator[tuple[int, int]]:
        """The columns that a syllable is in, best first, each with its place there.

        Without accents, a match beside its neighbour is likelier the one that was meant.
        """
        syllables = self._query.terms.syllables
        starts = [start for start in (place, place - 1) if 0 <= start < len(syllables) - 1]
        clues = [(" ".join(syllables[start : start + 2]), place - start) for start in starts]
        clues.insert(0 if has_accents(syllables[place]) else len(clues), (syllables[place], 0))
        return ((self._columns[term], shift) for term, shift in clues if term in self._columns)


class Spellings(NamedTuple):
    """How one document writes the query's syllables: its batch, and its place in that."""

    batch: BatchSpellings
    at: int


class Wording:
    """Words as documents write them. A word's *roles* say how a document has each syllable."""

    def __init__(self, query: Query, words: Words, documents: Ints) -> None:
        self._query, self._words, self._documents = query, words, documents
        self._is_exact = [has_accents(s) or s in query.as_typed for s in query.terms.syllables]
        self._other_forms: dict[int, list[str | None]] = {}  # by expansion and document

    def is_as_typed(self, row: int, roles: bytes) -> bool:
        """Whether postings alone tell that a word needs no form, as they do for most."""
        run = self._words.runs[row]
        if len(run) > 2 or not (self._is_exact[run.start] and self._is_exact[run.stop - 1]):
            return False
        is_together = len(run) == 1 or roles[0] & FIRST_OF_PAIR
        is_whole = roles[0] & roles[-1] & AS_SYLLABLE and not (roles[0] | roles[-1]) & IN_FORM
        return (
            bool(is_together and is_whole) and not self._query.terms.syllables[run.start].isdigit()
        )

    def of(self, row: int, roles: bytes, column: int, spellings: Spellings | None) -> str | None:
        """Return a word as the document in `column` writes it, or None if that is as typed."""
        run = self._words.runs[row]
        syllables, paired = self._query.terms.syllables, self._query.terms.paired
        typed, is_whole = syllables[run.start : run.stop], False
        for expansion in self._query.expansions:
            start, stop = expansion.reading.start, expansion.reading.stop
            if start in run and roles[start - run.start] & IN_FORM:
                if other := self._other_form(expansion)[column]:
                    before, after = syllables[run.start : start], syllables[stop : run.stop]
                    return " ".join([*before, other, *after])
                is_whole = True
        if not spellings or (is_whole and not "".join(typed).isalpha()):
            return None
        (batch, at), written, found, previous = spellings, "", list[str](), 0
        for place, role in enumerate(roles, run.start):
            if role & (AS_SYLLABLE | IN_PAIR):
                is_as_typed = role & AS_SYLLABLE and self._is_exact[place]
                form = (not is_as_typed and batch.of(at, place)) or syllables[place]
                is_apart = paired[place - 1] and not previous & FIRST_OF_PAIR
                written += (" … " if is_apart else " ") + form if found else form
                found.append(form)
            previous = role
        is_chained = len(found) == len(run) > 2 and "…" not in written and not is_whole
        if is_chained and not batch.has_in_a_row(at, run):
            return " … ".join(written.rsplit(" ", 1))
        if written.isdigit() and not roles[0] & AS_WORD:
            return f"…{written}…"  # one group of a longer number
        if "…" in written:
            return written
        is_typed = found == typed or found == SYLLABLE.findall(self._words.labels[row])
        return None if is_typed else written or None

    def _other_form(self, expansion: Expansion) -> list[str | None]:
        """The first form that each document has, unless it has the one that was typed."""
        reading = expansion.reading
        if reading.start not in self._other_forms:
            typed = self._query.terms.syllables[reading.start : reading.stop]
            firsts: dict[int, str | None] = {}
            for form, holders in zip(reading.forms, expansion.holders, strict=True):
                for column in locate(holders, self._documents)[1].nonzero()[0].tolist():
                    firsts[column] = (
                        None if is_spelled_by(form, typed) else firsts.get(column, form)
                    )
            self._other_forms[reading.start] = list(map(firsts.get, range(len(self._documents))))
        return self._other_forms[reading.start]
