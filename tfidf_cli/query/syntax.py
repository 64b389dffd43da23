"""Query syntax: phrases, `+`, `-`, `OR`, `word*` and pasted paths. Every string parses."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.analysis.offsets import TextRange, lowered
from tfidf_cli.errors import Command, UsageError
from tfidf_cli.query.clauses import Occur

_QUOTES = '"“”„‟«»＂'
_TELEPHONE = r"\+84[ .]?\d[\d .]{8}"
_OPERAND = re.compile(
    rf"(?:(?<!\S)(?P<sign>[+-])|(?<!\w))[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]"
    rf"|(?<!\S)(?!{_TELEPHONE})(?P<word_sign>[+-])(?P<word>[^\s+-]\S*)"
    r"|(?P<bare>\w+(?:[^\w\s]\w+)*\*?)"
)
_STAR = re.compile(r"(?<=[^\W_]|[\u0300-\u036f])\*(?![\w*])")
# A path may end in a line's number, as a hit shows it. A web address is no path.
_PATH = re.compile(r"(?!.*://)(?P<folders>.*[/\\])(?P<name>[^/\\]+\.[A-Za-z]\w*)(?::\d+)?\s*")


class Operand(NamedTuple):
    """A phrase, or several that `OR` joins."""

    spans: list[TextRange]
    occur: Occur


class Syntax(NamedTuple):
    scored: str  # operators and excluded words are blanked out, so all else keeps its place
    groups: list[Operand]  # those that are required or excluded
    stars: frozenset[int] = frozenset()  # where prefixes end
    ors: tuple[int, ...] = ()  # where an `OR` stands

    def speaks_for(self, start: int, stop: int) -> bool:
        """Whether some characters lie inside a phrase, or a word that has an operator."""
        spans = (span for group in self.groups for span in group.spans)
        return any(first <= start and stop <= last for first, last in spans)


def split_operators(text: str, is_extended: bool = True) -> Syntax:
    """Separate operators from the scored text. Without `is_extended`, `OR` and `*` are text."""
    operands, scored = list(_OPERAND.finditer(text)), list(text)
    joined: list[list[re.Match[str]]] = []
    follows_or, ors = False, []
    for at, operand in enumerate(operands):
        if is_extended and operand[0] == "OR" and not follows_or and 0 < at < len(operands) - 1:
            scored[slice(*operand.span())] = ", "  # its neighbours do not become a pair
            follows_or = True
            ors.append(operand.start())
        elif follows_or and _sign(operand) != "-":
            joined[-1].append(operand)
            follows_or = False
        else:
            joined.append([operand])
            follows_or = False

    groups = []
    for members in joined:
        if all(member["bare"] for member in members):
            continue
        occur = Occur.MUST_NOT if _sign(members[0]) == "-" else Occur.MUST
        groups.append(Operand(list(map(_inner_span, members)), occur))
        for member, (start, stop) in zip(members, groups[-1].spans, strict=True):
            kept = " " * (start - member.start()) + text[start:stop]
            shown = kept if occur is Occur.MUST else " ,"[-len(member[0]) :]
            scored[slice(*member.span())] = shown.ljust(len(member[0]))
    stars = frozenset(star.start() for star in _STAR.finditer(text) if is_extended)
    return Syntax("".join(scored), groups, stars, tuple(ors))


def _sign(operand: re.Match[str]) -> str | None:
    return operand["sign"] or operand["word_sign"]


def _inner_span(operand: re.Match[str]) -> TextRange:
    return operand.span("bare" if operand["bare"] else "word" if operand["word"] else "phrase")


def check_length(text: str) -> str:
    if len(text) > limits.QUERY_CHARACTERS:
        raise UsageError(
            f"A query is over the limit of {limits.QUERY_CHARACTERS:,} characters.",
            ["Shorten it, or save it to a file and give that to ", Command("similar"), "."],
        )
    return text


class PastedPath(NamedTuple):
    parts: list[str]  # in lower case
    name_span: tuple[int, int]  # of the last part, in the query

    @staticmethod
    def of(text: str) -> PastedPath | None:
        if not (found := _PATH.fullmatch(text)):
            return None
        folders = re.split(r"[/\\]+", found["folders"].lstrip())[:-1]
        return PastedPath(list(map(lowered, [*folders, found["name"]])), found.span("name"))

    def best_among(self, ids: Sequence[str]) -> list[bool]:
        """Flag the ids with this file name that share the most trailing folders with it."""
        shared = list(map(self._shared_parts, ids))
        most = max([1, *shared])
        return [count == most for count in shared]

    def _shared_parts(self, key: str) -> int:
        both = zip(reversed(self.parts), reversed(lowered(key).split("/")), strict=False)
        return sum(1 for _ in takewhile(lambda parts: parts[0] == parts[1], both))
