"""Options that several commands share."""

import annotationlib
import os
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from tfidf_cli.api import Index


SCORING, OUTPUT = "Scoring", "Output"
_MOST_DEFAULT_JOBS = 8
_MEMORY_PER_JOB = 600 << 20
_COMMON_LETTERS = ["lnc.ltc", "ltc", "nnc"]


def _scoring(flag: str, metavar: str, text: str) -> Any:
    def complete(incomplete: str) -> list[str]:
        from tfidf_cli.query.families import TERMS
        from tfidf_cli.weighting.options import scheme_names
        from tfidf_cli.weighting.vector import PARTS

        names = {"scheme": scheme_names() + _COMMON_LETTERS, "terms": TERMS, **PARTS}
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
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="For text that is not Unicode, such as gbk.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.", rich_help_panel=OUTPUT)]
K = Annotated[
    int, typer.Option("-k", metavar="N", help="How many results.", rich_help_panel=OUTPUT)
]
Within = Annotated[
    list[str] | None,
    typer.Option("--in", metavar="GLOB", help="Only paths that match, such as 'laws/' or '*.pdf'."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        "--where",
        metavar="TEST",
        help="Only documents that pass, such as type=pdf or 'date>=2024'. All repeats must "
        "hold, but several = on one field are alternatives. 'tfidf info' lists the fields.",
    ),
]
Text = Annotated[
    str | None, typer.Option("--text", metavar="TEXT", help="This text, in place of a document.")
]
StopWords = Annotated[
    str | None,
    typer.Option(
        metavar="vi|FILE",
        help="Leave out common words: Vietnamese ones, or those in a file.",
        rich_help_panel=SCORING,
    ),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="For a report: markdown, latex, html or csv.",
        rich_help_panel=OUTPUT,
    ),
]
Exact = Annotated[bool, typer.Option("--exact", help="No abbreviations, synonyms or corrections.")]
Plain = Annotated[
    bool, typer.Option("--plain", help="No operators: quotes, +, -, OR and * are text.")
]
Rerank = Annotated[
    bool,
    typer.Option(
        "--rerank",
        help="Re-rank by meaning, with a model that is downloaded once. Slower.",
        rich_help_panel=SCORING,
    ),
]
RerankModel = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|DIR",
        help="Another cross-encoder, from Hugging Face or a folder.",
        rich_help_panel=SCORING,
    ),
]
RerankDepth = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="How many hits the model reads. Default: 30.", rich_help_panel=SCORING
    ),
]
Scheme = Annotated[str, _scoring("--scheme", "NAME", _SCHEMES)]
Terms = Annotated[str, _scoring("--terms", "NAME", _TERMS)]
Schemes = Annotated[
    list[str] | None, _scoring("--scheme", "NAME", f"{_SCHEMES} Repeat to compare.")
]
TermsList = Annotated[list[str] | None, _scoring("--terms", "NAME", f"{_TERMS} Repeat to compare.")]
K1s = Annotated[list[float] | None, _scoring("--k1", "X", "BM25's k1. Repeat to compare.")]
Bs = Annotated[list[float] | None, _scoring("--b", "X", "BM25's b. Repeat to compare.")]

_PARTS = {
    "k1": (float, "BM25: how much repeats of a term count."),
    "b": (float, "BM25: how much length counts, from 0 to 1."),
    "tf": (str, "The tf form, such as raw, log or binary."),
    "idf": (str, "The idf form, such as classic or smooth."),
    "norm": (str, "l2 or none."),
    "log_base": (float, "The base of logarithms, in place of e."),
}


def with_parts[Result](command: Callable[..., Result]) -> Callable[..., Result]:
    """Give a command the options that change one part of a scheme, as its first argument.

    It may declare some of them itself.
    """
    declared = signature(command, annotation_format=annotationlib.Format.FORWARDREF).parameters
    added = {name: part for name, part in _PARTS.items() if name not in declared}

    @wraps(command)
    def collecting(**options: Any) -> Result:
        parts = {name: options.pop(name) for name in added}
        return command(parts, **options)

    parameters = list(declared.values())[1:]
    for name, (kind, text) in added.items():
        option = _scoring(f"--{name.replace('_', '-')}", "NAME" if kind is str else "X", text)
        annotation: Any = Annotated[kind | None, option]
        parameters.append(
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        )
    vars(collecting)["__signature__"] = Signature(parameters)
    collecting.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return collecting


def processes(jobs: int | None) -> int:
    if jobs is not None:
        return jobs
    from tfidf_cli.system import machine

    return max(min(machine.cores(), machine.memory() // _MEMORY_PER_JOB, _MOST_DEFAULT_JOBS), 1)


def open_index(path: str | None) -> Index:
    from tfidf_cli.api import Index

    return Index(path)


def expand_wildcards(paths: list[str]) -> list[str]:
    """Windows' shells leave `*`, `?` and `~` to the program. Brackets mean themselves there."""
    if os.name != "nt":
        return paths
    from glob import glob

    patterns = (os.path.expanduser(path).replace("[", "[[]") for path in paths)
    return [
        match
        for path, pattern in zip(paths, patterns, strict=True)
        for match in ([path] if os.path.lexists(path) else sorted(glob(pattern)) or [path])
    ]
