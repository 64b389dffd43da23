"""What surrounds a document's body: a letterhead, a signature block, contents and page furniture.

A copy may lack one of these. So each rule takes only lines that plainly are such a thing.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise

from tfidf_cli.analysis import dates
from tfidf_cli.analysis.copy_wording import wording_of
from tfidf_cli.document import PAGE_BREAK
from tfidf_cli.official.letterhead import cells_of, plain

type Frame = defaultdict[str, list[str]]  # the lines of each of its pieces

_TOP_CELLS, _BOTTOM_CELLS, _PAGE_EDGE = 16, 40, 2
_LONGEST_FRAME_LINE, _LONGEST_OPENING = 160, 80  # characters
_FEWEST_ENTRIES = 3  # of a table of contents that has no heading

# These match `plain` text.
_MOTTO = re.compile(
    r"cong hoa xa hoi chu nghia|doc lap\W+tu do\W+hanh phuc|dang cong san viet nam$"
)
_NUMBER = re.compile(
    r"(?:[a-z]+ ){0,2}so ?:?[\s.…]*+(?:\d*\s*+/\S*+(?: (?=[/-])\S++|(?<=[/-]) \S++)*+|(?<=: )\d+)"
)
_DATELINE = re.compile(rf"(?:[a-z. ]{{2,30}}, ?)?{dates.TO_FILL_IN}\W*$")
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
_RECIPIENTS = re.compile("noi nhan")
_PAGE_NUMBER = re.compile(r"\W*(?:trang|page|tr\.) ?\d+(?: ?(?:/|of|tren) ?\d+)?\W*|- ?\d+ ?-")
_PAGE_IN_LINE = re.compile(r"(?i)\b(?:trang|page|tr\.) ?\d+(?: ?(?:/|of|trên) ?\d+)?")
_CONTENTS = re.compile(r"\W*(?:muc luc|(?:table of )?contents)\W*")

_LEADER = " \t.…_|"  # between an entry and its page


def pages_of(text: str) -> tuple[list[list[str]], list[str]]:
    """The non-blank lines of each page, and the page-number lines, which also end a page."""
    pages, numbers = [], []
    for page in unicodedata.normalize("NFC", text).split(PAGE_BREAK):
        pages.append(list[str]())
        for line in map(str.strip, page.splitlines()):
            if len(line) < 25 and _PAGE_NUMBER.fullmatch(line.lower()):
                pages.append([])
                numbers.append(line)
            elif line:
                pages[-1].append(line)
    return list(filter(None, pages)), numbers


def without_page_number(line: str) -> str:
    return "" if line.strip("- ").isdigit() else _PAGE_IN_LINE.sub("", line)


def without_running_lines(pages: list[list[str]], spared: int) -> tuple[list[str], list[str]]:
    """Split lines into the body and the running headers and footers.

    A running line is at the edge of most pages, and differs only in the page's number.
    The top of the first `spared` pages is left alone.
    """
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
        for page, at_edges in zip(pages, edges, strict=True)
        for line in {*at_edges.values(), *(page[at] for at in at_edges)}
    )
    running = {line for line, count in seen.items() if count >= max(2, len(pages) // 2)} | {"#"}
    kept, taken = [], []
    for place, (page, at_edges) in enumerate(zip(pages, edges, strict=True)):
        for at, line in enumerate(page):
            is_spared = place < spared and at < _PAGE_EDGE and len(pages) > 1
            if at in at_edges and not is_spared and not running.isdisjoint([line, at_edges[at]]):
                taken.append(line)
            else:
                kept.append(line)
    return kept, taken


def letterhead(cells: list[str]) -> tuple[int, Frame]:
    """How many cells at the top are a letterhead, and its issuer, number, motto and date."""
    cells, frame = cells[:_TOP_CELLS], defaultdict[str, list[str]](list)
    motto = max((at for at, cell in enumerate(cells) if _opens_with(_MOTTO, "cd", cell)), default=0)
    for at, whole in enumerate(cells):
        pieces: list[tuple[str, str]] = []
        for cell in cells_of(whole[: 4 * _LONGEST_FRAME_LINE]):
            words = plain(cell).strip("-_*— ")
            has_issuer = "issuer" in frame or any(name == "issuer" for name, _ in pieces)
            if max(len(words), len(whole) // 4) >= _LONGEST_FRAME_LINE:
                return at, frame
            if _NUMBER.fullmatch(words):
                pieces.append(("number", cell))
            elif _dateline(words) and (has_issuer or motto or "," in words):
                pieces.append(("motto" if _MOTTO.match(words) else "date", cell))
            elif _MOTTO.search(words):
                pieces.append(("motto", cell))
            elif cell.isupper() and (at < motto or _ISSUER.match(words)):
                pieces.append(("issuer", cell))
            elif has_issuer and _CONTACT.match(words):
                pieces.append(("contact", cell))
            elif wording_of([cell]):
                return at, frame
        for name, cell in pieces:
            frame[name].append(cell)
    return len(cells), frame


def _opens_with(pattern: re.Pattern[str], initials: str, cell: str) -> bool:
    """Whether a cell starts with a match. A match's possible `initials` rule out most cells."""
    may_match = _plain_letter(cell[:1]) in initials
    return may_match and bool(pattern.match(plain(cell[:_LONGEST_OPENING])))


