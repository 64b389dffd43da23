"""`tfidf mcp`."""

import gc

from tfidf_cli.cli import options as o
from tfidf_cli.errors import UsageError


def command(
    index_path: o.IndexPath = None,
    within: o.Within = None,
    where: o.Where = None,
    rerank: o.Rerank = False,
    rerank_model: o.RerankModel = None,
    rerank_depth: o.RerankDepth = None,
) -> None:
    """Serve the index, read-only, to an AI agent over standard input and output.

    With --in or --where, the agent can reach no other document.

    Example: tfidf mcp --index /path/to/.tfidf
    """
    from tfidf_cli.api import Index, View
    from tfidf_cli.arguments import rerank_of
    from tfidf_cli.mcp import build_server

    index: View = Index(index_path, read_only=True)
    len(index)  # a wrong path is an error now, and not at the agent's first call
    if (within or where) and not len(index := index.view(within=within or None, where=where)):
        raise UsageError(
            "No document passes --in and --where, so there is nothing to serve.",
            "Here a glob must match a whole id or path exactly, as in 'docs/open/' or '**/*.pdf'.",
        )
    gc.set_threshold(10_000)  # unlike other commands, it runs for long
    build_server(index, rerank_of(rerank, rerank_model, rerank_depth)).run("stdio")
