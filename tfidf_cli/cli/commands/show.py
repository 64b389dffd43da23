"""`tfidf show`."""

import os
import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import NO_HITS, print_json, say, say_interpreted
from tfidf_cli.options import QueryOptions
from tfidf_cli.report.text import count, safe

if TYPE_CHECKING:
    from tfidf_cli.results import Stored


@o.with_options(QueryOptions)
def command(
    options: QueryOptions,
    doc: Annotated[
        str, typer.Argument(metavar="DOC", help="An id, or a path as search prints it.")
    ],
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUERY]...", help="Show only the places that match, or one article."
        ),
    ] = None,
    index_path: o.IndexPath = None,
    as_json: o.Json = False,
) -> int:
    """Read a document, every place in it that matches a query, or one of its articles.

    Example: tfidf show laws/lao-dong.pdf điều 25
    """
    query = " ".join(words) if words else None
    shown = o.open_index(index_path).show(doc, query, **options)
    if shown.unread:
        say(f"The index has only its name: {shown.unread}.")
    if shown.stale:
        say(
            f"This is the text as it was indexed; the file is now {shown.stale}. Run 'tfidf index'."
        )
    say_interpreted([] if as_json else shown.interpreted or [])
    if as_json:
        print_json(shown)
    elif shown.matches is None:
        lines = re.split("\r?\n", shown.text.removesuffix("\n"))
        _page("\n".join("\t".join(map(safe, line.split("\t"))) for line in lines))
    elif shown.matches:
        _page(_places(shown))
    if shown.matches == []:
        say(f"Nothing in {doc} matches.")
        return NO_HITS
    return 0


def _places(shown: Stored) -> str:
    from rich.text import Text

    from tfidf_cli.hits.view import WIDEST, marked, places_of
    from tfidf_cli.readers.formats import has_line_numbers
    from tfidf_cli.report.terminal import PlainConsole

    out, matches = PlainConsole(has_colour=os.name != "nt"), shown.matches or []
    lines = [
        Text.assemble(
            (safe(shown.title or shown.id), "bold"), (f"  {count(len(matches), 'place')}", "dim")
        )
    ]
    previous, width = None, max(min(out.width, WIDEST) - 2, 20)
    for text, highlights, line, location in matches:
        where = ", ".join([f"line {line}"] * has_line_numbers(shown.path) + places_of(location))
        lines.append(Text())
        if where and where != previous:
            lines.append(Text(safe(where), "cyan"))
        previous, start = where, 0
        for paragraph in _unwrapped(text, location.page is not None):
            stop = start + len(paragraph)
            lit = [
                (max(begin - start, 0), min(end, stop) - start)
                for begin, end in highlights
                if begin < stop and end > start
            ]
            for piece in marked(paragraph, lit, has_columns=True).wrap(out, width):
                piece.rstrip()
                lines.append(Text("  ") + piece)
            start = stop + 1
    with out.capture() as captured:
        out.print(Text("\n").join(lines), soft_wrap=True, end="")
    return captured.get()


def _unwrapped(text: str, is_paged: bool) -> list[str]:
    """Split text into paragraphs. On a page, a line that starts in lower case continues one."""
    paragraphs: list[str] = []
    for line in text.split("\n"):
        if is_paged and paragraphs and line[:1].islower() and line[1:2] != ")":
            paragraphs[-1] += f" {line}"
        else:
            paragraphs.append(line)
    return paragraphs


def _page(text: str) -> None:
    if not sys.stdout.isatty():
        print(text)
        return
    from pydoc import pager

    os.environ.setdefault("LESS", "FRX")  # pass colours, and print a short text as it is
    pager(text + "\n")
