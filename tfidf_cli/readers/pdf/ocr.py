"""The text of one scanned page, from Tesseract."""

import io
import os
import shutil
import subprocess
import sys
from functools import lru_cache
from itertools import groupby
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_64_intdigest

from tfidf_cli.errors import ReaderFailedError
from tfidf_cli.readers.content import ScannedPage
from tfidf_cli.readers.encodings import language

if TYPE_CHECKING:
    from PIL.Image import Image

_DPI = 200
_LONGEST_SIDE, _SHORTEST_LONG_SIDE = 3400, 1600  # pixels
_WORD_LEVEL = "5"
_SURE = 70  # Tesseract's confidence, out of 100
_DOUBTFUL = 45
_FEWEST_SURE_WORDS = 3
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class _Word(NamedTuple):
    paragraph: tuple[str, str]
    line: str
    confidence: float
    text: str


# Where Tesseract is installed for all users or for one: a variable, and the folders below it.
_WINDOWS_FOLDERS = [
    ("PROGRAMFILES", "Tesseract-OCR"),
    ("PROGRAMFILES(X86)", "Tesseract-OCR"),
    ("LOCALAPPDATA", "Programs", "Tesseract-OCR"),
    ("LOCALAPPDATA", "Tesseract-OCR"),
]


def find_tesseract() -> str | None:
    """Tesseract's path, if it is installed with Vietnamese. On Windows it is often off PATH."""
    usual = (os.path.join(os.environ.get(top, ""), *below) for top, *below in _WINDOWS_FOLDERS)
    folders = [*os.get_exec_path(), *usual]
    # Not `shutil.which("tesseract")`, which on Windows looks in the current folder first.
    name = "tesseract.exe" if os.name == "nt" else "tesseract"
    paths = (os.path.join(folder, name) for folder in folders if os.path.isabs(folder))
    program = next(filter(None, map(shutil.which, paths)), None)
    try:
        return program if program and b"vie" in _run([program, "--list-langs"]).split() else None
    except OSError, subprocess.CalledProcessError:
        return None


def how_to_install() -> str:
    if sys.platform == "win32":
        return "install it from https://github.com/UB-Mannheim/tesseract/wiki, and tick Vietnamese"
    commands = {
        "apt-get": "sudo apt-get install tesseract-ocr-vie",
        "dnf": "sudo dnf install tesseract tesseract-langpack-vie",
        "pacman": "sudo pacman -S tesseract tesseract-data-vie",
        "apk": "apk add tesseract-ocr tesseract-ocr-data-vie",
    }
    found = [command for manager, command in commands.items() if shutil.which(manager)]
    brew = "brew install tesseract tesseract-lang"
    command = brew if sys.platform == "darwin" else next(iter(found), None)
    return f"run '{command}'" if command else "install tesseract and its Vietnamese data ('vie')"


def recognise(program: str, path: str, content: int, scan: ScannedPage) -> str:
    """Run OCR on a page; empty if it has no words. `content` is the file's expected hash."""
    image = _draw(_member_bytes(path, content, scan.members), scan.page)
    words = _read(program, image)
    if len(words) >= _FEWEST_SURE_WORDS and 2 * _sure(words) < len(words):  # it may be on its side
        words = max(words, _read(program, image, "--psm", "1"), key=_sure)
    return _text(words) if _sure(words) >= max(_FEWEST_SURE_WORDS, len(words) / 5) else ""


@lru_cache(maxsize=1)
def _member_bytes(path: str, content: int, members: tuple[int, ...]) -> bytes:
    """Read a file, check it against the hash `content`, and unpack the member at `members`."""
    from tfidf_cli.readers.archives import members_of
    from tfidf_cli.readers.encodings.decoding import read_bytes

    data = read_bytes(path)
    if xxh3_64_intdigest(data) != content:
        raise ReaderFailedError("it changed meanwhile", "index again")
    for place in members:
        data = members_of(data)[place].read()
    return data


def _draw(data: bytes, page: int) -> bytes:
    """Render a page of a PDF or a picture as a grey image, at a size that suits OCR."""
    from tfidf_cli.readers.pdf import images
    from tfidf_cli.readers.pdf import pages as pdf

    picture: Image
    if b"%PDF-" in data[:1024]:
        with pdf.opened(data) as document:
            points = max(document[page - 1].get_size())
            scale = _fitted(points * _DPI / 72) / points
            picture = document[page - 1].render(scale, grayscale=True).to_pil().copy()
    else:
        with images.opened(data) as image:
            image.seek(page - 1)
            picture = images.upright(image, "L")
        scale = _fitted(max(picture.size)) / max(picture.size)
        size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
        picture = picture.resize(size)
    picture.save(drawn := io.BytesIO(), "PPM")
    return drawn.getvalue()


def _fitted(pixels: float) -> float:
    return min(max(pixels, _SHORTEST_LONG_SIDE), _LONGEST_SIDE)


def _read(program: str, image: bytes, *options: str) -> list[_Word]:
    settings = ["-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0"]
    command = [program, "-", "-", "-l", "vie", "--dpi", str(_DPI), *options, *settings]
    try:
        table = _run(command, image)
    except subprocess.CalledProcessError as error:
        if options:
            return []  # Tesseract's data for turning pages is optional
        raise ReaderFailedError(
            f"Tesseract failed with status {error.returncode}", "index again"
        ) from None
    rows = (line.split("\t") for line in table.decode(errors="replace").splitlines())
    return [
        _Word((row[2], row[3]), row[4], float(row[10]), row[11])
        for row in rows
        if row[0] == _WORD_LEVEL and row[11].strip()
    ]


def _run(command: list[str], given: bytes = b"") -> bytes:
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # a page for each core is much faster
    return subprocess.run(
        command,
        input=given,
        capture_output=True,
        check=True,
        env=environment,
        creationflags=_NO_WINDOW,
    ).stdout


def _sure(words: list[_Word]) -> int:
    """Count the words of two or more letters or digits that Tesseract is confident of."""
    return sum(word.confidence >= _SURE and sum(map(str.isalnum, word.text)) > 1 for word in words)


def _text(words: list[_Word]) -> str:
    """Join words into text, without the doubtful lines of stamps, signatures and pictures."""
    paragraphs = []
    for _, paragraph in groupby(words, key=lambda word: word.paragraph):
        lines = []
        for _, line in groupby(paragraph, key=lambda word: word.line):
            line_words = list(line)
            text = " ".join(word.text for word in line_words)
            if fmean(word.confidence for word in line_words) >= _DOUBTFUL or (
                len(line_words) > 3 and language.fluency(text).is_vietnamese
            ):
                lines.append(text)
        paragraphs.append("\n".join(lines))
    return "\n\n".join(filter(None, paragraphs))
