"""`tfidf keywords`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import print_json

if TYPE_CHECKING:
    from tfidf_cli.weighting.options import Parts


@o.with_parts
def command(
    parts: "Parts",
    doc: Annotated[
        str | None,
        typer.Argument(metavar="[DOC]", help="An id or a path. Default: the collection."),
    ] = None,
    encoding: o.Encoding = None,
    index_path: o.IndexPath = None,
    k: o.K = 10,
    as_json: o.Json = False,
    scheme: o.Scheme = "tfidf",
    terms: o.Terms = "words",
) -> None:
    """Print the heaviest terms of a document, or of the collection.

    Example: tfidf keywords help/quen-mat-khau.md
    """
    found = o.open_index(index_path).keywords(doc, k, scheme, terms, encoding=encoding, **parts)
    if as_json:
        print_json({"doc": doc, "terms": found})
    else:
        from tfidf_cli.cli.views.collection import show_keywords

        show_keywords(found)
