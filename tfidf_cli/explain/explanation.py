"""What `explain` returns, and how it is drawn: in brief, step by step, or as a comparison."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfidf_cli.explain.figures import Alternative, Detail, Explained, FamilySteps, Reranking
from tfidf_cli.explain.steps import Steps, equation
from tfidf_cli.hits.breakdown import MEANING
from tfidf_cli.report.blocks import (
    ABSENT,
    Block,
    Heading,
    Line,
    Row,
    Styled,
    Table,
    Text,
    advice,
    hint,
    labelled,
    short_names,
    variant_lines,
)
from tfidf_cli.report.formats import displayed
from tfidf_cli.report.text import number
from tfidf_cli.results import Interpretation

_IN_BRIEF, _IN_DETAIL = 5, 3  # documents, unless more were asked for
_NEAR_TIE = 0.001  # as a share of the best score
_TEXTBOOK = "--scheme tfidf --terms syllables"


@displayed
class Explanation(NamedTuple):
    query: str
    words: list[str]
    scheme: str
    terms: str
    parts: dict[str, str]
    collection_size: int
    first_hit: str | None
    families: list[FamilySteps]
    documents: list[Explained]
    notes: list[str]
    interpreted: list[Interpretation]
    alternatives: list[Alternative]
    view: Detail = Detail()
    reranking: Reranking | None = None

    def describe(self) -> Iterator[Block]:
        return _explanation_blocks(self)


@displayed
class Comparison(NamedTuple):
    query: str
    differences: dict[str, list[str]]  # the parts that differ, with each variant's
    variants: list[Explanation]  # all of the same documents
    documents: list[Explained]  # under the first variant

    def describe(self) -> Iterator[Block]:
        return _comparison_blocks(self)


def _explanation_blocks(explanation: Explanation) -> Iterator[Block]:
    view, documents = explanation.view, explanation.documents
    is_brief = len(explanation.families) > 1 and not view.is_full
    shown = documents[: view.documents or (_IN_BRIEF if is_brief else _IN_DETAIL)]
    yield from _brief(explanation, shown) if is_brief else _full(explanation, shown)
    if explanation.reranking and shown:
        yield from _reranking(explanation.reranking, shown, is_brief)
    for document in shown if view.shows_gaps else ():
        yield from _gap(document, explanation.first_hit)
    notes = [note for note in explanation.notes if not is_brief or " is ruled out: " in note]
    yield from map(Line, ["", *notes] if notes else [])
    if is_brief:
        yield from (Line(), advice("For every step, add: --full"))
    elif len(explanation.families) > 1:
        yield Line()
    if (explanation.scheme, explanation.terms) == ("bm25", "mixed"):
        yield advice(f"For the textbook calculation, add: {_TEXTBOOK}")


def _brief(explanation: Explanation, shown: Sequence[Explained]) -> Iterator[Block]:
    yield labelled("Query", explanation.query)
    for typed, forms, why in explanation.interpreted:
        yield labelled("Taken as", f"{typed} → {' | '.join(forms[:3])} ({why})")
    if not shown:
        yield from (Line(), Line("Nothing matches."))
        return
    yield from _ranking(shown)
    yield Heading("Each word's share of the score")
    scores = [{term.term: term.score for term in document.terms} for document in shown]
    top = max((score for by_word in scores for score in by_word.values()), default=0) or 1

    def share(word: str, by_word: dict[str, float]) -> Text:
        if word not in by_word:
            return ABSENT
        score, total = by_word[word], sum(by_word.values()) or 1
        return Styled(f"{number(score)} ({score / total:.0%})", shade=score / top)

    words = dict.fromkeys(word for by_word in scores for word in by_word)
    heads = [f"hit {document.rank}" if document.rank else document.id for document in shown]
    rows = [[word, *(share(word, by_word) for by_word in scores)] for word in words]
    yield Table(["word", *heads], rows)
    if not explanation.view.shows_gaps:
        yield from (Line(), Line(_why_it_leads(explanation.documents)))
    yield from _worked_line(explanation, heads[0])
    yield from _passages(explanation, shown[:1], heads)


def _why_it_leads(documents: Sequence[Explained]) -> str:
    first, *others = documents
    behind = [
        hit for hit in others if first.score - hit.score > _NEAR_TIE * first.score and hit.gap
    ]
    tied = len(others) - len(behind)
    sentences = []
    if tied:
        how = "tie" if first.score == others[tied - 1].score else "nearly tie"
        sentences.append(f"Hits 1 {'and' if tied == 1 else 'to'} {tied + 1} {how}.")
    if behind:
        rival = behind[0]
        word, gap = rival.gap[0].term, rival.gap[0].score
        has_it = any(term.term == word for term in rival.terms)
        reason = f"which earns it {number(gap)} more" if has_it else f"which hit {rival.rank} lacks"
        lead = number(first.score - rival.score)
        sentences.append(
            f"Hit 1 leads hit {rival.rank} by {lead}, above all through '{word}', {reason}."
        )
    elif first.terms:
        sentences.append(f"Hit 1 owes most to '{first.terms[0].term}'.")
    return " ".join(sentences)


def _worked_line(explanation: Explanation, name: str) -> Iterator[Block]:
    """The arithmetic of the first document's heaviest term."""
    cells = [
        (cell.score, -place, row)
        for place, family in enumerate(explanation.families)
        for row, cell in enumerate(family.documents[0].terms)
        if cell.score
    ]
    if not cells:
        return
    score, place, row = max(cells)
    family = explanation.families[-place]
    facts, cell = family.terms[row], family.documents[0].terms[row]
    product = family.calculation.by_name()["product"]
    names = [value.name for value in product.inputs]
    figures = equation(product, row, 0).rpartition(" = ")[0]
    lengths = cell.product * family.weight / score  # a cosine divides by them
    divided = abs(lengths - 1) > 1e-9
    yield Heading(f"The heaviest of the {len(cells)} terms that add up to {name}")
    occurs = f"'{cell.term}' ({family.name}) occurs {cell.count}× there, and in {facts.df:,} of"
    if family.of_passages:
        yield Line(f"{occurs} {family.size:,} passages, by estimate.")
    else:
        yield Line(f"{occurs} {explanation.collection_size:,} documents.")
    yield hint(" × ".join(["family weight", *names]) + " / lengths" * divided)
    yield Line(
        f"{family.weight:.4g} × {figures}{f' / {number(lengths)}' * divided} = {number(score)}"
    )


