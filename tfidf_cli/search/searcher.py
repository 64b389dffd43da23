"""Ranks the documents of one snapshot."""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.segmenter.model import Model, load_model
from tfidf_cli.arrays import Flags, Floats, Ints, distinct, join, locate, values_at
from tfidf_cli.cache import Cache, CacheTable
from tfidf_cli.errors import UnknownFieldError
from tfidf_cli.matching.streams import StreamReader
from tfidf_cli.query.bags import Bags
from tfidf_cli.query.clauses import EVERYTHING, Query
from tfidf_cli.query.families import FORMS, PASSAGE_DEPTH, REFERENCES, Family, TermSet
from tfidf_cli.query.interpreter import Interpreter
from tfidf_cli.query.parser import Parser
from tfidf_cli.query.term_dictionary import Dictionary
from tfidf_cli.search.filters.phrases import PhraseFilter
from tfidf_cli.search.filters.scope import FieldCache, Scope, in_scope
from tfidf_cli.search.passages.scores import Passages
from tfidf_cli.search.passages.sought import Sought, passage_share, sought_in_passages
from tfidf_cli.search.scoring import topk
from tfidf_cli.search.scoring.scorer import Scorer
from tfidf_cli.search.scoring.statistics import PassageStatistics
from tfidf_cli.search.scoring.term import DenseTerm
from tfidf_cli.search.scoring.topk import Contributions
from tfidf_cli.search.scoring.weighing import (
    TermSource,
    WeightedQuery,
    weigh,
    weigh_derived,
    with_names_weighed,
)
from tfidf_cli.store.inverted import Carried, TermFinder
from tfidf_cli.store.snapshot import Located, Opened, Snapshot
from tfidf_cli.weighting.scheme import Scheme

_MOST_TOKENS_KEPT = 1 << 25  # of the best hits, so that their passages need not be found again


class Rerank(NamedTuple):
    model: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    depth: int = 30  # how many hits it reads


class Variant(NamedTuple):
    """The settings that decide how a query is interpreted and scored."""

    scheme: Scheme
    terms: TermSet
    is_exact: bool = False  # no abbreviations, synonyms or corrections
    needs_all: bool = False  # every word must appear
    rerank: Rerank | None = None
    may_guess: bool = True  # at typos and initials; never for a count or a list


@dataclass
class Request:
    """A query that is ready to run."""

    query: Query
    variant: Variant
    bags: Bags
    weighted: list[WeightedQuery]  # by family
    contributions: Contributions
    filter: PhraseFilter | None
    statistics: PassageStatistics

    @property
    def has_second_stage(self) -> bool:
        return (
            passage_share(self.query, self.variant.terms, self.variant.scheme, self.statistics) > 0
        )

    @cached_property
    def sought(self) -> Sought:
        """What it looks for in passages. A ranking alone may not need that."""
        terms, scheme = self.variant.terms, self.variant.scheme
        return sought_in_passages(self.bags, self.weighted, terms, scheme, self.statistics)


class SecondStage(NamedTuple):
    """What the best hits gain for their best passages."""

    documents: Ints  # in ascending order
    parts: Floats
    passages: Sequence[Passages]  # as many as could be kept

    def added_to(self, documents: Ints, scores: Floats) -> Floats:
        if not len(self.documents):
            return scores
        parts: Floats = values_at(self.documents, self.parts, documents)
        return np.round(scores + parts, topk.DECIMALS)


_NO_SECOND_STAGE = SecondStage(np.empty(0, np.intp), np.empty(0), ())


class Ranked(NamedTuple):
    score: float
    id: str
    number: int
    second_stage: SecondStage  # the same for a whole ranking
    copies: tuple[str, ...] | None = None  # their ids, under `--copies fold`
    meaning: float | None = None  # a model's part of the score
    offset: int | None = None  # in its text, of the passage that a model preferred


