"""The checkout beside an earlier commit, in turns, so that small losses do not add up."""

import compileall
import io
import json
import random
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from benchmarks import peers
from benchmarks.harness import SAMPLE, clear, row, shown, table

CHECKOUT = Path(__file__).parent.parent
WARMING, TIMED, TURN = 300, 300, 25  # queries

# Answers each line of queries with the seconds that they took, and one query with its calls.
_SERVER = """
import cProfile, json, pstats, sys, time
from tfidf_cli import Index

index = Index(sys.argv[1])
for line in sys.stdin:
    is_counted, queries = json.loads(line)
    profile, started = cProfile.Profile(), time.process_time()
    if is_counted:
        profile.enable()
    for query in queries:
        index.search(query, plain=True)
    profile.disable()
    spent = pstats.Stats(profile).total_calls if is_counted else time.process_time() - started
    print(spent, flush=True)
"""


def against(commit, data, work):
    archive = subprocess.run(
        ["git", "archive", commit, "tfidf_cli"], cwd=CHECKOUT, check=True, capture_output=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(clear(work / "earlier"), filter="data")
    trees = [CHECKOUT, work / "earlier"]
    for tree in trees:  # or a cold search might be timed with its compiling
        compileall.compile_dir(tree / "tfidf_cli", quiet=1)
    table(f"Beside {commit}", "Work", "Text", "The checkout", commit, "Ratio")
    for name, (source, questions) in _collections(data, work).items():
        indexes = [work / f"{name}-{side}" for side in ("checkout", "earlier")]
        for label, (ours, theirs) in _measured(trees, indexes, source, questions, work):
            cells = (
                f"{figure:,.0f}" if "Calls" in label else shown(figure) for figure in (ours, theirs)
            )
            row(label, name, *cells, f"{ours / theirs:.2f}×")


def _collections(data, work):
    """Each one's source and questions. Without data, the sample is shuffled into many records."""

    def questions(*files):
        return [text for file in files for text in peers.read_source(file)[1]]

    if data is None:
        lines = "\n".join(peers.read_source(SAMPLE / "help")[1]).splitlines()
        chance = random.Random(0)
        with (source := work / "sample.jsonl").open("w", encoding="utf-8") as file:
            for number in range(30_000):
                text = "\n".join(chance.sample(lines, 12))
                print(json.dumps({"_id": number, "text": text}), file=file)
        return {"sample": (source, questions(SAMPLE / ".golden" / "queries.jsonl") * 11)}
    legal = questions(data / "legal" / "queries.jsonl")
    wiki = questions(data / "zalo-wiki" / "queries.jsonl", data / "xquad" / "queries.jsonl")
    return {
        "legal": (data / "legal" / "corpus.jsonl", legal),
        "viwiki": (data / "viwiki", wiki),
        "whole-laws": (data / "whole-laws" / "files", legal),
    }


def _measured(trees, indexes, source, questions, work):
    def in_turns(repeats, *arguments, is_fresh=False):
        times = [[], []]
        for _ in range(repeats):
            for tree, index, durations in zip(trees, indexes, times, strict=True):
                command = [*arguments, "--index", clear(index) if is_fresh else index]
                started = time.perf_counter()
                subprocess.run(
                    [sys.executable, "-m", "tfidf_cli", *map(str, command)],
                    cwd=tree,
                    check=True,
                    capture_output=True,
                )
                durations.append(time.perf_counter() - started)
        return list(map(statistics.median, times))

    questions = random.Random(0).sample(questions, len(questions))
    rows = (json.dumps({"_id": at, "text": text}) for at, text in enumerate(questions))
    (batch := work / "batch.jsonl").write_text("\n".join(rows), "utf-8")
    yield "A build", in_turns(3, "index", source, is_fresh=True)
    yield "A cold search", in_turns(15, "search", "--plain", questions[0])
    yield "A batch, `--trec`", in_turns(3, "search", "--queries", batch, "--trec")
    yield "A batch, `--json`", in_turns(1, "search", "--queries", batch, "--json")
    yield from _warm(trees, indexes, questions)


def _warm(trees, indexes, questions):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    servers = [
        subprocess.Popen([sys.executable, "-c", _SERVER, index], cwd=tree, **pipes)
        for tree, index in zip(trees, indexes, strict=True)
    ]

    def ask(start, stop, is_counted=False):
        for server in servers:
            print(json.dumps([is_counted, questions[start:stop]]), file=server.stdin, flush=True)
            yield float(server.stdout.readline())

    list(ask(0, WARMING))
    turns = [list(ask(start, start + TURN)) for start in range(WARMING, WARMING + TIMED, TURN)]
    yield "A warm search", [sum(spent) / TIMED for spent in zip(*turns, strict=True)]
    last = WARMING + TIMED
    yield "Calls in one search", [calls / TURN for calls in ask(last, last + TURN, True)]
    for server in servers:
        server.communicate()
