"""Word boundaries for a whole stream of tokens at once, equal to pyvi's."""

import re
import string
from functools import lru_cache
from itertools import count, repeat

import numpy as np

from tfidf_cli.analysis.segmenter.chunks import LINE_BREAK
from tfidf_cli.analysis.segmenter.model import CURRENT, NEXT, PREVIOUS, SYLLABLE_BITS, Model
from tfidf_cli.analysis.segmenter.numbering import KeySet, slots_of
from tfidf_cli.arrays import Flags, Floats, Growing, Ints, sizes_of

# The tokens that the model was trained on. The bounds keep a long run of dots linear.
TOKEN = re.compile(
    r"""
      [ \n,()] | [^\W\d]\w*+(?=[ ,)])                    # shortcuts for the common cases
    | (?:[A-ZĐ]++|Tp|Mrs?|Ms|Dr|ThS)\.                    # abbreviation
    | ==> | -> | \.\.\. | >>
    | \w++://\S+                                          # web address
    | [A-Za-z0-9_.+-]{1,256}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+
    | \d++(?:[.,_]\d++)+                                  # number with separators
    | \w+ | \S
    """,
    re.VERBOSE,
)

# pyvi overrules the model: nothing joins punctuation or a number, and a capital joins only a
# capital. A token may join the one before when its own rank is no higher.
_LOWER, _CAPITAL, _NEVER = 1, 2, 3
_FILTER_SIZE = 1 << 16


# Making these takes longer than tagging a short text, so taggers share them.
@lru_cache(maxsize=2)
def _syllable_ids(syllables: bytes) -> dict[str, int]:
    ids = dict(zip(syllables.decode().split(" "), count(1)))
    ids["\0"] = ids.get("", 0)  # CRFsuite reads C strings
    return ids


@lru_cache(maxsize=4)
def _key_set(keys: bytes) -> KeySet:
    return KeySet(np.frombuffer(keys, np.int64))


