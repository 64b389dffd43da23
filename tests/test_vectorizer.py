import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import tfidf_cli
from tests.helpers import collection, sample_texts, texts
from tfidf_cli import Vectorizer
from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.query.families import TERMS
from tfidf_cli.vectorizer import _model

TEXTBOOK = ["words", "syllables", "bigrams"]


@pytest.mark.parametrize("terms", TEXTBOOK)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"min_df": 2, "max_df": 0.5}, {"min_df": 2, "max_df": 0.5}),
        ({"tf": "log", "norm": "none"}, {"sublinear_tf": True, "norm": None}),
    ],
)
def test_it_equals_scikit_learn_on_the_same_tokens(terms, ours, theirs):
    analyzer, (family,) = Analyzer(_model()), TERMS[terms].families
    oracle = TfidfVectorizer(
        analyzer=lambda text: family.terms(analyzer.terms([text.encode()])[0]), **theirs
    )
    fitted, new = (
        [*sample_texts()[:30], "", " ".join(sample_texts()[:3]) * 250],
        [*sample_texts()[30:], ""],
    )
    vectorizer = Vectorizer("sklearn", terms, **ours)
    assert abs(vectorizer.fit_transform(iter(fitted)) - oracle.fit_transform(fitted)).max() < 1e-9
    assert abs(vectorizer.transform(new) - oracle.transform(new)).max() < 1e-9
    assert vectorizer.vocabulary_ == oracle.vocabulary_
    assert list(vectorizer.get_feature_names_out()) == list(oracle.get_feature_names_out())
    assert vectorizer.idf_ == pytest.approx(oracle.idf_)


@pytest.mark.slow
@given(
    st.lists(texts, min_size=1, max_size=5),
    st.sampled_from(["bm25", "tfidf", "Lpc", "atc"]),
    st.sampled_from(TEXTBOOK),
    st.sampled_from([{}, {"stop_words": ["học"]}, {"max_features": 3}]),
)
def test_it_equals_an_index(documents, scheme, terms, options):
    assume("xe" in "".join(documents))
    with collection(documents) as index:
        expected = index.matrix(scheme, terms, **options)
    vectorizer = Vectorizer(scheme, terms, **options)
    assert vectorizer.fit_transform(documents).toarray() == pytest.approx(expected.values.toarray())
    assert list(vectorizer.vocabulary_) == expected.vocabulary


@pytest.mark.parametrize(
    "check",
    "estimator_cloneable estimator_repr estimator_tags_renamed valid_tag_types mixin_order "
    "no_attributes_set_in_init parameters_default_constructible get_params_invariance set_params "
    "do_not_raise_errors_in_init_or_set_params".split(),
)
def test_scikit_learns_checks_that_need_no_numbers(check):
    getattr(estimator_checks, f"check_{check}")("Vectorizer", Vectorizer())


def test_in_a_grid_search_and_a_pickle():
    documents = sample_texts()
    labels, frame = ["tiền" in text for text in documents], pd.DataFrame({"body": documents})
    model = make_pipeline(ColumnTransformer([("text", Vectorizer(), "body")]), MultinomialNB())
    grid = {"columntransformer__text__scheme": ["bm25", "lnc"]}
    best = GridSearchCV(model, grid, cv=2, error_score="raise").fit(frame, labels).best_estimator_
    assert best.score(frame, labels) > max(np.mean(labels), 1 - np.mean(labels))
    assert np.array_equal(
        pickle.loads(pickle.dumps(best)).predict_proba(frame), best.predict_proba(frame)
    )


@pytest.mark.parametrize(
    ("options", "documents", "message"),
    [
        ({}, "một chuỗi", "list of texts"),
        ({}, ["a", None], "Text 1 is None"),
        ({}, ["", "."], "no terms"),
        ({"terms": "mixed"}, ["a"], "not one matrix"),
        ({"k1": 2}, ["a"], "not a part of tfidf"),
    ],
)
def test_bad_input(options, documents, message):
    with pytest.raises(ValueError, match=message):
        Vectorizer(**options).fit(documents)
    with pytest.raises(NotFittedError):
        Vectorizer().transform(["a"])


def test_the_package_lists_its_names():
    assert [name for name in dir(tfidf_cli) if name[0] != "_"] == sorted(tfidf_cli.__all__)
