"""Tables as collections, however they were saved."""

import csv
import datetime
import io
import json
import sys
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import nfd, write_files
from tfidf_cli import Index
from tfidf_cli.readers.office.sheets import grids
from tfidf_cli.readers.tables.delimited import rows_in

HEADER = ["Mã", "Câu hỏi", "Trả lời", "Ngày", "Giá", "Số máy"]
ROWS = [
    ["007", "Quên mật khẩu", 'Bấm "Quên", rồi;\nđặt lại', "15/03/2024", "1.500.000", "0912"],
    ["8", "Đổi trả", "", "02/04/2024", "2,5", "5"],
]
EXPECTED = [
    ("007", "Quên mật khẩu", {"Ngày": "2024-03-15", "Giá": 1500000, "Số máy": "0912"}, ROWS[0][2]),
    ("8", "Đổi trả", {"Ngày": "2024-04-02", "Giá": 2.5, "Số máy": "5"}, ""),
]
COLUMNS = ["--text-field", "trả lời", "--title-field", "cau hoi", "--id-field", "MÃ"]
TYPED = [
    dict(zip(HEADER, (key, title, text, *fields.values()), strict=True))
    for key, title, fields, text in EXPECTED
]


def delimited(rows, separator=",", **options):
    csv.writer(written := io.StringIO(), delimiter=separator, **options).writerows(rows)
    return written.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet():
    arrow = pytest.importorskip("pyarrow")
    rows = [row | {"Ngày": datetime.date.fromisoformat(row["Ngày"])} for row in TYPED]
    pytest.importorskip("pyarrow.parquet").write_table(
        arrow.Table.from_pylist(rows), saved := io.BytesIO()
    )
    return saved.getvalue()


DATED = [
    [*row[:3], datetime.date.fromisoformat(row[3]), *row[4:]]
    for row in (list(record.values()) for record in TYPED)
]
SAVED = {
    "clean.csv": lambda: delimited([HEADER, *ROWS]),
    "excel.csv": lambda: delimited(
        [["DANH SÁCH, 2024", ""], [], HEADER, ROWS[0], [""] * 6, HEADER, ROWS[1]], ";"
    ).encode("utf-8-sig"),
    "hint.CSV": lambda: "sep=|\n" + delimited([HEADER, *ROWS], "|").rstrip(),
    "wide.tsv": lambda: delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "typed.xlsx": lambda: workbook([["Bảng"], [], HEADER, *DATED], [["ghi chú"]]),
    "texts.xlsx": lambda: workbook([HEADER, *ROWS]),
    "list.json": lambda: json.dumps(TYPED, indent=2),
    "wrapped.json": lambda: json.dumps({"version": [1], "data": TYPED}).encode("utf-16"),
    "lines.json": lambda: "\n".join(map(json.dumps, TYPED)),
    "lines.jsonl": lambda: "\n".join(map(json.dumps, TYPED)),
    "table.parquet": parquet,
}


def records(*ids):
    index = Index(".tfidf")
    assert len(index) == len(ids)
    return [
        (record.id, record.title, record.fields, record.text.replace("\r", ""))
        for record in map(index.get, ids)
    ]


@pytest.mark.parametrize("name", SAVED)
def test_every_way_to_save_a_table(tfidf, tmp_path, name):
    write_files(tmp_path, {name: SAVED[name]()})
    status, out, err = tfidf("index", name, *COLUMNS)
    assert status == 0, err
    assert f"Fields of {name}: Ngày, Giá, Số máy" in out
    assert records("007", "8") == EXPECTED
    assert tfidf("index", "--json").json["unchanged"] == 2
    assert tfidf("search", "--where", "ngày>15/03/2024", "-l").out == "8\n"
    assert "đặt lại" in tfidf("show", tfidf("search", "đặt lại").out.splitlines()[1].strip()).out


