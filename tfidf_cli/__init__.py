"""Fast search for Vietnamese text that accounts for every score."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tfidf_cli.analysis.segmenter.tokenize import segment, tokenize
    from tfidf_cli.api import Index, View
    from tfidf_cli.errors import TfidfError
    from tfidf_cli.hits.hits import Hits
    from tfidf_cli.results import Hit
    from tfidf_cli.vectorizer import Vectorizer

__version__ = "0.3.0.dev0"
__all__ = ["Hit", "Hits", "Index", "TfidfError", "Vectorizer", "View", "segment", "tokenize"]

# Loaded on first use, so that `--help` and shell completion do not wait for numpy.
_MODULE_OF = {
    "Hit": "results",
    "Hits": "hits.hits",
    "Index": "api",
    "TfidfError": "errors",
    "Vectorizer": "vectorizer",
    "View": "api",
    "segment": "analysis.segmenter.tokenize",
    "tokenize": "analysis.segmenter.tokenize",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
