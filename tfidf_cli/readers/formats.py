"""Which reader takes which extension. A new format is one entry here."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple, TypeAlias

from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import Content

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


def extension(path: str) -> str:
    _, dot, end = path.rpartition(".")
    return dot + end.lower() if dot and "/" not in end and "\\" not in end else ""


def read_content(data: bytes, path: str, encoding: str | None = None) -> Content:
    """The text of a file. One with an unknown extension is taken for plain text."""
    from tfidf_cli.readers.legacy import in_unicode

    module, function = FORMATS.get(extension(path), FORMATS[".txt"]).reader.split(".")
    reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
    try:
        content = reader(data, encoding)
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # one odd file must not stop a whole folder
        raise UnreadableError(f"its reader failed ({error})", "save it again") from error
    return in_unicode(content, encoding)
