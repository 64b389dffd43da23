"""A row of any kind as a record: which keys hold its id, title and text, and which are fields."""

import datetime
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli import limits
from tfidf_cli.document import NO_FIELDS, Fields
from tfidf_cli.errors import InputError, Message, Option
from tfidf_cli.official.letterhead import plain

# In a backup, the key for what a record's other keys cannot say.
BACKUP_KEY = "_tfidf"
_MOST_LAYOUTS = 1000
_MOST_CHOICES = 30
_MISSING = ("NAType", "NaTType")  # pandas' types for a missing value


class Record(NamedTuple):
    id: str | None
    title: str
    text: str
    line: int  # or row
    fields: Fields = NO_FIELDS
    sheet: str = ""
    # From a backup: where it was cut, in bytes, and the size to which its index cut new records.
    passage_starts: Sequence[int] = ()
    passage_size: int | None = None


class Columns(NamedTuple):
    """The columns that the user named for a record's text, title, id and fields."""

    text: Sequence[str] = ()
    title: str = ""
    id: str = ""
    kept: Sequence[str] | None = None  # None keeps every other column


class Defaults(NamedTuple):
    """The keys that are tried if the user names none, best first; and the option to name one."""

    id: Sequence[str] = ("_id", "id")
    text: Sequence[str] = ("text",)
    text_option: str | None = "text_field"
    remembered: Columns = Columns()  # those that were last named


class _ColumnRoles(NamedTuple):
    id: Any
    title: Any
    texts: list[Any]
    others: list[Any]


def find_key(name: str, keys: Iterable[Any]) -> Any:
    """Find the key that matches a name: exactly, else ignoring case, else accents too."""
    keys = list(keys)
    for simplified in (str, _caseless, _accentless):
        if found := [key for key in keys if simplified(key) == simplified(name)]:
            return found[0]
    return None


def _caseless(key: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(key)).lower().split())


def _accentless(key: object) -> str:
    return plain(_caseless(key))


