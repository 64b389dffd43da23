"""OCR beside ocrmypdf, and what the repair of old fonts adds to a build."""

import csv
import shutil
import time
from functools import partial

import pypdfium2

from benchmarks import peers
from benchmarks.harness import TFIDF, clear, row, run, seconds, shown, table
from benchmarks.speed import sources
from tfidf_cli import Index
from tfidf_cli.readers.encodings.detection import repair


def reading(data, work):
    _repair(data, work)
    if shutil.which("ocrmypdf"):
        _ocr(data, work)


def _repair(data, work):
    table("The repair step", "Text", "Its time", "A build", "Share", "Documents changed")
    for name, source in sources(data).items():
        texts = [text.encode() for text in peers.read_source(source)[1]]
        started = time.perf_counter()
        changed = sum(repair(text) != text for text in texts)
        repairing = time.perf_counter() - started
        build = seconds(partial(Index(work / "one").add, source), 1, partial(clear, work / "one"))
        row(
            name,
            shown(repairing),
            shown(build),
            f"{repairing / build:.1%}",
            f"{changed} of {len(texts):,}",
        )


def _ocr(data, work):
    """`drive.tsv` names each file of `drive/`, and a phrase that a person sees in it."""
    with (data / "drive.tsv").open(encoding="utf-8") as file:
        phrases = {line["file"]: line["phrase"] for line in csv.DictReader(file, delimiter="\t")}
    hard = Index(clear(work / "hard"))
    hard.add(data / "drive", ocr=False)
    scans, texts = clear(work / "scans"), clear(work / "sidecars")
    scans.mkdir()
    texts.mkdir()
    for name in phrases:
        if name.endswith(".pdf") and not hard.search(f'"{phrases[name]}"', within=name):
            shutil.copy(data / "drive" / name, scans)

    def theirs():
        for scan in scans.iterdir():
            options = ["-l", "vie", "--force-ocr", "--output-type", "none", "-j", peers.CORES]
            run("ocrmypdf", *options, "--sidecar", texts / f"{scan.name}.txt", scan, "-")

    ours = [*TFIDF, "index", scans, "--index", work / "ocr"]
    times = seconds(ours, 1, partial(clear, work / "ocr")), seconds(theirs, 1)
    counted = []
    Index(clear(work / "ocr")).add(scans, ocr_progress=lambda done, total: counted.append(total))
    Index(clear(work / "peer")).add(texts)
    pages = counted[-1], sum(len(pypdfium2.PdfDocument(scan)) for scan in scans.iterdir())
    names = [scan.name for scan in scans.iterdir()]
    table("OCR", "Program", "Pages", "Time", "Pages a second", "Phrases found")
    for program, folder, count, duration in zip(
        ("tfidf", "ocrmypdf"), ("ocr", "peer"), pages, times, strict=True
    ):
        found = sum(
            bool(Index(work / folder).search(f'"{phrases[n]}"', within=f"{n}*")) for n in names
        )
        row(program, count, shown(duration), f"{count / duration:.2f}", f"{found} of {len(names)}")
