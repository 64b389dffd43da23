"""Options that several commands share."""

import os
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tfidf_cli.options import ENCODING, OUTPUT, SCORING, Setting, settings_of

if TYPE_CHECKING:
    from tfidf_cli.api import Index


_MOST_DEFAULT_JOBS = 8
_MEMORY_PER_JOB = 600 << 20
_COMMON_LETTERS = ["lnc.ltc", "ltc", "nnc"]


def _option(flag: str, metavar: str | None, text: str, section: str | None = SCORING) -> Any:
    def complete(incomplete: str) -> list[str]:
        from tfidf_cli.query.families import TERMS
        from tfidf_cli.weighting.options import scheme_names
        from tfidf_cli.weighting.vector import PARTS

        names = {"scheme": scheme_names() + _COMMON_LETTERS, "terms": TERMS, **PARTS}
        return [name for name in names.get(flag[2:], ()) if name.startswith(incomplete)]

    completion = complete if metavar == "NAME" and section == SCORING else None
    return typer.Option(
        flag, metavar=metavar, help=text, rich_help_panel=section, autocompletion=completion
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
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help=ENCODING.help)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.", rich_help_panel=OUTPUT)]
K = Annotated[
    int, typer.Option("-k", metavar="N", help="How many results.", rich_help_panel=OUTPUT)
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
Scheme = Annotated[str, _option("--scheme", "NAME", _SCHEMES)]
Terms = Annotated[str, _option("--terms", "NAME", _TERMS)]
Schemes = Annotated[list[str] | None, _option("--scheme", "NAME", f"{_SCHEMES} Repeat to compare.")]
TermsList = Annotated[list[str] | None, _option("--terms", "NAME", f"{_TERMS} Repeat to compare.")]
K1s = Annotated[list[float] | None, _option("--k1", "X", "BM25's k1. Repeat to compare.")]
Bs = Annotated[list[float] | None, _option("--b", "X", "BM25's b. Repeat to compare.")]


def with_options[Result](group: type) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Give a command a flag for each option of a group. Its first argument gets those given."""

    def decorate(command: Callable[..., Result]) -> Callable[..., Result]:
        settings = settings_of(group)

        @wraps(command)
        def collecting(**arguments: Any) -> Result:
            values = {name: arguments.pop(name) for name in settings}
            given = {name: value for name, value in values.items() if value not in (None, [])}
            return command(given, **arguments)

        _, *parameters = signature(command).parameters.values()
        parameters += [_parameter(name, setting) for name, setting in settings.items()]
        vars(collecting)["__signature__"] = Signature(parameters)
        collecting.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        return collecting

    return decorate


def _parameter(name: str, setting: Setting) -> Parameter:
    flag = setting.flag or f"--{name.replace('_', '-')}"
    option = _option(flag, setting.metavar, setting.help, setting.section)
    kind, default = (bool, setting.default) if setting.kind is bool else (setting.kind | None, None)
    annotation: Any = Annotated[kind, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def processes(jobs: int | None) -> int:
    """The number of processes to use: `jobs`, or as many as the cores and memory allow."""
    if jobs is not None:
        return jobs
    from tfidf_cli.system import machine

    return max(min(machine.cores(), machine.memory() // _MEMORY_PER_JOB, _MOST_DEFAULT_JOBS), 1)


def open_index(path: str | None) -> Index:
    from tfidf_cli.api import Index

    return Index(path)


def expand_wildcards(paths: list[str]) -> list[str]:
    """Expand `*`, `?` and `~` on Windows, whose shells do not. Brackets stay literal."""
    if os.name != "nt":
        return paths
    from glob import glob

    patterns = (os.path.expanduser(path).replace("[", "[[]") for path in paths)
    return [
        match
        for path, pattern in zip(paths, patterns, strict=True)
        for match in ([path] if os.path.lexists(path) else sorted(glob(pattern)) or [path])
    ]
