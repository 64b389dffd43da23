"""What the API returns. The commands' JSON has the same fields."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from tfidf_cli.document import Location

_MOST_FORMS_SHOWN = 4
_SCALARS = frozenset([str, int, float, bool])


class TermScore(NamedTuple):
    term: str
    score: float
    form: str | None = None  # the document's own form, where it differs from the term


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]  # half-open ranges of code points
    line: int
    page: int | None = None


class Passage(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]
    line: int


class Hit(NamedTuple):
    rank: int
    id: str
    path: str
    title: str
    score: float
    terms: list[TermScore]  # they add up to the score
    missing: list[str]
    snippet: Snippet
    page: int | None = None
    stale: str | None = None  # "changed", "gone" or "unreadable" since it was indexed
    fields: dict[str, Any] = {}  # noqa: RUF012 (each hit is given its own)
    location: Location = Location()
    ocr: bool | None = None  # true if the snippet was recognised from a picture
    unread: str | None = None  # why the file could not be read, if it is found only by its name
    copies: list[str] | None = None  # the ids of its copies, with `copies="fold"`
    text: str | None = None  # the whole text, if that was asked for
    record: bool | None = None  # true if it is a record, or a passage of one
    passage: Passage | None = None  # the one that best answers; the snippet is its best sentences
    opener: str | None = None  # the line that opens the snippet's list or table, if it is not in it
    cells: dict[str, str] | None = None  # by the names of their columns, if the passage is a row
    title_highlights: list[tuple[int, int]] = []  # noqa: RUF012 (each hit is given its own)
    parent: str | None = None  # the id of its file or record, if that was indexed in passages

    def to_dict(self) -> dict[str, Any]:
        """The hit as it appears in the command's JSON."""
        return dict(as_json(self))


class Interpretation(NamedTuple):
    """Some words of a query that were corrected, or also looked for in other forms."""

    typed: str
    as_: list[str]
    why: str

    def as_told(self) -> tuple[str, str]:
        """Two strings to print: "typed → forms ", and the reason in brackets."""
        more = len(self.as_) - _MOST_FORMS_SHOWN
        forms = " | ".join(self.as_[:_MOST_FORMS_SHOWN])
        forms += f" and {more:,} more" if more > 0 else ""
        return f"{self.typed} → {forms} ", f"({self.why})"


class Listed[Item](list[Item]):
    """A list that also says how its query was understood."""

    def __init__(self, items: Iterable[Item] = (), interpreted: Iterable[Interpretation] = ()):
        super().__init__(items)
        self.interpreted = list(interpreted)


class Count(int):
    """A number of documents that also says how its query was understood."""

    interpreted: Sequence[Interpretation] = ()


class Match(NamedTuple):
    """A place in a document, with its context."""

    text: str
    highlights: list[tuple[int, int]]
    line: int
    location: Location


class Stored(NamedTuple):
    """A document as the index holds it."""

    id: str
    title: str
    path: str
    fields: dict[str, Any]
    text: str
    matches: list[Match] | None = None  # if there was a query
    stale: str | None = None
    unread: str | None = None
    interpreted: list[Interpretation] | None = None  # if the query was corrected or expanded

    def to_dict(self) -> dict[str, Any]:
        return dict(as_json(self))


class Suggestion(NamedTuple):
    word: str  # one that the index does not know
    near: list[str]


class Keyword(NamedTuple):
    term: str
    score: float
    share: float  # of the weight of all terms
    df: int


class Skipped(NamedTuple):
    path: str
    reason: str


class Change(NamedTuple):
    action: str  # "added", "updated" or "removed"
    id: str


class Report(NamedTuple):
    """What an update did. The first five figures count documents."""

    documents: int
    added: int
    updated: int
    removed: int
    unchanged: int
    skipped: list[Skipped]
    ignored: int  # files and folders left out by a rule
    unsupported: dict[str, int]  # files, by extension
    notes: list[str]
    location: str
    changes: list[Change]  # if there are only a few
    newly_skipped: list[Skipped]  # those that the last update did not report
    waiting: int  # files with pages that wait for OCR
    fields: dict[str, list[str]] = {}  # noqa: RUF012 (of each table that was read)


class Upserted(NamedTuple):
    ids: list[str]  # of the records, in the order given
    added: int
    updated: int


class SourceInfo(NamedTuple):
    path: str
    name: str
    documents: int
    options: list[str]
    forgotten: list[str]


class FieldInfo(NamedTuple):
    name: str
    type: str  # "number", "date" or "text", or several of them
    documents: int
    examples: list[str]  # its commonest values


class Info(NamedTuple):
    location: str
    format: int
    documents: int
    syllables: int
    segments: int
    bytes: int
    sources: list[SourceInfo]
    skipped: list[Skipped]
    fields: Sequence[FieldInfo] = ()


def as_json(value: Any) -> Any:
    """Convert named tuples to dictionaries, at any depth. An optional `None` field is left out."""
    if isinstance(value, list | tuple):
        if not (layout := _layout(type(value))):
            return [member if type(member) in _SCALARS else as_json(member) for member in value]
        return {
            key: member if type(member) in _SCALARS else as_json(member)
            for (key, is_required), member in zip(layout, value, strict=True)
            if member is not None or is_required
        }
    if isinstance(value, dict):
        return {key: as_json(member) for key, member in value.items()}
    return value


@cache
def _layout(kind: Any) -> list[tuple[str, bool]]:
    """Each field's JSON key and whether it is required. Empty unless `kind` is a named tuple."""
    names = getattr(kind, "_fields", ())
    return [(name.rstrip("_"), name not in kind._field_defaults) for name in names]
