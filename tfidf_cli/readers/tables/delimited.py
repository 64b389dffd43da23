"""Lines of cells, as spreadsheets save them and people type them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

SEPARATORS = "\t;,|"
_TITLE_LINES = 10  # above a header

Line = tuple[int, str]  # with its number


class Header(NamedTuple):
    separator: str
    columns: list[int]  # the position of each column that was asked for
    width: int


def filled_lines(lines: Sequence[str]) -> list[Line]:
    """Number the lines and drop empty rows, which a spreadsheet writes as bare separators."""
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
    """Split a line into cells. A quote that is not valid CSV quoting is kept as text."""
    if separator == " ":
        return line.split()
    try:
        (row,) = csv.reader(
            [line.rstrip(" ")], delimiter=separator, skipinitialspace=True, strict=True
        )
    except csv.Error:
        row = line.split(separator)
    return [cell.strip() for cell in row]


def rows_in(
    lines: Iterable[str], separator: str, on_stray_quote: Callable[[int, str], None]
) -> Iterator[list[str]]:
    """The rows of a table, whose quoted cells may run over several lines.

    A quote that was typed as text would swallow the cells and rows up to the next quote. Such a
    row's number is reported with the cause, and its first line is then split as it stands.
    """
    unread, taken, source = deque[str](), list[str](), iter(lines)

    def feed() -> Iterator[str]:
        while line := unread.popleft() if unread else next(source, ""):
            taken.append(line)
            yield line
        taken.append("")  # the end, which only an open quote reads up to

    number = width = 0
    while unread or not taken:
        taken.clear()
        for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            number += 1
            may_be_stray = len(taken) > 1 or (len(row) < width and '"' in taken[0])
            if may_be_stray and (cause := _stray_quote(taken, row, separator)):
                on_stray_quote(number, cause)
                unread.extendleft(reversed(list(filter(None, taken[1:]))))
                yield cells(taken[0].rstrip("\r\n"), separator)
                taken.clear()
                break
            width = len(row) or width
            taken.clear()
            yield row


def _stray_quote(lines: list[str], row: list[str], separator: str) -> str | None:
    """Say what is wrong with the quotes in lines that were read as one row, if anything."""
    if not lines[-1]:
        return "a quote is never closed"
    tidied = (re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', line) for line in lines)
    try:
        list(csv.reader(tidied, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        has_swallowed = len(lines) > 1 or any(separator in cell for cell in row)
        return "a quote is not closed in its own cell" if has_swallowed else None
    are_rows = any(_holds_rows(row, at, separator) for at, cell in enumerate(row) if "\n" in cell)
    return "a quote joins it to the rows below" if are_rows else None


def _holds_rows(row: list[str], at: int, separator: str) -> bool:
    """Whether, without a cell's quotes, each of its lines would be a row of the same width."""
    between_cells = re.compile(r"\t" if separator == "\t" else f"[{separator}](?! )")  # not prose
    first, *middle, last = row[at].split("\n")
    widths = {
        at + len(between_cells.split(first)),
        *(len(between_cells.split(line)) for line in middle if line.strip()),
        len(between_cells.split(last)) + len(row) - at - 1,
    }
    return len(widths) == 1 and min(widths) >= max(len(row), 2)
