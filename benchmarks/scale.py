"""Time and memory as collections grow."""

import json
import os
import re
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import numpy as np
import psutil

from benchmarks import peers
from benchmarks.harness import TFIDF, clear, row, seconds, shown, size_of, table
from benchmarks.speed import QUESTIONS, sources
from tfidf_cli import Index

_NAME = re.compile(r"\b[A-Z][a-z]{4,}\b")


def growing_texts(data):
    """Both collections, shuffled and repeated. In each round, a share of the names is new.

    The share falls with the square root of the round, so the vocabulary follows Heaps' law.
    """
    texts = [text for source in sources(data).values() for text in peers.read_source(source)[1]]
    random = np.random.default_rng(0)
    for round_number in range(1000):
        suffix = "".join("abcdefghij"[int(digit)] for digit in str(round_number))
        for at in random.permutation(len(texts)):
            is_new = round_number and random.random() < round_number**-0.5
            yield _NAME.sub(rf"\g<0>{suffix}", texts[at]) if is_new else texts[at]


def write_texts(path, data, size, line_of):
    with path.open("wb") as file:
        for text in growing_texts(data):
            if file.tell() >= size:
                return path
            file.write(line_of(text).encode() + b"\n")
    return path


def collection(data, work, megabytes):
    def record(text):
        return json.dumps({"text": text}, ensure_ascii=False)

    path = work / f"grown-{megabytes}.jsonl"
    if not path.exists():
        write_texts(work / "growing", data, megabytes * 1e6, record).rename(path)
    return path


def build(source, folder):
    """Seconds, and the peak memory of all processes together, with shared pages counted once."""
    command = [*TFIDF, "index", source, "--index", clear(folder), "--jobs", str(peers.CORES)]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(p.memory_full_info().pss for p in [process, *process.children(True)])
            )
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - started, peak


def scale(data, work):
    table("Scale", "Input", "Build", "Per MB", "Peak memory", "Index / text", "Cold `search`")

    def measure(label, source):
        duration, peak = build(source, work / "scale")
        size = size_of(source)
        command = [*TFIDF, "search", QUESTIONS["legal"], "--index", work / "scale"]
        search = seconds(["sh", "-c", 'ulimit -n 64 && exec "$@"', "sh", *command], 7)
        ratio = size_of(work / "scale") / size
        row(
            label,
            shown(duration),
            shown(duration / size * 1e6),
            f"{peak / 1e6:.0f} MB",
            f"{ratio:.2f}×",
            shown(search),
        )

    for megabytes in (20, 200, 2000, 10_000):
        measure(f"{megabytes:,} MB", source := collection(data, work, megabytes))
        source.unlink()
    measure("One 100 MB file", write_texts(work / "large.txt", data, 100e6, str))

    tiny = clear(work / "tiny")
    lines = (line for text in growing_texts(data) for line in text.split("\n") if len(line) > 40)
    for number, line in zip(range(200_000), lines, strict=False):
        folder = tiny / str(number // 1000)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(line[:200], "utf-8")
    measure("200,000 tiny files", tiny)
    clear(tiny)
    clear(work / "scale")


def cluster(data, work):
    """The calling process's share of all processor time, and Amdahl's law for 100 workers."""
    table("On a cluster", "Input", "Caller", "Workers", "Serial share", "Speed-up with 100 workers")
    for label, source in (
        ("200 MB of records", collection(data, work, 200)),
        ("`viwiki`, 7,848 files", data / "viwiki"),
        ("`drive/`, mostly OCR", data / "drive"),
    ):
        before = os.times()
        with ProcessPoolExecutor(peers.CORES) as executor:
            Index(clear(work / "scale")).add(source, executor=executor, jobs=peers.CORES)
        user, system, their_user, their_system, _ = np.subtract(os.times(), before)
        serial, parallel = user + system, their_user + their_system
        speed_up = (serial + parallel) / (serial + parallel / 100)
        share = serial / (serial + parallel)
        row(label, shown(serial), shown(parallel), f"{share:.1%}", f"at most {speed_up:.0f}×")
