"""Vietnamese in fonts from before Unicode, which every reader sees as Latin letters.

`Cộng hòa` reads `Coäng hoøa` in VNI and `Céng hßa` in TCVN3. Text is taken for such a font only
if converting it turns nonsense into Vietnamese syllables, which French or German never do.
"""

import re
import unicodedata

from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import Content

ENCODINGS = ("tcvn3", "vni", "viscii")

# Latin-1 characters that these fonts use for letters, and Unicode Vietnamese does not.
_FOREIGN = re.compile("[¡-¬®-¿Ä-ÇËÎÏÑÖ-ØÛÜÞßä-çëîïñö-øûüþ]")
_UNICODE_ONLY = re.compile("[ĂăĐđĨĩŨũƠơƯư\u1ea0-\u1ef9\u0300-\u0323]")
_WORD = re.compile(r"[^\s!-@\[-`{-~\u2010-\u2029]+")
_SYLLABLE = re.compile(
    "(?:[bdđhlmrsvx]|[ck]h?|g[hi]?|n(?:gh?|h)?|ph?|qu|t[hr]?)?"
    "(?:(?:[aeiouy][\u0300-\u0323]*){1,3})(?:ch?|m|n[gh]?|p|t)?"
)
_VIETNAMESE_MARKS = re.compile(
    "(?:[a-zđ]|(?<=[aeo])\u0302|(?<=a)\u0306|(?<=[ou])\u031b)*"
    "(?:[\u0300\u0301\u0303\u0309\u0323](?:[a-z]|(?<=\u0323)[\u0302\u0306]|(?<=o)\u031b)*)?"
)
_SAMPLE = 3000
_FEWEST_WORDS = 2


def convert(text: str, encoding: str) -> str:
    from viparse.normalize.encodings import CHARMAPS
    from viparse.normalize.tables import convert

    return str(convert(text, CHARMAPS[encoding]))


def fluency(text: str, accented_only: bool = True) -> float:
    """The share of a sample's words that are possible Vietnamese syllables."""
    words = _WORD.findall(unicodedata.normalize("NFD", text.lower()))
    words = [word for word in words if not (accented_only and word.isascii())][:_SAMPLE]
    possible = sum(bool(_SYLLABLE.fullmatch(w) and _VIETNAMESE_MARKS.fullmatch(w)) for w in words)
    return possible / max(len(words), 1)


def in_unicode(content: Content, encoding: str | None) -> Content:
    """Convert text in an old font, if it was named or the rest of the document is Unicode."""
    text = content.text
    if text.isascii() or not _FOREIGN.search(text[:: len(text) // _SAMPLE + 1]):
        return content
    lines = text.split("\n")
    suspects = [at for at, line in enumerate(lines) if _is_suspect(line)]
    font = identify("\n".join(lines[at] for at in suspects if _FOREIGN.search(lines[at])))
    if font is None:
        return content
    if font != encoding and 2 * sum(len(lines[at]) for at in suspects) > sum(
        len(line) for line in lines if not line.isascii()
    ):
        raise UnreadableError(
            f"it is in the old {font.upper()} encoding; index it with --encoding {font}"
        )
    for at in suspects:
        # A line without a telltale letter may be Unicode already.
        converted = convert(lines[at], font)
        if font == encoding or fluency(converted) > fluency(lines[at]):
            lines[at] = converted
    title = convert(content.title, font) if content.title in text else content.title
    converts_title = _is_suspect(content.title) and fluency(title) >= fluency(content.title)
    return content._replace(text="\n".join(lines), title=title if converts_title else content.title)


def _is_suspect(line: str) -> bool:
    return not line.isascii() and not _UNICODE_ONLY.search(line)


def identify(suspect: str) -> str | None:
    sample = suspect[:_SAMPLE]
    # These fonts put a telltale letter in about every other word, and need several to tell.
    words = _WORD.findall(sample)
    telltales = [word for word in words if len(word) > 1 and _FOREIGN.search(word)]
    if len(set(telltales)) < _FEWEST_WORDS or 6 * len(telltales) < len(words):
        return None
    readings = {font: convert(sample, font) for font in ENCODINGS}
    font = max(readings, key=lambda font: fluency(readings[font]))
    accented, overall = fluency(readings[font]), fluency(readings[font], accented_only=False)
    return font if accented >= max(0.75, fluency(sample) + 0.2) and overall >= 0.7 else None