def test_settings_are_remembered_and_can_be_changed(tfidf, tmp_path):
    write_files(tmp_path / "docs", {"t.csv": delimited([HEADER, *ROWS]), "a": "khác"})
    tfidf("index", "docs")
    assert "is for a table" in tfidf("index", "docs", *COLUMNS).err
    tfidf("index", "docs/t.csv", *COLUMNS, "--field", nfd("giá"))
    write_files(tmp_path / "docs", {"t.csv": delimited([HEADER, ["9", "", "mới"], *ROWS])})
    assert tfidf("index", "--json").json["changes"] == [{"action": "added", "id": "9"}]
    hit = Index().search("đặt lại")[0]
    assert (hit.fields, hit.location.row) == ({"Giá": 1500000}, 3)
    tfidf("index", "--field", "")
    assert Index().get("007").fields == {}
    tfidf("index", "--field", "*", "--text-field", "Trả lời", "--text-field", "Số máy")
    assert (Index().get("8").text, list(Index().get("8").fields)) == ("5", ["Ngày", "Giá"])
    tfidf("index", "--text-field", "")
    assert len(Index()) == 2


def test_rows_of_several_sheets_have_their_own_ids(tmp_path):
    write_files(tmp_path, {"t.xlsx": workbook([["text"], ["một"]], [["text"], ["hai"]])})
    Index(".tfidf").add("t.xlsx", text_field="text")
    (hit,) = Index(".tfidf").search("hai")
    assert (hit.id, hit.location.sheet, hit.location.row) == ("t.xlsx:Sheet2:2", "Sheet2", 2)


@pytest.mark.parametrize(
    ("cells", "values", "is_doubtful"),
    [
        (["1,500", "2.5"], [1500, 2.5], False),
        (["1\xa0500", "1.5E+03"], [1500, 1500], False),
        (["1.500", "0.125"], [1.5, 0.125], False),
        (["25.000", "7"], [25000, 7], True),
        (["5", "liên hệ", "TRUE"], [5, "liên hệ", True], False),
        (["03/15/2024", "04/02/2024"], ["2024-03-15", "2024-04-02"], False),
        (["1" * 20, "2"], ["1" * 20, "2"], False),
    ],
)
def test_a_column_settles_its_cells(tmp_path, cells, values, is_doubtful):
    write_files(tmp_path, {"t.csv": delimited([["text", "x"], *(["a", cell] for cell in cells)])})
    index = Index(".tfidf")
    notes = index.add("t.csv", text_field="text").notes
    assert [hit.fields["x"] for hit in index.search("a")] == values
    assert notes == ["t.csv: in the column 'x', 25.000 is read as 25000."] * is_doubtful


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        (
            "t.csv",
            "Bảng\nmã;nội dung\n1;a",
            ["--text-field", "x"],
            "no column 'x'. Row 2 has mã, nội dung",
        ),
        ("t.csv", "id,text\n1,a", ["--title-field", "x"], "row 1: 'x' is missing; it has id, text"),
        (
            "t.csv",
            "id,text\n1,a\n2,b\n1,c",
            ["--id-field", "id"],
            "row 2 and row 4 have the same id",
        ),
        ("t.csv", 'text\n"a\nb\nc', ["--text-field", "text"], "row 2: a quote is never closed"),
        ("t.jsonl", '{"text": "a"}\n{"body": "b"}', [], "line 2: 'text' is missing; it has body"),
        ("t.jsonl", '{"text": "a"}', ["--field", "x"], "line 1: 'x' is missing"),
        (
            "t.jsonl",
            f'{{"id": 1, "text": "a"}}\n{{"id": 1, "text": "{"b. " * 40}"}}',
            ["--passage-size", "10"],
            "same id, '1'",
        ),
        ("t.json", '[{"text": "a"},\n 5]', [], "record 2: expected one JSON object"),
        ("t.json", '[{"text": "a"},\n', [], "line 2: not valid JSON"),
        ("t.xlsx", b"PK\x03\x04broken", ["--text-field", "text"], "damaged"),
    ],
)
def test_bad_tables(tfidf, tmp_path, name, content, options, message):
    write_files(tmp_path, {name: content})
    status, _, err = tfidf("index", name, *options)
    assert (status, Path(".tfidf").exists()) == (2, False)
    assert message in err


