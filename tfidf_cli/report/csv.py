"""Blocks as CSV. Several tables follow one another, each under its title."""

import csv
import io
import re
from collections.abc import Iterable

from tfidf_cli.report.blocks import ABSENT, Block, Heading, Table, plain

_FIGURE = re.compile(r"[-+]?\d+(?:\.\d+)?%?")
# With Vietnamese settings, a spreadsheet also starts a cell after a semicolon.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-+=@＝＋－＠])')


def write(blocks: Iterable[Block]) -> str:
    blocks = list(blocks)
    is_one_table = sum(isinstance(block, Table) for block in blocks) == 1
    rows: list[list[str]] = []
    for block in blocks:
        if isinstance(block, Table):
            rows += [[_inert(plain(cell)) for cell in row] for row in block.cells()]
        elif is_one_table:
            continue
        elif isinstance(block, Heading):
            rows += [[], *([_inert(plain(text))] for text in (block.title, *block.formulas))]
        else:
            rows.append([_inert(plain(block.text).strip())] if block.text else [])
    csv.writer(written := io.StringIO(), lineterminator="\n").writerows(rows)
    return written.getvalue()


def _inert(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula, with an apostrophe that marks text."""
    if _FIGURE.fullmatch(text):
        return text.removeprefix("+")
    return "" if text == ABSENT.text else _FORMULA.sub("'", text)