class RecordMaker:
    def __init__(self, columns: Columns, place: str, defaults: Defaults | None = None) -> None:
        """`place` starts an error's message, and is followed by the row's number."""
        self._columns, self._place, self._defaults = columns, place, defaults or Defaults()
        self._layouts: dict[tuple[Any, ...], _ColumnRoles] = {}
        named = [*columns.text, columns.title, columns.id, *(columns.kept or ())]
        self._unseen = list(filter(None, named))
        self._first: tuple[int, tuple[Any, ...]] | None = None

    def written_id(self, row: Mapping[Any, Any], number: int) -> Any:
        return row.get(self._layout(row, number).id)

    def id_key(self, row: Mapping[Any, Any], number: int) -> Any:
        """The key that holds a row's id, or None if it has none."""
        return self._layout(row, number).id

    def field_keys(self, keys: Sequence[Any], number: int) -> list[Any]:
        return self._layout(dict.fromkeys(keys), number).others

    def record(self, row: Mapping[Any, Any], number: int) -> Record:
        roles = self._layout(row, number)
        texts = [self._text(self._decoded(row, key, number), key, number) for key in roles.texts]
        fields = NO_FIELDS
        if roles.others:
            values = ((str(key), json_value(row[key])) for key in roles.others)
            fields = {name: value for name, value in values if value is not None}
            if isinstance(backup := fields.pop(BACKUP_KEY, None), dict):
                fields |= backup["fields"] if isinstance(backup.get("fields"), dict) else {}
        return Record(
            None if roles.id is None else self._id(self._decoded(row, roles.id, number), number),
            "" if roles.title is None else _title(self._decoded(row, roles.title, number)),
            texts[0] if len(texts) == 1 else "\n\n".join(filter(None, texts)),
            number,
            fields,
        )

    def check_all_seen(self) -> None:
        """Raise if a named column was in no row. Single rows may lack a title or a field."""
        if self._unseen and self._first:
            raise self._lacking(self._unseen[0], *self._first, "Name one of those.")

    def error(self, number: int, cause: str, remedy: Message = "Fix or delete it.") -> InputError:
        return InputError(f"{self._place} {number}: {cause}.", remedy)

    def _layout(self, row: Mapping[Any, Any], number: int) -> _ColumnRoles:
        keys = tuple(row)
        if keys not in self._layouts:
            if len(self._layouts) > _MOST_LAYOUTS:
                self._layouts.clear()
            self._layouts[keys] = self._lay_out(keys, number)
        return self._layouts[keys]

    def _lay_out(self, keys: tuple[Any, ...], number: int) -> _ColumnRoles:
        """Decide which of a row's keys hold its id, title, text and fields."""

        def found(names: Iterable[str]) -> list[Any]:
            return [key for name in names if (key := find_key(name, keys)) is not None]

        def recalled(remembered: Iterable[str], usual: Iterable[str], option: str) -> list[Any]:
            earlier, standard = found(filter(None, remembered)), found(usual)[:1]
            if earlier and standard and standard[0] not in earlier:
                raise self.error(
                    number,
                    f"it has both '{standard[0]}' and '{earlier[0]}', the last {option}",
                    ["Say which it is with ", Option(option), "."],
                )
            return earlier or standard

        named, before = self._columns, self._defaults.remembered
        text, title = named.text, named.title
        self._first = self._first or (number, keys)
        self._unseen = [name for name in self._unseen if not found([name])]
        texts = found(text) if text else recalled(before.text, self._defaults.text, "text")
        ids = found([named.id]) if named.id else recalled([before.id], self._defaults.id, "id")
        if not texts:
            option = self._defaults.text_option
            remedy: Message = (
                ["Add it, or name the one that holds the text with ", Option(option), "."]
                if option
                else "Add it."
            )
            raise self._lacking((text or self._defaults.text)[0], number, keys, remedy)
        if named.id and not ids:
            raise self._lacking(named.id, number, keys, "Add it, or name one of those.")
        titles = found([title]) if title else recalled([before.title], ["title"], "title")
        titles = [key for key in titles if title or key not in texts]
        if named.kept is None:
            others = [key for key in keys if key not in (*texts, *ids, *titles)]
        else:
            others = found(named.kept)
        return _ColumnRoles(next(iter(ids), None), next(iter(titles), None), texts, others)

    def _lacking(self, name: str, number: int, keys: Sequence[Any], remedy: Message) -> InputError:
        choices = ", ".join(map(str, keys[:_MOST_CHOICES])) or "nothing"
        return self.error(number, f"'{name}' is missing; it has {choices}", remedy)

    def _decoded(self, row: Mapping[Any, Any], key: Any, number: int) -> Any:
        """A row's value for a key, decoded if it is bytes, as some programs store strings."""
        try:
            return row[key].decode() if type(row[key]) is bytes else row[key]
        except UnicodeDecodeError:
            raise self.error(
                number, f"'{key}' holds bytes that are not UTF-8", "Store that column as text."
            ) from None

    def _text(self, value: object, key: object, number: int) -> str:
        if type(value) is str:
            return value
        if isinstance(value := json_value(value), dict):
            raise self.error(number, f"'{key}' is an object, and not text")
        members = value if isinstance(value, list) else [value]
        return "\n".join(
            self._text(member, key, number) if isinstance(member, dict | list) else _title(member)
            for member in members
        )

    def _id(self, value: object, number: int) -> str | None:
        if isinstance(value, dict | list):
            raise self.error(number, "the id must be a string or a number")
        return id_text(value) or None


class WrittenNumber(float):
    """A float that keeps its digits as they were written."""

    def __init__(self, written: str) -> None:
        self.written = written


def id_text(value: object) -> str:
    """A value as an id. `7.0` is `7`, since a column of integers with gaps holds floats."""
    if isinstance(value, WrittenNumber):
        return value.written
    value = json_value(value)
    if value is None:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_written(row: dict[Any, Any], narrow_floats: Iterable[Any]) -> dict[Any, Any]:
    """Restore a row's float32s. Dataframes give doubles, in which `4.7` is `4.699999809`."""
    return row | {key: np.float32(row[key]) for key in narrow_floats if type(row[key]) is float}


def _title(value: object) -> str:
    return value if type(value) is str else "" if isinstance(value, dict | list) else id_text(value)


def json_value(value: Any, levels: int = limits.FIELD_NESTING) -> Any:
    """Convert to what JSON can hold, with ISO dates. Bytes and too deep a nest become None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.float32):
        value = float(str(value))  # its shortest digits, and not those of its nearest double
    if isinstance(value, np.generic | np.ndarray):
        return json_value(value.tolist(), levels)
    if type(value).__name__ in _MISSING or isinstance(value, bytes):
        return None
    if isinstance(value, Enum):
        return json_value(value.value, levels)
    if isinstance(value, float | Decimal):
        is_whole = isinstance(value, Decimal) and value.is_finite() and value == int(value)
        return int(value) if is_whole else float(value) if math.isfinite(value) else None
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, Mapping):
        if not levels:
            return None
        return {str(key): json_value(member, levels - 1) for key, member in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        members = value if isinstance(value, list | tuple) else sorted(value, key=str)
        return [json_value(member, levels - 1) for member in members] if levels else None
    return str(value)
