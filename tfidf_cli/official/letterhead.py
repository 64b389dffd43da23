"""The kind, number, date and subject in the heading of an official document.

Its layout is fixed by decree: the issuer and the number beside the national motto and the date,
and below them the kind in capitals and the subject. A letter has no kind, but a `V/v` line.
"""

import re
import unicodedata
from typing import NamedTuple

from tfidf_cli.analysis import dates

_KINDS = (
    "Bộ luật, Luật, Hiến pháp, Pháp lệnh, Lệnh, Nghị quyết liên tịch, Nghị quyết, Nghị định, "
    "Quyết định, Chỉ thị, Thông tư liên tịch, Thông tư, Thông báo, Công điện, Kế hoạch, Báo cáo, "
    "Tờ trình, Hướng dẫn, Biên bản, Kết luận, Quy chế, Quy định, Chương trình, Phương án, Đề án, "
    "Giấy mời, Văn bản hợp nhất, Công văn"
).split(", ")
_LETTER = "Công văn"
_LONGEST_SUBJECT = 250
_MOST_SUBJECT_LINES = 4
_CELL_END = re.compile(r"(?:^| )\|(?= |$)|\t| {4,}")
_MARKS = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """Lower case, without the accents that OCR gets wrong. Composed text keeps its length."""
    unmarked = _MARKS.sub("", unicodedata.normalize("NFD", text.lower()))
    return unmarked.replace("đ", "d").replace("ð", "d")


_KIND_OF = {plain(kind): kind for kind in _KINDS}
_KIND = re.compile(rf"({'|'.join(_KIND_OF)})\b")
_SLOGAN = re.compile(r"doc lap\W+tu do")  # the motto's second line, which is no topic's name
_MOTTO = re.compile(f"cong hoa xa hoi|{_SLOGAN.pattern}|dang cong san")
_NUMBER = re.compile(
    r"(?:^|(?<=luat )|(?<=quyet )|(?<=lenh ))so\b\s*[:.]?[\s.…]*"
    r"(\d+[a-z]?(?:\s*[/-]\s*[a-z\d&]+)*\s*[/-]\s*[a-z][a-z\d&]*(?:-[a-z\d]+)*)"
)
_BLANK_NUMBER = re.compile(r"so ?:[\s.…]*/")  # it is filled in by hand
_BLANK = re.compile(r"…|\.{3}")
_DATE = re.compile(rf"\b(?=ngay){dates.DAY_FIRST}\W*$")
_ABOUT = re.compile(r"\W*(?:v/[vw]?|v\.v|ve viec)(?!\w)[\s:.-]*")
# What follows the subject: the grounds, an addressee, an article, or the title of who signs.
_AFTER_SUBJECT = re.compile(
    r"\(?(?:can ?cu|kinh g[uo]i|chuong (?:i|1)\b|dieu 1\b|phan (?:i|thu)|i\.|1\.|thuc hien |theo "
    r"|kem theo|ban hanh kem|loi noi dau|quoc hoi ban|(?:thu tuong )?chinh phu$|bo truong"
    r"|chu tich|giam doc|hieu truong|(?:uy ban|hoi dong) nhan dan|thong doc|tong cuc truong"
    r"|hom nay|ha noi,)"
)


class Letterhead(NamedTuple):
    kind: str
    number: str | None
    date: str | None
    subject: str

    @property
    def title(self) -> str:
        return " ".join(filter(None, [self.kind, self.number, self.subject]))


def cells_of(line: str) -> list[str]:
    """Split a line into cells, and part an issuer from a number that follows in its cell."""
    cells = []
    for cell in _CELL_END.split(line):
        issuer, sign, number = cell.partition("Số:")
        cells += [issuer, sign + number] if issuer.isupper() and sign else [cell]
    return cells


def passed_on(ending: str) -> str | None:
    """The date that a law's last sentence says it was passed on. Its heading may have none."""
    found = re.search(r"thong qua (ngay \d+ thang \d+ nam \d+)", " ".join(plain(ending).split()))
    return _date(found[1]) if found else None


def has_motto(text: str) -> bool:
    return bool(_SLOGAN.search(plain(text)))


def is_letterhead(text: str) -> bool:
    return bool(_MOTTO.search(plain(text)) or _NUMBER.match(plain(text)) or _is_dateline(text))


def _is_dateline(text: str) -> bool:
    return text[:1].isupper() and bool(re.match(r"[\w. ]{2,25}, ?ngay\b", plain(text)))


def official_heading(lines: list[str]) -> Letterhead | None:
    """Read the letterhead from a document's first lines or cells, composed and stripped."""
    folded = list(map(plain, lines))
    number = date = None
    has_letterhead = False
    for at, (line, simple) in enumerate(zip(lines, folded, strict=True)):
        if len(line) != len(simple):
            continue
        if not number and (found := _NUMBER.search(simple)):
            number = re.sub(r"\s", "", line[found.start(1) : found.end(1)])
        has_letterhead |= bool(_MOTTO.search(simple) or _BLANK_NUMBER.match(simple))
        date = date or _date(simple)
        if not (number or has_letterhead):
            continue
        if (
            (kind := _KIND.match(simple))
            and not _NUMBER.search(simple)
            and _is_kind_line(line, kind.end())
        ):
            rest = re.sub(r"^(?i:của) .*|^[:.]", "", line[kind.end() :].strip())
            return Letterhead(_KIND_OF[kind[1]], number, date, _subject([rest, *lines[at + 1 :]]))
        if (about := _ABOUT.match(simple)) and _KIND_OF.keys().isdisjoint(folded[at : at + 8]):
            date = date or next(filter(None, map(_date, folded[at : at + 8])), None)
            subject = _subject([line[about.end() :], *lines[at + 1 :]])
            named = next((_KIND_OF[cell] for cell in folded[:at] if cell in _KIND_OF), _LETTER)
            return Letterhead(named, number, date, f"về việc {subject[:1].lower()}{subject[1:]}")
        if simple.startswith(("can cu", "kinh gui", "dieu 1")):
            break
    return None


def _is_kind_line(line: str, length: int) -> bool:
    rest = line[length:].strip(" :.")
    return (
        line[:length].isupper() or not rest or (rest.lower().startswith("của") and len(rest) < 60)
    )


def _date(line: str) -> str | None:
    """The date that ends a line, unless it is that of the document that a form came with."""
    period = (found := _DATE.search(line)) and "kem theo" not in line and dates.period_of(found)
    return str(period.start.date()) if period else None


def _subject(lines: list[str]) -> str:
    """Join the subject's lines, up to a rule, a formula, or a change of letter case."""
    taken: list[str] = []
    for line in lines[: 1 + 2 * _MOST_SUBJECT_LINES]:
        simple = plain(line)
        if not any(map(str.isalpha, line)) or (not taken and simple.startswith("cua ")):
            if taken and line:
                break
            continue
        is_new_sentence = bool(taken) and (
            line.isupper() != taken[0].isupper() or taken[-1].endswith(".")
        )
        if (
            (_AFTER_SUBJECT.match(simple) and (line[0].isupper() or not line[0].isalpha()))
            or is_letterhead(line)
            or is_new_sentence
        ):
            break
        if len(taken) == _MOST_SUBJECT_LINES or (
            taken and len(" ".join([*taken, line])) > _LONGEST_SUBJECT
        ):
            break
        taken.append(line)
    subject = _BLANK.split(" ".join(taken))[0].strip(" .,-_")
    if len(subject) > _LONGEST_SUBJECT:
        subject = subject[:_LONGEST_SUBJECT].rpartition(" ")[0] + "…"
    return subject.capitalize() if subject.isupper() else subject
