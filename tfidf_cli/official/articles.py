"""Where an article of a law is in a document, and a clause in that article."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.offsets import lowered
from tfidf_cli.document import HEADINGS, Document, Mark, Part

ROMAN = [
    "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
    for number in range(40)
]
_ENDS_AN_ARTICLE = (Part.HEADING, Part.ARTICLE, Part.MEMBER, Part.MARGIN)
_SAYS_SOMETHING = re.compile(r"\n\s*\S|[.;]\s*$")  # unlike a line in a table of contents
_PAGE_NUMBER = re.compile(r"(?:\.{3}|…|[^\W\d] )\s*\d{1,3}$")


class Section(NamedTuple):
    text: bytes
    offset: int
    line: int
    clause_start: int | None  # in `text`, if a clause was asked for and it has that one


def articles_in(
    document: Document, read: Callable[[int, int | None], bytes], article: Article
) -> Iterator[Section]:
    """Yield a document's sections that have an article's number, the likeliest first."""
    ends = [mark.offset for mark in document.outline if mark.part in _ENDS_AN_ARTICLE]
    for rank, heading in enumerate(find_articles(document, article.number)):
        following = bisect_right(ends, heading.offset)
        section = read(heading.offset, ends[following] if following < len(ends) else None)
        clause = article.clause and re.search(
            rb"(?m)^[ \t\f]*%b[.)]\s" % article.clause.encode(), section
        )
        if rank == 0 or _SAYS_SOMETHING.search(section.decode()):
            yield Section(section, heading.offset, heading.line, clause.start() if clause else None)


def find_articles(document: Document, number: str) -> list[Mark]:
    """The headings of the articles with a number, first those that have a body.

    A decision and the rules that it issues each count from 1. A line in a table of contents ends
    in a page number.
    """
    numerals = "|".join(article_numerals(number))
    heading = re.compile(rf"[dđð]i[eêềèế]u\s*(?:{numerals})\b(?!\.\d)")
    heads = [mark for mark in document.outline if mark.part in HEADINGS]
    if document.is_record:
        heads.insert(0, Mark(Part.ARTICLE, 1, document.title))
    lengths = {}
    for mark, following in pairwise([*heads, None]):
        label = str(mark and mark.label)
        if mark and heading.match(lowered(label[:20])):
            lines = following.line - mark.line if following else np.inf
            if not _PAGE_NUMBER.search(label) or 2 < lines < np.inf:
                lengths[mark] = min(lines, 3)
    return sorted(lengths, key=lambda mark: -lengths[mark])


def article_numerals(number: str) -> list[str]:
    """The spellings of an article's number. Contracts write `Điều 05` and `Điều V`."""
    roman = [ROMAN[int(number)]] if number.isdigit() and 0 < int(number) < len(ROMAN) else []
    return list(dict.fromkeys([number, number.zfill(2), *roman]))


class Article(NamedTuple):
    """A place in a law, such as `khoản 2 điều 35`."""

    number: str
    clause: str | None
