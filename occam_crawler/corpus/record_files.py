"""Writing typed records as JSON Lines, CSV or Parquet."""

import csv
import re
from collections.abc import AsyncIterable, Mapping
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Any, BinaryIO

from occam_crawler.corpus.writers import Writer, jsonl, parquet
from occam_crawler.errors import BadInput, require_extra
from occam_crawler.records.schema import OBJECT_MEMBERS, FieldType, Record
from occam_crawler.records.stamps import FETCHED_AT
from occam_crawler.store.lines import to_json

_LIKE_A_FORMULA = re.compile(r"[=+@\t\r]|-(?!\d+\.\d+\Z)")
"""A negative price is none."""
_PLACES = Decimal("0.000001")
_INT64 = range(-(2**63), 2**63)


def as_cell(value: Any) -> Any:
    """Write nested values and booleans as JSON, and put ' before a text that is like a formula."""
    if isinstance(value, dict | list | bool):
        return to_json(value)
    return f"'{value}" if isinstance(value, str) and _LIKE_A_FORMULA.match(value) else value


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
    evidence = pyarrow.struct([(name, text) for name in types])
    times = [] if FETCHED_AT in types else [FETCHED_AT]
    schema = pyarrow.schema(
        [
            *((n, _arrow_type(n, kind)) for n, kind in types.items()),
            ("evidence", evidence),
            *((name, pyarrow.timestamp("ms", "UTC")) for name in times),
        ]
    )
    rows = (
        record
        | {name: _native(record[name], name, kind) for name, kind in types.items()}
        | {name: datetime.fromisoformat(record[name]) for name in times if record.get(name)}
        async for record in records
    )
    await parquet(rows, file, schema)


def _arrow_type(name: str, kind: FieldType) -> Any:
    import pyarrow

    if kind is FieldType.OBJECTS:
        members = [(each, _arrow_type(each, own)) for each, own in OBJECT_MEMBERS[name].items()]
        return pyarrow.list_(pyarrow.struct(members))
    return {
        FieldType.NUMBER: pyarrow.float64(),
        FieldType.DURATION: pyarrow.float64(),
        FieldType.INTEGER: pyarrow.int64(),
        FieldType.BOOLEAN: pyarrow.bool_(),
        FieldType.PRICE: pyarrow.decimal128(28, 6),
        FieldType.DATE: pyarrow.date32(),
        FieldType.LIST: pyarrow.list_(pyarrow.string()),
    }.get(kind, pyarrow.string())


def is_rounded_in_parquet(record: Record, types: Mapping[str, FieldType]) -> bool:
    """Say whether Parquet's types lose a time of day, or some digits, of one of its values."""
    return any(_is_rounded(record.get(name), name, kind) for name, kind in types.items())


def _is_rounded(value: Any, name: str, kind: FieldType) -> bool:
    if value is None:
        return False
    if kind is FieldType.OBJECTS:
        return any(is_rounded_in_parquet(each, OBJECT_MEMBERS[name]) for each in value)
    stored = _native(value, name, kind)
    read = {FieldType.PRICE: Decimal, FieldType.DATE: str}.get(kind)
    return bool(read(value) != read(stored) if read else value != stored)


def _native(value: Any, name: str, kind: FieldType) -> Any:
    if value is None:
        return None
    match kind:
        case FieldType.OBJECTS:
            members = OBJECT_MEMBERS[name].items()
            return [{n: _native(each.get(n), n, own) for n, own in members} for each in value]
        case FieldType.PRICE:
            return Decimal(value).quantize(_PLACES)
        case FieldType.NUMBER | FieldType.DURATION:
            return float(value)
        case FieldType.INTEGER:
            return value if value in _INT64 else None
        case FieldType.DATE:
            return date.fromisoformat(value[:10])
    return value
