"""Vietnamese in fonts from before Unicode, which every reader sees as Latin letters.

`Cộng hòa` reads `Coäng hoøa` in VNI and `Céng hßa` in TCVN3. Text is taken for such a font only
if converting it turns nonsense into Vietnamese syllables, which French or German never do.
"""

import re
import unicodedata

from tfidf_cli.errors import Option, UnreadableError
from tfidf_cli.readers.content import Content

ENCODINGS = ("tcvn3", "vni", "viscii")

# Latin-1 characters that these fonts use for letters, and Unicode Vietnamese does not.
_TELLTALES = "¡-¬®-¿Ä-ÇËÎÏÑÖ-ØÛÜÞßä-çëîïñö-øûüþ"
_UNICODE_LETTERS = "ĂăĐđĨĩŨũƠơƯư\u1ea0-\u1ef9\u0300-\u0323"
_TELLTALE = re.compile(f"[{_TELLTALES}]")
_TWO_TELLTALES = re.compile(f"[{_TELLTALES}][^{_UNICODE_LETTERS}]{{1,60}}?[{_TELLTALES}]")
_UNICODE_ONLY = re.compile(f"[{_UNICODE_LETTERS}]")

_WORD = re.compile(r"[^\s!-@\[-`{-~\u2010-\u2029]+")
_TONE = re.compile("[\u0300\u0301\u0303\u0309\u0323]")
_ONSET = "(?:[bdđhlmrsvx]|[ck]h?|g[hi]?|n(?:gh?|h)?|ph?|qu|t[hr]?)"
_TONELESS_SYLLABLE = re.compile(
    f"{_ONSET}?(?:"
    "a[iouy]?|â[uy]|eo?|êu?|i(?:a|êu|u)?|o(?:a[ioy]?|eo?|i)?|[ôơ]i?|u(?:[aêiơ]|ây|ôi|y[au]?)?"
    "|ư(?:[aiu]|ơ[iu])?|y(?:êu)?"
    "|(?:[aăâeêôơ]|[iy]ê?|o[aăe]?|u(?:[âêô]|yê?)?|ươ?)(?:ch?|[kmpt]|n[gh]?))"
)
_SAMPLE = 3000
_FEWEST_WORDS = 2

# What the library's tables lack. PDF readers show TCVN3's `ư`, a soft hyphen, as a hard one.
_MISSING = {
    "vni": [("aú", "ẳ"), ("A[úÚ]", "Ẳ"), ("î", "ỵ"), ("Î", "Ỵ")],
    "tcvn3": [(rf"-(?=[¬ê-î])|(?<![^\s(])((?i:{_ONSET})|®)-(?=(?:[aiu]|ng|)(?![\w-]))", r"\1ư")],
}


def convert(text: str, encoding: str) -> str:
    from viparse.normalize.encodings import CHARMAPS
    from viparse.normalize.tables import convert

    for pattern, letter in _MISSING.get(encoding, []):
        text = re.sub(pattern, letter, text)
    return str(convert(text, CHARMAPS[encoding]))


def fluency(text: str, accented_only: bool = True) -> float:
    """The share of a sample's words that are possible Vietnamese syllables."""
    words = _WORD.findall(unicodedata.normalize("NFD", text.lower()))
    words = [word for word in words if not (accented_only and word.isascii())][:_SAMPLE]
    toneless = (unicodedata.normalize("NFC", _TONE.sub("", word, 1)) for word in words)
    return sum(map(bool, map(_TONELESS_SYLLABLE.fullmatch, toneless))) / max(len(words), 1)


def identify(text: str, named: str | None) -> str | None:
    """The font of some text, if it has one. The one that the user named wins a tie."""
    sample = text[:_SAMPLE]
    # These fonts put a telltale letter in about every other word, and need several to tell.
    words = _WORD.findall(sample)
    telltales = [word for word in words if len(word) > 1 and _TELLTALE.search(word)]
    if len(set(telltales)) < _FEWEST_WORDS or 6 * len(telltales) < len(words):
        return None
    readings = {font: convert(sample, font) for font in ENCODINGS}
    font = max(readings, key=lambda font: (fluency(readings[font]), font == named))
    accented, overall = fluency(readings[font]), fluency(readings[font], accented_only=False)
    return font if accented >= max(0.75, fluency(sample) + 0.2) and overall >= 0.7 else None


def in_unicode(content: Content, encoding: str | None) -> Content:
    """Convert text in an old font, if it was named or the rest of the document is Unicode."""
    if content.text.isascii() or not _TWO_TELLTALES.search(content.text):
        return content
    lines = [content.title, *content.text.split("\n")]
    accented = [at for at, line in enumerate(lines) if not line.isascii()]
    suspects = [at for at in accented if not _UNICODE_ONLY.search(lines[at])]
    font = identify("\n".join(filter(_TELLTALE.search, (lines[at] for at in suspects))), encoding)
    if font is None:
        return content
    suspect_size, size = (sum(len(lines[at]) for at in some) for some in (suspects, accented))
    if font != encoding and 2 * suspect_size > size:
        raise UnreadableError(
            f"it is in the old {font.upper()} encoding", ["give ", Option("encoding", font)]
        )
    for at in suspects:
        # Beside Unicode lines, one such as `Báo cáo` may be Unicode too.
        converted = convert(lines[at], font)
        if suspect_size == size or fluency(converted) > fluency(lines[at]):
            lines[at] = converted
    return content._replace(title=lines[0], text="\n".join(lines[1:]))
