"""Indexes that earlier releases wrote open whole, although their sources are gone.

Their segmenter model has no weights, so that none of pyvi's data is kept here.
"""

import contextlib
import itertools
import os
import shutil
from pathlib import Path

import pytest

from tests.helpers import FIXTURES
from tfidf_cli import Index
from tfidf_cli.store.catalog import FORMAT

# As release 0.1.0 gave them: id, score, title, line and page.
HITS = [
    ("laws/so.pdf#2", 1.83196, "so", 2, 2),
    ("ba.pdf", 1.476344, "ba", 4, 3),
    *((f"pay/{number}", 0.61696, f"Hỏi {number}", number, None) for number in (1, 3, 4, 5)),
    ("laws/luat.txt#6", 0.51092, "luat › Điều 2. Thuế suất", 6, None),
    ("laws/luat.txt#3", 0.483235, "luat › Điều 1. Phạm vi", 4, None),
]


def copy_of(fixture):
    shutil.rmtree(".tfidf", ignore_errors=True)
    return Index(shutil.copytree(FIXTURES / fixture, ".tfidf"))


def answers():
    with Index(".tfidf") as index:
        hits = index.search("thuế thue", 99, terms="syllables")
        sources = [(s.name, s.documents, s.options, s.forgotten) for s in index.info(True).sources]
    return [(h.id, round(h.score, 6), h.title, h.snippet.line, h.page) for h in hits], sources


@pytest.mark.parametrize("upgraded", [False, True])
def test_format_1(upgraded):
    index = copy_of("format-1")
    if upgraded:
        assert "Upgraded" in index.add().notes[0]
    hits = index.search("quên mật khẩu", scheme="tfidf", terms="syllables")
    assert [(hit.id, round(hit.score, 3)) for hit in hits] == [
        ("docs/d2.txt", 0.607),
        ("docs/d1.txt", 0.105),
    ]
    assert hits[0].snippet.text == "khôi phục mật khẩu khi quên mật khẩu"
    info = index.info(check=True)
    assert (info.format, info.sources[0].options) == (
        FORMAT if upgraded else 1,
        ["--exclude drafts/"],
    )


@pytest.mark.parametrize("fixture", ["format-1-mixed", "format-2"])
def test_passages_pages_records_and_a_removed_path(fixture):
    index = copy_of(fixture)
    hits, sources = before = answers()
    assert hits == HITS
    assert sources == [
        ("laws", 5, ["--exclude *.md", "--passages"], ["mat.txt"]),
        ("ba.pdf", 1, [], []),
        ("faq.jsonl", 5, [], []),
    ]
    assert index.add()[:5] == (11, 0, 0, 0, 11)
    assert (answers(), index.info().format) == (before, FORMAT)


@pytest.mark.parametrize("fixture", ["format-1-mixed", "format-2", "format-3"])
def test_phrases_and_passages_are_the_same_before_there_is_a_token_stream(fixture):
    def shown():
        hits = index.search('"thuế suất"', 99)
        return [(hit.id, hit.passage, hit.snippet) for hit in hits]

    index = copy_of(fixture)
    before = shown()
    assert before
    assert not list(index.path.glob("*.stream"))
    index.add()
    assert len(list(index.path.glob("*.stream"))) == index.info().segments
    assert shown() == before


def check_format_3(index):
    hits, sources = answers()
    assert hits == [  # as release 0.2.0 gave them
        ("files/scan.pdf", 2.375916, "scan", 2, 2),
        ("A2", 0.118635, "A2", 3, None),
        ("A1", 0.114796, "A1", 2, None),
        *((f"r{number}", 0.111197, f"Hỏi {number}", 1, None) for number in range(1, 7)),
        ("files/ghi-chu.md", 0.107816, "Ghi chú", 3, None),
        ("passages/quy-che.txt#1", 0.101637, "quy-che › Điều 1. Lương", 2, None),
        ("passages/quy-che.txt#3", 0.101637, "quy-che › Điều 2. Thưởng", 4, None),
        ("dai#3", 0.098806, "dai#3", 1, None),
        ("files/nghi-dinh.txt", 0.098213, "Nghị định 7/2024/NĐ-CP Về thuế nhà", 9, None),
        ("dai#1", 0.096128, "dai#1", 1, None),
    ]
    assert sources == [
        ("files", 3, [], []),
        ("passages", 2, ["--passages"], []),
        ("gia.csv", 2, ["--text-field Tên", "--id-field Mã"], []),
        ("(records)", 8, ["--passages", "--passage-size 12"], []),
    ]
    assert [record["id"] for record in index.records()] == "r1 r2 r3 r4 r5 r6 dai".split()
    assert index.get("r1").fields == {"team": "pub", "tags": ["a", 1]}
    assert index.paths(where=["Giá>300000", "Ngày=2024-03"]) == ["A1"]
    assert index.count(where="kind=nghi dinh") == 1
    assert index.count("bãi bỏ") == 0  # its record has a tombstone
    assert index.search('"nop thue dat"')[0].ocr
    assert index.search("hong")[0].unread
    assert index.search("sưu").interpreted[0].as_ == ["thuế"]


def test_format_3_with_files_a_table_records_tombstones_passages_and_a_scan():
    index = copy_of("format-3")
    check_format_3(index)
    assert index.add()[:5] == (15, 0, 0, 0, 15)
    assert index.info().format == FORMAT
    check_format_3(index)


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_a_kill_at_any_step_of_the_upgrade_loses_nothing(monkeypatch):
    copy_of("format-1-mixed")
    before = answers()
    for last_step in itertools.count():
        index, steps = copy_of("format-1-mixed"), itertools.count()

        def dying(real, steps=steps, last_step=last_step):
            def step(*arguments, **options):
                if next(steps) > last_step:  # and every later one, so nothing is cleaned up
                    raise Killed
                return real(*arguments, **options)

            return step

        with monkeypatch.context() as patch, contextlib.suppress(Killed):
            for name in ("fsync", "replace", "unlink"):
                patch.setattr(os, name, dying(getattr(os, name)))
            index.add()
        with Index(".tfidf") as survivor:
            hits = survivor.search("thuế thue", 99, terms="syllables")
        assert [hit.id for hit in hits] == [hit[0] for hit in HITS]
        index.add()
        assert answers() == before
        if next(steps) <= last_step:
            break
    assert last_step > 15


def test_a_newer_format_is_left_alone(example, tfidf):
    catalog = Path(".tfidf/catalog.json")
    catalog.write_text(catalog.read_text().replace(f'"format": {FORMAT}', '"format": 99'))
    before = sorted(os.listdir(".tfidf"))
    for command in (["search", "x"], ["index", "docs"], ["index", "--repair"]):
        assert "newer version" in tfidf(*command).err
    assert sorted(os.listdir(".tfidf")) == before


def test_format_1_has_no_fields_and_says_so(tfidf):
    copy_of("format-1-mixed")
    status, _, err = tfidf("search", "--where", "kind=luat")
    assert (status, "Run 'tfidf index' first" in err) == (2, True)
    assert tfidf("search", "--where", "type=pdf", "--count").out == "3\n"
