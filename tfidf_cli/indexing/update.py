"""What `index` and `remove` do to the sources, before the documents are made to match."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tfidf_cli.errors import DamagedIndexError, InputError
from tfidf_cli.indexing import sources
from tfidf_cli.indexing.draft import Draft
from tfidf_cli.indexing.ids import SharedIdsError
from tfidf_cli.indexing.reconcile import Reconciliation
from tfidf_cli.indexing.survey import Survey
from tfidf_cli.readers.formats import COLLECTION, FORMATS
from tfidf_cli.results import Report
from tfidf_cli.store.catalog import Source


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
            return Reconciliation(draft, survey).run()
        except SharedIdsError as error:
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
    return Reconciliation(draft, _survey(draft, [])).run(purge=True)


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
