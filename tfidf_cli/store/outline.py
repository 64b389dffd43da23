"""A document's outline, as the `outline` array of a documents file holds it.

[[part, line, label, offset], ...]   JSON: each `Mark` in text order; no bytes if there is none
"""

import json
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, overload

from tfidf_cli.document import Mark, Outline, Part
from tfidf_cli.store.arrayfile import to_bytes

_PARTS = {part.value: part for part in Part}  # quicker than calling the class
_LINE = itemgetter(Mark._fields.index("line"))


class StoredOutline(Sequence[Mark]):
    """An outline parsed on first use. A law has hundreds of marks, and a hit needs a few."""

    def __init__(self, stored: bytes) -> None:
        self.stored = stored

    @overload
    def __getitem__(self, place: int) -> Mark: ...
    @overload
    def __getitem__(self, place: slice) -> list[Mark]: ...
    def __getitem__(self, place: int | slice) -> Mark | list[Mark]:
        return self._marks[place]

    def __iter__(self) -> Iterator[Mark]:
        return iter(self._marks)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._marks == list(other)

    def latest(self, line: int) -> list[Mark]:
        """The last mark of each part, up to a line."""
        stop = bisect_right(self._rows, line, key=_LINE)
        lasts = [places[at - 1] for places in self._by_part if (at := bisect_left(places, stop))]
        return [_mark(*self._rows[place]) for place in sorted(lasts)]

    @cached_property
    def _by_part(self) -> list[list[int]]:
        """The places of each part's marks."""
        places = defaultdict[str, list[int]](list)
        for place, row in enumerate(self._rows):
            places[row[0]].append(place)
        return list(places.values())

    @cached_property
    def _rows(self) -> list[list[Any]]:
        return list(json.loads(self.stored.decode(errors="surrogatepass")))

    @cached_property
    def _marks(self) -> list[Mark]:
        return [_mark(*row) for row in self._rows]


def _mark(part: str, line: int, label: str | int, offset: int) -> Mark:
    return Mark(_PARTS[part], line, label, offset)


def marks_over(outline: Outline, line: int) -> Outline:
    """Enough of an outline to tell which parts a line is in."""
    return outline.latest(line) if isinstance(outline, StoredOutline) else outline


def encode_outline(outline: Outline) -> bytes:
    if isinstance(outline, StoredOutline):
        return outline.stored
    stored = json.dumps(outline, ensure_ascii=False, separators=(",", ":")) if outline else ""
    return to_bytes(stored)


def decode_outline(stored: bytes) -> Outline:
    return StoredOutline(stored) if stored else ()
