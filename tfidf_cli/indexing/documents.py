"""What a reader found, as the documents that the index stores."""

import os
from collections.abc import Iterator

from tfidf_cli.document import NAME_END, SPELLING_END, Document, Kind
from tfidf_cli.readers.content import Content
from tfidf_cli.readers.outline import outline_of
from tfidf_cli.readers.passages import split_passages
from tfidf_cli.readers.records import Record
from tfidf_cli.store.catalog import Source
from tfidf_cli.text.chunks import encode
from tfidf_cli.text.spelling import without_camel_case


def unread_document(name: str, file: int, source: Source) -> Document:
    """A file that is known only by its name."""
    stem = os.path.splitext(name.rpartition("/")[2])[0]
    return Document(Kind.UNREAD, source.prefix + name, stem, _names(stem, name), file, 1, b"")


def _names(stem: str, name: str) -> str:
    """The source's own folder is left out, since all its files share it."""
    spellings = dict.fromkeys([stem, without_camel_case(stem)])
    folders = map(without_camel_case, name.split("/")[1:-1])
    return NAME_END.join([SPELLING_END.join(spellings), *folders])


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
