"""Every command as a whole process, and as a call on a newly opened `Index`."""

import shutil
from functools import partial

from benchmarks import peers
from benchmarks.harness import SAMPLE, TFIDF, clear, row, run, seconds, shown, table
from benchmarks.speed import versus
from tfidf_cli import Index, segment, tokenize
from tfidf_cli.analysis.spelling import unaccent

PHRASE = '"của các" "và các"'


def breadth(data, work):
    golden = SAMPLE / ".golden"
    judged = {"sample": (SAMPLE / "help", golden)} | {
        name: (data / name / "corpus.jsonl", data / name) for name in ("legal", "vimedaqa")
    }
    columns = [_column(name, source, files, work) for name, (source, files) in judged.items()]
    table("Every command: process / API", "Work", *judged)
    for label in columns[0]:
        row(label, *(" / ".join(map(shown, column[label])) for column in columns))
    _other_work(data, work)


def _column(name, source, files, work):
    folder, out, note = work / f"breadth-{name}", work / "exported", work / "note.txt"
    queries, qrels = files / "queries.jsonl", files / "qrels.tsv"
    question = peers.read_source(queries)[1][3]
    Index(clear(folder)).add(source, jobs=peers.CORES)
    doc = Index(folder).search(question)[0].id

    def edit():
        with note.open("a") as file:
            file.write("Một dòng mới.\n")
        Index(folder).add(note)

    def both(arguments, call, before=lambda: None, repeats=5):
        command = [*TFIDF, *arguments, "--index", folder]
        return seconds(command, repeats, before), seconds(
            lambda: call(Index(folder)), repeats, before
        )

    bare, cosine = unaccent(question.lower()), {"scheme": "tfidf", "terms": "words"}
    return {
        "`search`": both(["search", question], lambda i: i.search(question)),
        "without accents": both(["search", bare], lambda i: i.search(bare)),
        "phrases of common words": both(["search", PHRASE], lambda i: i.search(PHRASE)),
        "`-k 1000`": both(
            ["search", question, "-k", 1000], lambda i: i.search(question, 1000), repeats=3
        ),
        "`--queries --json`": both(
            ["search", "--queries", queries, "--json"],
            lambda i: list(i.search_many(peers.read_source(queries)[1])),
            repeats=1,
        ),
        "`explain`": both(["explain", question], lambda i: i.explain(question)),
        "`explain`, no query": both(["explain"], lambda i: i.explain()),
        "`--count`": both(["search", question, "--count"], lambda i: i.count(question)),
        "`show` with a query": both(["show", doc, question], lambda i: i.show(doc, question)),
        "`explain --format html`": both(
            ["explain", question, "--format", "html"], lambda i: format(i.explain(question), "html")
        ),
        "`similar`": both(["similar", doc], lambda i: i.similar(doc)),
        "`keywords DOC`": both(["keywords", doc], lambda i: i.keywords(doc)),
        "`keywords`": both(["keywords"], lambda i: i.keywords()),
        "`export`": both(["export", out], lambda i: i.matrix().save(out), partial(clear, out), 3),
        "`eval`": both(
            ["eval", "--queries", queries, "--qrels", qrels],
            lambda i: i.evaluate(queries, qrels),
            repeats=3,
        ),
        "`info`": both(["info"], lambda i: i.info()),
        "`info --check`": both(["info", "--check"], lambda i: i.info(check=True)),
        "cosine on words after an update": both(
            ["search", question, "--scheme", "tfidf", "--terms", "words"],
            lambda i: i.search(question, **cosine),
            edit,
        ),
        "cosine on mixed after an update": both(
            ["search", question, "--scheme", "tfidf"],
            lambda i: i.search(question, scheme="tfidf"),
            edit,
            3,
        ),
        "`remove` a new file": both(["remove", note], lambda i: i.remove(note), edit),
    }


def _other_work(data, work):
    from sklearn.feature_extraction.text import TfidfVectorizer

    table("Other work", "Work", "Time")
    line = work / "line.txt"
    line.write_text("khôi phục mật khẩu\n", "utf-8")
    row("`--help`", shown(seconds([*TFIDF, "--help"])))
    row("`tokenize`, one line", shown(seconds([*TFIDF, "tokenize", line])))
    row(
        "`segment()`, one line, after the first call",
        shown(seconds(lambda: segment("khôi phục mật khẩu"), 101)),
    )

    def build(label, source, *options):
        command = [*TFIDF, "index", source, "--index", work / "other", *options]
        row(label, shown(seconds(command, 3, partial(clear, work / "other"))))

    office = clear(work / "office")
    for copy in range(50):
        only_office = shutil.ignore_patterns("*.txt", "*.md", "*.html")
        shutil.copytree(data / "files", office / str(copy), ignore=only_office)
    build(f"`index`, {sum(1 for _ in office.glob('*/*'))} PDF and Word files", office)
    build("`index --passages`, viwiki", data / "viwiki", "--passages")
    folder = shutil.copytree(data / "viwiki", clear(work / "copy"))
    run(*TFIDF, "index", folder, "--index", clear(work / "other"))
    files = iter(sorted(folder.iterdir())[::1000])
    row(
        "`remove` one file of viwiki",
        shown(seconds(lambda: run(*TFIDF, "remove", next(files), "--index", work / "other"), 3)),
    )

    texts = peers.read_source(data / "legal" / "corpus.jsonl")[1]

    table("Export", "Work", "Text", "tfidf", "Peer", "Its time", "Ratio")
    segmented = tokenize("\n".join(t.replace("\n", " ") for t in texts)).split("\n")
    theirs = seconds(lambda: TfidfVectorizer(token_pattern=peers.TOKEN).fit_transform(segmented), 1)
    export = [
        *TFIDF,
        "export",
        work / "exported",
        "--scheme",
        "sklearn",
        "--index",
        work / "breadth-legal",
    ]
    ours = seconds(export, 3, partial(clear, work / "exported"))
    versus("`export`", "legal", ours, "`fit_transform` on segmented text", theirs)
