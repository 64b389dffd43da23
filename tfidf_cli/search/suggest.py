"""The words of a query that the index does not know, and near ones that it does."""

import math
import unicodedata
from difflib import SequenceMatcher

from tfidf_cli.query.families import TERMS, Family
from tfidf_cli.query.syntax import parse
from tfidf_cli.results import Suggestion
from tfidf_cli.search.scorer import Scorer
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.store.lexicon import TermKeys
from tfidf_cli.store.postings import OPENING, PAIRS, SYLLABLES
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.questions import fillers
from tfidf_cli.text.spans import typed_forms
from tfidf_cli.text.spelling import fold
from tfidf_cli.text.typos import from_telex, one_edit_away

_MOST_WORDS, _MOST_NEAR, _LONGEST_WORD = 10, 3, 30


def suggestions(searcher: Searcher, text: str, variant: Variant) -> list[Suggestion]:
    scored = parse(text).scored
    terms, typed = searcher.analyse([scored], variant)[0], typed_forms(scored)
    scorers = {scorer.family: scorer for scorer in searcher.scorers(variant)}

    def frequencies(family: Family, texts: list[str]) -> dict[str, int]:
        scorer = scorers.get(family) or Scorer(searcher.snapshot, family, variant.scheme)
        return scorer.frequencies(texts)

    own = [family for family in scorers if family.fields[0] in (SYLLABLES, OPENING)]
    known = {
        s for family in own or TERMS["syllables"] for s in frequencies(family, terms.syllables)
    }
    unknown = [syllable for syllable in dict.fromkeys(terms.syllables) if syllable not in known]

    asking = fillers(terms).syllables
    unknown = [word for word in unknown if word not in asking or not known]

    results = []
    for word in unknown[:_MOST_WORDS]:
        telex = from_telex(word[:_LONGEST_WORD])
        df = frequencies(TERMS["syllables"][0], _spellings(searcher, word, telex))
        # A candidate that the index has next to the same neighbour is the likeliest.
        at = terms.syllables.index(word)
        before, after = terms.syllables[max(at - 1, 0) : at], terms.syllables[at + 1 : at + 2]
        contexts = {
            near: [f"{fold(b)} {fold(near)}" for b in before]
            + [f"{fold(near)} {fold(a)}" for a in after]
            for near in df
        }
        pairs = frequencies(
            Family("", (PAIRS,), tolerant=True), sorted({p for c in contexts.values() for p in c})
        )
        merit = {
            near: _likeness(word, near)
            + 0.01 * math.log(df[near])
            + 0.05 * math.log1p(sum(pairs.get(pair, 0) for pair in contexts[near]))
            for near in df
        }
        nearest = [telex] if telex in df else sorted(df, key=lambda near: (-merit[near], near))
        results.append(Suggestion(typed.get(word, word), nearest[:_MOST_NEAR]))

    if variant.terms == "words" and not unknown:
        words = frequencies(variant.families[0], terms.words)
        unknown = [word for word in dict.fromkeys(terms.words) if word not in words]
        for word in unknown[:_MOST_WORDS]:
            parts = frequencies(variant.families[0], SYLLABLE.findall(word))
            results.append(Suggestion(word, list(parts)))
    return results


def _spellings(searcher: Searcher, word: str, telex: str) -> list[str]:
    """Every stored syllable whose folded form is at most one slip away."""
    slips = (
        one_edit_away(fold(word)) if 1 < len(word) <= _LONGEST_WORD and not word.isdigit() else ()
    )
    groups = sorted({fold(word), fold(telex), *slips})
    wanted = TermKeys.of(groups, groups, [True] * len(groups))
    lexicons = (segment.postings.lexicon for segment in searcher.snapshot.segments)
    return sorted({spelling for lexicon in lexicons for spelling in lexicon.spellings(wanted)})


def _likeness(first: str, second: str) -> float:
    first, second = (unicodedata.normalize("NFD", word) for word in (first, second))
    return SequenceMatcher(None, first, second).ratio()
