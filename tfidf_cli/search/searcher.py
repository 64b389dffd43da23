"""Ranks the documents of one snapshot."""

import threading
from collections.abc import Sequence
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, join
from tfidf_cli.errors import Command, DamagedIndexError, StalePostingsError
from tfidf_cli.query.bags import Bags
from tfidf_cli.query.clauses import EVERYTHING, Query
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import FORMS, REFERENCES, Family, TermSet
from tfidf_cli.query.interpreter import Interpreter
from tfidf_cli.query.parser import Parser
from tfidf_cli.search import topk
from tfidf_cli.search.filters import Filter, has_numbered_phrase
from tfidf_cli.search.matching import Matcher
from tfidf_cli.search.scorer import Scorer, WeightedQuery
from tfidf_cli.store.catalog import no_index, read_catalog_bytes
from tfidf_cli.store.moves import open_catalog
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text import analyzer
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.chunks import MAX_REMEMBERED
from tfidf_cli.text.model import load_model
from tfidf_cli.weighting.scheme import Scheme

_MOST_SCORERS = 16


class Variant(NamedTuple):
    """How to score."""

    scheme: Scheme
    terms: TermSet
    is_exact: bool = False  # no abbreviations, synonyms or corrections
    needs_all: bool = False  # every word must appear


class Request(NamedTuple):
    """A query that is ready to run."""

    query: Query
    variant: Variant
    bags: Bags
    weighted: list[WeightedQuery]  # by family
    filter: Filter | None


class Ranked(NamedTuple):
    score: float
    id: str
    number: int
    copies: tuple[str, ...] | None = None  # if they are folded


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
        self.dictionary = Dictionary(self.snapshot)
        self.lock = threading.RLock()  # its caches are for one thread at a time
        self.model = load_model(self.snapshot.model.whole)
        self._matcher = Matcher(Analyzer(self.model))
        self._interpreter = self._new_interpreter(self.dictionary)
        self._scorers: dict[tuple[Family, Scheme], Scorer] = {}

    @property
    def matcher(self) -> Matcher:
        if self._matcher.analyzer.remembered > MAX_REMEMBERED:
            self._matcher = Matcher(Analyzer(self.model))
            self._interpreter = self._new_interpreter(self.dictionary)
        return self._matcher

    def parser(self, variant: Variant, scope: Flags | None = None) -> Parser:
        analyzer, interpreter = self.matcher.analyzer, self._interpreter
        if scope is not None:
            interpreter = self._new_interpreter(Dictionary(self.snapshot, scope))
        return Parser(
            analyzer,
            self.dictionary,
            interpreter if variant.terms.is_blend else None,
            variant.is_exact,
            variant.needs_all,
        )

    def scorers(self, variant: Variant) -> list[Scorer]:
        return [self._scorer(family, variant.scheme) for family in variant.terms.families]

    def request(
        self, text: str | None, variant: Variant, scope: Flags | None = None, is_plain: bool = False
    ) -> Request:
        """Parse one query, and prepare it. No query at all matches the whole scope."""
        query = EVERYTHING if text is None else self.parser(variant, scope).parse(text, is_plain)
        return self.prepare([query], variant, scope)[0]

    def prepare(
        self, queries: Sequence[Query], variant: Variant, scope: Flags | None
    ) -> list[Request]:
        """Load the postings of the queries' terms, and weigh them. `scope` limits the hits."""
        bags = [Bags(query, variant.terms.question_boost) for query in queries]
        by_family = [scorer.weigh(bags) for scorer in self.scorers(variant)]
        requests = [
            Request(query, variant, own, weighted, self._filter(query, variant.terms, scope))
            for query, own, *weighted in zip(queries, bags, *by_family, strict=True)
        ]
        for family in (FORMS, REFERENCES):
            if asking := [request for request in requests if request.bags.expansions(family)]:
                derived = self._scorer(family, variant.scheme).weigh([own.bags for own in asking])
                for request, more in zip(asking, derived, strict=True):
                    request.weighted.append(more)
        return requests

    def rank(
        self, requests: Sequence[Request], k: int, merits: Floats | None = None
    ) -> list[list[Ranked]]:
        """Each request's best `k`: by the documents' `merits` if given, by score, and by id."""
        tops = [self._best(request, k, merits) for request in requests]
        ids = iter(self.snapshot.ids(join((top.documents for top in tops), np.intp)))
        rankings = []
        for documents, scores in tops:
            firsts = repeat(0) if merits is None else (-merits[documents]).tolist()
            own_ids = islice(ids, len(documents))
            entries = sorted(
                zip(firsts, (-scores).tolist(), own_ids, documents.tolist(), strict=False)
            )
            rankings.append(
                [Ranked(0.0 - score, key, number) for _, score, key, number in entries[:k]]
            )
        return rankings

    def matching(self, request: Request) -> Ints:
        """The documents that match, as far as postings tell."""
        conditions = request.filter
        if conditions and (conditions.required or request.query is EVERYTHING):
            return conditions.possible.nonzero()[0]
        matched = topk.matches(request.weighted, self.snapshot.max_doc)
        return (matched & conditions.possible if conditions else matched).nonzero()[0]

    def scores(self, request: Request) -> Floats:
        """Of every document."""
        return topk.score_all(request.weighted, self.snapshot.max_doc).round(topk.DECIMALS)

    def _new_interpreter(self, dictionary: Dictionary) -> Interpreter:
        # Not a bound method: in a cycle, a searcher would keep its files open after `close`.
        return Interpreter(dictionary, partial(has_numbered_phrase, self.snapshot, self.matcher))

    def _scorer(self, family: Family, scheme: Scheme) -> Scorer:
        if (family, scheme) not in self._scorers:
            if len(self._scorers) > _MOST_SCORERS:
                self._scorers.clear()
            self._scorers[family, scheme] = Scorer(self.snapshot, family, scheme)
        return self._scorers[family, scheme]

    def _filter(self, query: Query, terms: TermSet, scope: Flags | None) -> Filter | None:
        if not query.conditions and scope is None:
            return None
        return Filter(self.snapshot, self.matcher, query.conditions, terms, scope)

    def _best(self, request: Request, k: int, merits: Floats | None) -> topk.Scored:
        if not request.filter and merits is None:
            return topk.pruned(request.weighted, self.snapshot.max_doc, k)
        waiting, scores = self.matching(request), self.scores(request)
        standing = scores
        if merits is not None:  # one number that orders by merit, and then by score
            by_merit, by_score = (
                np.unique(own[waiting], return_inverse=True)[1] for own in (merits, scores)
            )
            standing = np.zeros(len(scores))
            standing[waiting] = by_merit * len(waiting) + by_score

        # Confirm candidates from the top down, in growing rounds, until `k` are admitted.
        admitted, round_size = np.empty(0, np.intp), k
        while len(waiting) and len(admitted) < k:
            is_next = topk.is_top(standing[waiting], round_size)
            checked, waiting = waiting[is_next], waiting[~is_next]
            admitted = np.append(
                admitted, checked[request.filter.admits(checked)] if request.filter else checked
            )
            round_size *= 3
        best = admitted[topk.is_top(standing[admitted], k)]
        return topk.Scored(best, scores[best])


def open_searcher(folder: Path, known: Searcher | None = None) -> Searcher:
    """A searcher on the latest commit, which is `known` if nothing has changed."""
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
