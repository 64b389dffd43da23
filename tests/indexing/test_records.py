"""Records that the index owns."""

import contextlib
import datetime
import itertools
import json
import os
import tempfile
from decimal import Decimal
from enum import Enum
from http import HTTPStatus
from pathlib import Path
from uuid import UUID

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import names, queries, ranking, sample_texts, texts, write_files, write_jsonl
from tfidf_cli import Index, TfidfError
from tfidf_cli.indexing import pool, transaction
from tfidf_cli.store.documents import Documents


@pytest.fixture(autouse=True)
def _as_in_a_large_index(monkeypatch):
    monkeypatch.setattr(transaction, "_QUICK_TO_REWRITE", 0)


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_after(last_step):
    """Every later step on the disk fails too, so nothing is cleaned up."""
    steps = itertools.count()

    def dying(real):
        def step(*arguments, **options):
            if next(steps) > last_step:
                raise Killed
            return real(*arguments, **options)

        return step

    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
        for name in ("fsync", "replace", "unlink"):
            patch.setattr(os, name, dying(getattr(os, name)))
        yield


ids = st.sampled_from("abcdefgh")
steps = st.one_of(
    st.tuples(st.just("upsert"), st.dictionaries(ids, texts, max_size=6), st.integers(0, 30)),
    st.tuples(st.just("delete"), st.lists(ids, max_size=2), st.integers(0, 30)),
    st.tuples(st.sampled_from(["refresh", "lose a file"]), st.none(), st.integers(0, 30)),
)


def held(index):
    return {record["id"]: record["text"] for record in index.records()}


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(steps, max_size=8), queries, st.sampled_from([None, 10]))
def test_any_history_equals_a_fresh_build(history, query, passage_size):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index, expected = Index(Path(folder, "index")), {"z": "xe mật khẩu"}
        index.upsert({"id": "z", "text": expected["z"]}, passage_size=passage_size)
        for action, change, step in history:
            before, returned = dict(expected), False
            if action == "lose a file":
                index.close()
                files = sorted(p for p in index.path.iterdir() if p.suffix not in ("", ".lock"))
                files[step % len(files)].unlink()
                index.add(repair=True)
                continue
            if action == "upsert":
                expected |= change
            elif action == "delete":
                expected = {key: text for key, text in expected.items() if key not in change}
            with killed_after(step):
                if action == "upsert":
                    index.upsert(
                        {"id": key, "text": text, "n": len(text)} for key, text in change.items()
                    )
                elif action == "delete":
                    assert index.delete(change) == len(before) - len(expected)
                else:
                    index.add()
                returned = True
            assert held(index) in ([expected] if returned else [before, expected])
            expected = held(index)

        assert held(index) == expected
        fresh = Index(Path(folder, "fresh"))
        fresh.add(write_jsonl(Path(folder, "c.jsonl"), index.records()), passage_size=passage_size)
        for scheme in ("bm25", "tfidf"):
            assert ranking(index.search(query, 99, scheme)) == ranking(
                fresh.search(query, 99, scheme)
            )


def test_a_record_comes_back_as_it_was_given(tfidf):
    index = Index(".tfidf")
    text = " Céng hßa\r\n\x0c\u2029 " + "dài. " * 40
    given = {
        "code": np.int64(7),
        "question": "Hỏi",
        "answer": text,
        "text": "khác",
        "day": datetime.date(2024, 3, 15),
        "price": Decimal("2.5"),
        "tags": ("a", {"b": np.array([1, 2])}),
        "none": float("nan"),
    }
    assert index.upsert([given], id="code", text="answer", title="question", passage_size=10) == (
        ["7"],
        1,
        0,
    )
    fields = {"day": "2024-03-15", "price": 2.5, "tags": ["a", {"b": [1, 2]}]}
    assert index.get(7)[:5] == ("7", "Hỏi", "", {"text": "khác", **fields}, text)
    assert tfidf("records").json == {
        "id": "7",
        "title": "Hỏi",
        "text": text,
        "_tfidf": {
            "fields": {"text": "khác"},
            "passage_size": 10,
            "passages": [11, 53, 50, 50, 50],
        },
        **fields,
    }
    hit = index.search("dài", full_text=True)[0]
    assert (hit.id[:2], hit.title, hit.fields["price"]) == ("7#", "Hỏi", 2.5)
    assert index.get(hit.id).text == hit.text != text
    assert tfidf("show", tfidf("search", "dài").out.splitlines()[1].strip()).status == 0
    assert (index.delete("7"), index.delete(["7"]), "7" in index, len(index)) == (1, 0, False, 0)
    with pytest.raises(KeyError, match="No document"):
        index.get("7")


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow", "indexed pandas"])
def test_dataframes(library):
    module = pytest.importorskip(library.split()[-1])
    data = {
        "Code": [7, 8],
        "answer": ["mật khẩu", None],
        "n": [None, 2],
        "day": [datetime.datetime(2024, 3, 15), None],
    }
    frame = module.table(data) if library == "pyarrow" else module.DataFrame(data)
    index = Index("index")
    index.upsert(
        frame.set_index("Code") if "indexed" in library else frame, id="code", text="answer"
    )
    assert list(index.records()) == [
        {"id": "7", "title": "", "text": "mật khẩu", "day": "2024-03-15"},
        {"id": "8", "title": "", "text": "", "n": 2},
    ]


