"""Choosing a document's title. If none can be trusted, the file's name serves."""

import re
import unicodedata

from tfidf_cli.document import Part
from tfidf_cli.official.letterhead import (
    cells_of,
    is_letterhead,
    official_heading,
    passed_on,
    plain,
)
from tfidf_cli.readers.content import PARAGRAPH_END, Content, utf8
from tfidf_cli.readers.encodings.detection import repair

_TOP_BYTES = 3000
_TOP_LINES = 40
_HEADING_WITHIN_LINES = 5
_LONGEST_TITLE = 300
_CONTAINED = (Part.MEMBER, Part.SHEET)
# What programs fill in by themselves, and headings that any document has. In `plain` form.
_SAYS_NOTHING = re.compile(
    r"microsoft \w+ - .*|.*\.(docx?|pdf|pptx?|xlsx?|html?|txt|indd|dvi|tex)|[\W\d]*"
    r"|\W*(untitled|anonymous|unknown( title)?|none|title|(word )?document|slide|book|sheet"
    r"|(powerpoint )?presentation|session|chapter|lecture|(table of )?contents|introduction|home"
    r"|outline|muc luc|noi dung( chinh)?|loi (noi dau|mo dau|cam on|cam doan)|mo dau|gioi thieu"
    r"|muc tieu|de bai|bai lam|chuong|phan|bai( tap| giang)?|cau( hoi)?|phu luc|mau so|de( so)?"
    r"|trang chu|bao cao|mon hoc)( document)?[\W\divx]*"
)
# The issuer that heads a cover page, and the first of a document's numbered sections.
_NOT_THE_WHOLE = re.compile(
    r"truong (dai hoc|dh|cao dang|thpt|thcs)|dai hoc|hoc vien|khoa |bo (mon|giao duc|giao thong)"
    r"|so giao duc|uy ban nhan dan|ubnd|(tong )?cong ty|ho (va )?ten|cau \d|dieu \d"
    r"|([ivx]+|[a-d]|\d+) ?[.)/-]|\d+\.\d"
)
_CHAPTER = re.compile(r"(chuong|phan|chapter|part) (1|i|mot|thu nhat)\b")


def with_title(content: Content, encoding: str | None) -> Content:
    top = content.text[:_TOP_BYTES]
    if not (content.title or content.claimed_title or content.marks or _may_be_official(top)):
        return content
    shown, claimed = (
        _tidy(repair(utf8(title), encoding).decode())
        for title in (content.title or "", content.claimed_title)
    )
    lines = top.decode(errors="ignore").replace(PARAGRAPH_END, "").split("\n")
    is_container = any(mark.part in _CONTAINED and mark.line == 1 for mark in content.marks[:1])
    cells = [_tidy(cell) for line in lines for cell in cells_of(line)]
    if not is_container and (heading := official_heading(list(filter(None, cells))[:_TOP_LINES])):
        date = heading.date
        if not date and heading.kind.lower().endswith("luật"):
            date = passed_on(content.text[-_TOP_BYTES // 3 :].decode(errors="ignore"))
        fields = {"kind": heading.kind, "number": heading.number, "date": date}
        known = {name: value for name, value in fields.items() if value}
        is_telling = heading.number or heading.subject
        return content._replace(title=heading.title if is_telling else "", fields=known)

    if not _SAYS_NOTHING.fullmatch(plain(shown)):
        return content._replace(title=shown)
    candidates = [claimed] if _is_borne_out(claimed, lines) else []
    candidates += [] if is_container or content.title is None else _top_heading(content, lines)
    return content._replace(title=next(filter(_is_telling, candidates), ""))


def _may_be_official(top: bytes) -> bool:
    """A cheap test of whether a text opens like an official document."""
    text = unicodedata.normalize("NFC", top[:1000].decode(errors="ignore")).lower()
    return any(sign in text for sign in ("số:", "số :", "\nsố ", "hạnh phúc", "sản việt nam\n"))


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())[:_LONGEST_TITLE]


def _is_telling(title: str) -> bool:
    simple = plain(title)
    return not (
        _SAYS_NOTHING.fullmatch(simple) or _NOT_THE_WHOLE.match(simple) or is_letterhead(title)
    )


def _is_borne_out(title: str, lines: list[str]) -> bool:
    """Whether a title is whole lines near the text's top. Programs cut titles short."""
    wanted = re.findall(r"\w+", title.lower())
    opening = "\n".join(
        " ".join(re.findall(r"\w+", _tidy(line).lower())) for line in lines[:_TOP_LINES]
    )
    return len(wanted) > 1 and bool(
        re.search("^" + r"\s+".join(wanted) + "$", opening, re.MULTILINE)
    )


def _top_heading(content: Content, lines: list[str]) -> list[str]:
    """The first heading, if little stands above it and it is on the first slide."""
    for mark in content.marks:
        if mark.line > len(lines) or (mark.part is Part.SLIDE and mark.label != 1):
            break
        if mark.part is Part.HEADING:
            above = sum(bool(line.strip()) for line in lines[: mark.line - 1])
            heading = _tidy(lines[mark.line - 1])
            # A deck is often one chapter, but a book only starts with one.
            is_chapter = content.marks[0].part is not Part.SLIDE and _CHAPTER.match(plain(heading))
            return [heading] if above < _HEADING_WITHIN_LINES and not is_chapter else []
    return []
