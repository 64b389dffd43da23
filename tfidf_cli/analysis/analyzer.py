"""The terms of documents and queries: normalized, lower-case syllables and words, as ids."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.analysis.segmenter.chunks import BLOCK_BYTES, Chunker, Chunks, IdLists, Pieces
from tfidf_cli.analysis.segmenter.crf import TOKEN, Tagger
from tfidf_cli.analysis.segmenter.model import Model
from tfidf_cli.analysis.segmenter.numbering import Numbering, PackedNumbering
from tfidf_cli.analysis.spelling import normalize_all
from tfidf_cli.arrays import Flags, Growing, Ints, batches

VERSION = 1  # raise it when the same text gives other terms, so that postings are rebuilt

SYLLABLE = re.compile(r"[^\W_]+")
_SYLLABLE_OR_MARK = re.compile(r"[^\W_]+|[ \n\u2029]|[^\s_]")
_TRIMMED = re.compile(r"[^\W_](?:.*[^\W_])?")
# Two syllables make a pair when the marks between them add up to less than a barrier.
_CROSSABLE = frozenset("\n/-\u2010\u2013")
_BARRIER = 2
_CUTS = [re.compile(cut) for cut in (rb"(?:[.,;:!?\n]|\xe2\x80\xa9) ?\n", rb"[.,;:!?] ", rb"\s")]
_BYTES_A_CHUNK = 400  # what an analyzer keeps of each distinct string, about
_LONGEST_BLOCK = 4 << 20
_LONGEST_WORD = 64  # tokens; only a list of names with no punctuation gets this far


class Syllables(NamedTuple):
    ids: Ints
    bounds: Ints  # by text
    paired: Flags  # whether a syllable makes a pair with the next
    places: Ints  # where each is among the pieces
    pieces: IdLists  # syllables and marks, bounded by chunk


class Terms(NamedTuple):
    """One text's terms as strings, in order."""

    syllables: list[str]
    paired: list[bool]
    words: list[str]

    def pairs(self) -> list[str]:
        return list(map(" ".join, compress(pairwise(self.syllables), self.paired)))

    def of_unit(self, unit: str) -> list[str]:
        if unit == "pair":
            return self.pairs()
        return self.words if unit == "word" else self.syllables


