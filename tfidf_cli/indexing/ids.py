"""Checks that ids are unique, which can be known only once every worker has reported."""

import numpy as np

from tfidf_cli.arrays import Ints
from tfidf_cli.document import NO_FILE
from tfidf_cli.errors import InputError, TableError
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.formats import JSON_LINES, WORKBOOKS, extension
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source


class SharedIdsError(Exception):
    """Two sources hold the same id."""

    def __init__(self, later: Source) -> None:
        self.later = later


def check_ids(transaction: Transaction, lines: Ints) -> None:
    """Raise if two live documents share an id. `lines` has each one's line, or 0 if deleted."""
    live = lines.nonzero()[0]
    hashes, of_records = (transaction.column(name)[live] for name in ("id_hash", "record_hash"))
    if len(passages := (hashes != of_records).nonzero()[0]):
        # A record in passages also takes up its own id. Its passages share a file and a line.
        numbers = live[passages]
        origins = of_records[passages] + transaction.column("file")[numbers] + lines[numbers]
        firsts = passages[np.unique(origins, return_index=True)[1]]
        live, hashes = np.append(live, live[firsts]), np.append(hashes, of_records[firsts])
    order = hashes.argsort()
    repeats = (hashes[order][1:] == hashes[order][:-1]).nonzero()[0]
    if not len(repeats):
        return
    files = transaction.column("file")
    firsts, seconds = live[order[repeats]], live[order[repeats + 1]]
    in_one_file = files[firsts] == files[seconds]
    first, second = int(firsts[in_one_file.argmax()]), int(seconds[in_one_file.argmax()])
    if in_one_file.any() and files[first] != NO_FILE:
        raise repeated_id(transaction, first, int(lines[first]), int(lines[second]))
    if NO_FILE in (files[first], files[second]):
        other = second if files[first] == NO_FILE else first
        raise TableError(
            f"The id '{transaction.document_id(second)}' would belong both to a record that the "
            "index owns and to another document.",
            "Give one of them another id.",
            "" if files[other] == NO_FILE else _origin(transaction, other)[0].name,
        )
    both = [_origin(transaction, number)[0] for number in (first, second)]
    if both[0] == both[1]:
        raise InputError(f"Two files have the id {transaction.document_id(first)}.", "Rename one.")
    raise SharedIdsError(max(both, key=transaction.sources.index))


def repeated_id(transaction: Transaction, number: int, *lines: int) -> TableError:
    first, second = sorted(lines)
    source, path = _origin(transaction, number)
    unit = "line" if extension(path) in JSON_LINES else "row"
    is_workbook = extension(path) in WORKBOOKS
    return TableError(
        f"{path}: {unit} {first} and {unit} {second} have the same id, "
        f"'{transaction.document_id(number)}'.",
        "Give each record its own" + (", also across sheets." if is_workbook else "."),
        source.name,
    )


def _origin(transaction: Transaction, number: int) -> tuple[Source, str]:
    """A document's source, and the path of its file."""
    place = int((fingerprints(transaction.rows) == transaction.column("file")[number]).argmax())
    state = list(transaction.rows.values())[place].state
    source = next(source for source in transaction.sources if source.name == state.source)
    return source, source.locate(state.path)
