"""Patterns in the syntax of `.gitignore`, as regular expressions over paths with `/`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tfidf_cli.analysis.offsets import lowered

_NOTHING = "(?!)"
_PIECE = re.compile(
    r"""
      (?<![^/]) \*\*+ (?:/|\Z)                          # any number of folders
    | \*+
    | \[ [!^]?+ \]?+ (?: \[:[^\]]*:\] | \\. | [^\]\\] )*+ \]
    | \\?.
    """,
    re.VERBOSE | re.DOTALL,
)
_SET_MEMBER = re.compile(r"\[:([^\]]*):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_UP_TO_TRAILING_SPACES = re.compile(r"(?: *(?:\\.|[^ ]))*", re.DOTALL)


class GlobRule(NamedTuple):
    """One line of an ignore file."""

    path: re.Pattern[str]  # matches a whole path, with no `/` at its end
    negated: bool
    folders_only: bool

    def matches(self, path: str, is_folder: bool) -> bool:
        return (is_folder or not self.folders_only) and self.path.fullmatch(path) is not None


def parse_rule(line: str) -> GlobRule:
    """Parse one line of an ignore file. As in git, a malformed pattern matches nothing."""
    trimmed = _UP_TO_TRAILING_SPACES.match(line)
    line = trimmed[0] if trimmed else line
    pattern = line.removeprefix("!").removesuffix("/")
    anywhere = "" if "/" in pattern else "(?:.*/)?"
    expression = anywhere + _translate(pattern.removeprefix("/")) if pattern else _NOTHING
    return GlobRule(re.compile(expression, re.DOTALL), line.startswith("!"), line.endswith("/"))


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Make a test of paths from patterns that a user typed. A folder's path ends in `/`.

    Patterns ignore letter case and Unicode form, and cover all that is below a folder. Brackets may
    also mean themselves, so that `[2024-03] nháp/` finds the folder of that name.
    """
    lines = [lowered(pattern.replace(os.sep, "/")).removeprefix("./") for pattern in patterns]
    last_first = [
        (re.compile("|".join(map(_with_contents, _readings(line))), re.DOTALL), line[:1] != "!")
        for line in reversed(lines)
    ]

    def is_match(path: str) -> bool:
        path = lowered(path)
        return next((verdict for pattern, verdict in last_first if pattern.match(path)), False)

    return is_match


def matches(pattern: str, paths: Iterable[str]) -> Iterator[bool]:
    """Whether each of very many paths matches a pattern. Unlike in `matcher`, case counts."""
    line = pattern.replace(os.sep, "/").removeprefix("./")
    expression = re.compile("|".join(map(_with_contents, _readings(line))), re.DOTALL)
    if line.startswith("!"):
        return (False for _ in paths)
    # Most patterns have a run of plain letters, which rules out a path far more quickly.
    clue = "" if "[" in line or "\\" in line else max(re.split("[*?/ ]", line), key=len)
    return (clue in path and expression.match(path) is not None for path in paths)


def _readings(line: str) -> list[GlobRule]:
    literal = re.sub(r"(?<!\\)\[", r"\\[", line)
    return list(map(parse_rule, {line, literal}))


def _with_contents(rule: GlobRule) -> str:
    return rule.path.pattern + ("/" if rule.folders_only else r"(?:/|\Z)")


def _translate(pattern: str) -> str:
    """Turn a glob into a regular expression."""
    # A `*` that another follows takes the least it can, for good. That keeps matching quick.
    done, since_star = "", None
    for piece in _PIECE.finditer(pattern):
        text, start = piece[0], piece.start()
        spans_folders = text.startswith("**") and pattern[start - 1 : start] in ("", "/")
        spans_folders &= text.endswith("/") or piece.end() == len(pattern)
        if spans_folders:
            done += "" if since_star is None else f"[^/]*{since_star}"
            done, since_star = done + ("(?:.*/)?" if text.endswith("/") else ".+"), None
        elif text[0] == "*":
            done += "" if since_star is None else f"(?>[^/]*?{since_star})"
            since_star = ""
        elif since_star is None:
            done += _one_character(text)
        else:
            since_star += _one_character(text)
    return done if since_star is None else f"{done}[^/]*{since_star}"


def _one_character(piece: str) -> str:
    if piece in ("[", "\\"):  # never closed, or with nothing to escape
        return _NOTHING
    if piece[0] != "[":
        return "[^/]" if piece == "?" else re.escape(piece[-1])
    negated = piece[1] in "!^"
    members = ""
    for member in _SET_MEMBER.finditer(piece[1 + negated : -1]):
        name, first, last = member.groups()
        if name is None:
            members += re.escape(first) + (f"-{re.escape(last)}" if last and last > first else "")
        elif name in _CLASSES:
            members += _CLASSES[name]
        else:
            return _NOTHING
    return f"(?!/)[{'^' if negated else ''}{members}]"
