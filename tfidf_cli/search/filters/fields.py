"""A field's values across all documents, as arrays to filter and sort by."""

import json
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from enum import IntEnum
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.analysis.dates import read_period
from tfidf_cli.analysis.numerals import read_number
from tfidf_cli.analysis.segmenter.numbering import Numbering
from tfidf_cli.analysis.spelling import alphabetical, unaccent
from tfidf_cli.arrays import Array, Flags, Floats, Ints, bounds_of, join
from tfidf_cli.errors import Command, UnknownFieldError, UsageError
from tfidf_cli.results import FieldInfo
from tfidf_cli.store.documents import Documents
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.upgrade import FIRST_WITH_FIELDS

_OF_FILES = ("type", "modified", "size")
_OF_OFFICIAL_DOCUMENTS = ("kind", "number", "date")

_EPOCH = datetime(1970, 1, 1)
_LARGEST_EXACT = 1 << 53  # a float would round a larger whole number, so that is text
_WORTH_A_CACHE_FILE = 2000  # documents
_EXAMPLES = 3
_LATEST_TIME = 32_000_000_000  # Windows knows no clock past the year 3000


class Type(IntEnum):
    """What a value is. A field of several types sorts in this order."""

    NUMBER = 0
    NUMERAL = 1  # text such as `007`: it is equal as text, and ordered as a number
    DATE = 2
    TEXT = 3
    LABEL = 4  # a file's type, kind or number, in which case and accents do not count


