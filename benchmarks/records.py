"""Records that the index owns, and `Vectorizer` beside pyvi with scikit-learn."""

import json
import random
import statistics
from functools import partial

from benchmarks import peers
from benchmarks.harness import clear, row, seconds, shown, side_by_side, table
from benchmarks.speed import QUESTIONS, versus
from tfidf_cli import Index, Vectorizer

WRITES = 5000


def records(data, work):
    table("Records of legal", "Work", "Time", "Compared with", "Its time", "Share")
    file = data / "legal" / "corpus.jsonl"
    with file.open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    index = Index(work / "owned")

    def empty():
        index.close()
        clear(index.path)

    for jobs in (1, peers.CORES):
        actions = [partial(index.add, file, jobs=jobs), partial(index.upsert, rows, jobs=jobs)]
        build, upsert = side_by_side(actions, 3, empty)
        row(
            f"`upsert` of all, `jobs={jobs}`",
            shown(upsert),
            "`add` of the file",
            shown(build),
            f"{upsert / build:.2f}×",
        )

    chance, times = random.Random(0), {"upsert": [], "delete": [], "search": []}
    victims = iter(chance.sample(rows, WRITES + 400))
    for number in range(WRITES + 400):
        record, kind = next(victims), "delete" if number % 2 else "upsert"
        changed = record | {"text": record["text"] + " Sửa đổi."}
        times[kind].append(
            seconds(
                partial(index.delete, record["_id"])
                if number % 2
                else partial(index.upsert, changed),
                1,
            )
        )
        if number % 20 == 0:
            times["search"].append(seconds(partial(index.search, QUESTIONS["legal"]), 1))
    for kind in ("upsert", "delete"):
        for when, durations in (
            ("of the first 5,000", times[kind][: WRITES // 2]),
            ("after 5,000", times[kind][WRITES // 2 :]),
        ):
            mean = statistics.mean(durations)
            row(
                f"One `{kind}`, mean {when}",
                shown(mean),
                "a build",
                shown(build),
                f"{mean / build:.1%}",
            )
    after, warm = (
        statistics.median(times["search"]),
        seconds(partial(index.search, QUESTIONS["legal"]), 9),
    )
    row(
        "A search after a commit",
        shown(after),
        "the same search again",
        shown(warm),
        f"{after / warm:.1f}×",
    )


def vectorizer(data, work):
    from pyvi import ViTokenizer
    from sklearn.feature_extraction.text import TfidfVectorizer

    table("Vectorizer", "Work", "Text", "tfidf", "Peer", "Its time", "Ratio")
    texts = peers.read_source(data / "viwiki")[1]
    ours = seconds(lambda: Vectorizer("sklearn").fit_transform(texts), 3)
    theirs = seconds(lambda: TfidfVectorizer().fit_transform(map(ViTokenizer.tokenize, texts)), 1)
    versus("`fit_transform`, one core", "viwiki", ours, "pyvi + `TfidfVectorizer`", theirs)
