"""The catalog: the one file of an index that changes. It is a JSON object with these keys:

    format, checksum   the index's `FORMAT`, and a hash of all the entries below
    sources            an object for each `Source`, with its path `relative` to the index too
    segments           a list for each segment: the fields of `SegmentNames`, in order
    files, model       the names of the file table and of the segmenter's model
    analysis           the version of the analyzer that made the postings and the model
    pages              the names of the files of text from OCR
    synonyms           the path of the user's synonyms, and the rules that were read from it
    owned              the `Settings` of the records that the index owns, or null
    folder             where the index was, so that a move is noticed

Every other file is immutable and is written before the catalog that names it, so replacing the
catalog commits a whole update at once.
"""

import json
import os
from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from tfidf_cli.errors import REPAIR, Command, DamagedIndexError, NoIndexError, Option, TfidfError
from tfidf_cli.store import upgrade
from tfidf_cli.store.file_names import CATALOG, SPARE_CATALOG, is_index
from tfidf_cli.system.filesystem import patiently

FORMAT = 4
_USUAL_PASSAGE_SIZE = 300


class Settings(NamedTuple):
    """How a source is read."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    no_ignore: bool = False
    encoding: str | None = None
    passages: bool = False
    ocr: bool | None = None  # None runs OCR if it is installed
    passage_size: int | None = None  # in syllables
    text_field: tuple[str, ...] = ()  # these four name a table's columns
    title_field: str = ""
    id_field: str = ""
    field: tuple[str, ...] | None = None  # None keeps all other columns

    @property
    def passage_syllables(self) -> int:
        return self.passage_size or _USUAL_PASSAGE_SIZE

    @property
    def names_columns(self) -> bool:
        return bool(self.text_field or self.title_field or self.id_field) or self.field is not None


class SourceKind(StrEnum):
    FILES = "files"  # a folder, or one file
    TABLE = "table"  # a file of records
    OWNED = "owned"  # records that exist only in the index


class Source(NamedTuple):
    """A folder or file that the user named."""

    name: str  # unique, and the start of its files' names
    path: str  # absolute
    settings: Settings = Settings()
    prefix: str = ""  # before its ids, when they would collide with another source's
    forgotten: tuple[str, ...] = ()  # paths below it that were removed
    mount: str = ""  # the top of the drive that it was last seen on
    kind: SourceKind = SourceKind.FILES
    month_first: tuple[str, ...] = ()  # a table's columns whose dates have the month first

    @property
    def top(self) -> str:
        """The name of the outermost source around it, which may be itself."""
        return self.name.partition("/")[0]

    def locate(self, below: str) -> str:
        return os.path.join(self.path, *below.split("/")) if below else self.path


# The source of owned records. No catalog lists it, it has no path, and no update looks at it.
OWNED = Source("(records)", "", kind=SourceKind.OWNED)


class SegmentNames(NamedTuple):
    documents: str
    postings: str
    more_postings: tuple[str, ...] = ()  # of a very long document, which is inverted in parts
    # Rows that are deleted although their file still has them, and when the first one was.
    tombstones: tuple[int, ...] = ()
    tombstones_since: float = 0
    stream: str = ""  # formats before 4 have none

    @property
    def all_postings(self) -> tuple[str, ...]:
        return self.postings, *self.more_postings

    @property
    def derived(self) -> tuple[str, ...]:
        """The files that can be made again from the stored text."""
        return (*self.all_postings, self.stream) if self.stream else self.all_postings


class Synonyms(NamedTuple):
    path: str = ""  # absolute
    rules: Sequence[tuple[list[str], list[str]]] = ()


class Home(NamedTuple):
    """Where an index was when its catalog was written."""

    folder: str
    ways: dict[str, str]  # the relative path from that folder to each source, by its name


class Catalog(NamedTuple):
    sources: tuple[Source, ...] = ()
    segments: tuple[SegmentNames, ...] = ()
    files: str = ""
    model: str = ""
    analysis: int = 0  # the version of the code that derived the postings and the model
    pages: tuple[str, ...] = ()  # the files of text from OCR
    synonyms: Synonyms = Synonyms()
    owned: Settings | None = None  # for the records that the index owns, once it has had any
    format: int = FORMAT

    @property
    def has_files(self) -> bool:
        """Whether any source gives files as documents, and is not a table of records."""
        return any(source.kind is SourceKind.FILES for source in self.sources)

    def file_names(self) -> list[str]:
        derived = (name for names in self.segments for name in names.derived)
        return [*self.irreplaceable(), self.model, *derived]

    def irreplaceable(self) -> list[str]:
        """The files that cannot be derived from the others, and so have a spare copy."""
        documents = (names.documents for names in self.segments)
        return list(filter(None, [self.files, *self.pages, *documents]))

    def serialise(self, folder: Path) -> bytes:
        contents = self._asdict()
        del contents["format"]
        contents["sources"] = [
            source._asdict()
            | {"settings": source.settings._asdict(), "relative": _relative(source.path, folder)}
            for source in self.sources
        ]
        contents["owned"] = self.owned and self.owned._asdict()
        contents["folder"] = str(folder)
        return json.dumps({"format": FORMAT, "checksum": _checksum(contents), **contents}).encode()


def read_catalog_bytes(folder: Path) -> bytes:
    try:
        return patiently(partial(_read_whole, os.path.join(folder, CATALOG)))
    except FileNotFoundError, NotADirectoryError:
        if (folder / SPARE_CATALOG).exists() or any(folder.glob("*.documents")):
            raise _damage(folder) from None
        raise no_index(folder) from None


def _read_whole(path: str) -> bytes:
    """Read a file unbuffered. Every search reads the catalog, and a buffer doubles the time."""
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def no_index(folder: Path) -> NoIndexError:
    return NoIndexError(
        f"There is no index at {folder}.", ["Build one: give ", Command("index"), " a folder."]
    )


def parse_catalog(data: bytes, folder: Path) -> tuple[Catalog, Home]:
    try:
        contents = json.loads(data)
        version = contents.pop("format")
        if version > FORMAT:
            raise TfidfError(
                f"The index at {folder} has format {version}, from a newer version of tfidf. "
                f"This one reads up to format {FORMAT}.",
                ["Upgrade tfidf, or use another ", Option("index"), "."],
            )
        if contents.pop("checksum") != _checksum(contents) or version < 1:
            raise _damage(folder)
    except ValueError, KeyError, TypeError, AttributeError:
        raise _damage(folder) from None
    if version < FORMAT:
        upgrade.complete_catalog(contents)
    path, rules = contents["synonyms"]
    catalog = Catalog(
        sources=tuple(map(_source, contents["sources"])),
        segments=tuple(SegmentNames(*map(_frozen, names)) for names in contents["segments"]),
        files=contents["files"],
        model=contents["model"],
        analysis=contents["analysis"],
        pages=tuple(contents["pages"]),
        synonyms=Synonyms(path, [(forms, others) for forms, others in rules] or ()),
        owned=_settings(contents["owned"]) if contents["owned"] else None,
        format=version,
    )
    ways = {source["name"]: source["relative"] for source in contents["sources"]}
    return catalog, Home(contents["folder"], ways)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _settings(fields: dict[str, Any]) -> Settings:
    return Settings(**{name: _frozen(value) for name, value in fields.items()})


def _source(fields: dict[str, Any]) -> Source:
    return Source(
        name=fields["name"],
        path=fields["path"],
        settings=_settings(fields["settings"]),
        prefix=fields["prefix"],
        forgotten=tuple(fields["forgotten"]),
        mount=fields["mount"],
        kind=SourceKind(fields["kind"]),
        month_first=tuple(fields["month_first"]),
    )


def _relative(path: str, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # another drive, on Windows
        return path


def _checksum(contents: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(json.dumps(contents).encode())


def _damage(folder: Path) -> TfidfError:
    if not is_index(folder):
        return no_index(folder)  # someone else's file of that name
    if (folder / SPARE_CATALOG).exists():
        return DamagedIndexError(
            f"The catalog of the index at {folder} is damaged or missing.", REPAIR
        )
    return lost_catalog(folder)


def lost_catalog(folder: Path) -> DamagedIndexError:
    return DamagedIndexError(
        f"The index at {folder} has no sound copy of its catalog, so its sources are unknown.",
        ["Delete that folder, and give your folders to ", Command("index"), " again."],
    )
