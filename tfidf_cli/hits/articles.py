"""The text of an article of a law."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tfidf_cli.document import Document, Part
from tfidf_cli.query.clauses import Article

_ENDS_AN_ARTICLE = (Part.HEADING, Part.ARTICLE, Part.MEMBER, Part.MARGIN)
_SAYS_SOMETHING = re.compile(r"\n\s*\S|[.;]\s*$")  # unlike a line in a table of contents


class Section(NamedTuple):
    text: bytes
    offset: int
    line: int
    clause_start: int  # in `text`; 0 if no clause was asked for, or it has none of that number


def articles_in(
    document: Document, read: Callable[[int, int | None], bytes], article: Article
) -> Iterator[Section]:
    """Those with its number, the likeliest first."""
    from tfidf_cli.query.citations import find_articles

    ends = [mark.offset for mark in document.outline if mark.part in _ENDS_AN_ARTICLE]
    for rank, heading in enumerate(find_articles(document, article.number)):
        following = bisect_right(ends, heading.offset)
        section = read(heading.offset, ends[following] if following < len(ends) else None)
        clause = article.clause and re.search(
            rb"(?m)^[ \t\f]*%b[.)]\s" % article.clause.encode(), section
        )
        if rank == 0 or _SAYS_SOMETHING.search(section.decode()):
            yield Section(section, heading.offset, heading.line, clause.start() if clause else 0)
