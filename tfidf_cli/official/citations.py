"""How official documents and their articles are cited. The patterns match folded text."""

import re
from typing import NamedTuple

from tfidf_cli.analysis.spelling import fold

SHORT_KINDS = {
    "nghị định": "nđ",
    "quyết định": "qđ",
    "thông tư liên tịch": "ttlt",
    "thông tư": "tt",
    "nghị quyết": "nq",
    "chỉ thị": "ct",
    "công văn": "cv",
    "thông báo": "tb",
    "kế hoạch": "kh",
    "hướng dẫn": "hd",
    "báo cáo": "bc",
    "luật": "luật",
}
_KIND_OF = {fold(word): kind for kind, short in SHORT_KINDS.items() for word in (kind, short)}
_KIND_OF["bo luat"] = "luật"
# `nghị định số 30/2020/NĐ-CP`, `nd30`, `30/2020/NĐ-CP`, or a file's `30_2020_ND-CP`.
_NUMBER = (
    rf"(?<![\w/])(?:(?P<kind>{'|'.join(sorted(_KIND_OF, key=len, reverse=True))})[ .-]?)?"
    r"(?:so:? ?)?(?P<number>\d{1,5})(?:GAP(?P<year>(?:19|20)\d\d))?"
    r"(?:GAP(?P<code>[a-z]+\d*)(?:-[a-z]\w*)*)?(?!\w|[.,/]\d)"
)
TYPED_NUMBER = re.compile(
    _NUMBER.replace("GAP(?P<year>", "(?:[/-]| nam )(?P<year>").replace("GAP", "/")
)
NUMBER_IN_NAME = re.compile(_NUMBER.replace("GAP", "[/ .-]"))
ARTICLE = re.compile(
    r"\b(?:(?:khoan |k\.?)(?P<clause>\d+),? (?:cua )?)?(?:dieu ?|(?P<short>d\.?))"
    r"0*(?P<number>\d{1,4}[a-z]?)(?:(?:,? khoan |\.)(?P<later_clause>\d\d?))?\b(?![.,]\d|\.\w+\.)"
)
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
LAW = re.compile(r"(?<!phap )(?<!ki )\bluat (?!nay\b)([a-z]+ [a-z]+)")


class DocumentNumber(NamedTuple):
    kind: str | None
    number: int
    year: str | None

    @staticmethod
    def of(found: re.Match[str]) -> DocumentNumber:
        kind = _KIND_OF.get(found["kind"] or found["code"] or "")
        return DocumentNumber(kind, int(found["number"]), found["year"])

    def names(self, other: DocumentNumber) -> bool:
        """Whether this number cites `other`, which may lack its kind or year, but not both."""
        both = [(a, b) for a, b in ((self.kind, other.kind), (self.year, other.year)) if a and b]
        return self.number == other.number and bool(both) and all(a == b for a, b in both)
