"""What a reader found, as the documents that the index stores."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from tfidf_cli.document import NAME_END, SPELLING_END, Document, Kind
from tfidf_cli.readers.content import Content
from tfidf_cli.readers.outline import outline_of
from tfidf_cli.readers.passages import split_passages
from tfidf_cli.readers.records import Record
from tfidf_cli.store.catalog import Source
from tfidf_cli.text.chunks import encode

_WORD_START = re.compile("(?<=a)A|(?<=[A0])Aa|(?<=[Aa][Aa])0")


def unread_document(name: str, file: int, source: Source) -> Document:
    """A file that is known only by its name."""
    stem = os.path.splitext(name.rpartition("/")[2])[0]
    return Document(Kind.UNREAD, source.prefix + name, stem, _names(stem, name), file, 1, b"")


def _names(stem: str, name: str) -> str:
    """The source's own folder is left out, since all its files share it."""
    spellings = dict.fromkeys([stem, _without_camel_case(stem)])
    folders = map(_without_camel_case, name.split("/")[1:-1])
    return NAME_END.join([SPELLING_END.join(spellings), *folders])


def _without_camel_case(name: str) -> str:
    """`CV_PhanThuThao2024` is `CV_Phan Thu Thao 2024`, and `HDLDMoi` is `HDLD Moi`."""
    shape = "".join(
        "A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else " " for c in name
    )
    starts = [0, *(found.start() for found in _WORD_START.finditer(shape)), len(name)]
    return " ".join(name[start:stop] for start, stop in pairwise(starts))


def file_documents(content: Content, name: str, file: int, source: Source) -> Iterator[Document]:
    named, outline = unread_document(name, file, source), outline_of(content.text, content.marks)
    whole = named._replace(
        kind=Kind.FILE,
        title=content.title or named.title,
        text=content.text,
        fields=content.fields,
        outline=outline,
    )
    if not source.settings.passages:
        yield whole
        return
    for passage in split_passages(content.text.decode(), outline):
        has_own_heading = passage.heading not in ("", whole.title)
        text = encode(passage.text)
        yield whole._replace(
            kind=Kind.PASSAGE,
            id=f"{whole.id}#{passage.line}",
            title=f"{whole.title} › {passage.heading}" if has_own_heading else whole.title,
            line=passage.line,
            text=text,
            outline=outline_of(text, passage.marks),
        )


def record_document(record: Record, name: str, file: int, source: Source) -> Document:
    key = source.prefix + (record.id or f"{name}:{record.line}")
    text = encode(record.text)
    return Document(Kind.RECORD, key, record.title, "", file, record.line, text, record.fields)
