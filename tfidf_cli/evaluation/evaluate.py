"""Measures rankings against judgements, for several variants at once, and tabulates them."""

import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from tfidf_cli.arrays import Floats
from tfidf_cli.errors import InputError
from tfidf_cli.evaluation.judgements import Judgements, Rankings
from tfidf_cli.evaluation.measures import HEADLINE, MEASURES, RECALL_LEVELS, interpolated_precisions
from tfidf_cli.report.blocks import Block, Heading, Line, Styled, Table, hint
from tfidf_cli.report.formats import displayed
from tfidf_cli.report.text import count, number
from tfidf_cli.search.batch import run_batch, scores
from tfidf_cli.search.plan import plain_plan
from tfidf_cli.search.pool import Lender
from tfidf_cli.search.searcher import Variant

_SIGNIFICANCE = 0.05
_OTHER_SYSTEM = "run"  # shown in place of the terms for another system's run
_HEADS = {"precision": "P", "recall": "R", "mrr": "MRR", "map": "MAP", "ndcg": "nDCG"}


class QueryResult(NamedTuple):
    query_id: str
    query: str
    ndcg: float
    first_hit: str | None
    relevant: list[str]


class Run(NamedTuple):
    scheme: str
    terms: str
    measures: dict[str, float]  # means over the judged queries
    change: float | None  # in nDCG, from the first run
    p_value: float | None  # of a two-sided paired t-test on that change
    significant: bool | None
    worst: list[QueryResult]
    per_query: dict[str, dict[str, float]]  # each query's measures
    precision_recall: list[tuple[float, float]]  # mean interpolated precision, by recall


@displayed
class Evaluation(NamedTuple):
    k: int
    queries: int  # that are judged, and so count
    unjudged_queries: int
    unknown_queries: int  # judgements that name a query that is not in the query file
    unknown_documents: int  # judgements that name a document that is not in the index
    runs: list[Run]
    cutoffs: list[int]  # `k` is the first. With several, measures are also named as `ndcg@5`.

    def describe(self) -> Iterator[Block]:
        return _evaluation_blocks(self)


def evaluate(
    pool: Lender,
    queries: Mapping[str, str],
    judgements: Judgements,
    variants: Sequence[Variant],
    others: Mapping[str, Rankings],
    cutoffs: Sequence[int],
    worst: int,
    jobs: int,
) -> Evaluation:
    by_query = {_known_as(key, queries): grades for key, grades in judgements.items()}
    snapshot = pool.snapshot()
    ids = set(snapshot.ids(snapshot.live.nonzero()[0]))
    judged = {
        key: {_known_as(document, ids): grade for document, grade in by_query[key].items()}
        for key in queries
        if by_query.get(key)
    }
    if not judged:
        raise InputError(
            f"No judgement names a known query: the judgements have ids such as "
            f"'{next(iter(judgements), '')}', and the queries '{next(iter(queries), '')}'.",
            "Make them agree.",
        )
    named = [document for grades in judged.values() for document in grades]
    unknown_documents = sum(document not in ids for document in named)
    if unknown_documents == len(named):
        raise InputError(
            f"No judgement names a document of the index: they have ids such as '{named[0]}', "
            f"and the index '{min(ids, default='')}'.",
            "Make them agree.",
        )

    other_rankings = {
        name: _for_queries(name, run, list(judged), ids) for name, run in others.items()
    }
    texts, depth = [queries[key] for key in judged], max(cutoffs)
    systems = []
    for variant in variants:
        found = run_batch(pool, texts, plain_plan(variant, depth), scores, jobs)
        name = variant.scheme.name + " --rerank" * bool(variant.rerank)
        systems.append((name, variant.terms.name, [[key for key, _ in hits] for hits in found]))
    for name, rankings in other_rankings.items():
        systems.append((name, _OTHER_SYSTEM, [ranking[:depth] for ranking in rankings]))

    runs: list[Run] = []
    baseline = None
    for scheme, terms, rankings in systems:
        values, curve = _measure(rankings, list(judged.values()), cutoffs)
        headline = values[HEADLINE]
        results = [
            QueryResult(key, queries[key], value, next(iter(ranking), None), _relevant(grades))
            for (key, grades), value, ranking in zip(
                judged.items(), headline.tolist(), rankings, strict=True
            )
        ]
        change = p_value = None
        if baseline is None:
            baseline = headline
        else:
            change, p_value = float((headline - baseline).mean()), paired_test(headline - baseline)
        runs.append(
            Run(
                scheme=scheme,
                terms=terms,
                measures={name: float(column.mean()) for name, column in values.items()},
                change=change,
                p_value=p_value,
                significant=None if p_value is None else p_value < _SIGNIFICANCE,
                worst=sorted(results, key=lambda result: result.ndcg)[:worst],
                per_query={
                    key: dict(zip(values, row, strict=True))
                    for key, row in zip(
                        judged, np.transpose(list(values.values())).tolist(), strict=True
                    )
                },
                precision_recall=list(zip(RECALL_LEVELS, curve.tolist(), strict=True)),
            )
        )
    unknown_queries = sum(map(len, judgements.values())) - len(named)
    return Evaluation(
        cutoffs[0],
        len(judged),
        len(queries) - len(judged),
        unknown_queries,
        unknown_documents,
        runs,
        list(cutoffs),
    )