class Tagger:
    """Labels tokens by id. Each line of the stream is labelled as if it stood alone."""

    def __init__(self, model: Model, lowercase_all_caps: bool = False) -> None:
        """Prepare a model. With `lowercase_all_caps`, CAPITALS join as lower case would."""
        self._model, self._lowercase_all_caps = model, lowercase_all_caps
        self._syllable_ids = _syllable_ids(model.syllables.tobytes())
        self._pairs = _key_set(model.pairs.astype(np.int64).tobytes())
        self._triples = _key_set(model.triples.astype(np.int64).tobytes())
        self._starts_triple = np.zeros(_FILTER_SIZE, bool)  # by hash, so some other pairs seem to
        self._starts_triple[slots_of(model.triples >> SYLLABLE_BITS, _FILTER_SIZE)] = True

        (begin_begin, begin_inside), (inside_begin, inside_inside) = model.transitions.tolist()
        # A token's *lead* is its best score as inside minus its best score as begin. It wins
        # as inside when the lead passes `_low` (before a begin) or `_high` (before an inside).
        self._low, self._high = begin_begin - inside_begin, begin_inside - inside_inside
        # What a token adds to the next one's lead, when its own is below or above both.
        self._after_begin = begin_inside - begin_begin
        self._after_inside = inside_inside - inside_begin

        self._weights = [Growing(np.float64) for _ in (CURRENT, PREVIOUS, NEXT)]
        self._syllables, self._ranks = Growing(np.int64), Growing(np.int8)

    def learn(self, vocabulary: list[str]) -> None:
        """Work out the features of the tokens that the vocabulary has gained."""
        tokens = vocabulary[len(self._ranks.values) :]
        if not tokens:
            return
        lowered = list(map(str.lower, tokens))
        syllables = np.fromiter(map(self._syllable_ids.get, lowered, repeat(0)), np.int64)
        if self._lowercase_all_caps:
            for at in (np.fromiter(map(str.isupper, tokens), bool) & (syllables > 0)).nonzero()[0]:
                if len(tokens[at]) > 1 or tokens[at] in "YÝỞ":  # other lone capitals are labels
                    tokens[at] = lowered[at]
        weights = self._model.lexical[:, syllables] + self._model.shape[:, :1]
        for column, test in enumerate((str.isupper, str.istitle, str.isdigit), 1):
            weights += self._model.shape[:, [column]] * np.fromiter(map(test, tokens), bool)
        ranks = np.fromiter(map(_rank, tokens), np.int8)

        if not len(self._ranks.values):
            # A line break always begins, and cancels the transitions on both its sides.
            weights[[CURRENT, PREVIOUS, NEXT], LINE_BREAK] = -1e9, -self._after_begin, self._low
            syllables[LINE_BREAK], ranks[LINE_BREAK] = 0, _NEVER
        tables = [*self._weights, self._syllables, self._ranks]
        for table, more in zip(tables, [*weights, syllables, ranks], strict=True):
            table.extend(more)

    def is_listed(self, syllables: list[str]) -> bool:
        """Whether the model's word list has a word of two or three lower-case syllables."""
        key = 0
        for syllable in syllables:
            key = key << SYLLABLE_BITS | self._syllable_ids.get(syllable, 0)
        words = self._model.pairs if len(syllables) == 2 else self._model.triples
        at = int(words.searchsorted(key)) if len(syllables) in (2, 3) else len(words)
        return at < len(words) and words.item(at) == key

    def joins(self, tokens: Ints) -> Flags:
        """Whether each token joins the one before. The stream starts and ends in line breaks."""
        joined = self._viterbi(self._evidence(tokens))
        ranks = self._ranks.values.take(tokens)
        joined[1:] &= (ranks[1:] <= ranks[:-1]) & (ranks[:-1] != _NEVER)
        return joined

    def _evidence(self, tokens: Ints) -> Floats:
        """The sum of each token's feature weights."""
        evidence: Floats = self._weights[CURRENT].values.take(tokens)
        evidence[1:] += self._weights[PREVIOUS].values.take(tokens[:-1])
        evidence[:-1] += self._weights[NEXT].values.take(tokens[1:])

        syllables = self._syllables.values.take(tokens)
        pairs = syllables[:-1] << SYLLABLE_BITS | syllables[1:]
        ends_pair, starts_pair, ends_triple, starts_triple = self._model.listed
        listed_pairs = self._pairs.contains(pairs)
        evidence[:-1] += starts_pair * listed_pairs
        evidence[1:] += ends_pair * listed_pairs
        may_start = self._starts_triple.take(slots_of(pairs[:-1], _FILTER_SIZE)).nonzero()[0]
        triples = pairs.take(may_start) << SYLLABLE_BITS | syllables.take(may_start + 2)
        if len(listed_triples := may_start[self._triples.contains(triples)]):
            evidence[listed_triples] += starts_triple
            evidence[listed_triples + 2] += ends_triple
        return evidence

    def _viterbi(self, evidence: Floats) -> Flags:
        """The best labelling, true for inside.

        The transitions can move a lead only within a narrow band, so a token's own evidence
        nearly always settles its label. Only the few others need the recurrence.
        """
        low, high = self._low, self._high
        inside: Flags = evidence > high - self._after_inside
        unsure = ((evidence > low - self._after_begin) & ~inside).nonzero()[0]
        if not len(unsure):
            return inside
        follows_unsure = (sizes_of(unsure) == 1).nonzero()[0] + 1

        carried = np.where(inside[unsure - 1], self._after_inside, self._after_begin)
        alone = evidence[unsure]  # their leads without the transitions
        leads = alone + carried
        for at in follows_unsure.tolist():
            leads[at] = alone[at] + self._after_begin - (min(max(leads[at - 1], low), high) - low)

        inside[unsure] = leads > high
        in_band = unsure[(leads > low) & (leads <= high)]
        for at in in_band[::-1].tolist():
            inside[at] = not inside[at + 1]
        return inside


def _rank(token: str) -> int:
    if token[0].isdigit() or token in string.punctuation:
        return _NEVER
    return _CAPITAL if token[0].istitle() else _LOWER
