"""Ranked documents dressed as hits: breakdown, snippet, path and freshness."""

import os
from collections.abc import Sequence

import numpy as np

from tfidf_cli.arrays import Flags
from tfidf_cli.hits.breakdown import Breakdown, breakdown_of
from tfidf_cli.hits.snippets import excerpts
from tfidf_cli.results import Hit
from tfidf_cli.search.matching import Pattern
from tfidf_cli.search.searcher import Ranked, Request, Searcher
from tfidf_cli.store.moves import is_unchanged
from tfidf_cli.store.postings import PAIRS, SYLLABLES
from tfidf_cli.store.snapshot import Located
from tfidf_cli.system.filesystem import from_here
from tfidf_cli.text.analyzer import SYLLABLE

_MOST_PATTERNS = 60  # a whole document as a query is shown by its heaviest terms
_PAIR_WORTH = 3  # a pair in a snippet shows more than either of its syllables


def hits(searcher: Searcher, request: Request, ranking: Sequence[Ranked]) -> list[Hit]:
    if not ranking:
        return []
    numbers = np.array([entry.number for entry in ranking])
    documents = searcher.snapshot.documents(numbers)
    files = searcher.snapshot.locate([document.file for document in documents])
    states = {file.path: (from_here(file.path), _staleness(file)) for file in set(files)}
    breakdown = breakdown_of(request, numbers)

    weights, held = _patterns(request, breakdown, len(numbers))
    attainable = sum(
        (weights[pattern] * held[pattern] for pattern in weights), np.zeros(len(numbers))
    )
    shown = excerpts(searcher.matcher, documents, weights, attainable.tolist())
    return [
        Hit(
            rank=column + 1,
            id=entry.id,
            path=states[file.path][0],
            title=document.title or document.id,
            score=entry.score,
            terms=breakdown.terms(column, forms),
            missing=breakdown.missing(column),
            snippet=snippet,
            page=snippet.page,
            stale=states[file.path][1],
        )
        for column, (entry, document, file, (snippet, forms)) in enumerate(
            zip(ranking, documents, files, shown, strict=True)
        )
    ]


def _patterns(
    request: Request, breakdown: Breakdown, count: int
) -> tuple[dict[Pattern, float], dict[Pattern, Flags]]:
    """What to look for in the text: each pattern's weight, and the hits that hold it."""
    found: list[tuple[float, Pattern, Flags]] = []
    for family, (counts, _) in zip(request.weighted, breakdown.by_family, strict=True):
        kind = family.scorer.family
        if request.variant.terms.is_blend and kind.fields[0] not in (SYLLABLES, PAIRS):
            continue
        weights = np.array([term.scale for term in family.terms]) * family.weights
        if kind.fields == (PAIRS,):
            weights *= _PAIR_WORTH
        held = counts > 0
        shown = np.flatnonzero(held.any(axis=1))
        for row in shown[(-weights[shown]).argsort(kind="stable")[:_MOST_PATTERNS]].tolist():
            text = family.terms[row].text
            syllables = tuple(SYLLABLE.findall(text))
            adjacent = text.replace("_", "").replace(" ", "").isalnum()
            pattern = Pattern(syllables, (adjacent,) * len(syllables), kind.folds_accents)
            # A term that scores nothing still deserves a snippet.
            found.append((float(weights[row]) + 1e-4, pattern, held[row]))
    everything = sum(weight for weight, _, _ in found) + 1
    for phrase in request.filter.required if request.filter else ():
        found.append((everything / 2, phrase, np.ones(count, bool)))
    return {pattern: weight for weight, pattern, _ in found}, {p: held for _, p, held in found}


def _staleness(file: Located) -> str | None:
    try:
        if not is_unchanged(file.path, file.row):
            return "changed"
    except (FileNotFoundError, NotADirectoryError):
        return "gone"
    except OSError:
        return "unreadable"
    return "unreadable" if file.row.problem or not os.access(file.path, os.R_OK) else None
