"""Which paths git would ignore: by `.gitignore` files, and by a repository's `info/exclude`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tfidf_cli.analysis.offsets import lowered
from tfidf_cli.errors import UnreadableError
from tfidf_cli.sources.globs import GlobRule, parse_rule
from tfidf_cli.system.filesystem import IGNORES_CASE

IGNORE_FILE, GIT = ".gitignore", ".git"


class RuleFile(NamedTuple):
    folder: str  # that its patterns start from, with a separator at the end
    rules: list[GlobRule]


def is_ignored(path: str, is_folder: bool, files: list[RuleFile]) -> bool:
    """Whether git ignores a path. The last matching rule decides; `files` go weakest first."""
    for folder, rules in reversed(files):
        below = _as_git_sees(path[len(folder) :].replace(os.sep, "/"))
        for rule in reversed(rules):
            if rule.matches(below, is_folder):
                return not rule.negated
    return False


def rule_files(folder: Path) -> list[RuleFile]:
    """The ignore files that a folder adds to those above it."""
    files = (_git_folder(folder) / "info" / "exclude", folder / IGNORE_FILE)
    return [RuleFile(os.path.join(folder, ""), rules) for rules in map(_read, files) if rules]


def inherited_rule_files(root: Path) -> list[RuleFile]:
    """The ignore files above a folder, in its repository.

    The user asked for this folder. So if it is ignored, the rules that shut it out are dropped.
    """
    folders = [root, *root.parents]
    depth = next((at for at, folder in enumerate(folders) if os.path.exists(folder / GIT)), 0)
    files: list[RuleFile] = []
    for above in reversed(range(1, depth + 1)):
        with suppress(PermissionError):
            files += rule_files(folders[above])
        path = str(folders[above - 1])
        if is_ignored(path, True, files):
            files = [_without_exclusion(file, path) for file in files]
    return files


def _without_exclusion(file: RuleFile, path: str) -> RuleFile:
    kept = [
        rule for rule in file.rules if not is_ignored(path, True, [file._replace(rules=[rule])])
    ]
    return file._replace(rules=kept)


def _git_folder(folder: Path) -> Path:
    """Find git's data. In a submodule or linked work tree, `.git` is a file that says where."""
    git = folder / GIT
    with suppress(OSError):
        if git.is_file():
            git = folder / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()
            git /= os.fsdecode((git / "commondir").read_bytes()).strip()
    return git


def _read(path: Path) -> list[GlobRule]:
    from tfidf_cli.readers.encodings.decoding import decode, read_bytes

    with suppress(UnreadableError):
        if os.path.isfile(path):
            lines = decode(read_bytes(str(path))).split("\n")
            return [parse_rule(_as_git_sees(line)) for line in lines if line[:1] not in ("", "#")]
    return []


def _as_git_sees(text: str) -> str:
    """Text as git matches it: as bytes, and in lower case where file systems ignore case."""
    return os.fsencode(lowered(text) if IGNORES_CASE else text).decode("latin-1")
