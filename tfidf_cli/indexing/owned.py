"""Records that exist only in the index. No refresh, repair or upgrade touches them."""

from collections.abc import Iterable

import numpy as np

from tfidf_cli.document import NO_FILE
from tfidf_cli.errors import InputError
from tfidf_cli.indexing.documents import record_document
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.records import Record
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import OWNED
from tfidf_cli.store.documents import DELETED


def put_records(
    transaction: Transaction, records: Iterable[Record], deleted: Iterable[str] = ()
) -> None:
    """Add records, in place of any with the same ids, and delete others. Then commit."""
    before = len(transaction.column("line"))
    transaction.write(record_document(record, OWNED.name, NO_FILE, OWNED) for record in records)
    lines, ids = transaction.column("line"), transaction.column("id_hash")
    is_owned = transaction.column("file") == NO_FILE

    superseded = np.isin(ids[:before], np.append(ids[before:], fingerprints(deleted)))
    lines[:before][superseded & is_owned[:before]] = DELETED
    live = lines.nonzero()[0]
    _, firsts, counts = np.unique(ids[live], return_index=True, return_counts=True)
    if (counts > 1).any():
        key = transaction.document_id(int(live[firsts[counts.argmax()]]))
        raise InputError(f"Two documents have the id '{key}'.", "Give each its own.")
    transaction.revise(lines)
    transaction.compact(purge=False)
    transaction.commit()
