"""`tfidf keywords`."""

from typing import Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import check_output, print_json, print_report, say
from tfidf_cli.options import VectorOptions


@o.with_options(VectorOptions)
def command(
    options: VectorOptions,
    doc: Annotated[
        str | None,
        typer.Argument(metavar="[DOC]", help="An id, a file or a folder. Default: the collection."),
    ] = None,
    index_path: o.IndexPath = None,
    k: o.K = 10,
    as_json: o.Json = False,
    format_name: o.Format = None,
    scheme: o.Scheme = "tfidf",
    terms: o.Terms = "words",
) -> None:
    """Print the heaviest terms of a document, a folder or the collection.

    Example: tfidf keywords news/ --stop-words vi
    """
    check_output(as_json, format_name)
    found = o.open_index(index_path).keywords(doc, k, scheme, terms, **options)
    if as_json:
        print_json({"doc": doc, "terms": found})
    elif found or format_name:
        print_report(found, format_name)
    else:
        say(
            "No document passes the filters."
            if "within" in options or "where" in options
            else "It has no terms that the index knows."
        )
