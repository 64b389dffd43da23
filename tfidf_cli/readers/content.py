"""What a reader returns, and a helper that lays structured documents out as lines."""

import re
from typing import NamedTuple

from tfidf_cli.document import Mark, Part

PARAGRAPH_END = "\u2029"  # no pair or phrase crosses it
PAGE_BREAK = "\f"
CELL_END = " | "
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_PLACEHOLDER_TITLE = re.compile(
    r"microsoft \w+ - .*|.*\.(docx?|pdf|pptx?|xlsx?|html?|txt|indd|dvi|tex)|\W*"
    r"|\(?(untitled|anonymous|unknown|none|title|(word )?document|(powerpoint )?presentation"
    r"|slide|book|sheet)( document)? ?\d*\)?",
    re.IGNORECASE,
)
_TITLE_WITHIN_BLOCKS = 5
_LONGEST_TITLE = 300


class Content(NamedTuple):
    text: str
    title: str = ""
    marks: tuple[Mark, ...] = ()  # by line; their offsets, and headings' words, are added later
    warning: str = ""


def real_title(title: str | None) -> str:
    """A title from metadata, unless it is one that programs fill in by themselves."""
    title = " ".join((title or "").split())
    return "" if _PLACEHOLDER_TITLE.fullmatch(title) else title[:_LONGEST_TITLE]


class Layout:
    """Collects blocks of text: one a line, or on the lines where a source file has them."""

    def __init__(self, follows_source: bool = False) -> None:
        self._follows_source = follows_source
        self._blocks: list[str] = []
        self._open: list[str] = []
        self._cells: list[str] = []  # of the open table row
        self._marker = ""
        self._line = 1  # where the finished blocks end
        self._next_line = 1
        self._marks: list[Mark] = []
        self._title = ""

    def write(self, text: str) -> None:
        self._open.append(text)

    def mark(self, marker: str) -> None:
        """Start the next block with a list item's number."""
        self._marker = f"{marker} "

    def move_to(self, line: int) -> None:
        self._next_line = line

    def end_cell(self) -> None:
        if cell := " ".join("".join(self._open).split()):
            self._cells.append(cell)
        self._open.clear()

    def end_block(self, heading: bool = False) -> None:
        if self._cells:
            self.end_cell()
        text = CELL_END.join(self._cells) or "".join(self._open).strip()
        self._open.clear()
        self._cells.clear()
        if not text:
            return
        text, self._marker = self._marker + text, ""
        line = max(self._line, self._next_line)
        if heading:
            self._marks.append(Mark(Part.HEADING, line))
            if not self._title and len(self._blocks) < _TITLE_WITHIN_BLOCKS:
                self._title = " ".join(text.split())[:_LONGEST_TITLE]
        self._blocks.append("\n" * (line - self._line) + text + PARAGRAPH_END)
        self._line = line + text.count("\n")
        if not self._follows_source:
            self._next_line = self._line + 1

    def finish(self, title: str = "") -> Content:
        """Without a title of its own, a document takes that of a heading at its top."""
        self.end_block()
        return Content("".join(self._blocks), title or self._title, tuple(self._marks))
