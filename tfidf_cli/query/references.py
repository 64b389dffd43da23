"""What a query names: a document by its number or its file's name, or an article of a law."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Ints, among
from tfidf_cli.document import Document, Kind, Mark, Part
from tfidf_cli.query.clauses import OWN_NUMBER, Article, Expansion, Query, Reading
from tfidf_cli.query.dictionary import Dictionary, united
from tfidf_cli.query.families import MIXED_OPENING, MIXED_PAIRS, MIXED_TITLE
from tfidf_cli.query.folded import FoldedText
from tfidf_cli.query.thesaurus import KEPT
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spans import lowered
from tfidf_cli.text.spelling import fold, normalize

_WEIGHT = 25.0  # enough to pass any document that only mentions the thing
_LONGEST_NAME = 30  # syllables
_KINDS = {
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
    "bộ luật": "luật",
    "luật": "luật",
}
_KIND_OF = {fold(word): kind for kind, short in _KINDS.items() for word in (kind, short)}
_KIND_OF["bo luat"] = "luật"
# `nghị định số 30/2020/NĐ-CP`, `nd30`, `30/2020/NĐ-CP`, or a file's `30_2020_ND-CP`.
_NUMBER = (
    rf"(?<![\w/])(?:(?P<kind>{'|'.join(sorted(_KIND_OF, key=len, reverse=True))})[ .-]?)?"
    r"(?:so:? ?)?(?P<number>\d{1,5})(?:GAP(?P<year>(?:19|20)\d\d))?"
    r"(?:GAP(?P<code>[a-z]+\d*)(?:-[a-z]\w*)*)?(?!\w|[.,/]\d)"
)
_TYPED_NUMBER = re.compile(
    _NUMBER.replace("GAP(?P<year>", "(?:[/-]| nam )(?P<year>").replace("GAP", "/")
)
_NUMBER_IN_NAME = re.compile(_NUMBER.replace("GAP", "[/ .-]"))
_ARTICLE = re.compile(
    r"\b(?:khoan (?P<clause>\d+),? (?:cua )?)?dieu ?(?P<number>\d+[a-z]?)\b(?![.,]\d)"
    r"(?:,? khoan (?P<later_clause>\d+))?"
)
_PAGE_NUMBER = re.compile(r"(?:\.{3}|…|[^\W\d] )\s*\d{1,3}$")


class _Number(NamedTuple):
    kind: str | None
    number: int
    year: str | None

    @staticmethod
    def of(found: re.Match[str]) -> "_Number":
        kind = _KIND_OF.get(found["kind"] or found["code"] or "")
        return _Number(kind, int(found["number"]), found["year"])

    def names(self, own: "_Number") -> bool:
        """A file's name may leave out its kind or its year, but not both."""
        both = [(a, b) for a, b in ((self.kind, own.kind), (self.year, own.year)) if a and b]
        return self.number == own.number and bool(both) and all(a == b for a, b in both)


def _numbers_in(text: FoldedText) -> Iterator[tuple[re.Match[str], _Number]]:
    for found in _TYPED_NUMBER.finditer(text.folded):
        number = _Number.of(found)
        is_month = text.folded[: found.start()].endswith("thang ")
        is_year = not number.year and len(found["number"]) == 4 and found["number"][0] in "12"
        if (number.kind or number.year) and not is_month and (found["code"] or not is_year):
            yield found, number


def number_citations(text: FoldedText) -> Iterator[Reading]:
    """The ways in which other documents cite a number that was typed with its kind."""
    for found, (kind, number, year) in _numbers_in(text):
        if kind and found["kind"]:
            short = _KINDS[kind]
            leads = [f"{kind} ", f"{kind} số ", f"{short} ", short, f"{fold(short)} ", fold(short)]
            endings = {f"{own}/{year}" if year else own for own in (str(number), f"{number:02}")}
            forms = [lead + ending for lead in dict.fromkeys(leads) for ending in sorted(endings)]
            start, stop = text.places(found)
            if found["code"]:
                stop -= len(SYLLABLE.findall(text.folded[found.start("code") : found.end()]))
            yield Reading(start, stop, forms, "document number", KEPT)


def find_article(document: Document, number: str) -> Mark | None:
    """The heading of an article. Its line in a table of contents ends in a page number."""
    heads = [mark for mark in document.outline if mark.part in (Part.ARTICLE, Part.HEADING)]
    if document.kind is Kind.RECORD:
        heads = [Mark(Part.ARTICLE, 1, document.title)]
    lengths = {}
    for mark, following in pairwise([*heads, None]):
        label = str(mark and mark.label)
        if mark and number in label and _starts_article(label, number):
            lines = following.line - mark.line if following else np.inf
            if not _PAGE_NUMBER.search(label) or 2 < lines < np.inf:
                lengths[mark] = min(lines, 3)
    return max(lengths, key=lengths.__getitem__, default=None)  # the first that has a body


def _starts_article(label: str, number: str) -> bool:
    return bool(re.match(rf"dieu\s*{number}\b", fold(lowered(label[:20]))))


