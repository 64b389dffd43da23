"""Spreadsheets, a row on each line, with their comments and text boxes."""

import datetime
import io
import re
import warnings
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from lxml import etree
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tfidf_cli.document import Part
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import Content, Context, LineWriter, one_line, table_row
from tfidf_cli.readers.office import opendocument, xls
from tfidf_cli.readers.office.packages import DAMAGED, LOCKED, Package, attribute, local_name, parse
from tfidf_cli.readers.office.sparse_sheets import Compacted, compacted, is_mostly_empty
from tfidf_cli.readers.tables.cells import Merge

type _SheetRow = tuple[int, list[str]]  # its number, and its cells
type _Comments = dict[str, dict[int, list[str]]]  # by sheet and row

_WORKBOOK = "xl/workbook.xml"
_UNNAMED = re.compile(r"(?:sheet|trang[_ ]tính) ?\d*", re.IGNORECASE)
_BOXES = ("annotation", "custom-shape", "text-box", "rect")  # in OpenDocument


def read_xlsx(data: bytes, context: Context) -> Content:
    package = Package(data)
    comments = {name: _comments(package, part) for name, part in _sheet_parts(package).items()}
    data, sparse = _compacted(package)
    return _read(data, comments, {name: sheet.numbers for name, sheet in sparse.items()})


def _sheet_parts(package: Package) -> dict[str, str]:
    parts = {key: name for key, _, name in package.related(_WORKBOOK)}
    return {
        sheet.get("name", ""): parts.get(attribute(sheet, "id") or "", "")
        for sheet in package.xml(_WORKBOOK).iter("{*}sheet")
    }


def _compacted(package: Package) -> tuple[bytes, dict[str, Compacted]]:
    """Compact a workbook's sparse sheets, so it is safe to open. Return it and those sheets."""
    parts = _sheet_parts(package)
    sparse = {
        name: compacted(package, part, name)
        for name, part in parts.items()
        if is_mostly_empty(package, part)
    }
    return package.with_parts({parts[name]: sheet.xml for name, sheet in sparse.items()}), sparse


def read_xls(data: bytes, context: Context) -> Content:
    return _read(data, xls.comments(data), {})


def read_ods(data: bytes, context: Context) -> Content:
    package = opendocument.open_package(data)
    has_boxes = re.search(f":(?:{'|'.join(_BOXES)})[ >]".encode(), package.read("content.xml"))
    try:
        comments = _ods_comments(package) if has_boxes else {}
    except etree.XMLSyntaxError:
        raise UnreadableError(*DAMAGED) from None
    return _read(data, comments, {})


def read_excel_2003(data: bytes, context: Context) -> Content:
    """Read Excel 2003 XML, which accounting programs export, often named `.xls`."""
    layout = LineWriter()
    for sheet in parse(data).iter("{*}Worksheet"):
        rows, number = [], 0
        for row in sheet.iter("{*}Row"):
            number = int(attribute(row, "Index") or number + 1)
            cells = ["".join(map(str, cell.itertext())) for cell in row.iter("{*}Data")]
            rows.append((number, cells))
        _lay_out(attribute(sheet, "Name") or "", rows, layout)
    return layout.finish()


def _read(data: bytes, comments: _Comments, numbers: Mapping[str, list[int]]) -> Content:
    layout = LineWriter()
    with _opened(data) as (book, names):
        for name in names:
            rows = _rows(book, name, numbers.get(name))
            _lay_out(name, _with_comments(rows, comments.get(name, {})), layout)
    return layout.finish()


def grids(data: bytes) -> Iterator[tuple[str, list[list[Any]], list[Merge]]]:
    """Each sheet's name, its cells' values from its first row, and its merged cells."""
    data, sparse = _compacted(Package(data)) if data.startswith(b"PK") else (data, {})
    with _opened(data) as (book, names):
        for name in names:
            sheet, merges = book.get_sheet_by_name(name), []
            with suppress(MergedCellsNotSupported):  # OpenDocument
                merges = sheet.merged_cell_ranges
            rows = sheet.to_python(skip_empty_area=False)
            if name in sparse:
                filled, empty = dict(zip(sparse[name].numbers, rows, strict=False)), list[Any]()
                rows = [filled.get(number + 1, empty) for number in range(max(filled, default=0))]
                merges = sparse[name].merges
            yield name, rows, merges


