"""Bytes to text."""

import codecs
import errno
import os
import re
import stat
import sys
from contextlib import nullcontext

from charset_normalizer import from_bytes

from tfidf_cli import limits
from tfidf_cli.errors import InputError, Option, UnreadableError, UsageError
from tfidf_cli.readers import legacy

_ORDINARY = ["utf_8", "utf_16", "cp1258"]
_UTF8_LETTER = re.compile(rb"\xe1[\xba\xbb][\x80-\xbf]|\xc4\x91|\xc6[\xa1\xb0]")
_SAMPLE = 20_000


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with `\\n` line ends. `encoding` is for files that are not in an ordinary one."""
    # Probing one character makes this the first of the three in which the bytes are valid.
    match = from_bytes(
        data, 1, 1, threshold=10, cp_isolation=_ORDINARY, preemptive_behaviour=False
    ).best()
    text = str(match) if match is not None else "\0"
    is_binary = 10 * text.count("\0", 0, _SAMPLE) > min(len(text), _SAMPLE)
    if match is None or match.encoding == "cp1258" or is_binary:
        text = _single_byte_text(data, text, encoding)
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if b"\r" in data else text


def _single_byte_text(data: bytes, as_1258: str, encoding: str | None) -> str:
    """Nearly any bytes are valid Windows-1258, so ask whether they read as Vietnamese in it."""
    named = _decode_as(data, encoding or "cp1252")
    if "\0" not in as_1258[:_SAMPLE]:
        fluency = legacy.fluency(as_1258[:_SAMPLE])
        if fluency >= 0.5 and fluency > legacy.fluency(named[:_SAMPLE]):
            return as_1258
    if encoding is None and _UTF8_LETTER.search(data):
        raise UnreadableError(
            "it is UTF-8 with damaged bytes",
            ["give ", Option("encoding", "utf-8"), " to read around them"],
        )
    if encoding is None and ("\0" in as_1258[:_SAMPLE] or _is_another_script(data[:_SAMPLE])):
        raise UnreadableError(
            "it is not text in UTF-8, UTF-16 or Windows-1258",
            ["if it is text, give its ", Option("encoding"), ", such as tcvn3 or utf-16-le"],
        )
    return named


def _is_another_script(data: bytes) -> bool:
    """Latin alphabets use few bytes above ASCII, and seldom six in a row."""
    return 4 * sum(map(len, re.findall(rb"[\x80-\xff]{6,}", data))) > len(data)


def _decode_as(data: bytes, encoding: str) -> str:
    if encoding not in legacy.ENCODINGS:
        return data.decode(encoding, errors="replace")
    latin = data.decode("latin-1")
    converted = legacy.convert(latin, legacy.identify(latin, encoding) or encoding)
    is_vietnamese = legacy.fluency(converted[:_SAMPLE]) >= max(0.6, legacy.fluency(latin[:_SAMPLE]))
    return converted if is_vietnamese else _decode_as(data, "cp1252")


def check_encoding(name: str) -> str | None:
    """The standard name of an `--encoding` value. `auto` clears a remembered one."""
    if name.lower() in ("auto", *legacy.ENCODINGS):
        return None if name.lower() == "auto" else name.lower()
    try:
        b"text".decode(name, errors="replace")
    except (LookupError, ValueError):
        raise UsageError(
            f"Unknown encoding '{name}'.",
            f"Use {', '.join(legacy.ENCODINGS)}, auto, or one of Python's, such as cp1252.",
        ) from None
    return codecs.lookup(name).name


def read_bytes(path: str) -> bytes:
    """A regular file's content. A pipe or device is refused without waiting on it."""
    no_wait = getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", 0, opener=lambda name, flags: os.open(name, flags | no_wait)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file", "save it to a file")
        if status.st_size > limits.FILE_BYTES:
            raise UnreadableError(
                f"it is over the limit of {limits.FILE_BYTES // limits.MB} MB for a file",
                "split it",
            )
        try:
            return file.readall()
        except PermissionError as error:  # it opened, so this is another program's lock
            raise BlockingIOError(errno.EAGAIN, "another program has locked it") from error


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """The lines of a small file or a pipe that the user named. `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise InputError(
                f"{path} is over the limit of {limits.FILE_BYTES // limits.MB} MB.", "Split it."
            )
        return decode(data).split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    except UnreadableError as error:
        raise UnreadableError(error.cause, "save it as UTF-8").of(os.fspath(path)) from None
