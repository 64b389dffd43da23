"""Bring an index up to date with its sources, reading only what changed."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tfidf_cli.arrays import Flags, Ints, locate
from tfidf_cli.errors import DamagedIndexError, InputError
from tfidf_cli.indexing import sources
from tfidf_cli.indexing.draft import Draft
from tfidf_cli.indexing.jobs import FileInput, Input, Reading, unreachable
from tfidf_cli.indexing.survey import Survey
from tfidf_cli.readers.formats import COLLECTION, FORMATS, extension
from tfidf_cli.readers.records import split_collection
from tfidf_cli.results import Report, Skipped
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source
from tfidf_cli.store.documents import DELETED
from tfidf_cli.store.files import FileRow, FileState

_OPENING_A_FILE = 1000  # in bytes of plain text, as effort
_READ_AGAIN = -1  # in place of a time of change


class _SharedIdsError(Exception):
    """Two sources hold the same id. The argument is the later of them."""


def add(draft: Draft, paths: Sequence[str], changes: Mapping[str, Any]) -> Report:
    """Follow new paths, and refresh the sources that hold them. With no paths, refresh all."""
    new = [
        path
        for path in paths
        if not any(sources.below(path, s.path) is not None for s in draft.sources)
    ]
    for path in paths or [source.path for source in draft.sources if changes]:
        draft.sources = sources.register(draft.sources, path, changes, draft.notes)

    def is_asked_for(source: Source) -> bool:
        around = (s for s in draft.sources if sources.below(source.path, s.path) is not None)
        return any(sources.below(path, top.path) is not None for top in around for path in paths)

    while True:
        asked_for = [source for source in draft.sources if not paths or is_asked_for(source)]
        survey = _survey(draft, asked_for)
        for source in draft.sources:
            if source.path in new and not any(
                sources.is_under(n, [source.name]) for n in survey.files
            ):
                raise InputError(_nothing_to_index(source, survey))
        rows, segments = dict(draft.rows), dict(draft.segments)
        try:
            return _Update(draft, survey).run()
        except _SharedIdsError as error:
            draft.rows, draft.segments = rows, segments
            later: Source = error.args[0]
            word = os.path.splitext(later.name.rpartition("/")[2])[0].partition(":")[0]
            prefix = sources.unused_prefix(word, (s.prefix for s in draft.sources))
            draft.sources[draft.sources.index(later)] = later._replace(prefix=prefix)
            draft.notes.append(
                f"{later.path} repeats ids of another source, so its ids start with '{prefix}'."
            )
            paths = [*paths, later.path] if paths else []


def remove(draft: Draft, paths: Sequence[str]) -> Report:
    """Forget paths, and rebuild every segment whose postings still know of deleted text."""
    for path in paths:
        by_name = {source.name: source for source in draft.sources}
        held = [
            name
            for name, row in draft.rows.items()
            if sources.below(by_name[row.state.source].locate(row.state.path), path) is not None
        ]
        remaining = sources.forget(draft.sources, path)
        was_followed = any(sources.below(path, source.path) for source in draft.sources)
        is_deleted = was_followed and not os.path.lexists(path)
        has_leftovers = not all(documents.live.all() for documents in draft.segments.values())
        if not held and len(remaining) == len(draft.sources) and not (is_deleted and has_leftovers):
            raise InputError(f"{path} is not in the index. 'tfidf info' lists what is.")
        if was_followed and not is_deleted:
            draft.notes.append(f"{path} stays out until you name it to 'tfidf index' again.")
        draft.sources = remaining
        for name in held:
            del draft.rows[name]
    return _Update(draft, _survey(draft, [])).run(purge=True)


def _survey(draft: Draft, asked_for: list[Source]) -> Survey:
    is_damaged = draft.lost_rows or draft.lost_text
    survey = Survey(draft.sources if is_damaged else asked_for, str(draft.folder))
    if draft.lost_rows and survey.skipped:
        raise DamagedIndexError(
            f"The index's file table is damaged, and repairing it needs {survey.skipped[0].path}. "
            "Bring that back, or drop it with 'tfidf remove'."
        )
    surveyed = draft.sources if is_damaged else asked_for
    survey.out_of_reach += [source.name for source in draft.sources if source not in surveyed]
    return survey


def _nothing_to_index(source: Source, survey: Survey) -> str:
    hint = ""
    if COLLECTION in survey.unsupported:
        hint = f" A {COLLECTION} collection is read only when you name the file itself."
    elif survey.ignored:
        hint = " Some were left out as hidden, or by .gitignore, --include or --exclude."
    return f"{source.path} has no files to index. Add some of these: {', '.join(FORMATS)}.{hint}"


class _Update:
    def __init__(self, draft: Draft, survey: Survey) -> None:
        self._draft, self._survey = draft, survey
        self._sources = {source.name: source for source in draft.sources}
        self._started = time.time_ns()

    def run(self, purge: bool = False) -> Report:
        draft, survey = self._draft, self._survey
        if draft.lost_text:
            draft.rows = {name: _to_read_again(row) for name, row in draft.rows.items()}
        changed = sorted(
            name
            for name, state in survey.files.items()
            if (row := draft.rows.get(name)) is None or row.state != state
        )
        for name in draft.rows.keys() - survey.files.keys():
            if not sources.is_under(name, survey.out_of_reach):
                del draft.rows[name]

        files, digests, before = (draft.column(name) for name in ("file", "digest", "line"))
        was_live = before != DELETED
        readings: dict[str, Reading] = {}
        inputs = list(self._inputs(changed, files[was_live], digests[was_live], readings))
        outcomes = draft.build(inputs)
        for outcome in outcomes:
            readings |= outcome.readings
        self._record(changed, readings, files[was_live])

        # A document lives on if its file was not read, or if it was met again in the file.
        read = {name for name in changed if not readings.get(name, Reading()).problem}
        untouched = _among(files, fingerprints(name for name in draft.rows if name not in read))
        lines = draft.column("line")
        lines[: len(files)] *= untouched
        self._keep_unchanged([seen for outcome in outcomes for seen in outcome.unchanged], lines)
        if inputs:
            self._check_ids(lines)

        id_hashes = draft.column("id_hash")
        gone = id_hashes[: len(files)][was_live & (lines[: len(files)] == DELETED)]
        new = id_hashes[len(files) :]
        updated = int(_among(new, gone).sum())
        total = int(np.count_nonzero(lines))
        draft.revise(lines)
        draft.compact(purge)
        skipped = survey.skipped + [
            Skipped(self._path(row.state), row.problem)
            for name, row in draft.rows.items()
            if row.problem and name in survey.files
        ]
        in_use = {row.state.source for row in draft.rows.values()}
        draft.sources = [s for s in draft.sources if s not in survey.needless or s.name in in_use]
        draft.commit()
        return Report(
            documents=total,
            added=len(new) - updated,
            updated=updated,
            removed=len(gone) - updated,
            unchanged=total - len(new),
            skipped=sorted(skipped),
            ignored=survey.ignored,
            unsupported=survey.unsupported,
            notes=draft.notes,
            location=str(draft.folder),
        )

    def _path(self, state: FileState) -> str:
        return self._sources[state.source].locate(state.path)

    def _inputs(
        self, names: list[str], files: Ints, digests: Ints, readings: dict[str, Reading]
    ) -> Iterable[Input]:
        keys = fingerprints(names)
        order = files.argsort() if names else np.empty(0, int)
        files, digests = files[order], digests[order]
        starts, stops = (
            files.searchsorted(keys).tolist(),
            files.searchsorted(keys, "right").tolist(),
        )
        for name, key, start, stop in zip(names, keys.tolist(), starts, stops, strict=True):
            state = self._survey.files[name]
            path, known = self._path(state), digests[start:stop] if start < stop else None
            item = FileInput(name, key, path, self._sources[state.source], 0, known)
            if kind := FORMATS.get(extension(path)):
                yield item._replace(effort=state.size * kind.effort + _OPENING_A_FILE)
                continue
            try:
                yield from [item._replace(effort=p.size, part=p) for p in split_collection(path)]
            except OSError as error:
                readings[name] = Reading(problem=unreachable(error.strerror), passing=True)

    def _record(self, names: list[str], readings: dict[str, Reading], files: Ints) -> None:
        rows = self._draft.rows
        had_documents = _among(fingerprints(names), files).tolist()
        for name, has_documents in zip(names, had_documents, strict=True):
            state, reading = self._survey.files[name], readings.get(name, Reading())
            if reading.problem and has_documents:
                # The row keeps its old size and time, so that a search says the file changed.
                old = rows[name].state if name in rows else state._replace(size=-1)
                state = state._replace(size=old.size, modified=old.modified, changed=_READ_AGAIN)
                rows[name] = FileRow(state, problem=f"{reading.problem} (its earlier text is kept)")
                continue
            rows[name] = FileRow(state, reading.content, reading.problem)
            if reading.passing or self._may_change_unseen(state):
                rows[name] = _to_read_again(rows[name])
            if reading.warning:
                self._draft.notes.append(f"{name}: {reading.warning}.")

    def _may_change_unseen(self, state: FileState) -> bool:
        """A second write within one tick of the file system's clock leaves the same times."""
        tick = 2_000_000_000 if state.modified % 1_000_000_000 == 0 else 10_000_000
        return abs(self._started - state.modified) < tick

    def _keep_unchanged(self, seen: list[tuple[int, int]], lines: Ints) -> None:
        if not seen:
            return
        digests, new_lines = np.array(seen, np.uint64).T
        stored = self._draft.column("digest")
        order = stored.argsort()
        numbers = order[stored[order].searchsorted(digests)]
        lines[numbers] = new_lines
        for twice in (lines[numbers] != new_lines).nonzero()[0][:1]:
            number = int(numbers[twice])
            raise self._repeated_id(number, int(new_lines[twice]), int(lines[number]))

    def _check_ids(self, lines: Ints) -> None:
        live = lines.nonzero()[0]
        hashes = self._draft.column("id_hash")[live]
        order = hashes.argsort()
        repeats = (hashes[order][1:] == hashes[order][:-1]).nonzero()[0]
        if not len(repeats):
            return
        files = self._draft.column("file")
        firsts, seconds = live[order[repeats]], live[order[repeats + 1]]
        for at in (files[firsts] == files[seconds]).nonzero()[0][:1]:
            raise self._repeated_id(
                int(firsts[at]), int(lines[firsts[at]]), int(lines[seconds[at]])
            )
        both = [self._sources[self._state_of(int(pair[0])).source] for pair in (firsts, seconds)]
        if both[0] == both[1]:
            raise InputError(
                f"Two files have the id {self._draft.document_id(int(firsts[0]))}. Rename one."
            )
        raise _SharedIdsError(max(both, key=self._draft.sources.index))

    def _state_of(self, number: int) -> FileState:
        rows = self._draft.rows
        place = int((fingerprints(rows) == self._draft.column("file")[number]).argmax())
        return list(rows.values())[place].state

    def _repeated_id(self, number: int, *lines: int) -> InputError:
        first, second = sorted(lines)
        return InputError(
            f"{self._path(self._state_of(number))}: line {first} and line {second} have the same "
            f"id, '{self._draft.document_id(number)}'. Give each record its own."
        )


def _to_read_again(row: FileRow) -> FileRow:
    return row._replace(state=row.state._replace(changed=_READ_AGAIN))


def _among(values: Ints, others: Ints) -> Flags:
    return locate(np.sort(others), values)[1]
