"""The tables in a text: which lines are rows, and which of them names the columns."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

from tfidf_cli.document import Document, Kind, Part

_CELL_END = re.compile(r"(?:^| )\|(?= |$)")
_SAYS = re.compile(r"[^\W_]")
_PARAGRAPH_END = "\u2029"
_FEWEST_ROWS = 3  # outside a sheet, where fewer are mostly a letterhead or signatures
_TITLE_ROWS = 12  # among which a header is looked for
_LONGEST_TOP = 20_000  # bytes of them
_LONGEST_NAME = 120  # characters
_NEW_TABLE = (Part.SHEET, Part.MEMBER, Part.MARGIN)


class TableLines(NamedTuple):
    """Where a table is in its text, as line numbers from 1."""

    first: int
    first_row: int  # below its title and header, if it has a header
    stop: int
    continued: frozenset[int] = frozenset()  # lines that go on with the row above


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_END.split(row.replace(_PARAGRAPH_END, "").strip("\n"))]


def named_cells(
    document: Document, header: bytes, before: bytes, piece: bytes, after: bytes
) -> dict[str, str]:
    """The cells of the row that `piece` is in, by column name, or by number if it has none."""
    has_paragraphs = _PARAGRAPH_END.encode() in header + piece and document.has_sheets
    end = (_PARAGRAPH_END if has_paragraphs else "\n").encode()  # a sheet's cell may have lines
    row = before.rpartition(end)[2] + (piece + after).partition(end)[0]
    above = [
        line for line in header.decode(errors="ignore").split(end.decode()) if _SAYS.search(line)
    ]
    names, cells = cells_of(above[-1]) if above else [], dict[str, str]()
    both = zip_longest(names, cells_of(row.decode(errors="ignore")), fillvalue="")
    for column, (name, cell) in enumerate(both, 1):
        if name := " ".join(name.split()) or (cell and f"column {column}"):
            cells[f"{name} ({column})" if name in cells else name] = cell
    return cells


def tables_in(document: Document) -> list[TableLines]:
    if document.has_sheets:
        tables = list(_sheets(document))
    elif b"|" in document.text:
        tables = list(_between_bars(document.text))
    else:
        return []
    if document.kind is Kind.PASSAGE and document.line > 1 and tables and tables[0].first == 1:
        tables[0] = tables[0]._replace(first_row=1)  # its header is in an earlier passage
    return tables


def _sheets(document: Document) -> Iterator[TableLines]:
    text, marks = document.text, document.outline
    edges = [0, *(at for at, mark in enumerate(marks) if mark.part in _NEW_TABLE), len(marks)]
    for start, stop in pairwise(edges):
        if rows := [mark for mark in marks[start:stop] if mark.part is Part.ROW]:
            end = marks[stop].line if stop < len(marks) else text.count(b"\n") + 2
            continued = frozenset(
                mark.line
                for above, mark in pairwise(rows)
                if int(above.label) + mark.line - 1 - above.line == mark.label
            )
            top = text[rows[0].offset : rows[0].offset + _LONGEST_TOP].decode(errors="ignore")
            above_rows = _header_lines(top.split("\n")[: end - rows[0].line], _PARAGRAPH_END in top)
            starts_at_sheet = above_rows and marks[start].part is Part.SHEET
            first = marks[start].line if starts_at_sheet else rows[0].line
            yield TableLines(first, rows[0].line + above_rows, end, continued)


def _between_bars(text: bytes) -> Iterator[TableLines]:
    """Find tables with `|` between cells. Blank lines may part the rows, as in a web page."""
    rows: dict[int, bytes] = {}
    for number, line in enumerate([*text.split(b"\n"), b"the end"], 1):
        if b" |" in line or line.startswith(b"| "):
            rows[number] = line
        elif rows and line.strip():
            if len(rows) >= _FEWEST_ROWS:
                first, top = min(rows), [row.decode() for row in islice(rows.values(), _TITLE_ROWS)]
                above = _header_lines(top, has_paragraphs=False)
                first_row = list(rows)[above - 1] + 1 if above else first
                yield TableLines(first, first_row, max(rows) + 1)
            rows = {}


def _header_lines(lines: list[str], has_paragraphs: bool) -> int:
    """Count the lines to the end of the header: the first row about as full as any. 0 if none."""
    rows, row = dict[int, list[str]](), ""
    for number, line in enumerate(lines[:_TITLE_ROWS], 1):
        row += line
        if line.endswith(_PARAGRAPH_END) or not has_paragraphs:
            rows[number], row = list(filter(None, cells_of(row))), ""
    fullest = max(map(len, rows.values()), default=0)
    for number, cells in list(rows.items())[:-1]:
        if 3 * len(cells) >= 2 * fullest and len(cells) > 1:
            names = [cell for cell in cells if any(map(str.isalpha, cell)) or _is_year(cell)]
            is_header = len(names) == len(cells) and max(map(len, cells)) <= _LONGEST_NAME
            return number if is_header or 4 * len(names) > 3 * len(cells) > 12 else 0
    return 0


def _is_year(cell: str) -> bool:
    return bool(re.fullmatch(r"(?:\d\d?/)?(?:19|20)\d\d", cell))
