"""Abbreviations that the documents themselves define."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from tfidf_cli.analysis.short_forms import DEFINITION_BYTES, LONGEST_SHORT_FORM, long_form
from tfidf_cli.analysis.spelling import fold, initials
from tfidf_cli.analysis.syllables import may_be_syllable
from tfidf_cli.cache import CacheTable
from tfidf_cli.matching.streams import StreamReader
from tfidf_cli.query.clauses import KEPT, KEPT_BY_SHORT, Query, Reading, Reason
from tfidf_cli.query.families import EXACT_SYLLABLES
from tfidf_cli.query.rules.thesaurus import is_in_capitals
from tfidf_cli.query.term_dictionary import Dictionary

MOST_DEFINERS = 12  # documents that are asked what a short form means
_MOST_PLACES = 10  # that are read in each of those documents
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xzđ]{3,}")
_LETTERS = re.compile(f"[a-zđ]{{2,{LONGEST_SHORT_FORM}}}")


class Definitions:
    """The rule that expands a defined short form to its long form, and the other way round."""

    def __init__(self, dictionary: Dictionary, streams: StreamReader) -> None:
        self._dictionary, self._streams = dictionary, streams
        self._long_forms: CacheTable[str, str | None] = dictionary.cache.table()

    def __call__(self, query: Query, earlier: Sequence[Reading]) -> Iterator[Reading]:
        syllables, places = query.terms.syllables, short_form_places(query)
        runs = _runs_by_initials(query)
        bracketed = self._streams.bracketed([*runs, *(syllables[place] for place in places)])
        for place in places:
            short = syllables[place]
            if short in bracketed and (long := self._long_form(short)):
                listed = (known.forms for known in earlier if known.start <= place < known.stop)
                if not any(long in forms for forms in listed):
                    yield Reading(place, place + 1, [short, long], Reason.DEFINED, KEPT_BY_SHORT)
        for short in bracketed:
            if short in runs and not may_be_syllable(short) and (long := self._long_form(short)):
                for start in runs[short]:
                    stop = start + len(short)
                    if fold(long) == fold(" ".join(syllables[start:stop])):
                        yield Reading(start, stop, [long, short], Reason.DEFINED, KEPT)

    def _long_form(self, short: str) -> str | None:
        if short not in self._long_forms:
            self._long_forms[short] = next(filter(None, self._defined_as(short)), None)
        return self._long_forms[short]

    def _defined_as(self, short: str) -> Iterator[str | None]:
        """Yield long forms from the documents that use a short form most, as its definers do."""
        documents, counts = self._dictionary.postings(EXACT_SYLLABLES, short)
        keenest = self._dictionary.admitted(documents[(-counts.astype(int)).argsort(kind="stable")])
        for number in keenest[:MOST_DEFINERS].tolist():
            for offset in islice(self._streams.bracket_offsets(short, number), _MOST_PLACES):
                (text,) = self._dictionary.snapshot.texts([number])
                yield long_form(short, text.read(max(offset - DEFINITION_BYTES, 0), offset))


def short_form_places(query: Query) -> list[int]:
    """The places of the syllables that have no vowel, or stand out by their capitals."""
    has_capitals = not query.scored_text[1:].islower()
    return [
        place
        for place, syllable in enumerate(query.terms.syllables)
        if syllable.replace("đ", "d").isascii()
        and (_NO_VOWEL.fullmatch(syllable) or (has_capitals and is_in_capitals(query, place)))
        and _LETTERS.fullmatch(syllable)
    ]


def _runs_by_initials(query: Query) -> dict[str, list[int]]:
    """Where each run of whole words with three syllables or more starts, by its initials."""
    letters, paired = initials(query.terms.syllables), query.terms.paired
    edges, runs = query.clause_bounds(), dict[str, list[int]]()
    for at, start in enumerate(edges[:-1]):
        limit = min(paired.index(False, start) + 1, start + LONGEST_SHORT_FORM)
        for stop in edges[at + 1 : at + LONGEST_SHORT_FORM]:
            if stop > limit:
                break
            if stop - start > 2:
                runs.setdefault(letters[start:stop], []).append(start)
    return runs
