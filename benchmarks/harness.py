"""Timing, and tables in Markdown."""

import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

TFIDF = [shutil.which("tfidf", path=sysconfig.get_path("scripts"))]
PEERS = [sys.executable, "-W", "ignore", str(Path(__file__).with_name("peers.py"))]
IMPORTS = [sys.executable, "-c", "import numpy, typer, rich.console, rich.table"]
SAMPLE = Path(__file__).parent.parent / "sample_corpus"
SEGMENTERS = {"pyvi": "pyvi + ", "none": ""}


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True)
    if done.returncode > 1 or b"Traceback" in done.stderr:
        raise RuntimeError(f"{command} failed: {done.stderr.decode()}")
    return done


def seconds(action, repeats=5, before=lambda: None):
    """The median time of a command, given as a list, or of a function."""
    return side_by_side([action], repeats, before)[0]


def side_by_side(actions, repeats, before=lambda: None):
    """Median times, taking turns so that a busy moment hits all alike."""
    times = [[] for _ in actions]
    for _ in range(repeats):
        for action, durations in zip(actions, times, strict=True):
            before()
            started = time.perf_counter()
            action() if callable(action) else run(*action)
            durations.append(time.perf_counter() - started)
    return list(map(statistics.median, times))


def clear(folder):
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def size_of(path):
    path = Path(path)
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())


def shown(duration):
    if duration >= 1:
        return f"{duration:.2f} s" if duration < 10 else f"{duration:.1f} s"
    return f"{duration * 1000:.{0 if duration >= 0.01 else 2}f} ms"


def table(title, *heads):
    print(f"\n### {title}\n")
    row(*heads)
    row(*["---"] * len(heads))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
