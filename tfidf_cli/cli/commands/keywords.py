"""`tfidf keywords`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import check_output, print_json, print_report, say

if TYPE_CHECKING:
    from tfidf_cli.weighting.options import Parts


@o.with_parts
def command(
    parts: Parts,
    doc: Annotated[
        str | None,
        typer.Argument(metavar="[DOC]", help="An id, a file or a folder. Default: the collection."),
    ] = None,
    text: o.Text = None,
    within: o.Within = None,
    where: o.Where = None,
    encoding: o.Encoding = None,
    index_path: o.IndexPath = None,
    k: o.K = 10,
    as_json: o.Json = False,
    format_name: o.Format = None,
    scheme: o.Scheme = "tfidf",
    terms: o.Terms = "words",
    stop_words: o.StopWords = None,
) -> None:
    """Print the heaviest terms of a document, a folder or the collection.

    Example: tfidf keywords news/ --stop-words vi
    """
    check_output(as_json, format_name)
    found = o.open_index(index_path).keywords(
        doc,
        k,
        scheme,
        terms,
        text=text,
        within=within or None,
        where=where,
        stop_words=stop_words,
        encoding=encoding,
        **parts,
    )
    if as_json:
        print_json({"doc": doc, "terms": found})
    elif found or format_name:
        print_report(found, format_name)
    else:
        say(
            "No document passes the filters."
            if within or where
            else "It has no terms that the index knows."
        )
