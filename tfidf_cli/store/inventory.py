"""What an index holds, for `info`."""

from collections import Counter

import numpy as np

from tfidf_cli.results import Info, Skipped, SourceInfo
from tfidf_cli.store.catalog import OWNED, Settings
from tfidf_cli.store.postings import SYLLABLES
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.system.filesystem import from_here


def inventory(snapshot: Snapshot) -> Info:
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
            SourceInfo(from_here(s.path), name, held[name], _options(s.settings), list(s.forgotten))
            for name, s in sources.items()
        ],
        skipped=sorted(
            Skipped(from_here(sources[row.state.source].locate(row.state.path)), row.problem)
            for row in rows
            if row.is_skipped
        ),
    )


def _options(settings: Settings) -> list[str]:
    options = []
    for name, value in settings._asdict().items():
        flag = "--" + name.replace("_", "-")
        for each in value if isinstance(value, tuple) else [value] * bool(value):
            options.append(flag if each is True else f"{flag} {each}")
    if settings.ocr is False:
        options.append("--no-ocr")
    if settings.field == ():
        options.append("--field ''")
    return options
