"""A text's outline: what its reader marked, and the articles and headings in the text itself."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from tfidf_cli.document import HEADINGS, Mark, Part

# The quick search is for a line that starts with `==`, or with `Đi` in either of its spellings.
_LINE_START = rb"[ \t\f]*+(?:==|(?:\xc2\xa0| )*+(?:\xc4\x90|\xc3\x90)[iI][^ ]{3,7}[uU])"
_AT_TOP, _FURTHER_DOWN = re.compile(_LINE_START), re.compile(rb"\n" + _LINE_START)
# `Điều 5. Tên`, but not a wrapped line that only cites one: `Điều 5 của Luật này`.
_ARTICLE = re.compile(r"[ĐÐ](?:iều|IỀU)\s+\d+[a-zđ]?\s*(?:[.:–-](?!\d)|$|\s(?P<word>\w+))")
_CITED_LAW = ("Luật", "Bộ", "Nghị", "Thông", "Hiến", "Pháp")
_LONGEST_HEADING = 120


def outline_of(text: bytes, marks: Sequence[Mark] = ()) -> list[Mark]:
    """`marks` have lines, and gain their offsets. A heading gains its words."""
    found = {mark.line: mark for mark in _found_in(text)}
    if not marks:
        return list(found.values())
    offsets = _line_starts(text, [mark.line for mark in marks])
    outline = []
    for mark, offset in zip(marks, offsets, strict=True):
        if mark.part not in HEADINGS:
            outline.append(mark._replace(offset=offset))
        elif mark.label or mark.line not in found:
            found[mark.line] = Mark(
                mark.part, mark.line, mark.label or _shortened(_line_at(text, offset)), offset
            )
    return sorted([*outline, *found.values()], key=lambda mark: mark.line)


def _line_starts(text: bytes, lines: list[int]) -> list[int]:
    above = np.frombuffer(text, np.uint8) if max(lines) > 1 else np.empty(0, np.uint8)
    starts = np.append(0, (above == ord("\n")).nonzero()[0] + 1)
    return list(starts.take(np.array(lines) - 1, mode="clip").tolist())


def _found_in(text: bytes) -> Iterator[Mark]:
    offsets = [0] if _AT_TOP.match(text) else []
    offsets += [found.start() + 1 for found in _FURTHER_DOWN.finditer(text)]
    line, counted = 1, 0
    for offset in offsets:
        words = _line_at(text, offset)
        if part := _part_started_by(words):
            line, counted = line + text.count(b"\n", counted, offset), offset
            yield Mark(part, line, _shortened(words), offset)


def _part_started_by(line: str) -> Part | None:
    if line.startswith("=="):
        return Part.HEADING if line.endswith("==") and len(line) <= _LONGEST_HEADING else None
    if article := _ARTICLE.match(unicodedata.normalize("NFC", line[:40])):
        word = article["word"]
        if word is None or (word[0].isupper() and word not in _CITED_LAW):
            return Part.ARTICLE
    return None


def _line_at(text: bytes, offset: int) -> str:
    stop = offset + 6 * _LONGEST_HEADING  # bytes enough for that many letters
    end = text.find(b"\n", offset, stop)
    return text[offset : stop if end < 0 else end].decode(errors="ignore").strip()


def _shortened(line: str) -> str:
    heading = " ".join(line.split()).strip("= ")
    if len(heading) > _LONGEST_HEADING:
        return heading[:_LONGEST_HEADING].rpartition(" ")[0] + "…"
    return heading
