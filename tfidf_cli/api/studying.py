"""The methods of `Index` that explain, weigh and measure."""

# Without this, `inspect.signature` would fail on the names that only a type checker imports.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Unpack, overload

from tfidf_cli.api.handle import Handle
from tfidf_cli.arguments import (
    at_least_one,
    check_one_of,
    flat,
    listed,
    name_of,
    scope_of,
    several,
    variants_of,
)
from tfidf_cli.errors import Option, UsageError
from tfidf_cli.options import (
    Doc,
    EvaluateOptions,
    ExplainOptions,
    MatrixOptions,
    Names,
    PathLike,
    Paths,
    VectorOptions,
    with_defaults,
)

if TYPE_CHECKING:
    from tfidf_cli.evaluation.evaluate import Evaluation
    from tfidf_cli.explain.explanation import Comparison, Explanation
    from tfidf_cli.vectors.keywords import Keywords
    from tfidf_cli.vectors.matrix import Matrix
    from tfidf_cli.vectors.overview import Overview


class Studying(Handle):
    @overload
    def explain(
        self,
        query: str,
        k: int | None = ...,
        scheme: str | None = ...,
        terms: str | None = ...,
        **options: Unpack[ExplainOptions],
    ) -> Explanation: ...

    @overload
    def explain(
        self,
        query: None = ...,
        k: int | None = ...,
        scheme: str | None = ...,
        terms: str | None = ...,
        **options: Unpack[ExplainOptions],
    ) -> Overview: ...

    def explain(
        self,
        query: str | None = None,
        k: int | None = None,
        scheme: str | None = None,
        terms: str | None = None,
        **options: Unpack[ExplainOptions],
    ) -> Explanation | Overview:
        """Explain a ranking, with `compare`'s options. With no query, describe the collection."""
        if query is None:
            return self._overview(
                10 if k is None else k, scheme or "tfidf", terms or "words", options
            )
        return self.compare(query, k, scheme or "bm25", terms or "mixed", **options).variants[0]

    def compare(
        self,
        query: str,
        k: int | None = None,
        scheme: Names = "bm25",
        terms: Names = "mixed",
        **options: Unpack[ExplainOptions],
    ) -> Comparison:
        """Explain the top 10, or `docs`, under every combination of several schemes and terms."""
        from tfidf_cli.explain.explain import compare
        from tfidf_cli.explain.figures import Detail
        from tfidf_cli.search.named_documents import numbers_of

        options = with_defaults(ExplainOptions, options)
        variants, names = variants_of(scheme, terms, options), listed(options["docs"])
        top = at_least_one("k", 10 if k is None else k)
        view = Detail(options["full"], k or (max(len(names), 3) if names else None), bool(names))
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(options))
            chosen = numbers_of(searcher.snapshot, names, scope)
            return compare(searcher, query, variants, scope, chosen, top, options["plain"], view)

    def keywords(
        self,
        doc: Doc | None = None,
        k: int = 10,
        scheme: str = "tfidf",
        terms: str = "words",
        **options: Unpack[VectorOptions],
    ) -> Keywords:
        """The heaviest terms of a document, a file, a folder, a `text` or the collection."""
        from tfidf_cli.vectors.keywords import keywords, text_keywords
        from tfidf_cli.vectors.similar import terms_of

        options = with_defaults(VectorOptions, options)
        check_one_of(doc, options["text"], is_needed=False)
        (variant,), k = variants_of(scheme, terms, options), at_least_one("k", k)
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(options))
            if options["text"] is not None:
                return text_keywords(searcher, variant, terms_of(searcher, options["text"]), k)
            name = None if doc is None else name_of(doc)
            return keywords(searcher, variant, name, scope, k, options["encoding"])

    def matrix(
        self,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        **options: Unpack[MatrixOptions],
    ) -> Matrix:
        """The sparse document × term matrix. The limits mean what they do in scikit-learn."""
        from tfidf_cli.vectors.fitted import Limits
        from tfidf_cli.vectors.matrix import Matrix

        (variant,) = variants_of(scheme, terms, with_defaults(MatrixOptions, options))
        with self._pool.lend() as searcher:
            return Matrix(searcher, variant, Limits(min_df, max_df, max_features))

    def evaluate(
        self,
        queries: PathLike | Mapping[str, str],
        qrels: PathLike | dict[str, dict[str, int]],
        k: int | Sequence[int] = 10,
        scheme: Names = "bm25",
        terms: Names = "mixed",
        *,
        run: Paths | Mapping[str, Mapping[str, float] | Sequence[str]] = (),
        worst: int = 0,
        jobs: int = 1,
        k1: float | Sequence[float] | None = None,
        b: float | Sequence[float] | None = None,
        **options: Unpack[EvaluateOptions],
    ) -> Evaluation:
        """Measure every combination of the schemes, terms, `k1` and `b`, at each cut-off `k`.

        The queries and judgements are files or dictionaries. Each `run` is another system's file,
        or there is one dictionary from each query to its documents, in order or with their scores.
        """
        from tfidf_cli.evaluation.evaluate import evaluate
        from tfidf_cli.evaluation.judgements import read_judgements, read_run, run_of
        from tfidf_cli.evaluation.queries import read_queries

        options = with_defaults(EvaluateOptions, options)
        variants = dict.fromkeys(
            variant
            for k1_value, b_value in product(several("k1", k1), several("b", b))
            for variant in variants_of(scheme, terms, {**options, "k1": k1_value, "b": b_value})
        )
        cutoffs = [at_least_one("k", cutoff) for cutoff in several("k", k)]
        texts = _by_name(queries) if isinstance(queries, Mapping) else read_queries(queries)
        if isinstance(qrels, dict):
            grades = {key: _by_name(judged) for key, judged in _by_name(qrels).items()}
        else:
            grades = read_judgements(qrels)
        if isinstance(run, Mapping):
            others = {"run": run_of(run)}
        else:
            others = {path: read_run(path) for path in flat([run])}
        return evaluate(
            self._pool,
            texts,
            grades,
            list(variants),
            others,
            cutoffs,
            max(worst, 0),
            at_least_one("jobs", jobs),
        )

    def _overview(self, k: int, scheme: str, terms: str, given: ExplainOptions) -> Overview:
        from tfidf_cli.search.named_documents import numbers_of
        from tfidf_cli.vectors.overview import overview

        options = with_defaults(ExplainOptions, given)
        (variant,) = variants_of(scheme, terms, options)
        if variant.rerank:
            raise UsageError([Option("rerank", True), " needs a query."], "Give one.")
        if options["within"] is not None or options["where"]:
            raise UsageError(
                [Option("where" if options["where"] else "within"), " narrows a search."],
                ["Give a query, or name documents with ", Option("docs"), "."],
            )
        with self._pool.lend() as searcher:
            chosen = numbers_of(searcher.snapshot, listed(options["docs"]))
            return overview(searcher, variant, chosen, at_least_one("k", k))


def _by_name[Item](given: Mapping[str, Item]) -> dict[str, Item]:
    """A mapping with its keys as strings. Ids from a database or a data frame are often numbers."""
    return {str(key): value for key, value in given.items()}
