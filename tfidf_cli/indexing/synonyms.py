"""The user's synonyms. The index keeps a copy of their rules, so no search needs the file."""

import os

from tfidf_cli import limits
from tfidf_cli.errors import InputError, Option, UnreadableError
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.decoding import in_unicode, read_bytes, to_utf8
from tfidf_cli.store.catalog import Synonyms
from tfidf_cli.text.synonyms import parse_rules


def follow_synonyms(transaction: Transaction, given: str | None) -> None:
    """Read the file that was given, or else the remembered one again. `""` forgets it."""
    path = transaction.synonyms.path if given is None else given and os.path.abspath(given)
    if not path:
        transaction.synonyms = Synonyms()
        return
    try:
        data = read_bytes(path)
        if len(data) > limits.SYNONYM_BYTES:
            limit = limits.SYNONYM_BYTES // limits.MB
            raise UnreadableError(f"it is over the limit of {limit} MB", "shorten it")
        text = in_unicode(to_utf8(data), None).decode()
    except UnreadableError as error:
        raise error.of(path) from None
    except OSError as error:
        cause = f"Cannot read the synonyms in {path}: {error.strerror}."
        if given:
            raise InputError(cause, ["Give ", Option("synonyms"), " a text file."]) from None
        transaction.notes.append(f"{cause} Those that were read last still apply.")
        return
    transaction.synonyms = Synonyms(path, parse_rules(text, path))
