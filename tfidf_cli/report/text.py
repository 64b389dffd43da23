"""Formats numbers, and escapes users' text so that it is shown and never interpreted."""

import re

# Characters that steer a terminal, break a line or reverse text, and lone surrogates.
INVISIBLE = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[\x00-\x1f{INVISIBLE}]")


def safe(text: str) -> str:
    """Control characters spelled out, so that a terminal shows them and does not obey them."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def number(value: float) -> str:
    return f"{value:.3f}"
