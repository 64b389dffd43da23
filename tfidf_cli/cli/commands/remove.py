"""`tfidf remove`."""

from typing import Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.options import expand_wildcards
from tfidf_cli.cli.output import say
from tfidf_cli.cli.status import show_update


def command(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Folders or files.")],
    index_path: o.IndexPath = None,
    as_json: o.Json = False,
) -> None:
    """Forget a folder or file, and erase its text from the index.

    Your files are never changed.

    Example: tfidf remove docs/private
    """
    target = o.open_index(index_path)
    show_update(
        target.remove(expand_wildcards(paths), jobs=o.processes(None), on_wait=say), as_json
    )
