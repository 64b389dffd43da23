"""Measure speed and quality. docs/performance.md and docs/quality.md quote some of the figures.

DATA holds `viwiki/` (text files), `files/` (PDF and Word files), `drive/` with `drive.tsv`, and
a folder in BEIR's layout for each of legal, zalo-wiki, xquad, alqac and vimedaqa. A collection
may have its questions retyped in `queries-KIND.jsonl`. `whole-laws/` has `files/`, `queries.jsonl`
and `answers.tsv`, and `viwiki-questions.tsv` has queries on `viwiki/`.
"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import (
    against,
    answers,
    breadth,
    extremes,
    narrowing,
    quality,
    reading,
    records,
    rerank,
    retyped,
    rewriting,
    scale,
    speed,
)

PARTS = {
    "segmenter": speed.segmenter,
    "indexing": speed.indexing,
    "searching": speed.searching,
    "extremes": extremes.extremes,
    "updating": speed.updating,
    "narrowing": narrowing.narrowing,
    "watching": narrowing.watching,
    "records": records.records,
    "vectorizer": records.vectorizer,
    "reading": reading.reading,
    "scale": scale.scale,
    "cluster": scale.cluster,
    "breadth": breadth.breadth,
    "quality": quality.quality,
    "answers": answers.answers,
    "retyped": retyped.retyped,
    "rewriting": rewriting.rewriting,
    "rerank-gains": rerank.gains,
    "rerank-speed": rerank.speed,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--against", metavar="COMMIT", help="time the checkout beside that commit")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--work", type=Path, help="keep the indexes in this folder")
    options = parser.parse_args()
    if not (options.data or options.against):
        parser.error("give DATA, or --against")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(exist_ok=True)
        if options.against:
            data = options.data and options.data.resolve()
            return against.against(options.against, data, work.resolve())
        if {"searching", "extremes"} & set(options.only) and not (
            work / "viwiki-tantivy-pyvi"
        ).exists():
            options.only.append("indexing")
        for name, part in PARTS.items():
            if name in options.only:
                part(options.data.resolve(), work.resolve())
        return None


if __name__ == "__main__":
    main()
