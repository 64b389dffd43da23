"""A score as a person reads it: by the query's own words, spelled as they were typed."""

from itertools import compress, repeat

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, locate
from tfidf_cli.query.clauses import Expansion, Query
from tfidf_cli.query.families import FORMS
from tfidf_cli.query.forms import is_spelled_by
from tfidf_cli.results import TermScore
from tfidf_cli.search.contributions import Contributions
from tfidf_cli.search.matching import Forms
from tfidf_cli.search.searcher import Request
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import fold, has_accents

MEANING = "(meaning)"  # a model's part of a score


def with_meaning(terms: list[TermScore], meaning: float | None) -> list[TermScore]:
    return (
        terms
        if meaning is None
        else sorted([*terms, TermScore(MEANING, meaning)], key=lambda term: -term.score)
    )


def breakdown_of(request: Request, documents: Ints) -> "Breakdown":
    kind = _ByClause if request.variant.terms.is_blend else _ByTerm
    return kind(request, documents)


class Breakdown:
    """The scores of some documents, with a row for each label and a column for each document."""

    labels: list[str]
    scores: Floats
    matched: Flags

    def __init__(self, request: Request, documents: Ints) -> None:
        self.by_family = Contributions(request.weighted).tables(documents)
        self._spellings = request.query.spellings()

    def terms(self, column: int, forms: Forms | None = None) -> list[TermScore]:
        """A document's matched terms, heaviest first."""
        scores = self.scores[:, column].tolist()
        rows = sorted(self.matched[:, column].nonzero()[0].tolist(), key=lambda row: -scores[row])
        return [
            TermScore(self.labels[row], scores[row], self._form(row, column, forms)) for row in rows
        ]

    def missing(self, column: int) -> list[str]:
        return [self.labels[row] for row in (~self.matched[:, column]).nonzero()[0].tolist()]

    def gap(self, column: int, leader: int) -> list[TermScore]:
        """By how much the leader is ahead on each term, most first."""
        ahead = (self.scores[:, leader] - self.scores[:, column]).tolist()
        gaps = [TermScore(label, gap) for label, gap in zip(self.labels, ahead, strict=True) if gap]
        return sorted(gaps, key=lambda term: -term.score)

    def _as_typed(self, term: str) -> str:
        return SYLLABLE.sub(lambda match: self._spellings.get(match[0], match[0]), term)

    def _form(self, row: int, column: int, forms: Forms | None) -> str | None:
        return None


class _ByTerm(Breakdown):
    """For the textbook terms, whose rows are the terms themselves."""

    def __init__(self, request: Request, documents: Ints) -> None:
        super().__init__(request, documents)
        (weighted,), ((counts, scores),) = request.weighted, self.by_family
        rows = {
            term: row for row, term in enumerate(request.bags.bag(weighted.scorer.family).counts)
        }
        known = [rows[term.text] for term in weighted.terms]
        self.labels = list(map(self._as_typed, rows))
        self.scores = np.zeros((len(rows), len(documents)))
        self.matched = np.zeros(self.scores.shape, bool)
        self.scores[known], self.matched[known] = scores, counts > 0


