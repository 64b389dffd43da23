"""Checks the keywords of `Index`'s methods, and converts them to what the layers below take."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np

from tfidf_cli import limits
from tfidf_cli.errors import Option, UsageError
from tfidf_cli.options import (
    Doc,
    FilterOptions,
    MatrixOptions,
    Names,
    Parts,
    RerankOptions,
    SearchOptions,
    only,
    with_defaults,
)
from tfidf_cli.query.families import term_set
from tfidf_cli.search.filters.scope import Scope
from tfidf_cli.search.plan import EVERY_HIT, Plan
from tfidf_cli.search.searcher import Rerank, Variant
from tfidf_cli.weighting.options import choose, parse_schemes


def plan_of(k: int | None, scheme: str, terms: str, given: SearchOptions) -> Plan:
    """Check the arguments of a search, and gather them into a `Plan`."""
    options = with_defaults(SearchOptions, given)
    sort, offset = options["sort"], options["offset"]
    if sort is not None and not isinstance(sort, str):
        raise UsageError(
            [Option("sort"), f" cannot be {sort!r:.60}."], "Give one field, as in 'date:desc'."
        )
    if _whole_number("offset", offset) < 0:
        raise UsageError([Option("offset"), f" cannot be {offset}."], "Give 0 or more.")
    (variant,) = variants_of(scheme, terms, given)
    if sort is not None and variant.rerank:
        raise UsageError(
            [Option("rerank", True), " does not go with ", Option("sort"), "."], "Give one of them."
        )
    options["offset"] = min(offset, EVERY_HIT)
    options["copies"] = choose("copies", options["copies"], ("fold", "list"))
    variant = variant._replace(needs_all=options["all"] or sort is not None)
    scope = scope_of(options)
    del options["within"], options["where"]  # they may be iterators, which no worker could be sent
    return Plan(variant, EVERY_HIT if k is None else at_least_one("k", k), scope, options)


def variants_of(schemes: Names, terms: Names, options: Mapping[str, object]) -> list[Variant]:
    """A variant for each combination of scheme and terms, with the scoring options applied."""
    schemes, terms = listed(schemes), listed(terms)
    for keyword, names in (("scheme", schemes), ("terms", terms)):
        if not names:
            raise UsageError([Option(keyword), " is an empty list."], "Give at least one name.")
    term_sets = list(map(term_set, terms))
    if (stop_words := only(MatrixOptions, options).get("stop_words")) is not None:
        from tfidf_cli.query.stop_words import read_stop_words

        words = read_stop_words(stop_words)
        term_sets = [selection.without(words) for selection in term_sets]
    is_exact, rerank = bool(options.get("exact")), rerank_of(only(RerankOptions, options))
    return [
        Variant(scheme, selection, is_exact, rerank=rerank)
        for scheme in parse_schemes(schemes, **only(Parts, options))
        for selection in term_sets
    ]


def rerank_of(options: RerankOptions) -> Rerank | None:
    """The re-ranking settings, or None. Naming a model or a depth also turns re-ranking on."""
    model, depth = options.get("rerank_model"), options.get("rerank_depth")
    if not options.get("rerank") and model is None and depth is None:
        return None
    if depth is not None and at_least_one("rerank_depth", depth) > limits.RERANK_DEPTH:
        raise UsageError(
            [Option("rerank_depth"), f" is over the limit of {limits.RERANK_DEPTH:,}."],
            "Give less.",
        )
    default = Rerank()
    return Rerank(default.model if model is None else os.fspath(model), depth or default.depth)


def scope_of(options: FilterOptions) -> Scope:
    globs = optional(options.get("within"))
    if (where := options.get("where")) is None:
        return Scope(globs)
    from tfidf_cli.search.filters.where import parse_tests

    return Scope(globs, parse_tests(where))


def check_one_of(doc: object, text: str | None, is_needed: bool) -> None:
    if (doc is not None and text is not None) or (is_needed and doc is None and text is None):
        raise UsageError(["Give either a document or ", Option("text"), "."])


def several[Item](name: str, given: Item | Iterable[Item]) -> list[Item]:
    """One value or many as a list without repeats. An empty list is an error."""
    values = list(dict.fromkeys(given)) if isinstance(given, Iterable) else [given]
    if not values:
        raise UsageError([Option(name), " is an empty list."], "Give at least one value.")
    return values


def listed(names: Doc | Iterable[Doc]) -> tuple[str, ...]:
    return tuple(flat([names]))


def optional(names: Names | None) -> tuple[str, ...] | None:
    return None if names is None else listed(names)


def flat(paths: Iterable[Doc | Iterable[Doc]]) -> list[str]:
    """Ids and paths, given singly or in lists, as one list of strings."""
    groups = (
        given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        for given in paths
    )
    return [name_of(path) for group in groups for path in group]


def name_of(doc: Doc) -> str:
    if not isinstance(doc, int | np.integer | str | os.PathLike):
        raise UsageError(f"{doc!r:.60} is no id or path.", "Give one, as a string.")
    return str(doc) if isinstance(doc, int | np.integer) else os.fspath(doc)


def query_texts(queries: Iterable[str]) -> Iterable[str]:
    """Check that each query is a string. A list stays a list, so that processes can share it."""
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
