"""The methods of `Index` that say what it holds."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfidf_cli.api.handle import Handle
from tfidf_cli.results import Info, Skipped, SourceInfo
from tfidf_cli.store.catalog import OWNED, Settings
from tfidf_cli.store.postings import SYLLABLES
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.system.filesystem import from_here


class Inspecting(Handle):
    def records(self) -> Iterator[dict[str, Any]]:
        """Every record that `upsert` stored, in a form that `upsert` takes again."""
        from tfidf_cli.hits.whole import owned_records

        return owned_records(self._pool.snapshot())

    def has_changed(self, seconds: float = 0.5) -> bool | None:
        """Whether files have changed since they were indexed; None if time runs out."""
        from tfidf_cli.sources.freshness import has_changed

        return has_changed(self._pool.snapshot(), seconds)

    def info(self, check: bool = False) -> Info:
        """Describe the index. With `check`, verify every byte of it first."""
        from tfidf_cli.search.filters.fields import describe_fields
        from tfidf_cli.store import spares

        if check:
            self.close()  # what was verified earlier may have been damaged since
        with self._pool.lend() as searcher:
            if check:
                for file in searcher.snapshot.array_files():
                    file.verify()
                spares.check(self.path, searcher.snapshot.catalog)
            return _inventory(searcher.snapshot)._replace(fields=describe_fields(searcher.snapshot))

    def is_outdated(self) -> bool:
        """Whether an older version read some of its files, which `add` would now read better."""
        return self._pool.snapshot().files.has_older_readings()


def _inventory(snapshot: Snapshot) -> Info:
    sources = {source.name: source for source in snapshot.catalog.sources}
    files, numbers, file_of = snapshot.distinct_files
    held: Counter[str] = Counter()
    counts = np.bincount(file_of[snapshot.readable[numbers]], minlength=len(files))
    for file, count in zip(files, counts.tolist(), strict=True):
        held[file.row.state.source] += count
    if held[OWNED.name]:
        sources[OWNED.name] = OWNED._replace(settings=snapshot.catalog.owned or Settings())
    rows = list(snapshot.files.rows().values())
    if snapshot.is_restricted:  # a source's settings name files too
        rows = [file.row for file in files]
        sources = {
            name: source._replace(settings=Settings(), forgotten=())
            for name, source in sources.items()
            if name in held
        }
    return Info(
        location=str(snapshot.folder),
        format=snapshot.catalog.format,
        documents=int(snapshot.readable.sum()),
        syllables=int(snapshot.inverted.lengths(SYLLABLES)[snapshot.live].sum()),
        segments=len(snapshot.segments),
        bytes=sum(file.size for file in snapshot.array_files())
        + sum(path.stat().st_size for path in snapshot.spares() if path.exists()),
        sources=[
            SourceInfo(
                from_here(source.path),
                name,
                held[name],
                _options(source.settings),
                list(source.forgotten),
            )
            for name, source in sources.items()
        ],
        skipped=sorted(
            Skipped(from_here(sources[row.state.source].locate(row.state.path)), row.problem)
            for row in rows
            if row.is_skipped
        ),
    )


def _options(settings: Settings) -> list[str]:
    """A source's settings as the command-line options that would give them."""
    options = []
    for name, value in settings._asdict().items():
        flag = "--" + name.replace("_", "-")
        for argument in value if isinstance(value, tuple) else [value] * bool(value):
            options.append(flag if argument is True else f"{flag} {argument}")
    if settings.ocr is False:
        options.append("--no-ocr")
    if settings.field == ():
        options.append("--field ''")
    return options
