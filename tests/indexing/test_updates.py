"""After any updates, an index answers as a fresh build does."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import savers
from tests.helpers import names, nfd, ranking, sample_texts, texts, write_files, write_jsonl
from tfidf_cli import Index, TfidfError
from tfidf_cli.indexing import builder, jobs, pool

files = st.sampled_from(["a.txt", "b.txt", "ban.md", "sub/d.txt", "sub/e.txt"])
steps = st.tuples(
    st.sampled_from(["write", "write", "delete", "rename", "remove"]), files, files, texts
)


def answers(index):
    variants = [("bm25", "mixed"), ("tfidf", "mixed"), ("lnc.ltc", "words"), ("anc", "bigrams")]
    queries = ["học sinh ban xe", "mat khau bàn 7", '"học sinh" -xe']
    matrix = index.matrix(terms="bigrams")
    return (
        [ranking(index.search(query, 99, *variant)) for query in queries for variant in variants],
        (matrix.ids, matrix.vocabulary, matrix.values.toarray().round(9).tolist()),
        [(word.term, round(word.score, 9)) for word in index.keywords(k=99)],
        index.suggest("bám hocj"),
        [index.show(key, "học sinh đơn hàng").matches for key in matrix.ids[:3]],
    )


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(steps, min_size=4, max_size=14), st.booleans())
def test_any_history_equals_a_fresh_build(history, passages):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        docs = write_files(Path(scratch, "docs"), {"base": "học xe", "sub/base": ""})
        index, removed = Index(Path(scratch, "index")), set()
        index.add(docs, passages=passages)
        for action, name, other, text in history:
            if action == "write":
                write_files(docs, {name: text.replace(".", "\n\n")})
            elif not (docs / name).exists():
                continue
            elif action == "delete":
                (docs / name).unlink()
            elif action == "rename":
                (docs / name).replace(docs / other)
            elif name not in removed:
                index.remove(docs / name)
                removed.add(name)
            index.add()
        fresh = Index(Path(scratch, "fresh"))
        fresh.add(docs, passages=passages, exclude=[f"/{name}" for name in removed])
        assert answers(index) == answers(fresh)


@pytest.mark.slow
def test_many_segments_and_processes_equal_one(indexed, monkeypatch):
    one = indexed({f"{at}.md": text for at, text in enumerate(sample_texts())})
    monkeypatch.setattr(pool, "WORTH_A_PROCESS", 1)
    monkeypatch.setattr(builder, "MAX_DOCUMENTS", 15)
    monkeypatch.setattr("tfidf_cli.indexing.transaction._SMALL_SEGMENT", 0)
    many = Index("many")
    many.add("docs", jobs=2)
    assert many.info().segments > one.info().segments
    assert answers(many) == answers(one)


@pytest.fixture
def _no_passage_part(monkeypatch):
    """No passage runs across two blocks, so tiny blocks make other passages."""
    monkeypatch.setattr("tfidf_cli.search.passages.sought.passage_weight", lambda *_: 0)


@pytest.mark.usefixtures("_no_passage_part")
def test_a_long_document_equals_its_analysis_in_one_piece(indexed, monkeypatch):
    whole = answers(indexed({"long": "".join(sample_texts()), "b": "học sinh"}))
    monkeypatch.setattr("tfidf_cli.analysis.analyzer.BLOCK_BYTES", 100)
    cut = Index("cut")
    cut.add("docs")
    assert answers(cut) == whole


@pytest.mark.usefixtures("_no_passage_part")
def test_a_document_inverted_in_parts_equals_one_inverted_whole(indexed, monkeypatch):
    texts = {
        "long": "".join(sample_texts()) + " học sinh",
        "b": "học sinh",
        "c": sample_texts()[0] * 9,
    }
    whole = answers(indexed(texts))
    monkeypatch.setattr("tfidf_cli.analysis.analyzer.BLOCK_BYTES", 100)
    monkeypatch.setattr(builder, "LONG_DOCUMENT", 1000)
    monkeypatch.setattr(builder, "_PART_BYTES", 3000)
    parted = Index("parted")
    parted.add("docs")
    assert len(list(parted.path.glob("*.postings"))) > 5
    assert answers(parted) == whole


def test_only_what_changed_is_read(indexed, tmp_path, monkeypatch):
    docs = write_files(
        tmp_path / "docs", {"same": "một", "edited": "hai", "gone": "ba", "touched": "tư"}
    )
    for file in docs.iterdir():
        os.utime(file, ns=(5, 5))
    index = indexed({})
    write_files(docs, {"edited": "nam", "new": "sáu", "touched": "tư"})
    os.utime(docs / "edited.txt", ns=(5, 5))  # the same size and time
    (docs / "gone.txt").unlink()
    read, read_bytes = [], jobs.read_bytes
    monkeypatch.setattr(
        jobs, "read_bytes", lambda path: read.append(Path(path).stem) or read_bytes(path)
    )
    assert index.add()[:5] == (4, 1, 1, 1, 2)
    assert read == ["edited", "new", "touched"]


def test_records_are_updated_one_by_one(tmp_path):
    def save(*records):
        return write_jsonl(
            tmp_path / "c.jsonl", [{"_id": key, "text": text} for key, text in records]
        )

    index = Index("index")
    index.add(save(("a", "một"), ("b", "hai"), ("c", "ba")))
    assert index.add(save(("c", "ba"), ("b", "khác"), ("d", "tư")))[:5] == (3, 1, 1, 1, 1)
    assert index.search("ba")[0].snippet.line == 1
    for repeat in [("c", "ba"), ("c", "mới")]:
        with pytest.raises(TfidfError, match="line 1 and line 3 have the same id, 'c'"):
            index.add(save(("c", "ba"), ("b", "khác"), repeat))
    assert names(index.search("tư")) == ["d"]


def test_small_updates_leave_few_segments(indexed):
    for number in range(40):
        index = indexed({str(number): "một hai " * 50})
    assert index.info().segments < 5


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unplugged_folder_keeps_its_documents(indexed, monkeypatch, leaves_mount_point):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: Path(path).name == "docs")
        example = indexed(dict.fromkeys("abc", "mật khẩu"))
    shutil.rmtree("docs")
    if leaves_mount_point:
        os.mkdir("docs")
    for paths in ([], ["docs"]):
        report = example.add(*paths)
        assert report.documents == 3
        assert "drive is missing" in report.skipped[0].reason
    assert example.remove("docs").documents == 0
    assert example.search("mật khẩu") == []


@pytest.mark.parametrize("source", ["docs", "docs/a.txt"])
def test_the_last_file_of_a_source_can_be_deleted(tmp_path, source):
    write_files(tmp_path, {"docs/a": "lương"})
    index = Index("index")
    index.add(source)
    os.remove("docs/a.txt")
    report = index.add()
    assert (report.removed, report.skipped, index.search("lương")) == (1, [], [])


def failing(monkeypatch, owner, function, name, number):
    """Make a function fail on one path. Tests often run as root, whom no permission stops."""
    real = getattr(owner, function)

    def refuse(path):
        if Path(path).name == name:
            raise OSError(number, os.strerror(number))
        return real(path)

    monkeypatch.setattr(owner, function, refuse)


@pytest.mark.parametrize(("text", "mark"), [("nội dung mới", "changed"), (None, "unreadable")])
def test_a_passing_failure_keeps_the_text_and_marks_it(example, monkeypatch, text, mark):
    if text:
        write_files(Path("docs"), {"d2": text})
    with monkeypatch.context() as patch:
        failing(patch, jobs, "read_bytes", "d2.txt", errno.EIO)
        assert "earlier text is kept" in example.add(encoding="vni").skipped[0].reason
    assert [hit.stale for hit in example.search("quên")] == [mark]
    assert (example.add().updated, example.info().skipped) == (bool(text), [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "replacement",
    [b"", savers.as_pdf([""]), savers.as_pdf(["x"], "password"), b"%PDF-1.4 cut"],
    ids=["empty", "blank", "locked", "damaged"],
)
def test_replaced_text_is_gone_although_the_new_file_is_unreadable(indexed, replacement):
    assert names(indexed({"a.pdf": savers.as_pdf(["salary"]), "b": "x"}).search("salary")) == ["a"]
    index = indexed({"a.pdf": replacement})
    assert index.search("salary") == []
    assert len(index.info().skipped) == 1


@pytest.mark.parametrize(
    ("owner", "function", "name"),
    [(jobs, "read_bytes", "a.txt"), (os, "scandir", "sub"), (os, "scandir", "docs")],
    ids=["file", "folder", "source"],
)
def test_text_that_was_closed_off_is_gone(indexed, monkeypatch, owner, function, name):
    index = indexed({"sub/a": "lương"})
    os.utime("docs/sub/a.txt", (5, 5))  # like chmod, this moves the time of change
    with monkeypatch.context() as patch:
        failing(patch, owner, function, name, errno.EACCES)
        assert "permissions" in index.add().skipped[0].reason
    assert index.search("lương") == []
    assert index.add().added == 1


def test_a_removed_file_stays_out_until_it_is_named(example):
    assert example.remove("docs/d2.txt").removed == 1
    assert example.add("docs").documents == 2
    assert example.add("docs/d2.txt").documents == 3


def test_remove_finds_names_as_ids_show_them_and_no_others(indexed):
    indexed({"sub/a": "x", nfd("sub/bí mật"): "x", "b": "x", "c": "x"})
    index = indexed({"b": "y"})
    with pytest.raises(TfidfError, match="not a file or folder in the index"):
        index.remove("docs/typo.txt")
    assert index.remove(["docs/sub/bí mật.txt"]).removed == 1
    assert index.add("docs/sub", passages=True).documents == 3
