"""The table of `eval`."""

from rich.text import Text

from tfidf_cli.cli.output import console, count, safe, say
from tfidf_cli.cli.views.tables import heading, number, table
from tfidf_cli.evaluation.evaluate import SIGNIFICANCE, Evaluation, Run

_HEADS = {"precision": "P", "recall": "R", "mrr": "MRR", "map": "MAP", "ndcg": "nDCG"}


def warn_of(evaluation: Evaluation) -> None:
    for found, noun, rest in (
        (evaluation.unknown_documents, "judgement", "of a document that is not in the index"),
        (evaluation.unknown_queries, "judgement", "of a query that is not in the query file"),
        (evaluation.unjudged_queries, "query", "without judgements, left out"),
    ):
        if found:
            say(f"{count(found, noun)} {rest}.", label="Warning")


def show_evaluation(evaluation: Evaluation) -> None:
    out, runs = console(), evaluation.runs
    out.print(Text(f"{count(evaluation.queries, 'judged query')}, top {evaluation.k}", "bold"))
    heads = ["scheme", "terms", *(_HEADS.get(name, name) for name in runs[0].measures)]
    rows = [
        [run.scheme, run.terms, *map(number, run.measures.values()), *_change(run)] for run in runs
    ]
    table(out, heads + ["Δ nDCG", "p"] * (len(runs) > 1), rows, labels=2)
    if len(runs) > 1:
        out.print(
            Text(
                f"Δ is from the first row. * A paired t-test supports it (p < {SIGNIFICANCE}).",
                "dim",
            )
        )
    for run in runs:
        if run.worst:
            heading(out, f"Worst queries under {run.scheme} on {run.terms}")
        for result in run.worst:
            out.print(safe(f"{number(result.ndcg)}  {result.query_id}: {result.query}"))
            wanted = ", ".join(result.relevant[:2]) or "nothing"
            found = f"wanted {wanted}; got {result.first_hit or 'nothing'}"
            out.print(Text(f"       {safe(found)}", "dim"), soft_wrap=True)


def _change(run: Run) -> list[str]:
    if run.change is None or run.p_value is None:
        return []
    p_value = "<0.001" if run.p_value < 0.001 else number(run.p_value)
    return [f"{run.change:+.3f}", ("* " if run.significant else "") + p_value]
