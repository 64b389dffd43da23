"""The product and its peers on `legal` and `viwiki`."""

import json
import os
import random
import shutil
import sys
from functools import partial

from benchmarks import peers
from benchmarks.harness import (
    IMPORTS,
    PEERS,
    SAMPLE,
    SEGMENTERS,
    TFIDF,
    clear,
    row,
    run,
    seconds,
    shown,
    side_by_side,
    size_of,
    table,
)
from tfidf_cli import Index, tokenize

QUESTIONS = {
    "legal": "Người lao động nghỉ thai sản được hưởng chế độ như thế nào?",
    "viwiki": "Chiến thắng Điện Biên Phủ diễn ra vào năm nào?",
}
_TIMED_IN_PROCESS = """
import sys, time
from tfidf_cli import Index, tokenize
from tfidf_cli.evaluation.queries import read_queries
index, queries = Index(sys.argv[1]), list(read_queries(sys.argv[2]).values())
list(index.rank_many(queries[:2], terms="words"))
started = time.perf_counter()
list(index.rank_many(queries, terms="words", jobs=2))
print(time.perf_counter() - started, file=sys.stderr)
"""


def sources(data):
    return {"legal": data / "legal" / "corpus.jsonl", "viwiki": data / "viwiki"}


def versus(work, corpus, ours, peer, theirs):
    row(work, corpus, shown(ours), peer, shown(theirs), f"{theirs / ours:.1f}×")


