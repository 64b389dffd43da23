"""The part of each hit that best shows the query."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, batched, batches
from tfidf_cli.hits.excerpts import NO_EXCERPT, AnalyzedPieces, Excerpt, Piece, Round
from tfidf_cli.hits.skim import skimmed
from tfidf_cli.hits.windows import Choice
from tfidf_cli.search.patterns import Pattern, Patterns
from tfidf_cli.search.recent import RecentRuns
from tfidf_cli.search.searcher import Searcher
from tfidf_cli.search.stretches import likeliest
from tfidf_cli.store.sketches import LONG_TEXT, Sketch
from tfidf_cli.store.text import StoredText
from tfidf_cli.text.analyzer import sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES

_PINNED_BYTES = 2000
_WORTH_SKIMMING = 6000  # bytes
_SKIMMED_TOGETHER = 1 << 19  # bytes


class Source(NamedTuple):
    """A text to take a snippet from."""

    text: StoredText
    size: int  # in bytes
    headings: Sequence[int] = ()  # their lines, which win a tie
    offset: int | None = None  # where the snippet must start, in bytes
    line: int = 1  # of that place
    sketch: Sketch | None = None


def excerpts(
    searcher: Searcher, sources: Sequence[Source], weighted: Mapping[Pattern, float], held: Flags
) -> list[Excerpt]:
    """A window is worth the weights of the patterns in it.

    `held` has a row for each document, and says which patterns it has. A long document is read
    in rounds, until the rest of it promises no better window.
    """
    patterns, weights = Patterns(weighted), np.fromiter(weighted.values(), float)
    skims = _skims(searcher.runs, sources, patterns, weights, held)
    unread = {
        owner: skims.get(owner) or _rounds(source, weighted, own)
        for owner, (source, own) in enumerate(zip(sources, held.tolist(), strict=True))
    }
    best: dict[int, tuple[Choice, AnalyzedPieces]] = {}
    while unread:
        owners: list[int] = []
        pieces: list[Piece] = []
        for owner in list(unread):
            enough, more = next(unread[owner], (-np.inf, ()))
            if owner in best and best[owner][0].worth >= enough - 1e-6:
                del unread[owner]
            else:
                pieces += more
                owners += [owner] * (len(pieces) - len(owners))
        for part in batches((len(piece.text) for piece in pieces), BLOCK_BYTES):
            analysed, own = (
                AnalyzedPieces(searcher.matcher, pieces[part], patterns, weights),
                owners[part],
            )
            for owner in set(own):
                first, last = bisect_left(own, owner), bisect_right(own, owner)
                read, source = range(analysed.bounds[first], analysed.bounds[last]), sources[owner]
                choice = analysed.windows.best(read, source.headings, source.offset is not None)
                if owner not in best or choice[:2] > best[owner][0][:2]:
                    best[owner] = choice, analysed
    return _excerpts_of(best)


def _excerpts_of(best: Mapping[int, tuple[Choice, AnalyzedPieces]]) -> list[Excerpt]:
    chosen_from = defaultdict[AnalyzedPieces, dict[int, Choice]](dict)
    for owner, (choice, analysed) in best.items():
        if choice.read:
            chosen_from[analysed][owner] = choice
    made: dict[int, Excerpt] = {}
    for analysed, choices in chosen_from.items():
        made.update(zip(choices, analysed.excerpts(list(choices.values())), strict=True))
    return [made.get(owner, NO_EXCERPT) for owner in range(len(best))]


def _skims(
    runs: RecentRuns, sources: Sequence[Source], patterns: Patterns, weights: Floats, held: Flags
) -> dict[int, Iterator[Round]]:
    skims: dict[int, Iterator[Round]] = {}
    middling = (
        owner
        for owner, source in enumerate(sources)
        if source.offset is None and _WORTH_SKIMMING < source.size <= LONG_TEXT
    )
    for owners in batched(middling, lambda owner: sources[owner].size, _SKIMMED_TOGETHER):
        texts = [runs.of(sources[owner].text) for owner in owners]
        headings = [sources[owner].headings for owner in owners]
        found = skimmed(texts, headings, patterns, weights, held[owners])
        skims |= {owners[at]: rounds for at, rounds in found.items()}
    return skims


def _rounds(source: Source, weighted: Mapping[Pattern, float], held: list[bool]) -> Iterator[Round]:
    text, _, _, offset, line, sketch = source
    if offset is not None:
        opening = text.read(offset, offset + _PINNED_BYTES).decode(errors="ignore").encode()
        yield Round(0, [Piece(opening, line - 1)])
    elif sketch:
        for ceiling, stretches in likeliest(sketch, dict(compress(weighted.items(), held))):
            both = zip(text.slices(stretches), stretches, strict=True)
            yield Round(ceiling, (Piece(own, stretch.lines_before) for own, stretch in both))
    else:
        attainable, lines = sum(compress(weighted.values(), held)), 0
        for block in sentence_blocks(text.read()):
            yield Round(attainable, [Piece(block, lines)])
            lines += block.count(b"\n")
