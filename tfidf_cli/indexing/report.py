"""What an update did, from the index's documents before it and after."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tfidf_cli.arrays import Flags, among, join
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.formats import extension
from tfidf_cli.results import Change, Report, Skipped
from tfidf_cli.sources.scan import Scan
from tfidf_cli.store.documents import Documents
from tfidf_cli.store.file_table import NO_DOCUMENT

_FEW_CHANGES = 10  # few enough to name


class _Holdings:
    """The readable documents of some segments."""

    def __init__(self, segments: Iterable[Documents]) -> None:
        self._segments = held = list(segments)
        self.ids = join((docs.column("id_hash")[docs.readable] for docs in held), np.uint64)
        self.digests = join((docs.digests()[docs.readable] for docs in held), np.uint64)

    def named(self, chosen: Flags) -> list[str]:
        names, start = [], 0
        for segment in self._segments:
            rows = segment.readable.nonzero()[0]
            names += segment.ids.take(rows[chosen[start : start + len(rows)]])
            start += len(rows)
        return sorted(names)


class Reporter:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._before = _Holdings(transaction.segments.values())
        self._segments_before = set(transaction.segments)
        self._problems = {
            name: row.problem for name, row in transaction.rows.items() if row.problem
        }

    def report(self, scan: Scan) -> Report:
        transaction, before = self._transaction, self._before
        after = _Holdings(transaction.segments.values())
        if set(transaction.segments) == self._segments_before:
            is_added = is_updated = is_removed = np.zeros(len(after.ids), bool)
        else:
            is_added, is_removed = ~among(after.ids, before.ids), ~among(before.ids, after.ids)
            is_updated = ~is_added & ~among(after.digests, before.digests)
        kinds = {
            "added": (after, is_added),
            "updated": (after, is_updated),
            "removed": (before, is_removed),
        }
        added, updated, removed = (int(chosen.sum()) for _, chosen in kinds.values())
        changes = []
        if 0 < added + updated + removed <= _FEW_CHANGES:
            changes = [
                Change(kind, key)
                for kind, (held, chosen) in kinds.items()
                for key in held.named(chosen)
            ]

        sources = {source.name: source for source in transaction.sources}
        skipped, newly_skipped = list(scan.skipped), list(scan.skipped)
        unsupported = Counter(scan.unsupported)
        for name, row in transaction.rows.items():
            if row.problem == NO_DOCUMENT and name in scan.files:
                unsupported[extension(name)] += 1
            elif row.problem and name in scan.files:
                path = sources[row.state.source].locate(row.state.path)
                skipped.append(Skipped(path, row.problem))
                if row.problem != self._problems.get(name) and not row.waiting:
                    newly_skipped.append(skipped[-1])
        return Report(
            documents=len(after.ids),
            added=added,
            updated=updated,
            removed=removed,
            unchanged=len(after.ids) - added - updated,
            skipped=sorted(skipped),
            ignored=scan.ignored,
            unsupported=dict(unsupported.most_common()),
            notes=transaction.notes,
            location=str(transaction.folder),
            changes=changes,
            newly_skipped=sorted(newly_skipped),
            waiting=sum(bool(row.waiting) for row in transaction.rows.values()),
            fields={name: list(fields) for name, fields in transaction.fields.items()},
        )
