"""`tfidf mcp`."""

import gc

from tfidf_cli.cli import options as o


def command(
    index_path: o.IndexPath = None,
    rerank: o.Rerank = False,
    rerank_model: o.RerankModel = None,
    rerank_depth: o.RerankDepth = None,
) -> None:
    """Serve the index, read-only, to an AI agent over standard input and output.

    Example: tfidf mcp --index /path/to/.tfidf
    """
    from tfidf_cli.api import Index
    from tfidf_cli.arguments import rerank_of
    from tfidf_cli.mcp import build_server

    index = Index(index_path, read_only=True)
    len(index)  # a wrong path is an error now, and not at the agent's first call
    gc.set_threshold(10_000)  # unlike other commands, it runs for long
    build_server(index, rerank_of(rerank, rerank_model, rerank_depth)).run("stdio")
