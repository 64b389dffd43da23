"""How often a search of long files leads with the right file, and shows the right place in it."""

import csv
import random
from collections import defaultdict

import ir_measures

from benchmarks import peers
from benchmarks.harness import clear, row, table
from tfidf_cli import Index
from tfidf_cli.evaluation.queries import read_queries

RERANKED = 300  # questions
PEERS = (("pyvi", "pyvi + bm25s"), ("none", "syllables + bm25s"))


def answers(data, work):
    _whole_laws(data / "whole-laws", work)
    _wikipedia(data, work)


def _rows(path):
    with path.open(encoding="utf-8") as lines:
        return list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def _name(document_id):
    return document_id.rpartition("/")[2]


def _peer_rankings(source, folder, segmenter, queries):
    if not folder.exists():
        peers.index("bm25s", segmenter, source, str(clear(folder)))
    rankings = peers.searcher("bm25s", folder)(peers.segmented(queries, segmenter))
    return [[name for name, _ in ranking] for ranking in rankings]


def _whole_laws(folder, work):
    questions, articles = read_queries(folder / "queries.jsonl"), defaultdict(list)
    for key, law, first, last in _rows(folder / "answers.tsv"):
        articles[key].append((_name(law), range(int(first), int(last) + 1)))
    index = Index(work / "whole-laws")
    index.add(folder / "files", jobs=peers.CORES)

    def report(label, keys, firsts):
        """`firsts` are each question's first file, and the line that it shows, if any."""
        right = [
            [line in lines for law, lines in articles[key] if law == name]
            for key, (name, line) in zip(keys, firsts, strict=True)
        ]
        at_article = f"{sum(map(any, right)) / len(keys):.1%}" if firsts[0][1] else "–"
        row(label, f"{len(keys):,}", f"{sum(map(bool, right)) / len(keys):.1%}", at_article)

    def first_hits(keys, **options):
        found = index.search_many([questions[key] for key in keys], 1, **options)
        return [(_name(hit.id), hit.snippet.line) for (hit,) in found]

    table("whole-laws", "Pipeline", "Questions", "Right law first", "And at the right article")
    keys = list(questions)
    report("**tfidf**", keys, first_hits(keys))
    for segmenter, label in PEERS:
        stored = work / f"whole-laws-bm25s-{segmenter}"
        rankings = _peer_rankings(folder / "files", stored, segmenter, list(questions.values()))
        report(label, keys, [(ranking[0], None) for ranking in rankings])
    held_out = random.Random(0).sample(keys[1::2], RERANKED)
    report("tfidf", held_out, first_hits(held_out))
    report("tfidf `--rerank`", held_out, first_hits(held_out, rerank=True))


def _wikipedia(data, work):
    rows, index = _rows(data / "viwiki-questions.tsv"), Index(work / "viwiki")
    index.add(data / "viwiki", jobs=peers.CORES)
    queries = [query for _, query, _ in rows]
    found = {
        "**tfidf**": [[_name(key) for key, _ in ranking] for ranking in index.rank_many(queries)]
    }
    for segmenter, label in PEERS:
        stored = work / f"viwiki-bm25s-{segmenter}"
        found[label] = _peer_rankings(data / "viwiki", stored, segmenter, queries)

    def ndcg(kind, rankings):
        chosen = [at for at, (own_kind, _, _) in enumerate(rows) if own_kind == kind]
        qrels = {str(at): dict.fromkeys(rows[at][2].split(" ; "), 1) for at in chosen}
        run = {str(at): {key: -rank for rank, key in enumerate(rankings[at])} for at in chosen}
        return ir_measures.calc_aggregate([ir_measures.nDCG @ 10], qrels, run).popitem()[1]

    table("viwiki, nDCG@10 × 100", "Pipeline", "Questions", "Scattered words")
    for label, rankings in found.items():
        row(label, *(f"{100 * ndcg(kind, rankings):.1f}" for kind in ("question", "scattered")))
