"""The table of `eval`."""

from collections.abc import Iterator

from tfidf_cli.evaluation.evaluate import SIGNIFICANCE, Evaluation, Run
from tfidf_cli.report.blocks import Block, Heading, Line, Styled, Table, hint
from tfidf_cli.report.text import count, number

_HEADS = {"precision": "P", "recall": "R", "mrr": "MRR", "map": "MAP", "ndcg": "nDCG"}


def warnings(evaluation: Evaluation) -> Iterator[str]:
    for found, noun, rest in (
        (evaluation.unknown_documents, "judgement", "of a document that is not in the index"),
        (evaluation.unknown_queries, "judgement", "of a query that is not in the query file"),
        (evaluation.unjudged_queries, "query", "without judgements, left out"),
    ):
        if found:
            yield f"{count(found, noun)} {rest}."


def evaluation_blocks(evaluation: Evaluation) -> Iterator[Block]:
    runs = evaluation.runs
    cutoffs = ", ".join(map(str, evaluation.cutoffs))
    yield Line(Styled(f"{count(evaluation.queries, 'judged query')}, top {cutoffs}", "strong"))
    names = [name for name in runs[0].measures if ("@" in name) == (len(evaluation.cutoffs) > 1)]
    heads = [
        "scheme",
        "terms",
        *(_HEADS.get(name, name) + at + k for name, at, k in (own.partition("@") for own in names)),
    ]
    rows = [
        [run.scheme, run.terms, *(number(run.measures[name]) for name in names), *_change(run)]
        for run in runs
    ]
    change = "Δ nDCG" + f"@{evaluation.k}" * (len(evaluation.cutoffs) > 1)
    yield Table(heads + [change, "p"] * (len(runs) > 1), rows, labels=2)
    if len(runs) > 1:
        yield hint(f"Δ is from the first row. * A paired t-test supports it (p < {SIGNIFICANCE}).")
    for run in runs:
        if run.worst:
            yield Heading(f"Worst queries under {run.scheme} on {run.terms}")
            rows = [
                [
                    own.query_id,
                    own.query,
                    ", ".join(own.relevant[:2]),
                    own.first_hit or "nothing",
                    number(own.ndcg),
                ]
                for own in run.worst
            ]
            yield Table(["id", "query", "wanted", "got", "nDCG"], rows, labels=4)


def _change(run: Run) -> list[str]:
    if run.change is None or run.p_value is None:
        return []
    p_value = "<0.001" if run.p_value < 0.001 else number(run.p_value)
    return [f"{run.change:+.3f}", ("* " if run.significant else "") + p_value]
