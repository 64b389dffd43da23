"""Cells, tests on fields, queries and letterheads read numbers and dates alike."""

import csv
import datetime
import tempfile
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import write_files
from tfidf_cli import Index, TfidfError


def table_of(cells, folder=Path()):
    """A record for each cell, which is both its text and its field `x`, and the build's notes."""
    with (folder / "t.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([at, f"ghi là {cell} nhé", cell] for at, cell in enumerate(cells))
        csv.writer(file).writerows([["id", "text", "x"], *rows])
    index = Index(folder / "index")
    return index, index.add(folder / "t.csv", text_field="text").notes


def passing(index, where):
    return "".join(hit.id for hit in index.search(where=where, k=99))


def written_number(value, mark, is_grouped, suffix):
    english = f"{value:,}" if is_grouped else f"{value}"
    return (english if mark == "." else english.translate(str.maketrans(".,", ",."))) + suffix


number_columns = st.builds(
    lambda values, *style: [written_number(value, *style) for value in values],
    st.sampled_from([0, 1, 3]).flatmap(
        lambda places: st.lists(
            st.integers(1, 10**9).map(lambda digits: Decimal(digits).scaleb(-places)),
            min_size=1,
            max_size=4,
            unique=True,
        )
    ),
    st.sampled_from(".,"),
    st.booleans(),
    st.sampled_from(["", " ₫", "đ", " VND"]),
)
date_columns = st.builds(
    lambda days, layout: [layout.format(day) for day in days],
    st.lists(
        st.dates(datetime.date(1990, 1, 1), datetime.date(2030, 1, 1)),
        min_size=1,
        max_size=4,
        unique=True,
    ),
    st.sampled_from(
        [
            *"{:%d/%m/%Y} {:%m/%d/%Y} {:%d.%m.%Y} {:%d-%m-%Y} {:%Y-%m-%d} {:%Y/%m/%d}".split(),
            "{0.day}/{0.month}/{0.year} 09:30",
            "{:%Y-%m-%d}T08:00:00+07:00",
            "ngày {0.day} tháng {0.month} năm {0.year}",
        ]
    ),
)


@pytest.mark.slow
@settings(max_examples=120)
@given(number_columns | date_columns)
def test_a_cell_typed_as_it_stands_finds_its_row(cells):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index, _ = table_of(cells, Path(folder))
        for at, cell in enumerate(cells):
            assert index.get(at).fields["x"] != cell or cell[4] == "-"  # it was understood
            assert passing(index, f"x={cell}") == str(at)
            assert str(at) in index.paths(cell)


@pytest.mark.parametrize(
    ("cells", "where", "ids"),
    [
        (["5.000", "25.000", "150.000"], "x>100.000", "2"),
        (["5.000", "25.000", "150.000"], "x=25.000", "1"),
        (["5.000", "25.000", "150.000"], "x<=25,000 ₫", "01"),
        (["5.000,5", "150.000"], "x>100.000", "1"),
        (["0.5", "1.250", "2.5"], "x>1.200", "12"),
        (["0,5", "1.250"], "x=1.250", "1"),
        (["0.5", "1.125", "1125"], {"x": 1.125}, "1"),
        (["5%", "10%", "12,5%"], "x>=10%", "12"),
        (["5%", "10%"], "x=0.1", "1"),
        (["1.125%", "2%"], "x=1.125%", "0"),
        (["1.1", "1.10", "1.2"], "x=1.10", "1"),
        (["03/15/2024", "04/02/2024"], "x>=04/01/2024", "1"),
        (["03/15/2024", "04/02/2024"], "x=15/03/2024", "0"),
    ],
)
def test_tests_read_as_the_table_does(cells, where, ids):
    assert passing(table_of(cells)[0], where) == ids


def test_a_test_that_could_mean_two_numbers_is_refused():
    with pytest.raises(TfidfError, match="Write 'x>1200' or 'x>1.2000'"):
        passing(table_of(["0.5", "7", "5000"])[0], "x>1.200")


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["1.1", "1.10"], ["1.1", "1.10"], "1.1 and 1.10 would be one number"),
        (["03/04/2024"], ["2024-04-03"], "03/04/2024 is read as 2024-04-03"),
        (["03/04/2024", "13/04/2024"], ["2024-04-03", "2024-04-13"], None),
        (["10", "10,00", "10%"], [10, 10, 0.1], None),
    ],
)
def test_cells_that_differ_stay_different_and_doubts_are_noted(cells, values, note):
    index, notes = table_of(cells)
    assert [index.get(at).fields["x"] for at in range(len(cells))] == values
    assert [note in told for told in notes] == [True] * bool(note)


@pytest.mark.parametrize("is_table", [False, True])
def test_times_with_zones_compare_as_instants(is_table):
    times = ["2024-03-15T05:00Z", "2024-03-15T08:00+07:00", "2024-03-14T23:30-05:00"]
    index = table_of(times)[0] if is_table else Index("index")
    if not is_table:
        index.upsert({"id": at, "text": "họp", "x": time} for at, time in enumerate(times))
    assert [hit.id for hit in index.search(where="x>2000", sort="x")] == list("120")
    assert passing(index, "x>2024-03-15T09:00+07:00") == "02"
    assert passing(index, "x=2024-03-15") == "01"  # each by its own clock


@pytest.mark.parametrize("date", ["ngày 05 tháng 9 năm 2021", "ngày 5/9/2021", "ngày 05.09.2021"])
def test_a_letterheads_date(indexed, date):
    index = indexed({"a": f"Số: 1/QĐ-UBND\nHuế, {date}\nQUYẾT ĐỊNH\nVề việc thử\n"})
    assert index.get("docs/a.txt").fields["date"] == "2021-09-05"
    assert index.count(where=f"date={date}") == index.count(date) == 1


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ({"tenant": "007"}, "0"),
        ({"tenant": "7"}, ""),
        ({"tenant": 7}, "1"),
        ({"tenant": "2024"}, "2"),
        ({"tenant": "2024-03"}, "3"),
        ({"tenant": "True"}, ""),
        ({"tenant": ""}, ""),
        ({"day": "2024-03"}, "0123"),
        ("tenant=007", "01"),
    ],
)
def test_a_string_in_a_mapping_equals_only_that_text(tmp_path, where, ids):
    index, tenants = Index("index"), ["007", 7, "2024", "2024-03", "true"]
    index.upsert(
        {"id": at, "text": "a", "tenant": tenant, "day": f"2024-0{3 + at // 4}-15"}
        for at, tenant in enumerate(tenants)
    )
    index.add(write_files(tmp_path / "docs", {"a": "một"}))
    assert passing(index, where) == ids
    assert index.count(where={"type": "TXT", "size": "5"}) == 1


@pytest.mark.parametrize("where", ["a=1 OR b<9", "b!=x AND a=1", "b=x OR y", "b=x, a>1"])
def test_tests_cannot_be_joined(where):
    (index := Index("index")).upsert({"id": 1, "text": "a", "a": 1, "b": "x", "c": "R AND D"})
    with pytest.raises(TfidfError, match="several tests in one. Give each to where"):
        index.search(where=where)
    assert passing(index, "c=R AND D") == "1"
