"""What anydoc would lose or misread in a Word file's XML."""

import re
from collections.abc import Iterator

from lxml import etree

from tfidf_cli.readers.content import SUPERSCRIPTS, Content, Context, LineWriter
from tfidf_cli.readers.office.packages import (
    SOFT_HYPHEN,
    STAND_IN,
    Element,
    Package,
    Preprocessed,
    attribute,
    local_name,
    parse,
)

_BODIES = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_MARGIN = re.compile(r"word/(header|footer|comments)\d*\.xml")
# Parsing takes longer than all the rest, so it is done only for a part that has one of these.
_TROUBLE = re.compile(
    rb'vanish|Hyphen|:sym |"superscript"|:textpath|\xc2\xad|&#173;|&#x0*[aA][dD];'
)
_AS_TEXT = {"noBreakHyphen": "-", "softHyphen": STAND_IN, "sym": "•"}
_ON = (None, "1", "true", "on")


def preprocess(data: bytes) -> Preprocessed:
    package = Package(data)
    hidden_styles = set[str | None]()
    if b"vanish" in package.read("word/styles.xml"):
        styles = package.xml("word/styles.xml").iter("{*}style")
        hidden_styles = {attribute(style, "styleId") for style in styles if _vanishes(style)}
    changed, margins = {}, list[str]()
    for name in sorted(package.names):
        if _MARGIN.fullmatch(name):
            margins += _paragraphs(_cleaned(package.xml(name), hidden_styles))
        elif name in _BODIES and (hidden_styles or _TROUBLE.search(package.read(name))):
            root = _cleaned(package.xml(name), hidden_styles)
            changed[name] = etree.tostring(root, encoding="utf-8")
    return Preprocessed(package.with_parts(changed), package.title, tuple(margins))


def read_word_2003(data: bytes, context: Context) -> Content:
    """Read Word 2003 XML, the single-file format that came before docx."""
    root, layout = _cleaned(parse(data), set()), LineWriter()
    for paragraph in _paragraphs(root):
        layout.paragraph(paragraph.replace(STAND_IN, SOFT_HYPHEN))
    return layout.finish(claimed_title=root.findtext(".//{*}Title") or "")


def _paragraphs(root: Element) -> Iterator[str]:
    etree.strip_elements(root, "{*}Fallback", "{*}del")
    for paragraph in root.iter("{*}p"):
        pieces = paragraph.iter("{*}t", "{*}tab", "{*}br")
        unnested = (piece for piece in pieces if next(piece.iterancestors("{*}p")) is paragraph)
        yield "".join((piece.text or "") if local_name(piece) == "t" else " " for piece in unnested)


def _cleaned(root: Element, hidden_styles: set[str | None]) -> Element:
    for run in list(root.iter("{*}r")):
        style = run.find("{*}rPr/{*}rStyle")
        if _vanishes(run) or (style is not None and attribute(style, "val") in hidden_styles):
            run.clear(keep_tail=True)
        else:
            _clean_run(run)
    return root


def _clean_run(run: Element) -> None:
    text_tag = str(run.tag).removesuffix("r") + "t"
    for art in run.findall(".//{*}textpath"):  # WordArt
        if words := art.attrib.pop("string", ""):
            etree.SubElement(run, text_tag).text = f"\n{words}\n"
    position = run.find("{*}rPr/{*}vertAlign")
    is_raised = position is not None and attribute(position, "val") == "superscript"
    for piece in run:
        if text := _AS_TEXT.get(local_name(piece)):
            piece.clear(keep_tail=True)
            piece.tag, piece.text = text_tag, text
        elif piece.tag == text_tag and piece.text:
            text = piece.text.replace(SOFT_HYPHEN, STAND_IN)
            # A note's mark is not part of the word before it.
            piece.text = text.translate(SUPERSCRIPTS) if is_raised else text


def _vanishes(element: Element) -> bool:
    flag = element.find("{*}rPr/{*}vanish")
    return flag is not None and attribute(flag, "val") in _ON