class FieldValues(NamedTuple):
    """A field's values. `documents` and `values` pair each document with rows of a table.

    The table of values is `types`, `keys`, `zones` and `texts`. A cache file stores these arrays.
    """

    documents: Ints
    values: Ints
    types: Ints
    keys: Floats  # a number, or a date in seconds by its own clock
    zones: Floats  # seconds by which that clock is ahead of UTC; NaN if no zone was written
    texts: list[str]

    @property
    def nbytes(self) -> int:
        return (
            16 * len(self.documents)
            + 100 * len(self.texts)
            + 4 * sum(map(len, self.texts[:100])) * (len(self.texts) // 100 + 1)
        )

    def instants(self) -> Floats:
        """Return the keys with dates in UTC. A date with no zone is taken as local time."""
        keys, is_local = self.keys - np.nan_to_num(self.zones), np.isnan(self.zones)
        is_local &= self.types == Type.DATE
        keys[is_local] -= _local_offsets(keys[is_local].astype(int))
        return keys

    def of_documents(self, is_kept: Flags) -> FieldValues:
        """Keep the entries of some documents, and drop the values that only others have."""
        entries = is_kept[self.documents]
        is_held = np.zeros(len(self.types), bool)
        is_held[self.values[entries]] = True
        return FieldValues(
            self.documents[entries],
            (is_held.cumsum() - 1)[self.values[entries]],
            self.types[is_held],
            self.keys[is_held],
            self.zones[is_held],
            list(compress(self.texts, is_held.tolist())),
        )


def seconds(moment: datetime) -> float:
    """Return the seconds since 1970 on the moment's clock, ignoring its zone."""
    return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()


def as_text(value: object) -> str:
    return unicodedata.normalize("NFC", str(value).lower() if type(value) is bool else str(value))


def column(
    snapshot: Snapshot, typed: str, known: dict[tuple[str, str], FieldValues]
) -> FieldValues:
    """A field's values in the live documents."""
    return named_column(snapshot, typed, known)[1]


def named_column(
    snapshot: Snapshot, typed: str, known: dict[tuple[str, str], FieldValues]
) -> tuple[str, FieldValues]:
    """Return a field's stored name and its values. `typed` may differ in case, or lack accents."""
    if typed.lower() not in _OF_FILES and snapshot.catalog.format < FIRST_WITH_FIELDS:
        raise UsageError(
            f"An older tfidf built this index, and stored no fields such as '{typed}'.",
            ["Run ", Command("index"), " first."],
        )
    found = _column(snapshot, typed, known)
    if len(found.documents) or typed in _standard_names(snapshot):
        return typed, found
    names, wanted = _names(snapshot), as_text(typed).lower()
    for spelled in (str, unaccent):
        if alike := [name for name in names if spelled(as_text(name).lower()) == wanted]:
            return (name := _only(alike, typed)), _column(snapshot, name, known)
    raise _unknown(snapshot, typed)


def _unknown(snapshot: Snapshot, typed: str) -> UnknownFieldError:
    names = _names(snapshot)
    return UnknownFieldError(
        f"No document has the field '{typed}'.",
        f"Use one of: {', '.join(names)}." if names else "The index has no fields.",
    )


def _only(names: list[str], typed: str) -> str:
    if len({as_text(name).lower() for name in names}) > 1:
        raise UsageError(f"'{typed}' fits several fields.", f"Use one of: {', '.join(names)}.")
    return names[0]


def sort_merits(
    snapshot: Snapshot, sort: str, scope: Flags | None, known: dict[tuple[str, str], FieldValues]
) -> Floats:
    """Return a sort key for each document, by a field such as `date:desc`. Highest comes first."""
    typed, _, direction = sort.rpartition(":")
    if not typed or direction.lower() not in ("asc", "desc"):
        typed, direction = sort, "asc"
    descending = direction.lower() == "desc"
    try:
        return _merits(column(snapshot, typed, known), snapshot.max_doc, descending)
    except UnknownFieldError:
        error = _unknown(snapshot if scope is None else snapshot.restricted(scope), typed)
        raise UsageError(
            error.cause, f"{error.remedy} Add :desc to start from the highest."
        ) from None


def _merits(field: FieldValues, max_doc: int, descending: bool) -> Floats:
    """Rank the documents, highest first. A list counts by its best member; no value comes last."""
    has_zones = not np.isnan(field.zones).all()
    keys, is_text = field.instants() if has_zones else field.keys.copy(), field.types >= Type.TEXT
    texts = [field.texts[row] for row in is_text.nonzero()[0].tolist()]
    places = {text: place for place, text in enumerate(sorted(set(texts), key=alphabetical))}
    keys[is_text] = list(map(places.__getitem__, texts))
    groups = (field.types >= Type.DATE).astype(int) + is_text
    ranks = groups * len(keys) + np.unique(keys, return_inverse=True)[1]
    best = np.full(max_doc, -np.inf)
    np.maximum.at(best, field.documents, (ranks if descending else -ranks)[field.values])
    return best


def describe_fields(snapshot: Snapshot) -> list[FieldInfo]:
    described = []
    of_files = _OF_FILES if _standard_names(snapshot) else ()
    for name, of_documents in _all_stored(snapshot, of_files).items():
        field = _joined([*_of_files(snapshot, name), _from_values(of_documents)])
        counts = np.bincount(field.values, minlength=len(field.types))
        held = counts.nonzero()[0]
        commonest = held[(-counts[held]).argsort(kind="stable")].tolist()
        kinds = Counter(np.array(["number", "text", "date", "text", "text"])[field.types[held]])
        examples = dict.fromkeys(_written(field, at) for at in commonest[: 10 * _EXAMPLES])
        described.append(
            FieldInfo(
                name,
                " or ".join(kind for kind, _ in kinds.most_common()),
                len(np.unique(field.documents)),
                list(examples)[:_EXAMPLES],
            )
        )
    return described


def _written(field: FieldValues, value: int) -> str:
    if field.types[value] == Type.DATE and not field.texts[value]:
        return str(np.datetime64(int(field.keys[value]), "s").astype("datetime64[D]"))
    return f"{field.keys[value]:.15g}" if field.types[value] == Type.NUMBER else field.texts[value]


def _standard_names(snapshot: Snapshot) -> tuple[str, ...]:
    has_files = snapshot.catalog.has_files and not (
        snapshot.is_restricted and snapshot.is_record[snapshot.live].all()
    )
    return (*_OF_FILES, *_OF_OFFICIAL_DOCUMENTS) if has_files else ()


def _names(snapshot: Snapshot) -> list[str]:
    return list(_all_stored(snapshot, _standard_names(snapshot)))


_Held = tuple[int, object, bool]  # a document, one of its values, and whether that is a label


def _all_stored(snapshot: Snapshot, first: Sequence[str]) -> dict[str, list[_Held]]:
    by_name = defaultdict[str, list[_Held]](list, {name: [] for name in first})
    for segment, base in zip(snapshot.segments, snapshot.bases.tolist(), strict=False):
        for row, fields, is_file in _rows(segment):
            for name, value in _members(fields) if snapshot.live[base + row] else ():
                by_name[name].append((base + row, value, is_file and name != "date"))
    return by_name


def _rows(segment: Documents) -> Iterator[tuple[int, Mapping[str, Any], bool]]:
    rows, fields = segment.all_fields()
    return zip(rows.tolist(), fields, (~segment.is_record[rows]).tolist(), strict=True)


def _members(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """Yield each plain value with its name, even in lists. Nested names look like `author.name`."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _members(member, f"{name}.{key}" if name else key)
    elif isinstance(value, list):
        for member in value:
            yield from _members(member, name)
    elif value is not None:
        yield name, value


def _column(
    snapshot: Snapshot, name: str, known: dict[tuple[str, str], FieldValues]
) -> FieldValues:
    parts = list(_of_files(snapshot, name))
    for names, segment, base in zip(
        snapshot.catalog.segments, snapshot.segments, snapshot.bases.tolist(), strict=False
    ):
        if (key := (names.postings, name)) not in known:
            compute = partial(_stored_arrays, segment, name)
            if len(segment) >= _WORTH_A_CACHE_FILE and segment.has_fields:
                read = snapshot.cached(f"field {key!a} as {FieldValues._fields}", compute)
            else:
                read = compute().__getitem__
            arrays: dict[str, Any] = {array: read(array).copy() for array in FieldValues._fields}
            known[key] = FieldValues(**arrays | {"texts": json.loads(arrays["texts"].tobytes())})
        stored = known[key]
        is_live = snapshot.live[stored.documents + base]
        parts.append(
            stored._replace(
                documents=stored.documents[is_live] + base, values=stored.values[is_live]
            )
        )
    return _joined(parts)


def _stored_arrays(segment: Documents, name: str) -> dict[str, Array]:
    held: list[_Held] = []
    for row, fields, is_file in _rows(segment):
        value, is_label = fields.get(name), is_file and name != "date"
        if type(value) in (str, int, float):
            held.append((row, value, is_label))
        elif value is not None or "." in name:
            held += [(row, member, is_label) for path, member in _members(fields) if path == name]
    found = _from_values(held)
    return found._asdict() | {"texts": np.frombuffer(json.dumps(found.texts).encode(), np.uint8)}


def _from_values(held: list[_Held]) -> FieldValues:
    # Python takes `True` for `1`, so the type is part of what makes a value distinct.
    distinct = Numbering[tuple[object, type, bool]]()
    values = distinct.number([(value, type(value), is_label) for _, value, is_label in held])
    table = [_typed(value, is_label) for value, _, is_label in distinct.keys]
    return FieldValues(
        np.array([document for document, _, _ in held], np.intp),
        values,
        np.array([value.type for value in table], np.int8),
        np.array([value.key for value in table], float),
        np.array([value.zone for value in table], float),
        [value.text for value in table],
    )


class _TypedValue(NamedTuple):
    type: Type
    text: str
    key: float = 0
    zone: float = np.nan


def _typed(value: object, is_label: bool) -> _TypedValue:
    if type(value) is float or (type(value) is int and abs(value) <= _LARGEST_EXACT):
        return _TypedValue(Type.NUMBER, "", value)
    text = as_text(value)
    if is_label:
        return _TypedValue(Type.LABEL, text)
    if text[:1].isdigit() or text[:1] in "+-.":
        if (number := read_number(text)) is not None:
            return _TypedValue(Type.NUMERAL, text, float(number))
        if period := read_period(text):
            zone = period.start.utcoffset()
            offset = np.nan if zone is None else zone.total_seconds()
            return _TypedValue(Type.DATE, text, seconds(period.start), offset)
    return _TypedValue(Type.TEXT, text)


def _of_files(snapshot: Snapshot, name: str) -> Iterator[FieldValues]:
    """Yield a field from the file table. It is there so touching a file rewrites no document."""
    if name not in _OF_FILES or not _standard_names(snapshot):
        return
    documents, rows = snapshot.file_rows()
    if name == "type":
        distinct = Numbering[str]()
        endings = distinct.number(
            [file.rpartition(".")[2] for file in snapshot.files.texts("name")]
        )
        texts = [ending.lower() for ending in distinct.keys]
        yield _of_one_type(documents, endings[rows], Type.LABEL, np.zeros(len(texts)), texts)
        return
    keys, kind = snapshot.files.file.whole(name), Type.NUMBER
    if name == "modified":
        times = np.maximum(keys // 10**9, 0)
        keys, kind = times + _local_offsets(times), Type.DATE
    yield _of_one_type(documents, rows, kind, keys.astype(float), [""] * len(keys))


def _of_one_type(
    documents: Ints, values: Ints, kind: Type, keys: Floats, texts: list[str]
) -> FieldValues:
    return FieldValues(
        documents, values, np.full(len(keys), kind), keys, np.full(len(keys), np.nan), texts
    )


def _local_offsets(times: Ints) -> Ints:
    """Return how many seconds local time is ahead of UTC. Clocks change only on the hour."""
    hours, hour_of = np.unique(times.clip(0, _LATEST_TIME) // 3600, return_inverse=True)
    offsets = np.array([time.localtime(3600 * hour).tm_gmtoff for hour in hours.tolist()], int)
    by_time: Ints = offsets.take(hour_of)
    return by_time


def _joined(parts: list[FieldValues]) -> FieldValues:
    starts = bounds_of([len(part.types) for part in parts])
    return FieldValues(
        join((part.documents for part in parts), np.intp),
        join((part.values + start for part, start in zip(parts, starts, strict=False)), np.intp),
        join((part.types for part in parts), np.int8),
        join((part.keys for part in parts), float),
        join((part.zones for part in parts), float),
        [text for part in parts for text in part.texts],
    )
