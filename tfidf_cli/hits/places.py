"""Every place in one document that matches a query, as lines of its text."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from tfidf_cli.analysis.analyzer import sentence_blocks
from tfidf_cli.analysis.offsets import TextRange, syllable_edges
from tfidf_cli.arrays import Ints, bounds_of, ranges
from tfidf_cli.hits.highlights import lit_runs
from tfidf_cli.matching.codes import LINK_MASK
from tfidf_cli.matching.matcher import Matcher, Matches
from tfidf_cli.matching.streams import Streams
from tfidf_cli.query.clauses import Occur, Query

_CONTEXT = 120  # characters on each side, within the line
_EVERYWHERE = 20  # a syllable that a document has more often than this says little alone
_MARKS = str.maketrans("\u2029\f", "  ")


def matching_lines(
    streams: Streams, body: Ints, text: bytes, query: Query, is_paged: bool
) -> Iterator[tuple[int, str, list[TextRange]]]:
    """Yield each line's number from 1, text and highlights. `body` has the text's token places."""
    is_lit, runs_on = np.zeros((2, len(streams.tokens)), bool)
    for starts, stops in _matches(Matcher(streams), query):
        is_lit[ranges(starts, bounds_of(stops - starts))] = True
        runs_on[ranges(starts, bounds_of(stops - starts - 1))] = True
    done = lines_before = 0
    for block in map(bytes.decode, sentence_blocks(text)):
        starts, stops = syllable_edges(block)
        places = body[done : done + len(starts)]
        if is_lit[places].any():
            lines = block.split("\n")
            line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
            # One match is highlighted across a line break, but not two that meet there.
            is_in_line = np.diff(np.searchsorted(line_starts, starts, "right"), append=0) == 0
            goes_on = runs_on[places] | (is_in_line & (streams.tokens[places] & LINK_MASK != 0))
            firsts, lasts = lit_runs(is_lit[places], goes_on, starts, stops)
            spans = list(zip(starts[firsts].tolist(), stops[lasts].tolist(), strict=True))
            for line, whole, highlights in _lit_lines(lines, line_starts, spans, is_paged):
                yield from ((lines_before + line, *part) for part in _windows(whole, highlights))
        done, lines_before = done + len(starts), lines_before + block.count("\n")


def _matches(matcher: Matcher, query: Query) -> list[Matches]:
    """Find each required phrase, and each other word of the query in all its forms.

    A syllable that is all over the document counts only beside its neighbours in the query.
    """
    required = (condition for condition in query.conditions if condition.occur is Occur.MUST)
    phrases = [phrase for condition in required for phrase in condition.phrases]
    patterns = (pattern for phrase in phrases for piece in phrase for pattern in piece)
    quoted = {form for pattern in patterns for step in pattern.steps for form in step.spellings}
    syllables, paired = query.terms.syllables, query.terms.paired
    runs = [r for _, r in query.word_runs() if not quoted.issuperset(syllables[r.start : r.stop])]
    runs = [run for run in runs if not query.asking.issuperset(run)] or runs
    found, everywhere = list(map(matcher.find, phrases)), []
    for run in runs:
        matches = matcher.find(query.phrase(run, allows_bare=True))
        if len(run) == 1 < len(syllables) and len(matches.starts) > _EVERYWHERE:
            everywhere.append(matches)
            is_long = matches.stops - matches.starts > 1
            found.append(Matches(matches.starts[is_long], matches.stops[is_long]))
            pairs = (
                range(at, at + 2) for at in (run.start - 1, run.start) if at >= 0 and paired[at]
            )
            as_typed = query._replace(expansions=())
            found += [matcher.find(as_typed.phrase(pair, allows_bare=True)) for pair in pairs]
        else:
            found.append(matches)
    is_all_common = len(everywhere) == len(runs) and not phrases
    return (
        everywhere if is_all_common and not any(len(matched.starts) for matched in found) else found
    )


def _lit_lines(
    lines: list[str], line_starts: list[int], highlights: list[TextRange], is_paged: bool
) -> Iterator[tuple[int, str, list[TextRange]]]:
    """Yield each line that has a match, numbered from 1, with the next if a match runs into it.

    A page wraps its sentences, so there a line comes with those that it continues in.
    """
    continues = [is_paged and line[:1].islower() for line in lines] + [False]
    taken = 0
    while taken < len(highlights):
        first = stop = bisect_right(line_starts, highlights[taken][0]) - 1
        while first and continues[first]:
            first -= 1
        shift, spans = line_starts[first], list[TextRange]()
        while taken < len(highlights) and (not spans or highlights[taken][0] < line_starts[stop]):
            start, end = highlights[taken]
            spans.append((start - shift, end - shift))
            stop, taken = max(stop, bisect_right(line_starts, end - 1)), taken + 1
            while continues[stop]:
                stop += 1
        yield first + 1, "\n".join(lines[first:stop]).translate(_MARKS), spans


def _windows(text: str, highlights: list[TextRange]) -> Iterator[tuple[str, list[TextRange]]]:
    """Yield a short line whole, or the parts of a long one that are around its matches."""
    groups = [[highlights[0]]]
    for span in highlights[1:]:
        if span[0] - groups[-1][-1][1] > 2 * _CONTEXT or span[0] - groups[-1][0][0] > 8 * _CONTEXT:
            groups.append([])
        groups[-1].append(span)
    for group in groups:
        (first, _), (_, last) = group[0], group[-1]
        start, stop = 0, len(text)
        if first > _CONTEXT:
            start = text.find(" ", first - _CONTEXT, first) + 1 or first - _CONTEXT
        if len(text) - last > _CONTEXT:
            stop = max(text.rfind(" ", last, last + _CONTEXT), last)
        start = stop - len(text[start:stop].lstrip())
        lead = "…" * bool(text[max(start - 2, 0) : start].strip())
        tail = "…" * bool(text[stop : stop + 2].strip())
        shift = len(lead) - start
        yield lead + text[start:stop].rstrip() + tail, [(a + shift, b + shift) for a, b in group]
