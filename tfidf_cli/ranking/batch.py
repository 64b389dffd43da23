"""Many plain-text queries, a block at a time, in this process or in several."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from tfidf_cli.ranking.engine import Engine, Ranked, Request, Variant, open_engine
from tfidf_cli.ranking.query import check_length

Result = TypeVar("Result")
Dress: TypeAlias = Callable[[Engine, Request, list[Ranked]], Result]

_BLOCK = 400  # queries that are analysed and weighed together,
_BLOCK_CELLS = 30_000_000  # or fewer, so that queries × documents stays below this
_WORTH_A_PROCESS = 300

_engine: Engine  # in a worker


class Batch(NamedTuple):
    variant: Variant
    k: int
    globs: Sequence[str] | None = None


def scores(engine: Engine, request: Request, ranking: list[Ranked]) -> list[tuple[str, float]]:
    return [(entry.id, entry.score) for entry in ranking]


def run_batch(
    engine: Engine, queries: Iterable[str], batch: Batch, dress: Dress[Result], jobs: int
) -> Iterator[Result]:
    """Each query's ranking, after `dress`. Only a list can be shared out among processes."""
    if isinstance(queries, Sequence) and (jobs := min(jobs, len(queries) // _WORTH_A_PROCESS)) > 1:
        return _in_workers(engine.snapshot.folder, queries, batch, dress, jobs)
    return _in_process(engine, queries, batch, dress)


def _in_process(
    engine: Engine, queries: Iterable[str], batch: Batch, dress: Dress[Result]
) -> Iterator[Result]:
    with engine.lock:
        only = engine.filter([], [], engine.scope(batch.globs))
    size, queries = min(_BLOCK, _BLOCK_CELLS // (engine.snapshot.size + 1) + 1), iter(queries)
    while texts := list(map(check_length, islice(queries, size))):
        with engine.lock:
            analysed = engine.analyse(texts, batch.variant)
            parts = zip(texts, analysed, engine.weigh(analysed, batch.variant), strict=True)
            requests = [Request(*own, only) for own in parts]
            rankings = engine.rank(requests, batch.k)
        for request, ranking in zip(requests, rankings, strict=True):
            with engine.lock:
                result = dress(engine, request, ranking)
            yield result


def _in_workers(
    folder: Path, queries: Sequence[str], batch: Batch, dress: Dress[Result], jobs: int
) -> Iterator[Result]:
    from tfidf_cli.system.workers import map_in_workers

    count = jobs * -(-len(queries) // (jobs * _BLOCK))
    edges = [len(queries) * part // count for part in range(count + 1)]
    blocks = (queries[start:stop] for start, stop in pairwise(edges))
    work = partial(_work, batch=batch, dress=dress)
    for results in map_in_workers(work, blocks, jobs, _open, folder):
        yield from results


def _open(folder: Path) -> None:
    global _engine
    _engine = open_engine(folder)


def _work(queries: Sequence[str], batch: Batch, dress: Dress[Result]) -> list[Result]:
    return list(_in_process(_engine, queries, batch, dress))
