"""What `index` and `remove` do to the sources, before the documents are made to match."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tfidf_cli.errors import Command, DamagedIndexError, InputError
from tfidf_cli.indexing import sources
from tfidf_cli.indexing.draft import Draft
from tfidf_cli.indexing.ids import SharedIdsError
from tfidf_cli.indexing.reconcile import Reconciliation
from tfidf_cli.indexing.survey import Survey
from tfidf_cli.readers.formats import COLLECTION, FORMATS
from tfidf_cli.results import Report
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source


def add(draft: Draft, paths: Sequence[str], changes: Mapping[str, Any]) -> Report:
    """Follow new paths, and refresh the sources that hold them. With no paths, refresh all."""
    known = {source.path: source for source in draft.sources}
    new = {path for path in paths if path not in known and not sources.around(path, known)}
    draft.sources = sources.register(
        draft.sources, paths or (known if changes else []), changes, draft.notes
    )

    while True:
        # A source and those inside it share the first part of their names.
        given = set(paths)
        tops = {_top(source.name) for source in draft.sources if not paths or source.path in given}
        survey = _survey(draft, [source for source in draft.sources if _top(source.name) in tops])
        filled = set(map(_top, survey.files)) if new else ()
        for source in draft.sources:
            if source.path in new and _top(source.name) not in filled:
                raise InputError(_nothing_to_index(source, survey))
        rows, segments = dict(draft.rows), dict(draft.segments)
        try:
            return Reconciliation(draft, survey).run()
        except SharedIdsError as error:
            draft.rows, draft.segments = rows, segments
            later: Source = error.args[0]
            word = os.path.splitext(later.name.rpartition("/")[2])[0].partition(":")[0]
            prefix = sources.unused_prefix(word, {s.prefix for s in draft.sources})
            draft.sources[draft.sources.index(later)] = later._replace(prefix=prefix)
            draft.notes.append(
                f"{later.path} repeats ids of another source, so its ids start with '{prefix}'."
            )
            paths = [*paths, later.path] if paths else []


def remove(draft: Draft, paths: Sequence[str]) -> Report:
    """Forget paths, and rebuild every segment whose postings still know of deleted text."""
    by_name = {source.name: source for source in draft.sources}
    by_path = {source.path: source for source in draft.sources}
    held = {
        by_name[row.state.source].locate(row.state.path): name for name, row in draft.rows.items()
    }
    for path in dict.fromkeys(paths):
        files = [path] if path in held else [file for file in held if sources.below(file, path)]
        outer = next(iter(sources.around(path, by_path)), None)
        is_source = any(sources.below(source, path) is not None for source in by_path)
        if not (files or is_source or (outer and _is_remembered(draft, outer, path))):
            raise InputError(
                f"{path} is not a file or folder in the index.",
                [Command("info"), " lists the sources."],
            )
        if outer and os.path.lexists(path):
            draft.notes.append(f"{path} stays out until you name it to 'tfidf index' again.")
        draft.sources = sources.forget(draft.sources, path)
        for file in files:
            draft.rows.pop(held[file], None)
    return Reconciliation(draft, _survey(draft, [])).run(purge=True)


def _is_remembered(draft: Draft, outer: Source, path: str) -> bool:
    """Whether a file that the table does not list still has documents, live or deleted."""
    return bool(fingerprints([sources.name_inside(outer, path)])[0] in draft.column("file"))


def _top(name: str) -> str:
    return name.partition("/")[0]


def _survey(draft: Draft, asked_for: list[Source]) -> Survey:
    is_damaged = draft.lost_rows or draft.lost_text
    survey = Survey(draft.sources if is_damaged else asked_for, str(draft.folder))
    if draft.lost_rows and survey.skipped:
        raise DamagedIndexError(
            f"The index's file table is damaged, and repairing it needs {survey.skipped[0].path}.",
            ["Bring that back, or drop it with ", Command("remove"), "."],
        )
    if not is_damaged:
        survey.out_of_reach |= {source.name for source in set(draft.sources).difference(asked_for)}
    return survey


def _nothing_to_index(source: Source, survey: Survey) -> str:
    if not os.access(source.path, os.R_OK | os.X_OK):
        return f"Cannot read {source.path}. Check its permissions."
    hint = ""
    if COLLECTION in survey.unsupported:
        hint = f" A {COLLECTION} collection is read only when you name the file itself."
    elif survey.ignored:
        hint = " Some were left out as hidden, or by .gitignore, --include or --exclude."
    return f"{source.path} has no files to index. Add some of these: {', '.join(FORMATS)}.{hint}"
