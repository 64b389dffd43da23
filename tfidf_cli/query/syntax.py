"""Query syntax: phrases, `+` and `-`. Every string parses."""

import re
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.errors import Command, UsageError
from tfidf_cli.query.clauses import Occur
from tfidf_cli.text.spans import Span

_QUOTES = '"“”„‟«»＂'
_OPERATOR = re.compile(
    rf"(?:(?<!\S)(?P<sign>[+-])|(?<!\w))[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]"
    rf"|(?<!\S)(?P<word_sign>[+-])(?P<word>[^\s+-]\S*)"
)


class Condition(NamedTuple):
    span: Span
    occur: Occur


def split_operators(text: str) -> tuple[str, list[Condition]]:
    """The text to score, and the parts that are required or excluded.

    Operators and excluded words are blanked out, so every other character keeps its place.
    """
    conditions = []

    def blank_out(match: re.Match[str]) -> str:
        start, stop = match.span("word" if match["word"] else "phrase")
        if (match["sign"] or match["word_sign"]) == "-":
            conditions.append(Condition((start, stop), Occur.MUST_NOT))
            return " ,".ljust(len(match[0]))  # its neighbours do not become a pair
        conditions.append(Condition((start, stop), Occur.MUST))
        return (" " * (start - match.start()) + text[start:stop]).ljust(len(match[0]))

    return _OPERATOR.sub(blank_out, text), conditions


def check_length(text: str) -> str:
    if len(text) > limits.QUERY_CHARACTERS:
        raise UsageError(
            f"A query is over the limit of {limits.QUERY_CHARACTERS:,} characters.",
            ["Shorten it, or save it to a file and give that to ", Command("similar"), "."],
        )
    return text
