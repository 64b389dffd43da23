"""The passages' part of an explanation, as two more families whose texts are passages."""

import numpy as np

from tfidf_cli.arrays import Flags, Ints
from tfidf_cli.explain.families import steps_of
from tfidf_cli.explain.figures import FamilySteps, ScoredPassage, TermFacts
from tfidf_cli.hits.whole import readable
from tfidf_cli.query.families import PASSAGE_PAIRS, PASSAGE_SYLLABLES, Family
from tfidf_cli.search.extents import extent_of
from tfidf_cli.search.searcher import Request, Searcher, SecondStage
from tfidf_cli.search.term import asked_text
from tfidf_cli.weighting.calculation import COUNT, DOCUMENT, TERM, Value, per_term
from tfidf_cli.weighting.scheme import Counts, Evidence, NewTexts


class PassageSteps:
    """A document that did not reach the second stage has no passage, and no count of any term."""

    def __init__(
        self, searcher: Searcher, request: Request, numbers: Ints, second: SecondStage
    ) -> None:
        self._sought, self._parts = request.sought, searcher.passage_parts(request, numbers, second)
        self._counts, lengths = (
            np.zeros(self._parts.shape, np.intp),
            np.zeros(len(numbers), np.intp),
        )
        self.passages: list[ScoredPassage | None] = [None] * len(numbers)
        documents, texts = searcher.snapshot.headers(numbers), searcher.snapshot.texts(numbers)
        reached = np.isin(numbers, second.documents).nonzero()[0]
        for passages, places, rows in searcher.passages(request, numbers[reached], second.passages):
            for column, row in zip(reached[places].tolist(), rows.tolist(), strict=True):
                span, document = passages.scored.item(row), documents[column]
                self._counts[:, column], lengths[column] = (
                    passages.counts[span],
                    passages.lengths[span],
                )
                extent = extent_of(passages, row, span, texts[column])
                pieces = (extent.lead, extent.heading + extent.body)
                self.passages[column] = ScoredPassage(
                    "… ".join(readable(document, piece) for piece in pieces if piece).strip(),
                    document.line_in_file(extent.line),
                    float(self._parts[:, column].sum()),
                )
        estimates = searcher.passage_statistics
        no_counts = Counts(*np.empty((3, 0), np.intp))  # BM25 needs none
        self._statistics = NewTexts(estimates.num_docs, estimates.mean_length, lengths, no_counts)

    def families(self, ids: list[str], is_shown: Flags) -> list[FamilySteps]:
        """`is_shown` says which of the sought terms to give."""
        if not self._sought.share:
            return []
        is_pair = self._sought.is_pair
        return [
            self._family(family, (is_own & is_shown).nonzero()[0], ids)
            for family, is_own in ((PASSAGE_SYLLABLES, ~is_pair), (PASSAGE_PAIRS, is_pair))
        ]

    def _family(self, family: Family, rows: Ints, ids: list[str]) -> FamilySteps:
        sought, counts = self._sought, self._counts[rows]
        scheme = sought.scheme.saturating_sooner(family.k1_factor).prepare(self._statistics)
        texts, df, boosts = (
            [asked_text(sought.terms[row]) for row in rows],
            sought.df[rows],
            sought.boosts[rows],
        )
        evidence = Evidence(
            np.arange(len(ids)),
            f=Value("f", counts.astype(float), (TERM, DOCUMENT), style=COUNT),
            df=per_term("df", df, COUNT),
            query_f=per_term("query f", np.ones(len(rows)), COUNT),
            boost=per_term("boost", boosts),
        )
        facts = list(map(TermFacts, texts, df.tolist(), scheme.idfs(df).tolist(), boosts.tolist()))
        steps = steps_of(scheme, evidence, facts, ids, self._parts[rows])
        return steps._replace(
            name=family.name, weight=family.weight * sought.share, of_passages=True
        )
