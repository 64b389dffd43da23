"""What anydoc would lose or misread in an RTF file.

It would show hidden and deleted text, drop soft hyphens, spell a list's labels without their
accents, and leave out headers and comments.
"""

import re
from typing import NamedTuple

from tfidf_cli.readers.content import SUPERSCRIPTS
from tfidf_cli.readers.office.packages import STAND_IN

_MARGIN = re.compile(rb"\{(?:\\\*)?\\(?:(?:head|foot)er[lrf]?|annotation)(?![a-z])")
# Only groups, escapes and the words that change the state matter. The rest is passed on in runs.
_TOKEN = re.compile(
    rb"[{}]|\\(?:[\\{}-]|'[aA][dD]|"
    rb"(?P<word>bin|deleted|v|super|nosupersub|sub|plain|uc)(?![a-z])(?P<number>\d*) ?)"
)
_CONTROL = re.compile(rb"\\\*|\\(?!u-?\d)[a-z]+-?\d* ?")
_DIGIT = re.compile(rb"\\[a-z]+-?\d* ?|\\'..|(\d)")
_SOFT_HYPHENS = (rb"\-", rb"\'ad")
# The label of a list's item, if it has a letter in Unicode; and the word that makes it an item.
_LABEL = re.compile(rb"\{\\listtext((?=[^{}]*\\u\d{3,4}(?!\d))[^{}]*\}[^{}]*?)(?:\\ls\d+|(?=\{))")


class _State(NamedTuple):
    is_deleted: bool = False
    is_hidden: bool = False
    is_raised: bool = False
    fallback: bytes = b"1"  # how many characters follow one in Unicode

    def after(self, word: bytes, number: bytes) -> _State:
        is_on = number != b"0"
        if word == b"uc":
            return self._replace(fallback=number)
        if word == b"deleted":
            return self._replace(is_deleted=is_on)
        if word == b"v":
            return self._replace(is_hidden=is_on)
        if word == b"plain":
            return _State(fallback=self.fallback)
        return self._replace(is_raised=is_on and word == b"super")

    def shown(self, run: bytes) -> bytes:
        if self.is_deleted or self.is_hidden:
            return b"".join(_CONTROL.findall(run))
        return _DIGIT.sub(_raised, run) if self.is_raised else run


def body_and_margins(data: bytes) -> tuple[bytes, bytes]:
    """Make two files that anydoc reads rightly: the body, and the margins (empty if none)."""
    data = _LABEL.sub(rb"{\1", data)
    pieces, margins, fonts = list[bytes](), list[bytes](), b""
    state, done = _State(), 0
    groups: list[tuple[_State, int, int]] = []  # the state outside, the place, the first piece
    while token := _TOKEN.search(data, done):
        pieces += state.shown(data[done : token.start()]), token[0]
        done = token.end()
        if token[0] == b"{":
            groups.append((state, token.start(), len(pieces) - 1))
        elif token[0] == b"}" and groups:
            state, start, first = groups.pop()
            if opening := _MARGIN.match(data, start):
                margin = b"".join(pieces[first:])[len(opening[0]) :]
                margins.append(rb"{\uc%b%b\par " % (state.fallback, margin))
                pieces[first:] = [b"{}"]  # it ends a control word before it
            elif data.startswith(rb"{\fonttbl", start):
                fonts = b"".join(pieces[first:])
        elif token["word"] == b"bin":
            done += int(token["number"] or 0)
            pieces.append(data[token.end() : done])
        elif token["word"]:
            state = state.after(token["word"], token["number"])
        elif state.is_deleted or state.is_hidden:
            pieces.pop()
        elif token[0].lower() in _SOFT_HYPHENS:
            pieces[-1] = _escaped(STAND_IN)
    opening_words = re.match(rb"\{?(?:\\\w+\s*)*", data)  # they name the code page
    apart = [opening_words[0], fonts, *margins, b"}"] if opening_words and margins else []
    return b"".join([*pieces, data[done:]]), b"".join(apart)


def _raised(found: re.Match[bytes]) -> bytes:
    """Make a digit a superscript, so that a note's mark is not part of the word before it."""
    return _escaped(found[1].decode().translate(SUPERSCRIPTS)) if found[1] else found[0]


def _escaped(character: str) -> bytes:
    return rb"{\uc1\u%d?}" % int.from_bytes(character.encode("utf-16-be"), signed=True)
