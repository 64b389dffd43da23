"""Common terms are kept and looked up in another way, which must change no result."""

import os
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import PIECES, collection, queries
from tfidf_cli import Index
from tfidf_cli.indexing import transaction
from tfidf_cli.search.scoring import scorer, topk

searches = st.fixed_dictionaries(
    {
        "k": st.sampled_from([1, 3, 10, 200]),
        "scheme": st.sampled_from(["bm25", "bm25", "tfidf", "apn.Ltc"]),
        "terms": st.sampled_from(["mixed", "words"]),
        "within": st.sampled_from([None, None, "*1*", "*77*"]),
    }
)
skewed_queries = st.tuples(
    queries, st.lists(st.integers(0, 59).map(" w{}".format), max_size=4)
).map(lambda parts: parts[0] + "".join(parts[1]))


@pytest.fixture(scope="module")
def skewed():
    random, words = np.random.default_rng(0), PIECES + [f"w{n}" for n in range(60)]
    odds = 1 / np.arange(1, len(words) + 1)
    draws = (random.choice(words, random.integers(25), p=odds / odds.sum()) for _ in range(2500))
    repeated = [f"{piece} " * 300 for piece in PIECES]  # counts that do not fit in a byte
    with collection([" ".join(draw) for draw in draws] + repeated) as index:
        yield index, Index(index.path)


def with_fewest_common(fewest, search):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scorer, "FEWEST_COMMON", fewest)
        return search()


@settings(max_examples=200)
@given(skewed_queries, searches)
def test_pruning_is_exact(skewed, query, how):
    def ranking():
        return with_fewest_common(0, lambda: list(skewed[0].rank_many([query], **how)))

    pruned = ranking()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(topk, "pruned", topk.exhaustive)
        assert pruned == ranking()


@settings(max_examples=60)
@given(skewed_queries, searches)
def test_dense_terms_score_as_listed_ones_do(skewed, query, how):
    dense = with_fewest_common(0, lambda: skewed[0].search(query, plain=True, **how))
    listed = with_fewest_common(10**6, lambda: skewed[1].search(query, plain=True, **how))
    assert [hit.score for hit in dense] == pytest.approx([hit.score for hit in listed])
    for hit in dense:
        assert sum(term.score for term in hit.terms) == pytest.approx(hit.score)


def test_repeating_a_search_keeps_nothing_more(skewed):
    def kept_after_a_search():
        with_fewest_common(0, lambda: skewed[0].search("w1*", 500, snippets=False))
        with skewed[0]._pool.lend() as searcher:
            return searcher.cached_bytes

    assert kept_after_a_search() == kept_after_a_search()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_what_is_kept_across_commits_changes_no_result(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(scorer, "FEWEST_COMMON", 0)
    monkeypatch.setattr(transaction, "_QUICK_TO_REBUILD", 0)  # so deletions leave tombstones
    random = np.random.default_rng(seed)
    words = ["bảo hiểm xã hội", "BHXH", "bao hiem", "xã hội", "ban", "bán", "1 tỷ", "1.000.000.000"]

    def record(number):
        return {"id": str(number), "text": ", ".join(random.choice(words, random.integers(1, 5)))}

    def rankings(searched):
        return list(searched.rank_many(["bhxh ban", "bảo hiểm xã hội 1 tỷ"], 100))

    index = Index(tmp_path / "index")
    index.upsert(map(record, range(60)))
    shutil.copytree(index.path, tmp_path / "backup")
    for number in random.integers(80, size=14).tolist():
        index.delete(str(number)) if number % 3 == 0 else index.upsert(record(number))
        if number % 4:  # some commits pass with no search
            assert rankings(index) == rankings(Index(index.path))
    if os.name == "posix":  # Windows writes over no file that is mapped
        rankings(index)
        shutil.copytree(tmp_path / "backup", tmp_path / "restored")
        for file in (tmp_path / "restored").iterdir():
            file.replace(index.path / file.name)
        assert rankings(index) == rankings(Index(index.path))


def test_a_view_counts_a_common_term_only_if_it_has_it(indexed, monkeypatch):
    monkeypatch.setattr(scorer, "FEWEST_COMMON", 0)
    index = indexed({"open/a": "thuế", **{f"closed/{at}": "lương" for at in range(9)}})
    (hit,) = index.view(within="docs/open/").search("thuế lương", scheme="nnc", terms="syllables")
    assert hit.score == pytest.approx(1)  # with both terms in the query, the cosine is 1/√2
