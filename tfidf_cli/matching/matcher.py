"""Finds where patterns occur in the token streams of some documents."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.alphabet import SHORT_NUMBERS
from tfidf_cli.arrays import Flags, Ints, distinct
from tfidf_cli.matching.codes import CODES, LINK_BITS, LINK_MASK, Link, Recognition
from tfidf_cli.matching.patterns import ANY_LINK, PAIRED, Pattern, PatternStep, Phrase
from tfidf_cli.matching.streams import Streams

MOST_TERMS = 64  # that are found in one pass, each as one bit of a number
_ALL_TERMS = (1 << MOST_TERMS) - 1
_NO_CLASS, _DOUBTFUL_CLASS = 0, 1
_PAIRING_LINK = int(Link.CROSSING)  # as a bit, which both links that make a pair have
_FIRST_OF_THREE_DIGITS = SHORT_NUMBERS.index("000")
_ALLOWED_LINKS = np.arange(ANY_LINK + 1)[:, np.newaxis] >> np.arange(len(Link)) & 1 == 1
_NOWHERE = np.empty(0, np.intp)


class Matches(NamedTuple):
    """Half-open ranges of places, in the order of their starts."""

    starts: Ints
    stops: Ints


class Matcher:
    def __init__(self, streams: Streams) -> None:
        self.streams, self._tokens = streams, streams.tokens
        self._recognition = streams.alphabet.recognition

    def find(self, phrase: Phrase) -> Matches:
        """Find a phrase. All matches grow together, by pieces and within those by steps."""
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
        starts = found.starts
        counts: Ints = starts.searchsorted(streams.bounds[1:]) - starts.searchsorted(firsts)
        return counts

    def find_terms(self, terms: Mapping[int, Sequence[PatternStep]]) -> tuple[Ints, Ints]:
        """Where numbered syllables and pairs start, in order, and the number of each.

        Tokens that fit the same steps make a *class*. One table gives each token's class, and a
        small one the terms that start where two classes follow one another.
        """
        bits_of_steps = defaultdict[PatternStep, int](int)
        singles = 0
        for number, steps in terms.items():
            bits_of_steps[steps[0]] |= 1 << number
            if len(steps) > 1:
                bits_of_steps[steps[1]] |= 1 << number + MOST_TERMS
            else:
                singles |= 1 << number
        places, classes, followers, bits = self._classified(bits_of_steps)
        opens = np.array([mask & _ALL_TERMS for mask in bits], np.uint64)
        closes = np.array([mask >> MOST_TERMS | singles for mask in bits], np.uint64)
        table = _set_bits((opens[:, np.newaxis] & closes).ravel())
        followers *= self._tokens.take(places) & _PAIRING_LINK != 0
        numbers = table.take(classes.astype(np.intp) * len(bits) + followers, axis=0).ravel()
        kept = (numbers < MOST_TERMS).nonzero()[0]
        return places.take(kept // table.shape[1]), numbers.take(kept)

    def spelled(self, place: int) -> str | None:
        """The syllable at a place, unless it is a rare one."""
        code, alphabet = self._tokens.item(place) >> LINK_BITS, self.streams.alphabet
        return alphabet.spellings[code] if code < alphabet.first_rare else None

    def _classified(
        self, bits_of_steps: Mapping[PatternStep, int]
    ) -> tuple[Ints, Ints, Ints, list[int]]:
        """The places of tokens that fit a step, their classes, and those of the next tokens.

        Last come the bits of each class, which are those of all the steps that it fits.
        """
        bits_of_codes, rare = defaultdict[int, int](int), list[tuple[Recognition, int]]()
        for step, bits in bits_of_steps.items():
            recognition = self._recognition(*step)
            for code in recognition.codes:
                bits_of_codes[code] |= bits
            if recognition.doubtful:
                rare.append((recognition, bits))
        numbers = {0: _NO_CLASS, -1: _DOUBTFUL_CLASS}  # by bits
        of_codes = {c: numbers.setdefault(bits, len(numbers)) for c, bits in bits_of_codes.items()}
        of_codes |= {code: _DOUBTFUL_CLASS for sought, _ in rare for code in sought.doubtful}
        # A code makes four tokens, whose entries in the table are written as one number.
        table = np.zeros(CODES, np.uint64)
        table.put(list(of_codes), [number * 0x0001_0001_0001_0001 for number in of_codes.values()])
        of_tokens = table.view(np.uint16).take(self._tokens, mode="wrap")
        places = (of_tokens != _NO_CLASS).nonzero()[0]
        classes = of_tokens.take(places)

        def class_of(identity: int) -> int:
            bits = bits_of_codes.get(identity >> 32, 0)
            for recognition, more in rare:
                bits |= more * recognition.fits(identity)
            return numbers.setdefault(bits, len(numbers))

        if rare and len(doubtful := (classes == _DOUBTFUL_CLASS).nonzero()[0]):
            at = places.take(doubtful)
            of_tokens[at] = classes[doubtful] = self._by_identity(at, class_of)
        followers = of_tokens.take(places + 1, mode="clip")
        return places, classes, followers, [max(bits, 0) for bits in numbers]

    def _by_identity(self, places: Ints, value_of: Callable[[int], int]) -> Ints:
        """Apply `value_of` to the identities of some rare tokens, once for each distinct one."""
        identities = self._tokens.take(places).astype(np.intp) >> LINK_BITS << 32
        identities |= self.streams.signatures.take(self._rare_places.searchsorted(places))
        met = distinct(identities)
        return np.array(list(map(value_of, met.tolist()))).take(met.searchsorted(identities))

    @cached_property
    def _codes(self) -> Ints:
        codes: Ints = self._tokens >> LINK_BITS
        return codes

    @cached_property
    def _rare_places(self) -> Ints:
        return (self._tokens >= self.streams.alphabet.first_rare << LINK_BITS).nonzero()[0]

    @cached_property
    def _walls(self) -> Ints:
        """The places that no match may cross: the starts of documents, and of their texts."""
        return np.sort(np.append(self.streams.bounds, self.streams.text_starts))

    def _grown(self, found: Matches | None, pattern: Pattern, is_last: bool) -> Matches:
        """Extend the matches that go on with a pattern. If `found` is None, start anywhere."""
        if found is None:
            first = self._recognition(*pattern.steps[0])
            starts = firsts = _among(self._codes, first.codes + first.doubtful).nonzero()[0]
        else:
            starts, firsts = found
        for at, (step, link) in enumerate(zip(pattern.steps, pattern.links, strict=True)):
            if not len(firsts):
                break
            places = firsts + at
            fits = self._fits(places, self._recognition(*step))
            if link != ANY_LINK and not (is_last and at == len(pattern.steps) - 1):
                fits &= _ALLOWED_LINKS[link].take(self._links(places))
            kept = fits.nonzero()[0]
            starts, firsts = starts.take(kept), firsts.take(kept)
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
        if all(map(str.isalpha, pattern.steps[0].spellings + pattern.steps[-1].spellings)):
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
        is_spaced = self._links(places) == Link.SPACE
        groups_on: Flags = is_group & (here < len(SHORT_NUMBERS)) & is_spaced
        return groups_on

    def _links(self, places: Ints) -> Ints:
        """The link after each place. Place -1 wraps to the last token, whose link is a break."""
        links: Ints = self._tokens.take(places, mode="wrap") & LINK_MASK
        return links

    def _fits(self, places: Ints, recognition: Recognition) -> Flags:
        codes = self._codes.take(places, mode="clip")
        fits = _among(codes, recognition.codes)
        rare_codes = recognition.doubtful
        if rare_codes and len(doubtful := _among(codes, rare_codes).nonzero()[0]):
            inside = np.minimum(places.take(doubtful), len(self._codes) - 1)
            fits[doubtful] = self._by_identity(inside, recognition.fits)
        fits &= places < len(self._codes)
        return fits


def _among(codes: Ints, wanted: tuple[int, ...]) -> Flags:
    if len(wanted) in (1, 2):
        fits: Flags = codes == wanted[0]
        return fits if len(wanted) == 1 else np.logical_or(fits, codes == wanted[1], out=fits)
    table = np.zeros(CODES, bool)
    table.put(wanted, True)
    return table.take(codes)


def _united(several: Sequence[Matches]) -> Matches:
    packed = distinct(np.concatenate([starts << 32 | stops for starts, stops in several]))
    return Matches(packed >> 32, packed & 0xFFFFFFFF)


def _set_bits(masks: Ints) -> Ints:
    """A row for each mask, with the places of its bits. Spare cells have `MOST_TERMS`."""
    lowest_first = []
    for _ in range(max(int(np.bitwise_count(masks).max()), 1)):
        below = masks - np.uint64(1)
        lowest_first.append(np.bitwise_count(below & ~masks))
        masks = masks & below
    return np.array(lowest_first).T.copy()
