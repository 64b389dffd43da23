"""The part of each hit that best shows the query."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from tfidf_cli.arrays import Flags, batches
from tfidf_cli.hits.skim import Skimmer
from tfidf_cli.hits.windows import Choice, Excerpt, Piece, Round, Windows
from tfidf_cli.search.matching import Matcher
from tfidf_cli.search.patterns import Pattern
from tfidf_cli.search.stretches import likeliest
from tfidf_cli.store.sketches import Sketch
from tfidf_cli.store.text import StoredText
from tfidf_cli.text.analyzer import sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES

_PINNED_BYTES = 2000
_WORTH_SKIMMING = 6000  # bytes


class Source(NamedTuple):
    """A text to take a snippet from."""

    text: StoredText
    headings: Sequence[int]  # their lines, which win a tie
    offset: int | None = None  # where the snippet must start, in bytes
    line: int = 1  # of that place
    sketch: Sketch | None = None


def excerpts(
    matcher: Matcher,
    sources: Sequence[Source],
    patterns: Mapping[Pattern, float],
    held: Flags,
) -> list[Excerpt]:
    """A window is worth the weights of the patterns in it.

    `held` has a row for each pattern, and says which documents have it. A long document is read
    in rounds, until the rest of it promises no better window.
    """
    planner = _Planner(patterns)
    unread = dict(enumerate(map(planner.rounds, sources, held.T)))
    best: dict[int, tuple[Choice, Windows]] = {}
    while unread:
        owners: list[int] = []
        pieces: list[Piece] = []
        for owner in list(unread):
            enough, more = next(unread[owner], (0.0, ()))
            if owner in best and best[owner][0].worth >= enough - 1e-6:
                del unread[owner]
            else:
                pieces += more
                owners += [owner] * (len(pieces) - len(owners))
        for part in batches((len(piece.text) for piece in pieces), BLOCK_BYTES):
            windows, own = Windows(matcher, pieces[part], patterns), owners[part]
            for owner in set(own):
                texts, source = (
                    range(bisect_left(own, owner), bisect_right(own, owner)),
                    sources[owner],
                )
                choice = windows.best(texts, source.headings, source.offset is not None)
                if owner not in best or choice[:2] > best[owner][0][:2]:
                    best[owner] = choice, windows
    return [
        windows.excerpt(choice) for choice, windows in map(best.__getitem__, range(len(sources)))
    ]


class _Planner:
    """Chooses which pieces of a text to read, by the quickest means that the text allows."""

    def __init__(self, patterns: Mapping[Pattern, float]) -> None:
        self._patterns = patterns

    @cached_property
    def _skimmer(self) -> Skimmer:
        return Skimmer(self._patterns)

    def rounds(self, source: Source, held: Flags) -> Iterator[Round]:
        text, headings, offset, line, sketch = source
        if offset is not None:
            opening = text.read(offset, offset + _PINNED_BYTES).decode(errors="ignore").encode()
            return iter([Round(0, [Piece(opening, line - 1)])])
        if sketch:
            return _by_sketch(text, sketch, dict(compress(self._patterns.items(), held)))
        whole = text.read()
        # A longer text lacks a sketch only in older postings, and is read a block at a time.
        if _WORTH_SKIMMING < len(whole) <= BLOCK_BYTES and (
            skimmed := self._skimmer.rounds(whole.decode(), held, headings)
        ):
            return skimmed
        return _by_blocks(whole, sum(compress(self._patterns.values(), held.tolist())))


def _by_sketch(text: StoredText, sketch: Sketch, held: dict[Pattern, float]) -> Iterator[Round]:
    for ceiling, stretches in likeliest(sketch, held):
        both = zip(text.slices(stretches), stretches, strict=True)
        yield Round(ceiling, (Piece(own, stretch.lines_before) for own, stretch in both))


def _by_blocks(text: bytes, attainable: float) -> Iterator[Round]:
    lines = 0
    for block in sentence_blocks(text):
        yield Round(attainable, [Piece(block, lines)])
        lines += block.count(b"\n")
