"""The documents of recent hits, decoded. A few long ones are hits of many queries."""

from typing import NamedTuple

from tfidf_cli.document import Document
from tfidf_cli.store.outline import StoredOutline
from tfidf_cli.store.snapshot import Located, Snapshot
from tfidf_cli.store.text import StoredText

_MOST_BYTES = 32 << 20
_BYTES_A_DOCUMENT, _BYTES_A_STORED_BYTE = 2000, 12  # the latter of an outline


class Opened(NamedTuple):
    document: Document  # with its text left empty
    text: StoredText
    file: Located


class RecentDocuments:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self.cached_bytes = snapshot, 0
        self._opened: dict[int, Opened] = {}
        self._files: dict[int, Located] = {}

    def open(self, number: int) -> Opened:
        if opened := self._opened.get(number):
            return opened
        if self.cached_bytes > _MOST_BYTES:
            self.forget()
        segment, row = self._snapshot.place_of(number)
        documents = self._snapshot.segments[segment]
        document = documents.header(row)
        if document.file not in self._files:
            (self._files[document.file],) = self._snapshot.locate([document.file])
        opened = Opened(document, documents.text(row), self._files[document.file])
        if not document.is_record:  # those are quick to read, and their fields may be large
            outline = (
                document.outline.stored if isinstance(document.outline, StoredOutline) else b""
            )
            self.cached_bytes += _BYTES_A_DOCUMENT + _BYTES_A_STORED_BYTE * len(outline)
            self._opened[number] = opened
        return opened

    def forget(self) -> None:
        self._opened, self._files, self.cached_bytes = {}, {}, 0
