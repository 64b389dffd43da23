"""Word, RTF, OpenDocument text and EPUB, through anydoc."""

from collections.abc import Iterable

import anydoc

from tfidf_cli.document import Part
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import PARAGRAPH_END, Content, Context, LineWriter, utf8
from tfidf_cli.readers.office.packages import (
    DAMAGED,
    LOCKED,
    NARROW_STAND_IN,
    SOFT_HYPHEN,
    STAND_IN,
    Preprocessed,
)

_ROMAN = [
    *zip((1000, 900, 500, 400, 100, 90), ("m", "cm", "d", "cd", "c", "xc"), strict=True),
    *zip((50, 40, 10, 9, 5, 4, 1), ("l", "xl", "x", "ix", "v", "iv", "i"), strict=True),
]


def read_docx(data: bytes, context: Context) -> Content:
    from tfidf_cli.readers.office.docx import preprocess

    content = _read(preprocess(data))
    return content if content.text.strip() else _pictures(data, context)


def read_doc(data: bytes, context: Context) -> Content:
    from tfidf_cli.readers.office.doc import preprocess

    content = _read(preprocess(data))
    return content._replace(text=content.text.replace(utf8(NARROW_STAND_IN), utf8(SOFT_HYPHEN)))


def read_rtf(data: bytes, context: Context) -> Content:
    from tfidf_cli.readers.office.rtf import body_and_margins

    body, margins = body_and_margins(data)
    text = _read(Preprocessed(margins)).text.decode() if margins else ""
    return _read(Preprocessed(body, margins=tuple(text.replace(PARAGRAPH_END, "").split("\n"))))


def read_odt(data: bytes, context: Context) -> Content:
    from tfidf_cli.readers.office.opendocument import preprocess

    return _read(preprocess(data))


def read_epub(data: bytes, context: Context) -> Content:
    return _read(Preprocessed(data))


def _pictures(data: bytes, context: Context) -> Content:
    """Read the pictures in a Word file without text, as people paste scans into empty ones."""
    from tfidf_cli.readers.archives import read_pictures

    content = read_pictures(data, context)
    marks = tuple(mark for mark in content.marks if mark.part is not Part.MEMBER)
    return content._replace(marks=marks)


def _read(file: Preprocessed) -> Content:
    try:
        document = anydoc.to_document(file.data)
    except anydoc.EncryptedError:
        raise UnreadableError(*LOCKED) from None
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"it is over the reader's limit {error.limit}", "split it") from None
    except anydoc.ConvertError:
        raise UnreadableError(*DAMAGED) from None
    layout = LineWriter()
    _lay_out(document.blocks, layout)
    for note in document.notes:
        _lay_out(note.blocks, layout)
    if margins := [text for text in dict.fromkeys(file.margins) if not text.strip().isdigit()]:
        layout.start(Part.MARGIN, "")
        for text in margins:
            layout.paragraph(text)
    content = layout.finish(claimed_title=file.title)
    return content._replace(text=content.text.replace(utf8(STAND_IN), utf8(SOFT_HYPHEN)))


def _lay_out(blocks: Iterable[anydoc.Block], layout: LineWriter) -> None:
    for block in blocks:
        if (table := block.table) is not None:
            for row in table.grid:
                _lay_out_row([slot.cell.blocks for slot in row if slot.cell], layout)
        elif (listing := block.list) is not None:
            for number, list_item in enumerate(listing.items, listing.start):
                if listing.marker != "bullet":
                    label = list_item.marker_label or f"{_numeral(number, listing.marker)}."
                    layout.number_item(label)
                _lay_out(list_item.blocks, layout)
        elif block.blocks is not None:
            _lay_out(block.blocks, layout)
        elif block.kind != "math":
            layout.write(block.text or _inline_text(block.content or []))
            layout.end_block(heading=block.kind == "heading")


def _lay_out_row(cells: list[list[anydoc.Block]], layout: LineWriter) -> None:
    """Write a row of simple cells as one line. Cells with more in them are laid out in turn."""
    for blocks in cells:
        if len(blocks) == 1 and blocks[0].kind == "paragraph":
            layout.write(_inline_text(blocks[0].content or []))
            layout.end_cell()
        elif blocks:
            layout.end_block()
            _lay_out(blocks, layout)
        else:
            layout.end_cell()
    layout.end_block()


def _inline_text(inlines: Iterable[anydoc.Inline]) -> str:
    parts = []
    for inline in inlines:
        if inline.kind == "text":
            parts.append(inline.text or "")
        elif inline.kind == "link":
            parts.append(_inline_text(inline.content or []))
        elif inline.kind != "anchor":
            parts.append("\n" if inline.kind == "line_break" else " ")
    return "".join(parts)


def _numeral(number: int, style: str) -> str:
    numeral = str(number)
    if style.endswith("alpha") and 1 <= number <= 26:
        numeral = chr(ord("a") + number - 1)
    elif style.endswith("roman") and 1 <= number < 4000:
        numeral = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            numeral += letters * times
    return numeral.upper() if style.startswith("upper") else numeral
