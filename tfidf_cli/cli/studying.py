"""Commands that show how text and scores are made."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import count, print_json, safe
from tfidf_cli.errors import UsageError

if TYPE_CHECKING:
    from tfidf_cli.weighting.options import Parts

_DOCUMENTS_IN_DETAIL = 3


@o.with_parts
def explain(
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


@o.with_parts
def keywords(
    parts: "Parts",
    doc: Annotated[
        str | None,
        typer.Argument(metavar="[DOC]", help="An id or a path. Default: the collection."),
    ] = None,
    encoding: o.Encoding = None,
    index_path: o.IndexPath = None,
    k: o.K = 10,
    as_json: o.Json = False,
    scheme: o.Scheme = "tfidf",
    terms: o.Terms = "words",
) -> None:
    """Print the heaviest terms of a document, or of the collection.

    Example: tfidf keywords help/quen-mat-khau.md
    """
    found = o.open_index(index_path).keywords(doc, k, scheme, terms, encoding=encoding, **parts)
    if as_json:
        print_json({"doc": doc, "terms": found})
    else:
        from tfidf_cli.cli.views.collection import show_keywords

        show_keywords(found)


@o.with_parts
def evaluate(
    parts: "Parts",
    queries: Annotated[str, typer.Option(metavar="FILE", help="One query a line, or JSON Lines.")],
    qrels: Annotated[
        str, typer.Option(metavar="FILE", help="Judgements, in BEIR's or TREC's format.")
    ],
    jobs: o.Jobs = None,
    index_path: o.IndexPath = None,
    k: Annotated[
        int,
        typer.Option(
            "-k", metavar="N", help="The cut-off of every measure.", rich_help_panel=o.OUTPUT
        ),
    ] = 10,
    worst: Annotated[
        int,
        typer.Option(
            metavar="N", help="List the N queries that did worst.", rich_help_panel=o.OUTPUT
        ),
    ] = 0,
    as_json: o.Json = False,
    scheme: o.Schemes = None,
    terms: o.TermsList = None,
) -> None:
    """Measure precision, recall, MRR, MAP and nDCG against judgements.

    Example: tfidf eval --queries q.jsonl --qrels qrels.tsv --terms words --terms mixed
    """
    from tfidf_cli.cli.views.evaluation import show_evaluation, warn_of

    evaluation = o.open_index(index_path).evaluate(
        queries,
        qrels,
        k,
        scheme or "bm25",
        terms or "mixed",
        worst=worst,
        jobs=o.processes(jobs),
        **parts,
    )
    warn_of(evaluation)
    if as_json:
        print_json(evaluation)
    else:
        show_evaluation(evaluation)


@o.with_parts
def export(
    parts: "Parts",
    folder: Annotated[
        str, typer.Argument(metavar="FOLDER", help="Where to write the three files.")
    ],
    min_df: Annotated[
        str,
        typer.Option(metavar="N", help="Drop terms in fewer documents, or a share such as 0.01."),
    ] = "1",
    max_df: Annotated[
        str, typer.Option(metavar="N", help="Drop terms in more documents, or a share such as 0.9.")
    ] = "1.0",
    max_features: Annotated[
        int | None, typer.Option(metavar="N", help="Keep only the N most frequent terms.")
    ] = None,
    index_path: o.IndexPath = None,
    as_json: o.Json = False,
    scheme: o.Scheme = "tfidf",
    terms: o.Terms = "words",
) -> None:
    """Write the sparse document × term matrix, its vocabulary and its ids.

    Example: tfidf export ./matrix --scheme sklearn --min-df 2
    """
    from tfidf_cli.ranking.matrix import check_export

    check_export(Path(folder))
    low, high = _count_or_share("--min-df", min_df), _count_or_share("--max-df", max_df)
    matrix = o.open_index(index_path).matrix(
        scheme, terms, min_df=low, max_df=high, max_features=max_features, **parts
    )
    files = [str(path) for path in matrix.save(folder)]
    rows, columns = matrix.values.shape
    if as_json:
        print_json(
            {"documents": rows, "terms": columns, "entries": matrix.values.nnz, "files": files}
        )
    else:
        print(
            f"Wrote {count(rows, 'document')} × {count(columns, 'term')}:",
            *map(safe, files),
            sep="\n  ",
        )


def tokenize(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = "-",
    encoding: o.Encoding = None,
    jobs: o.Jobs = None,
    as_json: o.Json = False,
) -> None:
    """Split text into words as pyvi does: a line for each line, with _ in compounds.

    Example: echo "khôi phục mật khẩu" | tfidf tokenize
    """
    from tfidf_cli.tokenizing import tokenize_file

    for segmented in tokenize_file(file, encoding, o.processes(jobs)):
        if as_json:
            for line in segmented.decode().split("\n")[:-1]:
                print_json(line.split())
        elif sys.stdout.isatty():
            print("\n".join(map(safe, segmented.decode().split("\n"))), end="")
        else:
            sys.stdout.buffer.write(segmented)
        sys.stdout.flush()


def _count_or_share(flag: str, text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise UsageError(
            f"{flag} takes a count such as 2 or a share such as 0.5, not '{text}'."
        ) from None
