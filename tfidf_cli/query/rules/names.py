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
    """Add references to the files whose name or title is the whole query, or contains it."""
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
    is_name = np.array([any(_has_name(doc, name, wordings) for name in names) for doc in headers])
    if path := PastedPath.of(query.scored_text):
        ids = zip(headers, snapshot.live[numbers], strict=True)
        is_name |= path.best_among([doc.whole_id * bool(is_live) for doc, is_live in ids])
    is_part = np.array([_is_in_name(doc, syllables) for doc in headers]) & ~is_name
    whole = 0, len(syllables)
    found = reference(query, whole, Reason.ITS_NAME, numbers[is_name])
    found += reference(query, whole, Reason.IN_ITS_NAME, numbers[is_part], len(syllables))
    return query._replace(references=[*query.references, *found])


def reference(
    query: Query, run: tuple[int, int], reason: Reason, documents: Ints, weight: float = _WEIGHT
) -> list[Expansion]:
    """A list with one expansion that points to the documents that a run names, or none."""
    if not len(documents):
        return []
    term = f"{lowered(query.written(*run))} ({reason})"
    reading = Reading(*run, (), reason, 1.0)
    return [Expansion(term, reading, weight, documents, np.ones(len(documents), np.intp))]


def names_of(document: Document) -> list[str]:
    """A document's own title, its file's name, and that name with CamelCase taken apart."""
    names = [document.title.partition(" › ")[0], *document.file_names]
    return list(map(lowered, names))


def _name_clues(query: Query) -> tuple[list[list[str]], str]:
    """Terms that a named file must have: all the pairs of one of the groups, or the syllable."""
    syllables, paired = query.terms.syllables, query.terms.paired
    if path := PastedPath.of(query.scored_text):
        start, stop = (bisect_left(query.syllable_spans, (edge,)) for edge in path.name_span)
        syllables, paired = syllables[start:stop], paired[start:stop]
    if not 0 < len(syllables) <= _LONGEST_NAME:
        return [], ""
    pairs = Terms(list(map(fold, syllables)), paired, []).pairs()
    # A law's title has its number after `luật`, so only its last pair is sure to be there.
    readings = (expansion.reading for expansion in query.expansions)
    forms = [form for last in readings if last.stop == len(syllables) for form in last.forms]
    laws = [text.split() for text in (" ".join(syllables), *forms) if LAW.search(fold(text))]
    groups = [pairs, *([fold(" ".join(law[-2:]))] for law in laws)]
    groups += [list(map(fold, form.pairs())) for form in _other_names(query)]
    return list(filter(None, groups)), unaccent("".join(syllables) if pairs else syllables[0])


def _other_names(query: Query) -> list[Terms]:
    """The query without what leads up to a name, and the forms of one such as `TP HCM`."""
    syllables, paired, asking = query.terms.syllables, query.terms.paired, query.asking
    places = [at for at, word in enumerate(syllables) if at not in asking and word not in _A_FILE]
    if not places:
        return []
    start, stop = places[0], places[-1] + 1
    readings = (expansion.reading for expansion in query.expansions)
    covering = (reading for reading in readings if (reading.start, reading.stop) == (start, stop))
    names = [phrase_of(form) for reading in covering for form in reading.forms if form[0].isalpha()]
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
        parts = SYLLABLE.findall(name)
        if len(parts) == len(syllables) and all(map(_is_alike, parts, syllables)):
            return True
    return False


def _is_in_name(document: Document, syllables: list[str]) -> bool:
    """Whether several syllables stand in a row in the name of its file or of a folder."""
    names = (SYLLABLE.findall(lowered(name)) for name in document.name.split(NAME_END))
    return len(syllables) > 1 and any(
        all(map(_is_alike, parts[start:], syllables))
        for parts in names
        for start in range(len(parts) - len(syllables) + 1)
    )


def _is_alike(first: str, second: str) -> bool:
    """Whether two syllables are equal but for accents that one of them lacks."""
    if fold(first) != fold(second):
        return False
    return first.isascii() or second.isascii() or normalize(first) == second


def squeezed_wordings(query: Query) -> list[str]:
    return list(map(_squeezed, long_wordings(query)))


def long_wordings(query: Query) -> list[str]:
    """The query as typed, and with the long forms of its words."""
    syllables = query.terms.syllables
    variants = (
        [*syllables[: reading.start], form, *syllables[reading.stop :]]
        for reading in (expansion.reading for expansion in query.expansions)
        for form in reading.forms
        if " " in form and form.replace(" ", "").isalpha()
    )
    return [" ".join(words) for words in (syllables, *islice(variants, _MOST_WORDINGS))]


def short_names(document: Document) -> list[str]:
    """A document's names as people say them: no law's number or year, or `bộ` of `bộ luật`."""
    names = (
        _squeezed(re.sub(r"^bộ |(?<!\S)[^\s\d]*+\d\S*|\bnăm\b", "", name))
        for name in names_of(document)
    )
    return [name for name in names if len(name) > _SHORTEST_NAME]


def _squeezed(text: str) -> str:
    return "".join(SYLLABLE.findall(fold(text)))
