"""Filters, counts and `show` on 80,000 documents, and the delay of `--watch`."""

import datetime
import json
import random
import statistics
import subprocess
import time

import psutil

from benchmarks import peers
from benchmarks.harness import TFIDF, clear, row, run, shown, side_by_side, table
from tfidf_cli import Index

DOCUMENTS = 80_000
QUERY = "người lao động nghỉ thai sản"
FOLDERS = ["Hồ sơ nhân sự", "van-ban", "Hợp đồng", "2024"]


def _collections(data, work):
    """`legal`'s texts again and again: as files in folders, and as records with four fields."""
    texts, chance = peers.read_source(data / "legal" / "corpus.jsonl")[1], random.Random(0)
    drive, collection = work / "many-files", work / "many-records.jsonl"
    if collection.exists():
        return drive, collection
    with collection.open("w", encoding="utf-8") as records:
        for number in range(DOCUMENTS):
            text = texts[number % len(texts)]
            folder = drive / FOLDERS[number % len(FOLDERS)] / f"tập {number // 1000}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"văn bản {number}.{'md' if number % 9 == 0 else 'txt'}").write_text(
                text, "utf-8"
            )
            day = str(datetime.date.fromordinal(730_000 + chance.randrange(9000)))
            fields = {
                "team": chance.choice(FOLDERS),
                "date": day,
                "price": chance.randrange(10**7),
                "url": f"/van-ban/{number}",
            }
            print(json.dumps({"_id": f"vb-{number}", "text": text, **fields}), file=records)
    return drive, collection


def narrowing(data, work):
    drive, collection = _collections(data, work)
    table("Narrowing 80,000 documents", "Documents", "Work", "Time", "Against a plain search")
    for name, source, one, options in (
        (
            "files",
            drive,
            "many-files/2024/tập 7/văn bản 7003.txt",
            [
                ("--in", "van-ban/"),
                ("--in", "*.txt"),
                ("--in", "hop dong/tap 7*"),
                ("--where", "type=md"),
                ("--where", "modified>=2024"),
            ],
        ),
        (
            "records",
            collection,
            "vb-7003",
            [
                ("--in", "vb-7*"),
                ("--where", "team=van-ban"),
                ("--where", "date>=2020"),
                ("--where", "url=/van-ban/7"),
                ("--sort", "price:desc"),
            ],
        ),
    ):
        run(*TFIDF, "index", source, "--index", index := work / f"narrowing-{name}")
        commands = {"a plain search": ["search", QUERY, "--copies", "list"]}
        commands |= {
            f"`{flag} {value}`": ["search", QUERY, "--copies", "list", flag, value]
            for flag, value in options
        }
        commands |= {
            "`--count`": ["search", QUERY, "--count"],
            "`show`": ["show", one],
            "`show` with a query": ["show", one, "quy định"],
        }
        times = side_by_side(
            [[*TFIDF, *arguments, "--index", index] for arguments in commands.values()], 9
        )
        for label, duration in zip(commands, times, strict=True):
            row(name, label, shown(duration), f"{duration / times[0]:.2f}×")


def watching(data, work):
    table(
        "From a save to a hit under `--watch`", "Files", "Median", "Longest of 10", "CPU while idle"
    )
    drive, _ = _collections(data, work)
    for folder, count in (
        (drive / FOLDERS[0] / "tập 1", 250),
        (drive / FOLDERS[0], 20_000),
        (drive, DOCUMENTS),
    ):
        index, note = Index(clear(work / "watched")), folder / "note.txt"
        command = [*TFIDF, "index", folder, "--index", index.path, "--watch"]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as watcher:
            watcher.stderr.readline()
            time.sleep(4)
            idle = psutil.Process(watcher.pid).cpu_percent(5)
            delays = []
            for number in range(10):
                note.write_text(f"ghichu{number}x")
                started = time.perf_counter()
                while not index.search(f"ghichu{number}x", exact=True):
                    time.sleep(0.02)
                delays.append(time.perf_counter() - started)
                time.sleep(1)
            watcher.terminate()
        note.unlink()
        row(f"{count:,}", shown(statistics.median(delays)), shown(max(delays)), f"{idle:.1f}%")
