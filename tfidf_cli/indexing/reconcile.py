"""Make an index's documents match a scan of its sources, reading only what changed."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from tfidf_cli.arrays import Ints, among
from tfidf_cli.document import NO_FILE
from tfidf_cli.errors import ChangedError, blamed_on
from tfidf_cli.indexing.ids import check_ids, repeated_id
from tfidf_cli.indexing.jobs import FileInput, FileOutcome, Input, columns_of, unreachable
from tfidf_cli.indexing.spool import Spooled, spool
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.formats import FORMATS, JSON_LINES, extension
from tfidf_cli.readers.tables.json_lines import Slice, split_collection
from tfidf_cli.sources.paths import is_under
from tfidf_cli.sources.scan import Scan
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source, SourceKind
from tfidf_cli.store.documents import DELETED
from tfidf_cli.store.file_table import FileRow, FileState
from tfidf_cli.system.filesystem import content_hash, is_absent

_OPENING_A_FILE = 2000  # in bytes of plain text, as effort
_READ_AGAIN = -1  # in place of a time of change


class Reconciliation:
    def __init__(self, transaction: Transaction, scan: Scan) -> None:
        self._transaction, self._scan = transaction, scan
        self._sources = {source.name: source for source in transaction.sources}
        self._started = time.time_ns()

    def run(self, purge: bool = False, only: Collection[str] | None = None) -> None:
        """Read what changed, or `only` some files, and commit."""
        transaction, scan = self._transaction, self._scan
        if transaction.lost_text:
            transaction.rows = {name: _to_read_again(row) for name, row in transaction.rows.items()}
        changed = sorted(self._changed() if only is None else only)
        for name in transaction.rows.keys() - scan.files.keys():
            if not is_under(name, scan.out_of_reach):
                del transaction.rows[name]

        files, digests, before = (transaction.column(name) for name in ("file", "digest", "line"))
        was_live = before != DELETED
        readings: dict[str, FileOutcome] = {}
        inputs = list(self._inputs(changed, files[was_live], digests[was_live], readings))
        outcomes = transaction.build(inputs)
        for outcome in outcomes:
            readings |= outcome.readings
            for name, fields in outcome.fields.items():
                transaction.fields.setdefault(name, {}).update(fields)
        self._record(changed, readings)

        # A document lives on if its file was not read, or if it was met again in the file.
        read = {name for name in changed if not readings[name].keeps_text}
        not_read = fingerprints(name for name in transaction.rows if name not in read)
        untouched = among(files, not_read)
        lines = transaction.column("line")
        lines[np.flatnonzero(~untouched & (files != NO_FILE))] = DELETED
        self._keep_unchanged([seen for outcome in outcomes for seen in outcome.unchanged], lines)
        if inputs:
            check_ids(transaction, lines)

        transaction.revise(lines)
        transaction.compact(purge)
        dropped = scan.needless - {row.state.source for row in transaction.rows.values()}
        for source in transaction.sources:
            if source.name in dropped and is_absent(source.path):
                transaction.notes.append(f"{source.path} is gone, and is no longer a source.")
        transaction.sources = [
            source._replace(mount=scan.mounts.get(source.name, source.mount))
            for source in self._sources.values()
            if source.name not in dropped
        ]
        transaction.commit()

    def _changed(self) -> Iterator[str]:
        for name, state in self._scan.files.items():
            row = self._transaction.rows.get(name)
            is_repair = self._transaction.is_repair
            if row is None or row.state != state or (row.is_skipped and is_repair):
                yield name

    def _inputs(
        self, names: list[str], files: Ints, digests: Ints, readings: dict[str, FileOutcome]
    ) -> Iterable[Input]:
        keys = fingerprints(names)
        order = files.argsort() if names else np.empty(0, int)
        files, digests = files[order], digests[order]
        starts = files.searchsorted(keys).tolist()
        stops = files.searchsorted(keys, "right").tolist()
        for name, key, start, stop in zip(names, keys.tolist(), starts, stops, strict=True):
            state, row = self._scan.files[name], self._transaction.rows.get(name)
            source = self._sources[state.source]
            path, known = source.locate(state.path), digests[start:stop] if start < stop else None
            file_input = partial(
                FileInput, name, key, path, source, known, row.content if row else 0, state.size
            )
            if source.kind is not SourceKind.TABLE or state.path:
                yield file_input(state.size * FORMATS[extension(path)].effort + _OPENING_A_FILE)
                continue
            try:
                with blamed_on(name):
                    parts, readings[name] = self._table_parts(path, source)
                yield from [file_input(part.size, part) for part in parts]
            except OSError as error:
                reading = unreachable(error)
                readings[name] = reading._replace(keeps_text=reading.is_transient and start < stop)

    def _table_parts(
        self, path: str, source: Source
    ) -> tuple[Sequence[Slice | Spooled], FileOutcome]:
        """Split a table for workers. JSON Lines is sliced; others are read here and spooled."""
        if extension(path) in JSON_LINES:
            slices, content = split_collection(path)
            return slices, FileOutcome(content)
        from tfidf_cli.readers.tables.files import Findings, read_table

        settings, findings = source.settings, Findings([], set())
        with open(path, "rb") as file:
            content = content_hash(file)
        records = read_table(path, columns_of(settings), settings.encoding, findings)
        try:
            parts = spool(records, self._transaction.folder)
        except OSError as error:  # a full disk must not pass for an unreadable table
            raise ChangedError(
                f"Cannot index {path}: {error.strerror}.", "Fix that and try again."
            ) from None
        month_first = tuple(sorted(findings.month_first))
        self._sources[source.name] = source._replace(month_first=month_first)
        return parts, FileOutcome(content, warnings=tuple(findings.notes))

    def _record(self, names: list[str], readings: dict[str, FileOutcome]) -> None:
        """Enter the files that were read in the file table."""
        rows = self._transaction.rows
        for name in names:
            state, reading = self._scan.files[name], readings[name]
            if reading.keeps_text:
                # The row keeps its old size and time, so that a search sees any change.
                old = rows.get(name) or FileRow(state._replace(size=-1))
                state = state._replace(size=old.state.size, modified=old.state.modified)
                problem = f"{reading.problem} (its earlier text is kept)"
                rows[name] = _to_read_again(FileRow(state, old.content, problem))
                continue
            waiting = " ".join(page.key for page in reading.waiting)
            rows[name] = FileRow(state, reading.content, reading.problem, waiting)
            was_not_opened = reading.problem and not reading.content
            if reading.is_transient or was_not_opened or self._may_change_unseen(state):
                rows[name] = _to_read_again(rows[name])
            for note in (f"{name}: {warning}." for warning in reading.warnings):
                if note not in self._transaction.notes:
                    self._transaction.notes.append(note)

    def _may_change_unseen(self, state: FileState) -> bool:
        """Whether a file was written within this tick of its clock, so may change unnoticed."""
        tick = 2_000_000_000 if state.modified % 1_000_000_000 == 0 else 10_000_000
        return abs(self._started - state.modified) < tick

    def _keep_unchanged(self, seen: list[tuple[int, int]], lines: Ints) -> None:
        if not seen:
            return
        digests, new_lines = np.array(seen, np.uint64).T
        stored = self._transaction.column("digest")
        order = stored.argsort()
        numbers = order[stored[order].searchsorted(digests)]
        lines[numbers] = new_lines
        if (is_repeat := lines[numbers] != new_lines).any():
            twice = is_repeat.argmax()
            number = int(numbers[twice])
            raise repeated_id(self._transaction, number, int(new_lines[twice]), int(lines[number]))


def _to_read_again(row: FileRow) -> FileRow:
    return row._replace(state=row.state._replace(changed=_READ_AGAIN))
