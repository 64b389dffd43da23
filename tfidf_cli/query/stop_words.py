"""Words to leave out of vectors: the built-in Vietnamese ones, or the user's."""

import os
import re
from pathlib import Path

from tfidf_cli.analysis.analyzer import trimmed
from tfidf_cli.analysis.spelling import normalize_all
from tfidf_cli.errors import InputError, Option
from tfidf_cli.options import StopWords


def read_stop_words(given: StopWords) -> frozenset[str]:
    """Read stop words from `vi`, a file with them on lines or between commas, or a list."""
    if isinstance(given, str | os.PathLike):
        from tfidf_cli.readers.encodings.decoding import read_lines

        is_built_in = str(given).lower() == "vi"
        path = Path(__file__).with_name("lists") / "stop-words.txt" if is_built_in else given
        if not os.path.exists(path):
            raise InputError(
                f"{path} does not exist.",
                ["Give ", Option("stop_words"), " a file of words, or vi."],
            )
        lines = (line.partition("#")[0] for line in read_lines(path))
        given = [word for line in lines for word in re.split("[,;\t|]", line)]
    spelled = (normalize_all(word.replace("_", " ").split()) for word in given)
    return frozenset(trimmed("_".join(syllables).lower()) for syllables in spelled) - {""}
