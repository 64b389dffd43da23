"""The text of one article of a law."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tfidf_cli.document import Document, Part
from tfidf_cli.query.clauses import Article

_ENDS_AN_ARTICLE = (Part.HEADING, Part.ARTICLE, Part.MEMBER, Part.MARGIN)


class Section(NamedTuple):
    text: bytes
    offset: int
    line: int
    clause_start: int  # in `text`; 0 if no clause was asked for, or it has none of that number


def article_in(
    document: Document, read: Callable[[int, int | None], bytes], article: Article
) -> Section | None:
    from tfidf_cli.query.citations import find_article

    heading = find_article(document, article.number)
    if not heading:
        return None
    ends = (
        m.offset
        for m in document.outline
        if m.part in _ENDS_AN_ARTICLE and m.offset > heading.offset
    )
    section = read(heading.offset, next(ends, None))
    clause = article.clause and re.search(
        rb"(?m)^[ \t\f]*%b[.)]\s" % article.clause.encode(), section
    )
    return Section(section, heading.offset, heading.line, clause.start() if clause else 0)
