"""Which reader takes which extension. A new format is one entry here."""

import io
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, TypeAlias

from tfidf_cli import limits
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import Content
from tfidf_cli.system.isolation import Helper

Reader: TypeAlias = Callable[[bytes, str | None], Content]


class Format(NamedTuple):
    reader: str  # `module.function` in this package, imported when first needed
    effort: int = 1  # per byte, relative to plain text, for sharing out the work
    is_binary: bool = False


FORMATS = {
    ".txt": Format("plain.read_text"),
    ".csv": Format("plain.read_csv", 2),
    ".md": Format("markup.read_markdown", 3),
    ".markdown": Format("markup.read_markdown", 3),
    ".html": Format("markup.read_html", 2),
    ".htm": Format("markup.read_html", 2),
    ".pdf": Format("pdf.read_pdf", 4, True),
    ".doc": Format("office.read_office", 1, True),
    ".docx": Format("office.read_office", 8, True),
    ".pptx": Format("office.read_office", 1, True),
    ".xlsx": Format("office.read_office", 8, True),
}
COLLECTION = ".jsonl"

_PLAIN = FORMATS[".txt"]
_SMALL_TEXT = 16 * limits.MB


def extension(path: str) -> str:
    _, dot, end = path.rpartition(".")
    return dot + end.lower() if dot and "/" not in end and "\\" not in end else ""


def read_safely(helper: Helper, data: bytes, path: str, encoding: str | None) -> Content:
    """`read_content`, which cannot then take this process down. Small plain text never does."""
    kind = FORMATS.get(extension(path), _PLAIN)
    if not kind.is_binary:
        _check_lines(data)
    if kind is _PLAIN and len(data) < _SMALL_TEXT:
        return read_content(data, path, encoding)
    return helper.call(len(data), read_content, data, path, encoding)


def read_content(data: bytes, path: str, encoding: str | None = None) -> Content:
    """The text of a file. One with an unknown extension is taken for plain text."""
    from tfidf_cli.readers.legacy import in_unicode

    module, function = FORMATS.get(extension(path), _PLAIN).reader.split(".")
    reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
    return in_unicode(reader(data, encoding), encoding)


def _check_lines(data: bytes) -> None:
    if len(data) > limits.LINE_BYTES and max(map(len, io.BytesIO(data))) > limits.LINE_BYTES:
        raise UnreadableError(
            f"it has a line over the limit of {limits.LINE_BYTES // limits.MB} MB", "break it up"
        )
