"""`tfidf explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import print_json
from tfidf_cli.errors import UsageError

if TYPE_CHECKING:
    from tfidf_cli.weighting.options import Parts

_DOCUMENTS_IN_DETAIL = 3


@o.with_parts
def command(
    parts: "Parts",
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUERY]...", help="Without one, show the collection's own tables."),
    ] = None,
    docs: Annotated[
        list[str] | None,
        typer.Option(
            "--doc", metavar="DOC", help="Explain this id or path in place of the top hits."
        ),
    ] = None,
    within: o.Within = None,
    exact: o.Exact = False,
    plain: o.Plain = False,
    index_path: o.IndexPath = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k",
            metavar="N",
            help="How many hits. Default: 10, and the steps for 3.",
            rich_help_panel=o.OUTPUT,
        ),
    ] = None,
    as_json: o.Json = False,
    scheme: o.Schemes = None,
    terms: o.TermsList = None,
) -> None:
    """Print the whole calculation of a search, step by step.

    It scores as search does. Without a query, it uses tfidf on words.

    Example: tfidf explain "quên mật khẩu" --scheme tfidf --terms syllables
    """
    index, top = o.open_index(index_path), 10 if k is None else k
    if not words:
        if len(scheme or []) > 1 or len(terms or []) > 1:
            raise UsageError(
                "Comparing needs a query.", "Give one, or only one --scheme and --terms."
            )
        one_scheme, one_terms = (names[0] if names else None for names in (scheme, terms))
        overview = index.explain(
            None, top, one_scheme, one_terms, docs=docs or (), within=within or None, **parts
        )
        if as_json:
            return print_json(overview)
        from tfidf_cli.cli.views.collection import show_overview

        return show_overview(overview)

    comparison = index.compare(
        " ".join(words),
        top,
        scheme or "bm25",
        terms or "mixed",
        docs=docs or (),
        within=within or None,
        exact=exact,
        plain=plain,
        **parts,
    )
    first, *others = comparison.variants
    if as_json:
        return print_json(comparison if others else first)
    from tfidf_cli.cli.views.explanation import show_comparison, show_explanation

    if others:
        return show_comparison(comparison)
    in_detail = k or max(len(docs or []), _DOCUMENTS_IN_DETAIL)
    return show_explanation(first, in_detail, shows_gaps=bool(docs))
