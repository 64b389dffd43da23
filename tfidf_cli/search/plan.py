"""All that a search asks for besides its words, and the way from those words to a ranking."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tfidf_cli.arrays import Floats
from tfidf_cli.errors import Option, UnknownFieldError, UsageError
from tfidf_cli.search.scope import Scope
from tfidf_cli.search.searcher import Ranked, Request, Searcher, Variant

EVERY_HIT = 1 << 31  # as a value of `k`


class Order(NamedTuple):
    field: str
    descending: bool

    @staticmethod
    def parse(text: str) -> "Order":
        field, _, direction = text.rpartition(":")
        if field and direction.lower() in ("asc", "desc"):
            return Order(field, direction.lower() == "desc")
        return Order(text, False)


class Plan(NamedTuple):
    variant: Variant
    k: int = 10
    scope: Scope = Scope()
    is_plain: bool = True
    offset: int = 0
    order: Order | None = None
    folds_copies: bool = False
    gives_snippets: bool = True
    gives_text: bool = False


def prepare(searcher: Searcher, text: str | None, plan: Plan) -> Request:
    """One query. Without one, every document in the scope is a hit."""
    if text is None and plan.scope.is_everything:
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
    return searcher.request(text, plan.variant, searcher.admitted(plan.scope), plan.is_plain)


def rank(searcher: Searcher, requests: Sequence[Request], plan: Plan) -> list[list[Ranked]]:
    """Each request's page of hits."""
    stop, rerank = plan.offset + plan.k, plan.variant.rerank
    if not rerank:
        return [ranking[plan.offset :] for ranking in _by_words(searcher, requests, plan, stop)]
    from tfidf_cli.search.rerank import judge, reordered

    rankings = _by_words(searcher, requests, plan, max(stop, rerank.depth))
    return [
        reordered(ranking, judge(searcher, request, ranking, rerank))[plan.offset : stop]
        for request, ranking in zip(requests, rankings, strict=True)
    ]


def _by_words(
    searcher: Searcher, requests: Sequence[Request], plan: Plan, depth: int
) -> list[list[Ranked]]:
    snapshot, merits = searcher.snapshot, None
    if plan.order:
        from tfidf_cli.search import fields

        try:
            field = fields.column(snapshot, plan.order.field, searcher.columns)
        except UnknownFieldError as error:
            raise UsageError(
                error.cause, f"{error.remedy} Add :desc to start from the highest."
            ) from None
        merits = fields.merits(field, snapshot.max_doc, plan.order.descending)
    if plan.folds_copies:
        from tfidf_cli.search.copies import folded

        return [
            folded(snapshot, partial(_top, searcher, request, merits), depth)
            for request in requests
        ]
    return searcher.rank(requests, depth, merits)


def _top(searcher: Searcher, request: Request, merits: Floats | None, k: int) -> list[Ranked]:
    return searcher.rank([request], k, merits)[0]


def count(searcher: Searcher, request: Request, plan: Plan) -> int:
    if plan.folds_copies:
        (ranking,) = _by_words(searcher, [request], plan._replace(order=None), plan.offset + plan.k)
        return len(ranking[plan.offset :])
    matched = searcher.matching(request)
    total = int(request.filter.admits(matched).sum()) if request.filter else len(matched)
    return min(max(total - plan.offset, 0), plan.k)
