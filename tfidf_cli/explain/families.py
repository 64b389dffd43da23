"""One family's part of an explanation: the scheme's tree, and the usual figures read out of it."""

import numpy as np

from tfidf_cli.arrays import Floats, Ints
from tfidf_cli.explain.figures import Cell, FamilySteps, TermFacts, Vector
from tfidf_cli.query.bags import text_of
from tfidf_cli.search.scorer import Scorer
from tfidf_cli.search.searcher import Request
from tfidf_cli.search.term import Term, asked_key
from tfidf_cli.weighting.calculation import COUNT, DOCUMENT, TERM, Value, per_term
from tfidf_cli.weighting.scheme import Evidence, Scheme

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
    """`scores` has a row for each of the family's terms, and a column for each document."""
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
    return steps_of(scorer.scheme, evidence, facts, ids, scores)._replace(
        name=scorer.family.name,
        weight=scorer.family.weight,
        unknown=[text_of(key) for key in bag if key not in keys],
        boost_rule=_boost_rule(scorer, request),
    )


def steps_of(
    scheme: Scheme, evidence: Evidence, facts: list[TermFacts], ids: list[str], scores: Floats
) -> FamilySteps:
    """All that a prepared scheme can say, which is not the family's name or weight."""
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


def _optional(values: dict[str, Value], whose: str, column: int) -> dict[str, float]:
    names = {field: whose + name for field, name in _OPTIONAL.items()}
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
