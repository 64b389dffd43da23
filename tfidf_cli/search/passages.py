"""The second stage: how well each passage of some documents answers a query.

A passage is scored by BM25 on the query's syllables, pairs and other forms. The heading or table
header above it counts as a part of it, and so do its document's title and names.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats, Ints, join, owners, sizes_of
from tfidf_cli.matching.matcher import Matcher, Matches
from tfidf_cli.matching.spans import PASSAGE_SIZE, SpanKind
from tfidf_cli.matching.streams import Streams
from tfidf_cli.query.families import HEADING_REPEATS
from tfidf_cli.search.sought import Sought

QUOTED = -1  # in place of a column, for the matches of a phrase in quotes
_SHORTEST = 30  # syllables that a passage counts as having, or every stray line would win
_LONGEST_CAPTION = 40  # syllables
_PHRASE_WORTH = 1e6  # a passage with a quoted phrase comes before any without
_NONE = -1  # in place of a span; as an index, it is the empty row at the end of a table


class Found(NamedTuple):
    """Matches of some of the sought terms, in the order of their starts."""

    starts: Ints
    stops: Ints
    columns: Ints
    bounds: Ints  # by span


class Passages:
    """Its arrays have a row for each span of the documents, but for `best`."""

    def __init__(self, streams: Streams, sought: Sought, mean_length: float) -> None:
        self.streams, self.sought, self.matcher = streams, sought, Matcher(streams)
        self.kinds, self._documents = streams.spans["kind"], owners(streams.span_bounds)
        self.leads = _leads(self.kinds)
        self.found = list(self._matches())
        sizes = np.append(sizes_of(streams.span_starts), 0)
        self.counts, self.lengths = self._counts(sizes), self._lengths(sizes)

        scheme = sought.scheme
        factors = scheme.length_factor(b=scheme.b, length=self.lengths, mean_length=mean_length)
        with np.errstate(invalid="ignore"):  # with k1 at 0, an absent term gives 0 / 0
            tf = scheme.saturation(f=self.counts, k1=sought.k1, factor=factors[:, np.newaxis])
        self._term_scores: Floats = (tf if scheme.k1 else self.counts > 0) * sought.weights
        self.scores: Floats = self._term_scores.sum(axis=1)

        self.merits = np.where(self.kinds > SpanKind.HEADING, self.scores, -1)
        for phrase in sought.quoted:
            self.found.append(self._found(self.matcher.find(phrase), QUOTED))
            self.merits += _PHRASE_WORTH * self._holders(self.found[-1])
        self.best = self._first_best(self.merits)
        # Quotes choose what is shown, and leave the score as it is without them.
        self.scored = self.best
        if sought.quoted:
            self.scored = self._first_best(np.where(self.kinds > SpanKind.HEADING, self.scores, -1))

    def parts(self, rows: Ints) -> Floats:
        """What each term adds to some documents' scores, with a row for each document."""
        parts: Floats = self._term_scores.take(self.scored.take(rows), axis=0) * self.sought.share
        return parts

    def span_at(self, row: int, offset: int) -> int:
        """The passage of a document that has a byte of its text, or whose heading has it."""
        first, stop = self.streams.span_bounds[row : row + 2].tolist()
        offsets = self.streams.spans["offset"][first + 1 : stop]
        span: int = min(first + max(int(offsets.searchsorted(offset, "right")), 1), stop - 1)
        return span + int(self.kinds[span] == SpanKind.HEADING and span + 1 < stop)

    def _matches(self) -> Iterator[Found]:
        terms = self.sought.terms
        short = [column for column, term in enumerate(terms) if term.length]
        steps, columns = [terms[column].phrase[0][0].steps for column in short], np.array(short)
        for starts, numbers, length in self.matcher.find_terms(steps):
            bounds = starts.searchsorted(self.streams.span_starts)
            yield Found(starts, starts + length, columns.take(numbers), bounds)
        for column, term in enumerate(terms):
            if not term.length:
                yield self._found(self.matcher.find(term.phrase), column)

    def _found(self, matches: Matches, column: int) -> Found:
        bounds = matches.starts.searchsorted(self.streams.span_starts)
        return Found(*matches, np.full(len(matches.starts), column), bounds)

    def _holders(self, found: Found) -> Ints:
        """The passages that have a match, in themselves or in their heading."""
        counts = np.append(sizes_of(found.bounds), 0)
        is_held = counts[:-1] + counts.take(self.leads) > 0
        holders: Ints = is_held & (self.kinds > SpanKind.HEADING)
        return holders

    def _counts(self, sizes: Ints) -> Ints:
        """Of each term in each span, and in what stands over it."""
        width, span_bounds = len(self.sought.terms), self.streams.span_bounds
        first_cells = np.arange(len(self.kinds)) * width
        cells = (first_cells.repeat(sizes_of(found.bounds)) + found.columns for found in self.found)
        counts = np.bincount(join(cells, np.intp), minlength=len(sizes) * width)
        counts = counts.reshape(len(sizes), width)
        if len(headers := (self.kinds == SpanKind.HEADER).nonzero()[0]):
            above = headers - 1
            is_caption = (sizes[above] <= _LONGEST_CAPTION) & (self.kinds[above] > SpanKind.HEADER)
            is_caption &= self.kinds[above] != SpanKind.ROW
            counts[headers] += counts[np.where(is_caption, above, _NONE)]
            counts[headers] += counts[
                np.where(self.kinds[above] == SpanKind.TEXT, self.leads[above], _NONE)
            ]
        counts[(self.kinds == SpanKind.HEADING).nonzero()[0]] *= HEADING_REPEATS
        titles = span_bounds.take(self._documents)
        titles[span_bounds[:-1]] = _NONE
        together: Ints = counts[:-1] + counts.take(self.leads, axis=0) + counts.take(titles, axis=0)
        return together

    def _lengths(self, sizes: Ints) -> Ints:
        """Rows compete on their words alone. A heading with nothing under it answers little."""
        lengths: Ints = np.maximum(sizes[:-1] + sizes.take(self.leads), _SHORTEST)
        lengths[(self.kinds == SpanKind.ROW) | (self.kinds == SpanKind.HEADER)] = _SHORTEST
        lengths[self.kinds == SpanKind.BARE] = PASSAGE_SIZE
        return lengths

    def _first_best(self, merits: Floats) -> Ints:
        """Each document's span with the most merit, and of equals the first."""
        firsts = self.streams.span_bounds[:-1]
        ties = (merits == np.maximum.reduceat(merits, firsts).take(self._documents)).nonzero()[0]
        best: Ints = ties.take(ties.searchsorted(firsts))
        return best


def _leads(kinds: Ints) -> Ints:
    """For each span, the heading or header that it lies under, if any."""
    last_opening = np.maximum.accumulate(np.arange(len(kinds)) * (kinds < SpanKind.TEXT))
    above = kinds.take(last_opening)
    has_lead = (kinds >= SpanKind.TEXT) & ((above == SpanKind.HEADING) | (above == SpanKind.HEADER))
    return np.where(has_lead, last_opening, _NONE)
