"""What a model reads of a document: its title, a heading, and the part that best fits the query."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import bounds_of
from tfidf_cli.document import HEADINGS, location_of, parts_at
from tfidf_cli.query.citations import find_articles
from tfidf_cli.query.families import FORMS
from tfidf_cli.query.forms import phrase_of
from tfidf_cli.search.matching import AnalyzedTexts, Matcher
from tfidf_cli.search.patterns import Pattern, Patterns
from tfidf_cli.search.searcher import Request, Searcher
from tfidf_cli.search.stretches import likeliest
from tfidf_cli.store.postings import PAIRS, SYLLABLES
from tfidf_cli.store.sketches import Sketch
from tfidf_cli.text.analyzer import sentence_blocks

WINDOW = 150  # syllables

_MOST_PATTERNS = 60
_LONGEST_SENTENCE = 40  # runs between spaces; a longer one is taken in pieces
_LONGEST_EXTRACT = 4000  # characters, for text with few spaces
_SENTENCE = re.compile(rb"\s*+(?:(?:\S++(?<![.!?;])[ \t]++(?=\S)){,%d}\S++|\Z)" % _LONGEST_SENTENCE)


class _Window(NamedTuple):
    worth: float
    start: int  # in bytes
    best: int  # where its heaviest sentence ends
    stop: int


def weighted_patterns(request: Request) -> dict[Pattern, float]:
    """The query's syllables, pairs and other forms, as heavy as they are in its score."""
    weights: dict[Pattern, float] = {}
    for weighted in request.weighted:
        family, expansions = weighted.scorer.family, request.bags.expansions(FORMS)
        if request.variant.terms.is_blend and family.fields[0] not in (SYLLABLES, PAIRS):
            continue
        for term, weight in zip(weighted.terms, weighted.weights, strict=True):
            for form in expansions[term.text].reading.forms if family == FORMS else [term.text]:
                syllables, paired, _ = phrase_of(form.replace("_", " "))
                weights[Pattern(tuple(syllables), tuple(paired), family.folds_accents)] = (
                    term.scale * weight
                )
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:_MOST_PATTERNS])


def extract(
    searcher: Searcher, number: int, request: Request, patterns: Mapping[Pattern, float]
) -> str:
    matcher, (document,) = searcher.matcher, searcher.snapshot.documents([number])
    text, article = document.text, request.query.article
    headings = article and not document.is_record and find_articles(document, article.number)
    if headings:
        start, stop = _opening(matcher, text, headings[0].offset)
    elif text.count(b" ") + text.count(b"\n") < WINDOW:
        start, stop = 0, len(text)
    else:
        windows = _windows(matcher, text, searcher.snapshot.sketches.get(number), patterns)
        _, start, best, stop = max(windows, key=lambda own: own.worth)
        # What stands before the best sentence's heading belongs to another section.
        if inside := [
            mark.offset
            for mark in document.outline
            if mark.part in HEADINGS and start < mark.offset <= best
        ]:
            start, stop = _opening(matcher, text, inside[-1])
    line = text.count(b"\n", 0, stop - len(text[start:stop].lstrip())) + 1
    section = location_of(parts_at(document.outline, line), line).section or ""
    body = " ".join(text[start:stop].decode().split())[:_LONGEST_EXTRACT]
    title = " ".join(document.title.split())
    is_new = section not in title and not body.startswith(section)
    return "\n".join(filter(None, [title * (not body.startswith(title)), section * is_new, body]))


def _opening(matcher: Matcher, text: bytes, offset: int) -> tuple[int, int]:
    return offset, offset + _window(
        matcher, text[offset : offset + 4 * _LONGEST_EXTRACT].decode(errors="ignore").encode(), {}
    ).stop


def _windows(
    matcher: Matcher, text: bytes, sketch: Sketch | None, patterns: Mapping[Pattern, float]
) -> Iterator[_Window]:
    if sketch:
        spans = [own[:2] for _, stretches in likeliest(sketch, patterns) for own in stretches]
    else:
        spans = list(pairwise([0, *accumulate(map(len, sentence_blocks(text)))]))
    for start, stop in spans:
        worth, *places = _window(matcher, text[start:stop], patterns)
        yield _Window(worth, *(start + place for place in places))


def _window(matcher: Matcher, text: bytes, patterns: Mapping[Pattern, float]) -> _Window:
    """The run of whole sentences that holds the most weight."""
    sentences = _SENTENCE.findall(text)
    if not sentences:
        return _Window(0.0, 0, 0, 0)
    analysed = AnalyzedTexts(matcher, sentences)
    bounds = analysed.syllables.bounds
    firsts = np.arange(len(sentences))
    stops = np.maximum(bounds.searchsorted(bounds[:-1] + WINDOW, "right") - 1, firsts + 1)
    in_window, in_sentence = np.zeros((2, len(sentences)))
    found = analysed.find(Patterns(patterns))
    for number, weight in enumerate(patterns.values()):
        found_before = found.places[found.patterns == number].searchsorted(bounds)
        in_window += weight * (found_before[stops] > found_before[:-1])
        in_sentence += weight * (found_before[1:] > found_before[:-1])
    # Of equally good windows, the middle one has some context on both sides.
    best = (in_window >= in_window.max() - 1e-9).nonzero()[0]
    around = best[(best <= in_sentence.argmax()) & (in_sentence.argmax() < stops[best])]
    best = around if len(around) else best[:1]
    first = int(best[0] if not best[0] else best[len(best) // 2])
    offsets = bounds_of(list(map(len, sentences)))
    heaviest = first + int(in_sentence[first : stops[first]].argmax())
    return _Window(
        float(in_window[first]),
        int(offsets[first]),
        int(offsets[heaviest + 1]) - 1,
        int(offsets[stops[first]]),
    )
