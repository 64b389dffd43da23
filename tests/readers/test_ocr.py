"""Scans are read once, in rounds, and files that cannot be read are still found by name."""

import io
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import numpy as np
import pytest
from PIL import Image

from tests import savers
from tests.helpers import FIXTURES, names, ranking, write_files
from tfidf_cli import Index, TfidfError
from tfidf_cli.analysis import analyzer
from tfidf_cli.document import Location
from tfidf_cli.indexing import recognition
from tfidf_cli.readers.pdf import ocr
from tfidf_cli.store.ocr_pages import RecognisedPages

pytestmark = pytest.mark.slow

with_tesseract = pytest.mark.skipif(not ocr.find_tesseract(), reason="this system lacks Tesseract")
PAGES = ["Thong bao lich hop toan co quan", "Danh sach can bo tham gia tap huan"]
SCAN = savers.as_scan(PAGES)


def pages_read(index, *paths, **options):
    totals = [0]
    index.add(*paths, ocr_progress=lambda done, total: totals.append(done), **options)
    return totals[-1]


def stored_pages():
    folder = Path(".tfidf")
    files = [path.name for path in folder.glob("*.pages")]
    return sum(len(file["content"]) for file in RecognisedPages(folder, files)._files.values())


@with_tesseract
def test_scans_in_every_wrapping(indexed, tfidf):
    picture = savers.as_scan(PAGES[1:], "PNG")
    (document := docx.Document()).add_picture(io.BytesIO(picture))
    files = {"a.pdf": SCAN, "b.tif": savers.as_scan(PAGES, "TIFF"), "c.png": picture}
    files |= {"d.zip": savers.as_zip({"in.pdf": SCAN}), "e.docx": savers.saved(document)}
    hits = indexed(files).search('"tap huan"')
    assert {Path(hit.id).stem: (hit.ocr, hit.location) for hit in hits} == {
        **dict.fromkeys("ab", (True, Location(page=2))),
        **dict.fromkeys("ce", (True, Location(page=1))),
        "d": (True, Location(page=2, member="in.pdf")),
    }
    assert "a.pdf, page 2, read by OCR" in tfidf("search", "tap huan").out


@with_tesseract
def test_a_page_is_read_once_and_erased_with_its_document(tmp_path, monkeypatch):
    index = Index(".tfidf")
    assert pages_read(index, write_files(tmp_path / "docs", {"a.pdf": SCAN, "copy.pdf": SCAN})) == 2
    os.rename("docs/a.pdf", "docs/b.pdf")
    os.remove("docs/copy.pdf")
    assert pages_read(index, passages=True) == 0
    next(index.path.glob("*.pages")).unlink()
    monkeypatch.setattr(analyzer, "VERSION", analyzer.VERSION + 1)
    assert pages_read(index, repair=True, passages=False) == 0
    assert (names(index.search("tap huan")), stored_pages()) == (["b"], 2)
    index.remove("docs/b.pdf")
    assert stored_pages() == 0


@with_tesseract
def test_ctrl_c_keeps_the_text_files_and_the_rounds_so_far(tmp_path, monkeypatch):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(recognition, "ROUND_SECONDS", 0)
    monkeypatch.setattr(recognition, "_WORK_PER_COMMIT", 0)
    index = Index(".tfidf")
    with pytest.raises(KeyboardInterrupt):
        index.add(
            write_files(tmp_path / "docs", {"a.pdf": SCAN, "b": "thuế"}), ocr_progress=interrupt
        )
    assert names(index.search("thuế")) == ["b"]
    assert pages_read(index) == 1
    assert names(index.search("+lich +huan")) == ["a"]


def test_without_tesseract_one_line_says_what_waits(tmp_path, tfidf, monkeypatch):
    write_files(
        tmp_path / "docs", {"a.pdf": SCAN, "b.png": savers.as_scan(PAGES[:1], "PNG"), "c": "x"}
    )
    with monkeypatch.context() as patch:
        patch.setattr(ocr, "find_tesseract", lambda: None)
        (line,) = tfidf("index", "docs").err.splitlines()
        assert line.startswith("2 files wait for OCR") and "esseract" in line
        with pytest.raises(TfidfError, match="ocr=True needs Tesseract"):
            Index(".tfidf").add(ocr=True)
    assert tfidf("index", "--json").json["added"] == (2 if ocr.find_tesseract() else 0)


def test_no_ocr_is_remembered(indexed):
    index = indexed({"a.pdf": SCAN, "b.png": savers.as_scan(PAGES[:1], "PNG")}, ocr=False)
    report = index.add()
    assert (report.documents, report.waiting, report.unsupported) == (0, 0, {".png": 1})
    assert "--ocr" in report.skipped[0].reason
    assert index.info().sources[0].options == ["--no-ocr"]


def test_a_photograph_is_passed_over(tmp_path):
    colours = np.random.default_rng(0).integers(256, size=(30, 40, 3), dtype=np.uint8)
    Image.fromarray(colours).resize((1200, 900)).save(photo := io.BytesIO(), "JPEG")
    index, docs = Index("index"), write_files(tmp_path / "docs", {"du lịch.jpg": photo.getvalue()})
    assert pages_read(index, docs) == 0
    report = index.add()
    assert (report.skipped, report.unsupported, index.search("du lịch")) == ([], {".jpg": 1}, [])


def test_an_unreadable_file_is_found_by_name_and_counts_in_no_textbook_figure(example, tfidf):
    def textbook():
        hits = [
            ranking(example.search("mật khẩu", scheme=s, terms="words")) for s in ("bm25", "tfidf")
        ]
        return hits, example.matrix().ids, example.explain(), len(example), example.info().documents

    before = textbook()
    write_files(Path("docs"), {"Bảng lương mật.pdf": savers.as_pdf(["x"], "secret")})
    assert example.add().added == 0
    assert textbook() == before
    (hit,) = example.search("bang luong")
    assert (hit.unread, hit.stale) == (example.info().skipped[0].reason, None)
    assert "Found by its name only: it is locked" in tfidf("search", "bảng lương").out
    (explained,) = example.explain("bang luong").documents
    assert explained.score == hit.score > 0


def test_index_names_a_few_changes_and_repeats_no_warning(example, tfidf):
    write_files(Path("docs"), {"d1": "mới", "d4": "mới", "bad.pdf": "no"})
    os.remove("docs/d3.txt")
    _, out, err = tfidf("index")
    assert out.splitlines()[1:4] == [
        "  added docs/d4.txt",
        "  updated docs/d1.txt",
        "  removed docs/d3.txt",
    ]
    assert "bad.pdf" in err
    assert tfidf("index").err == ""


def test_a_search_says_when_an_older_reader_made_the_index(example, tfidf):
    shutil.copytree(FIXTURES / "format-1", "old")
    assert "older tfidf" in tfidf("search", "xyz", "--index", "old").err
    assert "older tfidf" not in tfidf("search", "xyz").err


@with_tesseract
def test_pages_go_to_an_executor(indexed):
    with ThreadPoolExecutor(2) as executor:
        index = indexed({"a.pdf": SCAN}, executor=executor, ocr=True)
    assert index.search('"tap huan"')[0].page == 2


@with_tesseract
@pytest.mark.skipif(os.name == "nt", reason="it needs a link")
def test_tesseract_is_found_where_one_user_installed_it(tmp_path, monkeypatch):
    (folder := tmp_path / "Programs" / "Tesseract-OCR").mkdir(parents=True)
    (folder / "tesseract").symlink_to(ocr.find_tesseract())
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    assert ocr.find_tesseract() == str(folder / "tesseract")
