"""From a scheme's name and options to the scheme, or to an error that lists the choices."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Unpack

from tfidf_cli.errors import Option, UsageError, on_command_line
from tfidf_cli.options import Parts
from tfidf_cli.weighting import bm25, vector  # noqa: F401 (defining a scheme registers it)
from tfidf_cli.weighting.scheme import SCHEMES, Scheme
from tfidf_cli.weighting.vector import PARTS


def parse_schemes(names: Sequence[str], **parts: Unpack[Parts]) -> list[Scheme]:
    """Build the named schemes. Each option changes those that have its part, and one must."""
    changes = _checked({option: value for option, value in parts.items() if value is not None})
    schemes = [_named(name) for name in names]
    accepted = {option for scheme in schemes for option in scheme.options}
    for option in changes.keys() - accepted:
        owner = next(kind.names[0] for kind in SCHEMES if option in kind.options)
        raise UsageError(
            [Option(option), f" is not a part of {' or '.join(names)}."],
            ["Drop it, or use ", Option("scheme", owner), "."],
        )
    return [_changed(scheme, changes) for scheme in schemes]


def choose(option: str, name: str, valid: Iterable[str]) -> str:
    """A name in lower case, or an error that lists the valid ones."""
    if name.lower() not in valid:
        raise UsageError(
            ["Unknown ", Option(option), f" '{name}'."], f"Use one of: {', '.join(valid)}."
        )
    return name.lower()


def scheme_names() -> list[str]:
    return [name for kind in SCHEMES for name in kind.names]


def _named(name: str) -> Scheme:
    # Listed names go first, since any three letters look like SMART notation.
    for kind in sorted(SCHEMES, key=lambda kind: name.lower() not in kind.names):
        if scheme := kind.named(name):
            return scheme
    raise UsageError(
        f"Unknown scheme '{name}'.",
        f"Use {', '.join(scheme_names())}, or SMART letters such as ltc or lnc.ltc.",
    )


def _checked(changes: dict[str, Any]) -> dict[str, Any]:
    ranges: dict[str, tuple[Callable[[float], bool], str]] = {
        "k1": (lambda value: 0 <= value <= 1e6, "a number from 0 to a million"),
        "b": (lambda value: 0 <= value <= 1, "between 0 and 1"),
        "log_base": (lambda value: 1 < value < math.inf, "greater than 1"),
    }
    for option, value in changes.items():
        if option in PARTS:
            changes[option] = choose(option, value, PARTS[option])
        elif option not in ranges:
            raise UsageError(
                f"Unknown option '{option}'.",
                f"Check its name. A scheme's parts are: {', '.join([*ranges, *PARTS])}.",
            )
        elif not ranges[option][0](value):
            raise UsageError(
                [Option(option), f" cannot be {value:g}."], f"It must be {ranges[option][1]}."
            )
    return changes


def _changed(scheme: Scheme, changes: dict[str, Any]) -> Scheme:
    applicable = {option: value for option, value in changes.items() if option in scheme.options}
    name = scheme.name + "".join(
        " " + on_command_line(Option(option, value if isinstance(value, str) else f"{value:g}"))
        for option, value in applicable.items()
    )
    return scheme.changed(name, **applicable)
