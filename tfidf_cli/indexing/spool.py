"""Records on their way to the workers, in a file so that memory need not hold them."""

import marshal
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.arrays import batched
from tfidf_cli.readers.tables.columns import Record
from tfidf_cli.store.arrayfile import write_private
from tfidf_cli.store.file_names import new_name

_PART_CHARACTERS = limits.MB // 2
_PER_RECORD = 100


class Spooled(NamedTuple):
    path: Path
    start: int
    size: int

    def read(self) -> Iterator[Record]:
        with self.path.open("rb") as file:
            file.seek(self.start)
            return map(Record._make, marshal.loads(file.read(self.size)))


def spool(records: Iterable[Record], folder: Path) -> list[Spooled]:
    """Write records to a temporary file, in parts. The next sweep of the index deletes it."""
    path, parts = folder / new_name("new"), list[Spooled]()

    def dumped() -> Iterator[bytes]:
        start = 0
        for batch in batched(records, _size, _PART_CHARACTERS):
            yield (data := marshal.dumps(list(map(tuple, batch))))
            parts.append(Spooled(path, start, len(data)))
            start += len(data)

    write_private(path, dumped(), durable=False)
    return parts


def _size(record: Record) -> int:
    return len(record.text) + _PER_RECORD * (1 + len(record.fields))
