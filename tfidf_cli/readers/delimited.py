"""Lines of cells, as spreadsheets save them and people type them."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

SEPARATORS = "\t;,|"
_TITLE_LINES = 10  # above a header

Line = tuple[int, str]  # with its number


class Header(NamedTuple):
    separator: str
    columns: list[int]  # of those that were asked for
    width: int


def filled_lines(lines: Sequence[str]) -> list[Line]:
    """Without empty rows, which a spreadsheet writes as bare separators."""
    return [(at, line) for at, line in enumerate(lines, 1) if line.strip(f'{SEPARATORS} \xa0"')]


def find_header(
    lines: list[Line], names: Sequence[re.Pattern[str]], separators: str
) -> tuple[Header | None, list[Line]]:
    """The first row that names each column in a cell of its own, and the lines below it."""
    for place, (_, line) in enumerate(lines[:_TITLE_LINES]):
        for separator in separators:
            row, columns = cells(line, separator), list[int]()
            for name in names:
                free = (at for at, cell in enumerate(row) if at not in columns)
                columns += [at for at in free if name.fullmatch(row[at])][:1]
            if len(columns) == len(names):
                return Header(separator, columns, len(row)), lines[place + 1 :]
    return None, lines


def cells(line: str, separator: str) -> list[str]:
    """A quote that is not a spreadsheet's is part of the text."""
    if separator == " ":
        return line.split()
    try:
        (row,) = csv.reader(
            [line.rstrip(" ")], delimiter=separator, skipinitialspace=True, strict=True
        )
    except csv.Error:
        row = line.split(separator)
    return [cell.strip() for cell in row]
