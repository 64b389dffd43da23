"""Ranks the documents of one snapshot."""

import os
from collections.abc import Sequence
from copy import copy
from functools import partial
from itertools import islice, repeat
from typing import NamedTuple, Protocol

import numpy as np

from tfidf_cli import limits
from tfidf_cli.arrays import Flags, Floats, Ints, join
from tfidf_cli.errors import UnknownFieldError
from tfidf_cli.query.bags import Bags
from tfidf_cli.query.clauses import EVERYTHING, Query
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import FORMS, REFERENCES, Family, TermSet
from tfidf_cli.query.interpreter import Interpreter
from tfidf_cli.query.parser import Parser
from tfidf_cli.search import topk
from tfidf_cli.search.filters import Filter
from tfidf_cli.search.matching import Matcher
from tfidf_cli.search.phrases import has_form
from tfidf_cli.search.recent import RecentRuns
from tfidf_cli.search.scope import Columns, Scope, in_scope
from tfidf_cli.search.scorer import Scorer, WeightedQuery
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.model import Model, load_model
from tfidf_cli.weighting.scheme import Scheme

_RECENT_VIEWS = 64


class Rerank(NamedTuple):
    model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    depth: int = 30  # how many hits it reads


class Variant(NamedTuple):
    """How to score."""

    scheme: Scheme
    terms: TermSet
    is_exact: bool = False  # no abbreviations, synonyms or corrections
    needs_all: bool = False  # every word must appear
    rerank: Rerank | None = None
    may_guess: bool = True  # at slips and initials; never for a count or a list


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
    meaning: float | None = None  # a model's part of the score


class _Cache(Protocol):
    @property
    def cached_bytes(self) -> int: ...


