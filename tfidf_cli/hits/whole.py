"""Stored documents as the user gave them, with their passages put together again."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tfidf_cli.arrays import batches, run_bounds
from tfidf_cli.document import NO_FILE, Document, Kind, Mark, Part, advance, label_at
from tfidf_cli.store.catalog import Settings
from tfidf_cli.store.snapshot import Snapshot

_BYTES_AT_A_TIME = 4 << 20


def joined(documents: Sequence[Document]) -> Document:
    """Put one document together again from all of its passages."""
    passages = sorted(documents, key=lambda document: document.place)
    first, texts, outline = passages[0], list[bytes](), list[Mark]()
    open_parts, line, offset = dict[Part, Mark](), 1, 0
    for passage in passages:
        # An older release left out the blank lines between passages.
        gap = b"\n" * (passage.place[0] - line if passage.place else 0)
        line, offset = line + len(gap), offset + len(gap)
        for mark in passage.outline:
            above = open_parts.get(mark.part)
            if mark.offset or not above or label_at(above, line) != mark.label:
                outline.append(
                    mark._replace(line=line + mark.line - 1, offset=offset + mark.offset)
                )
                advance(open_parts, outline[-1])
        texts += [gap, passage.text]
        line, offset = line + passage.text.count(b"\n"), offset + len(passage.text)
    whole = first._replace(id=first.whole_id, text=b"".join(texts), outline=outline)
    if first.is_record:
        return whole._replace(kind=Kind.RECORD)
    title = first.title.partition(" › ")[0]
    return whole._replace(kind=Kind.FILE, title=title, line=1) if first.place else first


def readable(document: Document, text: bytes) -> str:
    """Decode a text. A file's loses the marks of paragraphs and pages, but keeps its lines."""
    if document.is_record:
        return text.decode()
    unmarked = text.decode().replace("\u2029\n", "\n").replace("\n\f", "\n").removesuffix("\u2029")
    return unmarked.replace("\u2029", " ").replace("\f", " ")


def owned_records(snapshot: Snapshot) -> Iterator[dict[str, Any]]:
    """Yield the records that the index owns, in the form that `upsert` takes."""
    numbers = (snapshot.live & (snapshot.column("file") == NO_FILE)).nonzero()[0]
    # In the order of storage, but with each record's passages side by side.
    _, firsts, record_of = np.unique(
        snapshot.column("record_hash")[numbers], return_index=True, return_inverse=True
    )
    order = firsts[record_of].argsort(kind="stable")
    numbers, bounds = numbers[order], run_bounds(record_of[order])
    sizes = (
        np.add.reduceat(snapshot.column("size", np.intp)[numbers], bounds[:-1])
        if len(numbers)
        else bounds[:0]
    )
    for part in batches((sizes + 1000).tolist(), _BYTES_AT_A_TIME):
        edges = bounds[part.start : part.stop + 1] - bounds[part.start]
        documents = snapshot.documents(numbers[bounds[part.start] : bounds[part.stop]])
        for start, stop in pairwise(edges.tolist()):
            yield _backup_of(documents[start:stop], snapshot.catalog.owned or Settings())


def _backup_of(passages: Sequence[Document], settings: Settings) -> dict[str, Any]:
    from tfidf_cli.readers.tables.columns import BACKUP_KEY

    whole = joined(passages)
    record = {"id": whole.id, "title": whole.title, "text": whole.text.decode()}
    reserved = {*record, "_id", BACKUP_KEY}
    in_order = sorted(passages, key=lambda passage: passage.place)
    backup = {
        "fields": {name: value for name, value in whole.fields.items() if name in reserved},
        "passages": len(passages) > 1 and [len(passage.text.decode()) for passage in in_order],
        "passage_size": settings.passages and settings.passage_syllables,
    }
    fields = {name: value for name, value in whole.fields.items() if name not in reserved}
    said = {name: value for name, value in backup.items() if value}
    return record | fields | ({BACKUP_KEY: said} if said else {})
