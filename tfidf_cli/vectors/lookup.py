"""Documents that the user names by id or path, and the search for others like them."""

import os
import unicodedata
from collections.abc import Sequence

import numpy as np

from tfidf_cli.arrays import Flags, Ints
from tfidf_cli.errors import InputError, UnreadableError
from tfidf_cli.hits.hits import hits
from tfidf_cli.query.parser import document_query
from tfidf_cli.results import Hit
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.store.catalog import SourceKind
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.analyzer import Terms


def numbers_of(snapshot: Snapshot, names: Sequence[str]) -> list[int]:
    numbers = []
    for name in names:
        found = _find(snapshot, name)
        if not found:
            raise _unknown(snapshot, name)
        numbers += found
    return numbers


def in_source_order(snapshot: Snapshot) -> Ints:
    """The readable documents by file name and line, whatever updates made the index."""
    files, numbers, file_of = snapshot.distinct_files
    file_ranks = np.argsort(sorted(range(len(files)), key=lambda at: files[at].name))
    ordered: Ints = numbers[np.lexsort((snapshot.column("line")[numbers], file_ranks[file_of]))]
    return ordered[snapshot.readable[ordered]]


def text_of(searcher: Searcher, name: str, encoding: str | None) -> tuple[Terms, list[int]]:
    """The terms of a document, or of a file outside the index; and its documents, if any."""
    numbers = _find(searcher.snapshot, name)
    if numbers:
        text = b"\n\n".join(document.body for document in searcher.snapshot.documents(numbers))
    elif os.path.lexists(name):
        text = _read(name, encoding)
    else:
        raise _unknown(searcher.snapshot, name)
    return searcher.matcher.analyzer.terms([text])[0], numbers


def similar(
    searcher: Searcher,
    name: str,
    variant: Variant,
    scope: Flags | None,
    k: int,
    encoding: str | None,
) -> list[Hit]:
    terms, own = text_of(searcher, name, encoding)
    others = searcher.snapshot.readable & (True if scope is None else scope)
    others[own] = False
    unboosted = variant._replace(terms=variant.terms._replace(question_boost=1.0))
    (request,) = searcher.prepare([document_query(terms)], unboosted, others)
    found = hits(searcher, request, searcher.rank([request], k)[0])
    return [hit._replace(missing=[]) for hit in found]  # it would be most of a document


def _find(snapshot: Snapshot, name: str) -> list[int]:
    """A file that is indexed in passages stands for all of them."""
    for form in (name, unicodedata.normalize("NFC", name)):
        if (number := snapshot.number_of(form)) is not None:
            return [number]
    files, numbers, file_of = snapshot.distinct_files
    path = os.path.realpath(name)
    for place, file in enumerate(files):
        if path == file.path or name == file.name:
            if file.source.kind is not SourceKind.FILES:
                raise InputError(f"{name} is a collection.", "Name one of its records by its id.")
            own = numbers[file_of == place]
            return list(own[snapshot.column("line")[own].argsort()].tolist())
    return []


def _read(path: str, encoding: str | None) -> bytes:
    from tfidf_cli.readers.decoding import check_encoding
    from tfidf_cli.readers.formats import read_text_of
    from tfidf_cli.system.isolation import Helper

    encoding = check_encoding(encoding) if encoding else None
    try:
        with Helper() as helper:
            return read_text_of(helper, path, encoding)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}.", "Name a readable file."
        ) from None
    except UnreadableError as error:
        raise error.of(path) from None


def _unknown(snapshot: Snapshot, name: str) -> InputError:
    ids = snapshot.ids(snapshot.live.nonzero()[0][:100_000])
    alike = [key for key in ids if name.lower() in key.lower()][:3]
    hint = (
        f"Did you mean {' or '.join(alike)}?"
        if alike
        else f"Ids look like {min(ids, default='this')}."
    )
    return InputError(f"No document in the index has the id or path '{name}'.", hint)
