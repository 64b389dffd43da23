"""The one look of all tables. They wrap and split to fit, and never cut a figure."""

from collections.abc import Mapping, Sequence
from os.path import splitext

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tfidf_cli.cli.output import safe

Row = Sequence[str | Text]

_GAP = 2
_WIDEST_LABEL = 24
_LONGEST_NAME = 18


def number(value: float) -> str:
    return f"{value:.3f}"


def show_variant(out: Console, scheme: str, terms: str, parts: Mapping[str, str]) -> None:
    out.print(Text.assemble(("Variant: ", "bold"), f"--scheme {scheme} --terms {terms}"))
    for part, text in parts.items():
        out.print(Text(f"  {part} is {text}", "dim"))


def heading(out: Console, title: str, *formulas: str) -> None:
    out.print()
    out.print(Text(safe(title), "bold"))
    for formula in formulas:
        out.print(Text(safe(formula), "dim"))


def table(out: Console, headers: Sequence[str], rows: Sequence[Row], labels: int = 1) -> None:
    """Columns that do not fit go into further tables, which repeat the first `labels`."""
    cells = [
        [cell if isinstance(cell, Text) else Text(safe(cell)) for cell in row]
        + [Text()] * (len(headers) - len(row))
        for row in (headers, *rows)
    ]
    widths = [max(cell_len(row[at].plain) for row in cells) for at in range(len(headers))]
    fixed = sum(min(width, _WIDEST_LABEL) + _GAP for width in widths[:labels])
    groups: list[list[int]] = [[]]
    for at in range(labels, len(headers)):
        if (
            groups[-1]
            and fixed + sum(widths[c] + _GAP for c in [*groups[-1], at]) - _GAP > out.width
        ):
            groups.append([])
        groups[-1].append(at)

    for place, group in enumerate(groups):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        room = out.width - fixed
        for at in [*range(labels), *group]:
            is_figure = at >= labels
            grid.add_column(
                cells[0][at],
                justify="right" if is_figure else "left",
                overflow="fold",
                no_wrap=is_figure and widths[at] <= room,
            )
        for row in cells[1:]:
            grid.add_row(*row[:labels], *(row[at] for at in group))
        if place:
            out.print()
        out.print(grid)


def short_names(out: Console, ids: Sequence[str]) -> list[str]:
    """Names for column heads: the files' own if they are short, or else letters with a key."""
    names = [splitext(key.rpartition("/")[2])[0] if "#" not in key else key for key in ids]
    if len({*names, "query"}) > len(ids) and all(0 < len(name) <= _LONGEST_NAME for name in names):
        return names
    names = [f"doc {place}" for place in range(1, len(ids) + 1)]
    out.print()
    for name, key in zip(names, ids, strict=True):
        out.print(Text.assemble((name, "bold"), " = ", safe(key)), soft_wrap=True)
    out.print()
    return names
