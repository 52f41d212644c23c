"""Writing typed records as JSON Lines, CSV or Parquet."""

import csv
from collections.abc import AsyncIterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Any, BinaryIO

from occam_crawler.corpus.writers import Writer, jsonl, parquet
from occam_crawler.errors import BadInput, require_extra
from occam_crawler.records.schema import FieldType, Record
from occam_crawler.records.stamps import FETCHED_AT
from occam_crawler.store.lines import to_json

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_PLACES = Decimal("0.000001")


def as_cell(value: Any) -> Any:
    """Write a nested value as JSON, and put ' before a text that a spreadsheet would compute."""
    if isinstance(value, dict | list):
        return to_json(value)
    return f"'{value}" if isinstance(value, str) and value.startswith(_STARTS_A_FORMULA) else value


def record_writer(path: Path, types: Mapping[str, FieldType]) -> Writer:
    """Return the writer for a path's extension. Raise BadInput."""
    suffix = path.suffix.lower()
    if suffix not in (".jsonl", ".ndjson", ".csv", ".parquet") or path.is_dir():
        raise BadInput(
            f"--to takes a file that ends in .jsonl, .csv or .parquet, not {str(path)!r}"
        )
    if suffix == ".parquet":
        require_extra("parquet", "pyarrow", "Parquet")
        return partial(_records_as_parquet, types)
    return _csv if suffix == ".csv" else jsonl


async def _csv(records: AsyncIterable[Record], file: BinaryIO, columns: list[str]) -> None:
    text = TextIOWrapper(file, "utf-8", "replace", newline="")
    writer = csv.writer(text)
    writer.writerow(map(as_cell, columns))
    async for record in records:
        writer.writerow(as_cell(record[name]) for name in columns)
    text.detach()


async def _records_as_parquet(
    types: Mapping[str, FieldType],
    records: AsyncIterable[Record],
    file: BinaryIO,
    columns: list[str],
) -> None:
    import pyarrow

    text = pyarrow.string()
    own = {
        FieldType.NUMBER: pyarrow.float64(),
        FieldType.PRICE: pyarrow.decimal128(28, 6),
        FieldType.DATE: pyarrow.date32(),
        FieldType.LIST: pyarrow.list_(text),
        FieldType.OBJECTS: pyarrow.list_(pyarrow.map_(text, text)),
    }
    evidence = pyarrow.struct([(name, text) for name in types])
    times = [] if FETCHED_AT in types else [FETCHED_AT]
    schema = pyarrow.schema(
        [
            *((n, own.get(kind, text)) for n, kind in types.items()),
            ("evidence", evidence),
            *((name, pyarrow.timestamp("ms", "UTC")) for name in times),
        ]
    )
    rows = (
        record
        | {name: _native(record[name], kind) for name, kind in types.items()}
        | {name: datetime.fromisoformat(record[name]) for name in times if record.get(name)}
        async for record in records
    )
    await parquet(rows, file, schema)


def is_rounded_in_parquet(record: Record, types: Mapping[str, FieldType]) -> bool:
    """Say whether Parquet's types lose a time of day, or some digits, of one of its values."""
    exact = {FieldType.PRICE: Decimal, FieldType.DATE: str}
    for name, kind in types.items():
        value, stored = record[name], _native(record[name], kind)
        read = exact.get(kind)
        if value is not None and (read(value) != read(stored) if read else value != stored):
            return True
    return False


def _native(value: Any, kind: FieldType) -> Any:
    if value is not None and kind is FieldType.PRICE:
        return Decimal(value).quantize(_PLACES)
    if value is not None and kind is FieldType.NUMBER:
        return float(value)
    return date.fromisoformat(value[:10]) if value and kind is FieldType.DATE else value
