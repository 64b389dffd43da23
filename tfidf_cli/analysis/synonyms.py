"""Synonyms in Solr's format: `a, b, c` mean the same, and `a => b, c` goes one way."""

import re

from tfidf_cli.analysis.analyzer import trimmed
from tfidf_cli.analysis.spelling import normalize_all
from tfidf_cli.errors import InputError

type _Rule = tuple[list[str], list[str]]  # each of the first also finds all of the second

_ARROW, _COMMA = re.compile(r"(?<!\\)=>"), re.compile(r"(?<!\\),")
_OTHER_SEPARATOR = re.compile(r"[\t;]")  # as a spreadsheet saves its columns
_ESCAPE = re.compile(r"\\(.)")


def parse_rules(text: str, path: str) -> list[_Rule]:
    rules = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith("#") or not line.strip(" \t,;"):
            continue
        sides = list(map(_forms, _ARROW.split(_OTHER_SEPARATOR.sub(",", line))))
        if len(sides) > 2 or not all(sides) or sum(map(len, sides)) < 2:
            raise InputError(
                f"{path}, line {number}: '{line.strip()[:60]}' is not a list of synonyms.",
                "Write 'a, b, c' or 'a => b', or start the line with #.",
            )
        rules.append((_searchable(sides[0]), _searchable(sides[-1])))
    return rules


def _forms(side: str) -> list[str]:
    words = (_ESCAPE.sub(r"\1", form).replace("_", " ").split() for form in _COMMA.split(side))
    forms = (" ".join(normalize_all(parts)).replace("\t", " ").lower() for parts in words)
    return [form for form in forms if trimmed(form)]


def _searchable(forms: list[str]) -> list[str]:
    """The forms, trimmed. Those like `c++` are dropped, as they would find every `c`."""
    return [trimmed(form) for form in forms if not form.endswith(("+", "#"))]
