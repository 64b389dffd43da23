"""A third stage: a model reads the best hits' passages, and its verdict is added."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats
from tfidf_cli.document import Document, location_of, parts_at
from tfidf_cli.matching.tables import named_cells
from tfidf_cli.query.families import REFERENCES
from tfidf_cli.search.passages.extents import Extent, cited_offset, extent_of
from tfidf_cli.search.rerank.cross_encoder import load
from tfidf_cli.search.rerank.question import in_full_words
from tfidf_cli.search.scoring import topk
from tfidf_cli.search.scoring.topk import Contributions
from tfidf_cli.search.searcher import Ranked, Request, Rerank, Searcher
from tfidf_cli.store.stream import SpanKind

_WEIGHT = 1 / 6  # of the best score, for each unit of a logit
_MORE_PASSAGES = 0.5  # for each hit that is read, besides the best passage of each
_MOST_OF_ONE = 6  # passages of one document
_LONGEST_TEXT = 4000  # characters, for text with few spaces


class _Candidate(NamedTuple):
    """A passage that the model may read."""

    hit: int  # its document's place in the ranking
    lag: float  # by how much its words score less than those of that document's best passage
    offset: int
    text: str


class Verdict(NamedTuple):
    """The passage that the model preferred in each hit that it read, in the hits' old order."""

    question: str
    texts: list[str]
    offsets: list[int]
    logits: Floats
    unit: float  # the score that one unit of a logit is worth

    @property
    def parts(self) -> Floats:
        """What each hit gains. None is negative, so hits that were read stay above the rest."""
        return self.unit * (self.logits - float(self.logits.min(initial=np.inf)))


def judge(
    searcher: Searcher, request: Request, ranking: Sequence[Ranked], rerank: Rerank
) -> Verdict:
    model, ranking = load(rerank.model), ranking[: rerank.depth]
    if not ranking:
        return Verdict("", [], [], np.empty(0), 0.0)
    numbers = np.array([entry.number for entry in ranking])
    scope = request.filter.scope if request.filter else None
    dictionary = searcher.dictionary_of(scope)
    question = in_full_words(request.query, dictionary, numbers)
    # The model may reorder what words found, but should not overrule a document that was named.
    scores = np.array([entry.score for entry in ranking])
    named = [weighted for weighted in request.weighted if weighted.scorer.family == REFERENCES]
    by_words = scores - Contributions(named).table(numbers)[1].sum(axis=0)
    unit = _WEIGHT * (float(by_words.max()) or 1)

    bests, others = [], []
    for best, *rest in _candidates(searcher, request, ranking):
        bests.append(best)
        others += rest
    others.sort(key=lambda other: (other.lag - scores[other.hit], other.hit, other.offset))
    read = [*sorted(bests), *others[: int(_MORE_PASSAGES * rerank.depth)]]
    logits = model.logits(question, [candidate.text for candidate in read])
    winners = list(range(len(ranking)))
    for at, candidate in enumerate(read):
        if logits[at] > logits[winners[candidate.hit]]:
            winners[candidate.hit] = at
    texts, offsets = [read[at].text for at in winners], [read[at].offset for at in winners]
    return Verdict(question, texts, offsets, logits[winners], unit)


def reordered(ranking: Sequence[Ranked], verdict: Verdict) -> list[Ranked]:
    read = [
        entry._replace(score=round(entry.score + part, topk.DECIMALS), meaning=part, offset=offset)
        for entry, part, offset in zip(
            ranking, verdict.parts.tolist(), verdict.offsets, strict=False
        )
    ]
    return [*sorted(read, key=lambda entry: (-entry.score, entry.id)), *ranking[len(read) :]]


def _candidates(
    searcher: Searcher, request: Request, ranking: Sequence[Ranked]
) -> Iterator[list[_Candidate]]:
    """Yield each hit's passages, best first. A cited passage is its hit's only candidate."""
    numbers, snapshot = np.array([entry.number for entry in ranking]), searcher.snapshot
    documents, texts = snapshot.headers(numbers), snapshot.texts(numbers)
    at_hand = ranking[0].second_stage.passages
    for passages, hits, rows in searcher.passages(request, numbers, at_hand):
        merits = passages.merits
        for hit, row in zip(hits.tolist(), rows.tolist(), strict=True):
            cited = cited_offset(request.query, ranking[hit].number, documents[hit], texts[hit])
            first, stop = passages.span_bounds[row : row + 2]
            order = (-merits[first:stop]).argsort(kind="stable")
            best, *rest = (first + order[:_MOST_OF_ONE]).tolist()
            rivals = [span for span in rest if merits[span] > merits[best] / 2 and cited is None]
            yield [
                _Candidate(
                    hit,
                    merits.item(best) - merits.item(span),
                    passages.spans["offset"].item(span),
                    _as_read(documents[hit], extent_of(passages, row, span, texts[hit], cited)),
                )
                for span in (best, *rivals)
            ]


def _as_read(document: Document, extent: Extent) -> str:
    """Return what the model reads: a passage under its document's title and section's heading."""
    text = (extent.heading + extent.body).decode(errors="ignore")
    if extent.kind == SpanKind.ROW and extent.lead:
        cells = named_cells(document, extent.lead, extent.before, extent.body, extent.after)
        text = "; ".join(f"{name}: {cell}" for name, cell in cells.items() if cell)
    body, title = " ".join(text.split())[:_LONGEST_TEXT], " ".join(document.title.split())
    section = location_of(parts_at(document.outline, extent.line), extent.line).section or ""
    is_new = section not in title and section not in body
    return "\n".join(filter(None, [title * (not body.startswith(title)), section * is_new, body]))
