"""Runs many queries, a block at a time, in this process or in several."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from tfidf_cli.errors import Option, UsageError
from tfidf_cli.results import Listed
from tfidf_cli.search.filters.scope import Scope
from tfidf_cli.search.plan import Plan, prepare_many, rank
from tfidf_cli.search.pool import Lender, SearcherPool
from tfidf_cli.search.searcher import Ranked, Request, Searcher

type ResultBuilder[Result] = Callable[[Searcher, Request, list[Ranked], Plan], Result]

_BLOCK = 400  # queries that are analysed and weighed together,
_BLOCK_CELLS = 30_000_000  # or fewer, so that queries × documents stays below this
_WORTH_A_PROCESS = 300  # queries

_pool: Lender  # set in each worker process


def scores(
    searcher: Searcher, request: Request, ranking: list[Ranked], plan: Plan
) -> Listed[tuple[str, float]]:
    return Listed(((entry.id, entry.score) for entry in ranking), request.query.interpreted())


def check_sendable(convert: object) -> None:
    """Refuse a function that cannot be pickled, since a pool of processes would hang on it."""
    import pickle

    try:
        pickle.dumps(convert)
    except pickle.PicklingError, AttributeError, TypeError:
        remedy = "Give a function that is defined at the top of a module, or use "
        raise UsageError(
            f"{convert!r} cannot be sent to other processes.",
            [remedy, Option("jobs", 1), "."],
        ) from None


def converted[Built, Result](
    convert: Callable[[Built], Result],
    build_result: ResultBuilder[Built],
    searcher: Searcher,
    request: Request,
    ranking: list[Ranked],
    plan: Plan,
) -> Result:
    return convert(build_result(searcher, request, ranking, plan))


def run_batch[Result](
    pool: Lender,
    queries: Iterable[str],
    plan: Plan,
    build_result: ResultBuilder[Result],
    jobs: int,
) -> Iterator[Result]:
    """Yield `build_result` of each ranking. Only a list of queries is shared among processes."""
    folder = pool.snapshot().folder  # a missing index is an error now, and not at the first result
    if plan.variant.rerank:  # the model has every core already, and each result is slow to come
        return _in_process(pool, queries, plan, build_result, 1)
    if isinstance(queries, Sequence) and (jobs := min(jobs, len(queries) // _WORTH_A_PROCESS)) > 1:
        return _in_workers((folder, pool.views), queries, plan, build_result, jobs)
    return _in_process(pool, queries, plan, build_result)


def _in_process[Result](
    pool: Lender,
    queries: Iterable[str],
    plan: Plan,
    build_result: ResultBuilder[Result],
    block: int = _BLOCK,
) -> Iterator[Result]:
    """Run the queries in this process, all against the same commit."""
    with pool.lend() as searcher:
        size = min(block, _BLOCK_CELLS // (searcher.snapshot.max_doc + 1) + 1)
        queries = iter(queries)
        while texts := list(islice(queries, size)):
            if searcher.cached_bytes > pool.pool.cache_bytes:
                searcher.forget()
            for request in prepare_many(searcher, texts, plan):
                yield build_result(searcher, request, rank(searcher, request, plan), plan)


def _in_workers[Result](
    place: tuple[Path, tuple[Scope, ...]],
    queries: Sequence[str],
    plan: Plan,
    build_result: ResultBuilder[Result],
    jobs: int,
) -> Iterator[Result]:
    from tfidf_cli.system.workers import map_in_workers

    count = jobs * -(-len(queries) // (jobs * _BLOCK))
    edges = [len(queries) * part // count for part in range(count + 1)]
    blocks = (queries[start:stop] for start, stop in pairwise(edges))
    work = partial(_run_block, plan=plan, build_result=build_result)
    for results in map_in_workers(work, blocks, jobs, _open_worker_pool, place):
        yield from results


def _open_worker_pool(place: tuple[Path, tuple[Scope, ...]]) -> None:
    global _pool
    folder, views = place
    _pool = Lender(SearcherPool(folder), views)


def _run_block[Result](
    queries: Sequence[str], plan: Plan, build_result: ResultBuilder[Result]
) -> list[Result]:
    return list(_in_process(_pool, queries, plan, build_result))
