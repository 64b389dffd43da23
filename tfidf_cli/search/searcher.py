"""Ranks the documents of one snapshot."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, join
from tfidf_cli.errors import Command, DamagedIndexError, StalePostingsError, UsageError
from tfidf_cli.query.compounds import with_known_words
from tfidf_cli.query.families import Family
from tfidf_cli.query.syntax import parse
from tfidf_cli.search import topk
from tfidf_cli.search.filters import Filter, in_scope
from tfidf_cli.search.matching import Matcher, Pattern
from tfidf_cli.search.scorer import Scorer, WeightedQuery
from tfidf_cli.store.catalog import no_index, read_catalog_bytes
from tfidf_cli.store.moves import open_catalog
from tfidf_cli.store.postings import WORDS
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text import analyzer
from tfidf_cli.text.analyzer import Analyzer, Terms
from tfidf_cli.text.chunks import MAX_REMEMBERED, encode
from tfidf_cli.text.model import load_model
from tfidf_cli.text.questions import fillers
from tfidf_cli.text.spelling import has_accents
from tfidf_cli.weighting.schemes import Scheme

_MOST_SCORERS = 12


class Variant(NamedTuple):
    """How to score."""

    scheme: Scheme
    terms: str
    families: tuple[Family, ...]

    @property
    def tolerant(self) -> bool:
        return self.families[0].tolerant


class Request(NamedTuple):
    """A query that is ready to run."""

    text: str
    terms: Terms
    weighted: list[WeightedQuery]
    filter: Filter | None = None


class Ranked(NamedTuple):
    score: float
    id: str
    number: int


class Searcher:
    def __init__(self, folder: Path, stored_catalog: bytes) -> None:
        catalog = open_catalog(stored_catalog, folder)
        if not catalog.files:  # the first build is still running, or never finished
            raise no_index(folder)
        if catalog.analysis != analyzer.VERSION:
            raise StalePostingsError(
                f"The postings in {folder} come from another version of tfidf.",
                ["Run ", Command("index"), " to rebuild them."],
            )
        self.stored_catalog, self.snapshot = stored_catalog, Snapshot(folder, catalog)
        self.lock = threading.RLock()  # its caches are for one thread at a time
        self.model = load_model(self.snapshot.model.whole)
        self._matcher = Matcher(Analyzer(self.model))
        self._scorers: dict[tuple[Family, Scheme], Scorer] = {}

    @property
    def matcher(self) -> Matcher:
        if self._matcher.analyzer.remembered > MAX_REMEMBERED:
            self._matcher = Matcher(Analyzer(self.model))
        return self._matcher

    def analyse(self, queries: Sequence[str], variant: Variant) -> list[Terms]:
        analysed = self.matcher.analyzer.terms(list(map(encode, queries)))
        unaccented = {
            at: terms
            for at, terms in enumerate(analysed)
            if variant.tolerant and not any(map(has_accents, terms.syllables))
        }
        if unaccented:
            words = next(own for own in self.scorers(variant) if own.family.fields == (WORDS,))
            recut = with_known_words(list(unaccented.values()), words.frequencies)
            for at, terms in zip(unaccented, recut, strict=True):
                analysed[at] = terms
        return analysed

    def scorers(self, variant: Variant) -> list[Scorer]:
        if len(self._scorers) > _MOST_SCORERS:
            self._scorers.clear()
        for family in variant.families:
            if (family, variant.scheme) not in self._scorers:
                self._scorers[family, variant.scheme] = Scorer(
                    self.snapshot, family, variant.scheme
                )
        return [self._scorers[family, variant.scheme] for family in variant.families]

    def request(self, text: str, variant: Variant, globs: Sequence[str] | None = None) -> Request:
        """A query with operators."""
        query = parse(text)
        terms, *clauses = self.analyse([query.scored, *query.required, *query.excluded], variant)
        if not terms.syllables:
            raise UsageError(
                "The query has nothing to search for.",
                "Give at least one word or number"
                + (" that is not excluded." if query.excluded else "."),
            )
        required, excluded = (
            [Pattern.of(clause, variant.tolerant) for clause in some if clause.syllables]
            for some in (clauses[: len(query.required)], clauses[len(query.required) :])
        )
        weighted = self.weigh([terms], variant)[0]
        return Request(
            query.scored, terms, weighted, self.filter(required, excluded, self.scope(globs))
        )

    def weigh(
        self, texts: list[Terms], variant: Variant, are_questions: bool = True
    ) -> list[list[WeightedQuery]]:
        asking = list(map(fillers, texts)) if are_questions and variant.tolerant else []
        by_family = [scorer.weigh(texts, asking) for scorer in self.scorers(variant)]
        return list(map(list, zip(*by_family, strict=True)))

    def scope(self, globs: Sequence[str] | None) -> Flags | None:
        return None if globs is None else in_scope(self.snapshot, globs)

    def filter(
        self, required: list[Pattern], excluded: list[Pattern], scope: Flags | None
    ) -> Filter | None:
        if not (required or excluded) and scope is None:
            return None
        return Filter(self.snapshot, self.matcher, required, excluded, scope)

    def rank(self, requests: Sequence[Request], k: int) -> list[list[Ranked]]:
        """Each request's best `k`. Equal scores are ordered by id."""
        return self._ordered([self._best(request, k) for request in requests], k)

    def _ordered(self, tops: Sequence[topk.Scored], k: int) -> list[list[Ranked]]:
        ids = iter(self.snapshot.ids(join((top.documents for top in tops), np.intp)))
        rankings = []
        for documents, scores in tops:
            entries = zip((-scores).tolist(), ids, documents.tolist(), strict=False)
            rankings.append([Ranked(-loss, key, at) for loss, key, at in sorted(entries)[:k]])
        return rankings

    def candidates(self, request: Request) -> tuple[Ints, Floats]:
        """The documents that match, as far as postings tell; and every document's score."""
        only, size = request.filter, self.snapshot.max_doc
        if only and only.required:
            matched = only.possible
        else:
            matched = topk.matches(request.weighted, size) & (only.possible if only else True)
        return matched.nonzero()[0], topk.score_all(request.weighted, size).round(topk.DECIMALS)

    def _best(self, request: Request, k: int) -> topk.Scored:
        if request.filter:
            return self._best_admitted(request, request.filter, k)
        return topk.pruned(request.weighted, self.snapshot.max_doc, k)

    def _best_admitted(self, request: Request, only: Filter, k: int) -> topk.Scored:
        """Confirm candidates from the top down, in growing rounds, until `k` are admitted."""
        waiting, scores = self.candidates(request)
        admitted, round_size = np.empty(0, np.intp), k
        while len(waiting) and len(admitted) < k:
            checked = topk.top(waiting, scores[waiting], round_size)
            admitted = np.append(admitted, checked.documents[only.admits(checked.documents)])
            waiting = waiting[scores[waiting].round(topk.DECIMALS) < checked.scores.min()]
            round_size *= 3
        return topk.top(admitted, scores[admitted], k)


def open_searcher(folder: Path, known: Searcher | None = None) -> Searcher:
    """An searcher on the latest commit, which is `known` if nothing has changed."""
    latest = read_catalog_bytes(folder)
    while known is None or known.stored_catalog != latest:
        try:
            known = Searcher(folder, latest)
        except (DamagedIndexError, PermissionError):  # the latter is Windows' word for it
            # An update may have replaced files since the catalog was read.
            tried, latest = latest, read_catalog_bytes(folder)
            if latest == tried:
                raise
    return known
