"""Which reader takes a file: by its content where that tells, and by its extension otherwise."""

import io
import re
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from tfidf_cli import limits
from tfidf_cli.errors import UnreadableError

if TYPE_CHECKING:  # a search imports this table too, and reads no file
    from tfidf_cli.readers.content import Content, Context
    from tfidf_cli.system.isolation import Helper

type _Reader = Callable[[bytes, Context], Content]


class Format(NamedTuple):
    reader: str  # `module.function` in this package, imported when first needed
    effort: int = 1  # per byte, relative to plain text, for sharing out the work
    is_binary: bool = False
    keeps_lines: bool = False  # its text has the line numbers of its file, so hits show them


_TEXT = Format("text.plain.read_text", keeps_lines=True)
_CSV = Format("text.plain.read_csv", 2, keeps_lines=True)
_HTML = Format("text.markup.read_html", 2)
_MARKDOWN = Format("text.markup.read_markdown", 3, keeps_lines=True)
_MESSAGE = Format("archives.read_message", 2, True)
_IMAGE = Format("pdf.images.read_image", 1, True)

IMAGES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
FORMATS = {
    ".txt": _TEXT,
    ".csv": _CSV,
    ".tsv": _CSV,
    ".md": _MARKDOWN,
    ".markdown": _MARKDOWN,
    ".html": _HTML,
    ".htm": _HTML,
    ".rst": Format("text.plain.read_restructured", keeps_lines=True),
    ".srt": Format("text.plain.read_subtitles", keeps_lines=True),
    ".tex": Format("text.tex.read_tex", 3, keeps_lines=True),
    ".pdf": Format("pdf.pages.read_pdf", 4, True),
    ".doc": Format("office.word.read_doc", 1, True),
    **dict.fromkeys((".docx", ".docm"), Format("office.word.read_docx", 8, True)),
    ".odt": Format("office.word.read_odt", 8, True),
    ".rtf": Format("office.word.read_rtf", 1, True),
    ".epub": Format("office.word.read_epub", 4, True),
    ".ppt": Format("office.ppt.read_ppt", 1, True),
    **dict.fromkeys((".pptx", ".pptm"), Format("office.slides.read_pptx", 1, True)),
    ".odp": Format("office.slides.read_odp", 1, True),
    ".xls": Format("office.sheets.read_xls", 1, True),
    **dict.fromkeys((".xlsx", ".xlsm"), Format("office.sheets.read_xlsx", 8, True)),
    ".ods": Format("office.sheets.read_ods", 8, True),
    ".eml": _MESSAGE,
    ".mht": _MESSAGE,
    ".mhtml": _MESSAGE,
    ".zip": Format("archives.read_zip", 8, True),
    **dict.fromkeys(IMAGES, _IMAGE),
}
LITTER = (".DS_Store", "desktop.ini", "Thumbs.db")  # what a system leaves in any folder
JSON_LINES = (".jsonl", ".ndjson")
COLLECTIONS = (*JSON_LINES, ".json", ".parquet")  # read only when they are named
WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".ods")
TABLES = (".csv", ".tsv", *WORKBOOKS)  # collections, if their columns are named

_SMALL_TEXT = 16 * limits.MB
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SIGNATURES = {
    b"%PDF-": ".pdf",
    b"{\\rtf": ".rtf",
    b"\xff\xd8\xff": ".jpg",
    b"\x89PNG": ".png",
    b"II*\0": ".tif",
}
_MAIN_PARTS = {
    "word/document.xml": ".docx",
    "xl/workbook.xml": ".xlsx",
    "ppt/presentation.xml": ".pptx",
}
_MEDIA_TYPES = {
    b"text": ".odt",
    b"spreadsheet": ".ods",
    b"presentation": ".odp",
    b"application/epub+zip": ".epub",
}
_MAIN_STREAMS = {
    "WordDocument": ".doc",
    "Workbook": ".xls",
    "Book": ".xls",
    "PowerPoint Document": ".ppt",
}
# What portals and accounting programs hand out under the name of an Office file.
_IN_DISGUISE = [
    (rb"<(\w+:)?wordDocument\b", Format("office.docx.read_word_2003")),
    (rb"(?s)\A\s*<\?xml.*?<(\w+:)?Workbook\b", Format("office.sheets.read_excel_2003")),
    (rb"(?i)\A(?:[\w-]+:.*\n(?:[ \t].*\n)*)*MIME-Version:", _MESSAGE),
    (rb"\A\s*<", _HTML),
]


