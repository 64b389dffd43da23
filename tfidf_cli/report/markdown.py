"""Blocks as GitHub's Markdown."""

import re
from collections.abc import Iterable, Iterator

from tfidf_cli.report.blocks import Block, Heading, Line, Styled, Table, plain, spans

# Markup anywhere, what would become a link or an emoji, and what starts a list or a rule.
_SPECIAL = re.compile(
    r"[\\`*_\[\]<>|&~$#@]|:(?=\S)|(?<=www)\.|^[-+=](?!\d)|(?<=\d)[.)](?=\s|$)", re.IGNORECASE
)


def write(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, (part for block in blocks for part in _parts(block)))) + "\n"


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"### {_escaped(plain(block.title))}"
        yield from (_escaped(plain(formula)) for formula in block.formulas)
    elif isinstance(block, Line):
        yield _inline(spans(block.text))
    else:
        yield _table(block)


def _table(table: Table) -> str:
    heads, *rows = ([_inline(cell) for cell in row] for row in table.cells())
    rule = ["---" if at < table.labels else "---:" for at in range(len(heads))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, rule, *rows))


def _inline(styled: list[Styled]) -> str:
    written = []
    for span in styled:
        text = plain(span)
        words = _escaped(text.strip())
        is_bold = words and span.style in ("strong", "match")
        written.append(text.replace(text.strip(), f"**{words}**" if is_bold else words, 1))
    return "".join(written).strip()


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
