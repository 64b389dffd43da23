"""Each family's part of an explanation: the scheme's tree, and the usual figures read out of it."""

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.explain.figures import Cell, FamilySteps, ScoredPassage, TermFacts, Vector
from tfidf_cli.hits.whole import readable
from tfidf_cli.query.bags import text_of
from tfidf_cli.query.families import PASSAGE_PAIRS, PASSAGE_SYLLABLES, Family
from tfidf_cli.search.passages.extents import extent_of
from tfidf_cli.search.scoring.scorer import Scorer
from tfidf_cli.search.scoring.term import Term, asked_key, asked_text
from tfidf_cli.search.searcher import Request, Searcher, SecondStage
from tfidf_cli.weighting.calculation import COUNT, DOCUMENT, TERM, Value, per_term
from tfidf_cli.weighting.scheme import Counts, Evidence, NewTexts, Scheme

# The fields of a `Vector` that only some schemes have, by their names in the tree.
_OPTIONAL = {
    "factor": "factor",
    "outside": "squares outside",
    "max_count": "max f",
    "mean_count": "mean f",
}


def family_steps(
    request: Request,
    scorer: Scorer,
    terms: list[Term],
    numbers: Ints,
    ids: list[str],
    scores: Floats,
) -> FamilySteps:
    """Explain one family. `scores` has a row for each term, and a column for each document."""
    bag, query_counts = request.bags.bag(scorer.family), request.bags.counts(scorer.family)
    keys, df = list(map(asked_key, terms)), np.array([term.df for term in terms], int)
    counts = np.array([term.counts_in(numbers) for term in terms], float).reshape(scores.shape)
    idf = scorer.scheme.idfs(df)
    boosts = idf**scorer.rarity_exponent * [bag[key] for key in keys]
    evidence = Evidence(
        numbers,
        f=Value("f", counts, (TERM, DOCUMENT), style=COUNT),
        df=per_term("df", df, COUNT),
        query_f=per_term("query f", [query_counts[key] for key in keys], COUNT),
        boost=per_term("boost", boosts) if request.variant.terms.is_blend else None,
    )
    facts = list(map(TermFacts, map(text_of, keys), df.tolist(), idf.tolist(), boosts.tolist()))
    return _steps_of(scorer.scheme, evidence, facts, ids, scores)._replace(
        name=scorer.family.name,
        weight=scorer.family.weight,
        unknown=[text_of(key) for key in bag if key not in keys],
        boost_rule=_boost_rule(scorer, request),
    )


def _steps_of(
    scheme: Scheme, evidence: Evidence, facts: list[TermFacts], ids: list[str], scores: Floats
) -> FamilySteps:
    """Read a family's figures out of its scheme's tree. The caller fills in name and weight."""
    tree, steps = scheme.explain(evidence)
    tree = tree.exported()
    values, texts = tree.by_name(), [term.term for term in facts]

    def query_figure(name: str, row: int) -> float:
        return values[name].at(row, 0) if name in values else 1.0

    query_cells = []
    for row, text in enumerate(texts):
        tf, idf = query_figure("query tf", row), query_figure("query idf", row)
        query_cells.append(Cell(text, int(evidence.query_f.at(row, 0)), tf, idf, tf * idf, 0, 0))
    query = Vector(
        "query", query_cells, query_figure("query length", 0), **_optional(values, "query ", 0)
    )

    documents = []
    for column, key in enumerate(ids):
        cells = []
        for row, text in enumerate(texts):
            tf, idf, product = (values[name].at(row, column) for name in ("tf", "idf", "product"))
            count, score = int(evidence.f.at(row, column)), float(scores[row, column])
            cells.append(Cell(text, count, tf, idf, tf * idf, product, score))
        length, dot = values["length"].at(0, column), sum(cell.product for cell in cells)
        documents.append(
            Vector(key, cells, length, dot, tree.at(0, column), **_optional(values, "", column))
        )

    return FamilySteps(
        name="",
        weight=1.0,
        parts=scheme.parts(),
        mean_length=scheme.statistics.mean_length,
        terms=facts,
        unknown=[],
        query=query,
        documents=documents,
        calculation=tree,
        steps=steps,
        boost_rule="",
        size=scheme.statistics.num_docs,
    )


def _optional(values: dict[str, Value], prefix: str, column: int) -> dict[str, float]:
    names = {field: prefix + name for field, name in _OPTIONAL.items()}
    return {field: values[name].at(0, column) for field, name in names.items() if name in values}


def _boost_rule(scorer: Scorer, request: Request) -> str:
    question_boost = request.variant.terms.question_boost
    if question_boost == 1:
        return ""
    usual = f"idf ^ {scorer.rarity_exponent:g}" if scorer.rarity_exponent else "1"
    if scorer.family.is_derived:
        return f"in {scorer.family.name}, boost = {usual} × the alternative's weight"
    kept = (
        ", and × the share that a word with alternatives keeps" if request.query.expansions else ""
    )
    return f"boost = {usual}, and × {question_boost:g} for words that only ask{kept}"


class PassageSteps:
    """Explains documents' best passages. One that missed the second stage has only counts of 0."""

    def __init__(
        self, searcher: Searcher, request: Request, numbers: Ints, second: SecondStage
    ) -> None:
        self._sought, self._parts = request.sought, searcher.passage_parts(request, numbers, second)
        self._counts = np.zeros(self._parts.shape, np.intp)
        lengths = np.zeros(len(numbers), np.intp)
        self.passages: list[ScoredPassage | None] = [None] * len(numbers)
        documents, texts = searcher.snapshot.headers(numbers), searcher.snapshot.texts(numbers)
        reached = np.isin(numbers, second.documents).nonzero()[0]
        for passages, places, rows in searcher.passages(request, numbers[reached], second.passages):
            for column, row in zip(reached[places].tolist(), rows.tolist(), strict=True):
                span, document = passages.scored.item(row), documents[column]
                self._counts[:, column] = passages.counts[span]
                lengths[column] = passages.lengths[span]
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
        """The steps of the passages' syllables and pairs, for the terms flagged in `is_shown`."""
        if not self._sought.share:
            return []
        is_pair = self._sought.is_pair
        return [
            self._family(family, (in_family & is_shown).nonzero()[0], ids)
            for family, in_family in ((PASSAGE_SYLLABLES, ~is_pair), (PASSAGE_PAIRS, is_pair))
        ]

    def _family(self, family: Family, rows: Ints, ids: list[str]) -> FamilySteps:
        sought, counts = self._sought, self._counts[rows]
        scheme = sought.scheme.saturating_sooner(family.k1_factor).prepare(self._statistics)
        texts = [asked_text(sought.terms[row]) for row in rows]
        df, boosts = sought.df[rows], sought.boosts[rows]
        evidence = Evidence(
            np.arange(len(ids)),
            f=Value("f", counts.astype(float), (TERM, DOCUMENT), style=COUNT),
            df=per_term("df", df, COUNT),
            query_f=per_term("query f", np.ones(len(rows)), COUNT),
            boost=per_term("boost", boosts),
        )
        facts = list(map(TermFacts, texts, df.tolist(), scheme.idfs(df).tolist(), boosts.tolist()))
        steps = _steps_of(scheme, evidence, facts, ids, self._parts[rows])
        return steps._replace(
            name=family.name, weight=family.weight * sought.share, of_passages=True
        )
