"""The files that a query names, by their names or titles."""

import re
from bisect import bisect_left
from functools import partial
from itertools import islice

import numpy as np

from tfidf_cli.analysis.analyzer import SYLLABLE, Terms
from tfidf_cli.analysis.offsets import lowered
from tfidf_cli.analysis.spelling import fold, normalize, unaccent
from tfidf_cli.arrays import Ints
from tfidf_cli.document import NAME_END, Document
from tfidf_cli.official.citations import LAW
from tfidf_cli.query.clauses import Expansion, Query, Reading, Reason
from tfidf_cli.query.families import MIXED_OPENING, MIXED_TITLE
from tfidf_cli.query.forms import phrase_of
from tfidf_cli.query.syntax import PastedPath
from tfidf_cli.query.term_dictionary import Dictionary, united
from tfidf_cli.store.snapshot import Snapshot

_WEIGHT = 25.0  # enough to pass any document that only mentions the thing
_LONGEST_NAME = 30  # syllables
_MOST_WORDINGS = 20
_A_FILE = frozenset(["file", "tệp"])
_SHORTEST_NAME = 5  # letters


def with_named_files(dictionary: Dictionary, query: Query) -> Query:
    """With the files whose name or title is the whole query, or holds it."""
    groups, single = _name_clues(query)
    in_titles = partial(dictionary.count, MIXED_TITLE)
    rarest = [min(group, key=in_titles) for group in groups if all(map(in_titles, group))]
    lists = [dictionary.postings(MIXED_TITLE, pair) for pair in rarest]
    if single and dictionary.count(MIXED_OPENING, single):
        lists.append(dictionary.postings(MIXED_OPENING, single))
    return _with_named(dictionary.snapshot, query, united(lists).documents) if lists else query


def _with_named(snapshot: Snapshot, query: Query, numbers: Ints) -> Query:
    syllables, headers = query.terms.syllables, snapshot.headers(numbers)
    wordings = {
        wording.removeprefix("bo") if wording.startswith("boluat") else wording
        for wording in squeezed_wordings(query)
    }
    names = [syllables, *(form.syllables for form in _other_names(query))]
    is_name = np.array([any(_has_name(own, name, wordings) for name in names) for own in headers])
    if path := PastedPath.of(query.scored_text):
        ids = zip(headers, snapshot.live[numbers], strict=True)
        is_name |= path.best_among([own.whole_id * bool(is_live) for own, is_live in ids])
    is_part = np.array([_is_in_name(own, syllables) for own in headers]) & ~is_name
    whole = 0, len(syllables)
    found = reference(query, whole, Reason.ITS_NAME, numbers[is_name])
    found += reference(query, whole, Reason.IN_ITS_NAME, numbers[is_part], len(syllables))
    return query._replace(references=[*query.references, *found])


def reference(
    query: Query, run: tuple[int, int], reason: Reason, documents: Ints, weight: float = _WEIGHT
) -> list[Expansion]:
    if not len(documents):
        return []
    term = f"{lowered(query.written(*run))} ({reason})"
    reading = Reading(*run, (), reason, 1.0)
    return [Expansion(term, reading, weight, documents, np.ones(len(documents), np.intp))]


def names_of(document: Document) -> list[str]:
    """Its own title, its file's name, and that name with CamelCase taken apart."""
    own = [document.title.partition(" › ")[0], *document.file_names]
    return list(map(lowered, own))


def _name_clues(query: Query) -> tuple[list[list[str]], str]:
    """What a file that the query names has: every pair of one of some groups, or one syllable."""
    syllables, paired, _ = query.terms
    if path := PastedPath.of(query.scored_text):
        start, stop = (bisect_left(query.syllable_spans, (edge,)) for edge in path.name_span)
        syllables, paired = syllables[start:stop], paired[start:stop]
    if not 0 < len(syllables) <= _LONGEST_NAME:
        return [], ""
    pairs = Terms(list(map(fold, syllables)), paired, []).pairs()
    # A law's title has its number after `luật`, so only its last pair is sure to be there.
    forms = [
        form for _, own, *_ in query.expansions if own.stop == len(syllables) for form in own.forms
    ]
    laws = [own.split() for own in (" ".join(syllables), *forms) if LAW.search(fold(own))]
    groups = [pairs, *([fold(" ".join(law[-2:]))] for law in laws)]
    groups += [list(map(fold, form.pairs())) for form in _other_names(query)]
    return list(filter(None, groups)), unaccent("".join(syllables) if pairs else syllables[0])


def _other_names(query: Query) -> list[Terms]:
    """The query without what leads up to a name, and the forms of one such as `TP HCM`."""
    syllables, paired, _ = query.terms
    asking = query.asking
    places = [at for at, own in enumerate(syllables) if at not in asking and own not in _A_FILE]
    if not places:
        return []
    start, stop = places[0], places[-1] + 1
    readings = (own.reading for own in query.expansions if own.reading[:2] == (start, stop))
    names = [phrase_of(form) for own in readings for form in own.forms if form[0].isalpha()]
    if _A_FILE.intersection(syllables[:start]):
        names.append(Terms(syllables[start:stop], paired[start:stop], []))
    return names


def _has_name(document: Document, syllables: list[str], wordings: set[str]) -> bool:
    if document.is_record:
        return False
    laws = (name for name in short_names(document) if name.startswith("luat"))
    is_run_together = unaccent("".join(syllables)) == document.file_names[0].lower()
    if is_run_together or not wordings.isdisjoint(laws):
        return True
    file_name = lowered(document.whole_id.rpartition("/")[2])
    for name in [*names_of(document), file_name]:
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


def squeezed_wordings(query: Query) -> list[str]:
    return list(map(_squeezed, long_wordings(query)))


def long_wordings(query: Query) -> list[str]:
    """The query as typed, and with the long forms of its words."""
    syllables = query.terms.syllables
    variants = (
        [*syllables[:start], form, *syllables[stop:]]
        for _, (start, stop, forms, *_), *_ in query.expansions
        for form in forms
        if " " in form and form.replace(" ", "").isalpha()
    )
    return [" ".join(own) for own in (syllables, *islice(variants, _MOST_WORDINGS))]


def short_names(document: Document) -> list[str]:
    """People leave out a law's number and year, and the `bộ` of `bộ luật`."""
    names = (
        _squeezed(re.sub(r"^bộ |(?<!\S)[^\s\d]*+\d\S*|\bnăm\b", "", name))
        for name in names_of(document)
    )
    return [name for name in names if len(name) > _SHORTEST_NAME]


def _squeezed(text: str) -> str:
    return "".join(SYLLABLE.findall(fold(text)))
