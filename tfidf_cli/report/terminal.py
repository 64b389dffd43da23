"""Blocks in a terminal. Tables wrap and split to fit, and never cut a figure."""

from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from tfidf_cli.report.blocks import Block, Heading, Line, Styled, Table, column_groups, spans
from tfidf_cli.report.text import safe

_STYLES = {"": "", "strong": "bold", "faint": "dim", "label": "cyan", "match": "bold magenta"}
_GAP = 2
_WIDEST_LABEL = 24
_SHADES, _EIGHTHS = "░▒▓█", " ▏▎▍▌▋▊▉"
_BAR_WIDTH = 12


class PlainConsole(Console):
    def __init__(self, stderr: bool = False, has_colour: bool = True) -> None:
        super().__init__(
            stderr=stderr,
            color_system="auto" if has_colour else None,
            force_jupyter=False,
            markup=False,
            emoji=False,
            highlight=False,
        )

    def on_broken_pipe(self) -> None:
        self.quiet = True
        raise BrokenPipeError


def bar(share: float, width: int) -> str:
    whole, eighths = divmod(max(round(share * width * 8), 1 if share > 0 else 0), 8)
    return "█" * whole + _EIGHTHS[eighths].strip()


def draw(blocks: Iterable[Block], out: Console) -> None:
    for block in blocks:
        if isinstance(block, Heading):
            out.print(Text(f"\n{safe(block.title)}", "bold"))
            for formula in block.formulas:
                out.print(Text(safe(formula), "dim"))
        elif isinstance(block, Line):
            out.print(_text(spans(block.text)), soft_wrap=block.has_path)
        elif block.is_list:
            _draw_list(block, out)
        else:
            _draw_table(block, out)


def _draw_list(table: Table, out: Console) -> None:
    rows = [[_text(cell).plain for cell in row] for row in table.cells()[1:]]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    for *figures, path in rows:
        out.print(*map(str.rjust, figures, widths), path, sep="  ", soft_wrap=True)


def _text(styled: list[Styled]) -> Text:
    return Text.assemble(*((span.text, _STYLES[span.style]) for span in styled))


def _shaded(row: list[list[Styled]], table: Table) -> list[Text]:
    cells = list(map(_text, row))
    for at, shade in enumerate(cell[0].shade if cell else None for cell in row):
        if shade is not None and table.shading == "blocks":
            block = _SHADES[min(int(shade * len(_SHADES)), len(_SHADES) - 1)]
            cells[at] = Text.assemble((block * 2, "green"), " ", cells[at])
        elif shade is not None and table.shading == "bars":
            cells.append(Text(bar(shade, _BAR_WIDTH), "green", justify="left"))
    return cells


def _draw_table(table: Table, out: Console) -> None:
    from rich import box
    from rich.table import Table as Grid

    heads, *rows = (_shaded(row, table) for row in table.cells())
    heads += [Text()] * (table.shading == "bars")
    widths = [max(cell_len(row[at].plain) for row in (heads, *rows)) for at in range(len(heads))]
    room = out.width - sum(min(width, _WIDEST_LABEL) + _GAP for width in widths[: table.labels])
    groups = column_groups([width + _GAP for width in widths], table.labels, room + _GAP)
    for place, group in enumerate(groups):
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for at in group:
            is_figure = at >= table.labels
            grid.add_column(
                heads[at],
                justify="right" if is_figure else "left",
                overflow="fold",
                no_wrap=is_figure and widths[at] <= room,
            )
        for row in rows:
            grid.add_row(*(row[at] for at in group))
        if place:
            out.print()
        out.print(grid)
