"""Tables as records: CSV, Excel, JSON and Parquet. JSON Lines has `json_lines.py`."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from tfidf_cli import limits
from tfidf_cli.errors import InputError, Option, UnreadableError
from tfidf_cli.readers.encodings.decoding import in_unicode, read_bytes, to_utf8
from tfidf_cli.readers.formats import extension
from tfidf_cli.readers.tables.cells import Merge, rows_about_the_table, typed_column
from tfidf_cli.readers.tables.columns import (
    Columns,
    Record,
    RecordMaker,
    find_key,
    id_text,
    json_value,
)
from tfidf_cli.readers.tables.delimited import SEPARATORS, rows_in
from tfidf_cli.readers.tables.json_lines import (
    json_record,
    not_json,
    parse_exactly,
    parse_record,
    repaired,
)
from tfidf_cli.system.isolation import Helper

_TITLE_ROWS = 50  # above a header


class _Sheet(NamedTuple):
    name: str
    rows: list[list[Any]]
    merges: Sequence[Merge] = ()


class Findings(NamedTuple):
    """What reading a table finds out, besides its records."""

    notes: list[str]
    month_first: set[str]  # the columns in which dates are written so


def read_table(
    path: str, columns: Columns, encoding: str | None, findings: Findings
) -> Iterator[Record]:
    try:
        if extension(path) == ".parquet":
            from tfidf_cli.readers.tables.objects import read_parquet

            yield from (repaired(record, encoding) for record in read_parquet(path, columns))
        elif extension(path) == ".json":
            yield from (repaired(record, encoding) for record in _json(path, columns, encoding))
        else:
            yield from _sheets(path, columns, encoding, findings)
    except UnreadableError as error:
        raise error.of(path) from None


def _json(path: str, columns: Columns, encoding: str | None) -> Iterator[Record]:
    """Read a list of objects, alone or inside an object; or else one object a line."""
    text, maker = to_utf8(read_bytes(path), encoding), RecordMaker(columns, f"{path}, record")
    try:
        rows = parse_exactly(text)
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") != "Extra data":
            line = getattr(error, "lineno", 1)
            raise InputError(f"{path}, line {line}: {not_json(error)}.", "Fix it.") from None
        lines = enumerate(text.split(b"\n"), 1)
        yield from (parse_record(line, number, maker) for number, line in lines if line.strip())
    else:
        if isinstance(rows, dict) and find_key([*columns.text, "text"][0], rows) is None:
            lists = (value for value in rows.values() if isinstance(value, list) and value)
            tables = (objects for objects in lists if isinstance(objects[0], dict))
            rows = max(tables, key=len, default=rows)
        listed = rows if isinstance(rows, list) else [rows]
        yield from (json_record(row, number, maker) for number, row in enumerate(listed, 1))
    maker.check_all_seen()


def _sheets(
    path: str, columns: Columns, encoding: str | None, findings: Findings
) -> Iterator[Record]:
    data, wanted = read_bytes(path), columns.text or ["text"]
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        with Helper() as helper:
            sheets = helper.call(len(data), _workbook, data, encoding)
    else:
        sheets = [_delimited(in_unicode(to_utf8(data, encoding), encoding).decode(), wanted, path)]
    del data
    headers = {sheet.name: _header_at(sheet.rows, wanted) for sheet in sheets}
    tables = [sheet for sheet in sheets if headers[sheet.name] is not None]
    if not tables:
        raise _no_header(path, sheets, wanted)
    for sheet in sheets:
        if sheet.rows and headers[sheet.name] is None:
            findings.notes.append(
                f"the sheet '{sheet.name}' has no column '{wanted[0]}', and is left out"
            )
    for sheet in tables:
        where = f"{path}, sheet {sheet.name}, row" if len(tables) > 1 else f"{path}, row"
        for record in _records(sheet, headers[sheet.name] or 0, columns, where, findings):
            yield record._replace(sheet=sheet.name)


def _records(
    sheet: _Sheet, header_at: int, columns: Columns, where: str, findings: Findings
) -> Iterator[Record]:
    header, rows = sheet.rows[header_at], sheet.rows[header_at + 1 :]
    names = _column_names(header)
    maker = RecordMaker(columns, where)
    field_names = maker.field_keys(names, header_at + 1)
    maker.check_all_seen()
    id_name = maker.id_key(dict.fromkeys(names), header_at + 1)
    _fill_merged(sheet, header_at, names.index(id_name) if id_name else None)
    # A printed table repeats its header on each page.
    numbered = {
        number: row
        for number, row in enumerate(rows, header_at + 2)
        if row != header and any(str(cell).strip() for cell in row)
    }
    for number, kind in rows_about_the_table(numbered).items():
        findings.notes.append(f"row {number} holds {kind}, and is no record")
        del numbered[number]
    typed = {
        name: typed_column(row[at] for row in numbered.values() if at < len(row))
        for at, name in enumerate(names)
        if name in field_names
    }
    for name, column in typed.items():
        findings.notes.extend(f"in the column '{name}', {note}" for note in column.notes)
        findings.month_first.update([name] * column.is_month_first)
    for number, cells in numbered.items():
        if any(cell.strip() for cell in cells[len(header) :]):
            cause = f"it has {len(cells)} cells, and the header has {len(header)}"
            raise maker.error(number, cause, "Put quotes around a cell that has a separator.")
        stripped = (cell.strip() if type(cell) is str else cell for cell in cells)
        row = dict(zip(names, chain(stripped, repeat("")), strict=False))
        fields = {name: json_value(column.read(row[name])) for name, column in typed.items()}
        kept = {name: value for name, value in fields.items() if value is not None}
        yield maker.record(row, number)._replace(fields=kept)


def _fill_merged(sheet: _Sheet, header_at: int, id_column: int | None) -> None:
    """Copy a cell that spans rows into each of them that is not empty, unless it is an id."""
    is_filled = [any(cell != "" for cell in row) for row in sheet.rows] if sheet.merges else []
    for (top, column), (bottom, _) in sheet.merges:
        if header_at < top and column != id_column and column < len(sheet.rows[header_at]):
            for at in range(top + 1, min(bottom + 1, len(sheet.rows))):
                if is_filled[at]:
                    sheet.rows[at][column] = sheet.rows[top][column]


def _column_names(header: Sequence[Any]) -> list[str]:
    names: list[str] = []
    for at, cell in enumerate(header, 1):
        name = " ".join(id_text(cell).split()) or f"column {at}"
        names.append(f"{name} {at}" if name in names else name)
    return names


def _header_at(rows: Iterable[list[Any]], wanted: Sequence[str]) -> int | None:
    for at, row in enumerate(islice(rows, _TITLE_ROWS)):
        if all(find_key(name, row) is not None for name in wanted):
            return at
    return None


def _no_header(path: str, sheets: list[_Sheet], wanted: Sequence[str]) -> InputError:
    """The error for a missing column. It quotes the likely header, the first fullest row."""
    rows = [
        (sum(map(bool, row)), -at, row)
        for sheet in sheets
        for at, row in enumerate(sheet.rows[:_TITLE_ROWS], 1)
    ]
    _, at, row = max(rows, key=lambda candidate: candidate[:2], default=(0, -1, []))
    lacking = next((name for name in wanted if find_key(name, row) is None), wanted[0])
    choices = ", ".join(str(cell)[:40] for cell in row[:30] if cell) or "nothing"
    return InputError(
        f"{path} has no column '{lacking}'. Row {-at} has {choices}.",
        ["Name the text's column with ", Option("text_field"), "."],
    )


def _delimited(text: str, wanted: Sequence[str], path: str) -> _Sheet:
    """Parse delimited text, with the separator that best brings out the header."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    if text[:4].lower() == "sep=":  # Excel's hint, which it does not show
        text = text.partition("\n")[2]

    def merit(separator: str) -> tuple[bool, int, int]:
        lines = io.StringIO(text[: limits.MB])
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        top = list(islice(rows, _TITLE_ROWS))
        at = _header_at(top, wanted)
        widths = Counter(map(len, top))
        if at is None:
            return False, max((count for width, count in widths.items() if width > 1), default=0), 0
        return True, len(top[at]), widths[len(top[at])]

    def refuse(number: int, cause: str) -> None:
        raise InputError(
            f"{path}, row {number}: {cause}.", "Close or delete it, or save the table again."
        )

    return _Sheet("", list(rows_in(io.StringIO(text), max(SEPARATORS, key=merit), refuse)))


def _workbook(data: bytes, encoding: str | None) -> list[_Sheet]:
    from tfidf_cli.readers.office.sheets import grids

    return [_Sheet(name, _in_unicode(rows, encoding), merges) for name, rows, merges in grids(data)]


def _in_unicode(rows: list[list[Any]], encoding: str | None) -> list[list[Any]]:
    """Convert cells' old fonts in place, as lines of one text, since a cell is too short."""
    places = [
        (row, at) for row in rows for at, cell in enumerate(row) if cell and type(cell) is str
    ]
    lines = "\n".join(row[at].replace("\n", "\u2028") for row, at in places)
    converted = in_unicode(lines.encode(errors="replace"), encoding).decode().split("\n")
    for (row, at), line in zip(places, converted, strict=False):
        row[at] = line.replace("\u2028", "\n")
    return rows
