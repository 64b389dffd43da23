"""pyvi's trained model, compiled into the arrays of `Model`, which a `*.model` file stores by name.

The model is a linear-chain CRF with two labels: *begin* a word, or stay *inside* one. With two
labels only the difference between their scores matters, so every weight here is inside minus
begin. The weights are read from the installed pyvi package, without importing it.
"""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.alphabet import compile_alphabet
from tfidf_cli.arrays import Array, Floats, Ints, run_bounds

CURRENT, PREVIOUS, NEXT = range(3)  # whose feature it is, seen from the token being labelled
SYLLABLE_BITS = 15  # three syllable ids pack into one key
_POSITIONS = ("", "-1:", "+1:")
_FEATURE = np.dtype([("kind", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


class Model(NamedTuple):
    syllables: Array  # UTF-8, joined by spaces. Ids count from 1, and 0 is any other token.
    lexical: Floats  # [position, syllable id]
    shape: Floats  # [position, always | upper-case | title-case | digits]
    listed: Floats  # for a token that ends a listed pair, starts one, ends a triple, starts one
    transitions: Floats  # [previous label, label]; these are scores, not differences
    pairs: Ints  # the word list's two-syllable words, packed and sorted
    triples: Ints
    alphabet: Array  # UTF-8: see `alphabet.py`


def compile_model(normalize: Callable[[list[str]], list[str]] = list) -> Model:
    """Read pyvi's weights and word list, as they apply to text that went through `normalize`."""
    from importlib.util import find_spec

    package = find_spec("pyvi")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pyvi'")
    folder = Path(package.origin).parent / "models"
    weights, transitions = _read_crfsuite(_embedded_model(folder / "pyvi3.pkl"))
    entries = (folder / "words.txt").read_text(encoding="utf-8").split("\n")
    pairs, triples = (
        " ".join(entry for entry in entries if entry.count(" ") == spaces).split(" ")
        for spaces in (1, 2)
    )

    marker = "word.lower():"
    lexical_features = [
        (name.partition(marker)[0], name.partition(marker)[2], weights[name])
        # Where two spellings merge, the weight that says more is written last.
        for name in sorted(weights, key=lambda name: abs(weights[name]))
        if marker in name
    ]
    written = list(dict.fromkeys([*pairs, *triples, *(word for _, word, _ in lexical_features)]))
    spelled = normalize(written)
    ids = {syllable: number for number, syllable in enumerate(dict.fromkeys(spelled), 1)}
    id_of = dict(zip(written, map(ids.__getitem__, spelled), strict=True))

    lexical = np.zeros((len(_POSITIONS), len(ids) + 1))
    for position, word, weight in lexical_features:
        lexical[_POSITIONS.index(position), id_of[word]] = weight

    def packed(syllables: list[str], length: int) -> Ints:
        columns = np.fromiter(map(id_of.__getitem__, syllables), np.int64).reshape(-1, length)
        keys = np.sort(columns @ (1 << SYLLABLE_BITS * np.arange(length)[::-1]))
        return keys[run_bounds(keys)[:-1]]

    shapes = ("bias", "word.isupper()", "word.istitle()", "word.isdigit()")
    lists = ("-1:word.bi_gram()", "+1:word.bi_gram()", "-2:word.tri_gram()", "+2:word.tri_gram()")
    return Model(
        syllables=np.frombuffer(" ".join(ids).encode(), np.uint8),
        lexical=lexical,
        shape=np.array([[weights.get(at + name, 0.0) for name in shapes] for at in _POSITIONS]),
        listed=np.array([weights[name] for name in lists]),
        transitions=transitions,
        pairs=packed(pairs, 2),
        triples=packed(triples, 3),
        alphabet=np.frombuffer(compile_alphabet(ids), np.uint8),
    )


def load_model(read: Callable[[str], Array]) -> Model:
    """Copy a stored model's arrays, so that it keeps no file mapped."""
    return Model(**{name: read(name).copy() for name in Model._fields})


def _embedded_model(pickle_path: Path) -> bytes:
    """Find the CRFsuite file inside the pickle. Unpickling would import scikit-learn."""
    from pickletools import genops

    with pickle_path.open("rb") as pickle:
        strings = (value for _, value, _ in genops(pickle) if isinstance(value, str))
        return next(value for value in strings if value.startswith("lCRF")).encode("latin-1")


def _read_crfsuite(data: bytes) -> tuple[dict[str, float], Floats]:
    """Each attribute's weight (inside minus begin), and the transition scores."""
    features_at, labels_at, attributes_at = struct.unpack_from("<3I", data, 28)
    (feature_count,) = struct.unpack_from("<I", data, features_at + 8)
    features = np.frombuffer(data, _FEATURE, feature_count, features_at + 12)
    inside = np.array([label == "I_W" for label in _read_strings(data, labels_at)], np.intp)
    attributes = _read_strings(data, attributes_at)

    states, moves = features[features["kind"] == 0], features[features["kind"] == 1]
    signed = states["weight"] * (2 * inside[states["label"]] - 1)
    differences = np.bincount(states["source"], signed, len(attributes))
    transitions = np.zeros((2, 2))
    transitions[inside[moves["source"]], inside[moves["label"]]] = moves["weight"]
    return dict(zip(attributes, differences.tolist(), strict=True)), transitions


def _read_strings(data: bytes, table_at: int) -> list[str]:
    """A CRFsuite string table in id order. A record is an id, a size and a C string."""
    count, offsets_at = struct.unpack_from("<2I", data, table_at + 16)
    offsets = struct.unpack_from(f"<{count}I", data, table_at + offsets_at)
    starts = (table_at + offset + 8 for offset in offsets)
    return [data[start : data.index(0, start)].decode() for start in starts]
