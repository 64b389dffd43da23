"""All that a search asks for besides its words, and the way from those words to a ranking."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tfidf_cli.arrays import Floats
from tfidf_cli.errors import Option, UsageError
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
    return searcher.request(text, plan.variant, searcher.admitted(plan.scope), plan.is_plain)


def rank(searcher: Searcher, requests: Sequence[Request], plan: Plan) -> list[list[Ranked]]:
    """Each request's page of hits."""
    snapshot, depth, merits = searcher.snapshot, plan.offset + plan.k, None
    if plan.order:
        from tfidf_cli.search import fields

        try:
            field = fields.column(snapshot, plan.order.field, searcher.columns)
        except UsageError as error:
            raise UsageError(
                error.cause, f"{error.remedy} Add :desc to start from the highest."
            ) from None
        merits = fields.merits(field, snapshot.max_doc, plan.order.descending)
    if plan.folds_copies:
        from tfidf_cli.search.copies import folded

        rankings = [
            folded(snapshot, partial(_top, searcher, request, merits), depth)
            for request in requests
        ]
    else:
        rankings = searcher.rank(requests, depth, merits)
    return [ranking[plan.offset :] for ranking in rankings]


def _top(searcher: Searcher, request: Request, merits: Floats | None, k: int) -> list[Ranked]:
    return searcher.rank([request], k, merits)[0]


def count(searcher: Searcher, request: Request, plan: Plan) -> int:
    if plan.folds_copies:
        return len(rank(searcher, [request], plan._replace(order=None))[0])
    matched = searcher.matching(request)
    total = int(request.filter.admits(matched).sum()) if request.filter else len(matched)
    return min(max(total - plan.offset, 0), plan.k)
