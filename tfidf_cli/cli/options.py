"""Options that several commands share."""

import os
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

if TYPE_CHECKING:
    from tfidf_cli.api import Index
    from tfidf_cli.weighting.options import Parts

SCORING, OUTPUT = "Scoring", "Output"
_MOST_DEFAULT_JOBS = 8  # each may take 450 MB
_COMMON_LETTERS = ["lnc.ltc", "ltc", "nnc"]


def _scoring(flag: str, metavar: str, text: str) -> Any:
    def complete(incomplete: str) -> list[str]:
        from tfidf_cli.ranking.families import TERMS
        from tfidf_cli.weighting.options import PARTS, SCHEME_NAMES

        names = {"scheme": SCHEME_NAMES + _COMMON_LETTERS, "terms": TERMS, **PARTS}
        return [name for name in names.get(flag[2:], ()) if name.startswith(incomplete)]

    return typer.Option(
        flag, metavar=metavar, help=text, rich_help_panel=SCORING, autocompletion=complete
    )


_SCHEMES = "bm25, tfidf, sklearn, or SMART letters such as lnc.ltc."
_TERMS = "mixed, words, syllables or bigrams."

IndexPath = Annotated[
    str | None,
    typer.Option(
        "--index",
        metavar="DIR",
        help="The index. Default: TFIDF_INDEX, or the nearest .tfidf at or above this folder.",
    ),
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Processes to use. Default: one a core, up to 8.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.", rich_help_panel=OUTPUT)]
K = Annotated[
    int, typer.Option("-k", metavar="N", help="How many results.", rich_help_panel=OUTPUT)
]
Within = Annotated[
    list[str] | None,
    typer.Option("--in", metavar="GLOB", help="Only paths that match, such as 'laws/' or '*.pdf'."),
]
Scheme = Annotated[str, _scoring("--scheme", "NAME", _SCHEMES)]
Terms = Annotated[str, _scoring("--terms", "NAME", _TERMS)]
Schemes = Annotated[
    list[str] | None, _scoring("--scheme", "NAME", f"{_SCHEMES} Repeat to compare.")
]
TermsList = Annotated[list[str] | None, _scoring("--terms", "NAME", f"{_TERMS} Repeat to compare.")]
K1 = Annotated[float | None, _scoring("--k1", "X", "BM25: how much repeats of a term count.")]
B = Annotated[float | None, _scoring("--b", "X", "BM25: how much length counts, from 0 to 1.")]
Tf = Annotated[str | None, _scoring("--tf", "NAME", "The tf form, such as raw, log or binary.")]
Idf = Annotated[str | None, _scoring("--idf", "NAME", "The idf form, such as classic or smooth.")]
Norm = Annotated[str | None, _scoring("--norm", "NAME", "l2 or none.")]
LogBase = Annotated[
    float | None, _scoring("--log-base", "X", "The base of logarithms, in place of e.")
]


def parts(context: typer.Context) -> "Parts":
    """The values of the six options above that change one part of a scheme."""
    from tfidf_cli.weighting.options import Parts

    return cast(Parts, {name: context.params[name] for name in Parts.__annotations__})


def processes(jobs: int | None) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_DEFAULT_JOBS) if jobs is None else jobs


def open_index(path: str | None) -> "Index":
    from tfidf_cli.api import Index

    return Index(path)
