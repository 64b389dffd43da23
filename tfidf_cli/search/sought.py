"""What a query looks for in passages, and how much each of its terms weighs there."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.matching.patterns import ANY_LINK, PAIRED, Pattern, Phrase, Step, step_of
from tfidf_cli.query.bags import Bags, text_of
from tfidf_cli.query.clauses import Occur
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
from tfidf_cli.search.statistics import PassageStatistics
from tfidf_cli.search.term import MISTONED, Term
from tfidf_cli.search.weighing import WeightedQuery
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import fold
from tfidf_cli.weighting.bm25 import Bm25
from tfidf_cli.weighting.scheme import Scheme

_MOST_TERMS = 64  # the heaviest, if a whole document is the query


class SoughtTerm(NamedTuple):
    term: Term
    row: int  # among all the query's terms, family after family
    boost: float  # from the query
    phrase: Phrase
    length: int  # 1 for a syllable, 2 for a pair, and 0 for anything else


class Sought(NamedTuple):
    """Its arrays have a *column* for each term."""

    terms: list[SoughtTerm]
    is_pair: Flags
    df: Ints  # among passages
    boosts: Floats
    weights: Floats  # all that multiplies a term's saturated count
    k1: Floats
    quoted: list[Phrase]
    scheme: Bm25
    share: float  # how much of a passage's score is added to its document's


def sought_in_passages(
    bags: Bags,
    weighted: Sequence[WeightedQuery],
    term_set: TermSet,
    scheme: Scheme,
    statistics: PassageStatistics,
) -> Sought:
    """Under any scheme, BM25 chooses the passage. It adds to a score only under BM25 on `mixed`."""
    query, terms = bags.query, list(_terms(bags, weighted, term_set))
    if len(terms) > _MOST_TERMS:
        terms = sorted(terms, key=lambda sought: -sought.term.scale * sought.boost)[:_MOST_TERMS]
    figures = [(term.df, term.total, boost, length) for term, _, boost, _, length in terms]
    documents, occurrences, query_boosts, lengths = np.array(figures, float).reshape(-1, 4).T
    bm25 = scheme if isinstance(scheme, Bm25) else Bm25("bm25")
    is_pair, df = lengths == 2, statistics.df(documents, occurrences)
    idf = bm25.idf(num_docs=statistics.num_docs, df=df)
    boosts = idf**PASSAGE_SYLLABLES.rarity_exponent * query_boosts
    weights = np.where(is_pair, PASSAGE_PAIRS.weight, PASSAGE_SYLLABLES.weight) * idf * boosts
    k1 = np.where(is_pair, bm25.k1 * PASSAGE_PAIRS.k1_factor, bm25.k1)
    quoted = [
        phrase
        for condition in query.conditions
        if condition.occur is Occur.MUST and condition.is_typed
        for phrase in condition.phrases
    ]
    is_added = term_set.is_blend and scheme is bm25 and query.text
    is_question = bool(query.asking) or "?" in query.text
    share = passage_weight(len(query.terms.syllables), is_question, statistics.long_share)
    return Sought(terms, is_pair, df, boosts, weights, k1, quoted, bm25, share if is_added else 0.0)


def _terms(
    bags: Bags, weighted: Sequence[WeightedQuery], term_set: TermSet
) -> Iterator[SoughtTerm]:
    first_row = 0
    for scorer, terms, boosts, _ in weighted:
        family = scorer.family
        if family == FORMS:
            expansions = bags.expansions(family)
            for row, (term, boost) in enumerate(zip(terms, boosts, strict=True), first_row):
                yield SoughtTerm(term, row, boost, (expansions[term.key].patterns,), 0)
        elif family in (MIXED_SYLLABLES, MIXED_PAIRS) or not term_set.is_blend:
            for row, (term, boost) in enumerate(zip(terms, boosts, strict=True), first_row):
                yield SoughtTerm(term, row, boost, *_phrase_of(term.key, family.folds_accents))
        first_row += len(terms)


@lru_cache(maxsize=1 << 14)
def _phrase_of(key: str, folds_accents: bool) -> tuple[Phrase, int]:
    if key.startswith(MISTONED):
        key = fold(text_of(key.removeprefix(MISTONED)))
    is_pair, steps = " " in key, list[Step]()
    for member in key.split(" "):
        is_loose = folds_accents and not member.startswith(AS_TYPED)
        steps += (step_of(s, is_loose, folds_accents and is_pair) for s in SYLLABLE.findall(member))
    is_paired = text_of(key).replace("_", "").replace(" ", "").isalnum()
    pattern = Pattern(tuple(steps), (PAIRED if is_paired else ANY_LINK,) * len(steps))
    return ((pattern,),), len(steps) if is_paired and len(steps) <= 2 else 0
