"""What `index` and `remove` do to the sources, before the documents are made to match."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from tfidf_cli import limits
from tfidf_cli.analysis.synonyms import parse_rules
from tfidf_cli.errors import (
    ChangedError,
    Command,
    DamagedIndexError,
    InputError,
    Option,
    TableError,
    UnreadableError,
    UsageError,
    on_command_line,
)
from tfidf_cli.indexing.ids import SharedIdsError
from tfidf_cli.indexing.pool import Progress
from tfidf_cli.indexing.reconcile import Reconciliation
from tfidf_cli.indexing.report import Reporter
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.encodings.decoding import in_unicode, read_bytes, to_utf8
from tfidf_cli.readers.formats import COLLECTIONS, FORMATS
from tfidf_cli.results import Report
from tfidf_cli.sources import followed as sources
from tfidf_cli.sources.paths import PathResolver, folders_above
from tfidf_cli.sources.scan import Scan, is_unplugged
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source, SourceKind, Synonyms
from tfidf_cli.system.filesystem import is_absent

_RETRIES = 2
_FEW_PATHS = 10


def add(
    transaction: Transaction,
    paths: Sequence[str],
    changes: Mapping[str, Any],
    ocr_threads: int,
    ocr_progress: Progress,
) -> Report:
    """Follow new paths, and refresh the sources that hold them. With no paths, refresh all.

    A table that cannot be read holds nothing else up. Its error is raised after the commit.
    """
    reporter = Reporter(transaction)
    scan, broken = _refresh(transaction, paths, changes)
    if any(row.waiting for row in transaction.rows.values()):
        from tfidf_cli.indexing.recognition import recognise_waiting

        recognise_waiting(transaction, scan, ocr_threads, ocr_progress)
    if not broken:
        return reporter.report(scan)
    first, *others = broken
    transaction.notes += [error.message(on_command_line) for error in others]
    first.report = reporter.report(scan)
    raise first


def _refresh(
    transaction: Transaction, paths: Sequence[str], changes: Mapping[str, Any]
) -> tuple[Scan, list[TableError]]:
    _resolve_sources(transaction)
    transaction.sources = sources.follow_renames(
        transaction.sources, paths, transaction.rows.values(), transaction.notes
    )
    known = {source.path: source for source in transaction.sources}
    new = {path for path in paths if path not in known and not sources.around(path, known)}
    sources.check_has_tables(paths or known, changes)
    transaction.sources = sources.register(
        transaction.sources, paths or (known if changes else []), changes, transaction.notes
    )

    given = set(paths)
    named = (source for source in transaction.sources if not paths or source.path in given)
    if any(source.settings.ocr for source in named):
        _require_tesseract(transaction)

    retries, broken = _RETRIES, dict[str, TableError]()
    while True:
        given = set(paths)
        tops = {source.top for source in transaction.sources if not paths or source.path in given}
        scan = _scan(transaction, [source for source in transaction.sources if source.top in tops])
        for name in broken:
            scan.leave_alone(name)
        filled = {name.partition("/")[0] for name in scan.files} if new else ()
        for source in transaction.sources:
            if source.path in new and source.top not in filled:
                raise _nothing_to_index(source, scan)
        rows, segments = dict(transaction.rows), dict(transaction.segments)
        try:
            Reconciliation(transaction, scan).run(purge=transaction.is_repair)
            return scan, list(broken.values())
        except InputError as error:
            transaction.rows, transaction.segments = rows, segments
            # What looks malformed may be a collection that was being saved.
            if retries and (
                isinstance(error, ChangedError) or scan.has_table_changed(transaction.sources)
            ):
                retries -= 1
            elif isinstance(error, TableError) and _can_go_on(transaction, scan, error.table):
                broken[error.table] = error
                transaction.fields.pop(error.table, None)
                transaction.sources = _with_table_as(known, error.table, transaction.sources)
            else:
                raise
        except SharedIdsError as error:
            transaction.rows, transaction.segments = rows, segments
            later = error.later
            word = os.path.splitext(later.name.rpartition("/")[2])[0].partition(":")[0]
            prefix = sources.unused_prefix(word, {source.prefix for source in transaction.sources})
            transaction.sources[transaction.sources.index(later)] = later._replace(prefix=prefix)
            transaction.notes.append(
                f"{later.path} repeats ids of another source, so its ids start with '{prefix}'."
            )
            paths = [*paths, later.path] if paths else []


def _can_go_on(transaction: Transaction, scan: Scan, table: str) -> bool:
    """Whether anything but a broken table is left to update."""
    tables = {source.name for source in transaction.sources if source.kind is SourceKind.TABLE}
    others = (transaction.rows.keys() | scan.files.keys()) - {table}
    is_damaged = transaction.lost_rows or transaction.lost_text  # then every source is needed
    return table in tables and table in scan.files and bool(others) and not is_damaged


def _with_table_as(before: Mapping[str, Source], table: str, now: list[Source]) -> list[Source]:
    """The sources, with one of them back at its earlier settings, or gone if it is new."""
    return [
        before[source.path]._replace(name=table) if source.name == table else source
        for source in now
        if source.name != table or source.path in before
    ]


def remove(transaction: Transaction, paths: Sequence[str]) -> Report:
    """Forget paths, and rebuild every segment whose postings still know of deleted text."""
    reporter = Reporter(transaction)
    _resolve_sources(transaction)
    by_name = {source.name: source for source in transaction.sources}
    by_path = {source.path: source for source in transaction.sources}
    paths_by_name = {
        name: by_name[row.state.source].locate(row.state.path)
        for name, row in transaction.rows.items()
    }
    held = set(paths_by_name.values())
    known = held | by_path.keys()
    known |= {
        above
        for folder in set(map(os.path.dirname, known))
        for above in (folder, *folders_above(folder))
    }
    is_missing = cache(lambda top: is_unplugged(by_name[top], str(transaction.folder)))
    once_held = cache(lambda: set(transaction.column("file").tolist()))
    removed, lasting = set(), []
    for path in dict.fromkeys(paths):
        outer = next(iter(sources.around(path, by_path)), None)
        if outer and path not in held:  # it may be another spelling of a file's name
            path = paths_by_name.get(sources.name_inside(outer, path), path)
        # A file that the table does not list may still have documents, live or deleted.
        if path not in known and not (
            outer and int(fingerprints([sources.name_inside(outer, path)])[0]) in once_held()
        ):
            hint = " lists the sources. To remove a record, delete it from its table."
            cause = f"{path} is not a file or folder in the index."
            raise InputError(cause, [Command("info"), hint])
        removed.add(path)
        if outer and (not is_absent(path) or is_missing(outer.top)):
            lasting.append(path)

    transaction.notes += [
        f"{path} stays out until you name it to 'tfidf index' again."
        for path in lasting[:_FEW_PATHS]
    ]
    if len(lasting) > _FEW_PATHS:
        transaction.notes.append(f"So do {len(lasting) - _FEW_PATHS:,} more.")
    transaction.sources = sources.forget(transaction.sources, removed, lasting)
    is_in_removed = cache(lambda folder: not removed.isdisjoint([folder, *folders_above(folder)]))
    for name, path in paths_by_name.items():
        if path in removed or is_in_removed(os.path.dirname(path)):
            del transaction.rows[name]
    scan = _scan(transaction, [])
    Reconciliation(transaction, scan).run(purge=True)
    return reporter.report(scan)


def _resolve_sources(transaction: Transaction) -> None:
    """Resolve the sources' paths again: one may now lie behind a link, or be spelled otherwise."""
    resolver = PathResolver()
    transaction.sources = [
        source._replace(path=resolver.absolute(source.path)) for source in transaction.sources
    ]


