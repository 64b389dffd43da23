"""`tfidf similar`."""

from typing import Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import NO_HITS, print_hits, print_json, say
from tfidf_cli.options import VectorOptions


@o.with_options(VectorOptions)
def command(
    options: VectorOptions,
    doc: Annotated[
        str | None, typer.Argument(metavar="[DOC]", help="An id, or the path of any readable file.")
    ] = None,
    index_path: o.IndexPath = None,
    k: o.K = 10,
    as_json: o.Json = False,
    scheme: o.Scheme = "tfidf",
    terms: o.Terms = "words",
) -> int:
    """Print the documents most like one in the index, or like any file.

    Example: tfidf similar help/quen-mat-khau.md -k 3
    """
    index = o.open_index(index_path)
    hits = index.similar(doc, k, scheme, terms, **options)
    if as_json:
        print_json({"doc": doc, "hits": hits})
    else:
        print_hits(hits)
    if not hits:
        say(f"No other document shares a term with {doc or 'that text'}.")
    return 0 if hits else NO_HITS
