"""The one matcher: where in these documents do these patterns occur?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, distinct, locate, sizes_of
from tfidf_cli.matching.codes import CODES, LINK_BITS, LINK_MASK, Link, Spelling
from tfidf_cli.matching.patterns import ANY_LINK, PAIRED, Pattern, Phrase, Step
from tfidf_cli.matching.streams import Streams
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.alphabet import SHORT_NUMBERS

_FIRST_OF_THREE_DIGITS = SHORT_NUMBERS.index("000")
_NOWHERE = np.empty(0, np.intp)


class Matches(NamedTuple):
    """Half-open ranges of places, in the order of their starts."""

    starts: Ints
    stops: Ints


class TermMatches(NamedTuple):
    """Where terms of one length start, in order."""

    starts: Ints
    terms: Ints
    length: int


class Matcher:
    def __init__(self, streams: Streams) -> None:
        self.streams, self._tokens = streams, streams.tokens
        # A rare syllable that is asked for gets a code of its own here, above the stored ones.
        self._codes: Ints = streams.tokens >> LINK_BITS
        self._given: dict[int, int] = {}  # by stored code and signature
        self._stored_code: dict[int, int] = {}
        self._found: dict[Spelling, tuple[int, ...]] = {}

    def find(self, phrase: Phrase) -> Matches:
        """All matches grow together, a piece at a time and within that a step at a time."""
        found: Matches | None = None
        for number, piece in enumerate(phrase, 1):
            grown = [self._grown(found, pattern, number == len(phrase)) for pattern in piece]
            found = grown[0] if len(grown) == 1 else _united(grown)
        if found is None:
            return Matches(_NOWHERE, _NOWHERE)
        if len(phrase) > 1 or any(set(pattern.links[:-1]) - {PAIRED} for pattern in phrase[0]):
            first, last = (
                self._walls.searchsorted(at, "right") for at in (found.starts, found.stops - 1)
            )
            found = Matches(found.starts[first == last], found.stops[first == last])
        return found

    def counts(self, found: Matches, in_headings: Flags | bool = True) -> Ints:
        """How many of some matches each document has, in its text and maybe its title and names."""
        streams = self.streams
        firsts = np.where(in_headings, streams.bounds[:-1], streams.text_starts)
        counts: Ints = found.starts.searchsorted(streams.bounds[1:]) - found.starts.searchsorted(
            firsts
        )
        return counts

    def find_terms(self, terms: Sequence[Sequence[Step]]) -> Iterator[TermMatches]:
        """Many syllables and pairs, in one pass over the tokens.

        Codes that fit the same steps make a *class*. One table gives each token's class, and two
        small ones the term of a class and of two classes in a row. Where one class or pair of them
        is several terms, as `bán` is both `ban` and `bán`, the small tables have several layers.
        """
        table, classes_of = self._classes(dict.fromkeys(step for term in terms for step in term))
        width = int(table.max()) + 1
        singles, pairs = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        for number, term in enumerate(terms):
            if len(term) == 1:
                for key in classes_of[term[0]]:
                    singles[key].append(number)
            else:
                for first, second in product(classes_of[term[0]], classes_of[term[1]]):
                    pairs[first * width + second].append(number)
        of_tokens = table.take(self._codes)
        places = (of_tokens != 0).nonzero()[0]
        classes = of_tokens.take(places).astype(np.intp)
        yield from _looked_up(singles, width, classes, places, 1)
        adjacent = (sizes_of(places) == 1).nonzero()[0]
        adjacent = adjacent[self._tokens.take(places.take(adjacent)) & Link.CROSSING != 0]
        keys = classes.take(adjacent) * width + classes.take(adjacent + 1)
        yield from _looked_up(pairs, width * width, keys, places.take(adjacent), 2)

    def spelled(self, place: int) -> str | None:
        """The syllable at a place, unless it is a rare one."""
        code, alphabet = self._tokens.item(place) >> LINK_BITS, self.streams.alphabet
        return alphabet.spellings[code] if code < alphabet.first_rare else None

    def _classes(self, steps: Iterable[Step]) -> tuple[Ints, dict[Step, set[int]]]:
        """Each code's class, with 0 for one that fits no step; and the classes that fit each."""
        codes_of, fitted = self._codes_of(steps), defaultdict[int, int](int)
        for bit, codes in enumerate(codes_of.values()):
            for code in codes:
                fitted[code] |= 1 << bit
        numbers = {bits: number for number, bits in enumerate(set(fitted.values()), 1)}
        class_of = {code: numbers[bits] for code, bits in fitted.items()}
        table = np.zeros(CODES + len(self._given), np.uint8 if len(numbers) < 256 else np.uint16)
        table[list(class_of)] = list(class_of.values())
        return table, {step: {class_of[code] for code in codes} for step, codes in codes_of.items()}

    def _codes_of(self, steps: Iterable[Step]) -> dict[Step, list[int]]:
        spelling = self.streams.alphabet.spelling
        spelled = {step: [spelling(s, step.is_loose) for s in step.spellings] for step in steps}
        if rare := [
            s for own in spelled.values() for s in own if s.rare_code and s not in self._found
        ]:
            self._give_codes(rare)
        codes_of = {
            step: [code for own in spellings for code in own.codes or self._found[own]]
            for step, spellings in spelled.items()
        }
        if self._given:  # a loose step takes a whole stored code, and so all that came from it
            for codes in codes_of.values():
                codes += [given for given, stored in self._stored_code.items() if stored in codes]
        return codes_of

    def _give_codes(self, spellings: list[Spelling]) -> None:
        places, keys = self._rare
        wanted = [(s.rare_code or 0) << 32 | s.signature for s in spellings]
        for shift in {spelling.shift for spelling in spellings}:
            shifted = np.sort(np.array(wanted) >> shift)
            held = locate(shifted, keys >> shift)[1].nonzero()[0]
            met, which = np.unique(keys.take(held), return_inverse=True)
            by_key = defaultdict[int, list[int]](list)
            for key in met.tolist():
                code = self._given.setdefault(key, CODES + len(self._given))
                self._stored_code[code] = key >> 32
                by_key[key >> shift].append(code)
            given = np.array([self._given[key] for key in met.tolist()], np.uint16)
            self._codes[places.take(held)] = given.take(which)
            for spelling, key in zip(spellings, wanted, strict=True):
                if spelling.shift == shift:
                    self._found[spelling] = tuple(by_key[key >> shift])

    @cached_property
    def _rare(self) -> tuple[Ints, Ints]:
        """The places of the rare tokens, and for each its code and signature as one number."""
        places = (self._tokens >= self.streams.alphabet.first_rare << LINK_BITS).nonzero()[0]
        codes = self._tokens.take(places).astype(np.intp) >> LINK_BITS
        return places, codes << 32 | self.streams.signatures

    @cached_property
    def _walls(self) -> Ints:
        """No match runs from a title into a text, or from one document into the next."""
        return np.sort(np.append(self.streams.bounds, self.streams.text_starts))

    def _grown(self, found: Matches | None, pattern: Pattern, is_last: bool) -> Matches:
        """The matches that go on with a pattern. Without any so far, it may start anywhere."""
        codes_of = self._codes_of(pattern.steps)
        if found is None:
            starts = firsts = self._fit(self._codes, codes_of[pattern.steps[0]]).nonzero()[0]
        else:
            starts, firsts = found
        for at, (step, link) in enumerate(zip(pattern.steps, pattern.links, strict=True)):
            if not len(firsts):
                break
            places = firsts + at
            fits = self._fit(self._codes.take(places, mode="clip"), codes_of[step])
            fits &= places < len(self._codes)
            if link != ANY_LINK and not (is_last and at == len(pattern.steps) - 1):
                fits &= link >> self._links(places) & 1 == 1
            starts, firsts = starts[fits], firsts[fits]
        stops = firsts + len(pattern.steps)
        if pattern.has_whole_numbers and len(firsts):
            is_whole = ~self._is_inside_number(pattern, firsts, stops - 1, found is None, is_last)
            starts, stops = starts[is_whole], stops[is_whole]
        return Matches(starts, stops)

    def _is_inside_number(
        self, pattern: Pattern, firsts: Ints, lasts: Ints, is_first: bool, is_last: bool
    ) -> Flags:
        """Whether more digits come before or after, as `1.500` or `1 500` have in `1.500.000`."""
        is_inside = np.zeros(len(firsts), bool)
        if all(
            s.isalpha() for step in (pattern.steps[0], pattern.steps[-1]) for s in step.spellings
        ):
            return is_inside
        has_groups = len(pattern.steps) > 1
        if is_first:
            is_inside |= self._links(firsts - 1) == Link.NUMBER
            is_inside |= has_groups & self._groups_on(firsts - 1) & self._groups_on(firsts)
        if is_last:
            is_inside |= self._links(lasts) == Link.NUMBER
            is_inside |= has_groups & self._groups_on(lasts - 1) & self._groups_on(lasts)
        return is_inside

    def _groups_on(self, places: Ints) -> Flags:
        """Whether up to three digits are followed by a space and exactly three more."""
        here, following = (self._codes.take(at, mode="wrap") for at in (places, places + 1))
        is_group = (following >= _FIRST_OF_THREE_DIGITS) & (following < len(SHORT_NUMBERS))
        groups_on: Flags = (
            is_group & (here < len(SHORT_NUMBERS)) & (self._links(places) == Link.SPACE)
        )
        return groups_on

    def _links(self, places: Ints) -> Ints:
        """The last token has a break after it, which also stands before the first."""
        links: Ints = self._tokens.take(places, mode="wrap") & LINK_MASK
        return links

    def _fit(self, codes: Ints, wanted: list[int]) -> Flags:
        if len(wanted) in (1, 2):
            fits: Flags = codes == wanted[0]
            return fits if len(wanted) == 1 else np.logical_or(fits, codes == wanted[1], out=fits)
        table = np.zeros(CODES + len(self._given), bool)
        table[wanted] = True
        return table.take(codes)


def _united(several: Sequence[Matches]) -> Matches:
    packed = distinct(np.concatenate([starts << 32 | stops for starts, stops in several]))
    return Matches(packed >> 32, packed & 0xFFFFFFFF)


def _looked_up(
    terms_by_key: dict[int, list[int]], size: int, keys: Ints, places: Ints, length: int
) -> Iterator[TermMatches]:
    for layer in range(max(map(len, terms_by_key.values()), default=0)):
        entries = {key: terms[layer] for key, terms in terms_by_key.items() if layer < len(terms)}
        table = np.full(size, -1, np.intp)
        table[list(entries)] = list(entries.values())
        terms = table.take(keys)
        kept = (terms >= 0).nonzero()[0]
        yield TermMatches(places.take(kept), terms.take(kept), length)