_plain_letter = lru_cache(maxsize=1 << 10)(plain)


def _dateline(words: str) -> re.Match[str] | None:
    """Match the line with the place and date, which may share a cell with the motto."""
    return _DATELINE.search(words) if _MOTTO.match(words) else _DATELINE.match(words)


def signature(cells: list[str]) -> tuple[int, Frame]:
    """How many last cells, from a job title on, are a signature; its signers and recipients."""
    cells = cells[-_BOTTOM_CELLS:]
    recipients = next(
        (at for at, cell in enumerate(cells) if _opens_with(_RECIPIENTS, "n", cell)), len(cells)
    )
    taken = 0
    for at in reversed(range(len(cells))):
        cell, words = cells[at], plain(cells[at])
        if len(cell) > 4 * _LONGEST_FRAME_LINE:
            break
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
    frame = defaultdict[str, list[str]](list)
    for at, cell in enumerate(cells[len(cells) - taken :], len(cells) - taken):
        is_listed = at == recipients or (at > recipients and plain(cell).startswith(("-", "luu")))
        frame["recipients" if is_listed else "signers"].append(re.sub("(?i)đã ký", "", cell))
    return taken, frame


def without_contents(lines: list[str]) -> tuple[list[str], list[str]]:
    """Split lines into the body and the table of contents.

    Its entries come again as headings. They have page numbers, or stand under `Mục lục`.
    """
    kept, taken, at, last_places = [], [], 0, dict[str, int]()
    while at < len(lines):
        has_heading = len(lines[at]) < 25 and bool(_CONTENTS.fullmatch(plain(lines[at])))
        size = 0
        if has_heading or all(line[-1:].isdigit() for line in lines[at : at + _FEWEST_ENTRIES]):
            last_places = last_places or _last_places(lines)
            size = _entries(lines, at + has_heading, last_places)
        if size >= (1 if has_heading else _FEWEST_ENTRIES):
            taken += lines[at : at + has_heading + size]
            at += has_heading + size
        else:
            kept.append(lines[at])
            at += 1
    return kept, taken


def _last_places(lines: list[str]) -> dict[str, int]:
    """The last line that has each wording, alone or with the next as a wrapped heading does."""
    words = [wording_of([line]) for line in lines]
    wrapped = {first + second: at for at, (first, second) in enumerate(pairwise(words))}
    return wrapped | {wording: at for at, wording in enumerate(words)}


def _entries(lines: list[str], start: int, last_places: dict[str, int]) -> int:
    """How many lines from `start` on are entries. They end before the headings that they name."""
    at, body_start = start, len(lines)
    while at < body_start:
        without_page = lines[at].rstrip("0123456789")
        entry = without_page if without_page.endswith(tuple(_LEADER)) else lines[at]
        wordings = [wording_of([line]) for line in (lines[at], entry.rstrip(_LEADER))]
        heading = max(last_places.get(words, 0) for words in wordings)
        if heading > at and not lines[at].isdigit():
            body_start = min(body_start, heading)
        elif at == start or not lines[at].isdigit():  # a page's number may have a cell of its own
            break
        at += 1
    return at - start
