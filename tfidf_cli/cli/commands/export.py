"""`tfidf export`."""

from pathlib import Path
from typing import Annotated

import typer

from tfidf_cli.cli import options as o
from tfidf_cli.cli.output import print_json
from tfidf_cli.errors import UsageError
from tfidf_cli.options import MatrixOptions
from tfidf_cli.report.text import count, safe


@o.with_options(MatrixOptions)
def command(
    options: MatrixOptions,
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
    from tfidf_cli.vectors.matrix import check_export

    check_export(Path(folder))
    low, high = _count_or_share("--min-df", min_df), _count_or_share("--max-df", max_df)
    matrix = o.open_index(index_path).matrix(
        scheme, terms, min_df=low, max_df=high, max_features=max_features, **options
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


def _count_or_share(flag: str, text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise UsageError(
            f"{flag} takes a count such as 2 or a share such as 0.5, not '{text}'."
        ) from None
