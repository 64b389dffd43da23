"""A second stage: a model reads the best hits, and its verdict is added to their scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats
from tfidf_cli.models.cross_encoder import load
from tfidf_cli.query.accents import in_full_words
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import REFERENCES
from tfidf_cli.search import topk
from tfidf_cli.search.contributions import Contributions
from tfidf_cli.search.extracts import extract, weighted_patterns
from tfidf_cli.search.searcher import Ranked, Request, Rerank, Searcher

WEIGHT = 1 / 6  # of the best score, for each unit of a logit


class Verdict(NamedTuple):
    """What the model read and said, for the first hits of a ranking in their first order."""

    question: str
    texts: list[str]
    logits: Floats
    unit: float  # the score that one unit of a logit is worth

    @property
    def parts(self) -> Floats:
        """None is negative, so that the hits that were read stay above those that were not."""
        return self.unit * (self.logits - float(self.logits.min(initial=np.inf)))


def judge(
    searcher: Searcher, request: Request, ranking: Sequence[Ranked], rerank: Rerank
) -> Verdict:
    model, ranking = load(rerank.model), ranking[: rerank.depth]
    if not ranking:
        return Verdict("", [], np.empty(0), 0.0)
    numbers = np.array([entry.number for entry in ranking])
    scope = request.filter.scope if request.filter else None
    dictionary = searcher.dictionary if scope is None else Dictionary(searcher.snapshot, scope)
    question, patterns = (
        in_full_words(request.query, dictionary, numbers),
        weighted_patterns(request),
    )
    texts = [extract(searcher, number, request, patterns) for number in numbers.tolist()]
    # The model may reorder what words found, but should not overrule a document that was named.
    scores = np.array([entry.score for entry in ranking])
    named = [weighted for weighted in request.weighted if weighted.scorer.family == REFERENCES]
    scores -= Contributions(named).tables(numbers)[1].sum(axis=0)
    return Verdict(
        question, texts, model.logits(question, texts), WEIGHT * (float(scores.max()) or 1)
    )


def reordered(ranking: Sequence[Ranked], verdict: Verdict) -> list[Ranked]:
    read = [
        entry._replace(score=round(entry.score + part, topk.DECIMALS), meaning=part)
        for entry, part in zip(ranking, verdict.parts.tolist(), strict=False)
    ]
    return [*sorted(read, key=lambda entry: (-entry.score, entry.id)), *ranking[len(read) :]]
