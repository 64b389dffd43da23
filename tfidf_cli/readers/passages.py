"""Long documents as sections: at headings and articles, or else at paragraphs."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from tfidf_cli.arrays import batches
from tfidf_cli.readers.content import PAGE_BREAK, PARAGRAPH_END, Content

# `Điều 5. Tên`, but not a wrapped line that only cites one: `Điều 5 của Luật này`.
_ARTICLE = re.compile(r"\s*[ĐÐ](?:iều|IỀU)\s+\d+[a-zđ]?\s*(?:[.:–-](?!\d)|$|\s(?P<word>\w+))")
_CITED_LAW = ("Luật", "Bộ", "Nghị", "Thông", "Hiến", "Pháp")
_WIKI_HEADING = re.compile(r"\s*==+.*==\s*$")
_LONGEST_HEADING = 120
_LONGEST_SECTION = 20_000  # characters; a longer one is cut into parts
_PART = 2_000


class Passage(NamedTuple):
    text: str
    heading: str
    line: int
    page: int  # 0 without pages


def split_passages(content: Content) -> Iterator[Passage]:
    lines = content.text.split("\n")
    pages = list(accumulate((line.startswith(PAGE_BREAK) for line in lines), initial=1))[1:]
    headings = {number - 1 for number in content.headings}
    headings.update(at for at, line in enumerate(lines) if _is_heading(line))
    # A lone heading is the title, and leaves the text in one piece.
    is_outlined = len(headings) > 1 or any(map(str.strip, lines[: min(headings, default=0)]))
    starts = headings if is_outlined else set(_paragraph_starts(lines))
    if headings and not is_outlined:  # it goes with the paragraph below it
        below = (at for at in range(min(headings) + 1, len(lines)) if lines[at].strip())
        first_text = next(below, len(lines))
        starts = {*headings, *(at for at in starts if at > first_text)}

    for start, stop in pairwise(sorted({0, *starts, len(lines)})):
        heading = _shorten(lines[start]) if start in headings else ""
        sizes = [len(line) for line in lines[start:stop]]
        for part in batches(sizes, _PART if sum(sizes) > _LONGEST_SECTION else sum(sizes) + 1):
            filled = [
                at for at in range(start + part.start, start + part.stop) if lines[at].strip()
            ]
            if filled:
                text = "\n".join(lines[filled[0] : filled[-1] + 1]).removeprefix(PAGE_BREAK)
                yield Passage(text, heading, filled[0] + 1, pages[filled[0]] * content.paged)


def _is_heading(line: str) -> bool:
    if article := _ARTICLE.match(unicodedata.normalize("NFC", line[:40])):
        word = article["word"]
        return word is None or (word[0].isupper() and word not in _CITED_LAW)
    return len(line) <= _LONGEST_HEADING and bool(_WIKI_HEADING.match(line))


def _paragraph_starts(lines: list[str]) -> Iterator[int]:
    for at, (before, line) in enumerate(pairwise(lines), 1):
        if not before.strip() or before.endswith(PARAGRAPH_END) or line.startswith(PAGE_BREAK):
            yield at


def _shorten(line: str) -> str:
    heading = " ".join(line.split()).strip("= ")
    if len(heading) > _LONGEST_HEADING:
        return heading[:_LONGEST_HEADING].rpartition(" ")[0] + "…"
    return heading