def _require_tesseract(transaction: Transaction) -> None:
    from tfidf_cli.indexing.recognition import has_tesseract
    from tfidf_cli.readers.pdf import ocr

    if not has_tesseract(transaction):
        raise UsageError(
            [Option("ocr", True), " needs Tesseract with Vietnamese, which is not installed."],
            [f"To get it, {ocr.how_to_install()}. To go without, give ", Option("ocr", False), "."],
        )


def _scan(transaction: Transaction, refreshed: list[Source]) -> Scan:
    is_damaged = transaction.lost_rows or transaction.lost_text
    scan = Scan(transaction.sources if is_damaged else refreshed, str(transaction.folder))
    if transaction.lost_rows and scan.skipped:
        raise DamagedIndexError(
            f"The index's file table is damaged, and repairing it needs {scan.skipped[0].path}.",
            ["Bring that back, or drop it with ", Command("remove"), "."],
        )
    if not is_damaged:
        scan.out_of_reach |= {
            source.name for source in set(transaction.sources).difference(refreshed)
        }
    return scan


def _nothing_to_index(source: Source, scan: Scan) -> InputError:
    if not os.access(source.path, os.R_OK | os.X_OK):
        return InputError(f"Cannot read {source.path}.", "Check its permissions.")
    hint = ""
    if found := [ending for ending in COLLECTIONS if ending in scan.unsupported]:
        hint = f" A {found[0]} collection is read only when you name the file itself."
    elif scan.ignored:
        hint = " Some were left out as hidden, or by .gitignore, --include or --exclude."
    return InputError(
        f"{source.path} has no files to index.", f"Add some of these: {', '.join(FORMATS)}.{hint}"
    )


def follow_synonyms(transaction: Transaction, given: str | None) -> None:
    """Read the file that was given, or else the remembered one again. `""` forgets it."""
    path = transaction.synonyms.path if given is None else given and os.path.abspath(given)
    if not path:
        transaction.synonyms = Synonyms()
        return
    try:
        data = read_bytes(path)
        if len(data) > limits.SYNONYM_BYTES:
            limit = limits.SYNONYM_BYTES // limits.MB
            raise UnreadableError(f"it is over the limit of {limit} MB", "shorten it")
        text = in_unicode(to_utf8(data), None).decode()
    except UnreadableError as error:
        raise error.of(path) from None
    except OSError as error:
        cause = f"Cannot read the synonyms in {path}: {error.strerror}."
        if given:
            raise InputError(cause, ["Give ", Option("synonyms"), " a text file."]) from None
        transaction.notes.append(f"{cause} Those that were read last still apply.")
        return
    transaction.synonyms = Synonyms(path, parse_rules(text, path))
