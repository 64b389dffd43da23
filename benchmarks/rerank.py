"""What `--rerank` gains, and its speed beside sentence-transformers.

That library is large, so it may be in another environment: set `PEER_PYTHON` to its Python.
"""

import json
import os
import random
import sys
from functools import cache

import numpy as np

from benchmarks import peers
from benchmarks.harness import TFIDF, row, run, seconds, shown, side_by_side, table
from benchmarks.quality import COLLECTIONS
from benchmarks.speed import QUESTIONS
from tfidf_cli import Index
from tfidf_cli.analysis.spelling import unaccent
from tfidf_cli.evaluation.judgements import read_judgements
from tfidf_cli.evaluation.measures import ndcg
from tfidf_cli.evaluation.queries import read_queries
from tfidf_cli.search.searcher import Rerank

SAMPLE, TIMED = 300, 15  # questions of each collection

_PEER = """
import json, sys, time
from sentence_transformers import CrossEncoder
model, questions = CrossEncoder(sys.argv[1]), json.load(open(sys.argv[2]))
started = time.perf_counter()
logits = [model.predict(pairs).tolist() for pairs in questions]
print(json.dumps([time.perf_counter() - started, logits]))
"""


def _sample(data, work, name):
    queries, qrels = (
        read_queries(data / name / "queries.jsonl"),
        read_judgements(data / name / "qrels.tsv"),
    )
    keys = random.Random(0).sample(sorted(queries.keys() & qrels.keys()), SAMPLE)
    index = Index(work / name)
    index.add(data / name / "corpus.jsonl", jobs=peers.CORES)
    return index, {key: queries[key] for key in keys}, qrels


def gains(data, work):
    from tfidf_cli.search.rerank.cross_encoder import CrossEncoder

    # A retyped question is often restored to the very same one, so most pairs come again.
    CrossEncoder._logit = cache(uncached := CrossEncoder._logit)
    results = {}
    for name in COLLECTIONS:
        index, typed, qrels = _sample(data, work, name)
        slips = read_queries(data / name / "queries-slips.jsonl")
        for kind, queries in (
            ("As typed", typed),
            (
                "Without accents",
                {key: unaccent(text.replace("Đ", "D")) for key, text in typed.items()},
            ),
            ("With slips", {key: slips.get(key, typed[key]) for key in typed}),
        ):
            for label, rerank in ((kind, False), (f"{kind}, `--rerank`", True)):
                measures = index.evaluate(queries, qrels, rerank=rerank).runs[0].measures
                results.setdefault(label, []).append(100 * measures["ndcg"])
    CrossEncoder._logit = uncached
    table(f"nDCG@10 × 100 on {SAMPLE} questions of each", "Questions", *COLLECTIONS, "Mean")
    for label, values in results.items():
        row(label, *(f"{value:.1f}" for value in (*values, np.mean(values))))


def speed(data, work):
    peer = [
        os.environ.get("PEER_PYTHON", sys.executable),
        "-c",
        _PEER,
        Rerank().model,
        work / "pairs.json",
    ]
    ours, cases = 0, []
    for name in COLLECTIONS:
        index, queries, qrels = _sample(data, work, name)
        index.search("nạp mô hình", rerank=True)
        for key, text in list(queries.items())[:TIMED]:
            ours += seconds(
                lambda index=index, text=text: index.search(text, plain=True, rerank=True), 1
            )
            cases.append((index.explain(text, Rerank().depth, plain=True, rerank=True), qrels[key]))

    _write_pairs(work, [explanation for explanation, _ in cases])
    theirs, logits = json.loads(run(*peer).stdout)
    own_logits = [
        [read.logit for read in explanation.reranking.documents] for explanation, _ in cases
    ]
    table(
        f"Re-ranking {len(cases)} questions' candidates",
        "Program",
        "Questions a second",
        "nDCG@10 × 100",
        "One cold search",
    )
    _write_pairs(work, [Index(work / "legal").explain(QUESTIONS["legal"], rerank=True)])
    colds = side_by_side(
        [[*TFIDF, "search", QUESTIONS["legal"], "--rerank", "--index", work / "legal"], peer], 3
    )
    for program, duration, scores, cold in zip(
        ("tfidf", "sentence-transformers"), (ours, theirs), (own_logits, logits), colds, strict=True
    ):
        quality = np.mean([_ndcg(*case, each) for case, each in zip(cases, scores, strict=True)])
        row(program, f"{len(cases) / duration:.2f}", f"{100 * quality:.1f}", shown(cold))
    gaps = abs(np.concatenate(own_logits) - np.concatenate(logits))
    print(f"\nLogits differ by {gaps.mean():.2f} on average, and by {gaps.max():.2f} at most.")


def _write_pairs(work, explanations):
    rerankings = (explanation.reranking for explanation in explanations)
    (work / "pairs.json").write_text(
        json.dumps(
            [
                [(reranking.query, read.text) for read in reranking.documents]
                for reranking in rerankings
            ]
        )
    )


def _ndcg(explanation, grades, logits):
    reranking = explanation.reranking
    scores = {
        read.id: document.score - read.meaning + reranking.unit * logit
        for read, document, logit in zip(
            reranking.documents, explanation.documents, logits, strict=True
        )
    }
    found = [grades.get(key, 0) for key in sorted(scores, key=scores.get, reverse=True)[:10]]
    return ndcg(found, [grade for grade in grades.values() if grade > 0], 10)
