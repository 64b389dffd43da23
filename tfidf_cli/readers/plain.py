"""Plain text and CSV."""

import csv
import io

from tfidf_cli import limits
from tfidf_cli.readers.content import CELL_END, PARAGRAPH_END, Content
from tfidf_cli.readers.decoding import decode


def read_text(data: bytes, encoding: str | None) -> Content:
    return Content(decode(data, encoding))


def read_csv(data: bytes, encoding: str | None) -> Content:
    text = decode(data, encoding)
    if text[:4].lower() == "sep=":  # Excel's hint, which it does not show
        text = text[5:]
    # A wrong guess among the others is harmless: punctuation parts cells just as well.
    head = text[:100_000]
    separator = "\t" if 2 * head.count("\t") > head.count("\n") else max(",;|", key=head.count)
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return Content("\n".join(CELL_END.join(filter(None, row)) + PARAGRAPH_END for row in rows))
