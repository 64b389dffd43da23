"""A text's outline: what its reader marked, and the articles and headings in the text itself."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import repeat, takewhile

import numpy as np

from tfidf_cli.document import HEADINGS, Mark, Part, advance
from tfidf_cli.official.letterhead import has_motto, is_letterhead

# The quick search is for a line that starts with `==`, or with `Đi` in either of its spellings.
_LINE_START = rb"[ \t\f]*+(?:==|(?:\xc2\xa0| )*+(?:\xc4\x90|\xc3\x90)[iI][^ ]{3,7}[uU])"
_AT_TOP, _FURTHER_DOWN = re.compile(_LINE_START), re.compile(rb"\n" + _LINE_START)
# `Điều 5. Tên`, but not a wrapped line that only cites one: `Điều 5 của Luật này`.
_ARTICLE = re.compile(
    r"[ĐÐ](?:iều|IỀU)\s+(?:\d+[a-zđ]?|[IVX]+)\s*"
    r"(?:[.:–—-](?!\d)(?P<name>\s*\S)?|$|\)?\s(?P<word>\w+))"
)
_LEADS_TO_A_CITATION = re.compile(
    r"(?i)\b(?:khoản \d+|điểm \w|(?:định|nêu|ghi) tại|(?<!tiếp )(?<!kèm )theo|của|và) *\n\Z"
)
_CITED_LAW = ("Luật", "Bộ", "Nghị", "Thông", "Hiến", "Pháp")
_MAY_DIVIDE = re.compile(rb"\n(?=[ \t\f]*+(?:C[hH]|M[^ ]{4} |P[hH]))")
_DIVISION = re.compile(
    r"(?i)(?:chương|mục|phần|phụ lục)\s+(?:thứ \w+|[ivxlc]+|\d+)\s*(?:[.:]\s*(?:\D.*)?)?"
    r"|(?-i:PHỤ LỤC)"
)
_CLAUSE = re.compile(r"(?:(?P<number>\d{1,3})[.)]|\d+(?:\.\d+)+\.?|[a-zđ]\))\s")
_LONGEST_HEADING = 120
_MOST_NAME_LINES = 4
_LETTERHEAD_LINES, _LETTERHEAD_BYTES = 12, 2000


def outline_of(text: bytes, marks: Sequence[Mark] = ()) -> list[Mark]:
    """Merge a reader's marks with the text's own, and fill in offsets and headings' words."""
    found = {mark.line: mark for mark in _marks_found_in(text)}
    if not marks:
        return list(found.values())
    offsets = _line_starts(text, [mark.line for mark in marks])
    outline = []
    for mark, offset in zip(marks, offsets, strict=True):
        if mark.part not in HEADINGS:
            outline.append(mark._replace(offset=offset))
        elif mark.label or mark.line not in found:
            label = mark.label or _shortened(_line_at(text, offset))
            found[mark.line] = Mark(mark.part, mark.line, label, offset)
    # A letterhead is often set in heading styles, but it heads no section.
    top = (mark for mark in found.values() if mark.line <= _LETTERHEAD_LINES)
    letterhead = max((mark.line for mark in top if is_letterhead(str(mark.label))), default=0)
    if letterhead and not has_motto(text[:_LETTERHEAD_BYTES].decode(errors="ignore")):
        letterhead = 0
    outline += [
        mark for mark in found.values() if mark.line > letterhead or mark.part is Part.ARTICLE
    ]
    return list(_without_clauses(sorted(outline, key=lambda mark: mark.line)))


def _without_clauses(outline: list[Mark]) -> Iterator[Mark]:
    """Drop headings that are an article's clauses, like `1. Đối tượng`, counting up from 1."""
    open_parts, next_clause = dict[Part, Mark](), 1
    for mark in outline:
        is_in_article = mark.part is Part.HEADING and Part.ARTICLE in open_parts
        clause = is_in_article and _CLAUSE.match(str(mark.label))
        if clause and int(clause["number"] or next_clause) == next_clause:
            next_clause += bool(clause["number"])
        else:
            next_clause = 1 if mark.part is Part.ARTICLE else next_clause
            advance(open_parts, mark)
            yield mark


