"""PDF files with a text layer."""

import re
from contextlib import closing
from itertools import accumulate

import pypdfium2

from tfidf_cli.document import Mark, Part
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import PAGE_BREAK, Content, real_title

_LINE_END = re.compile(r" *(?:\r\n?|\f)")
_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe]")  # as PDFium marks it
# What a font without a table of its characters leaves behind.
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def read_pdf(data: bytes, encoding: str | None) -> Content:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            title = real_title(pdf.get_metadata_value("Title"))
            pages, scanned = [], 0
            for page in pdf:
                with closing(page):
                    pages.append(page.get_textpage().get_text_bounded())
                    scanned += not pages[-1].strip() and any(True for _ in page.get_objects())
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UnreadableError(
                "it is locked with a password", "save a copy without one"
            ) from None
        raise UnreadableError("it is damaged, or is not a PDF", "export it again") from None

    pages = [_LINE_END.sub("\n", page) for page in pages]
    text = f"\n{PAGE_BREAK}".join(pages)
    if not text.strip():
        raise UnreadableError("it has no text, so it is probably scanned", "run OCR on it first")
    if 5 * len(_UNMAPPED.findall(text)) > len(text):
        raise UnreadableError("its fonts do not say which letters they show", "run OCR on it first")
    warning = f"{scanned} of {len(pages)} pages have no text; run OCR to search them"
    text = _HYPHEN_AT_LINE_END.sub("-", text)
    lines = accumulate((page.count("\n") + 1 for page in pages), initial=1)
    marks = tuple(
        Mark(Part.PAGE, line, number)
        for number, line in zip(range(1, len(pages) + 1), lines, strict=False)
    )
    return Content(text, title, marks, warning=warning if scanned else "")
