"""The slowest paths, each beside the usual work that it should resemble."""

import subprocess
import time
from functools import partial

import psutil

from benchmarks import peers
from benchmarks.harness import TFIDF, clear, row, run, seconds, shown, side_by_side, table
from benchmarks.speed import QUESTIONS
from tfidf_cli import Index

_RARE = "con hươu sao gặm cỏ bên suối Lê Nin"


def extremes(data, work):
    """Needs the indexes that `indexing` leaves."""
    table("The slowest paths", "Work", "Time", "Compared with", "Its time", "Ratio")
    for part in (_long_file, _batches, _numbers, _copies, _similar, _removal):
        for label, duration, other, base in part(data, work):
            row(label, shown(duration), other, shown(base), f"{duration / base:.2f}×")
    print()
    for options in ([], ["--json"]):
        search = [*TFIDF, "search", QUESTIONS["legal"], "-k", 84_000, *options]
        duration, peak = _peak([*search, "--index", work / "legal"])
        print(f"`-k 84000` {' '.join(options)}: {shown(duration)}, {peak / 1e6:.0f} MB")


def _text(data, size):
    text = "\n\n".join(peers.read_source(data / "legal" / "corpus.jsonl")[1]).encode()[:size]
    return text[: text.rindex(b"\n")].decode()


def _long_file(data, work):
    text, file = f"{_text(data, 45_000_000)}\n{_RARE}.", work / "long.txt"
    for label, content in (("", text), (" with no line breaks", text.replace("\n", " "))):
        file.write_text(content, "utf-8")
        run(*TFIDF, "index", file, "--index", clear(work / "other"))
        usual, *durations = side_by_side(
            [
                [*TFIDF, "search", query, "--index", work / name]
                for name, query in (
                    ("legal", QUESTIONS["legal"]),
                    ("other", QUESTIONS["legal"]),
                    ("other", "hươu sao"),
                    ("other", f'"{_RARE}"'),
                )
            ],
            9,
        )
        yield f"A hit in a 45 MB file{label}", max(durations), "a search of `legal`", usual


def _batches(data, work):
    queries = {"legal": data / "legal" / "queries.jsonl", "viwiki": work / "questions.jsonl"}
    for name, file in queries.items():
        batch = [*TFIDF, "search", "--queries", file, "--index", work / name]
        with_snippets, without, trec = side_by_side(
            [[*batch, "--json"], [*batch, "--json", "--no-snippets"], [*batch, "--trec"]], 3
        )
        yield f"`--queries --json`, `{name}`", with_snippets, "`--trec`", trec
        yield "The same with `--no-snippets`", without, "`--trec`", trec


def _numbers(data, work):
    search, queries = [*TFIDF, "search", "--index", work / "legal"], ["1 tỷ", "1/7/2015"]
    plain, *durations = side_by_side([[*search, q] for q in ["thử việc", *queries]], 15)
    for query, duration in zip(queries, durations, strict=True):
        yield f"A search for `{query}`", duration, "one for `thử việc`", plain


def _copies(data, work):
    count = [*TFIDF, "search", "quy định", "--count", "--index", work / "legal"]
    folded, listed = side_by_side([[*count, "--copies", "fold"], count], 3)
    yield "`--count --copies fold` for `quy định`", folded, "`--count`", listed


def _similar(data, work):
    (file := work / "note.txt").write_text(_text(data, 1_000_000), "utf-8")
    similar = [*TFIDF, "similar", file, "--index", work / "viwiki"]
    mixed, default = side_by_side([[*similar, "--terms", "mixed", "--scheme", "bm25"], similar], 3)
    yield "`similar --terms mixed --scheme bm25`, 1 MB", mixed, "the default", default


def _removal(data, work):
    folder, index = clear(work / "named"), Index(work / "other")
    folder.mkdir()
    files = [folder / f"{number}.txt" for number in range(10_000)]
    for file, text in zip(
        files, peers.read_source(data / "legal" / "corpus.jsonl")[1], strict=False
    ):
        file.write_text(text, "utf-8")
    build = seconds(partial(index.add, files), 3, partial(clear, index.path))
    removal = seconds(partial(index.remove, files), 3, partial(index.add, files))
    yield "`remove` of 10,000 named files", removal, "indexing them", build


def _peak(command):
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    return time.perf_counter() - started, peak