class Searcher:
    """It keeps what it has read and worked out, and so is for one thread at a time."""

    def __init__(
        self,
        snapshot: Snapshot,
        earlier: "Searcher | None" = None,
        cache_bytes: int = limits.CACHE_BYTES,
    ) -> None:
        """It takes over the caches of an `earlier` one, but for those that a commit outdates."""
        self.snapshot, self.dictionary = snapshot, Dictionary(snapshot)
        self.visible: Flags | None = None  # in a view
        self._whole, self._views = snapshot, dict[Scope, Searcher]()
        if earlier and earlier.snapshot.model is snapshot.model:
            self.model: Model = earlier.model
            self.matcher: Matcher = earlier.matcher
        else:
            self.model = load_model(snapshot.model.whole)
            self.matcher = Matcher(Analyzer(self.model))
        self._cache_bytes, self.runs = cache_bytes, RecentRuns(cache_bytes // 3)
        segments = {names.postings for names in snapshot.catalog.segments}
        kept = earlier.columns.items() if earlier else ()
        self.columns: Columns = {key: column for key, column in kept if key[0] in segments}
        self._scopes: dict[tuple[Scope, str], Flags] = {}
        self._interpreters: dict[bytes | None, Interpreter] = {}  # by scope
        self._scorers: dict[tuple[Family, Scheme], Scorer] = {}

    @property
    def cached_bytes(self) -> int:
        """An estimate that errs on the high side."""
        parts: list[_Cache] = [
            self.matcher,
            self.runs,
            *self._scorers.values(),
            *self.columns.values(),
        ]
        return sum(part.cached_bytes for part in parts) + self._unshared_bytes()

    def _unshared_bytes(self) -> int:
        """What it keeps for its own documents, and its views for theirs."""
        parts: list[_Cache] = [self.dictionary, *self._interpreters.values()]
        flags = 2 + len(self._scopes) + 2 * len(self._interpreters)
        return (
            sum(part.cached_bytes for part in parts)
            + flags * self.snapshot.max_doc
            + sum(view._unshared_bytes() for view in self._views.values())
        )

    def forget(self) -> None:
        self._scorers.clear()
        self.columns.clear()
        self.matcher, self.runs = Matcher(Analyzer(self.model)), RecentRuns(self._cache_bytes // 3)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.dictionary = Dictionary(self.snapshot, self.visible)
        self._scopes, self._interpreters, self._views = {}, {}, {}

    def narrowed(self, view: Scope) -> "Searcher":
        """One that knows only the documents of a view. It shares this one's weights."""
        if (searcher := self._views.pop(view, None)) is None:
            try:
                visible = in_scope(self.snapshot, view, self.columns)
            except UnknownFieldError as error:  # its remedy lists the fields of hidden documents
                raise UnknownFieldError(error.cause, "Correct the view's filter.") from None
            searcher = copy(self)
            searcher.snapshot, searcher.visible = self.snapshot.restricted(visible), visible
            searcher._start_afresh()
        self._views[view] = searcher
        if len(self._views) > _RECENT_VIEWS:
            del self._views[next(iter(self._views))]
        return searcher

    def admitted(self, scope: Scope) -> Flags | None:
        """None stands for every document."""
        if scope.is_everything:
            return self.visible
        if self.visible is not None:
            scope = scope._replace(exact_from=os.getcwd())
        key = scope, os.getcwd() if scope.globs else ""
        if key not in self._scopes:
            self._scopes[key] = in_scope(self.snapshot, scope, self.columns)
        return self._scopes[key]

    def dictionary_of(self, scope: Flags | None) -> Dictionary:
        return (
            self.dictionary
            if scope is None or scope is self.visible
            else Dictionary(self.snapshot, scope)
        )

    def parser(self, variant: Variant, scope: Flags | None = None) -> Parser:
        return Parser(
            self.matcher.analyzer,
            self.dictionary,
            self._interpreter(scope) if variant.terms.is_blend else None,
            variant.is_exact,
            variant.needs_all,
            variant.may_guess,
        )

    def scorers(self, variant: Variant) -> list[Scorer]:
        return [self._scorer(family, variant.scheme) for family in variant.terms.families]

    def request(
        self, text: str, variant: Variant, scope: Flags | None = None, is_plain: bool = False
    ) -> Request:
        """Parse one query, and prepare it."""
        query = self.parser(variant, scope).parse(text, is_plain)
        return self.prepare([query], variant, scope)[0]

    def prepare(
        self, queries: Sequence[Query], variant: Variant, scope: Flags | None
    ) -> list[Request]:
        """Load the postings of the queries' terms, and weigh them. `scope` limits the hits."""
        bags = [Bags(query, variant.terms.question_boost) for query in queries]
        by_family = [scorer.weigh(bags, self.visible) for scorer in self.scorers(variant)]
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
        size = self.snapshot.max_doc
        return topk.scores_of(request.weighted, size, np.arange(size))

    def _interpreter(self, scope: Flags | None) -> Interpreter:
        scope = self.visible if scope is None else scope
        key = None if scope is None else np.packbits(scope).tobytes()
        if key not in self._interpreters:
            # Not a bound method: in a cycle, a searcher would keep its files open after `close`.
            confirm = partial(has_form, self.snapshot, self.matcher)
            self._interpreters[key] = Interpreter(self.dictionary_of(scope), confirm)
        return self._interpreters[key]

    def _scorer(self, family: Family, scheme: Scheme) -> Scorer:
        if (family, scheme) not in self._scorers:
            self._scorers[family, scheme] = Scorer(self._whole, family, scheme)
        return self._scorers[family, scheme]

    def _filter(self, query: Query, terms: TermSet, scope: Flags | None) -> Filter | None:
        scope = self.visible if scope is None else scope
        if not query.conditions and scope is None:
            return None
        return Filter(self.snapshot, self.matcher, query.conditions, terms, scope)

    def _best(self, request: Request, k: int, merits: Floats | None) -> topk.Scored:
        size, conditions = self.snapshot.max_doc, request.filter
        can_prune = not conditions or (conditions.only_narrows and request.query is not EVERYTHING)
        if can_prune and merits is None:
            allowed = conditions.possible if conditions else None
            return topk.pruned(request.weighted, size, k, allowed)
        documents = self.matching(request)
        standing = scores = topk.scores_of(request.weighted, size, documents)
        if merits is not None:  # one number that orders by merit, and then by score
            by_merit, by_score = (
                np.unique(own, return_inverse=True)[1] for own in (merits[documents], scores)
            )
            standing = (by_merit * len(documents) + by_score).astype(float)

        # Confirm candidates from the top down, in growing rounds, until `k` are admitted.
        waiting, admitted, round_size = np.arange(len(documents)), np.empty(0, np.intp), k
        while len(waiting) and len(admitted) < k:
            is_next = topk.is_top(standing[waiting], round_size)
            checked, waiting = waiting[is_next], waiting[~is_next]
            if conditions:
                checked = checked[conditions.admits(documents[checked])]
            admitted = np.append(admitted, checked)
            round_size *= 3
        best = admitted[topk.is_top(standing[admitted], k)]
        return topk.Scored(documents[best], scores[best])