def test_strings_get_lasting_ids():
    index = Index("index")
    first = index.upsert(["một", "hai", "một"])
    assert (first.added, index.upsert("hai")) == (2, (first.ids[1:], 0, 1))


def failing():
    yield {"id": "new", "text": "x"}
    raise TfidfError("the database went away")


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [
        ([{"text": "x"}, {"body": "y", "n": 1}], {}, "Row 1: 'text' is missing; it has body, n"),
        ([{"text": "x"}], {"id": "code"}, "Row 0: 'code' is missing; it has text"),
        ([{"text": "x"}], {"title": "name"}, "Row 0: 'name' is missing"),
        (
            [{"id": 1, "text": "x"}, {"id": "1", "text": ""}],
            {},
            "Row 1: its id, '1', is also that of row 0",
        ),
        ([{"id": None, "text": "x"}], {}, "its id is empty"),
        ([{"id": "docs/d1.txt", "text": "x"}], {}, "belongs to a document from a file"),
        ([5], {}, "of type int"),
        (5, {}, "cannot come from int"),
        (failing(), {}, "went away"),
    ],
)
def test_bad_input_changes_nothing(example, records, options, message):
    before = sorted(os.listdir(example.path))
    with pytest.raises(TfidfError, match=message):
        example.upsert(records, **options)
    assert sorted(os.listdir(example.path)) == before


def test_they_outlive_the_other_sources(example):
    example.upsert({"id": "a", "text": "mật khẩu"})
    with pytest.raises(TfidfError, match="from a file"):
        example.delete("docs/d1.txt")
    example.remove("docs")
    example.add(repair=True)
    assert names(example.search("mật khẩu")) == ["a"]
    assert [(source.name, source.documents) for source in example.info().sources] == [
        ("(records)", 1)
    ]


@pytest.mark.parametrize("later", ["refresh", "a day"])
def test_deleted_text_leaves_the_disk(monkeypatch, later):
    def stored_ids():
        files = [*index.path.glob("*.documents")]
        return {key for file in files for key in Documents(file).ids.whole()}

    index = Index("index")
    index.upsert({"id": key, "text": key, key: 1} for key in "abcde")
    index.delete("a")
    assert "a" in stored_ids()
    assert "a" not in [field.name for field in index.info().fields]
    if later == "a day":
        monkeypatch.setattr(transaction, "PURGE_SECONDS", 0)
    index.add() if later == "refresh" else index.upsert("khác")
    assert "a" not in stored_ids()


@pytest.mark.slow
def test_workers_build_the_same(monkeypatch):
    monkeypatch.setattr(pool, "WORTH_A_PROCESS", 1)
    monkeypatch.setattr("tfidf_cli.indexing.spool._PART_CHARACTERS", 1)
    found = []
    for jobs in (1, 2):
        index = Index(f"index{jobs}")
        index.upsert(sample_texts(), jobs=jobs)
        found.append(ranking(index.search("hoàn tiền")))
    assert found[0] == found[1]
    assert index.info().segments == 2


