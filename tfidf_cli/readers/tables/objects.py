"""Data as records: dictionaries, strings, dataframes, Arrow tables and Parquet files."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any

from xxhash import xxh3_64_hexdigest

from tfidf_cli import limits
from tfidf_cli.errors import InputError, UnreadableError, UsageError, require
from tfidf_cli.readers.content import utf8
from tfidf_cli.readers.tables.columns import (
    BACKUP_KEY,
    Columns,
    Defaults,
    Record,
    RecordMaker,
    as_written,
)

_ROWS_AT_A_TIME = 1000


def records_of(
    data: Any, columns: Columns, remembered: Columns, rows_by_id: dict[str, int]
) -> Iterator[Record]:
    """Yield records, each with an id that is entered in `rows_by_id`. Rows count from 0."""
    maker = RecordMaker(columns, "Row", Defaults(text_option="text", remembered=remembered))
    for number, row in enumerate(_rows(data)):
        if isinstance(row, str):
            record = Record(None, "", str(row), number)
        elif isinstance(row, Mapping):
            record = maker.record(row, number)
            if record.id is None and maker.id_key(row, number) is not None:
                raise maker.error(number, "its id is empty", "Give it one.")
            if BACKUP_KEY in row:
                record = _restored(record, row[BACKUP_KEY], maker)
        else:
            cause = f"it is of type {type(row).__name__}"
            raise maker.error(number, cause, "Give a dict or a string.")
        if len(record.text) > limits.LINE_BYTES:
            cause = f"it is over the limit of {limits.LINE_BYTES // limits.MB} MB"
            raise maker.error(number, cause, "Split it.")
        # Without an id, the same record gets the same one, so that giving it twice is harmless.
        key = record.id or xxh3_64_hexdigest(utf8(repr((record.title, record.text, record.fields))))
        if (first := rows_by_id.setdefault(key, number)) == number:
            yield record._replace(id=key, line=1)
        elif record.id:
            cause = f"its id, '{key}', is also that of row {first}"
            raise maker.error(number, cause, "Give each record its own.")
    maker.check_all_seen()


def _restored(record: Record, backup: object, maker: RecordMaker) -> Record:
    """Give a record the passages that its backup lists. An edited text is cut anew."""
    if not isinstance(backup, Mapping | None):
        raise maker.error(record.line, f"'{BACKUP_KEY}' is kept for backups", "Rename that key.")
    backup = backup or {}
    size, lengths = backup.get("passage_size"), backup.get("passages") or [len(record.text)]
    if not all(type(length) is int and length >= 0 for length in (*lengths, size or 0)):
        raise maker.error(record.line, f"its '{BACKUP_KEY}' is damaged", "Delete that key.")
    if size is None and len(lengths) == 1:
        return record
    pieces = (record.text[start:stop] for start, stop in pairwise([0, *accumulate(lengths[:-1])]))
    starts = [0, *accumulate(len(utf8(piece)) for piece in pieces)]
    is_unchanged = sum(lengths) == len(record.text) and all(lengths[1:])
    return record._replace(passage_starts=starts * is_unchanged, passage_size=size)


def _rows(data: Any) -> Iterable[object]:
    """The rows of any data. Dataframes are told by their methods, so no library is needed."""
    if isinstance(data, str | Mapping):
        return [data]
    if hasattr(data, "iter_rows"):  # polars
        narrow = [name for name, kind in data.schema.items() if str(kind) == "Float32"]
        return (as_written(row, narrow) for row in data.iter_rows(named=True))
    if hasattr(data, "to_batches"):  # pyarrow
        return _arrow_rows(data.to_batches(_ROWS_AT_A_TIME), "The table")
    if hasattr(data, "itertuples"):  # pandas, whose index counts as a column if it has a name
        labels = [
            name for name in data.index.names if name is not None and name not in data.columns
        ]
        frame = data.reset_index(labels) if labels else data
        names = list(frame.columns)
        narrow = [name for name, kind in frame.dtypes.items() if str(kind).lower() == "float32"]
        rows = frame.itertuples(index=False, name=None)
        return (as_written(dict(zip(names, row, strict=True)), narrow) for row in rows)
    if not isinstance(data, Iterable):
        raise UsageError(
            f"Records cannot come from {type(data).__name__}.",
            "Give dicts, strings or a dataframe.",
        )
    return data


def read_parquet(path: str, columns: Columns) -> Iterator[Record]:
    parquet, arrow = require("pyarrow.parquet", "parquet"), require("pyarrow", "parquet")
    maker = RecordMaker(columns, f"{path}, row")
    with open(path, "rb") as file:
        try:
            batches = parquet.ParquetFile(file).iter_batches(_ROWS_AT_A_TIME)
            for number, row in enumerate(_arrow_rows(batches, path), 1):
                row.pop("__index_level_0__", None)  # pandas' row numbers
                yield maker.record(row, number)
        except arrow.ArrowException, OSError:
            raise UnreadableError("it is damaged, or is not Parquet", "save it again") from None
    maker.check_all_seen()


def _arrow_rows(batches: Iterable[Any], table_name: str) -> Iterator[dict[str, Any]]:
    for batch in batches:
        names = batch.schema.names
        columns = [_values(batch.column(at), name, table_name) for at, name in enumerate(names)]
        yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _values(column: Any, name: str, table_name: str) -> list[Any]:
    if column.type == "float32":  # by way of its shortest digits, so that 4.7 stays 4.7
        column = column.cast("string").cast("float64")
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError) as error:
        raise InputError(
            f"{table_name}: the column '{name}' has a value that cannot be read ({error}).",
            "Mend that value, such as a year past 9999, or store the column as text.",
        ) from None
