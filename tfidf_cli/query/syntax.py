"""Query syntax: phrases, `+` and `-`. Every string parses."""

import re
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.errors import Command, UsageError

_QUOTES = '"“”„‟«»＂'
_OPERATOR = re.compile(
    rf"(?:(?<!\S)(?P<sign>[+-])|(?<!\w))[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]"
    rf"|(?<!\S)(?P<word_sign>[+-])(?P<word>[^\s+-]\S*)"
)


class Query(NamedTuple):
    scored: str  # the text without what it excludes
    required: list[str]
    excluded: list[str]


def parse(text: str) -> Query:
    required: list[str] = []
    excluded: list[str] = []

    def take(match: re.Match[str]) -> str:
        clause = match["word"] or match["phrase"]
        if (match["sign"] or match["word_sign"]) == "-":
            excluded.append(clause)
            return " , "  # its neighbours do not become a pair
        required.append(clause)
        return f" {clause} "

    return Query(_OPERATOR.sub(take, check_length(text)), required, excluded)


def check_length(text: str) -> str:
    if len(text) > limits.QUERY_CHARACTERS:
        raise UsageError(
            f"A query is over the limit of {limits.QUERY_CHARACTERS:,} characters.",
            ["Shorten it, or save it to a file and give that to ", Command("similar"), "."],
        )
    return text
