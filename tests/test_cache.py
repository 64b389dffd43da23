"""The cache's total is the weight of what its tables hold."""

import weakref

import numpy as np
import pytest

from tfidf_cli.cache import Cache

ENTRY = 500  # what an entry weighs besides its arrays


def array(nbytes):
    return np.zeros(nbytes, np.uint8)


@pytest.mark.parametrize(
    ("value", "nbytes"),
    [
        (None, 0),
        ("thuế", 0),
        (np.zeros(10, np.float64), 80),
        ((array(30), "thuế", array(4)), 34),
        ([array(30), array(4)], 34),
    ],
)
def test_an_entry_weighs_its_arrays_and_a_fixed_amount(value, nbytes):
    cache = Cache()
    cache.table()["key"] = value
    assert cache.nbytes == ENTRY + nbytes


def test_tables_share_one_total_that_counts_their_first_entries():
    cache = Cache()
    first, second = cache.table({"a": array(1), "b": array(20)}), cache.table()
    second["a"] = array(300)
    assert (list(first), list(second), cache.nbytes) == (["a", "b"], ["a"], 3 * ENTRY + 321)


def test_a_replaced_value_no_longer_counts():
    cache = Cache()
    table = cache.table({"a": array(1000)})
    table["a"] = array(7)
    assert (len(table["a"]), cache.nbytes) == (7, ENTRY + 7)


def test_taking_an_entry_gives_its_weight_back_once():
    cache, value = Cache(), array(1000)
    table = cache.table({"a": value, "b": array(7)})
    assert table.take("a") is value
    assert table.take("a") is None
    assert (list(table), cache.nbytes) == (["b"], ENTRY + 7)


def test_clearing_empties_every_table_and_they_stay_in_use():
    cache = Cache()
    first, second = cache.table({"a": array(10)}), cache.table({"b": array(20)})
    cache.clear()
    assert (first, second, cache.nbytes) == ({}, {}, 0)
    first["a"] = array(3)
    assert cache.nbytes == ENTRY + 3
    cache.clear()
    assert first == {}


def test_the_cache_keeps_no_table_alive():
    cache = Cache()
    table = weakref.ref(cache.table({"a": array(10)}))
    assert table() is None
