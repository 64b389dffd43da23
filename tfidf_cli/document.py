"""A document: its kind, its fields, its text, and an outline of places in that text."""

import json
from collections.abc import Mapping, Sequence
from enum import IntEnum, StrEnum
from operator import attrgetter
from typing import Any, NamedTuple

# Text, numbers, booleans, and lists of them. A date is ISO text, which sorts in time order.
type Fields = Mapping[str, Any]

NO_FIELDS: Fields = {}
NAME_END, SPELLING_END = "\n\n", "\u2029"  # in a document's `name`; no pair crosses either
PAGE_BREAK = "\f"
NO_FILE = 0  # the file key of a record that the index itself owns


class Kind(IntEnum):
    FILE = 0
    PASSAGE = 1  # a section of a file
    RECORD = 2
    UNREAD = 3  # a file that could not be read, and is known only by its name
    RECORD_PASSAGE = 4


_RECORDS, _PASSAGES = (Kind.RECORD, Kind.RECORD_PASSAGE), (Kind.PASSAGE, Kind.RECORD_PASSAGE)


class Part(StrEnum):
    MEMBER = "member"  # of an archive, or a message's attachment
    SHEET = "sheet"
    SLIDE = "slide"
    PAGE = "page"
    HEADING = "heading"
    ARTICLE = "article"
    ROW = "row"  # each further line is the next row, until another mark
    MARGIN = "margin"  # headers, footers and comments, which follow the body
    OCR = "ocr"  # a page whose text was recognised from a picture


class Mark(NamedTuple):
    """The start of a part, which lasts until the next of its kind or of a kind that holds it."""

    part: Part
    line: int  # of the text, from 1
    label: str | int = ""  # its number, its name, or a heading's words
    offset: int = 0  # in bytes of the text


type Outline = Sequence[Mark]  # in the order of the text

HEADINGS = (Part.HEADING, Part.ARTICLE)

_ENDS = {  # the open parts that each kind of mark closes
    Part.MEMBER: tuple(Part),
    Part.SHEET: (Part.ROW, Part.HEADING, Part.ARTICLE),
    Part.SLIDE: (Part.HEADING, Part.ARTICLE),
    Part.PAGE: (Part.OCR,),
    Part.MARGIN: (Part.HEADING, Part.ARTICLE),
    Part.HEADING: (Part.ARTICLE,),
    Part.ARTICLE: (Part.HEADING,),
}


class Location(NamedTuple):
    """A place as a person would look for it."""

    section: str | None = None
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None
    member: str | None = None


_NOWHERE = Location()


class Document(NamedTuple):
    kind: Kind
    id: str
    title: str
    name: str  # the file's name without extension, then its folders' names; empty for a record
    file: int  # its file's key in the file table
    line: int  # where it starts in that file
    text: bytes  # UTF-8
    fields: Fields = NO_FIELDS
    outline: Outline = ()

    @property
    def is_record(self) -> bool:
        return self.kind in _RECORDS

    @property
    def has_sheets(self) -> bool:
        return Part.ROW in map(attrgetter("part"), self.outline)

    @property
    def whole_id(self) -> str:
        """The id of the file or record that this document is, or is a passage of."""
        return self.id.rpartition("#")[0] if self.kind in _PASSAGES else self.id

    @property
    def place(self) -> tuple[int, ...]:
        """A passage's line, and its number on that line if it is not the first there."""
        return tuple(map(int, filter(None, self.id[len(self.whole_id) + 1 :].split("."))))

    def line_in_file(self, line: int) -> int:
        """Convert a line of the text to a line of the file. A record is all on one line or row."""
        return self.line if self.is_record else self.line + line - 1

    @property
    def body(self) -> bytes:
        """The text that is analysed. A record's title is part of it."""
        return _to_utf8(self.title) + b"\n\n" + self.text if self.is_record else self.text

    @property
    def heading(self) -> bytes:
        """The title, and the names of the document's file and folders, as UTF-8."""
        if not self.name:
            return _to_utf8(self.title + NAME_END)
        names = self.name.replace(SPELLING_END, NAME_END).split(NAME_END)
        return _to_utf8(NAME_END.join(dict.fromkeys([self.title, *names])))

    @property
    def compared_fields(self) -> bytes:
        """A record's fields as JSON. A copy must have the same ones, as a price is a figure too."""
        return (
            json.dumps(self.fields, sort_keys=True).encode()
            if self.is_record and self.fields
            else b""
        )

    @property
    def file_names(self) -> list[str]:
        """The file's name, and that name with CamelCase taken apart if it has any."""
        return self.name.partition(NAME_END)[0].split(SPELLING_END)


def advance(open_parts: dict[Part, Mark], mark: Mark) -> None:
    """Open the part that a mark starts, and close the parts that it ends."""
    for part in _ENDS.get(mark.part, ()):
        open_parts.pop(part, None)
    open_parts[mark.part] = mark


def label_at(mark: Mark, line: int) -> str | int:
    return int(mark.label) + line - mark.line if mark.part is Part.ROW else mark.label


def parts_at(outline: Outline, line: int) -> dict[Part, Mark]:
    """The parts that a line is in."""
    open_parts: dict[Part, Mark] = {}
    for mark in outline:
        if mark.line > line:
            break
        advance(open_parts, mark)
    return open_parts


def location_of(open_parts: dict[Part, Mark], line: int) -> Location:
    if not open_parts:
        return _NOWHERE
    labels: dict[str, Any] = {part: label_at(mark, line) for part, mark in open_parts.items()}
    section = labels.get(Part.ARTICLE) or labels.get(Part.HEADING)
    return Location(section, *[labels.get(name) or None for name in Location._fields[1:]])


def _to_utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # half of an emoji is not UTF-8
