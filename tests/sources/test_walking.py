"""Which files are indexed, and under which ids."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.helpers import nfd, write_files, write_jsonl
from tfidf_cli import Index, TfidfError
from tfidf_cli.sources.walking import walk

on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="Windows and macOS lack raw-byte names, and Windows FIFOs"
)


def ids(index):
    return sorted(hit.id for hit in index.search("x", k=99))


def test_ignore_rules(tmp_path):
    files = dict.fromkeys(
        ["a", "b.md", "keep.md", ".h.txt", "~$w.docx", "out/c", "sub/d", "sub/e", "p.png"], "x"
    )
    rules = {".gitignore": "\ufeff*.md\r\n!keep.md\r\nout/\r\n", "sub/.gitignore": "/d.txt\n\\"}
    index = Index(write_files(tmp_path / "docs", files | rules) / "index")
    report = index.add("docs")
    assert ids(index) == ["docs/a.txt", "docs/keep.md", "docs/sub/e.txt"]
    assert (report.ignored, report.unsupported) == (5, {".png": 1})
    index.add("docs", no_ignore=True, include="*.TXT", exclude="sub")
    index.add()
    assert ids(index) == ["docs/a.txt", "docs/out/c.txt"]


def test_a_repositorys_ignore_file_applies_below_it(tmp_path):
    write_files(tmp_path, {".git/x.y": "", ".gitignore": "b.txt", "docs/a": "x", "docs/b": "x"})
    assert Index("index").add("docs").documents == 1


FOLDERS = ["", "d/", "d/e/", "e/", "d/e/d/", "2 nháp/", "[2024-03] nháp/"]
FILES = ["a.txt", "b.md", "1.txt", "é.txt", "ab.a.txt", "#!] .txt"]
ATOMS = r"""* * ** ? a b d e .txt .md a.txt é \ \# \! ! # [ ] - [a-c] [!a] [^d] []a] [2024-03] [z-a]
    [[:digit:]] [[:alpha:]1] [[:nope:]] [\]] [a-] nháp"""
_names = st.lists(st.sampled_from([*ATOMS.split(), " ", "\\ "]), min_size=1, max_size=3).map(
    "".join
)
_common = st.sampled_from(["*", "**", "d", "e", "*.txt", "*.md", "b.md", "?"])
_lines = st.tuples(
    st.sampled_from(["", "", "!", "!", "/", "!/"]),
    st.lists(_common | _names, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/", " "]),
).map("".join)
# Against its own manual, git 2.39 lets the stars of `a**/` cross folders.
_lines = _lines.filter(lambda line: not re.search(r"[^/*]\*\*", line.lstrip("!")))
_places = st.sampled_from([".gitignore", "d/.gitignore", "d/e/.gitignore", ".git/info/exclude"])


@pytest.fixture(scope="module")
def repository():
    if not shutil.which("git"):
        pytest.skip("this system has no git, which is the oracle")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        top = write_files(Path(scratch).resolve(), {a + b: "" for a in FOLDERS for b in FILES})
        subprocess.run(["git", "init", "-q"], cwd=top, check=True)
        yield top


@pytest.mark.slow
@settings(max_examples=300)
@given(st.dictionaries(_places, st.lists(_lines, max_size=4).map("\n".join), min_size=1))
@example({".gitignore": "*\n!*/\n!*.md"})
@example({".gitignore": "d/**\n!d/b.md"})
@example({".gitignore": "*.txt", "d/.gitignore": "!e/"})
@example({".git/info/exclude": "*.md", ".gitignore": "[[:digit:]]*\n!d/b.md"})
@example({".gitignore": "[2024-03] nháp/"})
def test_the_walk_equals_git(repository, rules):
    def git(*arguments):
        command = ["git", "-c", f"core.excludesFile={os.devnull}", *arguments]
        return subprocess.run(command, cwd=repository, capture_output=True).stdout.decode()

    write_files(repository, dict.fromkeys(_places.elements, "") | rules)
    listed = git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
    expected = {path for path in listed if path.endswith((".txt", ".md"))}
    assert set(walk(str(repository)).files) == expected
    if not git("check-ignore", "d"):
        below = {f"d/{path}" for path in walk(str(repository / "d")).files}
        assert below == {path for path in expected if path.startswith("d/")}


def test_an_ignored_folder_that_is_named_keeps_the_other_rules(tmp_path):
    rules = {".git/x.y": "", ".gitignore": "/*\nsecret*"}
    write_files(tmp_path, rules | {"docs/a": "x", "docs/secret": "x"})
    assert Index("index").add("docs").documents == 1


def test_brackets_in_a_typed_pattern_may_mean_themselves(indexed):
    index = indexed({"[2024-03] nháp/a": "x", "2 nháp/b": "x", "c": "x"})
    assert len(index.search("x", within="[2024-03] nháp/")) == 2
    assert index.search("x", within="[") == []
    assert index.add(exclude="[2024-03] nháp/").documents == 1


def test_a_pattern_of_many_stars_is_no_trap(indexed):
    assert indexed({"a" * 100: "x"}).search("x", within="*a" * 30 + "b") == []


@on_linux
def test_links_pipes_and_odd_names(tmp_path):
    docs = write_files(
        tmp_path / "docs", {nfd("thuế"): "x", nfd("đá"): "x", "đá": "x", "b\udcff": "x"}
    )
    write_files(tmp_path, {"outside/secret": "x"})
    (docs / "link").symlink_to(tmp_path / "outside")
    (docs / "link.txt").symlink_to(tmp_path / "outside" / "secret.txt")
    os.mkfifo(docs / "pipe.txt")
    index = Index("index")
    assert index.add(docs).ignored == 3
    assert set(ids(index)) == {f"docs/{name}.txt" for name in ("thuế", "đá", nfd("đá"), "b\\xff")}
    assert all(os.path.isfile(hit.path) for hit in index.search("x"))
    with pytest.raises(TfidfError, match="not a regular file"):
        index.add(docs / "pipe.txt")


def test_two_folders_with_one_name(tmp_path):
    write_files(tmp_path, {"p/docs/a": "x", "q/docs/a": "x"})
    index = Index("index")
    assert "q:docs" in index.add("p/docs", "q/docs").notes[0]
    assert ids(index) == ["docs/a.txt", "q:docs/a.txt"]


def test_two_collections_with_the_same_ids(tmp_path):
    index = Index("index")
    index.add(write_jsonl(tmp_path / "one.jsonl", [{"_id": "a", "text": "x"}]))
    report = index.add(write_jsonl(tmp_path / "two.jsonl", [{"_id": "a", "text": "x"}]))
    assert "'two:'" in report.notes[0]
    assert (report.added, ids(index)) == (1, ["a", "two:a"])


@pytest.mark.parametrize(
    "order", [["docs", "docs/sub"], ["docs/sub", "docs"], ["docs", "docs/sub/b.txt"]]
)
def test_a_path_inside_another_is_indexed_once(tmp_path, order):
    write_files(tmp_path, {"docs/a": "x", "docs/sub/b": "x"})
    index = Index("index")
    for path in order:
        index.add(path)
    assert ids(index) == ["docs/a.txt", "docs/sub/b.txt"]
    assert [source.name for source in index.info().sources] == ["docs"]
    shutil.rmtree("docs/sub")
    assert index.add().removed == 1


def test_a_path_inside_another_may_have_its_own_settings(indexed):
    index = indexed({"a": "x\n\nx", "sub/b": "x\n\nx"})
    index.add("docs/sub", passages=True)
    index.add("docs")
    assert ids(index) == ["docs/a.txt", "docs/sub/b.txt#1", "docs/sub/b.txt#3"]
    shutil.rmtree("docs/sub")
    assert index.add().removed == 2


def test_a_named_folder_adds_what_the_outer_one_leaves_out(indexed):
    index = indexed({"sub/a.md": "x", "sub/b": "x", "c": "x"}, include="*.md")
    index.add("docs/sub")
    assert ids(index) == ["docs/sub/a.md", "docs/sub/b.txt"]


def test_refreshing_a_subfolder_keeps_the_outer_exclusions(indexed):
    index = indexed({"sub/a": "x", "sub/secret": "x", "out/b": "x"}, exclude=["secret*", "out/"])
    index.add("docs/sub", "docs/out")
    assert ids(index) == ["docs/out/b.txt", "docs/sub/a.txt"]
    index.add("docs", exclude=["secret*", "out/"])
    assert ids(index) == ["docs/sub/a.txt"]


def test_a_linked_work_tree_follows_the_excludes_of_its_repository(tmp_path):
    """The files are those that `git worktree add` makes."""
    write_files(tmp_path / "linked", {".git": "gitdir: ../main/.git/worktrees/linked\n"})
    write_files(tmp_path / "linked", {"a": "x", "b": "x"})
    for name, text in {"worktrees/linked/commondir": "../..\n", "info/exclude": "b.txt\n"}.items():
        (path := tmp_path / "main" / ".git" / name).parent.mkdir(parents=True)
        path.write_text(text)
    index = Index("index")
    index.add("linked")
    assert ids(index) == ["linked/a.txt"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [("c.jsonl", "only when you name the file itself"), (".a.txt", "left out as hidden")],
)
def test_a_folder_with_nothing_to_index_says_what_was_passed_over(tmp_path, name, hint):
    with pytest.raises(TfidfError, match=hint):
        Index("index").add(write_files(tmp_path / "docs", {name: "x"}))
