"""Whether two documents are copies: the same body, in frames that agree where both have one."""

from collections.abc import Sequence
from typing import NamedTuple

from xxhash import xxh3_128_intdigest

from tfidf_cli.document import Document, Part
from tfidf_cli.search import frames
from tfidf_cli.text.chunks import encode
from tfidf_cli.text.wording import wording_of


class Dissection(NamedTuple):
    """One way to take a document apart."""

    body: int  # a hash of its wording
    frames: list[set[tuple[str, str]]]  # the name and wording of each piece of each frame

    def agrees_with(self, other: Dissection) -> bool:
        """One of them may lack pieces of a frame, but no piece may differ."""
        both = zip(self.frames, other.frames, strict=True)
        return self.body == other.body and all(a <= b or b <= a for a, b in both)


def are_copies(first: Sequence[Dissection], second: Sequence[Dissection]) -> bool:
    return any(one.agrees_with(other) for one in first for other in second)


def dissections(document: Document) -> list[Dissection]:
    margins = [mark.offset for mark in document.outline if mark.part is Part.MARGIN]
    is_one_file = all(mark.part is not Part.MEMBER for mark in document.outline)
    end = margins[0] if margins and is_one_file else len(document.body)
    pages, page_numbers = frames.pages_of(document.body[:end].decode())
    margin = document.body[end:].decode().splitlines()
    # A running header may repeat the title, and the first page may have only the title.
    splits = [frames.without_running_lines(pages, spared) for spared in (0, 1)]
    return [
        _dissection(document, lines, [*running, *page_numbers], margin)
        for lines, running in splits[: 1 + (splits[0] != splits[1])]
    ]


def _dissection(
    document: Document, lines: list[str], running: list[str], margin: list[str]
) -> Dissection:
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
    # In a roster, the column that a mark stands in is all the difference.
    columns = " ".join(str(column) for _, column in placed[top:bottom] if column)
    worded = [
        {name: wording_of(lines) for name, lines in letterhead.items()},
        {name: wording_of(lines) for name, lines in signature.items()},
        {"contents": wording_of(contents)},
        {"running lines": wording_of(running)},
        {"margin": wording_of(margin)},
        # What a Word file keeps in its margin, its PDF has on every page.
        {"furniture": _furniture([*running, *margin])},
        {"columns": columns},
    ]
    body = wording_of(inner) or wording_of(cells) or document.body.decode()
    return Dissection(
        xxh3_128_intdigest(encode(body) + document.compared_fields),
        [{(name, wording) for name, wording in frame.items() if wording} for frame in worded],
    )


def _furniture(lines: list[str]) -> str:
    """Its distinct lines, without their page numbers."""
    return " ".join(
        sorted({wording_of([frames.without_page_number(line)]) for line in lines} - {""})
    )
