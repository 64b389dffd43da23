"""Whether two documents are copies: the same body, in frames that agree where both have one."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from xxhash import xxh3_128_intdigest

from tfidf_cli.analysis.copy_wording import wording_of
from tfidf_cli.analysis.segmenter.chunks import encode
from tfidf_cli.document import Document, Part
from tfidf_cli.official import frames

_UNSTEADY = bytes(set(range(128)).difference(b"bfghjklmnqrstvwz0123456789"))


class Dissection(NamedTuple):
    """One way to split a document into its body and its frames, such as the letterhead."""

    body: int  # a hash of its wording
    frames: list[set[tuple[str, str]]]  # the name and wording of each piece of each frame

    def agrees_with(self, other: Dissection) -> bool:
        """Whether the bodies match and no piece of a frame differs. Either may lack pieces."""
        both = zip(self.frames, other.frames, strict=True)
        return self.body == other.body and all(a <= b or b <= a for a, b in both)


def are_copies(first: Sequence[Dissection], second: Sequence[Dissection]) -> bool:
    return any(a.agrees_with(b) for a in first for b in second)


class _Cells(NamedTuple):
    """A document's cells, with the frames taken off its body."""

    placed: list[tuple[str, int]]  # each cell, with its column
    top: int  # the body lies in `placed[top:bottom]`
    bottom: int
    inner: list[str]  # the body's cells, without a table of contents
    letterhead: frames.Frame
    signature: frames.Frame
    contents: list[str]
    running: list[str]
    margin: list[str]


def dissections(document: Document) -> list[Dissection]:
    return [_dissection(document, layout) for layout in _layouts(document)]


def rough_bodies(document: Document) -> set[int]:
    """Return hashes of which any two copies share one. They are far quicker than dissections."""
    hashes = set()
    for layout in _layouts(document):
        if not (letters := _steady_letters(layout.inner)):
            hashes.add(xxh3_128_intdigest(_steady_letters([cell for cell, _ in layout.placed])))
        hashes.add(xxh3_128_intdigest(letters))
    return hashes


def _steady_letters(lines: list[str]) -> bytes:
    """Keep the digits and consonants that no spelling changes. `c`, `p` and `x` may be Cyrillic."""
    text = unicodedata.normalize("NFKC", "\n".join(lines)).encode("ascii", "ignore")
    return text.lower().translate(None, _UNSTEADY)


def _layouts(document: Document) -> list[_Cells]:
    margins = [mark.offset for mark in document.outline if mark.part is Part.MARGIN]
    is_one_file = all(mark.part is not Part.MEMBER for mark in document.outline)
    end = margins[0] if margins and is_one_file else len(document.body)
    pages, page_numbers = frames.pages_of(document.body[:end].decode())
    margin = document.body[end:].decode().splitlines()
    # A running header may repeat the title, and the first page may have only the title.
    spared = (0, 1) if len(pages) > 1 else (0,)
    splits = [frames.without_running_lines(pages, count) for count in spared]
    return [
        _layout(lines, [*running, *page_numbers], margin)
        for lines, running in splits[: 1 + (splits[0] != splits[-1])]
    ]


def _layout(lines: list[str], running: list[str], margin: list[str]) -> _Cells:
    placed = [
        (cell.strip(), column)
        for line in lines
        for column, cell in enumerate(line.split("|"))
        if cell.strip()
    ]
    cells = [cell for cell, _ in placed]
    top, letterhead = frames.letterhead(cells)
    signed, signature = frames.signature(cells[top:])
    bottom = len(cells) - signed
    inner, contents = frames.without_contents(cells[top:bottom])
    return _Cells(placed, top, bottom, inner, letterhead, signature, contents, running, margin)


def _dissection(document: Document, layout: _Cells) -> Dissection:
    placed, running, margin = layout.placed, layout.running, layout.margin
    # In a roster, the column that a mark stands in is all the difference.
    columns = " ".join(str(column) for _, column in placed[layout.top : layout.bottom] if column)
    worded = [
        {name: wording_of(lines) for name, lines in layout.letterhead.items()},
        {name: wording_of(lines) for name, lines in layout.signature.items()},
        {"contents": wording_of(layout.contents)},
        {"running lines": wording_of(running)},
        {"margin": wording_of(margin)},
        # What a Word file keeps in its margin, its PDF has on every page.
        {"furniture": _furniture([*running, *margin])},
        {"columns": columns},
    ]
    body = (
        wording_of(layout.inner)
        or wording_of([cell for cell, _ in placed])
        or document.body.decode()
    )
    return Dissection(
        xxh3_128_intdigest(encode(body) + document.compared_fields),
        [{(name, wording) for name, wording in frame.items() if wording} for frame in worded],
    )


def _furniture(lines: list[str]) -> str:
    """Join the distinct lines of headers, footers and margins, without their page numbers."""
    return " ".join(
        sorted({wording_of([frames.without_page_number(line)]) for line in lines} - {""})
    )
