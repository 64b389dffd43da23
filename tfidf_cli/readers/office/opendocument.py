"""The XML of OpenDocument files."""

import re
from collections.abc import Iterator

from lxml import etree

from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import SUPERSCRIPTS
from tfidf_cli.readers.office.packages import (
    LOCKED,
    SOFT_HYPHEN,
    STAND_IN,
    Element,
    Package,
    Preprocessed,
    attribute,
    local_name,
)

_SPACING = ("s", "tab", "line-break")
_NOT_INLINE = ("annotation", "note", "frame", "page-number", "page-count")


def open_package(data: bytes) -> Package:
    package = Package(data)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise UnreadableError(*LOCKED)
    return package


def paragraphs(root: Element) -> Iterator[str]:
    return ("".join(_inline_text(paragraph)) for paragraph in root.iter("{*}p", "{*}h"))


def _inline_text(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if local_name(child) in _SPACING:
            yield " "
        elif local_name(child) not in _NOT_INLINE:
            yield from _inline_text(child)
        yield child.tail or ""


def preprocess(data: bytes) -> Preprocessed:
    package = open_package(data)
    body, styles = (_cleaned(package.xml(name)) for name in ("content.xml", "styles.xml"))
    margins = [*styles.iter("{*}header", "{*}footer"), *body.iter("{*}annotation")]
    texts = tuple(text for margin in margins for text in paragraphs(margin))
    etree.strip_elements(body, "{*}annotation", with_tail=False)  # anydoc would put it in a word
    xml = etree.tostring(body, encoding="utf-8").replace(SOFT_HYPHEN.encode(), STAND_IN.encode())
    return Preprocessed(package.with_parts({"content.xml": xml}), package.title, texts)


def _cleaned(root: Element) -> Element:
    """Erase hidden text in place, and make notes' marks superscripts, apart from their words."""
    hidden = _styles(root, "display", "none")
    raised = _styles(root, "text-position", r"super$|(?:super|[1-9]\S*) \d\d%")  # and smaller
    for element in list(root.iter("{*}span", "{*}p")) if hidden or raised else ():
        style = attribute(element, "style-name")
        if style in hidden:
            element.clear(keep_tail=True)
        elif style in raised and element.text:
            element.text = element.text.translate(SUPERSCRIPTS)
    return root


def _styles(root: Element, text_property: str, pattern: str) -> set[str | None]:
    """The names of the styles in which a text property matches a pattern."""
    return {
        attribute(style, "name")
        for style in root.iter("{*}style")
        for properties in style.iter("{*}text-properties")
        if re.match(pattern, attribute(properties, text_property) or "")
    }
