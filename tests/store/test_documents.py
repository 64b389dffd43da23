"""A stored document: its fields, its outline, and its text in blocks."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import nfd, sample_texts, write_files, write_jsonl
from tfidf_cli.document import Document, Kind, Location, Mark, Part, location_of, parts_at
from tfidf_cli.search.pool import SearcherPool
from tfidf_cli.store import text as stored_text
from tfidf_cli.store.documents import Documents, write_documents
from tfidf_cli.store.file_names import new_name
from tfidf_cli.store.text import decompress

LAW = "LUẬT\n\nĐiều 1. Phạm vi\nÁp dụng theo\nĐiều 2 của Luật này.\n\n"
LAW += "ĐIỀU 2. Thuế suất\nMười phần trăm."


@given(st.binary(max_size=40), st.integers(0, 40), st.integers(0, 40))
def test_any_part_of_a_text_can_be_read(tmp_path, monkeypatch, text, start, size):
    monkeypatch.setattr("tfidf_cli.store.text._BLOCK_BYTES", 7)
    path = tmp_path / new_name("documents")
    document = Document(Kind.FILE, "a", "t", "n", 7, 1, text, {"x": [1]}, [Mark(Part.PAGE, 1, 3)])
    write_documents(path, [document])
    stored = Documents(path)
    assert stored.read(0) == document
    assert stored.text(0).read(start, start + size) == text[start : start + size]


def test_an_article_is_read_without_the_rest_of_its_law(indexed, monkeypatch):
    filler = "".join(sample_texts()) * 40
    index = indexed({"luat": f"{filler}\nĐiều 9. Phí\nMười đồng.\nĐiều 10. Khác\n{filler}"})
    snapshot = SearcherPool(index.path).snapshot()
    (header,), (text,) = snapshot.headers([0]), snapshot.texts([0])
    start, stop = (mark.offset for mark in header.outline)
    frames = []
    monkeypatch.setattr(stored_text, "decompress", lambda f: frames.append(f) or decompress(f))
    assert text.read(start, stop).decode() == "Điều 9. Phí\nMười đồng.\n"
    assert len(frames) == 1 < len(text.table)


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize("form", [str, nfd])
def test_a_hit_names_its_section(indexed, passages, form):
    index = indexed({"a": form(LAW), "b.md": "# Sổ tay\nmở\n## Lương\ntháng"}, passages=passages)
    assert index.search("này")[0].location.section == form("Điều 1. Phạm vi")
    assert index.search("trăm")[0].location.section == form("ĐIỀU 2. Thuế suất")
    assert index.search("tháng")[0].location == Location(section="Lương")


def test_a_part_ends_those_inside_it():
    outline = [Mark(Part.SHEET, 1, "A"), Mark(Part.ROW, 2, 7), Mark(Part.SHEET, 5, "B")]
    assert [location_of(parts_at(outline, line), line) for line in (4, 6)] == [
        Location(sheet="A", row=9),
        Location(sheet="B"),
    ]


def test_the_fields_of_files_and_records(tmp_path, tfidf):
    os.utime(write_files(tmp_path / "docs", {"a.TXT": "thuế"}) / "a.TXT", (1710504000,) * 2)
    record = {"_id": "r", "text": "thuế đất", "năm": 2024, "tags": ["a", {"b": True}], "no": None}
    tfidf("index", "docs", write_jsonl(tmp_path / "c.jsonl", [record]))
    assert [hit["fields"] for hit in tfidf("search", "thuế", "--json").json["hits"]] == [
        {"type": "txt", "modified": "2024-03-15", "size": 6},
        {"năm": 2024, "tags": ["a", {"b": True}]},
    ]
    write_jsonl(tmp_path / "c.jsonl", [record | {"năm": 2025}])
    assert tfidf("index", "--json").json["updated"] == 1


def test_a_field_nested_past_the_limit_is_cut(tmp_path, tfidf):
    write_files(tmp_path, {"c.jsonl": '{"text": "x", "deep": ' + "[" * 900 + "]" * 900 + "}"})
    tfidf("index", "c.jsonl")
    assert str(tfidf("search", "x", "--json").json["hits"][0]["fields"]).count("[") == 32
