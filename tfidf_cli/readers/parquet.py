"""Parquet files and Arrow tables, as rows of Python values."""

from collections.abc import Iterable, Iterator
from typing import Any

from tfidf_cli.errors import InputError, UnreadableError
from tfidf_cli.extras import require
from tfidf_cli.readers.columns import Columns, Record, RecordMaker

ROWS_AT_A_TIME = 1000


def read_parquet(path: str, columns: Columns) -> Iterator[Record]:
    parquet, arrow = require("pyarrow.parquet", "parquet"), require("pyarrow", "parquet")
    maker = RecordMaker(columns, f"{path}, row")
    with open(path, "rb") as file:
        try:
            batches = parquet.ParquetFile(file).iter_batches(ROWS_AT_A_TIME)
            for number, row in enumerate(arrow_rows(batches, path), 1):
                row.pop("__index_level_0__", None)  # pandas' row numbers
                yield maker.record(row, number)
        except arrow.ArrowException, OSError:
            raise UnreadableError("it is damaged, or is not Parquet", "save it again") from None
    maker.check_all_seen()


def arrow_rows(batches: Iterable[Any], table_name: str) -> Iterator[dict[str, Any]]:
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
