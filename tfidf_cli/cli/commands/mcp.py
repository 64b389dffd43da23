"""`tfidf mcp`."""

import gc

from tfidf_cli.cli import options as o
from tfidf_cli.errors import UsageError
from tfidf_cli.options import FilterOptions, RerankOptions, ServerOptions, only


@o.with_options(ServerOptions)
def command(
    options: ServerOptions,
    index_path: o.IndexPath = None,
) -> None:
    """Serve the index, read-only, to an AI agent over standard input and output.

    With --in or --where, the agent can reach no other document.

    Example: tfidf mcp --index /path/to/.tfidf
    """
    from tfidf_cli.api import Index, View
    from tfidf_cli.mcp import build_server

    index: View = Index(index_path, read_only=True)
    len(index)  # a wrong path is an error now, and not at the agent's first call
    if (filters := only(FilterOptions, options)) and not len(index := index.view(**filters)):
        raise UsageError(
            "No document passes --in and --where, so there is nothing to serve.",
            "Here a glob must match a whole id or path exactly, as in 'docs/open/' or '**/*.pdf'.",
        )
    gc.set_threshold(10_000)  # unlike other commands, it runs for long
    build_server(index, **only(RerankOptions, options)).run("stdio")