def _passages(
    explanation: Explanation, shown: Sequence[Explained], names: Sequence[str]
) -> Iterator[Block]:
    families = [family for family in explanation.families if family.of_passages]
    for column, (document, name) in enumerate(zip(shown if families else (), names, strict=False)):
        if not (passage := document.passage):
            yield Heading(f"{name} is not among the best hits by its words, so no passage counts")
            continue
        yield Heading(f"The best passage of {name}, at line {passage.line}")
        yield Line(" ".join(passage.text.split()))
        addends = (
            f"{family.weight:.3g} × {number(family.documents[column].score)} ({family.name})"
            for family in families
        )
        yield Line(f"It adds {' + '.join(addends)} = {number(passage.part)}")


def _reranking(reranking: Reranking, shown: Sequence[Explained], is_brief: bool) -> Iterator[Block]:
    ids = {document.id for document in shown}
    lowest = min((hit.logit for hit in reranking.documents), default=0)
    yield Heading(
        f"Meaning: a model read the top {len(reranking.documents)}",
        [
            reranking.model,
            f"(meaning) = {number(reranking.unit)} × (logit − the lowest, {number(lowest)})",
        ],
    )
    yield labelled("It read the query as", reranking.query)
    rows = [
        [hit.id, str(hit.rank_before), str(hit.rank_after), number(hit.logit), number(hit.meaning)]
        for hit in reranking.documents
        if hit.id in ids or not is_brief
    ]
    yield Table(["document", "rank before", "after", "logit", "(meaning)"], rows)
    read = [hit for hit in reranking.documents if hit.id in ids]
    for hit in read[:1] if is_brief else read:
        yield Line()
        yield labelled(f"Of hit {hit.rank_after}, it read", hit.text.replace("\n", " · "))


def _full(explanation: Explanation, shown: Sequence[Explained]) -> Iterator[Block]:
    """Draw the whole calculation: the scheme's tf, idf and norm, and then every step."""
    documents, families = explanation.documents, explanation.families
    yield from _query(explanation)
    yield from variant_lines(explanation.scheme, explanation.terms, explanation.parts)
    for family in families:
        for part, text in sorted(family.parts.items() - explanation.parts.items()):
            yield hint(f"  for {family.name}, {part} is {text}")
    for family in families[:2]:  # words and syllables; most pairs are unknown in any query
        if family.unknown:
            where = f"Not among the index's {family.name}, so left out of that family"
            label = where if len(families) > 1 else "Not in the index, so left out"
            yield Line(f"{label}: {', '.join(family.unknown)}")
    if not documents:
        yield from (Line(), Line("Nothing matches."))
        return
    names, key = short_names([document.id for document in shown])
    yield from key
    yield from Steps(explanation.families, names).blocks()
    yield from _passages(explanation, shown, names)
    if len(families) > 1:
        yield from _families(explanation, names)
    yield from _ranking(documents)
    if len(documents) > len(shown):
        yield advice(f"The steps show the first {len(shown)}. Use -k or --doc for others.")


