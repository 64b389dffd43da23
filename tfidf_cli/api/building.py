"""The methods of `Index` that change it."""

# Without this, `inspect.signature` would fail on the names that only a type checker imports.
from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from tfidf_cli.api.handle import Handle
from tfidf_cli.arguments import at_least_one, flat, optional
from tfidf_cli.errors import BusyError, NoIndexError, Option, TableError, TfidfError, UsageError
from tfidf_cli.options import Names, PathLike, Paths
from tfidf_cli.results import Report, Skipped, Upserted
from tfidf_cli.store.catalog import Source
from tfidf_cli.system.filesystem import from_here

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from tfidf_cli.indexing.remote import Cluster
    from tfidf_cli.indexing.transaction import Transaction


class Building(Handle):
    def add(
        self,
        *paths: Paths,
        jobs: int = 1,
        include: Names | None = None,
        exclude: Names | None = None,
        no_ignore: bool | None = None,
        encoding: str | None = None,
        passages: bool | None = None,
        passage_size: int | None = None,
        text_field: Names | None = None,
        title_field: str | None = None,
        id_field: str | None = None,
        field: Names | None = None,
        ocr: bool | None = None,
        synonyms: PathLike | None = None,
        repair: bool = False,
        ocr_jobs: int | None = None,
        executor: Executor | None = None,
        scheduler: str | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
        ocr_progress: Callable[[int, int], None] = lambda done, total: None,
        on_wait: Callable[[str], None] = lambda message: None,
    ) -> Report:
        """Add folders or files, and bring the index up to date with them.

        With no paths, refresh everything. Settings are remembered, and `None` keeps them.
        A table that cannot be read is a `TableError`, after all else has been updated.
        The work runs on an `executor`, or on the Dask cluster of a `scheduler`, if one is given.
        """
        from tfidf_cli.indexing import update
        from tfidf_cli.indexing.update import follow_synonyms
        from tfidf_cli.sources import followed as sources
        from tfidf_cli.sources.paths import PathResolver
        from tfidf_cli.system import machine

        changes = sources.setting_changes(
            include=optional(include),
            exclude=optional(exclude),
            no_ignore=no_ignore,
            encoding=encoding,
            passages=passages,
            passage_size=passage_size,
            text_field=optional(text_field),
            title_field=title_field,
            id_field=id_field,
            field=optional(field),
            ocr=ocr,
        )
        ocr_jobs = machine.cores() if ocr_jobs is None else at_least_one("ocr_jobs", ocr_jobs)
        given = flat(paths)
        targets = list(map(PathResolver().absolute, given))
        followed = {source.path for source in self._sources(required=not paths)}
        for path, target in zip(given, targets, strict=True):
            if target not in followed:
                sources.check_usable(path, target)
        with (
            _cluster(executor, scheduler, jobs) as cluster,
            self._updating(at_least_one("jobs", jobs), progress, on_wait, repair) as transaction,
        ):
            transaction.cluster = cluster
            follow_synonyms(transaction, None if synonyms is None else os.fspath(synonyms))
            try:
                return _from_here(update.add(transaction, targets, changes, ocr_jobs, ocr_progress))
            except TableError as error:
                error.report = error.report and _from_here(error.report)
                raise

    def remove(
        self, *paths: Paths, jobs: int = 1, on_wait: Callable[[str], None] = lambda message: None
    ) -> Report:
        """Forget folders or files, given by path or id, and erase their text from the index."""
        from tfidf_cli.indexing import update
        from tfidf_cli.sources import followed as sources

        targets = sources.resolve(flat(paths), self._sources(required=True))
        with self._updating(at_least_one("jobs", jobs), on_wait=on_wait) as transaction:
            return _from_here(update.remove(transaction, targets))

    def upsert(
        self,
        records: Any,
        *,
        id: str | None = None,
        text: Names | None = None,
        title: str | None = None,
        field: Names | None = None,
        passages: bool | None = None,
        passage_size: int | None = None,
        jobs: int = 1,
    ) -> Upserted:
        """Store records in the index, in place of any with the same ids. All are stored, or none.

        They are dicts or strings from any iterable, or the rows of a dataframe. `id`, `text` and
        `title` name their keys, if those are others. The rest become fields, or only those in
        `field`. `passages` and `passage_size` hold for these records and later ones.
        """
        from tfidf_cli.indexing import owned
        from tfidf_cli.readers.tables.columns import Columns
        from tfidf_cli.sources import followed as sources

        changes = sources.setting_changes(
            passages=passages, passage_size=passage_size, field=optional(field)
        )
        columns = Columns(optional(text) or (), title or "", id or "", changes.pop("field", None))
        with self._updating(at_least_one("jobs", jobs)) as transaction:
            return owned.upsert(transaction, records, columns, changes)

    def delete(self, ids: str | int | Iterable[str | int]) -> int:
        """Delete records that `upsert` stored. Returns how many of them there were."""
        from tfidf_cli.indexing import owned
        from tfidf_cli.readers.tables.columns import id_text

        given = ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        keys = list(map(id_text, given))
        self._sources(required=True)
        with self._updating(1) as transaction:
            return owned.delete(transaction, keys)

    def watch(
        self,
        jobs: int = 1,
        stop: threading.Event | None = None,
        on_error: Callable[[Exception], None] = lambda error: None,
    ) -> Iterator[Report]:
        """Keep the index up to date until `stop` is set, with a report of each change.

        An update that fails goes to `on_error`, and is tried again after the next change.
        """
        from tfidf_cli.sources.freshness import changes
        from tfidf_cli.store.spares import surviving_catalog

        def followed() -> list[str]:
            catalog, _ = surviving_catalog(self.path)
            paths = [source.path for source in catalog.sources]
            return list(filter(None, [*paths, catalog.synonyms.path]))

        skipped = None
        for _ in changes(followed, str(self.path), stop):
            report = self._refresh_patiently(jobs, on_error)
            if report is None:
                continue
            new = [file for file in report.skipped if file not in (skipped or ())]
            if report.added or report.updated or report.removed or (new and skipped is not None):
                newly_skipped = [file for file in report.newly_skipped if file in new]
                yield report._replace(newly_skipped=newly_skipped)
            skipped = set(report.skipped)

    def _refresh_patiently(self, jobs: int, on_error: Callable[[Exception], None]) -> Report | None:
        while True:
            try:
                return self.add(jobs=jobs)
            except BusyError:
                continue
            except (TfidfError, OSError) as error:
                on_error(error)
                return error.report if isinstance(error, TableError) else None

    def _sources(self, required: bool) -> Sequence[Source]:
        from tfidf_cli.store.spares import surviving_catalog

        try:
            catalog, _ = surviving_catalog(self.path)
        except NoIndexError:
            if required:
                raise
            return ()
        return catalog.sources

    @contextmanager
    def _updating(
        self,
        jobs: int,
        progress: Callable[[int, int], None] = lambda done, total: None,
        on_wait: Callable[[str], None] = lambda message: None,
        repair: bool = False,
    ) -> Iterator[Transaction]:
        from tfidf_cli.indexing.transaction import Transaction
        from tfidf_cli.store.writer import writing

        if self._read_only:
            raise UsageError(
                f"{self!r} is read-only.", ["Open it without ", Option("read_only"), "."]
            )
        if os.name == "nt" or repair:
            self.close()  # Windows deletes no mapped file, and a repair may replace any
        with (
            self._writers,
            writing(self.path, on_wait, verify=repair) as writer,
            closing(Transaction(writer, jobs, progress, repair)) as transaction,
        ):
            yield transaction
        if writer.restored:
            self.close()
        self._pool.pool.follow_commit()
        if writer.undeleted:
            transaction.notes.append(
                "Another program has the index open, so Windows keeps its old files, with any "
                "text that was removed. The next update after it closes deletes them."
            )


def _cluster(
    executor: Executor | None, scheduler: str | None, jobs: int
) -> AbstractContextManager[Cluster | None]:
    if executor is None and scheduler is None:
        return nullcontext()
    from tfidf_cli.indexing.remote import cluster_of, dask_cluster

    if executor is None:
        return dask_cluster(scheduler or "")
    if scheduler is not None:
        raise UsageError(
            [Option("executor"), " does not go with ", Option("scheduler"), "."], "Give one."
        )
    return nullcontext(cluster_of(executor, jobs))


def _from_here(report: Report) -> Report:
    skipped, newly_skipped = (
        [Skipped(from_here(path), why) for path, why in files]
        for files in (report.skipped, report.newly_skipped)
    )
    return report._replace(skipped=skipped, newly_skipped=newly_skipped)