def segmenter(data, work):
    from pyvi import ViTokenizer

    from tfidf_cli.analysis.segmenter.model import compile_model
    from tfidf_cli.analysis.segmenter.tokenize import Segmenter

    table("Segmenter", "Work", "Text", "tfidf", "Peer", "Its time", "Ratio")
    agreement = []
    for name, source in sources(data).items():
        text = "\n".join(peers.read_source(source)[1]).encode()[:50_000_000]
        text = text[: text.rindex(b"\n") + 1]
        file = work / "lines.txt"
        file.write_bytes(text)

        # pyvi's rate is steady, so a tenth of the lines is timed and scaled by size.
        lines = random.Random(0).sample(text.decode().split("\n"), text.count(b"\n") // 10)
        share = sum(len(line.encode()) + 1 for line in lines) / len(text)
        theirs = seconds(lambda lines=lines: list(map(ViTokenizer.tokenize, lines)), 1) / share
        model = compile_model()
        ours = seconds(lambda text=text, model=model: list(Segmenter(model).tokenize(text)), 3)
        versus("50 MB, one core", name, ours, "pyvi", theirs)

        outputs = {}
        ours, theirs = (
            seconds(partial(_keep_lines, outputs, who, [*command, "tokenize", file]), repeats)
            for who, command, repeats in (("ours", TFIDF, 3), ("theirs", PEERS, 1))
        )
        versus("`tokenize` 50 MB", name, ours, "pyvi, 2 processes", theirs)
        pairs = list(zip(*(outputs[who].split(b"\n") for who in outputs), strict=True))
        differing = sum(a.decode().split() != b.decode().split() for a, b in pairs)
        agreement.append(f"{name}: {differing} of {len(pairs):,} lines differ from pyvi.")
    print("", *agreement, sep="\n")


def _keep_lines(outputs, who, command):
    outputs[who] = run(*command).stdout


def indexing(data, work):
    table("Indexing", "Work", "Text", "tfidf", "Peer", "Its time", "Ratio")
    for name, source in sources(data).items():
        command = [*TFIDF, "index", source, "--index", work / name, "--jobs", peers.CORES]
        ours = seconds(command, 5, partial(clear, work / name))
        for segmenter, label in SEGMENTERS.items():
            for engine in ("bm25s", "tantivy"):
                folder = work / f"{name}-{engine}-{segmenter}"
                command = [*PEERS, "index", engine, segmenter, source, folder]
                theirs = seconds(command, 1 if label else 3, partial(clear, folder))
                versus("`index`", name, ours, label + engine, theirs)
    print()
    for name, source in sources(data).items():
        text = sum(len(text.encode()) for text in peers.read_source(source)[1])
        print(
            f"{name}: {text / 1e6:.0f} MB of text, index {size_of(work / name) / text:.2f}× that."
        )


def searching(data, work):
    """Needs the indexes that `indexing` leaves."""
    table("Searching", "Work", "Text", "tfidf", "Peer", "Its time", "Ratio")
    queries = {"legal": data / "legal" / "queries.jsonl", "viwiki": work / "questions.jsonl"}
    with queries["viwiki"].open("w") as file:  # Wikipedia questions from two other collections
        texts = [
            t
            for c in ("zalo-wiki", "xquad")
            for t in peers.read_source(data / c / "queries.jsonl")[1]
        ]
        file.writelines(json.dumps({"_id": str(n), "text": t}) + "\n" for n, t in enumerate(texts))

    for name, question in QUESTIONS.items():
        search = [*TFIDF, "search", "--index", work / name]

        def peer(engine, query, name=name):
            folder = work / f"{name}-{engine.removesuffix('-numba')}-pyvi"
            return [*PEERS, "search", engine, "pyvi", folder, query]

        ours, imports, theirs = side_by_side(
            [[*search, question], IMPORTS, peer("tantivy", question)], 15
        )
        versus("One cold `search`", name, ours, "pyvi + tantivy", theirs)
        row(
            "",
            name,
            shown(ours),
            "the imports",
            shown(imports),
            f"takes {ours / imports:.2f}×",
        )

        engines = ("tantivy", "bm25s")
        batch = [*search, "--queries", queries[name], "--trec"]
        ours, *theirs = side_by_side([batch, *(peer(e, queries[name]) for e in engines)], 5)
        for engine, duration in zip(engines, theirs, strict=True):
            versus("`--queries --trec`", name, ours, f"pyvi + {engine}", duration)

        warm = [sys.executable, "-c", _TIMED_IN_PROCESS, work / name, queries[name]]
        ours, theirs = (
            sorted(float(run(*command).stderr.split()[-1]) for _ in range(3))[1]
            for command in (warm, peer("bm25s-numba", queries[name]))
        )
        versus("The same on words, no start-up", name, ours, "pyvi + bm25s, numba", theirs)
        ours, theirs = _with_snippets(sources(data)[name], queries[name], work, name)
        versus("One warm `search` with snippets", name, ours, "pyvi + tantivy", theirs)

    laws = data / "whole-laws" / "files"
    run(*TFIDF, "index", laws, "--index", work / "whole-laws")
    ours, theirs = _with_snippets(laws, queries["legal"], work, "whole-laws")
    versus("One warm `search` with snippets", "whole-laws", ours, "pyvi + tantivy", theirs)


def _with_snippets(source, queries, work, name):
    """The mean time of 300 new questions, after 600 others have warmed the caches."""
    (ids, texts), questions = peers.read_source(source), peers.read_source(queries)[1]
    words = zip(ids, map(tokenize, texts), strict=True)  # pyvi's output, sooner
    searches = [
        partial(Index(work / name).search, plain=True),
        peers.snippet_searcher(words, clear(work / "other")),
    ]
    random.Random(0).shuffle(questions)
    for search in searches:
        list(map(search, questions[300:900]))
    return [
        seconds(lambda search=search: list(map(search, questions[:300])), 1) / 300
        for search in searches
    ]


def updating(data, work):
    table("Updates on viwiki", "Work", "Time", "Compared with", "Its time", "Share")
    folder = shutil.copytree(data / "viwiki", clear(work / "copy"))
    index, edited = Index(work / "updated"), sorted(folder.iterdir())[100]
    command = [*TFIDF, "index", folder, "--index", index.path]

    def edit():
        with edited.open("a") as file:
            file.write("Một dòng mới.\n")

    def report(work, duration, other, base):
        ratio = duration / base
        share = f"{ratio:.0%}" if ratio < 0.5 else f"{ratio:.1f}×"
        row(work, shown(duration), other, shown(base), share)

    whole_build = seconds(command, 3, partial(clear, index.path))
    report("Nothing to do", seconds(command), "a build", whole_build)
    report("One file changed", seconds(command, 9, edit), "a build", whole_build)
    build = seconds(partial(index.add, folder, jobs=peers.CORES), 3, partial(clear, index.path))
    idle, walk = side_by_side(
        [index.add, lambda: [entry.stat() for entry in os.scandir(folder)]], 9
    )
    report("Nothing to do, no start-up", idle, "`scandir` and `stat`", walk)
    report("One file changed, no start-up", seconds(index.add, 9, edit), "a build", build)

    search = [*TFIDF, "search", QUESTIONS["viwiki"], "--index"]
    for edited in random.Random(0).sample(sorted(folder.iterdir()), 200):  # noqa: B007 (`edit` reads it)
        edit()
        index.add()
    run(*TFIDF, "index", folder, "--index", clear(work / "fresh"))
    worn, fresh = side_by_side([[*search, index.path], [*search, work / "fresh"]], 15)
    report("`search` after 200 updates", worn, "on a fresh build", fresh)

    small = [*TFIDF, "index", SAMPLE, "--index", work / "sample"]
    ours, imports = side_by_side([small, IMPORTS], 9, partial(clear, work / "sample"))
    report("Indexing the sample corpus", ours, "the imports", imports)