def _line_starts(text: bytes, lines: list[int]) -> list[int]:
    above = np.frombuffer(text, np.uint8) if max(lines) > 1 else np.empty(0, np.uint8)
    starts = np.append(0, (above == ord("\n")).nonzero()[0] + 1)
    return list(starts.take(np.array(lines) - 1, mode="clip").tolist())


def _marks_found_in(text: bytes) -> list[Mark]:
    offsets = [0] if _AT_TOP.match(text) else []
    offsets += [found.start() + 1 for found in _FURTHER_DOWN.finditer(text)]
    lines = ((offset, _line_at(text, offset)) for offset in offsets)
    starts = {at: (part, words) for at, words in lines if (part := _part_at(text, at, words))}
    if any(part is Part.ARTICLE for part, _ in starts.values()):
        starts = {at: (Part.HEADING, words) for at, words in _divisions(text)} | starts
    marks, line, counted = [], 1, 0
    for offset, (part, words) in sorted(starts.items()):
        line, counted = line + text.count(b"\n", counted, offset), offset
        marks.append(Mark(part, line, _shortened(words), offset))
    return marks


def _divisions(text: bytes) -> Iterator[tuple[int, str]]:
    """The lines that head a law's chapters and other divisions, each with the whole heading.

    `Chương II` has its name on the same line, or in capitals below. Each of those lines gets a
    mark, so that the reader's own mark on one does not start another section.
    """
    for start in (found.end() for found in _MAY_DIVIDE.finditer(text)):
        words = _line_at(text, start)
        if _DIVISION.fullmatch(unicodedata.normalize("NFC", words)) and not _is_cited(text, start):
            name_lines = takewhile(_is_division_name, _filled_lines_below(text, start))
            lines = {start: words} | dict(name_lines)
            yield from zip(lines, repeat(" ".join(lines.values())))


def _filled_lines_below(text: bytes, offset: int) -> Iterator[tuple[int, str]]:
    for _ in range(_MOST_NAME_LINES):
        if not (offset := text.find(b"\n", offset) + 1):
            return
        if words := _line_at(text, offset):
            yield offset, words


def _is_division_name(line: tuple[int, str]) -> bool:
    words = unicodedata.normalize("NFC", line[1])
    return words.isupper() and not (_DIVISION.fullmatch(words) or _ARTICLE.match(words))


def _part_at(text: bytes, offset: int, line: str) -> Part | None:
    if line.startswith("=="):
        return Part.HEADING if line.endswith("==") and len(line) <= _LONGEST_HEADING else None
    if article := _ARTICLE.match(unicodedata.normalize("NFC", line[:40])):
        word = article["word"]
        may_be_name = word is None or (word[0].isupper() and word not in _CITED_LAW)
        if article["name"] or (may_be_name and not _is_cited(text, offset)):
            return Part.ARTICLE
    return None


def _is_cited(text: bytes, offset: int) -> bool:
    """Whether the line before leads on into the one at `offset`, which is then a citation."""
    lead = text[max(offset - 30, 0) : offset].decode(errors="ignore")
    return bool(_LEADS_TO_A_CITATION.search(unicodedata.normalize("NFC", lead)))


def _line_at(text: bytes, offset: int) -> str:
    stop = offset + 6 * _LONGEST_HEADING  # bytes enough for that many letters
    end = text.find(b"\n", offset, stop)
    return text[offset : stop if end < 0 else end].decode(errors="ignore").strip()


def _shortened(line: str) -> str:
    heading = " ".join(line.split()).strip("= ")
    if len(heading) > _LONGEST_HEADING:
        return heading[:_LONGEST_HEADING].rpartition(" ")[0] + "…"
    return heading
