"""Each type of field in CSV and in Parquet."""

import csv
import json
from decimal import Decimal

from pyarrow import parquet
from pytest_twisted import ensureDeferred

from occam_crawler.config.schemas import load_schema
from occam_crawler.corpus.record_files import is_rounded_in_parquet, record_writer
from occam_crawler.corpus.writers import write_rows

KINDS = {"is_new": "boolean", "id": "integer", "takes": "duration"}
SCHEMA = load_schema(
    {"extends": "product", "fields": {n: {"type": kind, "path": n} for n, kind in KINDS.items()}}
)
SIZE = {"sku": "S", "name": "Small", "price": "19.00", "regularPrice": None, "availability": None}
VALUES = {
    "is_new": False,
    "id": 2**62 + 1,
    "takes": 5400,
    "variants": [SIZE],
    "breadcrumbs": [{"name": "Home", "url": None}],
    "additionalProperties": [{"name": "Wood", "value": "Oak"}],
}
EMPTY = SCHEMA.record("http://shop.test/", {})


async def written(path):
    async def records():
        yield EMPTY | VALUES
        yield EMPTY

    writer = record_writer(path, SCHEMA.columns)
    await write_rows(records(), path, [*SCHEMA.columns, "evidence"], writer)
    return path


@ensureDeferred
async def test_a_cell_of_csv_is_json(tmp_path):
    full, empty = csv.DictReader((await written(tmp_path / "r.csv")).read_text().splitlines())
    assert {name: json.loads(full[name]) for name in VALUES} == VALUES
    assert {empty[name] for name in VALUES} == {""}


@ensureDeferred
async def test_parquet_has_a_type_for_each_field_and_member(tmp_path):
    table = parquet.read_table(await written(tmp_path / "r.parquet"), columns=list(VALUES))
    full, empty = table.to_pylist()
    assert full == VALUES | {"variants": [SIZE | {"price": Decimal(19)}]}
    assert set(empty.values()) == {None}
    assert [str(table.schema.field(name).type) for name in KINDS] == ["bool", "int64", "double"]


def test_what_parquet_cannot_hold_is_counted():
    assert not is_rounded_in_parquet(EMPTY | VALUES, SCHEMA.columns)
    for lossy in ({"id": 2**63}, {"variants": [SIZE | {"price": "0.1234567"}]}):
        assert is_rounded_in_parquet(EMPTY | lossy, SCHEMA.columns)
