"""How a document has a query's word: in another form, with other accents, in part, or apart."""

from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import locate
from tfidf_cli.hits.excerpts import Forms
from tfidf_cli.hits.words import Role, Words
from tfidf_cli.query.clauses import Expansion, Query
from tfidf_cli.query.forms import is_spelled_by
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import fold, has_accents


class Held(NamedTuple):
    """What one document has of the query."""

    document: int
    has: list[bytes]  # flags by role and syllable, as its postings tell
    forms: Forms  # as far as its text was read


class Wording:
    def __init__(self, query: Query, words: Words) -> None:
        self._query, self._words = query, words
        self._clues: dict[int, list[tuple[tuple[str, ...], int]]] = {}

    def of(self, row: int, held: Held) -> str | None:
        """None if it is as it was typed."""
        run, (syllables, paired, _) = self._words.runs[row], self._query.terms
        has = held.has
        typed, is_whole = syllables[run.start : run.stop], False
        for expansion in self._query.expansions:
            start, stop, *_ = expansion.reading
            if start in run and has[Role.FORM][start]:
                if other := self._other_form(expansion, held.document):
                    before, after = syllables[run.start : start], syllables[stop : run.stop]
                    return " ".join([*before, other, *after])
                is_whole = True
        if not held.forms.starts or (is_whole and not "".join(typed).isalpha()):
            return None
        written, found = "", list[str]()
        for place in run:
            if form := self._syllable_form(place, held):
                is_apart = paired[place - 1] and not has[Role.FIRST_OF_PAIR][place - 1]
                written += (" … " if is_apart else " ") + form if found else form
                found.append(form)
            elif has[Role.SYLLABLE][place] or has[Role.IN_PAIR][place]:
                return None  # it is in a part of a long text that was not read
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
            for form, own in zip(forms, expansion.holders, strict=True)
            if locate(own, number)[1]
        ]
        typed = self._query.terms.syllables[start:stop]
        has_typed = any(is_spelled_by(form, typed) for form in held)
        return None if has_typed else held[0]

    def _syllable_form(self, place: int, held: Held) -> str | None:
        syllable = self._query.terms.syllables[place]
        is_exact = held.has[Role.SYLLABLE][place] and has_accents(syllable)
        if is_exact and (syllable,) not in held.forms.starts:
            return syllable  # in a part of the text that was not read
        if place not in self._clues:
            self._clues[place] = [
                own for own in self._clues_to(place) if own[0] in held.forms.sought
            ]
        for pattern, at in self._clues[place]:
            if pattern in held.forms.starts:
                return held.forms.spelled(held.forms.starts[pattern] + at)
        return None

    def _clues_to(self, place: int) -> list[tuple[tuple[str, ...], int]]:
        """The patterns that a syllable is in, best first, each with its place there.

        Without accents, a match beside its neighbour is likelier the one that was meant.
        """
        syllables, beside = self._query.terms.syllables, []
        for start in (place, place - 1):
            if len(pair := tuple(syllables[start : start + 2])) == 2:
                beside += [(pair, place - start), (tuple(map(fold, pair)), place - start)]
        alone = ((syllables[place],), 0)
        return [alone, *beside] if has_accents(syllables[place]) else [*beside, alone]
