"""Blocks as one HTML page that needs no other file, or as a part of a notebook."""

from collections.abc import Iterable, Iterator
from html import escape

from tfidf_cli.report.blocks import Block, Heading, Line, Styled, Table, plain, spans

_TAGS = {"strong": "b", "match": "mark", "label": "i", "faint": "small"}
_STYLE = """<style>
.tfidf table { border-collapse: collapse; margin: 0.6em 0; font-variant-numeric: tabular-nums }
.tfidf th, .tfidf td { padding: 0.2em 0.6em; vertical-align: top }
.tfidf thead th { border-bottom: 1px solid #888 }
.tfidf p { margin: 0.3em 0 }
.tfidf small { font-size: inherit; opacity: 0.7 }
</style>"""


def write(blocks: Iterable[Block]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<title>tfidf</title>\n'
        '</head>\n<body style="font-family: system-ui, sans-serif; margin: 2em">\n'
        f"{fragment(blocks)}\n</body>\n</html>\n"
    )


def fragment(blocks: Iterable[Block]) -> str:
    # The two other classes keep a notebook from taking `$…$` for a formula.
    parts = (part for block in blocks for part in _parts(block))
    return "\n".join(
        [_STYLE, '<div class="tfidf tex2jax_ignore mathjax_ignore">', *parts, "</div>"]
    )


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"<h3>{_inline(spans(block.title))}</h3>"
        yield from (
            f"<p>{_inline(spans(Styled(formula, 'faint')))}</p>" for formula in block.formulas
        )
    elif isinstance(block, Line):
        yield from [f"<p>{_inline(spans(block.text))}</p>"] if block.text else []
    else:
        heads, *rows = block.cells()
        yield f"<table>\n<thead>{_row(heads, 'th', block)}</thead>\n<tbody>"
        yield from (_row(row, "td", block) for row in rows)
        yield "</tbody>\n</table>"


def _row(row: list[list[Styled]], tag: str, table: Table) -> str:
    cells = []
    for at, cell in enumerate(row):
        style = f"text-align: {'left' if at < table.labels else 'right'}"
        if cell and cell[0].shade:
            style += f"; background: rgba(40, 160, 90, {0.08 + 0.52 * cell[0].shade:.2f})"
        cells.append(f'<{tag} style="{style}">{_inline(cell)}</{tag}>')
    return f"<tr>{''.join(cells)}</tr>"


def _inline(styled: list[Styled]) -> str:
    texts = ((_TAGS.get(span.style), escape(plain(span))) for span in styled)
    return "".join(f"<{tag}>{text}</{tag}>" if tag else text for tag, text in texts)