def extension(path: str) -> str:
    _, dot, end = path.rpartition(".")
    return dot + end.lower() if dot and "/" not in end and "\\" not in end else ""


def has_line_numbers(path: str) -> bool:
    """Whether a line of a file's text is that line of the file, as an editor shows it."""
    ending = extension(path)
    return ending in JSON_LINES or (ending in FORMATS and FORMATS[ending].keeps_lines)


def read_safely(
    helper: Helper, data: bytes, path: str, context: Context
) -> tuple[Content, Context]:
    """Run `read_content` in a process that may crash. Small plain text is safe to read here."""
    kind = FORMATS.get(extension(path), _TEXT)
    if not kind.is_binary:
        _check_lines(data)
    if (
        kind is _TEXT
        and len(data) < _SMALL_TEXT
        and not data.startswith((_ZIP, _OLE, *_SIGNATURES))
    ):
        return _read_with_context(data, path, context)
    return helper.call(len(data), _read_with_context, data, path, context)


def read_text_of(helper: Helper, path: str, encoding: str | None) -> bytes:
    """Read the text of a file outside any index, and so without OCR."""
    from tfidf_cli.readers.content import Context
    from tfidf_cli.readers.encodings.decoding import read_bytes

    content, context = read_safely(helper, read_bytes(path), path, Context(encoding))
    if context.waiting and not content.text.strip():
        raise UnreadableError("it is a scan", "index it first, so that OCR reads it")
    return content.text


def _read_with_context(data: bytes, path: str, context: Context) -> tuple[Content, Context]:
    return read_content(data, path, context), context


def read_content(data: bytes, path: str, context: Context | None = None) -> Content:
    """Read a file's text, title and fields. An unknown extension means plain text."""
    from tfidf_cli.readers.content import Context
    from tfidf_cli.readers.titles import with_title

    context = context or Context()
    return with_title(read_member(data, path, context), context.encoding)


def read_member(data: bytes, name: str, context: Context) -> Content:
    """Read a file or an archive's member, and convert its old fonts, but seek no title."""
    from tfidf_cli.readers.encodings.decoding import in_unicode

    module, _, function = _format_of(data, extension(name)).reader.rpartition(".")
    reader: _Reader = getattr(import_module(f"{__package__}.{module}"), function)
    content = reader(data, context)
    return content._replace(text=in_unicode(content.text, context.encoding))


def _format_of(data: bytes, named_extension: str) -> Format:
    kind = FORMATS.get(named_extension, _TEXT)
    if true_extension := _true_extension(data):
        return FORMATS[true_extension]
    if not kind.is_binary or data.startswith((_ZIP, _OLE)):
        return kind
    head = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # also as UTF-16
    for pattern, disguised in _IN_DISGUISE:
        if re.search(pattern, head):
            return disguised
    is_text = head and not re.search(rb"[\x01-\x08]", head)
    as_text = {".xls": _CSV, ".doc": _TEXT, ".rtf": _TEXT}
    return as_text.get(named_extension, kind) if is_text else kind


def _true_extension(data: bytes) -> str | None:
    if data.startswith(_ZIP):
        import zipfile

        try:
            with zipfile.ZipFile(io.BytesIO(data)) as package:
                names = package.namelist()
                media_type = package.open("mimetype").read(99) if "mimetype" in names else b""
        except zipfile.BadZipFile, RuntimeError, UnicodeError:
            return None
        by_part = next((kind for part, kind in _MAIN_PARTS.items() if part in names), None)
        return by_part or _MEDIA_TYPES.get(media_type.strip().rpartition(b".")[2])
    if data.startswith(_OLE):
        return _ole_extension(data)
    return next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), None)


def _ole_extension(data: bytes) -> str | None:
    import olefile

    from tfidf_cli.readers.office.packages import DAMAGED, LOCKED

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            if file.exists("EncryptedPackage"):
                raise UnreadableError(*LOCKED)
            kinds = (kind for stream, kind in _MAIN_STREAMS.items() if file.exists(stream))
            return next(kinds, None)
    except OSError:
        raise UnreadableError(*DAMAGED) from None


def _check_lines(data: bytes) -> None:
    if len(data) > limits.LINE_BYTES and max(map(len, io.BytesIO(data))) > limits.LINE_BYTES:
        raise UnreadableError(
            f"it has a line over the limit of {limits.LINE_BYTES // limits.MB} MB", "break it up"
        )
