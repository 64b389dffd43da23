"""A job reads some inputs and writes them as segments. It touches nothing that is committed."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from xxhash import xxh3_64_intdigest

from tfidf_cli.arrays import Ints, batches
from tfidf_cli.errors import InputError, UnreadableError, on_command_line
from tfidf_cli.indexing.builder import SegmentBuilder
from tfidf_cli.readers.decoding import read_bytes
from tfidf_cli.readers.formats import read_content
from tfidf_cli.readers.passages import split_passages
from tfidf_cli.readers.records import Part, read_records
from tfidf_cli.store.catalog import SegmentNames, Source
from tfidf_cli.store.documents import Document, Documents
from tfidf_cli.text.chunks import encode
from tfidf_cli.text.model import Model


class FileInput(NamedTuple):
    name: str
    key: int
    path: str
    source: Source
    known: Ints | None  # the digests of the documents that the index has from this file
    effort: int  # in bytes of plain text
    part: Part | None = None  # of a collection


class StoredInput(NamedTuple):
    """The live documents of a segment, to be indexed again."""

    path: Path
    effort: int


Input: TypeAlias = FileInput | StoredInput


class Reading(NamedTuple):
    """How reading one file went."""

    content: int = 0
    problem: str = ""
    passing: bool = False  # the problem may be gone next time, with no change to the file
    warning: str = ""


class Outcome(NamedTuple):
    segments: list[SegmentNames]
    unchanged: list[tuple[int, int]]  # the digest and line of each known document that was seen
    readings: dict[str, Reading]


def run_job(
    inputs: list[Input], folder: Path, model: Model, advance: Callable[[int], None]
) -> Outcome:
    outcome = Outcome([], [], {})
    builder = SegmentBuilder(model)
    digests, known = None, set[int]()
    for item in inputs:
        if isinstance(item, StoredInput):
            documents, known = _stored(item), set()
        else:
            documents = _records(item, item.part) if item.part else _file(item, outcome.readings)
            if item.known is not digests:  # the parts of a collection share theirs
                digests, known = item.known, set([] if item.known is None else item.known.tolist())
        for document in documents:
            if known and document.digest in known:
                outcome.unchanged.append((document.digest, document.line))
                continue
            if builder.is_full:
                outcome.segments.append(builder.write(folder))
                builder = SegmentBuilder(model)
            builder.add(document)
        advance(item.effort)
    if builder.documents:
        outcome.segments.append(builder.write(folder))
    return outcome


def _file(item: FileInput, readings: dict[str, Reading]) -> Iterator[Document]:
    settings = item.source.settings
    try:
        data = read_bytes(item.path)
        content = read_content(data, item.path, settings.encoding)
    except OSError as error:
        readings[item.name] = Reading(problem=unreachable(error.strerror), passing=True)
        return
    except UnreadableError as error:
        readings[item.name] = Reading(problem=error.message(on_command_line))
        return
    readings[item.name] = Reading(xxh3_64_intdigest(data), warning=content.warning)
    del data

    key = item.source.prefix + item.name
    stem = os.path.splitext(item.name.rpartition("/")[2])[0]
    title = content.title or stem
    if not settings.passages:
        yield Document(key, title, stem, encode(content.text), item.key, 1, int(content.paged))
        return
    for text, heading, line, page in split_passages(content):
        both = f"{title} › {heading}" if heading not in ("", title) else title
        yield Document(f"{key}#{line}", both, stem, encode(text), item.key, line, page)


def _records(item: FileInput, part: Part) -> Iterator[Document]:
    try:
        for record in read_records(item.path, part, item.source.settings.encoding):
            key = item.source.prefix + (record.id or f"{item.name}:{record.line}")
            yield Document(key, record.title, "", encode(record.text), item.key, record.line, 0)
    except OSError as error:
        raise InputError(f"Cannot read {item.path}: {error.strerror}.", "Try again.") from None


def _stored(item: StoredInput) -> Iterator[Document]:
    documents = Documents(item.path)
    rows = documents.live.nonzero()[0]
    for part in batches(documents.column("size")[rows].tolist(), 1 << 20):
        yield from documents.read(rows[part])


def unreachable(cause: str | None) -> str:
    return f"it cannot be read just now ({cause}); fix that and run 'tfidf index' again"
