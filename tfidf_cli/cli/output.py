"""Standard output and error. Users' text is only ever shown, never interpreted."""

import io
import json
import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from tfidf_cli.errors import UsageError
from tfidf_cli.report.formats import Described, check_format
from tfidf_cli.report.text import INVISIBLE, safe
from tfidf_cli.results import Interpretation, as_json

if TYPE_CHECKING:
    from tfidf_cli.hits.hits import Hits

NO_HITS, ERROR = 1, 2  # exit statuses

_HITS_AT_A_TIME = 200
_EMPTY_LIST = '"hits": []'  # within a string, its quotes would be escaped
_LEFT_BY_JSON = re.compile(f"[{INVISIBLE}]")
_UNFIT_FOR_TREC = re.compile(rf"[\s%\x00-\x1f{INVISIBLE}]")


def use_utf8() -> None:
    """Write standard output and error as UTF-8, so that Vietnamese survives any locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def trec_id(identifier: str) -> str:
    """Percent-encode an id, so that it is one column of a TREC run."""
    return _UNFIT_FOR_TREC.sub(lambda match: _percent_encoded(match[0]), identifier)


@cache
def _percent_encoded(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="surrogatepass"))


def say(message: str, label: str = "") -> None:
    """Print a line on standard error."""
    print(f"{label}: {safe(message)}" if label else safe(message), file=sys.stderr)


def say_interpreted(interpreted: Sequence[Interpretation]) -> None:
    """Print how a query was understood on standard error, for output with no room for it."""
    for interpretation in interpreted:
        say("".join(interpretation.as_told()))


def check_output(is_json: bool, format_name: str | None) -> None:
    """Refuse an unknown format, or a format with `--json`, before any work is done."""
    if format_name is not None and check_format(format_name) and is_json:
        raise UsageError("--format does not go with --json.", "Give one of them.")


def print_report(result: Described, format_name: str | None = None) -> None:
    if format_name is None:
        from tfidf_cli.report.terminal import PlainConsole, draw

        draw(result.describe(), PlainConsole())
        return
    # Excel reads a file as UTF-8 only if it is marked so, and programs in a pipe want no mark.
    is_for_excel = format_name.lower() == "csv" and _starts_a_file()
    print("\ufeff" * is_for_excel + format(result, format_name), end="")


def print_hits(hits: Hits, heading: str = "") -> None:
    from tfidf_cli.hits.view import draw_hits
    from tfidf_cli.report.terminal import PlainConsole

    draw_hits(hits, hits.interpreted, PlainConsole(), heading)


def _starts_a_file() -> bool:
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(status.st_mode) and not status.st_size
    return False


def print_json(value: Any) -> None:
    print(_dumps(as_json(value)))


def print_hits_json(hits: Hits, more: dict[str, Any]) -> None:
    sys.stdout.writelines(_json_parts(hits, more))
    print()


def hits_json(hits: Hits) -> str:
    return "".join(_json_parts(hits, {}))


def _json_parts(hits: Hits, more: dict[str, Any]) -> Iterator[str]:
    """Yield the JSON of the hits and of `more` keys, a few hits at a time to save memory."""
    opening, closing = _dumps(hits[:0].to_dict() | as_json(more)).split(_EMPTY_LIST, 1)
    yield opening + _EMPTY_LIST[:-1]
    for start in range(0, len(hits), _HITS_AT_A_TIME):
        batch = _dumps(as_json(hits[start : start + _HITS_AT_A_TIME]))
        yield ", " * bool(start) + batch[1:-1]
    yield "]" + closing


def print_with_query_id(key: str, json_object: str) -> None:
    print(_dumps({"query_id": key})[:-1], json_object[1:], sep=", ")


def _dumps(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, check_circular=False)
    return _LEFT_BY_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
