"""The methods of `Index` that explain, weigh and measure."""

# Or else `inspect.signature` would fail on the names that only a type checker imports.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Unpack, overload

from tfidf_cli.api.handle import Handle
from tfidf_cli.arguments import (
    Doc,
    ExplainOptions,
    Names,
    PathLike,
    Paths,
    Where,
    at_least_one,
    check_one_of,
    flat,
    listed,
    name_of,
    rerank_of,
    scope_of,
    several,
    variants_of,
)
from tfidf_cli.errors import Option, UsageError
from tfidf_cli.weighting.options import Parts, VectorParts

if TYPE_CHECKING:
    from tfidf_cli.evaluation.evaluate import Evaluation
    from tfidf_cli.explain.explanation import Comparison, Explanation
    from tfidf_cli.query.stop_words import StopWords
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
        """The calculation, with `compare`'s options. With no query, the collection's tables."""
        if query is None:
            return self._overview(
                10 if k is None else k, scheme or "tfidf", terms or "words", **options
            )
        return self.compare(query, k, scheme or "bm25", terms or "mixed", **options).variants[0]

    def compare(
        self,
        query: str,
        k: int | None = None,
        scheme: Names = "bm25",
        terms: Names = "mixed",
        *,
        docs: Doc | Sequence[Doc] = (),
        within: Names | None = None,
        where: Where | None = None,
        exact: bool = False,
        plain: bool = False,
        full: bool = False,
        rerank: bool = False,
        rerank_model: PathLike | None = None,
        rerank_depth: int | None = None,
        stop_words: StopWords | None = None,
        **parts: Unpack[Parts],
    ) -> Comparison:
        """Explain the top 10, or `docs`, under every combination of several schemes and terms."""
        from tfidf_cli.explain.explain import compare
        from tfidf_cli.explain.explanation import Detail
        from tfidf_cli.search.lookup import numbers_of

        second_stage = rerank_of(rerank, rerank_model, rerank_depth)
        variants = [
            own._replace(rerank=second_stage)
            for own in variants_of(scheme, terms, parts, exact, stop_words)
        ]
        top, names = at_least_one("k", 10 if k is None else k), listed(docs)
        view = Detail(full, k or (max(len(names), 3) if names else None), bool(names))
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(within, where))
            chosen = numbers_of(searcher.snapshot, names, scope)
            return compare(searcher, query, variants, scope, chosen, top, plain, view)

    def keywords(
        self,
        doc: Doc | None = None,
        k: int = 10,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        text: str | None = None,
        within: Names | None = None,
        where: Where | None = None,
        stop_words: StopWords | None = None,
        encoding: str | None = None,
        **parts: Unpack[Parts],
    ) -> Keywords:
        """The heaviest terms of a document, a file, a folder, a `text` or the collection."""
        from tfidf_cli.vectors.keywords import keywords, text_keywords
        from tfidf_cli.vectors.lookup import terms_of

        check_one_of(doc, text, is_needed=False)
        (variant,), k = variants_of(scheme, terms, parts, False, stop_words), at_least_one("k", k)
        with self._pool.lend() as searcher:
            scope = searcher.admitted(scope_of(within, where))
            if text is not None:
                return text_keywords(searcher, variant, terms_of(searcher, text), k)
            return keywords(
                searcher, variant, None if doc is None else name_of(doc), scope, k, encoding
            )

    def matrix(
        self,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        stop_words: StopWords | None = None,
        **parts: Unpack[Parts],
    ) -> Matrix:
        """The sparse document × term matrix. The limits mean what they do in scikit-learn."""
        from tfidf_cli.vectors.fitted import Limits
        from tfidf_cli.vectors.matrix import Matrix

        (variant,) = variants_of(scheme, terms, parts, False, stop_words)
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
        exact: bool = False,
        rerank: bool = False,
        rerank_model: PathLike | None = None,
        rerank_depth: int | None = None,
        jobs: int = 1,
        k1: float | Sequence[float] | None = None,
        b: float | Sequence[float] | None = None,
        **parts: Unpack[VectorParts],
    ) -> Evaluation:
        """Measure every combination of the schemes, terms, `k1` and `b`, at each cut-off `k`.

        The queries and judgements are files or dictionaries. Each `run` is another system's file,
        or there is one dictionary from each query to its documents, in order or with their scores.
        """
        from tfidf_cli.evaluation.evaluate import evaluate
        from tfidf_cli.evaluation.judgements import read_judgements
        from tfidf_cli.evaluation.queries import read_queries
        from tfidf_cli.evaluation.runs import read_run, run_of

        second_stage = rerank_of(rerank, rerank_model, rerank_depth)
        variants = dict.fromkeys(
            variant._replace(rerank=second_stage)
            for own_k1, own_b in product(several("k1", k1), several("b", b))
            for variant in variants_of(scheme, terms, Parts(k1=own_k1, b=own_b, **parts), exact)
        )
        cutoffs = [at_least_one("k", own) for own in several("k", k)]
        texts = _by_name(queries) if isinstance(queries, Mapping) else read_queries(queries)
        if isinstance(qrels, dict):
            grades = {key: _by_name(own) for key, own in _by_name(qrels).items()}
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

    def _overview(
        self,
        k: int,
        scheme: str,
        terms: str,
        *,
        docs: Doc | Sequence[Doc] = (),
        within: Names | None = None,
        where: Where | None = None,
        exact: bool = False,
        plain: bool = False,
        full: bool = False,
        rerank: bool = False,
        rerank_model: PathLike | None = None,
        rerank_depth: int | None = None,
        stop_words: StopWords | None = None,
        **parts: Unpack[Parts],
    ) -> Overview:
        from tfidf_cli.search.lookup import numbers_of
        from tfidf_cli.vectors.overview import overview

        if rerank_of(rerank, rerank_model, rerank_depth):
            raise UsageError([Option("rerank", True), " needs a query."], "Give one.")
        if within is not None or where:
            raise UsageError(
                [Option("where" if where else "within"), " narrows a search."],
                ["Give a query, or name documents with ", Option("docs"), "."],
            )
        (variant,) = variants_of(scheme, terms, parts, False, stop_words)
        with self._pool.lend() as searcher:
            chosen = numbers_of(searcher.snapshot, listed(docs))
            return overview(searcher, variant, chosen, at_least_one("k", k))


def _by_name[Item](given: Mapping[str, Item]) -> dict[str, Item]:
    """Ids that came from a database or a data frame are often numbers."""
    return {str(key): value for key, value in given.items()}
