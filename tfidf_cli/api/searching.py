"""The methods of `Index` that find and show documents."""

# Without this, `inspect.signature` would fail on the names that only a type checker imports.
from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Unpack

from tfidf_cli.api.handle import Handle
from tfidf_cli.arguments import (
    at_least_one,
    check_one_of,
    name_of,
    plan_of,
    query_texts,
    scope_of,
    variants_of,
)
from tfidf_cli.hits.hits import Hits, hits
from tfidf_cli.options import (
    Doc,
    Names,
    QueryOptions,
    SearchOptions,
    VectorOptions,
    Where,
    with_defaults,
)
from tfidf_cli.results import Count, Listed, Stored, Suggestion
from tfidf_cli.search import plan as planned

if TYPE_CHECKING:
    from tfidf_cli.search.batch import ResultBuilder


class Searching(Handle):
    def search(
        self,
        query: str | None = None,
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        **options: Unpack[SearchOptions],
    ) -> Hits:
        """The best `k` hits. With `within` or `where`, the query may be left out.

        `SearchOptions` describes each keyword. For what your users type, pass `plain=True`: there
        are then no operators, and no query is an error.
        """
        plan = plan_of(k, scheme, terms, options)
        with self._pool.lend() as searcher:
            request = planned.prepare(searcher, query, plan)
            return hits(searcher, request, planned.rank(searcher, request, plan), plan)

    def count(
        self,
        query: str | None = None,
        k: int | None = None,
        scheme: str = "bm25",
        terms: str = "mixed",
        **options: Unpack[SearchOptions],
    ) -> Count:
        """How many documents have every word of the query, or any with `all=False`.

        No slip is corrected. The number's `interpreted` has the other forms that counted.
        """
        plan = _for_counting(k, scheme, terms, options)
        with self._pool.lend() as searcher:
            request = planned.prepare(searcher, query, plan)
            total = Count(planned.count(searcher, request, plan))
        total.interpreted = request.query.interpreted()
        return total

    def paths(
        self,
        query: str | None = None,
        k: int | None = None,
        scheme: str = "bm25",
        terms: str = "mixed",
        **options: Unpack[SearchOptions],
    ) -> Listed[str]:
        """The files that have every word of the query, best first. A record is given by its id."""
        from tfidf_cli.hits.files import paths_of

        plan = _for_counting(k, scheme, terms, options)
        with self._pool.lend() as searcher:
            request = planned.prepare(searcher, query, plan)
            ranking = planned.rank(searcher, request, plan)
            return Listed(paths_of(searcher.snapshot, ranking), request.query.interpreted())

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        jobs: int = 1,
        **options: Unpack[SearchOptions],
    ) -> Iterator[Hits]:
        """The hits of each query, as they become ready. Here `plain` is the default."""
        return self._run_batch(queries, _for_batch(k, scheme, terms, options), jobs, hits)

    def map_hits[Result](
        self,
        convert: Callable[[Hits], Result],
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        jobs: int = 1,
        **options: Unpack[SearchOptions],
    ) -> Iterator[Result]:
        """`map(convert, search_many(...))`, but each job converts its own hits."""
        from tfidf_cli.search.batch import check_sendable, converted

        if jobs > 1:
            check_sendable(convert)
        plan = _for_batch(k, scheme, terms, options)
        return self._run_batch(queries, plan, jobs, partial(converted, convert, hits))

    def rank_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        scheme: str = "bm25",
        terms: str = "mixed",
        *,
        jobs: int = 1,
        **options: Unpack[SearchOptions],
    ) -> Iterator[Listed[tuple[str, float]]]:
        """Like `search_many`, but only ids and scores, which is much faster."""
        from tfidf_cli.search.batch import scores

        return self._run_batch(queries, _for_batch(k, scheme, terms, options), jobs, scores)

    def get(self, id: str | int) -> Stored:
        """The record, passage or file with an id. If there is none, it raises a `KeyError`."""
        from tfidf_cli.hits.show import stored
        from tfidf_cli.search.named_documents import by_id, unknown

        with self._pool.lend() as searcher:
            snapshot, key = searcher.snapshot, str(id)
            if not (numbers := by_id(snapshot, key)):
                raise unknown(snapshot, key, is_id=True)
            return stored(searcher, numbers, key)

    def __contains__(self, id: str | int) -> bool:
        from tfidf_cli.search.named_documents import by_id

        return bool(by_id(self._pool.snapshot(), str(id)))

    def show(self, doc: Doc, query: str | None = None, **options: Unpack[QueryOptions]) -> Stored:
        """A document by its id or path. With a query, also every place in it that matches."""
        from tfidf_cli.hits.show import stored
        from tfidf_cli.search.named_documents import numbers_of

        plain = with_defaults(QueryOptions, options)["plain"]
        (variant,) = variants_of("bm25", "mixed", options)
        with self._pool.lend() as searcher:
            numbers = numbers_of(searcher.snapshot, [name_of(doc)])
            parsed = None if query is None else searcher.parser(variant).parse(query, plain)
            return stored(searcher, numbers, name_of(doc), parsed)

    def suggest(
        self,
        query: str,
        terms: str = "mixed",
        *,
        within: Names | None = None,
        where: Where | None = None,
        exact: bool = True,
        plain: bool = False,
        all: bool = False,
    ) -> list[Suggestion]:
        """The words of a query that the index does not know, each with near ones.

        Without `exact`, those that a search would correct or expand are left out. With `all`,
        it would correct none.
        """
        from tfidf_cli.query.suggest import suggestions

        (variant,) = variants_of("bm25", terms, {"exact": exact})
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of({"within": within, "where": where}))
            parser = searcher.parser(variant._replace(may_guess=not all), scope)
            (parsed,) = parser.parse_leniently([query], plain)
            withheld = parser.withheld(parsed)
            return suggestions(searcher.dictionary_of(scope), parsed, variant.terms, withheld)

    def similar(
        self,
        doc: Doc | None = None,
        k: int = 10,
        scheme: str = "tfidf",
        terms: str = "words",
        **options: Unpack[VectorOptions],
    ) -> Hits:
        """The documents most like one in the index, any readable file, or a `text`."""
        from tfidf_cli.vectors.similar import similar, terms_of, text_of

        options = with_defaults(VectorOptions, options)
        check_one_of(doc, options["text"], is_needed=True)
        (variant,), k = variants_of(scheme, terms, options), at_least_one("k", k)
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(options))
            if doc is None:
                text, excluded = terms_of(searcher, options["text"] or ""), list[int]()
            else:
                text, excluded = text_of(searcher, name_of(doc), options["encoding"], scope)
            return similar(searcher, text, excluded, variant, scope, k)

    def _run_batch[Result](
        self,
        queries: Iterable[str],
        plan: planned.Plan,
        jobs: int,
        build_result: ResultBuilder[Result],
    ) -> Iterator[Result]:
        from tfidf_cli.search.batch import run_batch

        texts = query_texts(queries)
        return run_batch(self._pool, texts, plan, build_result, at_least_one("jobs", jobs))


def _for_counting(k: int | None, scheme: str, terms: str, options: SearchOptions) -> planned.Plan:
    options.setdefault("all", True)
    plan = plan_of(k, scheme, terms, options)
    return plan._replace(variant=plan.variant._replace(may_guess=False))


def _for_batch(k: int, scheme: str, terms: str, options: SearchOptions) -> planned.Plan:
    options.setdefault("plain", True)
    return plan_of(k, scheme, terms, options)
