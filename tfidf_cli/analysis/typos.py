"""What someone may have meant to type."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from tfidf_cli.analysis.spelling import normalize

_TELEX_TONES = dict(zip("sfrxj", "\u0301\u0300\u0309\u0303\u0323", strict=True))
_TELEX_SYLLABLE = re.compile("([b-df-hj-np-tvxzđ]*)([aăâeêioôơuưwy].*)")
_VNI_SYLLABLE = re.compile(r"[^\W\d]+(?:[1-9]{1,3}[^\W\d]*){1,4}")
_VNI_AS_TELEX = str.maketrans("12345789", "sfrxjwwd")
_LONGEST_SYLLABLE, _MOST_SPLITS = 7, 30
# The key that shapes a letter may come anywhere after it.
_TELEX_SHAPES = [
    (r"^d(.*?)d", r"đ\1"),
    (r"uw?o(.*?)w", r"ươ\1"),
    (r"(?<!q)ua(.*?)w", r"ưa\1"),
    (r"a(.*?)w", r"ă\1"),
    (r"o(.*?)w", r"ơ\1"),
    (r"u(.*?)w", r"ư\1"),
    (r"w", "ư"),
    (r"a(.*?)a", r"â\1"),
    (r"e(.*?)e", r"ê\1"),
    (r"o(.*?)o", r"ô\1"),
]


@lru_cache(maxsize=1 << 14)
def from_keys(keys: str) -> str | None:
    """What Telex or VNI keystrokes stand for, if not for themselves."""
    telex = keys
    if not keys.isalpha():
        if not _VNI_SYLLABLE.fullmatch(keys):
            return None
        telex = re.sub("([aeo])([^aeo]*)6", r"\1\1\2", keys).translate(_VNI_AS_TELEX)
    syllable = from_telex(telex)
    if syllable == normalize(keys):
        return None
    return re.sub("ư(?=[ơờởỡớợ]$)", "u", syllable)  # `thuở`


def from_telex(keys: str) -> str:
    """The syllable that Telex keystrokes stand for: `maatj` is `mật`."""
    parts = _TELEX_SYLLABLE.fullmatch(keys)
    if not parts:
        return keys
    onset, rest = parts.groups()
    tone = "".join(_TELEX_TONES[key] for key in rest if key in _TELEX_TONES)[-1:]
    syllable = onset + "".join(key for key in rest if key not in _TELEX_TONES)
    for pattern, letters in _TELEX_SHAPES:
        syllable = re.sub(pattern, letters, syllable, count=1)
    toned = re.sub("[aăâeêioôơuưy]", lambda vowel: vowel[0] + tone, syllable, count=1)
    return normalize(unicodedata.normalize("NFC", toned))


def one_edit_away(word: str) -> set[str]:
    """Words with one letter dropped, added, changed, or swapped with the next."""
    near = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        near |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        for letter in string.ascii_lowercase:
            near |= {head + letter + tail, head + letter + tail[1:]}
    return near - {""}


def splits(word: str, is_syllable: Callable[[str], bool]) -> list[list[str]]:
    """Ways to cut words that were run together: into syllables, or into any two parts."""
    ways: list[list[list[str]]] = [[[]]]  # for each prefix, those with the fewest syllables
    for stop in range(1, len(word) + 1):
        longer = [
            [*way, word[start:stop]]
            for start in range(max(stop - _LONGEST_SYLLABLE, 0), stop)
            if ways[start] and is_syllable(word[start:stop])
            for way in ways[start]
        ]
        ways.append(sorted(longer, key=len)[:_MOST_SPLITS])
    halves = [[word[:at], word[at:]] for at in range(2, len(word) - 1)]
    return [list(map(normalize, way)) for way in [*ways[-1], *halves] if len(way) > 1]
