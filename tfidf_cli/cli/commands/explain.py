"""`tfidf explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import check_output, print_json, print_report
from tfidf_cli.errors import UsageError
from tfidf_cli.options import OUTPUT, ExplainOptions

if TYPE_CHECKING:
    from tfidf_cli.report.formats import Described


@o.with_options(ExplainOptions)
def command(
    options: ExplainOptions,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUERY]...", help="Without one, show the collection's own tables."),
    ] = None,
    index_path: o.IndexPath = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k",
            metavar="N",
            help="How many hits to explain. Default: 5, or 3 where every step is shown.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    as_json: o.Json = False,
    format_name: o.Format = None,
    scheme: o.Schemes = None,
    terms: o.TermsList = None,
) -> None:
    """Say why hits rank as they do, or print the whole calculation.

    It scores as search does. Without a query, it uses tfidf on words.

    Example: tfidf explain "quên mật khẩu" --scheme tfidf --terms syllables
    """
    check_output(as_json, format_name)
    index, query = o.open_index(index_path), " ".join(words) if words else None
    result: Described
    if len(scheme or []) < 2 and len(terms or []) < 2:
        one_scheme, one_terms = (names[0] if names else None for names in (scheme, terms))
        result = index.explain(query, k, one_scheme, one_terms, **options)
    elif query is None:
        raise UsageError("Comparing needs a query.", "Give one, or only one --scheme and --terms.")
    else:
        result = index.compare(query, k, scheme or "bm25", terms or "mixed", **options)
    if as_json:
        print_json(result)
    else:
        print_report(result, format_name)
