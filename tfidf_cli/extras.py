"""Libraries that only some features need."""

from importlib import import_module
from typing import Any

from tfidf_cli.errors import MissingExtraError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {error.name or module}, which is not installed.",
            f"Run: pip install 'tfidf-cli[{extra}]', or '.[{extra}]' in a checkout.",
        ) from None
