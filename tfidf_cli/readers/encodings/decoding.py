"""Reading files, and decoding their bytes to Unicode text."""

import codecs
import errno
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np
from charset_normalizer import from_bytes

from tfidf_cli import limits
from tfidf_cli.errors import InputError, Option, UnreadableError, UsageError
from tfidf_cli.readers.encodings import language
from tfidf_cli.readers.encodings.detection import repair
from tfidf_cli.readers.encodings.old_fonts import FONTS, TO_WESTERN

UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BLOCK_BYTES = 4 * limits.MB
_SAMPLE_BYTES = 20_000
_LINE_END = re.compile(rb"\r\n?")


def to_utf8(data: bytes, encoding: str | None = None) -> bytes:
    """Convert bytes to UTF-8 with `\\n` line ends. What is not Unicode is read as Western.

    Old Vietnamese encodings come out as Western letters too, which `repair` then converts.
    """
    # Probing only one character picks the first of these encodings in which the bytes are valid.
    tried = ["utf_8", "utf_16", "latin_1"]
    match = from_bytes(data, 1, 1, threshold=10, cp_isolation=tried, preemptive_behaviour=False)[0]
    if encoding and encoding not in FONTS and (match.encoding == "latin_1" or "\0" in str(match)):
        data = data.decode(encoding, errors="replace").encode(errors="replace")
    elif match.encoding != "utf_8":
        data = str(match).removeprefix("ï»¿").translate(TO_WESTERN).encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    return _LINE_END.sub(b"\n", data) if b"\r" in data else data


def decode(data: bytes, encoding: str | None = None) -> str:
    return to_utf8(data, encoding).decode()


def utf8_blocks(data: bytes, encoding: str | None) -> Iterator[bytes]:
    """Convert to UTF-8 in blocks of whole lines, as checking bytes takes twice their room."""
    start, is_wide = 0, data.startswith(UTF16_BOMS) or b"\0" in data[:_SAMPLE_BYTES]
    while not is_wide and (stop := data.find(b"\n", start + _BLOCK_BYTES) + 1):
        yield to_utf8(data[start:stop], encoding)
        start = stop
    yield to_utf8(data[start:], encoding)


def in_unicode(text: bytes, encoding: str | None) -> bytes:
    """Convert the old fonts in UTF-8 text. Raise if the result is still no language."""
    text = repair(text, encoding)
    sample = text[:_SAMPLE_BYTES]
    # Unicode Vietnamese is full of the lead byte E1, and Western letters of C2 and C3.
    octets = np.frombuffer(sample, np.uint8)
    if b"\0" in sample or np.count_nonzero(octets == 0xC3) > 2 * np.count_nonzero(octets == 0xE1):
        _check_language(sample.decode(errors="ignore"))
    return text


def _check_language(sample: str) -> None:
    if language.is_binary(sample):
        raise UnreadableError(
            "it is not text in UTF-8, UTF-16 or a Western or Vietnamese encoding",
            ["if it is text, give its ", Option("encoding"), ", such as utf-16-le"],
        )
    if language.is_another_script(sample):
        raise UnreadableError(
            "it is in an old encoding of another script, such as Chinese or Cyrillic",
            ["give its ", Option("encoding"), ", such as gbk or cp1251"],
        )
    if language.is_unknown_font(sample):
        raise UnreadableError(
            "it is in an old Vietnamese font other than TCVN3, VNI and VISCII",
            "convert it to Unicode, for example with UniKey's toolkit",
        )


def check_encoding(name: str) -> str | None:
    """The standard name of an `--encoding` value. `auto` clears a remembered one."""
    if name.lower() in ("auto", *FONTS):
        return None if name.lower() == "auto" else name.lower()
    try:
        b"text".decode(name, errors="replace")
    except LookupError, ValueError:
        raise UsageError(
            f"Unknown encoding '{name}'.",
            f"Use {', '.join(FONTS)}, auto, or one of Python's, such as gbk.",
        ) from None
    return codecs.lookup(name).name


def read_bytes(path: str) -> bytes:
    """Read a regular file. A pipe or device is refused without waiting on it."""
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
        return in_unicode(to_utf8(data), None).decode().split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    except UnreadableError as error:
        remedy = "save it as plain text, in UTF-8"
        raise UnreadableError(error.cause, remedy).of(os.fspath(path)) from None
