"""Segments a file or standard input of any length, a block of whole lines at a time."""

import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from io import BufferedReader
from typing import cast

from tfidf_cli import limits
from tfidf_cli.analysis.segmenter.tokenize import tokenize_utf8
from tfidf_cli.errors import InputError, UnreadableError
from tfidf_cli.readers.encodings.decoding import UTF16_BOMS, check_encoding, in_unicode, to_utf8
from tfidf_cli.readers.formats import FORMATS, extension, read_text_of
from tfidf_cli.system.isolation import Helper

_BLOCK_BYTES = limits.MB // 2
_WORTH_A_PROCESS = 3 * limits.MB


def tokenize_file(path: str, encoding: str | None, jobs: int) -> Iterator[bytes]:
    """Yield segmented UTF-8 in blocks of whole lines. `-` is standard input, read as it arrives."""
    encoding = check_encoding(encoding) if encoding else None
    name = "standard input" if path == "-" else path
    try:
        if extension(path) in FORMATS and FORMATS[extension(path)].is_binary:
            with Helper() as helper:
                text = read_text_of(helper, path, encoding)
            yield _tokenized_text(text)
            return
        stdin = cast(BufferedReader, sys.stdin.buffer)
        with nullcontext(stdin) if path == "-" else open(path, "rb") as file:
            blocks, work = _blocks(file, encoding), partial(_tokenized, encoding=encoding)
            jobs = min(jobs, _size(file) // _WORTH_A_PROCESS)
            if jobs > 1:
                from tfidf_cli.system.workers import map_in_workers

                yield from map_in_workers(work, blocks, jobs)
            else:
                yield from map(work, blocks)
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}.", "Name a file, or pipe the text in."
        ) from None
    except UnreadableError as error:
        raise error.of(name) from None


def _size(file: BufferedReader) -> int:
    return os.fstat(file.fileno()).st_size if isinstance(file, BufferedReader) else 0


def _blocks(file: BufferedReader, encoding: str | None) -> Iterator[bytes]:
    """Yield the input as it arrives, each block cut at its last line break."""
    waiting = bytearray()
    while arrived := file.read1(_BLOCK_BYTES):
        waiting += arrived
        if waiting.startswith(UTF16_BOMS) or "utf-16" in (encoding or ""):
            waiting += file.read()  # its lines cannot be told apart as bytes
        elif b"\n" in arrived or len(waiting) > limits.LINE_BYTES:
            end = waiting.rfind(b"\n") + 1 or len(waiting)
            yield bytes(waiting[:end])
            del waiting[:end]
    yield bytes(waiting)


def _tokenized(data: bytes, encoding: str | None) -> bytes:
    return _tokenized_text(in_unicode(to_utf8(data, encoding), encoding))


def _tokenized_text(text: bytes) -> bytes:
    return tokenize_utf8(text if not text or text.endswith(b"\n") else text + b"\n")
