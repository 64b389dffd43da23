"""The options of searching and studying, each declared once.

The Python API takes these groups as keywords. The command line, MCP and the LangChain retriever
read each option's `Setting`. To add an option, add it to a group and use it where it has an effect:
a search finds it in `Plan.options`.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple, TypedDict, cast, get_type_hints

from tfidf_cli.errors import UsageError

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Iterable[PathLike]
type Names = str | Sequence[str]
type Doc = PathLike | int  # a path, or an id
type Where = str | Iterable[str] | Mapping[str, object]
type StopWords = PathLike | Iterable[str]

SCORING, OUTPUT = "Scoring", "Output"  # sections of a command's help


class Setting(NamedTuple):
    """An option's help, its default, and its form on the command line."""

    help: str
    kind: Any = bool  # of the value on the command line
    metavar: str | None = None
    default: object = None
    section: str | None = None
    flag: str | None = None  # if it is not the option's name with dashes


ENCODING = Setting("For text that is not Unicode, such as gbk.", str, "NAME")


class VectorParts(TypedDict, total=False):
    """Changes to one part of a TF-IDF scheme. `None` leaves the part as it is."""

    tf: Annotated[
        str | None,
        Setting("The tf form, such as raw, log or binary.", str, "NAME", section=SCORING),
    ]
    idf: Annotated[
        str | None,
        Setting("The idf form, such as classic or smooth.", str, "NAME", section=SCORING),
    ]
    norm: Annotated[str | None, Setting("l2 or none.", str, "NAME", section=SCORING)]
    log_base: Annotated[
        float | None, Setting("The base of logarithms, in place of e.", float, "X", section=SCORING)
    ]


class Parts(VectorParts, total=False):
    """Changes to one part of any scheme."""

    k1: Annotated[
        float | None,
        Setting("BM25: how much repeats of a term count.", float, "X", section=SCORING),
    ]
    b: Annotated[
        float | None,
        Setting("BM25: how much length counts, from 0 to 1.", float, "X", section=SCORING),
    ]


class FilterOptions(TypedDict, total=False):
    within: Annotated[
        Names | None,
        Setting(
            "Only paths that match, such as 'laws/' or '*.pdf'.", list[str], "GLOB", flag="--in"
        ),
    ]
    where: Annotated[
        Where | None,
        Setting(
            "Only documents that pass, such as type=pdf or 'date>=2024'. All repeats must "
            "hold, but several = on one field are alternatives. 'info' lists the fields.",
            list[str],
            "TEST",
        ),
    ]


class ExactOption(TypedDict, total=False):
    exact: Annotated[bool, Setting("No abbreviations, synonyms or corrections.", default=False)]


class QueryOptions(ExactOption, total=False):
    plain: Annotated[bool, Setting("No operators: quotes, +, -, OR and * are text.", default=False)]


class RerankOptions(TypedDict, total=False):
    rerank: Annotated[
        bool,
        Setting(
            "Re-rank by meaning, with a model that is downloaded once. Slower.",
            default=False,
            section=SCORING,
        ),
    ]
    rerank_model: Annotated[
        PathLike | None,
        Setting(
            "Another cross-encoder, from Hugging Face or a folder.",
            str,
            "NAME|DIR",
            section=SCORING,
        ),
    ]
    rerank_depth: Annotated[
        int | None,
        Setting("How many hits the model reads. Default: 30.", int, "N", section=SCORING),
    ]


class MatrixOptions(Parts, total=False):
    stop_words: Annotated[
        StopWords | None,
        Setting(
            "Leave out common words: Vietnamese ones, or those in a file.",
            str,
            "vi|FILE",
            section=SCORING,
        ),
    ]


class VectorOptions(FilterOptions, MatrixOptions, total=False):
    """The options of `similar` and `keywords`."""

    text: Annotated[str | None, Setting("This text, in place of a document.", str, "TEXT")]
    encoding: Annotated[str | None, ENCODING]


class SearchOptions(FilterOptions, QueryOptions, RerankOptions, Parts, total=False):
    all: Annotated[bool, Setting("Every word must appear.", default=False)]
    offset: Annotated[int, Setting("Skip the first N hits.", int, "N", 0, OUTPUT)]
    sort: Annotated[
        str | None,
        Setting(
            "Order by a field, such as date:desc. Every word must then appear.",
            str,
            "FIELD",
            section=OUTPUT,
        ),
    ]
    copies: Annotated[
        str,
        Setting(
            "Files with the same words as one hit, or as several. "
            "Default: fold, but list with --json, --trec, --count and -l, and in Python.",
            str,
            "fold|list",
            "list",
            OUTPUT,
        ),
    ]
    snippets: Annotated[
        bool,
        Setting(
            "Leaving them out is faster.",
            default=True,
            section=OUTPUT,
            flag="--snippets/--no-snippets",
        ),
    ]
    full_text: Annotated[
        bool, Setting("With --json: add each hit's whole text.", default=False, section=OUTPUT)
    ]


class ExplainOptions(FilterOptions, QueryOptions, RerankOptions, MatrixOptions, total=False):
    docs: Annotated[
        Doc | Sequence[Doc],
        Setting(
            "Explain this id or path in place of the top hits.", list[str], "DOC", (), flag="--doc"
        ),
    ]
    full: Annotated[
        bool, Setting("Every table of the default scoring.", default=False, section=OUTPUT)
    ]


class EvaluateOptions(ExactOption, RerankOptions, VectorParts, total=False):
    pass


class ServerOptions(FilterOptions, RerankOptions, total=False):
    pass


@cache
def settings_of(group: type) -> dict[str, Setting]:
    """The settings of a group's options, by name."""
    hints = get_type_hints(group, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def with_defaults[Group](group: type[Group], given: Mapping[str, object]) -> Group:
    """Every option of a group, as it was given or at its default. Any other name is an error."""
    settings = settings_of(cast(type, group))
    if unknown := given.keys() - settings.keys():
        raise UsageError(
            f"Unknown option '{min(unknown)}'.",
            f"Check its name. Use any of: {', '.join(settings)}.",
        )
    return group(**{name: setting.default for name, setting in settings.items()} | dict(given))


def only[Group](group: type[Group], given: Mapping[str, object]) -> Group:
    """The given options that belong to a group."""
    return group(**{name: given[name] for name in settings_of(cast(type, group)) if name in given})
