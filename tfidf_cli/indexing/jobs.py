"""A job reads some inputs and writes them as segments. It touches nothing that is committed."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from tfidf_cli import limits
from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.segmenter.chunks import MAX_REMEMBERED
from tfidf_cli.analysis.segmenter.model import Model
from tfidf_cli.arrays import Ints
from tfidf_cli.document import Document
from tfidf_cli.errors import (
    ChangedError,
    NotADocumentError,
    ReaderFailedError,
    UnreadableError,
    blamed_on,
    on_command_line,
)
from tfidf_cli.indexing.builder import LONG_DOCUMENT, write_segments
from tfidf_cli.indexing.documents import file_documents, record_documents, unread_document
from tfidf_cli.indexing.spool import Spooled
from tfidf_cli.readers.content import Content, Context, ScannedPage
from tfidf_cli.readers.encodings.decoding import read_bytes
from tfidf_cli.readers.formats import read_safely
from tfidf_cli.readers.tables.columns import Columns
from tfidf_cli.readers.tables.json_lines import Slice, read_records
from tfidf_cli.sources.scan import problem_of
from tfidf_cli.store.catalog import SegmentNames, Settings, Source
from tfidf_cli.store.documents import Documents, digest
from tfidf_cli.store.file_table import NO_DOCUMENT
from tfidf_cli.store.ocr_pages import RecognisedPages
from tfidf_cli.system.filesystem import is_closed_off
from tfidf_cli.system.isolation import Helper, out_of_memory

# The helper does all the work on a larger file, so that its text is held only once.
_LARGE_FILE = 16 * limits.MB


class Workspace(NamedTuple):
    """What every job needs of the index."""

    folder: Path
    model: Model
    pages: tuple[str, ...]  # the files of text from OCR
    output: Path  # where new segments are written


class FileInput(NamedTuple):
    name: str
    key: int
    path: str
    source: Source
    known: Ints | None  # the digests of the documents that the index has from this file
    known_content: int  # the hash of the bytes that they came from
    size: int
    effort: int  # in bytes of plain text
    part: Slice | Spooled | None = None  # of a table of records


class StoredInput(NamedTuple):
    """The live documents of a segment, to be indexed again."""

    names: SegmentNames
    effort: int


type Input = FileInput | StoredInput


class FileOutcome(NamedTuple):
    """How reading one file went."""

    content: int = 0
    problem: str = ""
    is_transient: bool = False  # the problem may be gone next time, with no change to the file
    keeps_text: bool = False  # its earlier documents stay
    warnings: tuple[str, ...] = ()
    waiting: tuple[ScannedPage, ...] = ()


class Outcome(NamedTuple):
    segments: list[SegmentNames]
    unchanged: list[tuple[int, int]]  # the digest and line of each known document that was seen
    readings: dict[str, FileOutcome]
    fields: dict[str, dict[str, None]]  # by table: the names of its fields


def run_job(
    inputs: list[Input],
    workspace: Workspace,
    advance: Callable[[int], None] = lambda effort: None,
    is_in_helper: bool = False,
) -> Outcome:
    with Helper(is_needed=not is_in_helper) as helper:
        job = _Job(workspace, helper)
        segments = write_segments(job.documents(inputs, advance), workspace.output, workspace.model)
    job.outcome.segments.extend(segments)
    return job.outcome


def _run_in_helper(file: FileInput, workspace: Workspace) -> Outcome:
    return run_job([file], workspace, is_in_helper=True)


class _Job:
    def __init__(self, workspace: Workspace, helper: Helper) -> None:
        self._workspace, self._helper = workspace, helper
        self._pages = RecognisedPages(workspace.folder, workspace.pages)
        self.outcome = Outcome([], [], {}, {})
        self._digests: Ints | None = None
        self._known = set[int]()
        self._cutting: Analyzer | None = None

    def documents(self, inputs: list[Input], advance: Callable[[int], None]) -> Iterator[Document]:
        """The documents that the index does not have yet."""
        for job_input in inputs:
            if isinstance(job_input, StoredInput):
                yield from _stored(job_input, self._workspace.folder)
            elif job_input.part:
                with blamed_on(job_input.name):
                    yield from self._new(job_input, self._records(job_input, job_input.part))
            else:
                yield from self._file(job_input)
            advance(job_input.effort)

    def _analyzer(self) -> Analyzer:
        """The analyzer that cuts passages. It remembers every string, so is replaced at times."""
        if self._cutting is None or self._cutting.remembered > MAX_REMEMBERED // 4:
            self._cutting = Analyzer(self._workspace.model)
        return self._cutting

    def _new(self, file: FileInput, documents: Iterable[Document]) -> Iterator[Document]:
        if file.known is not self._digests:  # the parts of a table share theirs
            self._digests = file.known
            self._known = set([] if file.known is None else file.known.tolist())
        for document in documents:
            if self._known and (hashed := digest(document)) in self._known:
                self.outcome.unchanged.append((hashed, document.line))
            else:
                yield document

    def _records(self, table: FileInput, part: Slice | Spooled) -> Iterator[Document]:
        name, settings = table.name, table.source.settings
        fields = self.outcome.fields.setdefault(name, {})
        if isinstance(part, Spooled):
            records = part.read()
        else:
            records = read_records(table.path, part, settings.encoding, columns_of(settings))
        try:
            for record in records:
                fields |= dict.fromkeys(record.fields)
                yield from record_documents(record, name, table.key, table.source, self._analyzer)
        except OSError as error:
            raise ChangedError(
                f"Cannot read {table.path}: {error.strerror}.", "Try again."
            ) from None

    def _file(self, file: FileInput) -> list[Document]:
        """A file's new documents. Whatever goes wrong with it is noted, and the job goes on."""
        outcome, seen_before = self.outcome, len(self.outcome.unchanged)
        outcome.readings[file.name] = FileOutcome()
        try:
            if file.size < _LARGE_FILE or not self._helper.is_apart:
                return self._read(file)
            from_helper = self._helper.call(file.size, _run_in_helper, file, self._workspace)
            outcome.segments.extend(from_helper.segments)
            outcome.unchanged.extend(from_helper.unchanged)
            outcome.readings.update(from_helper.readings)
            return []
        except (UnreadableError, MemoryError) as error:
            del outcome.unchanged[seen_before:]
            return self._refuse(file, out_of_memory() if isinstance(error, MemoryError) else error)

    def _read(self, file: FileInput) -> list[Document]:
        try:
            content = self._content(file)
        except OSError as error:
            return self._skip(file, unreachable(error), by_name=not is_closed_off(error))
        found = file_documents(content, file.name, file.key, file.source, self._analyzer)
        documents = list(self._new(file, found))
        size = len(content.text)
        if size < LONG_DOCUMENT or not self._helper.is_apart:
            return documents
        # So much text may exhaust memory while it is analysed.
        output, model = self._workspace.output, self._workspace.model
        segments = self._helper.call(size, write_segments, documents, output, model)
        self.outcome.segments.extend(segments)
        return []

    def _content(self, file: FileInput) -> Content:
        data, settings = read_bytes(file.path), file.source.settings
        self.outcome.readings[file.name] = reading = FileOutcome(xxh3_64_intdigest(data))
        pages = self._pages.of(reading.content) if settings.ocr is not False else []
        recognised = {ScannedPage.parse(page.key): page.text for page in pages}
        context = Context(settings.encoding, recognised)
        content, context = read_safely(self._helper, data, file.path, context)
        waiting = tuple(context.waiting) if settings.ocr is not False else ()
        self.outcome.readings[file.name] = reading._replace(
            warnings=tuple(context.warnings), waiting=waiting
        )
        if content.text.strip() or not (context.waiting or pages or content.is_paged):
            return content
        if waiting:
            raise UnreadableError("it is a scan, and waits for OCR")
        if context.waiting:
            raise UnreadableError("it is a scan, and OCR is off", "index it with --ocr")
        raise UnreadableError("it has no text, and OCR finds none")

    def _refuse(self, file: FileInput, error: UnreadableError) -> list[Document]:
        is_document = not isinstance(error, NotADocumentError)
        reading = self.outcome.readings[file.name]._replace(
            problem=error.message(on_command_line) if is_document else NO_DOCUMENT,
            is_transient=isinstance(error, ReaderFailedError),
        )
        return self._skip(file, reading, by_name=is_document)

    def _skip(self, file: FileInput, reading: FileOutcome, by_name: bool) -> list[Document]:
        """Note a failed reading. A transient failure keeps the earlier text, if still current."""
        named = unread_document(file.name, file.key, file.source)
        has_text = file.known is not None and digest(named) not in file.known.tolist()
        keeps_text = (
            reading.is_transient and has_text and reading.content in (0, file.known_content)
        )
        self.outcome.readings[file.name] = reading._replace(keeps_text=keeps_text)
        return list(self._new(file, [named])) if by_name and not keeps_text else []


def columns_of(settings: Settings) -> Columns:
    return Columns(settings.text_field, settings.title_field, settings.id_field, settings.field)


def _stored(segment: StoredInput, folder: Path) -> Iterator[Document]:
    documents = Documents(folder / segment.names.documents).of(segment.names)
    return map(documents.read, documents.live.nonzero()[0].tolist())


def unreachable(error: OSError) -> FileOutcome:
    return FileOutcome(problem=problem_of(error), is_transient=not is_closed_off(error))
