"""`tfidf info`."""

from typing import Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import print_json
from tfidf_cli.results import as_json as to_json


def command(
    check: Annotated[bool, typer.Option("--check", help="Verify every byte of the index.")] = False,
    index_path: o.IndexPath = None,
    as_json: o.Json = False,
) -> None:
    """Show what the index holds, its fields, and what was skipped.

    Example: tfidf info --check
    """
    facts = o.open_index(index_path).info(check)
    if as_json:
        print_json(to_json(facts) | {"checked": check})
    else:
        from tfidf_cli.cli.status import show_info

        show_info(facts, check)
