"""Abbreviations that the collection itself explains: by a definition, or by its frequent terms."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import prod

from tfidf_cli.arrays import among
from tfidf_cli.query.clauses import Query, Reading
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import EXACT_SYLLABLES, EXACT_WORDS, MIXED_PAIRS
from tfidf_cli.query.forms import FormFinder, phrase_of
from tfidf_cli.query.initials import PairWalker, strongest
from tfidf_cli.query.paths import PastedPath
from tfidf_cli.query.thesaurus import KEPT, KEPT_BY_SHORT, is_in_capitals
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import fold, initials, normalize_all
from tfidf_cli.text.syllables import may_be_syllable

DEFINED, INITIALS = "defined in the collection", "initials of a frequent term"
_FEWEST_GUESSED, _LONGEST = 5, 8  # letters
_MOST_DOCUMENTS, _MOST_BYTES = 12, 2 << 20  # that are read for one definition
_BEFORE = 400  # bytes that may hold the long form
_DEFINITION = re.compile(
    r"(?:^|[\n.;:()\u2029])([^\n.;:()\u2029]++)\(\s*(?P<called>[^()]*(?:gọi|viết)[^()]*(?:là|tắt):?\s*)?[\"“]?$"
)
_OFTEN, _FAIR = 0.3, 0.1
_CLOSING = (b")", b'")', "”)".encode())
_MOST_SKIPPED, _LONGEST_NAME = 3, 8  # syllables
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xzđ]{3,}")
_RARE_INITIAL = re.compile("[efijowz]")  # as in `HIV` or `ODA`, which are not Vietnamese
_LETTERS = re.compile(f"[a-zđ]{{2,{_LONGEST}}}")


class Learner:
    def __init__(self, dictionary: Dictionary, finder: FormFinder) -> None:
        self._dictionary, self._finder = dictionary, finder
        self._definitions: dict[str, str | None] = {}
        self._walkers: list[PairWalker] = []
        self._runs: dict[str, dict[str, tuple[float, int]]] = {}  # by short form, with shapes

    def readings(
        self, queries: Sequence[Query], listed: Sequence[list[Reading]], may_guess: bool
    ) -> list[list[Reading]]:
        """What is defined, both ways; and by initials, the short forms that are not `listed`."""
        runs = [list(self._initials_of_runs(query)) for query in queries]
        known = self._dictionary.counts(EXACT_SYLLABLES, (s for own in runs for s, _, _ in own))
        shorts = {s for own in runs for s, _, _ in own if known[s] and not may_be_syllable(s)}
        places = [list(self._short_forms(query)) for query in queries]
        shorts |= {
            q.terms.syllables[p] for q, own in zip(queries, places, strict=True) for p in own
        }
        self._define(shorts.difference(self._definitions))

        found = []
        for query, own_runs, own_places, others in zip(queries, runs, places, listed, strict=True):
            readings = [
                own
                for place in own_places
                for own in self._expanded(query, place, others, may_guess)
            ]
            for short, start, stop in own_runs:
                long = self._definitions.get(short)
                if long and fold(long) == fold(" ".join(query.terms.syllables[start:stop])):
                    readings.append(Reading(start, stop, [long, short], DEFINED, KEPT))
            found.append(readings)
        return found

    def _short_forms(self, query: Query) -> Iterator[int]:
        for place, syllable in enumerate(query.terms.syllables):
            is_short = _NO_VOWEL.fullmatch(syllable) or is_in_capitals(query, place)
            if is_short and _LETTERS.fullmatch(syllable):
                yield place

    def _initials_of_runs(self, query: Query) -> Iterator[tuple[str, int, int]]:
        """Of each run of whole words that has three syllables or more."""
        letters, paired = initials(query.terms.syllables), query.terms.paired
        edges = query.clause_bounds()
        for at, start in enumerate(edges):
            for stop in edges[at + 1 : at + _LONGEST]:
                if stop - start > _LONGEST or not all(paired[start : stop - 1]):
                    break
                if stop - start > 2 and letters[start:stop].isalpha():
                    yield letters[start:stop], start, stop

    def _expanded(
        self, query: Query, place: int, listed: list[Reading], may_guess: bool
    ) -> Iterator[Reading]:
        short = query.terms.syllables[place]
        covering = [own for own in listed if own.start <= place < own.stop]
        if long := self._definitions[short]:
            if not any(long in own.forms for own in covering):
                yield Reading(place, place + 1, [short, long], DEFINED, KEPT_BY_SHORT)
        elif (
            not may_guess
            or len(short) < _FEWEST_GUESSED
            or covering
            or _RARE_INITIAL.search(short)
            or PastedPath.of(query.scored_text)
        ):
            return
        elif long := self._likeliest_run(query, place):
            yield Reading(place, place + 1, [short, long], INITIALS, KEPT_BY_SHORT)

    def _define(self, shorts: set[str]) -> None:
        self._definitions |= dict.fromkeys(shorts)
        snapshot = self._dictionary.snapshot
        for short, (documents, counts) in self._dictionary.lists(EXACT_SYLLABLES, shorts).items():
            # A document that defines a short form goes on to use it.
            likeliest = self._dictionary.most_frequent(documents, counts)
            texts = snapshot.texts(likeliest[:_MOST_DOCUMENTS])
            openings = (text.read(0, _MOST_BYTES // len(texts)) for text in texts)
            found = (long for text in openings for long in _defined(short, text))
            self._definitions[short] = next(found, None)

    def _likeliest_run(self, query: Query, place: int) -> str | None:
        """The frequent term with these initials that holds together best, and fits the query."""
        syllables, short = query.terms.syllables, query.terms.syllables[place]
        if short not in self._runs:
            parts = self._dictionary.snapshot.parts
            self._walkers = self._walkers or [PairWalker(part.postings) for part in parts]
            found = strongest([run for walker in self._walkers for run in walker.runs(short)])
            self._runs[short] = self._shapes({run: run.split() for run in found})
            self._finder.load([short, *found])
        own = self._dictionary.admitted(self._finder.likely_holders(short))
        before, after = syllables[max(place - 1, 0) : place], syllables[place + 1 : place + 2]
        runs = {run: run.split() for run in self._runs[short]}
        contexts = {
            run: [f"{s} {parts[0]}" for s in before] + [f"{parts[-1]} {s}" for s in after]
            for run, parts in runs.items()
        }
        seen = self._dictionary.counts(MIXED_PAIRS, chain.from_iterable(contexts.values()))
        merits = {}
        for run, (wholeness, ends) in self._runs[short].items():
            documents = self._dictionary.admitted(self._finder.likely_holders(run))
            together = among(own, documents).sum() / len(own) if len(own) else 0
            # How often one end of the run goes on to the other.
            quality = wholeness * min(len(documents) / ends, 1) ** 0.5
            # `CT` or `HIV` may be a word of its own, unless it is seen beside its long form.
            is_doubtful = (len(short) < 4 and len(own) > 0 and together < _OFTEN) or (
                len(own) > _MOST_DOCUMENTS and not together
            )
            if len(documents) > 1 and quality >= _FAIR and not is_doubtful:
                fit = 1 + sum(seen[pair] > 0 for pair in contexts[run])
                merits[run] = len(documents) ** 0.5 * quality * fit * (_OFTEN + together)
        best = max(sorted(merits), key=merits.__getitem__, default=None)
        return (
            best
            if best and len(self._dictionary.admitted(self._finder.postings(best)[0]))
            else None
        )

    def _shapes(self, runs: dict[str, list[str]]) -> dict[str, tuple[float, int]]:
        """The chance that each run starts and ends with a whole word; and its rarer end's df."""
        edges = {
            run: [[parts[:size] for size in range(1, 5)], [parts[-size:] for size in range(1, 5)]]
            for run, parts in runs.items()
        }
        pieces = [piece for own in edges.values() for side in own for piece in side]
        words = self._dictionary.counts(EXACT_WORDS, map("_".join, pieces))
        pairs = self._dictionary.counts(
            MIXED_PAIRS, (p for r in runs for p in phrase_of(r).pairs())
        )
        singles = self._dictionary.counts(EXACT_SYLLABLES, chain.from_iterable(runs.values()))

        def df(piece: list[str]) -> int:
            links = [pairs[f"{first} {second}"] for first, second in pairwise(piece)]
            return max(min(links, default=singles[piece[0]]), 1)

        return {
            run: (
                prod(max(words["_".join(piece)] / df(piece) for piece in side) for side in sides),
                min(df(side[len(runs[run]) > 2]) for side in sides),
            )
            for run, sides in edges.items()
        }

    @property
    def cached_bytes(self) -> int:
        walkers = sum(walker.cached_bytes for walker in self._walkers)
        return walkers + 300 * len(self._definitions) + 10_000 * len(self._runs)


def _defined(short: str, text: bytes) -> Iterator[str]:
    """What stands before `(SHORT)` or `(sau đây gọi là SHORT)`."""
    pieces = text.split(short.upper().encode())
    for before, after in pairwise(pieces):
        if not after.startswith(_CLOSING):
            continue
        if not (definition := _DEFINITION.search(before[-_BEFORE:].decode(errors="ignore"))):
            continue
        syllables = SYLLABLE.findall(" ".join(normalize_all(definition[1].split())).lower())
        letters, wanted = fold(initials(syllables)), fold(short)
        # Its initials, in order, though a few syllables such as `và` may have none.
        spelled = re.compile(".*".join(map(re.escape, wanted)) + ".?")
        for length in range(len(wanted), min(len(wanted) + _MOST_SKIPPED, len(letters)) + 1):
            if spelled.fullmatch(letters[-length:]):
                yield " ".join(syllables[-length:])
                break
        else:
            if definition["called"] and 0 < len(syllables) <= _LONGEST_NAME:
                yield " ".join(syllables)
