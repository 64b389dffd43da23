"""The stretches of a long text that are worth reading, by its sketch."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from tfidf_cli.arrays import Flags
from tfidf_cli.search.patterns import Pattern
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.sketches import OVERLAP, Sketch, Stretch, pair_keys
from tfidf_cli.text.spelling import fold, has_accents

LONGEST_PATTERN = OVERLAP // 32  # syllables; a longer one may run past the end of a stretch

_FIRST_ROUND, _ROUND = 16, 8
_FALSE_ALARMS = 1 / 100  # of the stretches; twice as many as a filter raises on average


def stretches_with(sketch: Sketch, patterns: Iterable[Pattern]) -> list[Stretch]:
    """Every stretch that has one of the patterns, and a few that have none."""
    flags = [_may_hold(sketch, pattern) for pattern in patterns]
    return sketch.stretches(np.any(flags, axis=0).nonzero()[0])


def likeliest(
    sketch: Sketch, patterns: Mapping[Pattern, float]
) -> Iterator[tuple[float, list[Stretch]]]:
    """A few rounds of stretches, heaviest first, each with the most weight that one may hold."""
    ceilings = np.zeros(len(sketch.table))
    for pattern, weight in patterns.items():
        ceilings[_may_hold(sketch, pattern)] += weight
    count = _FIRST_ROUND + int(_FALSE_ALARMS * len(ceilings))
    waiting = (-ceilings).argsort(kind="stable")[:count]
    size = min(_FIRST_ROUND, int(np.count_nonzero(ceilings == ceilings.max())))
    while len(waiting):
        yield float(ceilings[waiting[0]]), sketch.stretches(np.sort(waiting[:size]))
        waiting, size = waiting[size:], _ROUND


def _may_hold(sketch: Sketch, pattern: Pattern) -> Flags:
    syllables = pattern.syllables[:LONGEST_PATTERN]
    folded = fingerprints(map(fold, syllables))
    firsts = np.flatnonzero(pattern.paired[: len(syllables) - 1])
    exact = fingerprints(own for own in syllables if has_accents(own) and not pattern.allows_bare)
    pairs = pair_keys(folded[firsts], folded[firsts + 1])
    return sketch.may_have(np.concatenate([folded, exact, pairs]))