@pytest.mark.slow
@given(
    st.text(st.characters() | st.sampled_from('"+-* \ud800'), max_size=20)
    | st.sampled_from(["", "OR", "a " * 9000])
)
def test_with_plain_no_string_is_an_error(help_centre, query):
    hits = help_centre.search(query, plain=True)
    assert help_centre.count(query, plain=True) <= len(help_centre.search(query, 99, plain=True))
    assert help_centre.explain(query, plain=True).first_hit == (hits[0].id if hits else None)


def test_to_dict_is_the_commands_json(help_centre, tfidf):
    for keywords, options in (
        ({}, []),
        ({"snippets": False, "full_text": True}, ["--no-snippets", "--full-text"]),
    ):
        hits = help_centre.search("quen mat khau BHXH", **keywords)
        printed = tfidf(
            "search", "quen mat khau BHXH", "--json", "--index", help_centre.path, *options
        ).json
        assert hits.to_dict() == printed == json.loads(json.dumps(hits.to_dict()))
        assert hits[0].to_dict() == printed["hits"][0]
        assert bool(hits[0].snippet.text) != bool(hits[0].text)


def test_raw_text_stands_for_a_document(help_centre):
    text = help_centre.get("help/tra-hang.md").text
    assert help_centre.similar(text=text)[0].id == "help/tra-hang.md"
    assert help_centre.keywords(text=text) == help_centre.keywords("help/tra-hang.md")


def test_a_long_number_equals_only_itself():
    index = Index("index")
    index.upsert({"id": str(step), "text": "a", "n": 2**53 + step} for step in range(3))
    for step in range(3):
        assert [hit.id for hit in index.search(where={"n": 2**53 + step})] == [str(step)]


def test_a_backup_restores_the_same_records_and_hits(tfidf):
    index, long = Index(".tfidf"), "Khai thuế theo quý nếu doanh thu còn thấp. " * 5
    index.upsert({"sku": "whole", "id": 5, "field_id": 6, "_id": 7, "text": long}, id="sku")
    index.upsert({"sku": "small", "text": long}, passage_size=12)
    index.upsert({"sku": "large", "text": long}, passage_size=30)
    copy = Index("copy")
    copy.upsert(map(json.loads, tfidf("records").out.splitlines()))
    assert copy.get("whole").fields == {"id": 5, "field_id": 6, "_id": 7}
    for each in (index, copy):
        each.upsert({"id": "later", "text": long})
    assert list(copy.records()) == list(index.records())
    assert copy.search("thuế", 99) == index.search("thuế", 99)
    (whole := Index("whole")).upsert(index.records(), passages=False)
    assert len(whole) == 4 < len(index)


def test_upsert_remembers_its_columns():
    index, row = Index("index"), {"sku": "A1", "name": "Bàn", "about": "gỗ sồi"}
    index.upsert(row, id="sku", title="name", text="about")
    assert index.upsert(row | {"about": "gỗ lim"})[1:] == (0, 1)
    assert list(index.records()) == [{"id": "A1", "title": "Bàn", "text": "gỗ lim"}]
    assert index.upsert(list(index.records()))[1:] == (0, 1)
    with pytest.raises(TfidfError, match="both 'id' and 'sku'"):
        index.upsert(row | {"id": 9})


@pytest.mark.parametrize("is_record_first", [False, True])
def test_a_record_and_a_file_never_share_an_id(tmp_path, is_record_first):
    index, record = Index("index"), {"id": "docs/a.txt", "text": "bản ghi"}
    write_files(tmp_path / "docs", {"a": "tệp tin"})
    steps = [(lambda: index.add("docs"), "tệp tin"), (lambda: index.upsert(record), "bản ghi")]
    (first, text), (second, _) = reversed(steps) if is_record_first else steps
    first()
    with pytest.raises(TfidfError, match="docs/a.txt"):
        second()
    assert (len(index), index.get("docs/a.txt").text) == (1, text)


def test_values_that_json_lacks_are_stored_plainly():
    index = Index("index")
    fields = {"day": np.datetime64("2024-03-15", "ns"), "status": HTTPStatus.OK, "key": UUID(int=1)}
    index.upsert({"id": "a", "text": "thuế", "colour": Enum("Colour", {"RED": "đỏ"}).RED, **fields})
    assert index.get("a").fields == {
        "colour": "đỏ",
        "day": "2024-03-15",
        "status": 200,
        "key": "00000000-0000-0000-0000-000000000001",
    }
