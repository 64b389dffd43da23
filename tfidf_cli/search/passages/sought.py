"""What a query looks for in passages, and how much each of its terms weighs there."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import fold
from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.matching.matcher import MOST_TERMS
from tfidf_cli.matching.patterns import ANY_LINK, PAIRED, Pattern, PatternStep, Phrase, step_of
from tfidf_cli.query.bags import Bags, text_of
from tfidf_cli.query.clauses import Occur, Query
from tfidf_cli.query.families import (
    AS_TYPED,
    FORMS,
    MIXED_PAIRS,
    MIXED_SYLLABLES,
    PASSAGE_PAIRS,
    PASSAGE_SYLLABLES,
    TermSet,
    passage_weight,
)
from tfidf_cli.search.scoring.statistics import PassageStatistics
from tfidf_cli.search.scoring.term import MISTONED, Term
from tfidf_cli.search.scoring.weighing import WeightedQuery
from tfidf_cli.weighting.bm25 import Bm25
from tfidf_cli.weighting.scheme import Scheme

_PAIR = 2  # as a length


class Sought(NamedTuple):
    """The terms to look for in passages. Its lists and arrays have a *column* for each term."""

    terms: list[Term]
    rows: list[int]  # among all the query's terms, family after family
    lengths: Ints  # 1 for a syllable, 2 for a pair, and 0 for anything else
    short: dict[int, tuple[PatternStep, ...]]  # by column, the syllables and pairs
    long: dict[int, Phrase]  # by column, the other terms
    df: Ints  # among passages
    boosts: Floats
    weights: Floats  # all that multiplies a term's saturated count
    k1: Floats
    quoted: list[Phrase]
    scheme: Bm25
    share: float  # how much of a passage's score is added to its document's

    @property
    def is_pair(self) -> Flags:
        is_pair: Flags = self.lengths == _PAIR
        return is_pair


class _Asked(NamedTuple):
    """Terms of the query, as parallel lists."""

    terms: list[Term]
    rows: list[int]
    boosts: list[float]
    phrases: list[tuple[Phrase, int]]  # each with its length

    def heaviest(self, count: int) -> _Asked:
        weights = [term.scale * boost for term, boost in zip(self.terms, self.boosts, strict=True)]
        kept = sorted(range(len(weights)), key=lambda at: -weights[at])[:count]
        return _Asked._make([values[at] for at in kept] for values in self)


_WEIGHTS = np.array([PASSAGE_SYLLABLES.weight] * _PAIR + [PASSAGE_PAIRS.weight])  # by length
_K1_FACTORS = np.array([PASSAGE_SYLLABLES.k1_factor] * _PAIR + [PASSAGE_PAIRS.k1_factor])


def passage_share(
    query: Query, term_set: TermSet, scheme: Scheme, statistics: PassageStatistics
) -> float:
    """How much of a passage's score is added to its document's. Only BM25 on `mixed` adds any."""
    if not (term_set.is_blend and isinstance(scheme, Bm25) and query.text):
        return 0.0
    is_question = bool(query.asking) or "?" in query.text
    return passage_weight(len(query.terms.syllables), is_question, statistics.long_share)


def sought_in_passages(
    bags: Bags,
    weighted: Sequence[WeightedQuery],
    term_set: TermSet,
    scheme: Scheme,
    statistics: PassageStatistics,
) -> Sought:
    """Weigh terms by BM25, to choose a passage under any scheme."""
    query, asked = bags.query, _asked(bags, weighted, term_set)
    if len(asked.terms) > MOST_TERMS:  # as when a whole document is the query
        asked = asked.heaviest(MOST_TERMS)
    short, long = {}, {}
    for column, (phrase, length) in enumerate(asked.phrases):
        if length:
            short[column] = phrase[0][0].steps
        else:
            long[column] = phrase
    lengths = np.array([length for _, length in asked.phrases], np.intp)

    bm25 = scheme if isinstance(scheme, Bm25) else Bm25("bm25")
    df = np.array([statistics.df(term.df, term.total) for term in asked.terms], np.intp)
    idf = bm25.idf(num_docs=statistics.num_docs, df=df)
    boosts = idf**PASSAGE_SYLLABLES.rarity_exponent * asked.boosts
    weights, k1 = _WEIGHTS.take(lengths) * idf * boosts, bm25.k1 * _K1_FACTORS.take(lengths)
    quoted = [
        phrase
        for condition in query.conditions
        if condition.occur is Occur.MUST and condition.is_typed
        for phrase in condition.phrases
    ]
    share = passage_share(query, term_set, scheme, statistics)
    return Sought(
        asked.terms, asked.rows, lengths, short, long, df, boosts, weights, k1, quoted, bm25, share
    )


def _asked(bags: Bags, weighted: Sequence[WeightedQuery], term_set: TermSet) -> _Asked:
    asked, stop = _Asked([], [], [], []), 0
    for of_family in weighted:
        family, terms = of_family.scorer.family, of_family.terms
        stop += len(terms)
        if family == FORMS:
            expansions = bags.expansions(family)
            asked.phrases.extend(((expansions[term.key].patterns,), 0) for term in terms)
        elif family in (MIXED_SYLLABLES, MIXED_PAIRS) or not term_set.is_blend:
            asked.phrases.extend([_phrase_of(term.key, family.folds_accents) for term in terms])
        else:
            continue
        asked.terms.extend(terms)
        asked.rows.extend(range(stop - len(terms), stop))
        asked.boosts.extend(of_family.boosts)
    return asked


@lru_cache(maxsize=1 << 14)
def _phrase_of(key: str, folds_accents: bool) -> tuple[Phrase, int]:
    """Return a term's phrase, and its length: 1 for a syllable, 2 for a pair, or else 0."""
    if key.startswith(MISTONED):
        key = fold(text_of(key.removeprefix(MISTONED)))
    is_pair, steps = " " in key, list[PatternStep]()
    for member in key.split(" "):
        is_loose = folds_accents and not member.startswith(AS_TYPED)
        steps += (step_of(s, is_loose, folds_accents and is_pair) for s in SYLLABLE.findall(member))
    is_paired = text_of(key).replace("_", "").replace(" ", "").isalnum()
    pattern = Pattern(tuple(steps), (PAIRED if is_paired else ANY_LINK,) * len(steps))
    return ((pattern,),), len(steps) if is_paired and len(steps) <= 2 else 0
