"""`explain` with a query: the setting, the steps, the ranking, and comparisons."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from tfidf_cli.cli.output import console, safe
from tfidf_cli.cli.views.steps import Steps
from tfidf_cli.cli.views.tables import Row, heading, number, short_names, show_variant, table
from tfidf_cli.explain.explanation import Comparison, Explained, Explanation


def show_explanation(explanation: Explanation, in_detail: int, shows_gaps: bool) -> None:
    out, documents, families = console(), explanation.documents, explanation.families
    _show_query(out, explanation)
    show_variant(out, explanation.scheme, explanation.terms, explanation.parts)
    for family in families:
        for part, text in family.parts.items() - explanation.parts.items():
            out.print(Text(f"  for {family.name}, {part} is {text}", "dim"))
    for family in families[:2]:
        if family.unknown:
            where = f"Not among the index's {family.name}, so left out of that family"
            label = where if len(families) > 1 else "Not in the index, so left out"
            out.print(safe(f"{label}: {', '.join(family.unknown)}"))

    if documents:
        names = short_names(out, [document.id for document in documents[:in_detail]])
        Steps(out, explanation, names).show()
        if len(families) > 1:
            _show_families(out, explanation, names)
        _show_ranking(out, documents, in_detail)
    else:
        out.print("\nNothing matches.")
    for document in documents[:in_detail] if shows_gaps else ():
        _show_gap(out, document, explanation.first_hit)

    if explanation.notes:
        out.print()
    for note in explanation.notes:
        out.print(safe(note))
    if (explanation.scheme, explanation.terms) == ("bm25", "mixed"):
        out.print("\nFor the textbook calculation, add: --scheme tfidf --terms syllables")


def show_comparison(comparison: Comparison) -> None:
    out, variants = console(), comparison.variants
    _show_query(out, variants[0])
    names = [f"{variant.scheme} on {variant.terms}" for variant in variants]
    heading(out, "Where they differ" if comparison.differences else "They do not differ")
    for part, values in comparison.differences.items():
        out.print(Text(part, "cyan"))
        for name, value in zip(names, values, strict=True):
            out.print(f"  {name:<{max(map(len, names))}}  {value}")

    heading(out, "Scores, and ranks in brackets")
    rows = [
        [same[0].id, *(f"{number(document.score)} ({document.rank or '–'})" for document in same)]
        for same in zip(*(variant.documents for variant in variants), strict=True)
    ]
    table(out, ["document", *names], rows)
    out.print(Text("Give one --scheme and one --terms to see its steps.", "dim"))


def _show_query(out: Console, explanation: Explanation) -> None:
    out.print(Text.assemble(("Query: ", "bold"), safe(explanation.query)))
    out.print(Text.assemble(("Words: ", "bold"), safe(" | ".join(explanation.words))))
    expanded = {(own.typed, own.why) for own in explanation.alternatives}
    for typed, forms, why in explanation.interpreted:
        if (typed, why) not in expanded:
            out.print(Text.assemble(("Corrected: ", "bold"), safe(f"{typed} → {forms[0]} ({why})")))
    for typed, term, why, weight, kept in explanation.alternatives:
        keeps = f"; as typed, it keeps × {kept:g}" if kept < 1 else ""
        facts = f"{typed} → {term} ({why}), weight {weight:.3g}{keeps}"
        out.print(Text.assemble(("Alternative: ", "bold"), safe(facts)))


def _show_families(out: Console, explanation: Explanation, names: Sequence[str]) -> None:
    heading(out, "Families: the score is their weighted sum")
    rows: list[Row] = [
        [
            family.name,
            *(
                f"{family.weight:g} × {number(own.score)} = {number(family.weight * own.score)}"
                for own in family.documents[: len(names)]
            ),
        ]
        for family in explanation.families
    ]
    totals = (Text(number(each.score), "bold") for each in explanation.documents[: len(names)])
    table(out, ["family", *names], [*rows, [Text("score", "bold"), *totals]])


def _show_ranking(out: Console, documents: Sequence[Explained], in_detail: int) -> None:
    heading(out, "Ranking")
    width = max(len(number(document.score)) for document in documents)
    for document in documents:
        line = f"{document.rank or '–':>3}  {number(document.score):>{width}}  {safe(document.id)}"
        out.print(line, soft_wrap=True)
    if len(documents) > in_detail:
        out.print(Text(f"The steps show the first {in_detail}. Use -k or --doc for others.", "dim"))


def _show_gap(out: Console, document: Explained, first_hit: str | None) -> None:
    heading(
        out,
        f"{document.id} " + (f"is at rank {document.rank}" if document.rank else "is not a hit"),
    )
    if document.missing:
        out.print(safe(f"It lacks: {', '.join(document.missing)}"))
    if document.rank == 1 or first_hit is None:
        return
    behind = sum(term.score for term in document.gap)
    if document.rank and abs(behind) < 1e-9:
        out.print(safe(f"It ties with {first_hit}, and equal scores are ordered by id."))
    elif behind < 0:
        out.print(safe(f"Its terms would beat the first hit, {first_hit}, by {number(-behind)}:"))
    else:
        out.print(safe(f"The first hit, {first_hit}, leads it by {number(behind)}:"))
    own = {term.term: term.score for term in document.terms}
    rows = [
        [term, number(own.get(term, 0) + gap), number(own.get(term, 0)), f"{gap:+.3f}"]
        for term, gap, _ in document.gap
    ]
    if rows:
        table(out, ["term", "first hit", "this one", "gap"], rows)
