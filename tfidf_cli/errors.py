"""Errors that a user can act on. Each carries its cause and its remedy.

The options and commands that they name are data, because the command line and Python spell
them differently: `-k` and `k`, or `tfidf index --repair` and `Index.add(repair=True)`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NamedTuple


class Option(NamedTuple):
    keyword: str
    value: object = None


class Command(NamedTuple):
    name: str
    option: Option | None = None


type Message = str | list[str | Option | Command]
type Naming = Callable[[Option | Command], str]

REPAIR: Message = ["Run ", Command("index", Option("repair", True)), "."]

_METHODS = {"index": "add", "eval": "evaluate"}


def in_python(name: Option | Command) -> str:
    if isinstance(name, Command):
        arguments = in_python(name.option) if name.option else ""
        return f"Index.{_METHODS.get(name.name, name.name)}({arguments})"
    if name.keyword == "index":
        return "path"
    return name.keyword if name.value is None else f"{name.keyword}={name.value!r}"


def on_command_line(name: Option | Command) -> str:
    if isinstance(name, Command):
        arguments = f" {on_command_line(name.option)}" if name.option else ""
        return f"'tfidf {name.name}{arguments}'"
    irregular = {"k": "-k", "within": "--in", "docs": "--doc"}
    flag = irregular.get(name.keyword, "--" + name.keyword.replace("_", "-"))
    if name.value is False:
        return f"--no-{flag[2:]}"
    return flag if name.value is None or name.value is True else f"{flag} {name.value}"


def worded(message: Message, naming: Naming) -> str:
    """A message as text, with its options and commands spelled by `naming`."""
    return "".join(part if isinstance(part, str) else naming(part) for part in _parts(message))


def _parts(message: Message) -> list[str | Option | Command]:
    return [message] if isinstance(message, str) else message


class TfidfError(Exception):
    """The base of every error that this package raises on purpose."""

    _SEPARATOR = " "

    def __init__(self, cause: Message, remedy: Message = "") -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def message(self, naming: Naming) -> str:
        parts = (worded(part, naming) for part in (self.cause, self.remedy) if part)
        return self._SEPARATOR.join(parts)

    def __str__(self) -> str:
        return self.message(in_python)


class UsageError(TfidfError, ValueError):
    """An option, query or name is not valid."""


class UnknownFieldError(UsageError):
    """No document has the field that was named."""


class InputError(TfidfError):
    """A file or folder cannot be used."""


class UnknownDocumentError(InputError, KeyError):
    """No document has the id that was given."""


class ChangedError(InputError):
    """A file changed while it was being read."""


class TableError(InputError):
    """A table of records cannot be read. It keeps its last good state, and all else is updated."""

    def __init__(self, cause: Message, remedy: Message = "", table: str = "") -> None:
        super().__init__(cause, remedy)
        self.table = table  # the name of its source
        self.report: Any = None  # what the update did without it


@contextmanager
def blamed_on(table: str) -> Iterator[None]:
    """Raise an `InputError` as a `TableError` of this table, unless a file was being changed."""
    try:
        yield
    except ChangedError:
        raise
    except InputError as error:
        raise TableError(error.cause, error.remedy, table) from None


class UnreadableError(InputError):
    """A file's content cannot be turned into text. `index` skips the file, and says why.

    Its cause and remedy are clauses that follow the file's name.
    """

    _SEPARATOR = "; "

    def of(self, path: str) -> InputError:
        """The error to raise when the user asked for this one file."""
        return InputError(
            [f"Cannot read {path}: ", *_parts(self.cause), ";"],
            [*_parts(self.remedy or "name a document"), "."],
        )


class NotADocumentError(UnreadableError):
    """A file that is no document, such as a photograph. `index` skips it silently."""


class ReaderFailedError(UnreadableError):
    """A reader failed, perhaps through no fault of the file, so `index` tries the file again."""


class NoIndexError(TfidfError):
    """There is no index at the path."""


class DamagedIndexError(TfidfError):
    """A file of the index is missing, or is not what was written."""


class StalePostingsError(DamagedIndexError):
    """The postings are damaged or outdated, and can be rebuilt from the stored text."""


class BusyError(TfidfError):
    """Another process is updating the index."""


class MissingExtraError(TfidfError, ImportError):
    """A feature needs a library that the base install leaves out."""


class ModelError(TfidfError):
    """A re-ranking model cannot be had, or cannot be used."""


class ClusterError(TfidfError):
    """A cluster cannot be reached, or a worker is unfit for the job."""


def require(module: str, extra: str) -> Any:
    """Import an optional module, or raise an error that says which extra installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {error.name or module}, which is not installed.",
            f"Run: pip install 'tfidf-cli[{extra}]', or '.[{extra}]' in a checkout.",
        ) from None
