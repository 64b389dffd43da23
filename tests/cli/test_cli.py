"""The commands as scripts and people meet them."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console
from scipy import sparse

from tests import savers
from tests.helpers import COMMAND, sample_texts, write_files, write_jsonl
from tfidf_cli import Index, __version__, tokenize
from tfidf_cli.cli.app import COMMANDS

HOSTILE = "\x1b[31m\x9b2J\u202e\u200f[bold]x[/]"


def test_the_main_job(tfidf, tmp_path):
    write_files(tmp_path / "docs", {"a": "quên mật khẩu", "b.pdf": "no", "c.png": ""})
    status, out, err = tfidf("index", "docs")
    assert (status, "1 added" in out, "1 .png" in out, "b.pdf" in err) == (0, True, True, True)
    report = tfidf("index", "--json").json
    assert report["unchanged"] == report["documents"] == 1
    assert list(report["skipped"][0]) == ["path", "reason"]
    result = tfidf("search", "quên", "mật", "khẩu", "--json").json
    assert result["query"] == "quên mật khẩu"
    assert result["hits"][0]["snippet"] == {
        "text": "quên mật khẩu",
        "highlights": [[0, 13]],
        "line": 1,
    }


def test_no_hits(example, tfidf):
    status, out, err = tfidf("search", "maatj", "--exact")
    assert (status, out, "Did you mean mật?" in err) == (1, "", True)
    assert tfidf("search", "maatj", "--exact", "--json").json["hits"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("index nowhere", "does not exist"),
        ("index empty", "no files to index"),
        ("index docs --encoding klingon", "tcvn3"),
        ("index docs --jobs 0", "at least 1"),
        ("index docs --index docs", "not an index"),
        ("search x --index nowhere", "tfidf index"),
        ("search", "Give a query"),
        ("search ...", "nothing to search for"),
        ("search x -quên", "inside the quoted query or after --"),
        ("search x -khẩu", "inside the quoted query or after --"),
        ("search x -k many", "-k"),
        ("search x --trec", "--queries"),
        ("search --queries nowhere", "Cannot read nowhere"),
        ("explain x --doc nowhere", "No document"),
        ("export out --terms mixed", "not one matrix"),
        ("export out --min-df 9", "No term is left"),
        ("export out --min-df some", "--min-df"),
        ("tokenize docs", "Cannot read docs"),
        ("search a --k1 0.6 --k1 1.2", "--k1 is given 2 times"),
        ("search x --scheme bm25 --scheme=tfidf", "--scheme is given 2 times"),
        ("index --passages --no-passages", "Give it once"),
        ("serach x", "search"),
        ("--json search x", "Options go after the command"),
        ("search x --page 2", "--offset 10"),
        ("search x -json", "Did you mean --json?"),
        ("search x --queries docs/d1.txt", "does not go with a query"),
        ("search x --count -l", "--count does not go with -l"),
        ("search x --sort date --rerank", "--rerank"),
        ("search --where type=txt --rerank", "--rerank needs a query"),
        ("explain --scheme bm25 --scheme tfidf", "Comparing needs a query"),
        ("explain x --format csv --json", "--format does not go with --json"),
        ("explain x --format pdf", "latex"),
        ("similar", "either a document or --text"),
        ("similar docs/d1.txt --text x", "either a document or --text"),
        ("keywords --stop-words nowhere", "nowhere"),
        ("export docs/d1.txt", "is a file"),
        ("export out --max-features 0", "--max-features"),
        ("export out --max-df 1.5", "--max-df"),
    ],
)
def test_errors_are_one_line_with_status_2(example, tfidf, arguments, message):
    os.mkdir("empty")
    status, out, err = tfidf(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_the_index_is_found_from_below(example, tfidf, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path / "docs" / "sub", {"e": "quên"}))
    assert tfidf("index", ".", "--json").json["location"] == str(example.path)
    assert all(Path(hit["path"]).exists() for hit in tfidf("search", "quên", "--json").json["hits"])
    monkeypatch.chdir(write_files(tmp_path / "private", {"f": "quên"}))
    assert tfidf("index", ".", "--json").json["location"] == str(Path(".tfidf").resolve())
    monkeypatch.setenv("TFIDF_INDEX", str(example.path))
    assert tfidf("info", "--json").json["documents"] == 4


def test_many_queries(indexed, tfidf, tmp_path):
    indexed({"a b%": "thuế"})
    write_files(tmp_path, {"q": "zzz\nthuế\n"})
    status, out, _ = tfidf("search", "--queries", "q.txt", "--json")
    results = [json.loads(line) for line in out.splitlines()]
    assert (status, [(r["query_id"], len(r["hits"])) for r in results]) == (0, [("1", 0), ("2", 1)])
    score = str(results[1]["hits"][0]["score"])
    run = tfidf("search", "--queries", "q.txt", "--trec").out.split()
    assert run == ["2", "Q0", "docs/a%20b%25.txt", "1", score, "tfidf"]


def test_a_run_shows_no_direction_marks(tmp_path, tfidf):
    write_files(tmp_path, {"q": "a\u202eb\tthuế"})
    tfidf("index", write_jsonl(tmp_path / "c.jsonl", [{"_id": "c\u202ed", "text": "thuế"}]))
    run = tfidf("search", "--queries", "q.txt", "--trec").out.split()
    assert run[:3] == ["a%E2%80%AEb", "Q0", "c%E2%80%AEd"]


def test_a_minus_that_excludes_a_number_is_pointed_out(indexed, tfidf):
    indexed({"a": "Kho lạnh giữ ở -18 độ C"})
    assert "'-18' excludes that number" in tfidf("search", "kho lạnh -18 độ").err
    assert "excludes" not in tfidf("search", '"tủ lạnh -18 độ"').err


def test_full_text_is_not_silently_ignored(example, tfidf):
    status, out, err = tfidf("search", "quên", "--full-text")
    assert (status, out) == (2, "")
    assert "needs --json" in err


def test_queries_from_standard_input(example):
    command = [*COMMAND, "search", "--queries", "-", "--trec"]
    assert subprocess.check_output(command, input="quên".encode()).split()[2] == b"docs/d2.txt"


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_tokenize_does_not_steer_a_terminal(tfidf, tmp_path, monkeypatch, as_json):
    write_files(tmp_path, {"a": f"thuế {HOSTILE}"})
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = tfidf("tokenize", "a.txt", *as_json).out
    assert "bold" in shown
    assert not set(shown) & set("\x1b\x9b\u202e\u200f")


def test_export(example, tfidf):
    assert tfidf("export", "out", "--scheme", "sklearn").status == 0
    matrix = example.matrix("sklearn")
    assert (sparse.load_npz("out/matrix.npz") != matrix.values).nnz == 0
    assert json.loads(Path("out/vocabulary.json").read_bytes()) == matrix.vocabulary
    assert json.loads(Path("out/ids.json").read_bytes()) == [f"docs/d{n}.txt" for n in (1, 2, 3)]
    assert "already has" in tfidf("export", "out").err


@pytest.mark.skipif(os.name != "posix", reason="Windows allows no control character in a name")
@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_users_text_stays_text(indexed, tfidf, as_json):
    name = HOSTILE.replace("/", "")
    indexed({f"{name}.md": f"# {HOSTILE}\n\nthuế {HOSTILE}", f"{name}.pdf": "", "b": "thuế, bold"})
    query, doc = f"thuế {HOSTILE}", f"docs/{name}.md"
    for command in (
        ["search", query],
        ["explain", query, "--doc", doc],
        ["explain"],
        ["similar", "docs/b.txt"],
        ["info"],
        ["remove", f"{doc}x"],
        ["keywords", HOSTILE],
    ):
        shown = "".join(tfidf(*command, *as_json)[1:])
        assert "[bold]" in shown
        assert not set(shown) & set("\x1b\x9b\u202e\u200f")


def test_colour_and_links(example, tfidf, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    out = tfidf("search", "quên").out
    assert "\x1b[1;35mquên" in out
    has_links = not Console().legacy_windows  # the old Windows console cannot show them
    assert (Path("docs/d2.txt").absolute().as_uri() in out) == has_links
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[1mquên" in tfidf("search", "quên").out


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(tfidf, command):
    status, out, _ = tfidf(command, "-h")
    assert (status, "Example: " in out) == (0, True)


def test_tokenize_in_processes_keeps_the_lines_in_order(tfidf, tmp_path, monkeypatch):
    text = "".join(sample_texts())
    write_files(tmp_path, {"a": text})
    monkeypatch.setattr("tfidf_cli.tokenizing._BLOCK_BYTES", 500)
    monkeypatch.setattr("tfidf_cli.tokenizing._WORTH_A_PROCESS", 1)
    assert tfidf("tokenize", "a.txt", "--jobs", 2).out == tokenize(text)


def test_vietnamese_survives_a_pipe_in_any_locale():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    text = "khôi phục mật khẩu\r\n\r\nhoà bình".encode()
    done = subprocess.run([*COMMAND, "tokenize"], input=text, capture_output=True, env=environment)
    assert done.stdout.decode() == "khôi_phục mật_khẩu\n\nhoà_bình\n"


@pytest.mark.slow
@pytest.mark.parametrize("command", [["search", "mật"], ["explain", "mật"], ["info", "--json"]])
def test_a_closed_pipe_is_silent(example, command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *command], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_search_imports_nothing_heavy(example):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "search", "mật khẩu"]
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pyvi", "sklearn", "scipy", "pydantic", "multiprocessing"}
    assert not imported & {"decimal", "tfidf_cli.readers.content"}


def test_completion_knows_the_schemes():
    words = {
        "_TFIDF_COMPLETE": "complete_bash",
        "COMP_WORDS": "tfidf search --scheme s",
        "COMP_CWORD": "3",
    }
    done = subprocess.run(COMMAND, capture_output=True, text=True, env=os.environ | words)
    assert done.stdout.split() == ["sklearn"]


def test_a_locale_without_accents(indexed):
    indexed({"sổ tay": "quên mật khẩu"})
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*COMMAND, "search", "mật khẩu", "-l"], env=ascii_only, capture_output=True
    )
    assert done.stdout.decode().strip() == os.path.join("docs", "sổ tay.txt")


def test_the_version_and_the_list_of_commands(tfidf):
    assert tfidf("--version") == (0, f"tfidf {__version__}\n", "")
    assert set(COMMANDS) <= set(tfidf().out.split())


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OSError(errno.EACCES, "Permission denied", "a"), "denied (a). Check its permissions"),
        (OSError(errno.EMFILE, "Too many open files"), "Too many open files. Raise the limit"),
        (OSError(errno.EIO, "Input/output error"), "Input/output error. Fix that"),
        (MemoryError(), "not enough memory"),
    ],
)
def test_a_failure_of_the_system_is_one_line(example, tfidf, monkeypatch, error, message):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(Index, "search", fail)
    status, out, err = tfidf("search", "quên")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--offset 5", "no hits after the first 5"),
        ("--in *.pdf", "Nothing matches within --in"),
        ("--where type=pdf", "No document passes --where"),
    ],
)
def test_an_empty_search_names_the_option_that_emptied_it(example, tfidf, options, message):
    status, out, err = tfidf("search", "quên", *options.split())
    assert (status, out) == (1, "")
    assert message in err


def test_many_queries_are_printed_each_above_its_hits(indexed, tfidf):
    indexed({"a": "lương", "b": "thuế"})
    Path("queries.txt").write_text("thuế\nzzz\nlương\n", "utf-8")
    out = tfidf("search", "--queries", "queries.txt").out
    expected = ["1: thuế", "b.txt", "2: zzz", "Nothing matches.", "3: lương", "a.txt"]
    assert sorted(expected, key=out.index) == expected


def test_export_reports_the_size_of_its_matrix(indexed, tfidf):
    indexed({"a": "xe xe nhà", "b": "xe cá"})
    report = tfidf("export", "out", "--terms", "syllables", "--scheme", "nnn", "--json").json
    assert (report["documents"], report["terms"], report["entries"]) == (2, 3, 4)
    assert sorted(map(Path, report["files"])) == sorted(Path("out").iterdir())


def test_a_file_that_changed_is_shown_as_it_was_with_a_warning(indexed, tfidf, tmp_path):
    indexed({"a": "lương cũ"})
    write_files(tmp_path / "docs", {"a": "lương mới tăng"})
    status, out, err = tfidf("show", "docs/a.txt")
    assert (status, out.strip()) == (0, "lương cũ")
    assert "the file is now changed" in err
    assert "changed since it was indexed" in tfidf("search", "lương").out


@pytest.mark.parametrize("name", ["a.docx", "utf-16.txt"])
@pytest.mark.filterwarnings("ignore:codecs.open:DeprecationWarning")
def test_tokenize_reads_what_is_not_utf_8_as_pyvi_segments_it(tfidf, tmp_path, name):
    from pyvi import ViTokenizer

    lines = ["Học sinh quên mật khẩu", "Công ty trả lương"]
    saved = savers.as_docx(lines) if name == "a.docx" else "\n".join(lines).encode("utf-16")
    write_files(tmp_path, {name: saved})
    printed = tfidf("tokenize", name).out.splitlines()
    assert list(filter(None, printed)) == list(map(ViTokenizer.tokenize, lines))
