"""Cuts text into passages: at sections first, and then at the best pauses, until all fit."""

from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, among, distinct
from tfidf_cli.matching.layout import Pause, TextLayout

_LONGEST_HEADING = 25  # syllables; a longer line says something of its own


class Headings(NamedTuple):
    """Runs of heading lines, as places. One that is a sentence in itself stops where it starts."""

    starts: Ints
    stops: Ints


def headings_on(layout: TextLayout, lines: Ints, may_lead_on: Flags) -> Headings:
    """Find runs of headings. One with no body joins the next, if it `may_lead_on`."""
    starts, stops = layout.line_starts.take(lines), layout.line_starts.take(lines + 1)
    filled = (stops > starts).nonzero()[0]
    starts, stops, may_lead_on = starts[filled], stops[filled], may_lead_on[filled]
    is_sentence = (stops - starts > _LONGEST_HEADING // 3) & layout.ends_sentence(stops - 1)
    stops = np.where(is_sentence | (stops - starts > _LONGEST_HEADING), starts, stops)
    is_joined = may_lead_on[:-1] & (stops[:-1] == starts[1:]) & ~among(starts[1:], layout.bounds)
    is_first, is_last = np.append(True, ~is_joined), np.append(~is_joined, True)
    return Headings(starts[is_first[: len(starts)]], stops[is_last[: len(starts)]])


def cut(layout: TextLayout, sections: Ints, headings: Headings, size: int) -> Ints:
    """The places where pieces of at most `size` syllables start. Each section starts one.

    In each round, every piece that is too long is cut in two, near where equal pieces would meet.
    """
    edges = distinct(np.concatenate([sections, layout.bounds]))
    pauses = None
    while len(long := (np.diff(edges) > size).nonzero()[0]):
        pauses = pauses or _by_strength(layout)
        starts, stops = edges[long], edges[long + 1]
        count = -(-(stops - starts) // size)
        aims = starts + (stops - starts) * (count // 2) // count
        lowest = np.maximum(aims - size // 3, starts + 1)
        highest = np.minimum(aims + size // 3, stops - 1)
        lowest, highest = _clear_of(headings, starts, stops, lowest, highest)
        edges = np.insert(edges, long + 1, _best_pauses(pauses, lowest, aims, highest))
    return edges[:-1]


def _by_strength(layout: TextLayout) -> list[Ints]:
    places, strengths = layout.pauses()
    return [places[strengths == pause] for pause in Pause if pause]


def _clear_of(
    headings: Headings, starts: Ints, stops: Ints, lowest: Ints, highest: Ints
) -> tuple[Ints, Ints]:
    """Narrow each cut's range so that, where possible, no piece has only headings."""
    if not len(headings.starts):
        return lowest, highest
    opening = headings.starts.searchsorted(starts, "right") - 1
    body = np.where(opening >= 0, headings.stops[opening], 0) + 1
    closing = headings.stops.searchsorted(stops).clip(max=len(headings.stops) - 1)
    end = np.where(headings.stops[closing] == stops, headings.starts[closing], stops) - 1
    has_room = np.maximum(body, starts + 1) <= end
    return (
        np.where(has_room, lowest.clip(body, end), lowest),
        np.where(has_room, highest.clip(body, end), highest),
    )


def _best_pauses(pauses: list[Ints], lowest: Ints, aims: Ints, highest: Ints) -> Ints:
    """In each range, the pause that is strongest and then nearest the aim, or else the aim."""
    best = aims = aims.clip(lowest, highest)
    for places in filter(len, pauses):
        after = places.searchsorted(aims)
        earlier, later = places.take(after - 1, mode="clip"), places.take(after, mode="clip")
        fits_earlier, fits_later = ((lowest <= at) & (at <= highest) for at in (earlier, later))
        takes_earlier = fits_earlier & ~(fits_later & (later - aims < aims - earlier))
        best = np.where(takes_earlier, earlier, np.where(fits_later, later, best))
    return best