class Searcher:
    """Ranks a snapshot's documents. It caches what it reads, so it serves one thread at a time."""

    def __init__(self, snapshot: Snapshot, earlier: Searcher | None = None) -> None:
        """Take over the caches of an `earlier` searcher, except what a commit has outdated."""
        self.snapshot, self._cache = snapshot, Cache()
        self.visible: Flags | None = None  # the documents of a view, once narrowed
        if earlier and earlier.snapshot.model is snapshot.model:
            self.model: Model = earlier.model
            self.analyzer: Analyzer = earlier.analyzer
        else:
            self.model, earlier = load_model(snapshot.model.whole), None
            self.analyzer = Analyzer(self.model)
        table = self._cache.table
        finder = TermFinder(
            snapshot.inverted, self._cache, earlier._source.finder if earlier else None
        )
        self._source: TermSource = TermSource(snapshot, finder, table())
        self.dictionary = Dictionary(snapshot, finder, self._cache)
        self.streams: StreamReader = StreamReader(
            snapshot, self.model, self._cache, earlier.streams if earlier else None
        )
        self.passage_statistics = PassageStatistics(snapshot)
        self.columns: FieldCache = table()
        self._scorers: CacheTable[tuple[Family, Scheme], Scorer] = table()
        self._earlier_forms: CacheTable[str, Carried] = table()
        self._files: CacheTable[int, Located] = table()
        self._opened: CacheTable[int, Opened] = table()
        self._make_tables_of_a_view()
        if earlier:
            self._take_over(earlier)

    def _make_tables_of_a_view(self) -> None:
        self._views: CacheTable[Scope, Searcher] = self._cache.table()
        self._scopes: CacheTable[tuple[Scope, str], Flags] = self._cache.table()
        self._interpreters: CacheTable[bytes | None, Interpreter] = self._cache.table()  # by scope

    def _take_over(self, earlier: Searcher) -> None:
        """Keep fields, and the counts of common terms and of forms: the slowest to read again."""
        segments = {names.postings for names in self.snapshot.catalog.segments}
        for key, column in earlier.columns.items():
            if key[0] in segments:
                self.columns[key] = column
        if not (limit := self.snapshot.inverted.unchanged_since(earlier.snapshot.inverted)):
            return
        rows = self._source.earlier_rows
        for family_key, row in earlier._source.earlier_rows.items():
            rows[family_key] = row._replace(limit=min(row.limit, limit))
        for scorer in earlier._scorers.values():
            for term in scorer.terms.values():
                if isinstance(term, DenseTerm):
                    rows[scorer.family, term.key] = Carried(limit, None, term.row)
        for form, carried in earlier._earlier_forms.items():
            self._earlier_forms[form] = carried._replace(limit=min(carried.limit, limit))
        if unscoped := earlier._interpreters.get(None):
            for form, postings in unscoped.finder.found.items():
                self._earlier_forms[form] = Carried(limit, *postings)

    @property
    def nbytes(self) -> int:
        """The size of the flags that a narrowed searcher keeps for its view."""
        return 3 * self.snapshot.max_doc

    @property
    def cached_bytes(self) -> int:
        """The size of all its caches, by an estimate on the high side."""
        return self._cache.nbytes + self.analyzer.nbytes

    def forget(self) -> None:
        self._cache.clear()
        self.analyzer = Analyzer(self.model)

    def narrowed(self, view: Scope) -> Searcher:
        """Return a searcher that sees only a view's documents, and shares this one's weights."""
        if view not in self._views:
            try:
                visible = in_scope(self.snapshot, view, self.columns)
            except UnknownFieldError as error:  # its remedy lists the fields of hidden documents
                raise UnknownFieldError(error.cause, "Correct the view's filter.") from None
            searcher = copy(self)
            searcher.snapshot, searcher.visible = self.snapshot.restricted(visible), visible
            searcher.dictionary = self.dictionary.within(visible, searcher.snapshot)
            searcher._make_tables_of_a_view()
            self._views[view] = searcher
        return self._views[view]

    def open(self, number: int) -> Opened:
        """Open a hit's document. Files are cached, since a few long ones answer many queries."""
        if opened := self._opened.get(number):
            return opened
        segment, row = self.snapshot.place_of(number)
        documents = self.snapshot.segments[segment]
        document = documents.header(row)
        if document.file not in self._files:
            (self._files[document.file],) = self.snapshot.locate([document.file])
        opened = Opened(document, documents.text(row), self._files[document.file])
        if not document.is_record:
            self._opened[number] = opened
        return opened

    def admitted(self, scope: Scope) -> Flags | None:
        """Flag the documents that a scope admits. None stands for every document."""
        if scope.is_everything:
            return self.visible
        if self.visible is not None:
            scope = scope._replace(exact_from=os.getcwd())
        key = scope, os.getcwd() if scope.globs else ""
        if key not in self._scopes:
            self._scopes[key] = in_scope(self.snapshot, scope, self.columns)
        return self._scopes[key]

    def dictionary_of(self, scope: Flags | None) -> Dictionary:
        if scope is None or scope is self.visible:
            return self.dictionary
        return self.dictionary.within(scope)

    def parser(self, variant: Variant, scope: Flags | None = None) -> Parser:
        return Parser(
            self.analyzer,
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
        weighted = weigh(self._source, self.scorers(variant), bags, self.visible)
        return [self._request(*pair, variant, scope) for pair in zip(bags, weighted, strict=True)]

    def _request(
        self, bags: Bags, weighted: list[WeightedQuery], variant: Variant, scope: Flags | None
    ) -> Request:
        if bags.query.expansions and bags.expansions(FORMS):
            weighted.append(weigh_derived(self._source, self._scorer(FORMS, variant.scheme), bags))
        if bags.query.references:
            scorer = self._scorer(REFERENCES, variant.scheme)
            bags.query = with_names_weighed(bags.query, weighted, scorer)
            weighted.append(weigh_derived(self._source, scorer, bags))
        return Request(
            bags.query,
            variant,
            bags,
            weighted,
            Contributions(weighted),
            self._filter(bags.query, variant.terms, scope),
            self.passage_statistics,
        )

    def rank(self, request: Request, k: int, merits: Floats | None = None) -> list[Ranked]:
        """Return the best `k` hits: by the documents' `merits` if given, then score, then id."""
        if not request.has_second_stage:
            second, best = _NO_SECOND_STAGE, self._best(request, k, merits)
        elif merits is None:
            best = self._best(request, max(k, PASSAGE_DEPTH))
            second = self._second_stage(request, best)
            best = topk.top(best.documents, second.added_to(*best), k)
        else:
            second = self.second_stage(request)
            best = self._best(request, k, merits, second)
        sort_keys = repeat(0) if merits is None else (-merits[best.documents]).tolist()
        ids, numbers = self.snapshot.ids(best.documents), best.documents.tolist()
        in_order = sorted(zip(sort_keys, (-best.scores).tolist(), ids, numbers, strict=False))[:k]
        return [Ranked(0.0 - score, key, number, second) for _, score, key, number in in_order]

    def second_stage(self, request: Request) -> SecondStage:
        if not request.has_second_stage:
            return _NO_SECOND_STAGE
        return self._second_stage(request, self._best(request, PASSAGE_DEPTH))

    def _second_stage(self, request: Request, best: topk.Scored) -> SecondStage:
        documents = np.sort(best.documents[topk.is_top(best.scores, PASSAGE_DEPTH)])
        parts, kept, tokens = [], [], 0
        for passages in self._scored_passages(request, documents):
            parts.append(passages.parts.sum(axis=1))
            if (tokens := tokens + len(passages.streams.tokens)) <= _MOST_TOKENS_KEPT:
                kept.append(passages)
        return SecondStage(documents, join(parts, float), kept)

    def passages(
        self, request: Request, numbers: Ints, at_hand: Sequence[Passages] = ()
    ) -> Iterator[tuple[Passages, Ints, Ints]]:
        """Yield batches of passages, with their documents' places in `numbers` and batch rows."""
        waiting = np.arange(len(numbers))
        for passages in at_hand:
            rows, is_held = locate(passages.streams.numbers, numbers.take(waiting))
            if is_held.any():
                yield passages, waiting[is_held], rows[is_held]
                waiting = waiting[~is_held]
        if len(waiting):
            others = distinct(numbers.take(waiting))
            for passages in self._scored_passages(request, others):
                rows, is_held = locate(passages.streams.numbers, numbers.take(waiting))
                yield passages, waiting[is_held], rows[is_held]

    def passage_parts(self, request: Request, numbers: Ints, second: SecondStage) -> Floats:
        """What the second stage gave to some documents, with a row for each sought term."""
        parts = np.zeros((len(request.sought.terms), len(numbers)))
        columns = locate(second.documents, numbers)[1].nonzero()[0]
        for passages, places, rows in self.passages(request, numbers[columns], second.passages):
            parts[:, columns[places]] = passages.parts[rows].T
        return parts

    def _scored_passages(self, request: Request, numbers: Ints) -> Iterator[Passages]:
        for streams in self.streams.in_batches(numbers):
            yield Passages(streams, request.sought, self.passage_statistics.mean_length)

    def matching(self, request: Request) -> Ints:
        """The documents that match, as far as postings tell."""
        conditions = request.filter
        if conditions and (conditions.has_required or request.query is EVERYTHING):
            return conditions.possible.nonzero()[0]
        matched = topk.matches(request.contributions, self.snapshot.max_doc)
        return (matched & conditions.possible if conditions else matched).nonzero()[0]

    def scores(self, request: Request, second: SecondStage) -> Floats:
        """Return the score of every document."""
        size = self.snapshot.max_doc
        everything = np.arange(size)
        return second.added_to(everything, topk.scores_of(request.contributions, size, everything))

    def _interpreter(self, scope: Flags | None) -> Interpreter:
        scope = self.visible if scope is None else scope
        key = None if scope is None else np.packbits(scope).tobytes()
        if key not in self._interpreters:
            self._interpreters[key] = Interpreter(
                self.dictionary,
                self.dictionary_of(scope),
                self.streams,
                self._earlier_forms if scope is None else self._cache.table(),
            )
        return self._interpreters[key]

    def _scorer(self, family: Family, scheme: Scheme) -> Scorer:
        if (scorer := self._scorers.get((family, scheme))) is None:
            scorer = self._scorers[family, scheme] = Scorer(
                self._source.snapshot, family, scheme, self._cache
            )
        return scorer

    def _filter(self, query: Query, terms: TermSet, scope: Flags | None) -> PhraseFilter | None:
        scope = self.visible if scope is None else scope
        if not query.conditions and scope is None:
            return None
        return PhraseFilter(self.dictionary, self.streams, query.conditions, terms, scope)

    def _best(
        self,
        request: Request,
        k: int,
        merits: Floats | None = None,
        second: SecondStage = _NO_SECOND_STAGE,
    ) -> topk.Scored:
        """Return the best `k` documents that pass the filter, and any that tie with the last."""
        size, conditions = self.snapshot.max_doc, request.filter
        can_prune = not conditions or (
            conditions.only_excludes_exactly and request.query is not EVERYTHING
        )
        if can_prune and merits is None:
            allowed = conditions.possible if conditions else None
            return topk.pruned(request.contributions, size, k, allowed)
        documents = self.matching(request)
        scores = second.added_to(documents, topk.scores_of(request.contributions, size, documents))
        standing = scores
        if merits is not None:  # one number that orders by merit, and then by score
            by_merit, by_score = (
                np.unique(values, return_inverse=True)[1] for values in (merits[documents], scores)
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
