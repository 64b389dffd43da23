"""`tfidf search`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import (
    NO_HITS,
    hits_json,
    print_hits,
    print_hits_json,
    print_json,
    print_with_query_id,
    say,
    say_interpreted,
    trec_id,
)
from tfidf_cli.errors import UsageError
from tfidf_cli.options import OUTPUT, FilterOptions, SearchOptions, only, with_defaults
from tfidf_cli.report.text import safe

if TYPE_CHECKING:
    from tfidf_cli.api import Index
    from tfidf_cli.hits.hits import Hits
    from tfidf_cli.results import Count, Listed


def _output(*flags: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel=OUTPUT)


@o.with_options(SearchOptions)
def command(
    options: SearchOptions,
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
    index_path: o.IndexPath = None,
    k: Annotated[int | None, _output("-k", metavar="N", text="How many hits. Default: 10.")] = None,
    counts: Annotated[
        bool, _output("--count", text="Print how many hits there are. Implies --all.")
    ] = False,
    lists: Annotated[
        bool, _output("-l", text="Print the path of every hit. Implies --all.")
    ] = False,
    as_json: o.Json = False,
    trec: Annotated[bool, _output("--trec", text="With --queries: print a TREC run.")] = False,
    scheme: o.Scheme = "bm25",
    terms: o.Terms = "mixed",
) -> int:
    """Print ranked hits, each with a snippet and its score split by term.

    Accents are optional, and so is the query with --where or --in. 'tfidf show' reads a hit.
    The exit status is 1 when nothing matches.

    Example: tfidf search "thử việc" --where 'date>=2020' --in laws/
    """
    query, filters = " ".join(words) if words else None, only(FilterOptions, options)
    if queries is not None and (query is not None or counts or lists):
        raise UsageError("--queries does not go with a query, --count or -l.", "Give one of them.")
    if queries is None and query is None and not filters:
        raise UsageError(
            'Give a query, as in tfidf search "quên mật khẩu"; or --where, --in or --queries.'
        )
    if trec and (queries is None or as_json):
        raise UsageError("--trec needs --queries FILE, and does not go with --json.")
    if options["full_text"] and not as_json:
        raise UsageError("--full-text needs --json.", "Add it, or read a hit with 'tfidf show'.")
    if counts and lists:
        raise UsageError("--count does not go with -l.", "Give one of them.")

    index, is_for_reading = o.open_index(index_path), not (as_json or trec or counts or lists)
    options["all"] |= counts or lists
    options.setdefault("copies", "fold" if is_for_reading else "list")
    keywords: dict[str, Any] = {**with_defaults(SearchOptions, options)}
    keywords |= {"scheme": scheme, "terms": terms}
    keywords |= {} if k is None else {"k": k}
    if queries is not None:
        _search_many(
            index, queries, keywords | {"plain": True, "jobs": o.processes(jobs)}, as_json, trec
        )
        return 0
    hits = None
    if counts or lists:
        total = index.count(query, **keywords) if counts else index.paths(query, **keywords)
        _print_total(total, query, as_json)
        found = has_every_word = bool(total)
    else:
        found = bool(hits := index.search(query, **keywords))
        has_every_word = found and (as_json or _each_word_found(hits))
    suggestions = []
    if query and not has_every_word and (found or _admits_any(index, keywords)):
        needs_all = bool(keywords["all"] or keywords["sort"])
        suggestions = index.suggest(
            query, terms, exact=keywords["exact"], plain=keywords["plain"], all=needs_all, **filters
        )
    if hits is not None and as_json:
        print_hits_json(hits, {} if hits else {"suggestions": suggestions})
    elif hits is not None:
        print_hits(hits)
    status = 0 if found else _found_nothing(index, query, keywords)
    if query and not (found or keywords["plain"]) and (number := _excluded_number(query)):
        say(f"'-{number}' excludes that number. To look for it, leave out the minus.")
    if (suggestions or not found) and index.is_outdated():
        say("An older tfidf built this index. Run 'tfidf index' to bring it up to date.")
    for word, near in suggestions:
        lack = "Nothing that the filters admit has" if filters else "The index does not know"
        say(f"{lack} '{word}'." + (f" Did you mean {', '.join(near)}?" if near else ""))
    return status


def _print_total(found: Count | Listed[str], query: str | None, as_json: bool) -> None:
    """Print a count or a list of paths, and the other forms of the query that went into it."""
    key, value = ("count", int(found)) if isinstance(found, int) else ("paths", list(found))
    if as_json:
        told = {"interpreted": found.interpreted} if found.interpreted else {}
        print_json({"query": query, key: value, **told})
        return
    say_interpreted(found.interpreted)
    sys.stdout.writelines(
        f"{safe(str(line))}\n" for line in ([value] if isinstance(value, int) else value)
    )


def _found_nothing(index: Index, query: str | None, keywords: dict[str, Any]) -> int:
    """Say why a search found nothing, and return the exit status."""
    within, where = keywords["within"], keywords["where"]
    needs_all = (keywords["all"] or keywords["sort"]) and len((query or "").split()) > 1
    if keywords["offset"]:
        say(f"There are no hits after the first {keywords['offset']:,}.")
    elif within and not index.count(within=within):
        say("Nothing matches within --in. Check that the glob matches an indexed path.")
    elif where and not (query and _admits_any(index, keywords)):
        say("No document passes --where. 'tfidf info' shows the fields and their values.")
    elif needs_all:
        say(f"No document{' that the filters admit' if within or where else ''} has every word.")
    else:
        say("Nothing that the filters admit matches." if within or where else "Nothing matches.")
    has_changed = not keywords["offset"] and index.has_changed()
    if has_changed:
        say("Files have changed since they were indexed. Run 'tfidf index', or add --watch to it.")
    elif has_changed is None:
        say("Checking for changed files would take too long. If in doubt, run 'tfidf index'.")
    return NO_HITS


def _excluded_number(query: str) -> str | None:
    """The first number that a minus in the query excludes, perhaps by mistake."""
    from tfidf_cli.query.syntax import split_operators

    spans = (span for group in split_operators(query).groups for span in group.spans)
    negated = (query[start:stop] for start, stop in spans if query[:start].endswith("-"))
    return next((word for word in negated if word[0].isdigit()), None)


def _admits_any(index: Index, keywords: dict[str, Any]) -> bool:
    within, where = keywords["within"], keywords["where"]
    return not (within or where) or index.count(within=within, where=where) > 0


def _each_word_found(hits: Hits) -> bool:
    return not set(hits[0].missing).intersection(*(hit.missing for hit in hits))


def _search_many(
    index: Index, path: str, keywords: dict[str, Any], as_json: bool, trec: bool
) -> None:
    from tfidf_cli.evaluation.queries import read_queries

    queries = read_queries(path)
    texts = list(queries.values())
    if trec:
        interpreted = 0
        for key, ranking in zip(queries, index.rank_many(texts, **keywords), strict=True):
            topic, interpreted = trec_id(key), interpreted + bool(ranking.interpreted)
            sys.stdout.writelines(
                f"{topic} Q0 {trec_id(document)} {rank} {score} tfidf\n"
                for rank, (document, score) in enumerate(ranking, keywords["offset"] + 1)
            )
        if interpreted:
            say(f"{interpreted:,} of the queries were corrected or expanded. --json says how.")
    elif as_json:
        for key, line in zip(queries, index.map_hits(hits_json, texts, **keywords), strict=True):
            print_with_query_id(key, line)
    else:
        for (key, query), hits in zip(
            queries.items(), index.search_many(texts, **keywords), strict=True
        ):
            print_hits(hits, heading=f"{key}: {query}")
