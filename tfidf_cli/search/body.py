"""A document's own words, without what differs between copies of it.

That is layout, spelling, a letterhead, a signature block, a table of contents and running headers.
Each rule takes only lines that plainly are such things, since a wrong copy hides a document.
"""

import re
import unicodedata
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from xxhash import xxh3_128_intdigest

from tfidf_cli.document import Document, Part
from tfidf_cli.readers.content import PAGE_BREAK
from tfidf_cli.readers.official import cells_of, plain
from tfidf_cli.text.chunks import encode
from tfidf_cli.text.spelling import normalize_all

_TOP_CELLS, _BOTTOM_CELLS, _PAGE_EDGE = 16, 40, 2
_LONGEST_FRAME_LINE, _LONGEST_OPENING = 160, 80  # characters
_FEWEST_ENTRIES = 3  # of a table of contents that has no heading

# These match `plain` text.
_MOTTO = re.compile(
    r"cong hoa xa hoi chu nghia|doc lap\W+tu do\W+hanh phuc|dang cong san viet nam$"
)
_NUMBER = re.compile(r"(?:[a-z]+ ){0,2}so ?:? ?[\s.…]*(\d*\s*/\S*(?: ?[/-] ?\S+)*|(?<=: )\d+)")
_DAY = r"[\s.…]*(\d*)[\s.…]*"  # or the blank that is left for one
_DATELINE = re.compile(rf"(?:[a-z. ]{{2,30}}, ?)?ngay{_DAY}(?:thang|/){_DAY}(?:nam|/){_DAY}\W*$")
_ISSUER = re.compile(
    r"(?:quoc hoi|chinh phu|uy ban|ubnd|hoi dong|bo(?! luat)|so|cuc|tong cuc|phong|tap doan"
    r"|(?:tong )?cong ty|ngan hang|truong|dai hoc|benh vien|van phong|chi nhanh|trung tam)\b"
)
_CONTACT = re.compile(
    r"(?:dia chi|d/?c|tru so|dien thoai|s?dt|tel|fax|e-?mail|web\w*|mst|ma so thue)\W"
)
_SIGNER = re.compile(
    r"\W*(?:noi nhan|t/?m\b|k/?t\b|t/?l\b|tuq\b|q\.|(?:pho )?(?:tong )?(?:chu tich|giam doc"
    r"|thu tuong|bo truong|thu truong|hieu truong|truong phong|chanh van phong|ke toan truong)"
    r"|dai dien|(?:ben [ab]|nguoi (?:lap|ky|lam don|(?:su dung )?lao dong|dai dien))(?:$| [a-z(])"
    r"|da ky|ky\W+(?:ten|ghi|va|dong))"
)
_PAGE_NUMBER = re.compile(r"\W*(?:trang|page|tr\.) ?\d+(?: ?(?:/|of|tren) ?\d+)?\W*|- ?\d+ ?-")
_CONTENTS = re.compile(r"\W*(?:muc luc|(?:table of )?contents)\W*")

_ENTRY = re.compile(r"(.*?[^\s.…_|])(?:[\s.…_|]+(\d{1,4}))?", re.DOTALL)
# Separators inside a number and its sign count, and so do symbols such as `%` and `☒`.
_LAYOUT = re.compile(r"""[\ue000-\uf8ff◦\s.,;:!?'"“”‘’«»()\[\]…*•·●▪|#=~/\\_–—-]+""")
_IN_NUMBER, _MINUS = re.compile(r"(?<=\d)[.,/\s|]+(?=\d)"), re.compile(r"-(?<![\w-]-)(?=\d)")


class Body(NamedTuple):
    keys: set[int]  # copies share one
    facts: dict[str, object]  # copies agree on those that both have


def body_of(document: Document) -> Body:
    pages = _pages(document)
    keys, facts = set(), dict[str, object]()
    # A running header may repeat the title, and the first page may have only the title.
    for lines in dict.fromkeys(_without_running_lines(pages, spared) for spared in (0, 1)):
        placed = [
            (cell.strip(), at)
            for line in lines
            for at, cell in enumerate(line.split("|"))
            if cell.strip()
        ]
        cells = [cell for cell, _ in placed]
        top, facts = _letterhead(cells[:_TOP_CELLS])
        bottom = len(cells) - _signature(cells[top:][-_BOTTOM_CELLS:])
        inner = cells[top:bottom]
        # In a roster, the column that a mark stands in is all the difference.
        if columns := [column for _, column in placed[top:bottom] if column]:
            facts["columns"] = columns
        words = _words(_without_contents(inner)) or _words(cells) or document.body.decode()
        keys.add(xxh3_128_intdigest(encode(words)))
    return Body(keys, facts)


def _pages(document: Document) -> list[list[str]]:
    """The filled lines of each page. A line that is a page's number also ends a page."""
    margins = [mark.offset for mark in document.outline if mark.part is Part.MARGIN]
    is_one_file = all(mark.part is not Part.MEMBER for mark in document.outline)
    text = document.text[: margins[0]] if margins and is_one_file else document.body
    pages = []
    for page in unicodedata.normalize("NFC", text.decode()).split(PAGE_BREAK):
        pages.append(list[str]())
        for line in map(str.strip, page.splitlines()):
            if len(line) < 25 and _PAGE_NUMBER.fullmatch(line.lower()):
                pages.append([])
            elif line:
                pages[-1].append(line)
    return list(filter(None, pages))


