"""What a reader found, as the documents that the index stores."""

import os
from collections.abc import Callable, Iterator

from tfidf_cli.document import NAME_END, SPELLING_END, Document, Kind, Mark, Part
from tfidf_cli.indexing.passages import split_passages
from tfidf_cli.readers.columns import Record
from tfidf_cli.readers.content import Content
from tfidf_cli.readers.outline import outline_of
from tfidf_cli.store.catalog import Source
from tfidf_cli.text.analyzer import Analyzer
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


def file_documents(
    content: Content, name: str, file: int, source: Source, analyzer: Callable[[], Analyzer]
) -> Iterator[Document]:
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
    for passage in split_passages(
        analyzer(), content.text, outline, source.settings.passage_syllables
    ):
        has_own_heading = passage.heading not in ("", whole.title)
        yield whole._replace(
            kind=Kind.PASSAGE,
            id=f"{whole.id}#{passage.place}",
            title=f"{whole.title} › {passage.heading}" if has_own_heading else whole.title,
            line=passage.line,
            text=passage.text,
            outline=passage.marks,
        )


def record_documents(
    record: Record, name: str, file: int, source: Source, analyzer: Callable[[], Analyzer]
) -> list[Document]:
    """A record whole, or its passages if it is too long for one."""
    outline = [Mark(Part.SHEET, 1, record.sheet)] if record.sheet else []
    key = record.id or ":".join(filter(None, [name, record.sheet, str(record.line)]))
    text = encode(record.text)
    whole = Document(
        Kind.RECORD,
        source.prefix + key,
        record.title,
        "",
        file,
        record.line,
        text,
        record.fields,
        outline,
    )
    may_be_long = (
        source.settings.passages and len(record.text) >= 2 * source.settings.passage_syllables
    )
    if not (may_be_long or record.passage_starts):
        return [whole]
    passages = list(
        split_passages(
            analyzer(),
            text,
            outline_of(text, outline),
            source.settings.passage_syllables,
            True,
            record.passage_starts,
        )
    )
    if len(passages) == 1:
        return [whole]
    return [
        whole._replace(
            kind=Kind.RECORD_PASSAGE, id=f"{whole.id}#{own.place}", text=own.text, outline=own.marks
        )
        for own in passages
    ]