def paired_test(differences: Floats) -> float:
    """The two-sided p-value of Student's t-test that the mean difference is 0."""
    from scipy.special import stdtr

    if len(differences) < 2 or not differences.any():
        return 1.0
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if not error:
        return 0.0
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def _known_as(written: str, known: Container[str]) -> str:
    """The spelling of an id that is among the known ones, or else the id as it was written.

    TREC files percent-encode ids, BEIR files do not, and macOS decomposes file names.
    """
    decoded = unquote(written)
    forms = (decoded, written, unicodedata.normalize("NFC", decoded))
    return next((form for form in forms if form in known), written)


def _for_queries(name: str, run: Rankings, keys: list[str], ids: Container[str]) -> list[list[str]]:
    """A run's ranking for each query in `keys`, which is empty if the run lacks the query."""
    wanted = set(keys)
    by_query = {
        _known_as(key, wanted): [_known_as(document, ids) for document in ranking]
        for key, ranking in run.items()
    }
    rankings = [by_query.get(key, []) for key in keys]
    if not any(document in ids for ranking in rankings for document in ranking):
        query = next(iter(run))
        raise InputError(
            f"{name} ranks no document of the index for any judged query: "
            f"it has ids such as '{query}' and '{run[query][0]}'.",
            "Make them agree.",
        )
    return rankings


def _measure(
    rankings: list[list[str]], judged: list[dict[str, int]], cutoffs: Sequence[int]
) -> tuple[dict[str, Floats], Floats]:
    """Each measure's value for each query, and the mean precision-recall curve."""
    named = {name: (measure, cutoffs[0]) for name, measure in MEASURES.items()}
    if len(cutoffs) > 1:
        named |= {
            f"{name}@{k}": (measure, k) for name, measure in MEASURES.items() for k in cutoffs
        }
    values, curve = np.zeros((len(named), len(rankings))), np.zeros(len(RECALL_LEVELS))
    for column, (ranking, grades) in enumerate(zip(rankings, judged, strict=True)):
        if positive := [grade for grade in grades.values() if grade > 0]:
            found = [grades.get(document, 0) for document in ranking]
            values[:, column] = [measure(found[:k], positive, k) for measure, k in named.values()]
            curve += interpolated_precisions(found, positive)
    return dict(zip(named, values, strict=True)), curve / len(rankings)


def _relevant(grades: dict[str, int]) -> list[str]:
    return sorted((key for key in grades if grades[key] > 0), key=lambda key: -grades[key])


def warnings(evaluation: Evaluation) -> Iterator[str]:
    for found, noun, rest in (
        (evaluation.unknown_documents, "judgement", "of a document that is not in the index"),
        (evaluation.unknown_queries, "judgement", "of a query that is not in the query file"),
        (evaluation.unjudged_queries, "query", "without judgements, left out"),
    ):
        if found:
            yield f"{count(found, noun)} {rest}."


def _evaluation_blocks(evaluation: Evaluation) -> Iterator[Block]:
    runs = evaluation.runs
    cutoffs = ", ".join(map(str, evaluation.cutoffs))
    yield Line(Styled(f"{count(evaluation.queries, 'judged query')}, top {cutoffs}", "strong"))
    names = [name for name in runs[0].measures if ("@" in name) == (len(evaluation.cutoffs) > 1)]
    split_names = (name.partition("@") for name in names)
    heads = ["scheme", "terms", *(_HEADS.get(name, name) + at + k for name, at, k in split_names)]
    rows = [
        [run.scheme, run.terms, *(number(run.measures[name]) for name in names), *_change(run)]
        for run in runs
    ]
    change = "Δ nDCG" + f"@{evaluation.k}" * (len(evaluation.cutoffs) > 1)
    yield Table(heads + [change, "p"] * (len(runs) > 1), rows, labels=2)
    if len(runs) > 1:
        yield hint(f"Δ is from the first row. * A paired t-test supports it (p < {_SIGNIFICANCE}).")
    for run in runs:
        if run.worst:
            yield Heading(f"Worst queries under {run.scheme} on {run.terms}")
            rows = [
                [
                    result.query_id,
                    result.query,
                    ", ".join(result.relevant[:2]),
                    result.first_hit or "nothing",
                    number(result.ndcg),
                ]
                for result in run.worst
            ]
            yield Table(["id", "query", "wanted", "got", "nDCG"], rows, labels=4)


def _change(run: Run) -> list[str]:
    if run.change is None or run.p_value is None:
        return []
    p_value = "<0.001" if run.p_value < 0.001 else number(run.p_value)
    return [f"{run.change:+.3f}", ("* " if run.significant else "") + p_value]
