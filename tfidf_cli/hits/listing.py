"""A list of hits that can show itself."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from tfidf_cli.report.formats import displayed
from tfidf_cli.results import Hit, Interpretation, Listed, as_json

if TYPE_CHECKING:
    from tfidf_cli.report.blocks import Block


@displayed
class Hits(Listed[Hit]):
    """It also has its query, and says how that was understood."""

    def __init__(
        self,
        hits: Iterable[Hit] = (),
        interpreted: Iterable[Interpretation] = (),
        query: str | None = None,
    ) -> None:
        super().__init__(hits, interpreted)
        self.query = query

    @overload
    def __getitem__(self, place: SupportsIndex, /) -> Hit: ...
    @overload
    def __getitem__(self, place: slice, /) -> Hits: ...
    def __getitem__(self, place: SupportsIndex | slice, /) -> Hit | Hits:
        if isinstance(place, slice):
            return Hits(super().__getitem__(place), self.interpreted, self.query)
        return super().__getitem__(place)

    def __str__(self) -> str:
        from tfidf_cli.hits.view import draw_hits
        from tfidf_cli.report.terminal import PlainConsole

        with (out := PlainConsole(has_colour=False)).capture() as captured:
            draw_hits(self, self.interpreted, out)
        return captured.get().rstrip("\n") or "Nothing matches."

    def describe(self) -> Iterator[Block]:
        from tfidf_cli.hits.view import hit_table

        return hit_table(self, self.interpreted)

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON has it."""
        told = {"interpreted": as_json(self.interpreted)} if self.interpreted else {}
        return {"query": self.query, "hits": as_json(self), **told}
