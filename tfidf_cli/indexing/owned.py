"""Records that exist only in the index. No refresh, repair or upgrade touches them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tfidf_cli.arrays import Flags, among
from tfidf_cli.document import NO_FILE
from tfidf_cli.errors import REPAIR, DamagedIndexError, InputError
from tfidf_cli.indexing.ids import check_ids
from tfidf_cli.indexing.jobs import FileInput, columns_of
from tfidf_cli.indexing.spool import spool
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.tables.columns import Columns, Record
from tfidf_cli.readers.tables.objects import records_of
from tfidf_cli.results import Upserted
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import OWNED, Settings
from tfidf_cli.store.documents import DELETED


def upsert(
    transaction: Transaction, data: Any, columns: Columns, changes: Mapping[str, Any]
) -> Upserted:
    _check_whole(transaction)
    before, rows_by_id = transaction.owned or Settings(), dict[str, int]()
    transaction.owned = before._replace(
        text_field=tuple(columns.text) or before.text_field,
        title_field=columns.title or before.title_field,
        id_field=columns.id or before.id_field,
        **changes,
    )
    records = records_of(data, columns, columns_of(before), rows_by_id)
    parts = spool(_with_passages_settled(transaction, records, bool(changes)), transaction.folder)
    source = OWNED._replace(settings=transaction.owned)
    replaced, updated = _owned_with(transaction, list(rows_by_id))
    table = partial(FileInput, OWNED.name, NO_FILE, "", source, known=None, known_content=0)
    transaction.build([table(size=part.size, effort=part.size, part=part) for part in parts])
    _commit_without(transaction, replaced)
    return Upserted(list(rows_by_id), len(rows_by_id) - updated, updated)


def _with_passages_settled(
    transaction: Transaction, records: Iterable[Record], is_chosen: bool
) -> Iterator[Record]:
    """The records, cut as in the backup that they come from, unless the caller chose passages."""
    for record in records:
        if record.passage_size and not is_chosen and transaction.owned:
            transaction.owned = transaction.owned._replace(
                passages=True, passage_size=record.passage_size
            )
        yield record._replace(passage_starts=()) if is_chosen else record


def delete(transaction: Transaction, ids: Sequence[str]) -> int:
    _check_whole(transaction)
    deleted, count = _owned_with(transaction, ids)
    _commit_without(transaction, deleted)
    return count


def _check_whole(transaction: Transaction) -> None:
    if transaction.lost_rows or transaction.lost_text:
        raise DamagedIndexError(f"The index at {transaction.folder} is damaged.", REPAIR)


def _owned_with(transaction: Transaction, ids: Sequence[str]) -> tuple[Flags, int]:
    """The documents of the records with some ids, and how many records those are."""
    wanted, is_live = fingerprints(ids), transaction.column("line") != DELETED
    hashes, is_owned = transaction.column("record_hash"), transaction.column("file") == NO_FILE
    is_named = is_live & among(hashes, wanted)
    is_passage = is_live & ~is_named & among(transaction.column("id_hash"), wanted)
    for number in (is_passage | (is_named & ~is_owned)).nonzero()[0][:1].tolist():
        key = transaction.document_id(number)
        if is_owned[number]:
            raise InputError(
                f"One of the ids is that of a passage of '{key}'.", "Give the record's own id."
            )
        raise InputError(
            f"The id '{key}' belongs to a document from a file, and not to a record of the index.",
            "Change that file, or use another id.",
        )
    return is_named, len(np.unique(hashes[is_named]))


def _commit_without(transaction: Transaction, deleted: Flags) -> None:
    lines = transaction.column("line")
    lines[: len(deleted)][deleted] = DELETED
    if len(lines) > len(deleted):
        check_ids(transaction, lines)
    transaction.revise(lines, lazily=True)
    transaction.compact(purge=False)
    transaction.commit()