def test_parquet_names_its_extra(tfidf, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    write_files(tmp_path, {"t.parquet": "PAR1"})
    assert "tfidf-cli[parquet]" in tfidf("index", "t.parquet").err


def test_a_merged_cell_belongs_to_each_of_its_rows(tfidf):
    book = openpyxl.Workbook()
    for row in (
        ["id", "Nhóm", "text"],
        ["a", "Tài khoản", "một"],
        ["b", None, "hai"],
        [],
        ["c", None, "ba"],
    ):
        book.active.append(row)
    book.active.merge_cells("B2:B4")
    book.save("faq.xlsx")
    assert tfidf("index", "faq.xlsx", "--text-field", "text").status == 0
    group = {"Nhóm": "Tài khoản"}
    assert [fields for _, _, fields, _ in records("a", "b", "c")] == [group, group, {}]


def test_a_row_longer_than_the_header_is_named(tfidf, tmp_path):
    write_files(tmp_path, {"t.csv": "id,text,price\na,tốt,5,,\nb,bền, loại tốt,7\n"})
    status, _, err = tfidf("index", "t.csv", "--text-field", "text")
    assert (status, "row 3: it has 4 cells, and the header has 3" in err) == (2, True)


def test_an_amount_in_dong_is_a_number(tfidf, tmp_path):
    prices = ["2.000.000 ₫", "1.500đ", "300 VNĐ", "2 đôi"]
    write_files(
        tmp_path,
        {"t.csv": delimited([["id", "text", "Giá"], *zip("abcd", "wxyz", prices, strict=True)])},
    )
    assert tfidf("index", "t.csv", "--text-field", "text").status == 0
    assert [record[2]["Giá"] for record in records(*"abcd")] == [2_000_000, 1500, 300, "2 đôi"]


STRAY_QUOTES = {
    "t.csv": 'id,text,giá\n1,"TV 32 inch,100\n2,Loa,200\n3,"Quạt, đứng",300\n',
    "t.tsv": 'id\ttext\tgiá\n1\t"TV 32 inch\t100\n2\tLoa\t200\n3\tQuạt 24"\t300\n',
    "one-line.csv": 'id,text,giá\n1,"TV 32 inch,"100"\n2,Loa,200\n3,Quạt,300\n',
    "open.csv": 'id,text,giá\n1,"TV 32 inch,100\n2,Loa,200\n3,Quạt,300\n',
}


@pytest.mark.slow
@pytest.mark.parametrize("name", STRAY_QUOTES)
def test_a_stray_quote_swallows_no_row(tfidf, tmp_path, name):
    write_files(tmp_path, {name: STRAY_QUOTES[name]})
    status, _, err = tfidf("index", name, "--text-field", "text")
    assert (status, f"{name}, row 2: a quote" in err) == (2, True)
    (whole := Index("whole")).add(name)
    assert [whole.search(word)[0].location.row for word in ("inch", "loa", "quạt")] == [2, 3, 4]


cell_texts = st.text(alphabet='ab ,;"\n', max_size=8).map(lambda text: f"x{text}x")


@given(st.lists(st.lists(cell_texts, min_size=3, max_size=3), min_size=1, max_size=4))
def test_rows_that_the_csv_module_wrote_are_read_back(rows):
    refused = []
    lines = io.StringIO(delimited(rows, ";"))
    read = list(rows_in(lines, ";", lambda number, cause: refused.append(number)))
    looks_like_rows = any(cell.count(";") > 1 and "\n" in cell for row in rows for cell in row)
    assert (read == rows and not refused) or looks_like_rows


def test_quotes_that_a_person_typed_are_no_error(tfidf, tmp_path):
    write_files(tmp_path, {"t.csv": 'id,text,x\n1,"Sao Mai" mới\n2,"một, hai\nba, bốn" ,5\n'})
    assert tfidf("index", "t.csv", "--text-field", "text").status == 0
    assert [text for *_, text in records("1", "2")] == ["Sao Mai mới", "một, hai\nba, bốn"]


@pytest.mark.parametrize("save", [delimited, workbook])
def test_rows_of_units_and_totals_are_no_records(tmp_path, save):
    rows = [["id", "text", "Giá"], ["-", "", "(đồng)"], ["a", "Công", 5], ["", "Tổng cộng:", 12]]
    write_files(tmp_path, {"t.csv": save([*rows, ["b", "Tổng", "liên hệ"], ["Total", "", 17]])})
    assert Index(".tfidf").add("t.csv", text_field="text").notes == [
        f"t.csv: row {number} holds {kind}, and is no record."
        for number, kind in ((4, "totals"), (6, "totals"), (2, "units"))
    ]
    assert [fields for _, _, fields, _ in records("a", "b")] == [{"Giá": 5}, {"Giá": "liên hệ"}]


@pytest.mark.slow
@pytest.mark.parametrize("address", ["XFD5000", "CZ1048576"])
def test_a_stray_cell_far_from_a_table(address):
    book = openpyxl.Workbook()
    for row in (
        ["id", None, "Nhóm", "text"],
        ["a", None, "x", "một"],
        [],
        ["b", None, None, "hai"],
    ):
        book.active.append(row)
    book.active.merge_cells("C2:C4")
    book.active[address] = "lạc"
    book.save("t.xlsx")
    ((_, rows, _),) = grids(Path("t.xlsx").read_bytes())
    assert sum(map(len, rows)) == 4 * 4
    Index(".tfidf").add("t.xlsx", text_field="text")
    hits = Index(".tfidf").search("một hai")
    assert [(hit.id, hit.fields, hit.location.row) for hit in hits] == [
        ("a", {"Nhóm": "x"}, 2),
        ("b", {"Nhóm": "x"}, 4),
    ]


def arrow_table(**columns):
    arrow = pytest.importorskip("pyarrow")
    return arrow.table({name: arrow.array(*column) for name, column in columns.items()})


@pytest.mark.parametrize("way", ["file", "arrow", "pandas", "polars"])
def test_narrow_floats_and_bytes_are_read_as_written(way):
    table = arrow_table(id=([b"k1"],), text=(["quán ăn".encode()],), r=([4.7], "float32"))
    index = Index(".tfidf")
    if way == "file":
        pytest.importorskip("pyarrow.parquet").write_table(table, "t.parquet")
        index.add("t.parquet")
    elif way == "polars":
        index.upsert(pytest.importorskip("polars").from_arrow(table))
    else:
        index.upsert(table if way == "arrow" else table.to_pandas())
    assert records("k1") == [("k1", "", {"r": 4.7}, "quán ăn")]
    assert index.count(where="r=4.7") == 1


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"text": ([b"\xff"],)}, "row 1: 'text' holds bytes that are not UTF-8"),
        ({"text": (["a"],), "due": ([4_000_000], "date32")}, "the column 'due' has a value"),
    ],
)
def test_a_parquet_column_that_cannot_be_read_is_named(tfidf, column, message):
    pytest.importorskip("pyarrow.parquet").write_table(arrow_table(**column), "t.parquet")
    status, _, err = tfidf("index", "t.parquet")
    assert (status, message in err) == (2, True)


@pytest.mark.parametrize("broken", ["id,text\n1,hai\n1,ba\n", 'id,text\n1,"hai\n', "mã\n1\n"])
def test_a_broken_table_keeps_its_last_good_state_and_holds_nothing_up(tfidf, tmp_path, broken):
    write_files(tmp_path, {"t.csv": "id,text\n1,một\n", "docs/a": "mật", "docs/b": "mở"})
    tfidf("index", "docs", "t.csv", "--text-field", "text")
    write_files(tmp_path, {"t.csv": broken, "new.jsonl": "{"})
    Path("docs/a.txt").unlink()
    status, out, err = tfidf("index")
    assert (status, "Error: " in err, "t.csv" in err) == (2, True, True)
    assert "removed docs/a.txt" in out
    assert [hit.id for hit in Index().search("mật một")] == ["1"]
    assert tfidf("index", "new.jsonl").status == 2
    assert [source.name for source in Index().info().sources] == ["docs", "t.csv"]
    write_files(tmp_path, {"t.csv": "id,text\n1,hai\n"})
    assert (tfidf("index").status, Index().get("1").text) == (0, "hai")
