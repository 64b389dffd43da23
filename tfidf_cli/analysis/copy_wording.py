"""A text's words and figures alone, as its copies share them."""

import re
from collections.abc import Sequence

from tfidf_cli.analysis.spelling import normalize_all

_DASHES = str.maketrans("‐‑‒–—−", "------")
_BULLET = re.compile(r"^- ")
_FIGURE = re.compile(
    r"(?P<bracket>\()?(?:(?<![\w-])[-~] ?|(?<![\w.,])[.,])?"
    r"\d++(?:(?:[.:'\"]| ?[-,/*=] ?)\d++)*+(?(bracket) ?%?\))"
)
# Symbols such as `%`, `+` and `☒` are not layout.
_LAYOUT = re.compile(r"""[\ue000-\uf8ff◦\s.,;:!?'"“”‘’«»()\[\]…*•·●▪|#=~/\\_-]+""")


def wording_of(lines: Sequence[str]) -> str:
    """Join lines in lower case and the standard spelling, without spaces or punctuation.

    A figure keeps its sign, its brackets and whatever stands between its digits.
    """
    dashed = (_BULLET.sub("", line.translate(_DASHES)) for line in lines)
    chunks = " ".join(dashed).lower().split()
    distinct = list(dict.fromkeys(chunks))
    spelled = dict(zip(distinct, normalize_all(distinct), strict=True))
    text, pieces, done = " ".join(map(spelled.__getitem__, chunks)), [], 0
    for figure in _FIGURE.finditer(text):
        pieces += [_LAYOUT.sub("", text[done : figure.start()]), figure[0].replace(" ", "")]
        done = figure.end()
    return "\0".join([*pieces, _LAYOUT.sub("", text[done:])]) if pieces else _LAYOUT.sub("", text)
