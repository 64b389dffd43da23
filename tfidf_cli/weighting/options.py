"""From a scheme's name and options to the scheme, or to an error that lists the choices."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict, Unpack

from tfidf_cli.errors import Option, UsageError, on_command_line
from tfidf_cli.weighting.formulas import IDF, NORM, TF, Formula
from tfidf_cli.weighting.schemes import Bm25, Scheme, Side, VectorScheme

NAMED_SIDES = {"tfidf": Side("raw", "classic", "l2"), "sklearn": Side("raw", "smooth", "l2")}
SCHEME_NAMES = ["bm25", *NAMED_SIDES]
PARTS: dict[str, Mapping[str, Formula[Any]]] = {"tf": TF, "idf": IDF, "norm": NORM}

_BM25_OPTIONS = ("k1", "b")
_VECTOR_OPTIONS = ("tf", "idf", "norm", "log_base")


class Parts(TypedDict, total=False):
    """Changes to one part of a scheme. `None` leaves the part as it is."""

    k1: float | None
    b: float | None
    log_base: float | None
    tf: str | None
    idf: str | None
    norm: str | None


def parse_schemes(names: Sequence[str], **parts: Unpack[Parts]) -> list[Scheme]:
    """Each option changes the schemes that have that part, and at least one must."""
    changes = _checked({option: value for option, value in parts.items() if value is not None})
    schemes = [_named(name) for name in names]
    accepted = {option for scheme in schemes for option in _options_of(scheme)}
    for option in changes.keys() - accepted:
        owner = "bm25" if option in _BM25_OPTIONS else "tfidf"
        raise UsageError(
            [Option(option), f" is not a part of {' or '.join(names)}."],
            ["Drop it, or use ", Option("scheme", owner), "."],
        )
    return [_changed(scheme, changes) for scheme in schemes]


def choose(option: str, name: str, valid: Iterable[str]) -> str:
    if name.lower() not in valid:
        raise UsageError(
            ["Unknown ", Option(option), f" '{name}'."], f"Use one of: {', '.join(valid)}."
        )
    return name.lower()


def _named(name: str) -> Scheme:
    if name.lower() == "bm25":
        return Bm25()
    if side := NAMED_SIDES.get(name.lower()):
        return VectorScheme(name.lower(), side, side)
    sides = name.split(".")
    if len(sides) > 2 or any(len(letters) != len(PARTS) for letters in sides):
        raise UsageError(
            f"Unknown scheme '{name}'.",
            f"Use {', '.join(SCHEME_NAMES)}, or SMART letters such as ltc or lnc.ltc.",
        )
    return VectorScheme(name, _smart(sides[0]), _smart(sides[-1]))


def _smart(letters: str) -> Side:
    names = []
    for letter, (part, formulas) in zip(letters, PARTS.items(), strict=True):
        known = {formula.letter: name for name, formula in formulas.items() if formula.letter}
        if letter not in known:
            choices = ", ".join(f"{key} ({name})" for key, name in known.items())
            raise UsageError(
                f"Unknown {part} letter '{letter}' in scheme '{letters}'.",
                f"Use one of: {choices}; or a named scheme: {', '.join(SCHEME_NAMES)}.",
            )
        names.append(known[letter])
    tf, idf, norm = names
    return Side(tf, idf, norm)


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
            raise UsageError(f"Unknown option '{option}'.", f"Use: {', '.join([*ranges, *PARTS])}.")
        elif not ranges[option][0](value):
            raise UsageError(
                [Option(option), f" cannot be {value:g}."], f"It must be {ranges[option][1]}."
            )
    return changes


def _options_of(scheme: Scheme) -> Sequence[str]:
    return _BM25_OPTIONS if isinstance(scheme, Bm25) else _VECTOR_OPTIONS


def _changed(scheme: Scheme, changes: dict[str, Any]) -> Scheme:
    own = {option: value for option, value in changes.items() if option in _options_of(scheme)}
    name = scheme.name + "".join(
        " " + on_command_line(Option(option, value if isinstance(value, str) else f"{value:g}"))
        for option, value in own.items()
    )
    if isinstance(scheme, Bm25):
        return scheme._replace(name=name, **own)
    return VectorScheme(name, scheme.document._replace(**own), scheme.query._replace(**own))
