"""PowerPoint and OpenDocument presentations, slide by slide, with their notes and comments."""

from collections.abc import Iterator

from tfidf_cli.document import Part
from tfidf_cli.readers.content import Content, Context, LineWriter, one_line
from tfidf_cli.readers.office import opendocument
from tfidf_cli.readers.office.packages import Element, Package, attribute, local_name

_PRESENTATION = "ppt/presentation.xml"
_TITLES = ("title", "ctrTitle")
# Placeholders that a program fills in, under their names in both formats.
_FURNITURE = ("sldNum", "dt", "sldImg", "page-number", "date-time", "page")
_WITH_TEXT = ("diagramData", "chart", "notesSlide", "comments")


def read_pptx(data: bytes, context: Context) -> Content:
    package, layout = Package(data), LineWriter()
    names = {key: name for key, _, name in package.related(_PRESENTATION)}
    for number, entry in enumerate(package.xml(_PRESENTATION).iterfind("{*}sldIdLst/{*}sldId"), 1):
        layout.start(Part.SLIDE, number)
        name = names.get(attribute(entry, "id") or "", "")
        shapes = list(_shapes(package.xml(name)))
        for _, shape in (pair for pair in shapes if pair[0] in _TITLES):
            layout.paragraph(one_line(" ".join(map(_text, shape.iter("{*}p")))), heading=True)
        for _, shape in (pair for pair in shapes if pair[0] not in _TITLES):
            _lay_out(shape, layout)
        for _, kind, part in package.related(name):
            if kind in _WITH_TEXT:
                root = package.xml(part)
                is_notes = kind == "notesSlide"
                for shape in [note for _, note in _shapes(root)] if is_notes else [root]:
                    _lay_out(shape, layout)
    return layout.finish(claimed_title=package.title)


def _shapes(element: Element) -> Iterator[tuple[str | None, Element]]:
    """The visible shapes, each with the type of its placeholder."""
    for child in element:
        if local_name(child) in ("sp", "graphicFrame"):
            placeholder, properties = child.find(".//{*}ph"), child.find(".//{*}cNvPr")
            kind = None if placeholder is None else placeholder.get("type")
            is_hidden = properties is not None and properties.get("hidden") in ("1", "true")
            if kind not in _FURNITURE and not is_hidden:
                yield kind, child
        elif local_name(child) != "Fallback":
            yield from _shapes(child)


def _lay_out(shape: Element, layout: LineWriter) -> None:
    if shape.find(".//{*}tr") is not None:
        for row in shape.iter("{*}tr"):
            for cell in row.iter("{*}tc"):
                layout.write(" ".join(map(_text, cell.iter("{*}p"))))
                layout.end_cell()
            layout.end_block()
        return
    for element in shape.iter("{*}p", "{*}text"):  # a comment has `text`, and no `p`
        layout.paragraph(_text(element) or element.text or "")


def _text(paragraph: Element) -> str:
    pieces = paragraph.iter("{*}t", "{*}br")
    return "".join(piece.text or "\n" * (local_name(piece) == "br") for piece in pieces)


def read_odp(data: bytes, context: Context) -> Content:
    package, layout = opendocument.open_package(data), LineWriter()
    for number, page in enumerate(package.xml("content.xml").iter("{*}page"), 1):
        layout.start(Part.SLIDE, number)
        for shape in page:
            kind = attribute(shape, "class")
            for text in opendocument.paragraphs(shape) if kind not in _FURNITURE else ():
                layout.paragraph(text, heading=kind == "title")
    return layout.finish(claimed_title=package.title)
