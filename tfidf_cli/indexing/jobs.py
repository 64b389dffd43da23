"""A job reads some inputs and writes them as segments. It touches nothing that is committed."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from xxhash import xxh3_64_intdigest

from tfidf_cli.arrays import Ints, batches
from tfidf_cli.document import Document
from tfidf_cli.errors import ChangedError, ReaderFailedError, UnreadableError, on_command_line
from tfidf_cli.indexing.builder import SEGMENT_BYTES, write_segments
from tfidf_cli.indexing.documents import file_documents, record_document
from tfidf_cli.readers.decoding import read_bytes
from tfidf_cli.readers.formats import read_safely
from tfidf_cli.readers.records import Slice, read_records
from tfidf_cli.store.catalog import SegmentNames, Source
from tfidf_cli.store.documents import Documents, digest
from tfidf_cli.system.filesystem import is_closed_off
from tfidf_cli.system.isolation import Helper, out_of_memory
from tfidf_cli.text.model import Model

# A file with this much text may exhaust memory while it is analysed, so the helper does that too.
_BUILT_ALONE = SEGMENT_BYTES // 2


class FileInput(NamedTuple):
    name: str
    key: int
    path: str
    source: Source
    known: Ints | None  # the digests of the documents that the index has from this file
    effort: int  # in bytes of plain text
    part: Slice | None = None  # of a collection


class StoredInput(NamedTuple):
    """The live documents of a segment, to be indexed again."""

    path: Path
    effort: int


Input: TypeAlias = FileInput | StoredInput


class Reading(NamedTuple):
    """How reading one file went."""

    content: int = 0
    problem: str = ""
    is_transient: bool = False  # the problem may be gone next time, with no change to the file
    warning: str = ""


class Outcome(NamedTuple):
    segments: list[SegmentNames]
    unchanged: list[tuple[int, int]]  # the digest and line of each known document that was seen
    readings: dict[str, Reading]


def run_job(
    inputs: list[Input], folder: Path, model: Model, advance: Callable[[int], None]
) -> Outcome:
    with Helper() as helper:
        job = _Job(folder, model, helper)
        segments = write_segments(job.documents(inputs, advance), folder, model)
    job.outcome.segments.extend(segments)
    return job.outcome


class _Job:
    def __init__(self, folder: Path, model: Model, helper: Helper) -> None:
        self._folder, self._model, self._helper = folder, model, helper
        self.outcome = Outcome([], [], {})
        self._digests: Ints | None = None
        self._known = set[int]()

    def documents(self, inputs: list[Input], advance: Callable[[int], None]) -> Iterator[Document]:
        """The documents that the index does not have yet."""
        for item in inputs:
            if isinstance(item, StoredInput):
                yield from _stored(item)
            elif item.part:
                yield from self._new(item, _records(item, item.part))
            else:
                yield from self._file(item)
            advance(item.effort)

    def _new(self, item: FileInput, documents: Iterable[Document]) -> Iterator[Document]:
        if item.known is not self._digests:  # the parts of a collection share theirs
            self._digests = item.known
            self._known = set([] if item.known is None else item.known.tolist())
        for document in documents:
            if self._known and (own := digest(document)) in self._known:
                self.outcome.unchanged.append((own, document.line))
            else:
                yield document

    def _file(self, item: FileInput) -> list[Document]:
        """Whatever goes wrong with one file is noted, and the job goes on."""
        readings, seen_before = self.outcome.readings, len(self.outcome.unchanged)
        try:
            data = read_bytes(item.path)
        except OSError as error:
            readings[item.name] = unreachable(error)
            return []
        except (UnreadableError, MemoryError) as error:
            readings[item.name] = _refused(error, 0)
            return []
        fingerprint = xxh3_64_intdigest(data)
        try:
            content = read_safely(self._helper, data, item.path, item.source.settings.encoding)
            readings[item.name] = Reading(fingerprint, warning=content.warning)
            documents = list(
                self._new(item, file_documents(content, item.name, item.key, item.source))
            )
            del data, content
            if (size := sum(len(document.text) for document in documents)) < _BUILT_ALONE:
                return documents
            self.outcome.segments.extend(
                self._helper.call(size, write_segments, documents, self._folder, self._model)
            )
        except (UnreadableError, MemoryError) as error:
            readings[item.name] = _refused(error, fingerprint)
            del self.outcome.unchanged[seen_before:]
        return []


def _refused(error: UnreadableError | MemoryError, content: int) -> Reading:
    refusal = out_of_memory() if isinstance(error, MemoryError) else error
    return Reading(
        content, refusal.message(on_command_line), isinstance(refusal, ReaderFailedError)
    )


def _records(item: FileInput, part: Slice) -> Iterator[Document]:
    try:
        for record in read_records(item.path, part, item.source.settings.encoding):
            yield record_document(record, item.name, item.key, item.source)
    except OSError as error:
        raise ChangedError(f"Cannot read {item.path}: {error.strerror}.", "Try again.") from None


def _stored(item: StoredInput) -> Iterator[Document]:
    documents = Documents(item.path)
    rows = documents.live.nonzero()[0]
    for part in batches(documents.column("size")[rows].tolist(), 1 << 20):
        yield from documents.read(rows[part])


def unreachable(error: OSError) -> Reading:
    """A file or folder that was closed off stays so. Other failures to open one may pass."""
    if is_closed_off(error):
        return Reading(problem="you may not read it; check its permissions")
    cause = error.strerror or error
    return Reading(
        problem=f"it cannot be read just now ({cause}); index again later", is_transient=True
    )