@contextmanager
def _opened(data: bytes) -> Iterator[tuple[CalamineWorkbook, list[str]]]:
    """Open a workbook, and yield it with the names of its visible sheets."""
    try:
        warnings.filterwarnings("ignore", ".*load_merged_cells")  # which this call cannot set
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = book.sheets_metadata
        shown = (sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
        yield book, [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet]
    except PasswordError:
        raise UnreadableError(*LOCKED) from None
    except CalamineError:
        raise UnreadableError(*DAMAGED) from None


def _rows(book: CalamineWorkbook, name: str, numbers: list[int] | None) -> Iterator[_SheetRow]:
    sheet = book.get_sheet_by_name(name)
    for place, values in enumerate(sheet.iter_rows() if sheet.start else ()):
        if any(cells := [value if type(value) is str else _shown(value) for value in values]):
            yield numbers[place] if numbers else place + 1, cells


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel keeps
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _with_comments(
    rows: Iterable[_SheetRow], comments: dict[int, list[str]]
) -> Iterator[_SheetRow]:
    """Add each comment to its row. A row that has only a comment is inserted."""
    waiting = deque(sorted(comments))
    for number, cells in rows:
        while waiting and waiting[0] <= number:
            if (noted := waiting.popleft()) < number:
                yield noted, comments[noted]
        yield number, [table_row(cells), *comments[number]] if number in comments else cells
    yield from ((noted, comments[noted]) for noted in waiting)


def _lay_out(name: str, rows: Iterable[_SheetRow], layout: LineWriter) -> None:
    layout.start(Part.SHEET, name)
    if not _UNNAMED.fullmatch(name):
        layout.paragraph(name)
    expected = 0
    for number, cells in rows:
        if text := one_line(table_row(cells)):
            if number != expected:
                layout.start(Part.ROW, number)
            layout.paragraph(text)
            expected = number + 1


def _comments(package: Package, sheet: str) -> dict[int, list[str]]:
    by_row = defaultdict(list)
    parts = {kind: name for _, kind, name in package.related(sheet)}
    for kind in ("comments", "threadedComment"):
        for comment in package.xml(parts.get(kind, "")).iter("{*}comment", "{*}threadedComment"):
            # A thread is also stored as a plain comment, which starts with a notice.
            text = "".join(piece.text or "" for piece in comment.iter("{*}t", "{*}text"))
            if not text.startswith("[Threaded comment]"):
                by_row[int(re.sub(r"\D", "", comment.get("ref", "")) or 1)].append(text)
    for anchor in package.xml(parts.get("drawing", "")):
        etree.strip_elements(anchor, "{*}Fallback")  # a notice for older programs
        row = int(anchor.findtext(".//{*}from/{*}row") or 0) + 1
        for paragraph in anchor.iter("{*}p"):
            if text := "".join(piece.text or " " for piece in paragraph.iter("{*}t", "{*}br")):
                by_row[row].append(text)
    return dict(by_row)


def _ods_comments(package: Package) -> _Comments:
    comments: _Comments = {}
    by_row, number = defaultdict[int, list[str]](list), 1
    wanted = [f"{{*}}{name}" for name in (*_BOXES, "table-row", "table")]
    xml = package.zip.open("content.xml")
    for _, element in etree.iterparse(xml, tag=wanted, resolve_entities=False, huge_tree=True):
        if local_name(element) == "table":
            comments[attribute(element, "name") or ""] = by_row
            by_row, number = defaultdict(list), 1
        elif local_name(element) == "table-row":
            number += int(attribute(element, "number-rows-repeated") or 1)
        else:
            by_row[number] += opendocument.paragraphs(element)
        element.clear()
    return comments