class Resolver:
    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary, self._snapshot = dictionary, dictionary.snapshot

    def by_citation(self, query: Query, text: FoldedText) -> Query:
        """With its numbered documents, and the article that it asks for."""
        references, numbered = list(query.references), [np.empty(0, np.intp)]
        for found, number in _numbers_in(text):
            numbered.append(self._numbered(number))
            references += _reference(query, text.places(found), OWN_NUMBER, numbered[-1])
        cited = _ARTICLE.search(text.folded)
        if not cited:
            return query._replace(references=references)

        article = Article(cited["number"], cited["clause"] or cited["later_clause"])
        mentions = self._dictionary.lists(MIXED_PAIRS, [f"điều {article.number}"])
        numbers = united(list(mentions.values()))[0]
        headers = self._snapshot.headers(numbers)
        has_it = np.array([bool(find_article(own, article.number)) for own in headers], bool)
        wordings = _wordings(query)
        is_named = among(numbers, np.concatenate(numbered))
        is_named |= np.array([_is_named(own, wordings) for own in headers], bool)
        places = text.places(cited)
        references += _reference(query, places, "its heading", numbers[has_it])
        references += _reference(query, places, "in the law named", numbers[has_it & is_named])
        return query._replace(references=references, article=article)

    def by_name(self, queries: Sequence[Query]) -> list[Query]:
        """With the files whose name or title is the whole query."""
        needs = [
            [fold(pair) for pair in query.terms.pairs()]
            if len(query.terms.syllables) <= _LONGEST_NAME
            else []
            for query in queries
        ]
        known = self._dictionary.counts(MIXED_TITLE, (pair for own in needs for pair in own))
        resolved = []
        for query, pairs in zip(queries, needs, strict=True):
            syllables = query.terms.syllables
            if pairs and all(map(known.__getitem__, pairs)):
                lists = self._dictionary.lists(MIXED_TITLE, [min(pairs, key=known.__getitem__)])
            elif 0 < len(syllables) <= 2 and not pairs:
                lists = self._dictionary.lists(MIXED_OPENING, syllables[:1])
            else:
                lists = {}
            for numbers, _ in lists.values():
                headers = self._snapshot.headers(numbers)
                is_name = np.array([_has_name(own, syllables) for own in headers])
                is_part = np.array([_is_in_name(own, syllables) for own in headers]) & ~is_name
                whole = 0, len(syllables)
                found = _reference(query, whole, "its name", numbers[is_name])
                found += _reference(query, whole, "in its name", numbers[is_part], len(syllables))
                query = query._replace(references=[*query.references, *found])
            resolved.append(query)
        return resolved

    def _numbered(self, number: _Number) -> Ints:
        spellings = {f"{number.number:0{width}}" for width in (1, 2, 3)}
        joined = {fold(_KINDS[number.kind]) + own for own in spellings} if number.kind else set()
        lists = self._dictionary.lists(MIXED_OPENING, spellings | joined)
        numbers = united(list(lists.values()))[0]
        headers = self._snapshot.headers(numbers)
        return numbers[[any(map(number.names, _own_numbers(own))) for own in headers]]


def _reference(
    query: Query, run: tuple[int, int], reason: str, documents: Ints, weight: float = _WEIGHT
) -> list[Expansion]:
    if not len(documents):
        return []
    term = f"{lowered(query.written(*run))} ({reason})"
    reading = Reading(*run, (), reason, 1.0)
    return [Expansion(term, reading, weight, documents, np.ones(len(documents), np.intp))]


def _names(document: Document) -> list[str]:
    """Its own title, its file's name, and that name with CamelCase taken apart."""
    own = [document.title.partition(" › ")[0], *document.file_names]
    return list(map(lowered, own))


def _own_numbers(document: Document) -> list[_Number]:
    """The number that its title starts with, or else its file's name."""
    starts = filter(None, (_NUMBER_IN_NAME.match(fold(name)) for name in _names(document)))
    return list(map(_Number.of, starts))[:1]


def _has_name(document: Document, syllables: list[str]) -> bool:
    if document.kind is Kind.RECORD:
        return False
    file_name = lowered(document.id.rpartition("/")[2])
    for name in [*_names(document), file_name]:
        own = SYLLABLE.findall(name)
        if len(own) == len(syllables) and all(map(_is_alike, own, syllables)):
            return True
    return False


def _is_in_name(document: Document, syllables: list[str]) -> bool:
    """Whether several syllables stand in a row in its file's name."""
    names = (SYLLABLE.findall(lowered(name)) for name in document.file_names)
    return len(syllables) > 1 and any(
        all(map(_is_alike, own[start:], syllables))
        for own in names
        for start in range(len(own) - len(syllables) + 1)
    )


def _is_alike(first: str, second: str) -> bool:
    """Equal but for accents that one of them lacks."""
    if fold(first) != fold(second):
        return False
    return first.isascii() or second.isascii() or normalize(first) == second


def _wordings(query: Query) -> list[str]:
    """The query without accents or spaces: as typed, and with each other form of its words."""
    syllables = query.terms.syllables
    variants = [syllables] + [
        [*syllables[:start], form, *syllables[stop:]]
        for _, (start, stop, forms, _, _), *_ in query.expansions
        for form in forms
    ]
    return [_squeezed(" ".join(variant)) for variant in variants]


def _is_named(document: Document, wordings: list[str]) -> bool:
    """People leave out a law's number and year, and the `bộ` of `bộ luật`."""
    names = (_squeezed(re.sub(r"^bộ |\S*\d\S*|\bnăm\b", "", name)) for name in _names(document))
    return any(len(name) > 5 and name in wording for name in names for wording in wordings)


def _squeezed(text: str) -> str:
    return "".join(SYLLABLE.findall(fold(text)))
