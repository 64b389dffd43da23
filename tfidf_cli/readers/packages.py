"""What the Office reader would lose or misread, preprocessed in a copy of the file's bytes."""

import html
import io
import re
import zipfile
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import SUPERSCRIPTS, real_title

# TCVN3 keeps the letter `ư` where Latin-1 has the soft hyphen, which the reader drops. It is
# carried through as a character that TCVN3 does not use.
STAND_IN, SOFT_HYPHEN = "\u00af", "\u00ad"
# In a .doc it is the code 0x1F. Only its neighbours tell it from the bytes of a structure.
_TEXT = rb"[\t\r\x1f -\xfe]"
_BEFORE, _AFTER = rb"[a-zA-Z\xa7\xae\r ]", rb"[ ,.;:)\raiun\xac\xea-\xee]"
_SOFT_HYPHEN_IN_DOC = re.compile(
    rb"[\x1f\xad](?:(?<=%b%b.)(?=%b%b)|(?<=%b\0.)(?=\0%b\0))"
    % (_TEXT, _BEFORE, _AFTER, _TEXT, _BEFORE, _AFTER),
    re.DOTALL,
)

_BODY = "word/document.xml"
_MARGIN = re.compile(r"word/(header|footer)\d*\.xml")
_TROUBLE = re.compile(r'<w:(?:vanish|noBreakHyphen|sym |vertAlign w:val="superscript")')
_RUN = re.compile(r"<w:r[ >](?:(?!</?w:r[ >]).)*+</w:r>", re.DOTALL)
_RUN_TEXT = re.compile(r"(<w:t(?: [^>]*)?>)([^<]*)")


class Preprocessed(NamedTuple):
    data: bytes
    title: str = ""
    margins: tuple[str, ...] = ()  # the paragraphs of headers and footers


def preprocess(data: bytes, is_tcvn3: bool) -> Preprocessed:
    if not data.startswith(b"PK"):
        return Preprocessed(
            _SOFT_HYPHEN_IN_DOC.sub(STAND_IN.encode("latin-1"), data) if is_tcvn3 else data
        )
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(entry.file_size for entry in package.infolist()) > limits.UNPACKED_BYTES:
            raise UnreadableError(
                f"it unpacks to over the limit of {limits.UNPACKED_BYTES // limits.MB} MB",
                "split it",
            )
        names = package.namelist()

        def xml(name: str) -> str:
            text = package.read(name).decode(errors="surrogateescape") if name in names else ""
            return _show_soft_hyphens(text) if is_tcvn3 else text

        changed = {name: xml(name) for name in names if is_tcvn3 and name.endswith(".xml")}
        if _TROUBLE.search(body := xml(_BODY)):
            changed[_BODY] = _RUN.sub(_preprocess_run, body)
        title = re.search("<dc:title>([^<]*)", xml("docProps/core.xml"))
        margins = (
            html.unescape("".join(text for _, text in _RUN_TEXT.findall(paragraph)))
            for name in filter(_MARGIN.fullmatch, names)
            for paragraph in re.split("</w:p>|<w:tab/>", xml(name))
        )
        return Preprocessed(
            _rewritten(package, changed) if changed else data,
            real_title(html.unescape(title[1])) if title else "",
            tuple(text for text in dict.fromkeys(margins) if not text.strip().isdigit()),
        )


def _show_soft_hyphens(xml: str) -> str:
    xml = re.sub(f"{SOFT_HYPHEN}|&#173;|&#x0*[aA][dD];", STAND_IN, xml)
    return re.sub("<w:softHyphen ?/>", f"<w:t>{STAND_IN}</w:t>", xml)


def _preprocess_run(match: re.Match[str]) -> str:
    run = match[0]
    if not _TROUBLE.search(run):
        return run
    if re.search('<w:vanish(?: w:val="(?:1|true|on)")? ?/>', run):
        return ""
    if '"superscript"' in run:  # a note's mark is not part of the word before it
        run = _RUN_TEXT.sub(
            lambda t: t[0] if "&" in t[2] else t[1] + t[2].translate(SUPERSCRIPTS), run
        )
    run = re.sub("<w:noBreakHyphen ?/>", "<w:t>-</w:t>", run)
    return re.sub("<w:sym [^>]*/>", "<w:t>•</w:t>", run)


def _rewritten(package: zipfile.ZipFile, changed: dict[str, str]) -> bytes:
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
        for name in package.namelist():
            text = changed.get(name)
            part = package.read(name) if text is None else text.encode(errors="surrogateescape")
            rewritten.writestr(name, part)
    return copy.getvalue()