def _comparison_blocks(comparison: Comparison) -> Iterator[Block]:
    variants = comparison.variants
    yield from _query(variants[0])
    names = [f"{variant.scheme} on {variant.terms}" for variant in variants]
    yield Heading("Where they differ" if comparison.differences else "They do not differ")
    for part, values in comparison.differences.items():
        yield Line(Styled(part, "label"))
        for name, value in zip(names, values, strict=True):
            yield Line(f"  {name:<{max(map(len, names))}}  {value}")
    yield Heading("Scores, and ranks in brackets")
    rows = [
        [same[0].id, *(f"{number(document.score)} ({document.rank or '–'})" for document in same)]
        for same in zip(*(variant.documents for variant in variants), strict=True)
    ]
    yield Table(["document", *names], rows)
    yield advice("Give one --scheme and one --terms to see its steps.")


def _query(explanation: Explanation) -> Iterator[Block]:
    yield labelled("Query", explanation.query)
    yield labelled("Words", " | ".join(explanation.words))
    expanded = {(alternative.typed, alternative.why) for alternative in explanation.alternatives}
    for typed, forms, why in explanation.interpreted:
        if (typed, why) not in expanded:
            yield labelled("Corrected", f"{typed} → {forms[0]} ({why})")
    for typed, term, why, weight, kept in explanation.alternatives:
        keeps = f"; as typed, it keeps × {kept:g}" if kept < 1 else ""
        term = term.removesuffix(f" ({why})")  # a reference's term has its reason in it
        yield labelled("Alternative", f"{typed} → {term} ({why}), weight {weight:.3g}{keeps}")


def _families(explanation: Explanation, names: Sequence[str]) -> Iterator[Block]:
    yield Heading("Families: the score is their weighted sum")
    rows: list[Row] = [
        [
            family.name,
            *(
                f"{family.weight:.4g} × {number(vector.score)} = "
                + number(family.weight * vector.score)
                for vector in family.documents[: len(names)]
            ),
        ]
        for family in explanation.families
    ]
    shown = explanation.documents[: len(names)]
    totals = (Styled(number(document.score), "strong") for document in shown)
    if explanation.reranking:
        meanings = {hit.id: hit.meaning for hit in explanation.reranking.documents}
        rows.append([MEANING, *(number(meanings.get(document.id, 0)) for document in shown)])
    yield Table(["family", *names], [*rows, [Styled("score", "strong"), *totals]])


def _ranking(documents: Sequence[Explained]) -> Iterator[Block]:
    yield Heading("Ranking")
    rows = [
        [str(document.rank or "–"), number(document.score), document.id] for document in documents
    ]
    yield Table(["rank", "score", "document"], rows, labels=3, is_list=True)


def _gap(document: Explained, first_hit: str | None) -> Iterator[Block]:
    """Say where a document ranks, and by how much the first hit leads it on each term."""
    yield Heading(
        f"{document.id} " + (f"is at rank {document.rank}" if document.rank else "is not a hit")
    )
    if document.missing:
        yield Line(f"It lacks: {', '.join(document.missing)}")
    if document.rank == 1 or first_hit is None:
        return
    behind = sum(term.score for term in document.gap)
    if document.rank and abs(behind) < 1e-9:
        yield Line(f"It ties with {first_hit}, and equal scores are ordered by id.")
    elif behind < 0:
        yield Line(f"Its terms would beat the first hit, {first_hit}, by {number(-behind)}:")
    else:
        yield Line(f"The first hit, {first_hit}, leads it by {number(behind)}:")
    scores = {term.term: term.score for term in document.terms}
    rows = []
    for gap in document.gap:
        score = scores.get(gap.term, 0)
        rows.append([gap.term, number(score + gap.score), number(score), f"{gap.score:+.3f}"])
    if rows:
        yield Table(["term", "first hit", "this one", "gap"], rows)
