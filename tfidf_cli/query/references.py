"""What a query names: a document by its number or its file's name, or an article of a law."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, among
from tfidf_cli.document import HEADINGS, NAME_END, Document, Mark, Part
from tfidf_cli.query.clauses import DOCUMENT_NUMBER, OWN_NUMBER, Article, Expansion, Query, Reading
from tfidf_cli.query.dictionary import Dictionary, united
from tfidf_cli.query.families import MIXED_OPENING, MIXED_PAIRS, MIXED_TITLE
from tfidf_cli.query.folded import FoldedText
from tfidf_cli.query.thesaurus import KEPT
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spans import lowered
from tfidf_cli.text.spelling import fold, normalize, unaccent

_WEIGHT = 25.0  # enough to pass any document that only mentions the thing
_LONGEST_NAME = 30  # syllables
_MOST_WORDINGS = 20
_SHORTEST_NAME = 5  # letters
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
    r"\b(?:(?:khoan |k\.?)(?P<clause>\d+),? (?:cua )?)?(?:dieu ?|(?P<short>d\.?))"
    r"(?P<number>\d+[a-z]?)\b(?![.,]\d)"
    r"(?:,? khoan (?P<later_clause>\d+))?"
)
_LAW = re.compile(r"(?<!phap )(?<!ki )\bluat (?!nay\b)([a-z]+ [a-z]+)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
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
            yield Reading(start, stop, forms, DOCUMENT_NUMBER, KEPT)


def find_article(document: Document, number: str) -> Mark | None:
    """The heading of an article. Its line in a table of contents ends in a page number."""
    heads = [mark for mark in document.outline if mark.part in HEADINGS]
    if document.is_record:
        heads.insert(0, Mark(Part.ARTICLE, 1, document.title))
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
        numbered_as = cache(self._numbered)
        for found, number in _numbers_in(text):
            numbered.append(numbered_as(number))
            references += _reference(query, text.places(found), OWN_NUMBER, numbered[-1])
        cited = _ARTICLE.search(text.folded)
        if not cited or (cited["short"] and "đ" not in text.spelled(cited)):
            return query._replace(references=references)

        article = Article(cited["number"], cited["clause"] or cited["later_clause"])
        mentions = self._dictionary.lists(MIXED_PAIRS, [f"điều {article.number}"])
        numbers = united(list(mentions.values()))[0]
        headers = self._snapshot.headers(numbers)
        has_it = np.array([bool(find_article(own, article.number)) for own in headers], bool)
        wordings, years = _wordings(query), set(_YEAR.findall(text.folded))
        is_named = among(numbers, np.concatenate(numbered))
        is_named |= np.array([_is_named(own, wordings, years) for own in headers], bool)
        if law := _LAW.search(text.folded):  # the same article of another law is no answer
            has_it &= is_named | self._may_be_about(numbers, headers, law[1].split())
        places = text.places(cited)
        references += _reference(query, places, "its heading", numbers[has_it])
        references += _reference(query, places, "in the law named", numbers[has_it & is_named])
        if not has_it.any():
            return query._replace(references=references)
        return query._replace(references=references, article=article)

    def by_name(self, queries: Sequence[Query]) -> list[Query]:
        """With the files whose name or title is the whole query, or holds it."""
        clues = [_name_clues(query) for query in queries]
        pairs = (pair for own, _ in clues for group in own for pair in group)
        in_titles = self._dictionary.counts(MIXED_TITLE, pairs)
        in_openings = self._dictionary.counts(MIXED_OPENING, (own for _, own in clues if own))
        resolved = []
        for query, (groups, single) in zip(queries, clues, strict=True):
            rarest = (min(group, key=in_titles.__getitem__) for group in groups)
            lists = self._dictionary.lists(MIXED_TITLE, filter(in_titles.__getitem__, rarest))
            if single and in_openings[single]:
                lists |= self._dictionary.lists(MIXED_OPENING, [single])
            resolved.append(
                self._with_named(query, united(list(lists.values()))[0]) if lists else query
            )
        return resolved

    def _with_named(self, query: Query, numbers: Ints) -> Query:
        syllables, headers = query.terms.syllables, self._snapshot.headers(numbers)
        wordings = {
            wording.removeprefix("bo") if wording.startswith("boluat") else wording
            for wording in _wordings(query)
        }
        is_name = np.array([_has_name(own, syllables, wordings) for own in headers])
        is_part = np.array([_is_in_name(own, syllables) for own in headers]) & ~is_name
        whole = 0, len(syllables)
        found = _reference(query, whole, "its name", numbers[is_name])
        found += _reference(query, whole, "in its name", numbers[is_part], len(syllables))
        return query._replace(references=[*query.references, *found])

    def _may_be_about(self, numbers: Ints, headers: list[Document], subject: list[str]) -> Flags:
        """A record does not say which law it is from. A file may, in its opening words."""
        lists = self._dictionary.lists(MIXED_OPENING, subject)
        opens_so = [
            among(numbers, lists[own][0] if own in lists else numbers[:0]) for own in subject
        ]
        is_record = np.array([own.is_record for own in headers], bool)
        may_be: Flags = is_record | np.all(opens_so, axis=0)
        return may_be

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


def _name_clues(query: Query) -> tuple[list[list[str]], str]:
    """What a file that the query names has: every pair of one of some groups, or one syllable."""
    syllables = query.terms.syllables
    if not 0 < len(syllables) <= _LONGEST_NAME:
        return [], ""
    pairs = list(map(fold, query.terms.pairs()))
    # A law's title has its number after `luật`, so only its last pair is sure to be there.
    forms = [
        form for _, own, *_ in query.expansions if own.stop == len(syllables) for form in own.forms
    ]
    laws = [own.split() for own in (" ".join(syllables), *forms) if _LAW.search(fold(own))]
    groups = [pairs, *([fold(" ".join(law[-2:]))] for law in laws)]
    return list(filter(None, groups)), unaccent("".join(syllables) if pairs else syllables[0])


def _has_name(document: Document, syllables: list[str], wordings: set[str]) -> bool:
    if document.is_record:
        return False
    laws = (name for name in _short_names(document) if name.startswith("luat"))
    is_run_together = unaccent("".join(syllables)) == document.file_names[0].lower()
    if is_run_together or not wordings.isdisjoint(laws):
        return True
    file_name = lowered(document.id.rpartition("/")[2])
    for name in [*_names(document), file_name]:
        own = SYLLABLE.findall(name)
        if len(own) == len(syllables) and all(map(_is_alike, own, syllables)):
            return True
    return False


def _is_in_name(document: Document, syllables: list[str]) -> bool:
    """Whether several syllables stand in a row in the name of its file or of a folder."""
    names = (SYLLABLE.findall(lowered(name)) for name in document.name.split(NAME_END))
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
    """The query without accents or spaces: as typed, and with the long forms of its words."""
    syllables = query.terms.syllables
    variants = (
        [*syllables[:start], form, *syllables[stop:]]
        for _, (start, stop, forms, _, _), *_ in query.expansions
        for form in forms
        if " " in form and form.replace(" ", "").isalpha()
    )
    return [_squeezed(" ".join(own)) for own in (syllables, *islice(variants, _MOST_WORDINGS))]


def _is_named(document: Document, wordings: list[str], years: set[str]) -> bool:
    own_years = set(_YEAR.findall(" ".join(_names(document))))
    if years and own_years and years.isdisjoint(own_years):
        return False
    return any(name in wording for name in _short_names(document) for wording in wordings)


def _short_names(document: Document) -> list[str]:
    """People leave out a law's number and year, and the `bộ` of `bộ luật`."""
    names = (_squeezed(re.sub(r"^bộ |\S*\d\S*|\bnăm\b", "", name)) for name in _names(document))
    return [name for name in names if len(name) > _SHORTEST_NAME]


def _squeezed(text: str) -> str:
    return "".join(SYLLABLE.findall(fold(text)))
