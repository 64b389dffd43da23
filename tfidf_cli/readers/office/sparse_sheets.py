"""Excel sheets that are mostly empty, rewritten without their empty rows and columns.

calamine makes room for a sheet's whole rectangle, which one stray cell can make vast.
"""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from lxml import etree

from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.office.packages import Package
from tfidf_cli.readers.tables.cells import Merge

_FAR_COLUMN, _ROW = re.compile(rb' r="([A-Z]{2,3})\d'), re.compile(rb' r="[A-Z]*(\d+)"')
_ADDRESS = re.compile(r"([A-Z]+)(\d+)")
_NEAR_COLUMNS = 26
_FEW_CELLS, _MOST_CELLS = 1_000_000, 50_000_000
_CELLS_A_BYTE = 1 / 2  # no sheet that is well filled has a larger rectangle
_SCANNED_BYTES = 1 << 20


class Compacted(NamedTuple):
    xml: bytes
    numbers: list[int]  # each row's true number
    merges: list[Merge]  # by true row and new column, from 0


def is_mostly_empty(package: Package, part: str) -> bool:
    """Whether a sheet is sparse, by its cells' addresses, as its stated size may be wrong."""
    if part not in package.names:
        return False
    letters, last_row, tail = set[bytes](), 0, b""
    with package.zip.open(part) as xml:
        while block := xml.read(_SCANNED_BYTES):
            letters.update(_FAR_COLUMN.findall(tail + block))
            tail = (tail + block)[-4096:]
            last_row = max([last_row, *map(int, _ROW.findall(tail))])
    columns = max((_column_number(far.decode()) for far in letters), default=_NEAR_COLUMNS)
    return columns * last_row > max(_CELLS_A_BYTE * package.zip.getinfo(part).file_size, _FEW_CELLS)


def compacted(package: Package, part: str, name: str) -> Compacted:
    rows: dict[int, dict[int, bytes]] = {}  # the filled cells, by row and column
    ranges, number = [], 0
    wanted = ("{*}row", "{*}mergeCell")
    for _, element in etree.iterparse(package.zip.open(part), tag=wanted, resolve_entities=False):
        if reference := element.get("ref"):
            ranges.append(_ADDRESS.findall(reference))
            continue
        number, column = int(element.get("r", number + 1)), 0
        for cell in element.iter("{*}c"):
            address = _ADDRESS.match(str(cell.attrib.pop("r", "")))
            column = _column_number(address[1]) if address else column + 1
            if len(cell):
                rows.setdefault(number, {})[column] = etree.tostring(cell, encoding="utf-8")
        element.clear()
    columns = sorted({column for cells in rows.values() for column in cells})
    if len(rows) * len(columns) > _MOST_CELLS:
        raise UnreadableError(
            f"its sheet '{name}' spreads over the limit of {_MOST_CELLS:,} cells", "split it"
        )
    lines = (b"".join(cells.get(at, b"<c/>") for at in columns) for cells in rows.values())
    template = b"<worksheet><sheetData><row>%b</row></sheetData></worksheet>"
    xml = template % b"</row><row>".join(lines)
    merges = [
        (
            (int(top) - 1, bisect_left(columns, _column_number(left))),
            (int(bottom) - 1, bisect_right(columns, _column_number(right)) - 1),
        )
        for (left, top), (right, bottom) in (corners for corners in ranges if len(corners) == 2)
        if _column_number(left) in columns
    ]
    return Compacted(xml, list(rows), merges)


def _column_number(letters: str) -> int:
    """The number of a column, counting `A` as 1."""
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
