"""A search's options, as a `Plan`, and the steps from its text to a page of hits."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tfidf_cli.errors import Option, UsageError
from tfidf_cli.options import SearchOptions, with_defaults
from tfidf_cli.query.clauses import EVERYTHING
from tfidf_cli.search.filters.scope import Scope
from tfidf_cli.search.searcher import Ranked, Request, Searcher, Variant

EVERY_HIT = 1 << 31  # as a value of `k`


class Plan(NamedTuple):
    variant: Variant
    k: int
    scope: Scope
    options: SearchOptions  # validated; the filters are in `scope` instead


def plain_plan(variant: Variant, k: int) -> Plan:
    """The plan of a search of everything, with no operators and no other option."""
    return Plan(variant, k, Scope(), with_defaults(SearchOptions, {"plain": True}))


def prepare(searcher: Searcher, text: str | None, plan: Plan) -> Request:
    """Parse and weigh one query. With no text, every document in the scope is a hit."""
    if text is None and searcher.admitted(plan.scope) is None:
        raise UsageError(
            "There is nothing to search for.",
            [
                "Give a query, or choose documents with ",
                Option("where"),
                " or ",
                Option("within"),
                ".",
            ],
        )
    if text is None and plan.variant.rerank:
        raise UsageError([Option("rerank", True), " needs a query."], "Give one.")
    if text is not None and not isinstance(text, str):
        raise UsageError(f"The query is {text!r:.60}.", "Give it as a string.")
    return prepare_many(searcher, [text or ""], plan)[0]


def prepare_many(searcher: Searcher, texts: Sequence[str], plan: Plan) -> list[Request]:
    """Parse and weigh queries. With a filter, a blank one lists all that passes the filter."""
    scope = searcher.admitted(plan.scope)
    blanks = [scope is not None and not text.strip() for text in texts]
    typed = [text for text, is_blank in zip(texts, blanks, strict=True) if not is_blank]
    parsed = iter(searcher.parser(plan.variant, scope).parse_all(typed, plan.options["plain"]))
    queries = [EVERYTHING if is_blank else next(parsed) for is_blank in blanks]
    return searcher.prepare(queries, plan.variant, scope)


def rank(searcher: Searcher, request: Request, plan: Plan) -> list[Ranked]:
    """Return the requested page of hits, reranked if the plan asks for that."""
    start, rerank = plan.options["offset"], plan.variant.rerank
    stop = start + plan.k
    if not rerank:
        return _by_words(searcher, request, plan, stop)[start:]
    from tfidf_cli.search.rerank.judge import judge, reordered

    ranking = _by_words(searcher, request, plan, max(stop, rerank.depth))
    return reordered(ranking, judge(searcher, request, ranking, rerank))[start:stop]


def _by_words(searcher: Searcher, request: Request, plan: Plan, depth: int) -> list[Ranked]:
    """Rank the best `depth` hits without a model, sorted and with copies grouped as planned."""
    merits = None
    if (sort := plan.options["sort"]) is not None:
        from tfidf_cli.search.filters.fields import sort_merits

        scope = searcher.admitted(plan.scope)
        merits = sort_merits(searcher.snapshot, sort, scope, searcher.columns)
    if plan.options["copies"] == "fold":
        from tfidf_cli.search.copies.groups import without_copies

        return without_copies(
            searcher.snapshot, partial(searcher.rank, request, merits=merits), depth
        )
    return searcher.rank(request, depth, merits)


def count(searcher: Searcher, request: Request, plan: Plan) -> int:
    offset = plan.options["offset"]
    if plan.options["copies"] == "fold":
        unsorted = plan._replace(options=plan.options | {"sort": None})
        return len(_by_words(searcher, request, unsorted, offset + plan.k)[offset:])
    matched = searcher.matching(request)
    total = int(request.filter.admits(matched).sum()) if request.filter else len(matched)
    return min(max(total - offset, 0), plan.k)
