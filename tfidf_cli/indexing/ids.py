"""Ids must be unique. That is known only once every worker has reported."""

from tfidf_cli.arrays import Ints
from tfidf_cli.document import NO_FILE
from tfidf_cli.errors import InputError
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source


class SharedIdsError(Exception):
    """Two sources hold the same id."""

    def __init__(self, later: Source) -> None:
        self.later = later


def check_ids(transaction: Transaction, lines: Ints) -> None:
    """`lines` has each document's line, and says which are deleted."""
    live = lines.nonzero()[0]
    hashes = transaction.column("id_hash")[live]
    order = hashes.argsort()
    repeats = (hashes[order][1:] == hashes[order][:-1]).nonzero()[0]
    if not len(repeats):
        return
    files = transaction.column("file")
    firsts, seconds = live[order[repeats]], live[order[repeats + 1]]
    in_one_file = files[firsts] == files[seconds]
    first, second = int(firsts[in_one_file.argmax()]), int(seconds[in_one_file.argmax()])
    if in_one_file.any():
        raise repeated_id(transaction, first, int(lines[first]), int(lines[second]))
    if NO_FILE in (files[first], files[second]):
        raise InputError(
            f"A record of the index already has the id '{transaction.document_id(first)}'.",
            "Delete that record, or give the new document another id.",
        )
    both = [_origin(transaction, number)[0] for number in (first, second)]
    if both[0] == both[1]:
        raise InputError(f"Two files have the id {transaction.document_id(first)}.", "Rename one.")
    raise SharedIdsError(max(both, key=transaction.sources.index))


def repeated_id(transaction: Transaction, number: int, *lines: int) -> InputError:
    first, second = sorted(lines)
    return InputError(
        f"{_origin(transaction, number)[1]}: line {first} and line {second} have the same id, "
        f"'{transaction.document_id(number)}'.",
        "Give each record its own.",
    )


def _origin(transaction: Transaction, number: int) -> tuple[Source, str]:
    """A document's source, and the path of its file."""
    place = int((fingerprints(transaction.rows) == transaction.column("file")[number]).argmax())
    state = list(transaction.rows.values())[place].state
    source = next(source for source in transaction.sources if source.name == state.source)
    return source, source.locate(state.path)
