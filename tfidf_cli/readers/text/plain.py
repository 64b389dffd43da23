"""Text files and their close kin. Each keeps its line numbers."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, pairwise

from tfidf_cli import limits
from tfidf_cli.document import Mark, Part
from tfidf_cli.readers.content import PARAGRAPH_END, Content, Context, table_row, utf8
from tfidf_cli.readers.encodings.decoding import decode, utf8_blocks
from tfidf_cli.readers.tables.delimited import rows_in

_CUE = re.compile(r"^(?:\d+ *\n)? *\d+:\d\d:\d\d[,.]\d+ *-->.*$", re.MULTILINE)
_SUBTITLE_STYLE = re.compile(r"</?(?:[biu]|font)\b[^<>\n]*>|\{\\[^{}\n]*\}", re.IGNORECASE)
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+])\1{2,} *")


def read_text(data: bytes, context: Context) -> Content:
    text = io.BytesIO()
    text.writelines(utf8_blocks(data, context.encoding))
    return Content(text.getvalue())


def read_csv(data: bytes, context: Context) -> Content:
    blocks = map(bytes.decode, utf8_blocks(data, context.encoding))
    head, text, marks = next(blocks), io.BytesIO(), list[Mark]()
    if head[:4].lower() == "sep=":  # Excel's hint, which it does not show
        head = head.partition("\n")[2]
        text.write(b"\n")
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    lines = chain.from_iterable(map(io.StringIO, chain([head], blocks)))
    rows = rows_in(lines, _separator(head[:100_000]), lambda number, cause: None)
    line = 1 + text.tell()
    marks.append(Mark(Part.ROW, line, 1))
    for number, row in enumerate(rows, 1):
        written = table_row(row)
        breaks = written.count("\n")
        if breaks:  # inside a cell, so these lines are still the same row
            marks += [Mark(Part.ROW, line + more, number) for more in range(1, breaks + 1)]
        line += breaks + 1
        text.write(utf8(f"{written}{PARAGRAPH_END}\n"))
    return Content(text.getvalue(), tuple(marks))


def _separator(sample: str) -> str:
    """Guess the separator. Confusing `,`, `;` and `|` is harmless, as all part words alike."""
    return "\t" if 2 * sample.count("\t") > sample.count("\n") else max(",;|", key=sample.count)


def read_subtitles(data: bytes, context: Context) -> Content:
    text = _CUE.sub(lambda cue: "\n" * cue[0].count("\n"), decode(data, context.encoding))
    return Content(utf8(_SUBTITLE_STYLE.sub("", text)))


def read_restructured(data: bytes, context: Context) -> Content:
    lines = decode(data, context.encoding).split("\n")
    marks = tuple(_underlined(lines))
    text = "\n".join("" if _UNDERLINE.fullmatch(line) else line for line in lines)
    return Content(utf8(text), marks)


def _underlined(lines: list[str]) -> Iterator[Mark]:
    for number, (line, below) in enumerate(pairwise(lines), 1):
        if _UNDERLINE.fullmatch(below) and any(map(str.isalnum, line)):
            yield Mark(Part.HEADING, number)
