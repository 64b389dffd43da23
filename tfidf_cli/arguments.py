"""From the keywords of `Index`'s methods to what the layers below take, or to a clear error."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, TypedDict, Unpack

import numpy as np

from tfidf_cli import limits
from tfidf_cli.errors import Option, UsageError
from tfidf_cli.query.families import term_set
from tfidf_cli.search.plan import EVERY_HIT, Order, Plan
from tfidf_cli.search.scope import Scope
from tfidf_cli.search.searcher import Rerank, Variant
from tfidf_cli.weighting.options import Parts, choose, parse_schemes

if TYPE_CHECKING:
    from tfidf_cli.query.stop_words import StopWords

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Iterable[PathLike]
type Names = str | Sequence[str]
type Doc = PathLike | int  # a path, or an id
type Where = str | Iterable[str] | Mapping[str, object]


class RerankOptions(TypedDict, total=False):
    rerank: bool
    rerank_model: PathLike | None
    rerank_depth: int | None


class SearchOptions(Parts, RerankOptions, total=False):
    """As `Index.search` describes them."""

    within: Names | None
    where: Where | None
    all: bool
    sort: str | None
    offset: int
    copies: str
    snippets: bool
    full_text: bool
    exact: bool
    plain: bool


class ExplainOptions(Parts, RerankOptions, total=False):
    docs: Doc | Sequence[Doc]
    within: Names | None
    where: Where | None
    exact: bool
    plain: bool
    full: bool
    stop_words: StopWords | None


def plan_of(
    k: int | None,
    scheme: str,
    terms: str,
    *,
    within: Names | None = None,
    where: Where | None = None,
    all: bool = False,
    sort: str | None = None,
    offset: int = 0,
    copies: str = "list",
    snippets: bool = True,
    full_text: bool = False,
    exact: bool = False,
    plain: bool = False,
    rerank: bool = False,
    rerank_model: PathLike | None = None,
    rerank_depth: int | None = None,
    **parts: Unpack[Parts],
) -> Plan:
    if sort is not None and not isinstance(sort, str):
        raise UsageError(
            [Option("sort"), f" cannot be {sort!r:.60}."], "Give one field, as in 'date:desc'."
        )
    if _whole_number("offset", offset) < 0:
        raise UsageError([Option("offset"), f" cannot be {offset}."], "Give 0 or more.")
    (variant,) = variants_of(scheme, terms, parts, exact)
    if sort is not None and (rerank or rerank_model or rerank_depth):
        raise UsageError(
            [Option("rerank", True), " does not go with ", Option("sort"), "."], "Give one of them."
        )
    return Plan(
        variant._replace(
            needs_all=all or sort is not None, rerank=rerank_of(rerank, rerank_model, rerank_depth)
        ),
        EVERY_HIT if k is None else at_least_one("k", k),
        scope_of(within, where),
        plain,
        min(offset, EVERY_HIT),
        None if sort is None else Order.parse(sort),
        choose("copies", copies, ("fold", "list")) == "fold",
        snippets,
        full_text,
    )


def variants_of(
    schemes: Names,
    terms: Names,
    parts: Parts,
    exact: bool = False,
    stop_words: StopWords | None = None,
) -> list[Variant]:
    schemes, terms = listed(schemes), listed(terms)
    for keyword, names in (("scheme", schemes), ("terms", terms)):
        if not names:
            raise UsageError([Option(keyword), " is an empty list."], "Give at least one name.")
    term_sets = list(map(term_set, terms))
    if stop_words is not None:
        from tfidf_cli.query.stop_words import read_stop_words

        words = read_stop_words(stop_words)
        term_sets = [own.without(words) for own in term_sets]
    return [
        Variant(scheme, own, exact)
        for scheme in parse_schemes(schemes, **parts)
        for own in term_sets
    ]


def rerank_of(is_wanted: bool, model: PathLike | None, depth: int | None) -> Rerank | None:
    """Naming a model or a depth asks for re-ranking too."""
    if not is_wanted and model is None and depth is None:
        return None
    if depth is not None and at_least_one("rerank_depth", depth) > limits.RERANK_DEPTH:
        raise UsageError(
            [Option("rerank_depth"), f" is over the limit of {limits.RERANK_DEPTH:,}."],
            "Give less.",
        )
    usual = Rerank()
    return Rerank(usual.model if model is None else os.fspath(model), depth or usual.depth)


def scope_of(within: Names | None, where: Where | None) -> Scope:
    if where is None:
        return Scope(optional(within))
    from tfidf_cli.search.where import parse_tests

    return Scope(optional(within), parse_tests(where))


def check_one_of(doc: object, text: str | None, is_needed: bool) -> None:
    if (doc is not None and text is not None) or (is_needed and doc is None and text is None):
        raise UsageError(["Give either a document or ", Option("text"), "."])


def several[Item](name: str, given: Item | Iterable[Item]) -> list[Item]:
    values = list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]
    if not values:
        raise UsageError([Option(name), " is an empty list."], "Give at least one value.")
    return values


def listed(names: Doc | Iterable[Doc]) -> tuple[str, ...]:
    return tuple(flat([names]))


def optional(names: Names | None) -> tuple[str, ...] | None:
    return None if names is None else listed(names)


def flat(paths: Iterable[Doc | Iterable[Doc]]) -> list[str]:
    groups = (
        one if isinstance(one, Iterable) and not isinstance(one, str) else [one] for one in paths
    )
    return [name_of(path) for group in groups for path in group]


def name_of(doc: Doc) -> str:
    if not isinstance(doc, int | np.integer | str | os.PathLike):
        raise UsageError(f"{doc!r:.60} is no id or path.", "Give one, as a string.")
    return str(doc) if isinstance(doc, int | np.integer) else os.fspath(doc)


def query_texts(queries: Iterable[str]) -> Iterable[str]:
    """A list stays one, so that it can be shared out among processes."""
    if isinstance(queries, Mapping):
        raise UsageError("The queries are a dictionary.", "Give its values().")
    if isinstance(queries, str):
        return [queries]
    checked = map(_query_text, count(1), queries)
    return list(checked) if isinstance(queries, Sequence) else checked


def _query_text(number: int, query: object) -> str:
    if not isinstance(query, str):
        raise UsageError(f"Query {number:,} is {query!r:.60}.", "Give each query as a string.")
    return query


def at_least_one(name: str, value: int) -> int:
    if _whole_number(name, value) < 1:
        raise UsageError([Option(name), f" cannot be {value}."], "Give at least 1.")
    return min(value, EVERY_HIT)


def _whole_number(name: str, value: int) -> int:
    if not isinstance(value, int | np.integer):
        raise UsageError([Option(name), f" cannot be {value!r:.60}."], "Give a whole number.")
    return value
