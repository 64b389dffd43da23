"""How often a correctly typed query is taken for a slip or for initials."""

import json
import random

from benchmarks import peers
from benchmarks.harness import row, table
from benchmarks.quality import COLLECTIONS
from tfidf_cli import Index

SAMPLE = 1000
# The reasons for other forms that are looked up, and not guessed.
LISTED = ("abbreviation", "synonym", "defined", "number", "date", "numeral")


def rewriting(data, work, seed=2):
    """Each collection is searched for the titles of `viwiki`, and for phrases of the others."""
    chance = random.Random(seed)
    titles = sorted(path.stem for path in (data / "viwiki").glob("*.txt"))
    phrases = {name: _phrases(data / name / "corpus.jsonl", chance) for name in COLLECTIONS}
    table("Correct queries that are rewritten", "Searched in", "Titles", "Phrases", "Both")
    for name in COLLECTIONS:
        (index := Index(work / name)).add(data / name / "corpus.jsonl", jobs=peers.CORES)
        foreign = [phrase for other in COLLECTIONS if other != name for phrase in phrases[other]]
        shares = [
            len(rewritten(index, chance.sample(queries, SAMPLE))) / SAMPLE
            for queries in (titles, foreign)
        ]
        row(name, *(f"{share:.2%}" for share in (*shares, sum(shares) / 2)))


def rewritten(index, queries):
    guesses = (
        [told for told in ranking.interpreted if not any(word in told.why for word in LISTED)]
        for ranking in index.rank_many(queries)
    )
    return [(query, told) for query, told in zip(queries, guesses, strict=True) if told]


def _phrases(corpus, chance):
    """Runs of two to six words."""
    with corpus.open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"].split() for line in lines]
    phrases = []
    for words in chance.choices([words for words in texts if len(words) > 6], k=SAMPLE):
        start = chance.randrange(len(words) - 6)
        phrases.append(" ".join(words[start : start + chance.randint(2, 6)]))
    return phrases
