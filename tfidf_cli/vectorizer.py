"""`Vectorizer`, a scikit-learn transformer."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tfidf_cli.analysis.segmenter.model import Model, compile_model
from tfidf_cli.analysis.spelling import normalize_all
from tfidf_cli.arguments import variants_of
from tfidf_cli.arrays import Array
from tfidf_cli.errors import UsageError
from tfidf_cli.options import Parts, StopWords
from tfidf_cli.vectors.fitted import (
    Fitted,
    Limits,
    TermCounts,
    checked,
    choose_terms,
    count_terms,
    only_family,
)


class Vectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Turns Vietnamese texts into a sparse matrix of weights, as an index of them would.

    scheme: `tfidf`, `sklearn`, `bm25`, or SMART letters.
    terms: `words`, `syllables` or `bigrams`.
    min_df, max_df, max_features: as in scikit-learn's `TfidfVectorizer`.
    stop_words: `"vi"`, a file, or a list of words.
    k1, b, tf, idf, norm, log_base: parts of the scheme.

    Once fitted, it has `vocabulary_`, from each term to its column, and `idf_`.
    """

    def __init__(
        self,
        scheme: str = "tfidf",
        terms: str = "words",
        *,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        stop_words: StopWords | None = None,
        k1: float | None = None,
        b: float | None = None,
        tf: str | None = None,
        idf: str | None = None,
        norm: str | None = None,
        log_base: float | None = None,
    ) -> None:
        self.scheme, self.terms, self.stop_words = scheme, terms, stop_words
        self.min_df, self.max_df, self.max_features = min_df, max_df, max_features
        self.k1, self.b = k1, b
        self.tf, self.idf, self.norm, self.log_base = tf, idf, norm, log_base

    def fit(self, raw_documents: Iterable[str], y: object = None) -> Self:
        self._fit(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[str], y: object = None) -> sparse.csr_matrix:
        counted = self._fit(raw_documents)
        return self._fitted.weigh(counted)

    def transform(self, raw_documents: Iterable[str]) -> sparse.csr_matrix:
        check_is_fitted(self)
        return self._fitted.transform(raw_documents, _model())

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _fit(self, texts: Iterable[str]) -> TermCounts:
        parts = Parts(
            k1=self.k1, b=self.b, tf=self.tf, idf=self.idf, norm=self.norm, log_base=self.log_base
        )
        (variant,) = variants_of(self.scheme, self.terms, {**parts, "stop_words": self.stop_words})
        family = only_family(variant.terms)
        table, terms = counted = count_terms(checked(texts), family, _model())
        if not terms:
            raise UsageError(
                "The texts have no terms.", "Check that they hold more than stop words."
            )
        num_docs, df = table.shape[0], np.bincount(table.indices, minlength=len(terms))
        chosen, columns = choose_terms(
            df,
            df if variant.scheme.ignores_repeats else np.bincount(table.indices, table.data),
            num_docs,
            Limits(self.min_df, self.max_df, self.max_features),
            lambda term_ids: [terms[term_id] for term_id in term_ids.tolist()],
        )
        self._fitted = Fitted(
            family, variant.scheme, columns, df[chosen], num_docs, table.sum() / num_docs
        )
        self.vocabulary_, self.idf_ = columns, self._fitted.idf
        return counted


@cache
def _model() -> Model:
    return compile_model(normalize_all)
