"""Keywords, and the collection's own tables."""

from collections.abc import Sequence

from rich.text import Text

from tfidf_cli.cli.output import console, count, say
from tfidf_cli.cli.views.bars import bar
from tfidf_cli.cli.views.tables import Row, heading, number, short_names, show_variant, table
from tfidf_cli.results import Keyword
from tfidf_cli.vectors.overview import Overview

_SHADES = "░▒▓█"
_BAR_WIDTH = 12


def show_keywords(keywords: Sequence[Keyword]) -> None:
    if not keywords:
        say("It has no terms that the index knows.")
        return
    top = keywords[0].score or 1
    rows = [
        (
            term,
            f"{df:,}",
            number(score),
            f"{share:.1%}",
            Text(bar(score / top, _BAR_WIDTH), "green", justify="left"),
        )
        for term, score, share, df in keywords
    ]
    table(console(), ["term", "df", "weight", "share", ""], rows)


def show_overview(overview: Overview) -> None:
    out = console()
    facts = (
        f"N = {count(overview.collection_size, 'document')}, "
        f"{count(overview.vocabulary_size, 'distinct term')}, "
        f"mean length {number(overview.mean_length)}"
    )
    out.print(Text(facts, "bold"))
    show_variant(out, overview.scheme, overview.terms, overview.parts)
    if not overview.table:
        return
    for title, terms in (
        ("Commonest terms", overview.commonest),
        ("Rarest terms", overview.rarest),
    ):
        heading(out, title)
        table(
            out, ["term", "df", "idf"], [(term, f"{df:,}", number(idf)) for term, df, idf in terms]
        )

    part = f"the heaviest terms of {len(overview.ids)} of {overview.collection_size:,} documents"
    heading(out, "Weights: all terms and documents" if overview.is_whole else f"Weights: {part}")
    names = short_names(out, overview.ids)
    top = max(max(row.weights) for row in overview.table) or 1
    rows: list[Row] = [
        [row.term, number(row.idf), *(_shaded(w, top) for w in row.weights)]
        for row in overview.table
    ]
    table(out, ["term", "idf", *names], rows)
    if not overview.is_whole:
        out.print(Text("Choose other documents with --doc. 'tfidf export' writes them all.", "dim"))
    if any(not row.idf for row in overview.table):
        out.print("A term with idf 0 is in too many documents to tell them apart, so it weighs 0.")


def _shaded(weight: float, top: float) -> Text:
    if not weight:
        return Text("·", "dim")
    shade = _SHADES[min(int(weight / top * len(_SHADES)), len(_SHADES) - 1)]
    return Text.assemble((shade * 2, "green"), " ", number(weight))
