"""Patterns that users type for `--include`, `--exclude` and `--in`."""

import os
import unicodedata
from collections.abc import Callable, Iterable

from tfidf_cli.errors import UsageError


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """The rules of `.gitignore`, but blind to letter case and Unicode form."""
    from pathspec import GitIgnoreSpec

    lines = [_fold(pattern.replace(os.sep, "/")).removeprefix("./") for pattern in patterns]
    try:
        spec = GitIgnoreSpec.from_lines("\\" + line if line[:1] == "#" else line for line in lines)
    except ValueError as error:
        raise UsageError(f"{error}.", "Use a pattern such as '*.pdf' or 'laws/2024/'.") from None
    return lambda path: spec.match_file(_fold(path))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
