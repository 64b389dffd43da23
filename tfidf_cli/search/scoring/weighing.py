"""From queries to their weighted terms. The new terms of all families are read in one pass."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.spelling import has_accents
from tfidf_cli.arrays import Flags, Ints, batches
from tfidf_cli.cache import CacheTable
from tfidf_cli.query.bags import Bags
from tfidf_cli.query.clauses import Expansion, Query, Reason
from tfidf_cli.query.families import (
    LONE_NAME_LIFT,
    MIXED_SYLLABLES,
    NAME_LIFT,
    PART_OF_NAME_LIFT,
    Family,
    keys_of,
)
from tfidf_cli.search.scoring.scorer import Scorer
from tfidf_cli.search.scoring.term import MISTONED, Term, asked_key, dense_row
from tfidf_cli.store.inverted import Carried, PostingRanges, TermFinder, merge_repeats
from tfidf_cli.store.lexicon import accepts_mistoned, accepts_pair
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.weighting.scheme import Counts

_POSTINGS_AT_A_TIME = 1 << 16  # so that the arrays stay in cache


class WeightedQuery(NamedTuple):
    """The terms of a query that one family knows."""

    scorer: Scorer
    terms: list[Term]
    boosts: list[float]  # from the query
    weights: list[float]  # with those boosts


class TermSource(NamedTuple):
    """Where new terms are read from: a whole snapshot, whatever a view hides of it."""

    snapshot: Snapshot
    finder: TermFinder
    earlier_rows: CacheTable[tuple[Family, str], Carried]  # of common terms, from before a commit


class _NewTerm(NamedTuple):
    scorer: Scorer
    key: str
    found: PostingRanges


def weigh(
    source: TermSource, scorers: Sequence[Scorer], queries: Sequence[Bags], visible: Flags | None
) -> list[list[WeightedQuery]]:
    """Weigh terms, by query and family. A term that only hidden documents have counts as absent."""
    bags = [[query.bag(scorer.family) for query in queries] for scorer in scorers]
    asked = ([key for bag in of_family for key in bag] for of_family in bags)
    _load(source, zip(scorers, asked, strict=True))
    return [
        [
            _weighted(scorer, query, bag[place], _held(source, scorer, bag[place], visible))
            for scorer, bag in zip(scorers, bags, strict=True)
        ]
        for place, query in enumerate(queries)
    ]


def weigh_derived(source: TermSource, scorer: Scorer, query: Bags) -> WeightedQuery:
    """Weigh the terms of a family whose postings come with the query, and are not cached."""
    terms: list[Term] = []
    for key, expansion in query.expansions(scorer.family).items():
        documents, counts = expansion.documents, expansion.counts
        if len(documents) >= scorer.common_df:
            terms += scorer.dense(key, dense_row(documents, counts, source.snapshot.max_doc))
        else:
            terms += scorer.listed([key], [0, len(documents)], documents, counts)
    return _weighted(scorer, query, query.bag(scorer.family), terms)


def _held(
    source: TermSource, scorer: Scorer, keys: Iterable[str], visible: Flags | None
) -> list[Term]:
    """Return the terms that visible documents have. An absent pair is retried with a wrong tone."""
    held, known = [], scorer.terms
    for key in keys:
        if (term := known.get(key)) and (visible is None or term.is_in(visible)):
            held.append(term)
        elif key in scorer.rivalled:
            _load(source, [(scorer, [MISTONED + key])])
            held += _held(source, scorer, [MISTONED + key], visible)
    return held


def _weighted(
    scorer: Scorer, query: Bags, bag: dict[str, float], terms: list[Term]
) -> WeightedQuery:
    boosts = [bag.get(term.key) or bag[asked_key(term)] for term in terms]
    if not scorer.scheme.weighs_queries:
        return WeightedQuery(scorer, terms, boosts, boosts)
    counted = query.counts(scorer.family)
    tf = np.array([counted[asked_key(term)] for term in terms], np.intp)
    counts = Counts(tf, np.zeros(len(tf), np.intp), np.array([term.df for term in terms], np.intp))
    weights = scorer.scheme.query_weights(scorer.new_texts(counts, np.array([tf.sum()])))
    return WeightedQuery(scorer, terms, boosts, (weights * boosts).tolist())


def _load(source: TermSource, asked: Iterable[tuple[Scorer, list[str]]]) -> None:
    """Read the terms that the scorers have not met yet."""
    inverted, plain, repeating = source.snapshot.inverted, list[_NewTerm](), list[_NewTerm]()
    for scorer, keys in asked:
        for key in dict.fromkeys(keys):
            if key in scorer.terms:
                continue
            found = _find(source, scorer, key)
            if not found.size:
                scorer.terms[key] = None
            elif found.size >= scorer.common_df:
                scorer.keep(scorer.dense(key, _row(source, _NewTerm(scorer, key, found))))
            else:
                (repeating if found.has_repeats else plain).append(_NewTerm(scorer, key, found))
    for new in filter(None, (plain, repeating)):
        for part in batches((term.found.size for term in new), _POSTINGS_AT_A_TIME):
            lists = inverted.read([term.found for term in new[part]])
            bounds, documents, counts = merge_repeats(lists) if new is repeating else lists
            edges, done = bounds.tolist(), 0
            for scorer, terms in groupby(new[part], attrgetter("scorer")):
                keys = [term.key for term in terms]
                span = slice(edges[done], edges[done + len(keys)])
                inner = [edge - span.start for edge in edges[done : done + len(keys) + 1]]
                scorer.keep(scorer.listed(keys, inner, documents[span], counts[span]))
                done += len(keys)


def _row(source: TermSource, term: _NewTerm) -> Ints:
    """A common term's count in every document. After a commit, only new segments are read."""
    carried = source.earlier_rows.take((term.scorer.family, term.key))
    since = carried.limit if carried else 0
    postings = source.snapshot.inverted.read([term.found.since(since)])
    documents, counts, size = postings.documents, postings.counts, source.snapshot.max_doc
    if not carried:
        return dense_row(documents, counts, size)
    earlier = carried.counts[:since] * source.snapshot.live[:since]
    return np.concatenate([earlier, dense_row(documents - since, counts, size - since)])


def _find(source: TermSource, scorer: Scorer, key: str) -> PostingRanges:
    family, term = scorer.family, key.removeprefix(MISTONED)
    accepts = accepts_pair if term == key else accepts_mistoned
    keys = keys_of(term, family.folds_accents)
    found = source.finder.find(family.field_of(term), keys, accepts)
    if found.has_rivals and family.folds_accents and term == key and has_accents(key):
        scorer.rivalled.add(key)
    return found


def with_names_weighed(query: Query, weighted: Sequence[WeightedQuery], scorer: Scorer) -> Query:
    """Weigh each named file in proportion to the query's words, and more if its text lacks them."""
    usual_score = sum(
        term.scale * weight
        for family in weighted
        for term, weight in zip(family.terms, family.weights, strict=True)
    )
    if not scorer.scheme.counts_idf_once or not usual_score:
        return query
    (syllables,) = (family.terms for family in weighted if family.scorer.family == MIXED_SYLLABLES)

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
