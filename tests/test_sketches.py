"""A long text is read in stretches, and gives what reading all of it would."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfidf_cli import Index
from tfidf_cli.store import sketches
from tfidf_cli.store.text import StoredText

SYLLABLES = [
    onset + rhyme
    for onset in "b c d đ h l m n ph t th tr v x".split()
    for rhyme in "a à an án ang ất em ên inh ơn ông uy ương".split()
]
NEEDLE = "con hươu sao gặm cỏ"


def filler(seed, sentences, separator="\n"):
    choose = random.Random(seed).choices
    return separator.join(" ".join(choose(SYLLABLES, k=12)) + "." for _ in range(sentences))


@pytest.fixture(scope="module")
def long_text(tmp_path_factory):
    index, text = Index(tmp_path_factory.mktemp("long") / "index"), filler(0, 12_000)
    index.upsert([{"id": "long", "title": "Sổ tay của kiểm lâm", "text": text}])
    return index, text.replace("\n", " ")


@pytest.mark.parametrize("separator", ["\n", " "])
@pytest.mark.parametrize("query", [NEEDLE, "con huou sao", f'"{NEEDLE}"', "hươu ba bà"])
def test_a_snippet_is_found_without_reading_the_rest(indexed, monkeypatch, separator, query):
    parts = [filler(1, 30_000, separator), NEEDLE + " ba bà.", filler(2, 10_000, separator)]
    index, read, slices = indexed({"long.txt": separator.join(parts)}), [], StoredText.slices
    monkeypatch.setattr(StoredText, "read", None)
    monkeypatch.setattr(
        StoredText, "slices", lambda text, some: read.extend(some) or slices(text, some)
    )
    (hit,) = index.search(query)
    assert NEEDLE in hit.snippet.text
    assert hit.snippet.line == (30_001 if separator == "\n" else 1)
    assert 0 < len(read) < 12


@settings(max_examples=60)
@given(st.integers(0, 90), st.integers(-12, 12), st.integers(3, 20), st.booleans())
def test_a_phrase_is_found_wherever_it_is(long_text, stretch, shift, length, is_spoiled):
    index, text = long_text
    sketch = index._pool.snapshot().sketches[0]
    edge = sketch.stretches([stretch % len(sketch.table)])[0].start
    start = max(len(text.encode()[:edge].decode().split()) + shift, 0)
    words = text.split()[start : start + length]
    phrase = " ".join([*words[:-2], *words[:-3:-1]] if is_spoiled else words)
    found = index.count(f'"{phrase}"', terms="syllables")
    pattern = re.escape(phrase.rstrip(".")).replace(r"\.", r"\.?")  # a full stop asks for no pair
    assert found == bool(re.search(rf"\b{pattern}\b", text))


def test_a_phrase_in_the_title_of_a_long_record(long_text):
    assert long_text[0].count('"tay của kiểm lâm"', terms="syllables") == 1


def test_a_heading_wins_over_an_earlier_mention(indexed):
    parts = [f"Xem {NEEDLE}.", filler(3, 9000), f"## {NEEDLE}", filler(4, 100)]
    (hit,) = indexed({"long.md": "# Sổ tay\n\n" + "\n\n".join(parts)}).search(NEEDLE)
    assert hit.location.section == NEEDLE


def test_a_word_outside_the_snippets_stretch_is_not_called_a_part(indexed):
    text = "\n".join([f"{NEEDLE} học.", filler(5, 9000), "học sinh."])
    (hit,) = indexed({"long.txt": text}).search(f"{NEEDLE} học sinh")
    assert (hit.missing, [term.form for term in hit.terms if term.form]) == ([], [])


def test_postings_without_sketches_give_the_same_hit(indexed, monkeypatch):
    text = "\n".join([filler(6, 12_000), NEEDLE + ".", filler(7, 100)])
    expected = indexed({"long.txt": text}).search(f'"{NEEDLE}"')
    monkeypatch.setattr(sketches, "LONG_TEXT", len(text) * 2)
    older = Index("older")
    older.add(expected[0].path)
    assert not older._pool.snapshot().sketches
    assert older.search(f'"{NEEDLE}"')[0].snippet == expected[0].snippet
