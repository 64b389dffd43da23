"""Each format and encoding gives what a reader would see."""

import io
import os
import re
import zipfile

import docx
import pytest

from tests import savers
from tests.helpers import FIXTURES, marked, nfd, write_files, write_jsonl
from tfidf_cli import Index, TfidfError, limits
from tfidf_cli.indexing import reconcile
from tfidf_cli.readers.encodings import decoding
from tfidf_cli.readers.formats import read_content

PARAGRAPHS = ["Cộng hòa xã hội chủ nghĩa", "Người lao động được nghỉ phép", "Tiền lương tối thiểu"]
TEXT = "\n\n".join(PARAGRAPHS)
UNKNOWN_FONT = "Ngän ngæî âënh nghéa dæî liãûu bao gäöm caïc cáu lãûnh cho pheïp ngæåìi sæí duûng"
MESSAGE = "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n<p>" + "<p>".join(
    PARAGRAPHS
)
RTF = "".join(f"\\u{ord(c)}?" if c != "\n" else "\\par " for c in TEXT).join(["{\\rtf1 ", "}"])
WORD_2003 = '<?xml version="1.0"?><w:wordDocument xmlns:w="w">{}</w:wordDocument>'.format(
    "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in PARAGRAPHS)
)
EXCEL_2003 = (
    '<?xml version="1.0"?><Workbook><Worksheet Name="Sheet1">{}</Worksheet></Workbook>'.format(
        "".join(f"<Row><Cell><Data>{text}</Data></Cell></Row>" for text in PARAGRAPHS)
    )
)
EPUB = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": "<container><rootfiles>"
    '<rootfile full-path="a.opf"/></rootfiles></container>',
    "a.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
    '</manifest><spine><itemref idref="a"/></spine></package>',
    "a.xhtml": "<html><body><p>{}</p><p>{}</p><p>{}</p></body></html>".format(*PARAGRAPHS),
}
SAVED = {
    "stray.txt": TEXT.encode() + b" \x97",
    "a.tsv": "{}\t{}\n{}".format(*PARAGRAPHS),
    "a.rst": "{}\n=====\n\n{}\n\n{}".format(*PARAGRAPHS),
    "a.srt": "".join(f"1\n00:00:01,000 --> 00:00:03,000\n<i>{text}</i>\n\n" for text in PARAGRAPHS),
    "a.tex": "\\usepackage[x]{{y}}\\begin{{document}}\\section{{{}}}\\label{{z}} % ẩn\n\n"
    "\\emph{{{}}}"
    "\\item {}\\end{{document}}".format(*PARAGRAPHS).replace("hòa", "h\\`{o}a"),
    "a.rtf": RTF,
    "a.epub": savers.as_zip(EPUB),
    "a.mht": MESSAGE,
    "archive.doc": MESSAGE,
    "xml.doc": WORD_2003,
    "rich.doc": RTF,
    "wide.doc": ("<html><p>" + "<p>".join(PARAGRAPHS)).encode("utf-16"),
    "xml.xls": EXCEL_2003,
    "tabs.xls": "{}\t{}\n{}".format(*PARAGRAPHS),
    "word.txt": savers.as_docx(PARAGRAPHS),
    "sheet.doc": savers.as_xlsx(PARAGRAPHS),
    "crlf.txt": TEXT.replace("\n", "\r\n"),
    "cr.TXT": TEXT.replace("\n", "\r"),
    "zero.txt": TEXT + "\0",
    "bom.txt": TEXT.encode("utf-8-sig"),
    "utf16.txt": TEXT.encode("utf-16"),
    "utf16be.txt": ("\ufeff" + TEXT).encode("utf-16-be"),
    "nfd.txt": nfd(TEXT),
    "1258.txt": savers.as_windows_1258(TEXT),
    "a.md": "---\ndate: 1\n---\n# {}\n- [{}](x.html)\n<!-- ẩn -->\n> {} ![ảnh](a.png)".format(
        *PARAGRAPHS
    ).replace("nghỉ", "ng**hỉ**"),
    "a.html": "<style>p{{}}</style><div>{}</div><script>ẩn</script><table><tr><td>{}<td>{}</table>"
    "<p hidden>ẩn<!-- ẩn -->".format(*PARAGRAPHS).replace("nghỉ ", "ng<b>h&#7881;</b>\n\n"),
    "1258.htm": savers.as_windows_1258("<p>" + "<p>".join(PARAGRAPHS)),
    "web.doc": "<html><p>" + "<p>".join(PARAGRAPHS),
    "comma.csv": '{},"{}"\n{}'.format(*PARAGRAPHS),
    "semicolon.csv": "sep=;\r\n{};{}\r\n;\r\n{}".format(*PARAGRAPHS),
    "tab.csv": "{}\t{}\n{}".format(*PARAGRAPHS).encode("utf-16"),
    "a.DOCX": savers.as_docx(PARAGRAPHS),
    "a.doc": (FIXTURES / "word-97.doc").read_bytes(),  # a.DOCX, saved by LibreOffice
    "a.pptx": savers.as_pptx(PARAGRAPHS),
    "a.xlsx": savers.as_xlsx(PARAGRAPHS),
}


