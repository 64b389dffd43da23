"""How a document has a query's word: in another form, with other accents, in part, or apart."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, locate
from tfidf_cli.hits.highlights import Marked
from tfidf_cli.hits.words import Role, Words
from tfidf_cli.query.clauses import Expansion, Query
from tfidf_cli.query.forms import is_spelled_by
from tfidf_cli.search.passages import Passages
from tfidf_cli.search.term import asked_text
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import has_accents


class Spellings:
    """How the documents of one batch write the query's syllables: where shown, or else anywhere."""

    def __init__(self, query: Query, passages: Passages, rows: Ints, marked: Marked) -> None:
        self._query, self._passages, self._marked = query, passages, marked
        self._rows: list[int] = rows.tolist()
        self._columns = {
            asked_text(passages.sought.terms[column]): column for column in passages.sought.short
        }
        self._clues: dict[int, list[tuple[int, int]]] = {}
        self._holders: dict[range, Flags] = {}

    def of(self, at: int, place: int) -> str | None:
        """Of the syllable at a place of the query, in the document that is `at` in the batch."""
        if place not in self._clues:
            self._clues[place] = list(self._clues_to(place))
        for column, shift in self._clues[place]:
            if (syllable := self._first_shown[at][column]) >= 0:
                return self._marked.spelled(syllable + shift)
            if (token := self._first_anywhere(self._rows[at], column)) is not None:
                typed = self._query.terms.syllables[place]
                return self._passages.matcher.spelled(token + shift) or typed
        return None

    def has_in_a_row(self, at: int, run: range) -> bool:
        """Postings cannot tell whether the pairs of a long word or a name follow one another."""
        if run not in self._holders:
            matcher, phrase = self._passages.matcher, self._query.phrase(run, allows_bare=True)
            self._holders[run] = matcher.counts(matcher.find(phrase)) > 0
        return bool(self._holders[run][self._rows[at]])

    @cached_property
    def _first_shown(self) -> list[list[int]]:
        """By document and column, a match in the passage or else in the title, or else -1."""
        marked = self._marked
        firsts = np.full((len(marked.bounds) - 1, len(marked.weights)), -1)
        pieces = marked.bounds.searchsorted(marked.syllables, "right") - 1
        firsts[pieces[::-1], marked.columns[::-1]] = marked.syllables[::-1]
        shown: list[list[int]] = np.where(firsts[1::2] < 0, firsts[::2], firsts[1::2]).tolist()
        return shown

    def _first_anywhere(self, row: int, column: int) -> int | None:
        first, stop = self._passages.span_bounds[row : row + 2]
        if self._passages.counts[first:stop, column].any():
            for found in self._passages.found:
                own = slice(found.bounds.item(first), found.bounds.item(stop))
                if len(places := found.starts[own][found.columns[own] == column]):
                    return int(places[0])
        return None

    def _clues_to(self, place: int) -> Iterator[tuple[int, int]]:
        """The columns that a syllable is in, best first, each with its place there.

        Without accents, a match beside its neighbour is likelier the one that was meant.
        """
        syllables = self._query.terms.syllables
        starts = [start for start in (place, place - 1) if 0 <= start < len(syllables) - 1]
        clues = [(" ".join(syllables[start : start + 2]), place - start) for start in starts]
        clues.insert(0 if has_accents(syllables[place]) else len(clues), (syllables[place], 0))
        return ((self._columns[term], shift) for term, shift in clues if term in self._columns)


class Held(NamedTuple):
    """What one document has of the query."""

    document: int
    has: list[bytes]  # flags by role and syllable, as its postings tell
    spellings: Spellings | None  # if its text was read
    at: int  # among the documents of those


class Wording:
    def __init__(self, query: Query, words: Words) -> None:
        self._query, self._words = query, words
        self._is_exact = [has_accents(s) or s in query.as_typed for s in query.terms.syllables]

    def of(self, row: int, held: Held) -> str | None:
        """None if it is as it was typed."""
        run, (syllables, paired, _) = self._words.runs[row], self._query.terms
        has, spellings = held.has, held.spellings
        typed, is_whole = syllables[run.start : run.stop], False
        for expansion in self._query.expansions:
            start, stop, *_ = expansion.reading
            if start in run and has[Role.FORM][start]:
                if other := self._other_form(expansion, held.document):
                    before, after = syllables[run.start : start], syllables[stop : run.stop]
                    return " ".join([*before, other, *after])
                is_whole = True
        if not spellings or (is_whole and not "".join(typed).isalpha()):
            return None
        written, found = "", list[str]()
        for place in run:
            is_as_typed = has[Role.SYLLABLE][place] and self._is_exact[place]
            if is_as_typed or has[Role.SYLLABLE][place] or has[Role.IN_PAIR][place]:
                form = (not is_as_typed and spellings.of(held.at, place)) or syllables[place]
                is_apart = paired[place - 1] and not has[Role.FIRST_OF_PAIR][place - 1]
                written += (" … " if is_apart else " ") + form if found else form
                found.append(form)
        is_chained = len(found) == len(run) > 2 and "…" not in written and not is_whole
        if is_chained and not spellings.has_in_a_row(held.at, run):
            return " … ".join(written.rsplit(" ", 1))
        if written.isdigit() and not has[Role.WORD][run.start]:
            return f"…{written}…"  # one group of a longer number
        is_as_typed = found == typed or found == SYLLABLE.findall(self._words.labels[row])
        return None if is_as_typed and "…" not in written else written or None

    def _other_form(self, expansion: Expansion, document: int) -> str | None:
        """The form that a document has, unless it has the one that was typed."""
        start, stop, forms, *_ = expansion.reading
        number = np.array([document])
        held = [
            form
            for form, holders in zip(forms, expansion.holders, strict=True)
            if locate(holders, number)[1]
        ]
        typed = self._query.terms.syllables[start:stop]
        has_typed = any(is_spelled_by(form, typed) for form in held)
        return None if has_typed or not held else held[0]
