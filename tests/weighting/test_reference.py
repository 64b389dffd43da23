"""Every way to a score agrees with the formulas, written out naively."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import collection, queries, texts
from tfidf_cli import segment
from tfidf_cli.analysis.spelling import unaccent
from tfidf_cli.query import families

letters = st.tuples(*map(st.sampled_from, ("nlbaL", "ntp", "nc"))).map("".join)
schemes = st.just("bm25") | st.tuples(letters, letters).map(".".join)
K1, B = 1.1, 0.6


def syllables(text):
    return text.replace(".", " ").split()


def pairs(text):
    return [f"{a} {b}" for part in text.split(".") for a, b in itertools.pairwise(part.split())]


UNITS = {
    "syllables": syllables,
    "words": lambda text: [word for word in segment(text) if word != "."],
    "bigrams": lambda text: syllables(text) + pairs(text),
}


def vector(letters, counts, df, size):
    weights = {}
    for term, f in counts.items():
        top, mean = max(counts.values()), counts.total() / len(counts)
        tf = {
            "n": f,
            "l": 1 + math.log(f),
            "b": 1,
            "a": 0.5 + 0.5 * f / top,
            "L": (1 + math.log(f)) / (1 + math.log(mean)),
        }
        odds = (size - df[term]) / df[term]
        idf = {"n": 1, "t": math.log(size / df[term]), "p": math.log(odds) if odds > 1 else 0}
        weights[term] = tf[letters[0]] * idf[letters[1]]
    norm = math.hypot(*weights.values()) if letters[2] == "c" else 1
    return {term: weight / norm if norm else 0 for term, weight in weights.items()}


def bm25(f, df, size, relative_length, k1=K1):
    idf = math.log(1 + (size - df + 0.5) / (df + 0.5))
    return idf, f * (k1 + 1) / (f + k1 * (1 - B + B * relative_length))


def document_vectors(scheme, documents):
    df, size = Counter(term for counts in documents for term in counts), len(documents)
    if scheme != "bm25":
        return [vector(scheme[:3], counts, df, size) for counts in documents], df
    mean = sum(counts.total() for counts in documents) / size
    return [
        {t: math.prod(bm25(f, df[t], size, counts.total() / mean)) for t, f in counts.items()}
        for counts in documents
    ], df


def options(scheme, terms):
    return {"scheme": scheme, "terms": terms} | ({"k1": K1, "b": B} if scheme == "bm25" else {})


def assert_explained(index, query, how, hits):
    explanation = index.explain(query, 99, **how)
    assert [(d.id, d.rank, d.score) for d in explanation.documents] == [
        (hit.id, hit.rank, hit.score) for hit in hits
    ]
    for column, hit in enumerate(hits):
        assert sum(term.score for term in hit.terms) == pytest.approx(hit.score, abs=1e-9)
        total = 0
        for family in explanation.families:
            document = family.documents[column]
            lengths = 1 if how["scheme"] == "bm25" else family.query.length * document.length
            total += family.weight * (document.dot / lengths if lengths else 0)
            assert family.calculation.at(0, column) == pytest.approx(
                sum(cell.score for cell in document.terms) / family.weight, abs=1e-9
            )
        assert total == pytest.approx(hit.score, abs=1e-9)


@pytest.mark.slow
@settings(max_examples=150)
@given(st.lists(texts, min_size=1, max_size=7), queries, schemes, st.sampled_from(list(UNITS)))
def test_textbook_terms(documents, query, scheme, terms):
    vectors, df = document_vectors(scheme, [Counter(UNITS[terms](text)) for text in documents])
    known = Counter(term for term in UNITS[terms](query) if term in df)
    asked = (
        dict.fromkeys(known, 1)
        if scheme == "bm25"
        else vector(scheme[4:], known, df, len(documents))
    )
    expected = {
        f"{at:02}": sum(weight * weights.get(term, 0) for term, weight in asked.items())
        for at, weights in enumerate(vectors)
        if weights.keys() & asked.keys()
    }
    how = options(scheme, terms)
    with collection(documents) as index:
        hits = index.search(query, 99, **how)
        assert {hit.id: hit.score for hit in hits} == pytest.approx(expected, abs=1e-9)
        assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.id))
        assert_explained(index, query, how, hits)
        matrix = index.matrix(**how)
        dense = [[weights.get(term, 0) for term in matrix.vocabulary] for weights in vectors]
        assert np.allclose(matrix.values.toarray(), dense)
        assert np.allclose(matrix.transform(documents).toarray(), dense)
        assert {k.term: k.score for k in index.keywords("00", 99, **how)} == pytest.approx(
            vectors[0]
        )
        sums = dict(zip(matrix.vocabulary, np.sum(dense, axis=0), strict=True))
        assert {k.term: k.score for k in index.keywords(None, 999, **how)} == pytest.approx(sums)


def is_spelling(typed, written):
    """Of a pair: accents are added to it or dropped from it, but not both."""
    both = list(zip(typed.split(), written.split(), strict=True))
    return all(a in (b, unaccent(b)) for a, b in both) or all(
        b in (a, unaccent(a)) for a, b in both
    )


def is_mistoned(typed, written):
    shares_one = any(a == b for a, b in zip(typed.split(), written.split(), strict=True))
    return shares_one and unaccent(typed) == unaccent(written)


def mixed_counts(term, held):
    if " " not in term:
        return [sum(term in (written, unaccent(written)) for written in terms) for terms in held]
    strict, lenient = (
        [sum(matches(term, written) for written in terms) for terms in held]
        for matches in (is_spelling, is_mistoned)
    )
    return strict if any(strict) else lenient


def fits(typed, written):
    """In a passage, each syllable of a pair is matched by itself."""
    both = zip(typed.split(), written.split(), strict=True)
    return all(a in (b, unaccent(b)) or (" " in typed and b == unaccent(a)) for a, b in both)


def passage_parts(documents, query):
    """Of documents that are one passage each."""
    parts, size = Counter(), len(documents)
    mean = max(sum(len(syllables(text)) for text in documents) / size, 1)
    share = 0.05 * min(max((len(syllables(query)) - 7) / 6, 0.02), 1)
    for family, unit in ((families.PASSAGE_SYLLABLES, syllables), (families.PASSAGE_PAIRS, pairs)):
        held = list(map(unit, documents))
        for term in set(unit(query)):
            counts = mixed_counts(term, held)
            is_held = " " not in term or any(is_spelling(term, t) for terms in held for t in terms)
            sought = term if is_held else unaccent(term)
            in_passages = [sum(fits(sought, written) for written in terms) for terms in held]
            df = max(np.count_nonzero(counts), round(size * -math.expm1(-0.6 * sum(counts) / size)))
            for at in np.flatnonzero(in_passages) if df else ():
                length = max(len(syllables(documents[at])), 30) / mean
                idf, tf = bm25(in_passages[at], df, size, length, K1 * family.k1_factor)
                parts[f"{at:02}"] += share * family.weight * idf**1.25 * tf
    return parts


@pytest.mark.slow
@settings(max_examples=200)
@given(st.lists(texts, min_size=1, max_size=7), queries.map("bán {}".format))
def test_mixed_is_the_weighted_sum_of_its_families(documents, query):
    units = UNITS | {"pairs": pairs, "opening": syllables}
    expected = Counter()
    for family in families.MIXED[:4]:  # these records have no titles
        held = [units[family.name](text) for text in documents]
        mean = sum(map(len, held)) / len(held)
        for term in set(units[family.name](query)):
            counts = mixed_counts(term, held)
            for at in np.flatnonzero(counts):
                df, length = np.count_nonzero(counts), len(held[at]) / mean
                idf, tf = bm25(counts[at], df, len(held), length, K1 * family.k1_factor)
                expected[f"{at:02}"] += family.weight * idf ** (1 + family.rarity_exponent) * tf
    expected.update(passage_parts(documents, query))
    with collection(documents) as index:
        hits = index.search(query, 99, k1=K1, b=B)
    assert {hit.id: hit.score for hit in hits} == pytest.approx(dict(expected))


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(texts, min_size=1, max_size=7), queries, schemes)
def test_mixed_explains_itself_under_every_scheme(documents, query, scheme):
    how = options(scheme, "mixed")
    with collection(documents) as index:
        assert_explained(index, query, how, index.search(query, 99, **how))
