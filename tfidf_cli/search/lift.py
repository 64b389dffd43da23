"""How much it adds to be the file that a query names: enough to lead, and no more."""

from collections.abc import Sequence

from tfidf_cli.query.clauses import Expansion, Query
from tfidf_cli.query.families import LONE_NAME_LIFT, MIXED_SYLLABLES, NAME_LIFT, PART_OF_NAME_LIFT
from tfidf_cli.query.reasons import Reason
from tfidf_cli.search.scorer import Scorer
from tfidf_cli.search.weighing import WeightedQuery


def with_names_weighed(query: Query, weighted: Sequence[WeightedQuery], scorer: Scorer) -> Query:
    """A name weighs in proportion to its words. It weighs more if the file's text lacks them."""
    usual_score = sum(
        term.scale * weight
        for family in weighted
        for term, weight in zip(family.terms, family.weights, strict=True)
    )
    if not scorer.scheme.counts_idf_once or not usual_score:
        return query
    (syllables,) = (each.terms for each in weighted if each.scorer.family == MIXED_SYLLABLES)

    def weighed(reference: Expansion) -> Expansion:
        if reference.reading.reason not in (Reason.ITS_NAME, Reason.IN_ITS_NAME):
            return reference
        has_words = len(syllables) == len(set(query.terms.syllables)) and all(
            term.counts_in(reference.documents).all() for term in syllables
        )
        lift = NAME_LIFT if has_words else LONE_NAME_LIFT
        if reference.reading.reason == Reason.IN_ITS_NAME:
            lift *= PART_OF_NAME_LIFT / NAME_LIFT
        (scale,) = scorer.scales([len(reference.documents)])
        return reference._replace(weight=lift * usual_score / scale)

    return query._replace(references=list(map(weighed, query.references)))