def _without_running_lines(pages: list[list[str]], spared: int) -> tuple[str, ...]:
    """Those stand at the top or bottom of most pages, and differ only in the page's number."""
    edges = [
        {
            at: re.sub(rf"(?<![\d.,]){number}(?![\d.,])", "#", page[at], count=1)
            for at in range(len(page))
            if not _PAGE_EDGE <= at < len(page) - _PAGE_EDGE
        }
        for number, page in enumerate(pages, 1)
    ]
    # A header that cites `30/2020` looks different on page 30, so the line itself counts too.
    seen = Counter(
        line
        for page, own in zip(pages, edges, strict=True)
        for line in {*own.values(), *(page[at] for at in own)}
    )
    running = {line for line, count in seen.items() if count >= max(2, len(pages) // 2)} | {"#"}
    return tuple(
        line
        for place, (page, own) in enumerate(zip(pages, edges, strict=True))
        for at, line in enumerate(page)
        if at not in own
        or running.isdisjoint([line, own[at]])
        or (place < spared and at < _PAGE_EDGE and len(pages) > 1)
    )


def _letterhead(cells: list[str]) -> tuple[int, dict[str, object]]:
    """How many cells at the top it takes, and the number and date in them."""
    motto = max((at for at, cell in enumerate(cells) if _MOTTO.match(_opening(cell))), default=0)
    facts, has_issuer = dict[str, object](), False
    for at, whole in enumerate(cells):
        for cell in cells_of(whole):
            words = plain(cell).strip("-_*— ")
            if len(words) > _LONGEST_FRAME_LINE:
                return at, facts
            if number := _NUMBER.fullmatch(words):
                facts |= {"number": "".join(number[1].split())} if number[1][0].isdigit() else {}
            elif (date := _dateline(words)) and (has_issuer or motto or "," in words):
                facts |= {"date": list(map(int, date.groups()))} if all(date.groups()) else {}
            elif cell.isupper() and (at < motto or _ISSUER.match(words)):
                has_issuer = True
            elif _words([cell]) and not (
                _MOTTO.search(words) or (has_issuer and _CONTACT.match(words))
            ):
                return at, facts
    return len(cells), facts


def _opening(cell: str) -> str:
    return plain(cell[:_LONGEST_OPENING])


def _dateline(words: str) -> re.Match[str] | None:
    """It may share a cell with the motto."""
    return _DATELINE.search(words) if _MOTTO.match(words) else _DATELINE.match(words)


def _signature(cells: list[str]) -> int:
    """How many cells at the end it takes: from a signer's title on, names and recipients."""
    recipients = next(
        (at for at, cell in enumerate(cells) if _opening(cell).startswith("noi nhan")), len(cells)
    )
    taken = 0
    for at in reversed(range(len(cells))):
        cell, words = cells[at], plain(cells[at])
        is_signer = bool(_SIGNER.match(words))
        rest = re.sub(r"(?i)\(.*?\)|đã ký", "", cell)
        is_name = not any(
            word[0].islower() or word[0].isdigit() for word in re.findall(r"\w+", rest)
        )
        is_recipient = at == recipients or (at > recipients and words.startswith(("-", "luu")))
        if is_recipient or (is_signer and is_name) or (taken and _DATELINE.match(words)):
            taken = len(cells) - at
        elif not is_name or (":" in cell and not is_signer):
            break
    return taken


def _without_contents(lines: list[str]) -> list[str]:
    """Its entries come again as headings. They have page numbers, or stand under `Mục lục`."""
    kept, at, last_places = [], 0, dict[str, int]()
    while at < len(lines):
        has_heading = len(lines[at]) < 25 and bool(_CONTENTS.fullmatch(plain(lines[at])))
        size = 0
        if has_heading or all(line[-1:].isdigit() for line in lines[at : at + _FEWEST_ENTRIES]):
            last_places = last_places or _last_places(lines)
            size = _entries(lines, at + has_heading, last_places)
        if size >= (1 if has_heading else _FEWEST_ENTRIES):
            at += has_heading + size
        else:
            kept.append(lines[at])
            at += 1
    return kept


def _last_places(lines: list[str]) -> dict[str, int]:
    """Where some words last fill a line, or two as a wrapped heading does."""
    words = [_words([line]) for line in lines]
    wrapped = {first + second: at for at, (first, second) in enumerate(pairwise(words))}
    return wrapped | {own: at for at, own in enumerate(words)}


def _entries(lines: list[str], start: int, last_places: dict[str, int]) -> int:
    """How many lines from `start` on are entries. They end before the headings that they name."""
    at, body_start = start, len(lines)
    while at < body_start:
        entry = _ENTRY.fullmatch(lines[at])
        wordings = [_words([own]) for own in (lines[at], entry[1] if entry else "")]
        heading = max(last_places.get(words, 0) for words in wordings)
        if heading > at and not lines[at].isdigit():
            body_start = min(body_start, heading)
        elif at == start or not lines[at].isdigit():  # a page's number may have a cell of its own
            break
        at += 1
    return at - start


def _words(lines: list[str]) -> str:
    """Their letters and digits, in the standard spelling and in lower case."""
    chunks = " ".join(lines).lower().split()
    distinct = list(dict.fromkeys(chunks))
    spelled = dict(zip(distinct, normalize_all(distinct), strict=True))
    text = " ".join(map(spelled.__getitem__, chunks))
    return _LAYOUT.sub("", _IN_NUMBER.sub("\0", _MINUS.sub("−", text)))
