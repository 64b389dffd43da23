"""What a reader is given and what it returns, and a helper that lays documents out as lines."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tfidf_cli.document import NO_FIELDS, Fields, Mark, Part

PARAGRAPH_END = "\u2029"  # no pair or phrase crosses it
CELL_END = " | "
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

# Not all that `str.split` takes for white space, since mangled text uses some of that for letters.
_SPACES = " \t\n\r\f\v"
_WHITE_SPACE = re.compile(f"[{_SPACES}]+")


class Content(NamedTuple):
    text: bytes  # UTF-8
    marks: tuple[Mark, ...] = ()  # by line; their offsets, and headings' words, are added later
    title: str | None = ""  # as the document shows it; None if no heading may stand in for it
    claimed_title: str = ""  # from the file's properties, which are often stale
    fields: Fields = NO_FIELDS

    @property
    def is_paged(self) -> bool:
        return any(mark.part is Part.PAGE for mark in self.marks[:1])


class ScannedPage(NamedTuple):
    """A page that needs OCR: it is a picture, or its text cannot be trusted."""

    page: int
    members: tuple[int, ...] = ()  # the way to its file, by place in each archive

    @property
    def key(self) -> str:
        return "/".join(map(str, [*self.members, self.page]))

    @staticmethod
    def parse(key: str) -> ScannedPage:
        *members, page = map(int, key.split("/"))
        return ScannedPage(page, tuple(members))


@dataclass
class Context:
    """What the readers of one file share, and what they note on the way."""

    encoding: str | None = None
    recognised: Mapping[ScannedPage, str] = field(default_factory=dict)
    members: tuple[int, ...] = ()  # the way to the member that is being read
    unpacked: int = 0  # bytes
    member_count: int = 0
    waiting: list[ScannedPage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def recognise(self, page: int) -> str | None:
        """Return a page's text from OCR. If there is none yet, add the page to `waiting`."""
        scan = ScannedPage(page, self.members)
        if scan not in self.recognised:
            self.waiting.append(scan)
        return self.recognised.get(scan)


def utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def one_line(text: str) -> str:
    return _WHITE_SPACE.sub(" ", text).strip(" ")


def table_row(cells: Sequence[str]) -> str:
    """Join cells into a line. An empty cell stays, since a tick's column is its meaning."""
    filled = len(cells)
    while filled and not cells[filled - 1].strip():
        filled -= 1
    row = CELL_END.join(cells[:filled])
    return row if all(cells[:filled]) else row.replace("|  ", "| ").lstrip(" ")


class LineWriter:
    """Collects blocks of text: one a line, or on the lines where a source file has them."""

    def __init__(self, follows_source: bool = False) -> None:
        self._follows_source = follows_source
        self._text = io.BytesIO()
        self._open: list[str] = []
        self._cells: list[str] = []  # of the open table row
        self._marker = ""
        self._line = 1  # where the finished blocks end
        self._next_line = 1
        self._marks: list[Mark] = []
        self._starting: dict[Part, str | int] = {}

    def write(self, text: str) -> None:
        self._open.append(text)

    def paragraph(self, text: str, heading: bool = False) -> None:
        self.write(text)
        self.end_block(heading)

    def number_item(self, marker: str) -> None:
        """Start the next block with a list item's number."""
        self._marker = f"{marker} "

    def start(self, part: Part, label: str | int) -> None:
        """Mark the next block as the start of a part, such as a slide or a sheet."""
        self.end_block()
        self._starting[part] = label

    def move_to(self, line: int) -> None:
        self._next_line = line

    def end_cell(self) -> None:
        self._cells.append(one_line("".join(self._open)))
        self._open.clear()

    def end_block(self, heading: bool = False) -> None:
        if self._cells:
            self.end_cell()
        text = table_row(self._cells) or "".join(self._open).strip(_SPACES)
        self._open.clear()
        self._cells.clear()
        if text and not text.isspace():
            text, self._marker = self._marker + text, ""
            self._append(utf8(text + PARAGRAPH_END), (Mark(Part.HEADING, 1),) if heading else ())

    def include(self, content: Content) -> None:
        """Add a whole document, such as a member of an archive."""
        self.end_block()
        self._append(content.text + utf8(PARAGRAPH_END), content.marks)

    def finish(self, title: str | None = "", claimed_title: str = "") -> Content:
        self.end_block()
        return Content(self._text.getvalue(), tuple(self._marks), title, claimed_title)

    def _append(self, text: bytes, marks: tuple[Mark, ...]) -> None:
        line = max(self._line, self._next_line)
        self._marks += [Mark(part, line, label) for part, label in self._starting.items()]
        self._marks += [mark._replace(line=line + mark.line - 1) for mark in marks]
        self._starting.clear()
        self._text.write(b"\n" * (line - self._line) + text)
        self._line = line + text.count(b"\n")
        if not self._follows_source:
            self._next_line = self._line + 1
