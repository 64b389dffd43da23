"""A quick look through texts for the few places that are worth analysing for a snippet.

It weighs windows of *runs*, which are nearly syllables. A few of its matches are false, so the
analyzer has the last word.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of
from tfidf_cli.hits.excerpts import LEAD_IN, RUN_OUT, Piece, Round
from tfidf_cli.hits.windows import WINDOW, Choice, Layout, Windows
from tfidf_cli.search.patterns import Codes, Patterns, links_of
from tfidf_cli.text.runs import Runs, runs_of
from tfidf_cli.text.spelling import has_accents

_BEFORE, _AFTER = LEAD_IN + 1, WINDOW + RUN_OUT  # syllables that a window needs beside its anchor
_SLACK = 2  # as runs and syllables are not always counted alike
_GROWTH = 8  # of the anchors, from round to round
_REACH = 1000  # characters that a cut moves to find a space; no snippet is that long
_SPACE = re.compile(r"[ \n]|\Z")


def skimmed(
    texts: Sequence[Runs],
    headings: Sequence[Sequence[int]],
    patterns: Patterns,
    weights: Floats,
    held: Flags,
) -> dict[int, Iterator[Round]]:
    """The rounds of each text in which it finds every pattern that the text is known to hold."""
    wanted = runs_of(" ".join(patterns.spellings))
    if not 0 < len(wanted.groups) == len(patterns.spellings):
        return {}
    layout = _layout(texts)
    codes = Codes(
        np.concatenate([text.groups for text in texts]),
        np.concatenate([text.accents for text in texts]),
    )
    links = links_of(np.concatenate([text.paired for text in texts]), layout.bounds)
    found = patterns.find(Codes(wanted.groups, wanted.accents), codes, links)
    windows = Windows(found, weights, layout)
    reads = [range(*own) for own in pairwise(layout.bounds.tolist())]
    choices = list(map(windows.best, reads, headings))
    nearest = windows.nearest(reads, [choice.anchor for choice in choices])
    lacks = (held & (nearest < 0)).any(axis=1)
    usable = np.flatnonzero(held.any(axis=1) & ~lacks).tolist()
    for_forms = np.where(_may_vary(patterns, held), nearest, -1).tolist()
    lengths = patterns.lengths.tolist()

    def rounds(text: Runs, choice: Choice, places: list[int]) -> Iterator[Round]:
        base = choice.read.start
        others = [
            (at - base, at - base + n) for at, n in zip(places, lengths, strict=True) if at >= 0
        ]
        worth = windows.worth[base : choice.read.stop]
        yield Round(choice.worth, _pieces(text, [choice.anchor - base], others))
        # The analyzer nearly always bears that window out. This ends it there, before any sorting.
        yield Round(choice.worth, ())
        for anchors in _best_first(worth):
            yield Round(worth.item(anchors[0]), _pieces(text, anchors, others))

    return {at: rounds(texts[at], choices[at], for_forms[at]) for at in usable}


def _layout(texts: Sequence[Runs]) -> Layout:
    bounds = bounds_of([len(text.groups) for text in texts])
    line_bounds = bounds_of([len(text.line_starts) for text in texts])
    starts = [text.line_starts + base for text, base in zip(texts, bounds.tolist(), strict=False)]
    return Layout(bounds, np.concatenate(starts), -line_bounds[:-1])


def _may_vary(patterns: Patterns, held: Flags) -> Flags:
    """A hit shows its own accents. They are known only of the accented syllables that it holds."""
    may_vary = held.copy()
    is_exact = [len(own.syllables) == 1 and has_accents(own.syllables[0]) for own in patterns.each]
    for row, own in zip(may_vary, (held & is_exact).tolist(), strict=True):
        exact = {pattern.syllables[0] for pattern in compress(patterns.each, own)}
        row &= [not exact.issuperset(pattern.syllables) for pattern in patterns.each]
    return may_vary


def _best_first(worth: Floats) -> Iterator[list[int]]:
    waiting: Ints = worth.nonzero()[0]
    waiting, size = waiting[(-worth[waiting]).argsort(kind="stable")], _GROWTH
    while len(waiting):
        yield waiting[:size].tolist()
        waiting, size = waiting[size:], size * _GROWTH


def _pieces(text: Runs, anchors: list[int], others: list[tuple[int, int]]) -> Iterator[Piece]:
    """Those that hold the windows at some anchors, and some other ranges of runs."""
    spans = [(max(at - _BEFORE - _SLACK, 0), at + _AFTER + _SLACK) for at in anchors]
    (start, stop), *later = sorted([*spans, *others])
    for first, last in later:
        if first > stop:
            yield _piece(text, start, stop)
            start = first
        stop = max(stop, last)
    yield _piece(text, start, stop)


def _piece(runs: Runs, first: int, last: int) -> Piece:
    """It is cut at spaces, or a snippet might show `567` of `1.234.567`."""
    text, count = runs.text, len(runs.starts)
    start, end = runs.starts.item(first), runs.starts.item(min(last, count) - 1)
    earliest = max(start - _REACH, 0)
    start = max(
        earliest, text.rfind(" ", earliest, start) + 1, text.rfind("\n", earliest, start) + 1
    )
    stop = next(_SPACE.finditer(text, end, end + _REACH)).start()
    margins = _BEFORE * (first > 0), (_AFTER - 1) * (last < count)
    return Piece(
        text[start:stop].encode(), int(runs.line_starts.searchsorted(first, "right")) - 1, margins
    )
