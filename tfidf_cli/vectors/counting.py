"""Texts to a sparse table of counts, through the analyzer and with no index."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tfidf_cli.arrays import Ints, batched, join, owners, run_bounds, sizes_of
from tfidf_cli.query.families import Family
from tfidf_cli.store.postings import Field
from tfidf_cli.text.analyzer import Analyzer, sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES, Chunks, IdLists, encode
from tfidf_cli.text.model import Model

_ID_BITS = 31


class TermCounts(NamedTuple):
    """`counts[text, term]` is how often `terms[term]` occurs. Stop words have no column."""

    counts: sparse.csr_matrix
    terms: list[str]


def count_terms(texts: Iterable[str], family: Family, model: Model) -> TermCounts:
    analyzer, text_count = Analyzer(model), 0
    rows, keys, counts = list[Ints](), list[Ints](), list[Ints]()
    numbered = (
        (at, block) for at, text in enumerate(texts) for block in sentence_blocks(encode(text))
    )
    for batch in batched(numbered, lambda own: len(own[1]), BLOCK_BYTES):
        numbers, blocks = zip(*batch, strict=True)
        chunks, text_count = analyzer.chunks(blocks, peels=True), numbers[-1] + 1
        for field in family.fields:
            ids, bounds = _occurrences(analyzer, chunks, field)
            # With a block's own numbering, a text and a term fit one integer, and sorting counts.
            distinct, ids = np.unique(ids, return_inverse=True) if field.of_pairs else (None, ids)
            entries = np.sort(np.array(numbers)[owners(bounds)] << _ID_BITS | ids)
            runs = run_bounds(entries)
            own_rows, own_ids = np.divmod(entries[runs[:-1]], 1 << _ID_BITS)
            rows.append(own_rows.astype(np.int32))
            keys.append(own_ids if distinct is None else distinct[own_ids])
            counts.append(sizes_of(runs).astype(np.int32))

    distinct, columns = np.unique(join(keys, np.int64), return_inverse=True)
    firsts, seconds = (half.tolist() for half in np.divmod(distinct, 1 << _ID_BITS))
    strings = analyzer.strings
    terms = [
        f"{strings[a]} {strings[b]}" if a else strings[b]
        for a, b in zip(firsts, seconds, strict=True)
    ]
    table = sparse.csr_matrix(
        (join(counts, np.int32), (join(rows, np.int32), columns)), (text_count, len(terms))
    )
    if not family.stop_words:
        return TermCounts(table, terms)
    kept = [column for column, term in enumerate(terms) if not family.stops(term)]
    return TermCounts(table[:, kept], [terms[column] for column in kept])


def _occurrences(analyzer: Analyzer, chunks: Chunks, field: Field) -> IdLists:
    """A pair's id has both of its syllables'. No syllable has the id 0."""
    if field.unit == "word":
        return analyzer.words(chunks)
    ids, bounds, paired, *_ = analyzer.syllables(chunks)
    if field.of_pairs:
        return IdLists(ids << _ID_BITS | np.roll(ids, -1), bounds).keep(paired.nonzero()[0])
    return IdLists(ids, bounds)
