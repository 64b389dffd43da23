"""What the API returns. The commands' JSON has the same fields."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from tfidf_cli.document import Location


class TermScore(NamedTuple):
    term: str
    score: float
    form: str | None = None  # the document's own form, where it differs from the term


class Snippet(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]  # half-open ranges of code points
    line: int
    page: int | None = None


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


class Interpretation(NamedTuple):
    """Some words of a query that were corrected, or also looked for in other forms."""

    typed: str
    as_: list[str]
    why: str


class Hits(list[Hit]):
    """A list of hits that also says how its query was understood."""

    def __init__(
        self, hits: Iterable[Hit] = (), interpreted: Iterable[Interpretation] = ()
    ) -> None:
        super().__init__(hits)
        self.interpreted = list(interpreted)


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


class SourceInfo(NamedTuple):
    path: str
    name: str
    documents: int
    options: list[str]
    forgotten: list[str]


class Info(NamedTuple):
    location: str
    format: int
    documents: int
    syllables: int
    segments: int
    bytes: int
    sources: list[SourceInfo]
    skipped: list[Skipped]
