"""The second stage: how well each passage of some documents answers a query.

A passage is scored by BM25 on the query's syllables, pairs and other forms. The heading or table
header above it counts as a part of it, and so do its document's title and names.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Array, Floats, Ints, sizes_of
from tfidf_cli.matching.matcher import Matcher, Matches
from tfidf_cli.matching.streams import Streams
from tfidf_cli.query.families import HEADING_REPEATS
from tfidf_cli.search.passages.sought import Sought
from tfidf_cli.store.stream import PASSAGE_SIZE, SpanKind

_QUOTED = -1  # in place of a column, for the matches of a phrase in quotes
_SHORTEST = 30  # syllables that a passage counts as having, or every stray line would win
_LONGEST_CAPTION = 40  # syllables
_PHRASE_WORTH = 1e6  # a passage with a quoted phrase comes before any without
_NONE = -1  # in place of a span; as an index, it is the empty row at the end of a table

# These tables are by kind of span.
_KINDS = np.array(list(SpanKind))
_IS_PASSAGE, _IS_OPENING = _KINDS > SpanKind.HEADING, _KINDS < SpanKind.TEXT
_IS_LEAD = (_KINDS == SpanKind.HEADING) | (_KINDS == SpanKind.HEADER)
_REPEATS = np.where(_KINDS == SpanKind.HEADING, HEADING_REPEATS, 1).astype(np.float32)
# Rows compete on their words alone. A heading with nothing under it answers little.
_FIXED_LENGTHS = np.zeros(len(_KINDS), np.intp)
_FIXED_LENGTHS[[SpanKind.ROW, SpanKind.HEADER, SpanKind.BARE]] = _SHORTEST, _SHORTEST, PASSAGE_SIZE


class TermMatches(NamedTuple):
    """Matches of some of the sought terms, in the order of their starts."""

    starts: Ints
    stops: Ints
    columns: Ints
    bounds: Ints  # by span


class Passages:
    """The scored spans of a batch of documents. Arrays have a row for each span, unless noted."""

    def __init__(self, streams: Streams, sought: Sought, mean_length: float) -> None:
        self.streams, self.sought, self.matcher = streams, sought, Matcher(streams)
        self.spans, self._span_counts = streams.spans()
        self.span_bounds = [0, *accumulate(self._span_counts)]  # by document
        self._titles = np.array(self.span_bounds[:-1])
        self.kinds: Ints = self.spans["kind"].astype(np.intp)
        self.leads = _leads(self.kinds)
        # The place at which each span starts, and that at which the last one stops.
        self.places: Ints = streams.bounds.repeat([*self._span_counts, 1])
        self.places[:-1] += self.spans["token"]
        self.found = self._matches()

        sizes = sizes_of(self.places)
        self.counts, self.lengths = self._counts(sizes), self._lengths(sizes)
        b = sought.scheme.b
        self._factors = sought.scheme.length_factor(
            b=b, length=self.lengths, mean_length=mean_length
        )
        # Single precision is twice as quick, and enough to choose a passage.
        factors, k1, weights = (
            array.astype(np.float32) for array in (self._factors, sought.k1, sought.weights)
        )
        scores = np.einsum("st,t->s", self._saturated(self.counts, k1, factors), weights)
        self.merits: Array = np.where(_IS_PASSAGE.take(self.kinds), scores, -1)

        # By document. Quotes choose what is shown, and leave the score as it is without them.
        self.best = self.scored = self._first_best()
        for phrase in sought.quoted:
            self.found.append(self._found(self.matcher.find(phrase), _QUOTED))
            self.merits = self.merits + _PHRASE_WORTH * self._holders(self.found[-1])
            self.best = self._first_best()
        # By document and term, what its best passage adds to its score.
        counts = self.counts.take(self.scored, axis=0)
        tf = self._saturated(counts, sought.k1, self._factors.take(self.scored))
        self.parts = tf * (sought.weights * sought.share)

    def span_at(self, row: int, offset: int) -> int:
        """Return the passage of the document in `row` that, or whose heading, has a byte offset."""
        first, stop = self.span_bounds[row : row + 2]
        offsets = self.spans["offset"][first + 1 : stop]
        span: int = min(first + max(int(offsets.searchsorted(offset, "right")), 1), stop - 1)
        return span + int(self.kinds[span] == SpanKind.HEADING and span + 1 < stop)

    def _matches(self) -> list[TermMatches]:
        sought = self.sought
        starts, columns = self.matcher.find_terms(sought.short)
        stops = starts + sought.lengths.take(columns)
        found = [TermMatches(starts, stops, columns, starts.searchsorted(self.places))]
        for column, phrase in sought.long.items():
            if len((matches := self.matcher.find(phrase)).starts):
                found.append(self._found(matches, column))
        return found

    def _found(self, matches: Matches, column: int) -> TermMatches:
        bounds = matches.starts.searchsorted(self.places)
        return TermMatches(*matches, np.full(len(matches.starts), column), bounds)

    def _holders(self, found: TermMatches) -> Ints:
        """The passages that have a match, in themselves or in their heading."""
        counts = np.append(sizes_of(found.bounds), np.intp(0))
        holders: Ints = (counts[:-1] + counts.take(self.leads) > 0) & _IS_PASSAGE.take(self.kinds)
        return holders

    def _counts(self, sizes: Ints) -> Array:
        """Count each term in each span, with the title, heading, header or caption over it."""
        height, width = len(sizes), len(self.sought.terms)
        counts = np.zeros((height + 1, width), np.float32)
        first_cells, repeats = np.arange(height) * width, _REPEATS.take(self.kinds)
        for found in self.found:
            matches = sizes_of(found.bounds)
            cells = first_cells.repeat(matches)
            cells += found.columns
            np.add.at(counts.ravel(), cells, repeats.repeat(matches))
        if len(headers := (self.kinds == SpanKind.HEADER.value).nonzero()[0]):
            above = headers - 1
            is_caption = (sizes[above] <= _LONGEST_CAPTION) & (self.kinds[above] > SpanKind.HEADER)
            is_caption &= self.kinds[above] != SpanKind.ROW
            counts[headers] += counts[np.where(is_caption, above, _NONE)]
            headings = np.where(self.kinds[above] == SpanKind.TEXT, self.leads[above], _NONE)
            divisors: Floats = np.append(repeats, np.float64(1))
            counts[headers] += counts[headings] / divisors[headings, np.newaxis]
        together: Array = counts.take(self._titles, axis=0).repeat(self._span_counts, axis=0)
        together[self._titles] = 0
        together += counts[:-1]
        together += counts.take(self.leads, axis=0)
        return together

    def _lengths(self, sizes: Ints) -> Ints:
        with_leads = np.maximum(sizes + sizes.take(self.leads) * (self.leads >= 0), _SHORTEST)
        fixed = _FIXED_LENGTHS.take(self.kinds)
        return np.where(fixed, fixed, with_leads)

    def _saturated(self, counts: Array, k1: Array, factors: Array) -> Floats:
        if not self.sought.scheme.k1:  # the formula would give 0 / 0 for an absent term
            return (counts > 0).astype(k1.dtype)
        return self.sought.scheme.saturation(f=counts, k1=k1, factor=factors[:, np.newaxis])

    def _first_best(self) -> Ints:
        """Each document's span with the most merit, and of equals the first."""
        highest = np.maximum.reduceat(self.merits, self._titles).repeat(self._span_counts)
        ties = (self.merits == highest).nonzero()[0]
        best: Ints = ties.take(ties.searchsorted(self._titles))
        return best


def _leads(kinds: Ints) -> Ints:
    """For each span, the heading or header that it lies under, if any."""
    spans = np.arange(len(kinds))
    last_opening = np.maximum.accumulate(spans * _IS_OPENING.take(kinds))
    has_lead = _IS_LEAD.take(kinds.take(last_opening)) & (last_opening < spans)
    return np.where(has_lead, last_opening, _NONE)
