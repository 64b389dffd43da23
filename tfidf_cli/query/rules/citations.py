"""What a query cites: an official document by its number, or an article of a law."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import fold
from tfidf_cli.arrays import Flags, Ints, among, distinct
from tfidf_cli.document import Document
from tfidf_cli.official.articles import Article, article_numerals, articles_in, find_articles
from tfidf_cli.official.citations import (
    ARTICLE,
    LAW,
    NUMBER_IN_NAME,
    SHORT_KINDS,
    TYPED_NUMBER,
    YEAR,
    DocumentNumber,
)
from tfidf_cli.query.clauses import KEPT, Query, Reading, Reason
from tfidf_cli.query.families import MIXED_OPENING, MIXED_PAIRS, MIXED_TITLE
from tfidf_cli.query.rules.folded import FoldedText
from tfidf_cli.query.rules.names import (
    long_wordings,
    names_of,
    reference,
    short_names,
    squeezed_wordings,
)
from tfidf_cli.query.term_dictionary import Dictionary


def _numbers_in(text: FoldedText) -> Iterator[tuple[re.Match[str], DocumentNumber]]:
    for found in TYPED_NUMBER.finditer(text.folded):
        number = DocumentNumber.of(found)
        is_month = text.folded[: found.start()].endswith("thang ")
        is_year = not number.year and len(found["number"]) == 4 and found["number"][0] in "12"
        if (number.kind or number.year) and not is_month and (found["code"] or not is_year):
            yield found, number


def number_citations(text: FoldedText) -> Iterator[Reading]:
    """The ways in which other documents cite a number that was typed with its kind."""
    for found, (kind, number, year) in _numbers_in(text):
        if kind and found["kind"]:
            short = SHORT_KINDS[kind]
            leads = [f"{kind} ", f"{kind} số ", f"{short} ", short, f"{fold(short)} ", fold(short)]
            spellings = str(number), f"{number:02}"
            endings = {f"{digits}/{year}" if year else digits for digits in spellings}
            forms = [lead + ending for lead in dict.fromkeys(leads) for ending in sorted(endings)]
            start, stop = text.places(found)
            if found["code"]:
                stop -= len(SYLLABLE.findall(text.folded[found.start("code") : found.end()]))
            yield Reading(start, stop, forms, Reason.DOCUMENT_NUMBER, KEPT)


class CitationResolver:
    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary, self._snapshot = dictionary, dictionary.snapshot

    def by_citation(self, query: Query, text: FoldedText) -> Query:
        """Add to a query the documents that it cites by number, and the article it asks for."""
        references, numbered = list(query.references), [np.empty(0, np.intp)]
        numbered_as = cache(self._numbered)
        for found, number in _numbers_in(text):
            numbered.append(numbered_as(number))
            references += reference(query, text.places(found), Reason.ITS_NUMBER, numbered[-1])
        cited = ARTICLE.search(text.folded)
        if not cited or (cited["short"] and not re.search(r"đ\.?\d", text.spelled(cited))):
            return query._replace(references=references)

        lettered = cited["number"].replace("d", "đ")  # Điều 5đ follows Điều 5d
        numeral = lettered if lettered in text.spelled(cited) else cited["number"]
        article = Article(numeral, cited["clause"] or cited["later_clause"])
        pairs = [f"điều {numeral}" for numeral in article_numerals(article.number)]
        mentions = self._dictionary.holders(MIXED_PAIRS, pairs)
        # The later pieces of an article have its heading only in their titles.
        titled = self._dictionary.holders(MIXED_TITLE, pairs if article.clause else ())
        numbers = distinct(np.append(mentions, titled))
        headers = self._snapshot.headers(numbers)
        has_it = np.array([bool(find_articles(header, article.number)) for header in headers], bool)
        wordings, years = squeezed_wordings(query), set(YEAR.findall(text.folded))
        is_named = among(numbers, np.concatenate(numbered))
        is_named |= np.array([_is_named(header, wordings, years) for header in headers], bool)
        if subject := _subject(query, text):  # the same article of another law is no answer
            has_it &= is_named | self._may_be_about(numbers, headers, subject)
        has_clause = self._pieces_with_clause(numbers, headers, has_it, article)
        has_it &= has_clause | among(numbers, mentions)
        places = text.places(cited)
        references += reference(query, places, Reason.ITS_CLAUSE, numbers[has_clause])
        references += reference(query, places, Reason.ITS_HEADING, numbers[has_it])
        references += reference(query, places, Reason.IN_NAMED_LAW, numbers[has_it & is_named])
        if not self._snapshot.live[numbers[has_it]].any():
            return query._replace(references=references)
        return query._replace(references=references, article=article)

    def _pieces_with_clause(
        self, numbers: Ints, headers: list[Document], has_article: Flags, article: Article
    ) -> Flags:
        """Flag the pieces that have the clause, where `--passages` has split a long article."""
        has_clause = np.zeros(len(numbers), bool)
        if article.clause:
            pieces = [at for at in has_article.nonzero()[0] if headers[at].place]
            for at, text in zip(pieces, self._snapshot.texts(numbers[pieces]), strict=True):
                sections = articles_in(headers[at], text.read, article)
                has_clause[at] = any(section.clause_start is not None for section in sections)
        return has_clause

    def _may_be_about(self, numbers: Ints, headers: list[Document], subject: list[str]) -> Flags:
        """Flag files that open with a law's `subject`, and records, which name no law."""
        opens_so = [among(numbers, self._dictionary.holders(MIXED_OPENING, [s])) for s in subject]
        is_record = np.array([header.is_record for header in headers], bool)
        may_be: Flags = is_record | np.all(opens_so, axis=0)
        return may_be

    def _numbered(self, number: DocumentNumber) -> Ints:
        spellings = {f"{number.number:0{width}}" for width in (1, 2, 3)}
        short = fold(SHORT_KINDS[number.kind]) if number.kind else ""
        joined = {short + digits for digits in spellings}
        numbers = self._dictionary.holders(MIXED_OPENING, spellings | joined)
        headers = self._snapshot.headers(numbers)
        return numbers[[any(map(number.names, _numbers_of(header))) for header in headers]]


def _subject(query: Query, text: FoldedText) -> list[str]:
    """What the law that a query names must open with: its number, or the start of its name."""
    if numbers := [found["number"] for found, _ in _numbers_in(text) if found["kind"]]:
        return numbers[:1]
    laws = filter(None, (LAW.search(fold(wording)) for wording in long_wordings(query)))
    return next((law[1].split() for law in laws), [])


def _numbers_of(document: Document) -> list[DocumentNumber]:
    """The number that a document's title starts with, or else its file's name, if any."""
    starts = filter(None, (NUMBER_IN_NAME.match(fold(name)) for name in names_of(document)))
    return list(map(DocumentNumber.of, starts))[:1]


def _is_named(document: Document, wordings: list[str], years: set[str]) -> bool:
    named_years = set(YEAR.findall(" ".join(names_of(document))))
    if years and named_years and years.isdisjoint(named_years):
        return False
    return any(name in wording for name in short_names(document) for wording in wordings)
