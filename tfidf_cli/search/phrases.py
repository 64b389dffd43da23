"""Confirming phrases in stored text, since postings hold no positions."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from tfidf_cli.arrays import Flags, Ints, batched, batches
from tfidf_cli.query.forms import phrase_of
from tfidf_cli.search.matching import AnalyzedTexts, Matcher
from tfidf_cli.search.patterns import Pattern, Patterns, phrase_pattern
from tfidf_cli.search.stretches import LONGEST_PATTERN, stretches_with
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.analyzer import sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES

_BYTES_A_SYLLABLE = 16  # at most, with the space after it
_PATTERNS_AT_A_TIME = 64  # a phrase may have thousands of wordings that start alike
_FORM_END = re.compile(rb"[.,;)]?[ \n]")


def has_any(
    snapshot: Snapshot,
    matcher: Matcher,
    patterns: list[Pattern],
    documents: Ints,
    reads_headings: bool,
) -> Flags:
    """Which documents have one of the patterns."""
    holds = np.zeros(len(documents), bool)
    together = list(map(Patterns, batched(patterns, lambda _: 1, _PATTERNS_AT_A_TIME)))

    def unsettled() -> Iterator[tuple[int, bytes]]:
        for owner, (heading, body) in enumerate(_texts(snapshot, patterns, documents)):
            for block in chain([heading] * reads_headings, body):
                if holds[owner]:
                    break
                yield owner, block

    for batch in batched(unsettled(), lambda own: len(own[1]), BLOCK_BYTES):
        owners, texts = zip(*batch, strict=True)
        analysed = AnalyzedTexts(matcher, texts)
        for some in together:
            holds[np.array(owners)[analysed.holds(some)]] = True
    return holds


def has_form(snapshot: Snapshot, matcher: Matcher, form: str, documents: Ints) -> Flags:
    """Digits can be found in raw bytes, so at most the text around them need be analysed."""
    pattern, holds = phrase_pattern(phrase_of(form), True), np.zeros(len(documents), bool)
    if not (numbers := re.findall(rb"(?<![m\d])\d+", form.encode())):  # `m2` may be `m²`
        return has_any(snapshot, matcher, [pattern], documents, reads_headings=True)
    as_it_is = f" {form}".encode()
    reach = _BYTES_A_SYLLABLE * len(pattern.syllables)
    # The first number comes before the look behind it, since `re` is quick to find a fixed start.
    numbers[0] += rb"(?<!\d%b)" % numbers[0]
    in_order = re.compile((rb"\D{1,%d}" % reach).join(numbers) + rb"(?!\d)")
    marks, owners, extracts = re.findall(rb"[()]", as_it_is), [], []  # no term holds these
    for owner, (_, body) in enumerate(_texts(snapshot, [pattern], documents)):
        for text in body:
            at = -1 if re.search(r"\d \d", form) else text.find(as_it_is)
            if at >= 0 and _FORM_END.match(text, at + len(as_it_is)):
                holds[owner] = True
                break
            for found in in_order.finditer(text):
                around = text[max(found.start() - reach, 0) : found.end() + reach]
                if all(mark in around for mark in marks):
                    owners.append(owner)
                    extracts.append(around.decode(errors="ignore").encode())
    for part in batches(map(len, extracts), BLOCK_BYTES):
        found_in = AnalyzedTexts(matcher, extracts[part]).holds(Patterns([pattern]))
        holds[np.array(owners[part])[found_in]] = True
    return holds


def _texts(
    snapshot: Snapshot, patterns: list[Pattern], documents: Ints
) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """Each document's heading, and the blocks of its body that may have one of the patterns."""
    longest = max(len(pattern.syllables) for pattern in patterns)
    headers, texts = snapshot.headers(documents, has_outline=False), snapshot.texts(documents)
    for number, header, text in zip(documents.tolist(), headers, texts, strict=True):
        sketch = snapshot.sketches.get(number)
        if sketch and longest <= LONGEST_PATTERN:
            opening = header._replace(text=next(text.slices(sketch.stretches([0])))).body
            yield header.heading, chain([opening], text.slices(stretches_with(sketch, patterns)))
        else:
            yield header.heading, _overlapping(header._replace(text=text.read()).body, longest)


def _overlapping(text: bytes, syllables: int) -> Iterator[bytes]:
    """Blocks end at punctuation, which a phrase that has some in it may cross."""
    carried = b""
    for block in sentence_blocks(text):
        yield carried + block
        carried = b" ".join(block.rsplit(b" ", 4 * syllables)[1:])
