"""A passage's best sentences, and the line that opens the list that they are in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

LOWER_CASE = "a-zß-öø-ÿăđĩũơư" + "".join(map(chr, range(0x1EA1, 0x1EFA, 2)))
_ITEM = re.compile(r"[ \t]*(?:(?P<letter>[a-zđ])\)|(?P<number>\d\d?)[.)]\s|(?P<sign>[-+•–*])\s)")
_FIRST_ITEMS = ("a", "1")
# A short word before a dot, as in `TP.` or `Điều 5.`, ends no sentence. Nor does a wrapped line.
SENTENCE_END = re.compile(
    rf"""[.!?…\n\u2029\f] (?:
        (?<=[\u2029\f])
      | (?<=\n) (?: (?<=[.;:!?]\n) | (?<![^\n]{{40}}\n) | (?=\s*(?:\n|[a-zđ]\)|[^\s{LOWER_CASE}])) )
      | (?<=[.!?…]) (?<!\b\w\.) (?<!\b[A-ZĐ\d]\w\.) (?<!\b[A-Z]\w[A-Z]\.)
        ["”)]? [ \t]+ (?=[^\s{LOWER_CASE}])
    ) \s*""",
    re.VERBOSE,
)
_SHORTEST, _LONGEST = 80, 280  # characters; a single sentence may be longer


class Sentences(NamedTuple):
    """The sentences of one passage, and what each is worth to the query."""

    text: str
    starts: Sequence[int]  # in the text, with its length at the end
    worths: Sequence[float]
    first_of_body: int  # the earlier ones are its heading

    def best(self) -> tuple[int, int]:
        """Return a half-open range of sentences: the best one, and those that go with it."""
        starts, worths, body = self.starts, self.worths, self.first_of_body
        first = worths.index(max(worths)) if any(worths) else min(body, len(worths) - 1)
        stop, opens_list = first + 1, False
        while stop < len(worths):
            leads_on = self.text[starts[stop - 1] : starts[stop]].rstrip().endswith(":")
            opens_list |= leads_on
            is_short = starts[stop] - starts[max(first, body)] < _SHORTEST
            is_wanted = opens_list or is_short or worths[stop] > worths[first] / 2
            has_room = starts[stop + 1] - starts[first] <= _LONGEST
            if not (leads_on or stop <= body or (is_wanted and has_room)):
                break
            stop += 1
        return first, stop


def opener_of(before: str, line: str) -> str | None:
    """The line among those `before` that opens the list of which a `line` is an item."""
    if not (marker := _ITEM.match(line)) or ":" not in before:
        return None
    kind = _kind_of(marker)
    for above in filter(None, map(str.strip, reversed(before.splitlines()))):
        other = _ITEM.match(above)
        is_sibling = other and _kind_of(other) == kind
        if marker and _kind_of(marker) == kind and not is_sibling:
            if above.endswith(":"):
                return above
            if (marker["letter"] or marker["number"]) in _FIRST_ITEMS or marker["sign"]:
                return None
        marker = other
    return None


def _kind_of(marker: re.Match[str]) -> str | None:
    return marker["sign"] or marker.lastgroup
