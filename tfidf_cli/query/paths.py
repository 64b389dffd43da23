"""A file's path that was pasted as a query, and the documents that it fits best."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tfidf_cli.text.spans import lowered

# It may end in a line's number, as a hit shows it. A web address is no path.
_PATH = re.compile(r"(?!.*://)(?P<folders>.*[/\\])(?P<name>[^/\\]+\.[A-Za-z]\w*)(?::\d+)?\s*")


class PastedPath(NamedTuple):
    parts: list[str]  # in lower case
    name_span: tuple[int, int]  # of the last one, in the query

    @staticmethod
    def of(text: str) -> PastedPath | None:
        if not (found := _PATH.fullmatch(text)):
            return None
        folders = re.split(r"[/\\]+", found["folders"].lstrip())[:-1]
        return PastedPath(list(map(lowered, [*folders, found["name"]])), found.span("name"))

    def best_among(self, ids: Sequence[str]) -> list[bool]:
        """The files of that name with which it has the most folders in common, from the end."""
        shared = list(map(self._shared_parts, ids))
        most = max([1, *shared])
        return [own == most for own in shared]

    def _shared_parts(self, key: str) -> int:
        both = zip(reversed(self.parts), reversed(lowered(key).split("/")), strict=False)
        return sum(1 for _ in takewhile(lambda own: own[0] == own[1], both))
