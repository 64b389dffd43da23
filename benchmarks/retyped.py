"""What abbreviations and slips cost: in nDCG@10, and in the time of a cold search."""

import numpy as np

from benchmarks import peers
from benchmarks.harness import TFIDF, row, shown, side_by_side, table
from benchmarks.quality import COLLECTIONS
from tfidf_cli import Index
from tfidf_cli.evaluation.judgements import read_judgements
from tfidf_cli.evaluation.queries import read_queries

KINDS = ("abbreviated", "slips", "telex")
COLD = {
    "plain": "thời gian thử việc tối đa",
    "a listed abbreviation": "thời gian đóng BHXH tối đa",
    "an abbreviation found by its initials": "thời gian cấp CCHN tối đa",
    "a slip": "thời gian thử vệic tối đa",
    "raw Telex": "thowif gian thuwr vieecj toois dda",
    "an amount": "phạt tiền 1,5 triệu",
}


def retyped(data, work):
    """`queries-KIND.jsonl` has those of a collection's questions that retyping changed."""
    for name in COLLECTIONS:
        Index(work / name).add(data / name / "corpus.jsonl", jobs=peers.CORES)
    table("nDCG@10 × 100 lost", "Typed with", *COLLECTIONS, "Mean")
    for kind in KINDS:
        for exact in (False, True):
            losses = [_loss(data / name, Index(work / name), kind, exact) for name in COLLECTIONS]
            cells = (f"{loss:.1f}" for loss in (*losses, np.nanmean(losses)))
            row(kind + ", `--exact`" * exact, *(cell.replace("nan", "–") for cell in cells))

    table("A cold search on legal", "Query", "Time", "Ratio")
    search = [*TFIDF, "search", "--index", work / "legal"]
    times = side_by_side([[*search, query] for query in COLD.values()], 15)
    for label, duration in zip(COLD, times, strict=True):
        row(label, shown(duration), f"{duration / times[0]:.2f}×")


def _loss(folder, index, kind, exact):
    if not (file := folder / f"queries-{kind}.jsonl").exists() or not file.stat().st_size:
        return np.nan
    changed, typed = read_queries(file), read_queries(folder / "queries.jsonl")
    qrels = read_judgements(folder / "qrels.tsv")
    before, after = (
        index.evaluate(queries, qrels, exact=exact, jobs=peers.CORES).runs[0].measures["ndcg"]
        for queries in ({key: typed[key] for key in changed}, changed)
    )
    return 100 * (before - after)
