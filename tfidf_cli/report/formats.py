"""A result in any format: `format(result, "latex")`, `print(result)`, and a notebook's cell."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from tfidf_cli.errors import Option, UsageError

if TYPE_CHECKING:
    from tfidf_cli.report.blocks import Block

FORMATS = ("markdown", "latex", "html", "csv")  # each is a module here, with a `write`


class Described(Protocol):
    def describe(self) -> Iterable[Block]: ...


def check_format(name: str) -> str:
    if name.lower() not in FORMATS:
        raise UsageError(
            ["Unknown ", Option("format"), f" '{name}'."], f"Use one of: {', '.join(FORMATS)}."
        )
    return name.lower()


def displayed[Result: Described](kind: type[Result]) -> type[Result]:
    """Give a result class `format`, `str` and notebook output. Named tuples cannot inherit them."""
    methods = {"__format__": _formatted, "__str__": _in_terminal, "_repr_html_": _in_notebook}
    for name, method in methods.items():
        if name not in vars(kind):
            setattr(kind, name, method)
    return kind


def _formatted(result: Described, name: str) -> str:
    if not name:
        return str(result)
    from tfidf_cli.report.blocks import without_advice

    writer = import_module(f"{__package__}.{check_format(name)}")
    return str(writer.write(without_advice(result.describe())))


def _in_terminal(result: Described) -> str:
    from tfidf_cli.report.terminal import PlainConsole, draw

    with (out := PlainConsole(has_colour=False)).capture() as captured:
        draw(result.describe(), out)
    return captured.get().rstrip("\n")


def _in_notebook(result: Described) -> str:
    from tfidf_cli.report.blocks import without_advice
    from tfidf_cli.report.html import fragment

    return fragment(without_advice(result.describe()))
