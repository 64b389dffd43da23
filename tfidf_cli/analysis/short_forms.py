"""Short forms that a text defines, as in `Tổ bảo trì máy (TBTM)`."""

import re
from collections.abc import Iterator

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import fold, initials, normalize_all

LONGEST_SHORT_FORM = 8  # letters
DEFINITION_BYTES = 400  # before a short form, that may hold its long one

_CLOSING = re.compile(rb'\)(?<=[A-Z\x90"\x9d]\))')  # those bytes end `Đ` and `”`
_IN_BRACKETS = re.compile(
    rf'(?:\(|là|tắt):?\s*(?:"|“)?((?:[A-Z]|Đ){{2,{LONGEST_SHORT_FORM}}})(?:"|”)?\)\Z'.encode()
)
_BRACKET_BYTES = 32
_DEFINITION = re.compile(
    r"(?:^|[\n.;:()\u2029])([^\n.;:()\u2029]++)\(\s*(?P<called>[^()]*(?:gọi|viết)[^()]*(?:là|tắt):?\s*)?[\"“]?$"
)
_MOST_SKIPPED, _LONGEST_NAME = 3, 8  # syllables


def bracketed_short_forms(text: bytes) -> Iterator[tuple[str, int]]:
    """Each short form in brackets, which may be defined there: in lower case, with its offset."""
    for closing in _CLOSING.finditer(text):
        if found := _IN_BRACKETS.search(text, closing.end() - _BRACKET_BYTES, closing.end()):
            yield found[1].decode().lower(), found.start(1)


def long_form(short: str, before: bytes) -> str | None:
    """What stands before `(SHORT)` or `(sau đây gọi là SHORT)`, if it can be what that means."""
    if not (definition := _DEFINITION.search(before.decode(errors="ignore"))):
        return None
    syllables = SYLLABLE.findall(" ".join(normalize_all(definition[1].split())).lower())
    letters, wanted = fold(initials(syllables)), fold(short)
    # Its initials, in order, though a few syllables such as `và` may have none.
    for length in range(len(wanted), min(len(wanted) + _MOST_SKIPPED, len(letters)) + 1):
        if _spells(letters[-length:], wanted):
            return " ".join(syllables[-length:])
    is_named = definition["called"] and 0 < len(syllables) <= _LONGEST_NAME
    return " ".join(syllables) if is_named else None


def _spells(letters: str, short: str) -> bool:
    """Whether a short form is among some letters, from the first to one of the last two."""
    between = iter(letters[1:-1]), iter(letters[1:-2])
    return letters[0] == short[0] and any(
        last == short[-1] and all(letter in rest for letter in short[1:-1])
        for last, rest in zip((letters[-1], letters[1:][-2:-1]), between, strict=True)
    )
