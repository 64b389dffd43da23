"""Decoders to Unicode from old fonts, and from the other ways in which Vietnamese is mangled.

`Cộng hòa` reads `Céng hßa` in TCVN3, `Coäng hoøa` in VNI, and `Cá»™ng hÃ²a` as UTF-8 saved twice.
Each converter takes one run of characters without a space, and returns None if that cannot be in
its encoding.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable

from tfidf_cli.analysis.syllables import ONSET, is_syllable
from tfidf_cli.readers.encodings.language import WORD

# Windows-1252 shows punctuation for most of the bytes 0x80 to 0x9F. Latin-1 keeps their codes.
TO_WESTERN = {
    byte: shown for byte in range(0x80, 0xA0) if (shown := bytes([byte]).decode("cp1252", "ignore"))
}
_TO_BYTES = {ord(shown): byte for byte, shown in TO_WESTERN.items()}
_UNICODE_LETTER = re.compile("[ĂăĐđĨĩŨũƠơƯư\u1ea0-\u1ef9\u0300-\u0323\u0400-\u0eff\u2e80-\ud7ff]")
_HIGH = re.compile("[\xa1-\xff]")


def _table(codes: Iterable[int], letters: str) -> dict[int, str]:
    """Map codes to letters. A dot in `letters` stands for a code that is no letter."""
    return {code: letter for code, letter in zip(codes, letters, strict=True) if letter != "."}


_TCVN3 = _table(
    range(0xA1, 0xFF),
    "ĂÂÊÔƠƯĐăâêôơưđ......àảãáạ.ằẳẵắ.......ặầẩẫấậè.ẻẽéẹềểễếệìỉ...ĩíịò.ỏõóọồổỗốộờởỡớợù.ủũúụừửữứựỳỷỹýỵ",
)
# How PDF files name the signs that stand in TCVN3's places for ư, à and ã.
_TCVN3_IN_PDF = str.maketrans("\u2212\u03bc\u2219", "\xad\xb5\xb7")
_HYPHEN_FOR_U = re.compile(rf"-(?=[¬ê-î])|(?<![^(])((?i:{ONSET})|[®§])-(?=(?:[aiu]|ng|)(?![\w-]))")

_VISCII = _table(
    [0x02, 0x05, 0x06, 0x14, 0x19, 0x1E, *range(0x80, 0x100)],
    "ẲẴẪỶỸỴ"
    "ẠẮẰẶẤẦẨẬẼẸẾỀỂỄỆỐỒỔỖỘỢỚỜỞỊỎỌỈỦŨỤỲÕắằặấầẩậẽẹếềểễệốồổỗỠƠộờởịỰỨỪỬơớƯ"
    "ÀÁÂÃẢĂẳẵÈÉÊẺÌÍĨỳĐứÒÓÔạỷừửÙÚỹỵÝỡưàáâãảăữẫèéêẻìíĩỉđựòóôõỏọụùúũủýợỮ",
)

# VNI draws a vowel's marks with a character of their own, after it.
_TONES = ("", "\u0301", "\u0300", "\u0309", "\u0303", "\u0323")
_VNI_MARKS = {
    mark: shape + tone
    for shape, marks in (("", " ùøûõï"), ("\u0302", "âáàåãä"), ("\u0306", "êéèúüë"))
    for mark, tone in zip(marks, _TONES, strict=True)
    if mark != " "
}
_VNI_LETTERS = dict(zip("ôöñíìæóòîÔÖÑÍÌÆÓÒÎ", "ơưđíìỉĩịỵƠƯĐÍÌỈĨỊỴ", strict=True))
_VNI_PIECE = re.compile(f"([aeiouyôö])([{''.join(_VNI_MARKS)}])|[\xc0-\xff]", re.IGNORECASE)


def _from_tcvn3(run: str) -> str | None:
    if _UNICODE_LETTER.search(run):
        return None
    # The letter ư is where others have the soft hyphen, which programs show or drop.
    run = _HYPHEN_FOR_U.sub("\\1\xad", run.translate(_TCVN3_IN_PDF))
    return WORD.sub(lambda word: _tcvn3_word(word[0]), run)


def _tcvn3_word(word: str) -> str:
    converted = word.translate(_TCVN3)
    # A second font draws capitals for the same codes, and only the other letters tell.
    cased = [letter for code, letter in zip(word, converted, strict=True) if code < "\xa8"]
    if "".join(cased).isupper() and (len(cased) > 1 or not word[0] < "\xa8"):
        converted = converted.upper()
    with_u = re.sub("[ơờởỡớợ]", "ư\\g<0>", converted, count=1)
    return with_u if not is_syllable(converted) and is_syllable(with_u) else converted


def _from_vni(run: str) -> str | None:
    def letter(piece: re.Match[str]) -> str:
        if piece[1]:
            return _VNI_LETTERS.get(piece[1], piece[1]) + _VNI_MARKS[piece[2].lower()]
        return _VNI_LETTERS.get(piece[0], piece[0])

    if _UNICODE_LETTER.search(run):
        return None
    return unicodedata.normalize("NFC", _VNI_PIECE.sub(letter, run))


def _from_viscii(run: str) -> str | None:
    return None if _UNICODE_LETTER.search(run) else run.translate(_TO_BYTES).translate(_VISCII)


def _from_cp1258(run: str) -> str | None:
    decoded = _decoded(run, "cp1258")
    return decoded and unicodedata.normalize("NFC", decoded)


def _from_double_utf8(run: str) -> str | None:
    """Undo UTF-8 read as Western, once or twice, even if its à lost the no-break space."""
    decoded = _decoded(run + "\xa0" * run.endswith("Ã"), "utf-8")
    return decoded and ((_HIGH.search(decoded) and _decoded(decoded, "utf-8")) or decoded)


def _from_n_tilde(run: str) -> str:
    """Turn ñ into đ. Some PDF printers name that letter as VNI does, and the rest rightly."""
    return re.sub(r"(?<![^\W\d])ñ", "đ", run.replace("Ñ", "Đ"))


def _decoded(run: str, encoding: str) -> str | None:
    try:
        return run.translate(_TO_BYTES).encode("latin-1").decode(encoding)
    except UnicodeError:
        return None


FONTS = ("tcvn3", "vni", "viscii")
# The first leaves text as it is. Where two read equally well, the earlier wins.
DECODERS: dict[str, Callable[[str], str | None]] = {
    "unicode": str,
    "ñ": _from_n_tilde,
    "utf-8": _from_double_utf8,
    "tcvn3": _from_tcvn3,
    "vni": _from_vni,
    "cp1258": _from_cp1258,
    "viscii": _from_viscii,
}
