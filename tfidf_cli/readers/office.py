"""Word, PowerPoint and Excel files."""

import zipfile
from collections.abc import Iterable

import anydoc

from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import Content, Layout
from tfidf_cli.readers.packages import SOFT_HYPHEN, STAND_IN, Preprocessed, preprocess

_ROMAN = [
    *zip((1000, 900, 500, 400, 100, 90), ("m", "cm", "d", "cd", "c", "xc"), strict=True),
    *zip((50, 40, 10, 9, 5, 4, 1), ("l", "xl", "x", "ix", "v", "iv", "i"), strict=True),
]


def read_office(data: bytes, encoding: str | None) -> Content:
    if data[:200].lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
        from tfidf_cli.readers.markup import read_html

        return read_html(data, encoding)  # law portals serve web pages named .doc
    try:
        preprocessed = preprocess(data, is_tcvn3=encoding == "tcvn3")
        is_word_97 = anydoc.format_from_bytes(data) == "doc"
        content = _read_word_97(preprocessed.data) if is_word_97 else _read_package(preprocessed)
    except anydoc.EncryptedError:
        raise UnreadableError("it is locked with a password", "save a copy without one") from None
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"it is over the reader's limit {error.limit}", "split it") from None
    except (anydoc.ConvertError, zipfile.BadZipFile):
        raise UnreadableError(
            "it is damaged, or is not an Office file", "open it and save it again"
        ) from None
    if encoding == "tcvn3":
        text, title = (
            part.replace(STAND_IN, SOFT_HYPHEN) for part in (content.text, content.title)
        )
        return content._replace(text=text, title=title)
    return content


def _read_word_97(data: bytes) -> Content:
    """anydoc would lose its text boxes and headers, and show its deleted and hidden text."""
    import office_oxide

    from tfidf_cli.readers.markup import html_content

    try:
        return html_content(office_oxide.Document.from_bytes(data, "doc").to_html())
    except office_oxide.OfficeOxideError as error:
        is_locked = "encrypt" in str(error).lower()
        raise (anydoc.EncryptedError if is_locked else anydoc.MalformedError)() from None


def _read_package(preprocessed: Preprocessed) -> Content:
    document, layout = anydoc.to_document(preprocessed.data), Layout()
    _lay_out(document.blocks, layout)
    for note in document.notes:
        _lay_out(note.blocks, layout)
    for paragraph in preprocessed.margins:
        layout.write(paragraph)
        layout.end_block()
    content = layout.finish(preprocessed.title)
    if document.blocks and document.blocks[0].table and content.text.startswith(content.title):
        # That is the letterhead of an official document. Its title is the heading below.
        below = Layout()
        _lay_out(document.blocks[1:6], below)
        content = content._replace(title=below.finish().title)
    if not content.text and document.assets:
        raise UnreadableError("it holds pictures but no text", "run OCR on it first")
    return content


def _lay_out(blocks: Iterable[anydoc.Block], layout: Layout) -> None:
    for block in blocks:
        if (table := block.table) is not None:
            for row in table.grid:
                _lay_out_row([slot.cell.blocks for slot in row if slot.cell], layout)
        elif (listing := block.list) is not None:
            for number, item in enumerate(listing.items, listing.start):
                if listing.marker != "bullet":
                    layout.mark(item.marker_label or f"{_numeral(number, listing.marker)}.")
                _lay_out(item.blocks, layout)
        elif block.blocks is not None:
            _lay_out(block.blocks, layout)
        elif block.kind != "math":
            layout.write(block.text or _inline_text(block.content or []))
            layout.end_block(heading=block.kind == "heading")


def _lay_out_row(cells: list[list[anydoc.Block]], layout: Layout) -> None:
    """A row of simple cells is one line. Cells with more in them are laid out in turn."""
    for blocks in cells:
        if len(blocks) == 1 and blocks[0].kind == "paragraph":
            layout.write(_inline_text(blocks[0].content or []))
            layout.end_cell()
        elif blocks:
            layout.end_block()
            _lay_out(blocks, layout)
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
