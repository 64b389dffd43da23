"""`tfidf search`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import NO_HITS, print_json, say, trec_id
from tfidf_cli.errors import UsageError
from tfidf_cli.results import Hit, Hits

if TYPE_CHECKING:
    from tfidf_cli.api import Index
    from tfidf_cli.weighting.options import Parts


@o.with_parts
def command(
    parts: "Parts",
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY...",
            help='Words, "a phrase", +required and -excluded words, OR, prefix*.',
        ),
    ] = None,
    queries: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Run many plain queries: one a line, or JSON Lines."),
    ] = None,
    jobs: o.Jobs = None,
    within: o.Within = None,
    exact: o.Exact = False,
    plain: o.Plain = False,
    index_path: o.IndexPath = None,
    k: o.K = 10,
    as_json: o.Json = False,
    trec: Annotated[
        bool,
        typer.Option("--trec", help="With --queries: print a TREC run.", rich_help_panel=o.OUTPUT),
    ] = False,
    scheme: o.Scheme = "bm25",
    terms: o.Terms = "mixed",
) -> int:
    """Print ranked hits, each with a snippet and its score split by term.

    Accents are optional. The exit status is 1 when nothing matches.

    Example: tfidf search "quên mật khẩu -email"
    """
    if (queries is None) == (not words):
        raise UsageError(
            'Give either a query, as in tfidf search "quên mật khẩu", or --queries FILE.'
        )
    if trec and (queries is None or as_json):
        raise UsageError("--trec needs --queries FILE, and does not go with --json.")
    index = o.open_index(index_path)
    how: dict[str, Any] = {"k": k, "scheme": scheme, "terms": terms, "within": within or None}
    how |= {"exact": exact, **parts}
    if queries is not None:
        _search_many(index, queries, how | {"jobs": o.processes(jobs)}, as_json, trec)
        return 0

    query = " ".join(words or [])
    hits = index.search(query, plain=plain, **how)
    suggestions = []
    if not hits or not (as_json or _each_word_found(hits)):
        suggestions = index.suggest(query, terms, within=within or None, exact=exact, plain=plain)
    if as_json:
        print_json(_as_json(query, hits) | ({} if hits else {"suggestions": suggestions}))
    else:
        from tfidf_cli.cli.views.hits import show_hits

        show_hits(hits)
    if not hits:
        hint = " within --in. Check that the glob matches an indexed path" if within else ""
        say(f"Nothing matches{hint}.")
    if (suggestions or not hits) and index.is_outdated():
        say("An older tfidf built this index. Run 'tfidf index' to add scans and old files.")
    for word, near in suggestions:
        say(
            (
                f"Nothing within --in has '{word}'."
                if within
                else f"The index does not know '{word}'."
            )
            + (f" Did you mean {', '.join(near)}?" if near else "")
        )
    return 0 if hits else NO_HITS


def _as_json(query: str, hits: Hits) -> dict[str, Any]:
    return {"query": query, "hits": hits} | (
        {"interpreted": hits.interpreted} if hits.interpreted else {}
    )


def _each_word_found(hits: Sequence[Hit]) -> bool:
    return not set.intersection(*(set(hit.missing) for hit in hits))


def _search_many(index: "Index", path: str, how: dict[str, Any], as_json: bool, trec: bool) -> None:
    from tfidf_cli.evaluation.queries import read_queries

    queries = read_queries(path)
    texts = list(queries.values())
    if trec:
        for key, ranking in zip(queries, index.rank_many(texts, **how), strict=True):
            topic = trec_id(key)
            sys.stdout.writelines(
                f"{topic} Q0 {trec_id(document)} {rank} {score} tfidf\n"
                for rank, (document, score) in enumerate(ranking, 1)
            )
        return
    results = index.search_many(texts, **how)
    for (key, query), hits in zip(queries.items(), results, strict=True):
        if as_json:
            print_json({"query_id": key} | _as_json(query, hits))
        else:
            from tfidf_cli.cli.views.hits import show_hits

            show_hits(hits, heading=f"{key}: {query}")
