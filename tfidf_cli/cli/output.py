"""Standard output and error. Users' text is only ever shown, never interpreted."""

import io
import json
import re
import sys
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

NO_HITS, ERROR = 1, 2  # exit statuses

# They steer a terminal, break a line, turn the direction of text, or are half a character.
_INVISIBLE = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[\x00-\x1f{_INVISIBLE}]")
_LEFT_BY_JSON = re.compile(f"[{_INVISIBLE}]")
_UNFIT_FOR_TREC = re.compile(rf"[\s%\x00-\x1f{_INVISIBLE}]")


def use_utf8() -> None:
    """Vietnamese must survive a pipe whatever the locale is."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def safe(text: str) -> str:
    """Control characters spelled out, so that a terminal shows them and does not obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def trec_id(identifier: str) -> str:
    """Percent-encoded, so that it is one column of a run."""
    return _UNFIT_FOR_TREC.sub(lambda match: _percent_encoded(match[0]), identifier)


@cache
def _percent_encoded(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))


def say(message: str, label: str = "") -> None:
    """A line on standard error."""
    print(f"{label}: {safe(message)}" if label else safe(message), file=sys.stderr)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    class PlainConsole(Console):
        def on_broken_pipe(self) -> None:
            self.quiet = True
            raise BrokenPipeError

    return PlainConsole(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(value: Any) -> None:
    text = json.dumps(plain(value), ensure_ascii=False)
    print(_LEFT_BY_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def plain(value: Any) -> Any:
    """Records as dictionaries. A field that is at its default of `None` is left out."""
    if isinstance(value, list | tuple):
        if not hasattr(value, "_fields"):
            return list(map(plain, value))
        fields, defaults = value._fields, value._field_defaults  # type: ignore[union-attr]
        return {
            name.rstrip("_"): item if isinstance(item, str | float) else plain(item)
            for name, item in zip(fields, value, strict=True)
            if item is not None or name not in defaults
        }
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"