class _ByClause(Breakdown):
    """For a blend of families. Each term's score goes to the words that asked for it."""

    def __init__(self, request: Request, documents: Ints) -> None:
        super().__init__(request, documents)
        self._query, self._documents = request.query, documents
        self._lay_out_rows(request.query)
        self._word_rows = len(self.labels)
        self.labels += dict.fromkeys(reference.term for reference in request.query.references)
        self.scores = np.zeros((len(self.labels), len(documents)))
        self.matched = np.zeros(self.scores.shape, bool)
        # By syllable: whether a document has it, its pair with the next, or a form that covers it.
        self._has = {
            unit: np.zeros((len(self._row_of), len(documents)), bool)
            for unit in ("syllable", "pair", "word", "form")
        }
        for weighted, (counts, scores) in zip(request.weighted, self.by_family, strict=True):
            family = weighted.scorer.family
            if not counts.any():
                continue
            if family.is_derived and family != FORMS:
                rows = [self.labels.index(term.text, self._word_rows) for term in weighted.terms]
                self.scores[rows], self.matched[rows] = scores, counts > 0
                continue
            unit = "form" if family == FORMS else family.fields[0].unit
            terms, places = _occurrences(request, unit, [term.text for term in weighted.terms])
            # A term is shared equally among the syllables that make it.
            shares = (
                scores / np.maximum(np.bincount(terms, minlength=len(scores)), 1)[:, np.newaxis]
            )
            occurrences, columns = (counts > 0).take(terms, axis=0).nonzero()
            held = places.take(occurrences)
            cells = self._row_of.take(held) * len(documents) + columns
            np.add.at(self.scores.ravel(), cells, shares[terms.take(occurrences), columns])
            self.matched.ravel()[cells] = True
            if unit == "pair":
                self._has["syllable"][held, columns] = True
                is_first = places.take(occurrences | 1) > held  # a bridge has one place twice
                held, columns = held[is_first], columns[is_first]
            self._has[unit][held, columns] = True

    def _lay_out_rows(self, query: Query) -> None:
        """A row for each word, or for the words that one expansion covers. Repeats share a row."""
        self.labels, self._runs = [], list[range]()
        rows: dict[str, int] = {}
        row_of: list[int] = []
        for clauses, run in query.word_runs():
            key = " ".join([word for clause in clauses for word in clause.terms.words])
            if key not in rows:
                rows[key] = len(rows)
                self.labels.append(query.label(clauses))
                self._runs.append(run)
            row_of += [rows[key]] * len(run)
        self._row_of = np.array(row_of, np.intp)

    def missing(self, column: int) -> list[str]:
        """The words that it lacks, and the absent syllables of words that it has in part."""
        matched = self.matched[: self._word_rows, column].tolist()
        has = (self._has["syllable"][:, column] | self._has["form"][:, column]).tolist()
        missing = [label for label, held in zip(self.labels, matched, strict=False) if not held]
        for term, (start, stop, *_), *_ in self._query.references:  # what it is, it does not lack
            if self.matched[self.labels.index(term, self._word_rows), column]:
                named = {self.labels[row] for row in self._row_of[start:stop].tolist()}
                missing = [label for label in missing if label not in named]
                has[start:stop] = [True] * (stop - start)
        syllables = self._query.terms.syllables
        for run in compress(self._runs, matched):
            missing += [self._as_typed(syllables[place]) for place in run if not has[place]]
        return list(dict.fromkeys(missing))

    def _form(self, row: int, column: int, forms: Forms | None) -> str | None:
        """How the document has a word: in another form, with other accents, in part, or apart."""
        if row >= self._word_rows:
            return None
        run, (syllables, paired, _) = self._runs[row], self._query.terms
        is_whole = False
        for expansion in self._query.expansions:
            if (
                expansion.reading.start in run
                and self._has["form"][expansion.reading.start, column]
            ):
                if other := self._other_form(expansion, column):
                    start, stop, *_ = expansion.reading
                    return " ".join(
                        [*syllables[run.start : start], other, *syllables[stop : run.stop]]
                    )
                is_whole = True
        if not forms or (is_whole and not "".join(syllables[run.start : run.stop]).isalpha()):
            return None
        written, found = "", list[str]()
        for place in run:
            if form := self._syllable_form(place, column, forms):
                is_apart = paired[place - 1] and not self._has["pair"][place - 1, column]
                written += (" … " if is_apart else " ") + form if found else form
                found.append(form)
            elif self._has["syllable"][place, column]:
                return None  # it is in a part of a long text that was not read
        if written.isdigit() and not self._has["word"][run.start, column]:
            return f"…{written}…"  # one group of a longer number
        typed = syllables[run.start : run.stop], SYLLABLE.findall(self.labels[row])
        return None if found in typed and "…" not in written else written or None

    def _other_form(self, expansion: Expansion, column: int) -> str | None:
        """The form that a document has, unless it has the one that was typed."""
        start, stop, forms, *_ = expansion.reading
        document = self._documents[column : column + 1]
        held = [
            form
            for form, own in zip(forms, expansion.holders, strict=True)
            if locate(own, document)[1]
        ]
        typed = self._query.terms.syllables[start:stop]
        has_typed = any(is_spelled_by(form, typed) for form in held)
        return None if has_typed else held[0]

    def _syllable_form(self, place: int, column: int, forms: Forms) -> str | None:
        """Without accents, a match beside its neighbour is likelier the one that was meant."""
        syllables = self._query.terms.syllables
        alone = forms.get((syllables[place],), [None])[0]
        if alone and has_accents(syllables[place]):
            return alone
        for start in (place, place - 1):
            pair = tuple(syllables[start : start + 2])
            if len(pair) == 2 and (found := forms.get(pair) or forms.get(tuple(map(fold, pair)))):
                return found[place - start]
        if has_accents(syllables[place]) and self._has["syllable"][place, column]:
            return syllables[place]  # in a part of a long text that was not read
        return alone


def _occurrences(request: Request, unit: str, texts: list[str]) -> tuple[Ints, Ints]:
    """Where some terms of one unit are in the query: each term's row, and a syllable's place.

    A pair is listed twice in a row, once for each of its syllables.
    """
    query, bags, row_of = request.query, request.bags, {text: row for row, text in enumerate(texts)}
    if unit == "form":
        covered = [
            (row_of[term], place)
            for term, (start, stop, *_), *_ in query.expansions
            if term in row_of
            for place in range(start, stop)
        ]
        rows, places = np.array(covered, np.intp).reshape(-1, 2).T
        return rows, places
    if unit == "word":
        starts = np.array(query.clause_bounds()[:-1], np.intp)
        found, places = (
            query.terms.words,
            starts.repeat([len(c.terms.words) for c in query.clauses]),
        )
    elif unit == "pair":
        found = query.terms.pairs()
        places = np.flatnonzero(query.terms.paired)[: len(found)]
    else:
        found, places = query.terms.syllables, np.arange(len(query.terms.syllables))
    rows = np.fromiter(map(row_of.get, found, repeat(-1)), np.intp)
    is_scored = (rows >= 0) & np.array(bags.boosts[unit], bool)
    rows, places = rows[is_scored], places[is_scored]
    if unit != "pair":
        return rows, places
    rows, places = rows.repeat(2), np.column_stack([places, places + 1]).ravel()
    for pair, place in bags.bridges:
        if pair in row_of and row_of[pair] not in rows:
            rows, places = np.append(rows, [row_of[pair]] * 2), np.append(places, [place] * 2)
    return rows, places