def terms(index, name):
    return {
        k.term
        for unit in ("bigrams", "words")
        for k in index.keywords(f"docs/{name}", 99, terms=unit)
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", SAVED)
def test_one_text_gives_the_same_terms(indexed, name):
    index = indexed({"clean": TEXT, name: SAVED[name]})
    assert terms(index, name) == terms(index, "clean.txt")


def test_words_in_word_files_are_neither_lost_nor_glued():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "đầu trang"
    paragraph = document.add_paragraph("Hà Nội")
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run("ẩn").font.hidden = True
    paragraph.add_run(" Covid").element.append(docx.oxml.OxmlElement("w:noBreakHyphen"))
    paragraph.add_run("19")
    text = read_content(savers.saved(document), "a.docx").text.decode()
    assert text.split() == ["Hà", "Nội¹", "Covid-19", "đầu", "trang"]


def test_markdown_keeps_what_only_looks_like_markup():
    text = read_content(
        "List<Object> và <title> a[^1]\n\nb\n\n[^1]: Wiki".encode(), "a.md"
    ).text.decode()
    assert text.split() == ["List<Object>", "và", "<title>", "a", "1", "b", "1.", "Wiki"]


def test_a_pdf_hit_has_its_page(indexed):
    pages = ["Trang mot", "", "Dong dau\n" + savers.in_old_font(TEXT, "vni")]
    index = indexed({"a.pdf": savers.as_pdf(pages)})
    (hit,) = index.search('"lao động"')
    assert (hit.page, marked(hit.snippet)) == (3, ["lao động"])
    index.add(passages=True)
    assert [hit.page for hit in index.search("lương")] == [3]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("blank.pdf", savers.as_pdf([""]), "no text"),
        ("locked.pdf", savers.as_pdf(["x"], "secret"), "password"),
        ("cut.pdf", savers.as_pdf(["x"])[:200], "damaged"),
        ("cut.docx", SAVED["a.DOCX"][:900], "damaged"),
        ("empty.xlsx", b"", "damaged"),
        ("binary.txt", bytes(range(256)), "--encoding"),
        ("chinese.txt", "越南社会主义共和国是东南亚的一个国家".encode("gbk"), "another script"),
        ("vietware.txt", UNKNOWN_FONT, "old Vietnamese font"),
        ("packed.zip", b"PK\x03\x04 cut", "damaged"),
        ("russian.txt", "Здравствуйте, товарищи".encode("cp1251"), "--encoding"),
        ("deep.html", "<div>" * 100_000, "limit of 5000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_unreadable_file_is_skipped_with_its_cause(indexed, name, content, cause):
    index = indexed({"good": TEXT, name: content})
    ((path, reason),) = index.info().skipped
    assert path.endswith(name)
    assert cause in reason
    assert index.add().skipped == index.info().skipped
    assert len(index) == 1


@pytest.mark.parametrize(
    "row", ["<tr><td><div>thuế", "<tr><td><div>thuế</td></tr>", "<font size={}><p>thuế</p>"]
)
def test_tags_left_open_on_every_row_are_no_nesting(row):
    page = "<table>" * ("tr" in row) + "".join(row.format(number) for number in range(30_000))
    text = read_content(f"{page}<b hidden>ẩn</b>".encode(), "a.html").text.decode()
    assert text.split() == ["thuế"] * 30_000


def test_limits_are_named(indexed, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2 * limits.MB)
    monkeypatch.setattr(limits, "LINE_BYTES", limits.MB)
    long = "a" * (limits.MB + 1)
    index = indexed({"a": long, "a.html": long, "a.md": long, "b": "b\n" * 2 * limits.MB})
    sizes = [re.search(r"limit of (\d) MB", reason)[1] for _, reason in index.info().skipped]
    assert sizes == ["1", "1", "1", "2"]


def test_an_office_file_that_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 3 * limits.MB)
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", bytes(4 * limits.MB))
    with pytest.raises(TfidfError, match="limit of 3 MB"):
        read_content(bomb.getvalue(), "c.docx")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.md", "# Nội *quy*\n\nthuế", "Nội quy"),
        ("a.md", '---\ntitle: "Nội quy"\n---\n# Khác\nthuế', "Nội quy"),
        ("a.md", "---\ntitle: >-\n  Nội\n  quy\n---\nthuế", "Nội quy"),
        ("a.html", "<title> Nội\nquy</title><h1>Khác</h1>thuế", "Nội quy"),
        ("a.html", "<title>Untitled Document</title>thuế", "a"),
        ("a.docx", savers.as_docx(["thuế"], "Nội quy"), "Nội quy"),
        ("a.pptx", savers.as_pptx(["thuế"]), "a"),
    ],
    ids=range(7),
)
def test_titles(indexed, name, content, title):
    assert indexed({name: content}).search("thuế")[0].title == title


