"""`tfidf eval`."""

from typing import Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import check_output, print_json, print_report, say
from tfidf_cli.options import OUTPUT, EvaluateOptions


@o.with_options(EvaluateOptions)
def command(
    options: EvaluateOptions,
    queries: Annotated[str, typer.Option(metavar="FILE", help="One query a line, or JSON Lines.")],
    qrels: Annotated[
        str, typer.Option(metavar="FILE", help="Judgements, in BEIR's or TREC's format.")
    ],
    run: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Also score another system's TREC run.")
    ] = None,
    jobs: o.Jobs = None,
    index_path: o.IndexPath = None,
    k: Annotated[
        list[int] | None,
        typer.Option(
            "-k",
            metavar="N",
            help="The cut-off. Default: 10. Repeat for more columns.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    worst: Annotated[
        int,
        typer.Option(
            metavar="N", help="List the N queries that did worst.", rich_help_panel=OUTPUT
        ),
    ] = 0,
    as_json: o.Json = False,
    format_name: o.Format = None,
    scheme: o.Schemes = None,
    terms: o.TermsList = None,
    k1: o.K1s = None,
    b: o.Bs = None,
) -> None:
    """Measure precision, recall, MRR, MAP and nDCG against judgements.

    Example: tfidf eval --queries q.jsonl --qrels qrels.tsv --terms words --terms mixed
    """
    from tfidf_cli.evaluation.evaluate import warnings

    check_output(as_json, format_name)
    evaluation = o.open_index(index_path).evaluate(
        queries,
        qrels,
        k or 10,
        scheme or "bm25",
        terms or "mixed",
        run=run or (),
        worst=worst,
        k1=k1 or None,
        b=b or None,
        jobs=o.processes(jobs),
        **options,
    )
    for warning in warnings(evaluation):
        say(warning, label="Warning")
    if as_json:
        print_json(evaluation)
    else:
        print_report(evaluation, format_name)