class Analyzer:
    """Turns batches of texts into ids. It remembers the strings that it has met."""

    def __init__(self, model: Model, numbering: type[Numbering[Any]] = Numbering) -> None:
        self._model = model
        self._chunker = Chunker(numbering)
        self.written: list[str] = []  # each distinct chunk
        self._spelled: list[str] = []
        self._pieces = Pieces(_SYLLABLE_OR_MARK, numbering)
        self._obstacles = Growing(np.int8)  # by term; 0 for a syllable
        self._tokens = Pieces(TOKEN, numbering)
        self._word_of_token = Growing(np.intp)
        self._compounds = PackedNumbering()  # of (word so far, next token's word)
        self._word_of_compound = Growing(np.intp)

        # Syllables, words and the marks between them share one numbering.
        self.numbering = self._pieces.numbering
        self.strings = self.numbering.keys
        (self._no_word,) = self.numbering.number([""])  # what punctuation leaves

    @property
    def remembered(self) -> int:
        return len(self._spelled)

    @property
    def nbytes(self) -> int:
        return self.remembered * _BYTES_A_CHUNK

    @cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self._model, lowercase_all_caps=True)

    def is_word(self, syllables: list[str]) -> bool:
        """Whether some syllables, with just these accents, are a compound of the language."""
        return self._tagger.is_listed(syllables)

    def terms(self, texts: Sequence[bytes]) -> list[Terms]:
        """The terms of queries and other texts that are wanted as strings."""
        results = [Terms([], [], []) for _ in texts]
        blocks = [
            (block, terms)
            for text, terms in zip(texts, results, strict=True)
            for block in sentence_blocks(text)
        ]
        for part in batches((len(block) for block, _ in blocks), BLOCK_BYTES):
            chunks = self.chunks([block for block, _ in blocks[part]])
            found = self.syllables(chunks)
            word_ids, word_bounds = self.words(chunks)
            syllables = list(map(self.strings.__getitem__, found.ids.tolist()))
            words = list(map(self.strings.__getitem__, word_ids.tolist()))
            flags, spans = found.paired.tolist(), pairwise(found.bounds.tolist())
            for (_, terms), (start, stop), (first, last) in zip(
                blocks[part], spans, pairwise(word_bounds.tolist()), strict=True
            ):
                terms.syllables.extend(syllables[start:stop])
                terms.paired.extend(flags[start:stop])
                terms.words.extend(words[first:last])
        return results

    def chunks(self, texts: Sequence[bytes], peels: bool = False) -> Chunks:
        """Split texts at spaces, and normalize the new chunks for `syllables` and `words`."""
        chunks = self._chunker.split(texts, peels)
        if new := self._chunker.since(len(self._spelled)):
            self.written += new
            self._spelled += normalize_all(new)
        return chunks

    def syllables(self, chunks: Chunks) -> Syllables:
        if new := self._spelled[self._pieces.chunk_count :]:
            self._pieces.learn(list(map(str.lower, new)))
            self._obstacles.extend(_obstacles(self.strings[len(self._obstacles.values) :]))
        pieces_by_chunk = self._pieces.expand(chunks.ids)
        obstacles = self._obstacles.values.take(pieces_by_chunk.ids)
        places = (obstacles == 0).nonzero()[0]
        pieces_by_text = IdLists(pieces_by_chunk.ids, pieces_by_chunk.bounds[chunks.bounds])
        ids, bounds = pieces_by_text.keep(places)

        # The stream ends in a blank line, so every syllable has two pieces after it.
        first, second = obstacles[1:-1], obstacles[2:]
        paired = (first == 0) | (first + second < _BARRIER)
        return Syllables(ids, bounds, paired.take(places), places, pieces_by_chunk)

    def words(self, chunks: Chunks) -> IdLists:
        if new := self._spelled[self._tokens.chunk_count :]:
            self._learn_tokens(new)
        tokens, by_chunk = self._tokens.expand(chunks.ids)
        joined = self._tagger.joins(tokens)
        words = self._word_of_token.values.take(tokens)

        # Grow all compounds together, a token at a time, in the place of their first token.
        firsts = (joined[1:] & ~joined[:-1]).nonzero()[0]
        length = 1
        while len(firsts) and length < _LONGEST_WORD:
            words[firsts] = self._compound(words[firsts], words[firsts + length])
            words[firsts + length] = self._no_word
            length += 1
            firsts = firsts[joined[firsts + length]]
        return IdLists(words, by_chunk[chunks.bounds]).keep((words != self._no_word).nonzero()[0])

    def _learn_tokens(self, chunks: list[str]) -> None:
        self._tokens.learn(chunks)
        tokens = self._tokens.numbering.keys
        self._tagger.learn(tokens)
        lowered = map(str.lower, tokens[len(self._word_of_token.values) :])
        terms = [token if token.isalnum() else trimmed(token) for token in lowered]
        self._word_of_token.extend(self.numbering.number(terms))

    def _compound(self, heads: Ints, tails: Ints) -> Ints:
        compounds = self._compounds.number(heads << 32 | tails)
        if len(new := self._compounds.keys[len(self._word_of_compound.values) :]):
            halves = (map(self.strings.__getitem__, ids.tolist()) for ids in divmod(new, 1 << 32))
            joined = map("_".join, zip(*halves, strict=True))
            words = self.numbering.number(map(str.strip, joined, repeat("_")))
            self._word_of_compound.extend(words)
        word_ids: Ints = self._word_of_compound.values.take(compounds)
        return word_ids


def sentence_blocks(text: bytes) -> Iterator[bytes]:
    """Cut a long text into blocks, at places that no word or pair crosses if there are any."""
    start = 0
    while len(text) - start > 2 * BLOCK_BYTES:
        earliest = start + BLOCK_BYTES
        latest = earliest + _LONGEST_BLOCK
        has_lines = text.find(b"\n", earliest, latest) >= 0  # far quicker than a pattern that fails
        cuts = (pattern.search(text, earliest, latest) for pattern in _CUTS[not has_lines :])
        cut = next(filter(None, cuts), None)
        if cut is None or (cut.re is not _CUTS[0] and len(text) - start < _LONGEST_BLOCK):
            break
        yield text[start : cut.end()]
        start = cut.end()
    yield text[start:]


def _obstacles(pieces: list[str]) -> Ints:
    is_mark = ~np.fromiter(map(str.isalnum, pieces), bool)
    is_crossable = np.fromiter(map(_CROSSABLE.__contains__, pieces), bool)
    return np.where(is_crossable, 1, _BARRIER * is_mark)


def trimmed(token: str) -> str:
    """A token without the punctuation at its ends: `tp.` gives `tp`, and `1.000` stays."""
    inner = _TRIMMED.search(token)
    return inner[0] if inner else ""
