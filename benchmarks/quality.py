"""nDCG@10 on the judged collections. ir-measures scores the peers, and checks `eval`."""

import ir_measures
import numpy as np

from benchmarks import peers
from benchmarks.harness import clear, row, table
from tfidf_cli import Index
from tfidf_cli.analysis.spelling import unaccent
from tfidf_cli.evaluation.judgements import read_judgements
from tfidf_cli.evaluation.queries import read_queries

COLLECTIONS = ("legal", "zalo-wiki", "xquad", "alqac", "vimedaqa")


def quality(data, work):
    results = {}
    largest_gap = 0
    for name in COLLECTIONS:
        corpus, typed = data / name / "corpus.jsonl", read_queries(data / name / "queries.jsonl")
        qrels = read_judgements(data / name / "qrels.tsv")
        bare = {key: unaccent(text.replace("Đ", "D")) for key, text in typed.items()}
        index = Index(work / name)
        index.add(corpus, jobs=peers.CORES)

        def ndcg(rankings, typed=typed, qrels=qrels):
            ranks = ({key: -at for at, (key, _) in enumerate(hits)} for hits in rankings)
            run = dict(zip(typed, ranks, strict=True))
            return ir_measures.calc_aggregate([ir_measures.nDCG @ 10], qrels, run).popitem()[1]

        for label, queries, options in (
            ("**tfidf**", typed, {}),
            ("**tfidf**, no accents", bare, {}),
            ("tfidf `--terms words`", typed, {"terms": "words"}),
            ("tfidf `--terms syllables`", typed, {"terms": "syllables"}),
            (
                "tfidf `--terms words --scheme sklearn`",
                typed,
                {"terms": "words", "scheme": "sklearn"},
            ),
        ):
            measured = index.evaluate(queries, qrels, **options).runs[0].measures["ndcg"]
            largest_gap = max(
                largest_gap, abs(measured - ndcg(index.rank_many(queries.values(), **options)))
            )
            results.setdefault(label, []).append(measured)

        for segmenter, label in (("pyvi", "pyvi + bm25s"), ("none", "syllables + bm25s")):
            folder = work / f"{name}-bm25s-{segmenter}"
            if not folder.exists():
                peers.index("bm25s", segmenter, corpus, str(clear(folder)))
            search = peers.searcher("bm25s", folder)
            for suffix, queries in (("", typed), (", no accents", bare)):
                rankings = search(peers.segmented(list(queries.values()), segmenter))
                results.setdefault(label + suffix, []).append(ndcg(rankings))

    table("nDCG@10 × 100", "Pipeline", *COLLECTIONS, "Mean")
    for label, values in results.items():
        row(label, *(f"{100 * value:.1f}" for value in (*values, np.mean(values))))
    print(f"\nThe largest difference between `eval` and ir-measures is {largest_gap:.0e}.")
