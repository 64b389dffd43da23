"""The text of a document or of any file, and the search for others like it."""

import os

import numpy as np

from tfidf_cli.analysis.analyzer import Terms
from tfidf_cli.analysis.segmenter.chunks import encode
from tfidf_cli.arrays import Flags, Ints
from tfidf_cli.errors import InputError, UnreadableError
from tfidf_cli.hits.hits import Hits, hits
from tfidf_cli.hits.whole import joined
from tfidf_cli.query.parser import document_query
from tfidf_cli.search.named_documents import find, unknown
from tfidf_cli.search.plan import plain_plan
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.store.snapshot import Snapshot


def in_source_order(snapshot: Snapshot) -> Ints:
    """The readable documents by file name and line, whatever updates made the index."""
    files, numbers, file_of = snapshot.distinct_files
    file_ranks = np.argsort(sorted(range(len(files)), key=lambda at: files[at].name))
    keys = [snapshot.column("line")[numbers], file_ranks[file_of]]
    # Records that the index owns, and passages, share lines.
    places = keys[1].astype(np.uint64) << np.uint64(32) | keys[0]
    if len(np.unique(places)) < len(places):
        keys.insert(0, np.array(snapshot.ids(numbers), object).argsort().argsort())
    ordered: Ints = numbers[np.lexsort(keys)]
    return ordered[snapshot.readable[ordered]]


def text_of(
    searcher: Searcher, name: str, encoding: str | None, scope: Flags | None
) -> tuple[Terms, list[int]]:
    """The terms of a document or of a file outside the index, and its document numbers, if any."""
    numbers = find(searcher.snapshot, name)
    if numbers:
        documents = searcher.snapshot.documents(numbers)
        text = (joined(documents) if len(documents) > 1 else documents[0]).body
    elif not searcher.snapshot.is_restricted and os.path.lexists(name):  # it may be a hidden one
        text = _read(name, encoding)
    else:
        raise unknown(searcher.snapshot, name, scope)
    return searcher.analyzer.terms([text])[0], numbers


def terms_of(searcher: Searcher, text: str) -> Terms:
    return searcher.analyzer.terms([encode(text)])[0]


def similar(
    searcher: Searcher,
    terms: Terms,
    excluded: list[int],
    variant: Variant,
    scope: Flags | None,
    k: int,
) -> Hits:
    """The documents most like a text, leaving out the `excluded` ones that it came from."""
    others = searcher.snapshot.readable & (True if scope is None else scope)
    others[excluded] = False
    unboosted = variant._replace(terms=variant.terms._replace(question_boost=1.0))
    (request,) = searcher.prepare([document_query(terms)], unboosted, others)
    plan = plain_plan(variant, k)
    found = hits(searcher, request, searcher.rank(request, k), plan)
    return Hits(hit._replace(missing=[]) for hit in found)  # that would list most of the text


def _read(path: str, encoding: str | None) -> bytes:
    from tfidf_cli.readers.encodings.decoding import check_encoding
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