def test_markdown_keeps_its_line_numbers(indexed):
    source = "---\na: b\n---\n# w4\n<!--\nx\n-->\nw8\nw9\n\n1. w11\n\n   w13\n```\nw15\n```\n\n"
    source += "|w18|\n|-|\n|w20|\n\n<div>\n\nw24\n</div>\n\n<p>w27</p>"
    index = indexed({"a.md": source})
    for line in (4, 8, 9, 11, 13, 15, 18, 20, 24, 27):
        assert index.search(f"w{line}")[0].snippet.line == line


def test_passages(indexed):
    law = "LUẬT\n\nĐiều 1. Phạm vi\nÁp dụng theo\nĐiều 2 của Luật này.\n\n"
    law += "Điều 2. Thuế suất\nMười\n\nphần trăm."
    index = indexed(
        {
            "luat": nfd(law),
            "b.md": "# Sổ tay\nmở\n## Lương\ntrăm",
            "c": "một\n\ntrăm",
            "d.md": "# Phí\n\ntrăm\n\nnữa",
        },
        passages=True,
    )
    assert sorted((hit.id, nfd(hit.title), hit.snippet.line) for hit in index.search("trăm")) == [
        ("docs/b.md#3", nfd("Sổ tay › Lương"), 4),
        ("docs/c.txt#3", "c", 3),
        ("docs/d.md#1", nfd("Phí"), 3),
        ("docs/luat.txt#7", nfd("luat › Điều 2. Thuế suất"), 10),
    ]
    assert len(index) == 8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_collections(tmp_path, encoding, line_end):
    lines = [
        '{"id": 0, "title": "Thuế", "text": "a"}',
        "",
        '{"title": NaN, "text": "thuế \\ud83d"}',
    ]
    write_files(tmp_path, {"c.jsonl": line_end.join(lines).encode(encoding)})
    index = Index("index")
    index.add("c.jsonl")
    hits = index.search("thuế", terms="syllables")
    assert sorted((hit.id, hit.path, hit.snippet.line) for hit in hits) == [
        ("0", "c.jsonl", 1),
        ("c.jsonl:3", "c.jsonl", 3),
    ]


@pytest.mark.parametrize("line", ['{"text": "a"', "[1]", '{"body": "a"}', "[" * 5000])
def test_a_bad_record_names_its_file_and_line(tmp_path, line):
    path = write_jsonl(tmp_path / "c.jsonl", [{"text": "a " * 400}] * 2000)
    path.write_text(path.read_text() + line)
    with pytest.raises(TfidfError, match=r"c\.jsonl, line 2001"):
        Index("index").add(path)
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize("key", ["_id", "ID"])
def test_ids_are_kept_as_they_are_written(tmp_path, key):
    ids = ["123456789012345678901234", "123456789012345678901235", "1.1", "1.10", "1e3", "7"]
    lines = (f'{{"{key}": {number}, "text": "x"}}\n' for number in ids)
    index = Index("index")
    index.add(write_files(tmp_path, {"c.jsonl": "".join(lines)}) / "c.jsonl")
    assert [hit.id for hit in index.search("x")] == sorted(ids)


def test_half_an_emoji_in_a_record(tmp_path, tfidf):
    write_jsonl(tmp_path / "c.jsonl", [{"_id": "\ud83d", "title": "vui \ud83d", "text": "x"}])
    assert tfidf("index", "c.jsonl").status == 0
    assert "vui \\ud83d" in tfidf("search", "vui").out
    assert tfidf("search", "vui", "--json").json["hits"][0]["id"] == "\ud83d"


@pytest.mark.parametrize("was_whole", [True, False])
def test_a_collection_that_is_saved_during_a_build(tmp_path, monkeypatch, was_whole):
    path, split = (
        write_jsonl(tmp_path / "c.jsonl", [{"text": "cũ"}] * 9),
        reconcile.split_collection,
    )
    if not was_whole:
        os.truncate(path, 30)

    def split_and_save(name):
        monkeypatch.setattr(reconcile, "split_collection", split)
        parts = split(name)
        write_jsonl(path, [{"text": "cũ"}] * 2 * (not was_whole) + [{"text": "mới nhất"}] * 20)
        return parts

    monkeypatch.setattr(reconcile, "split_collection", split_and_save)
    index = Index("index")
    index.add(path)
    assert len(index.search("mới", k=99)) == 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_long_text_is_decoded_in_blocks_without_a_seam(indexed, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "_BLOCK_BYTES", 50)
    text = "".join(f"Dòng {number}: người lao động được nghỉ.\n" for number in range(20))
    assert indexed({"a": text.encode(encoding)}).get("docs/a.txt").text == text
