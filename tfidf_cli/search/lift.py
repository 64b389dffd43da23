"""How much it adds to be the file that a query names: enough to lead, and no more."""

from collections.abc import Sequence

import numpy as np

from tfidf_cli.query.clauses import IN_NAME, OWN_NAME, Expansion, Query
from tfidf_cli.query.families import LONE_NAME_LIFT, MIXED_SYLLABLES, NAME_LIFT, PART_OF_NAME_LIFT
from tfidf_cli.search.scorer import Scorer, WeightedQuery


def with_names_weighed(query: Query, weighted: Sequence[WeightedQuery], scorer: Scorer) -> Query:
    """A name weighs in proportion to its words. It weighs more if the file's text lacks them."""
    usual_score = sum(
        term.scale * weight
        for _, terms, weights in weighted
        for term, weight in zip(terms, weights, strict=True)
    )
    if not scorer.scheme.counts_idf_once or not usual_score:
        return query
    (syllables,) = (terms for own, terms, _ in weighted if own.family == MIXED_SYLLABLES)

    def weighed(reference: Expansion) -> Expansion:
        if reference.reading.reason not in (OWN_NAME, IN_NAME):
            return reference
        has_words = len(syllables) == len(set(query.terms.syllables)) and all(
            term.counts_in(reference.documents).all() for term in syllables
        )
        lift = NAME_LIFT if has_words else LONE_NAME_LIFT
        if reference.reading.reason == IN_NAME:
            lift *= PART_OF_NAME_LIFT / NAME_LIFT
        (scale,) = scorer.scales(np.array([len(reference.documents)])).tolist()
        return reference._replace(weight=lift * usual_score / scale)

    return query._replace(references=list(map(weighed, query.references)))
