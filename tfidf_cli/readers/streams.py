"""A file or standard input of any length, as blocks of whole lines."""

import codecs
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader
from typing import cast

from tfidf_cli import limits
from tfidf_cli.errors import InputError, UnreadableError
from tfidf_cli.readers.decoding import check_encoding, read_bytes
from tfidf_cli.readers.formats import FORMATS, extension, read_content

_BLOCK_BYTES = 2 * limits.MB


def read_blocks(path: str, encoding: str | None) -> Iterator[bytes]:
    """UTF-8 blocks that end in line breaks. `-` is standard input, read as it arrives."""
    encoding = check_encoding(encoding) if encoding else None
    name = "standard input" if path == "-" else path
    is_binary = extension(path) in FORMATS and FORMATS[extension(path)].is_binary
    try:
        for data in [read_bytes(path)] if is_binary else _raw_blocks(path, encoding):
            text = read_content(data, path if is_binary else "", encoding).text
            if text:
                yield text.encode(errors="replace") + b"\n" * (not text.endswith("\n"))
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. Name a file, or pipe the text in."
        ) from None
    except UnreadableError as error:
        raise InputError(
            f"Cannot read {name}: {str(error).replace('index it', 'run it')}."
        ) from None


def _raw_blocks(path: str, encoding: str | None) -> Iterator[bytes]:
    stdin = cast(BufferedReader, sys.stdin.buffer)
    with nullcontext(stdin) if path == "-" else open(path, "rb") as file:
        while block := file.read1(_BLOCK_BYTES):
            if block[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or "utf-16" in (
                encoding or ""
            ):
                block += file.read()  # its lines cannot be told apart as bytes
            elif not block.endswith(b"\n"):
                block += file.readline(limits.LINE_BYTES + 1)
            yield block
