"""What someone may have meant to type."""

import re
import string
import unicodedata

from tfidf_cli.text.spelling import normalize

_TELEX_TONES = dict(zip("sfrxj", "\u0301\u0300\u0309\u0303\u0323", strict=True))
_TELEX_SYLLABLE = re.compile("([^aeiouwy]*)([aeiouwy].*)")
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
