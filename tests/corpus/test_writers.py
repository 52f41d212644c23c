"""An export's file formats."""

import sys

import pytest
from pyarrow import parquet
from pytest_twisted import ensureDeferred

from occam_crawler import BadInput
from occam_crawler.corpus.writers import write_rows, writer_for


@ensureDeferred
async def test_parquet_holds_the_rows(tmp_path):
    given = [{"id": str(n), "headings": ["Tides"], "markdown": "Ebbe – Flut"} for n in range(3)]

    async def rows():
        for row in given:
            yield row

    await write_rows(rows(), tmp_path / "rows.parquet", list(given[0]))
    assert parquet.read_table(tmp_path / "rows.parquet").to_pylist() == given


def test_without_pyarrow_the_error_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(BadInput, match=r"occam_crawler\[parquet\]"):
        writer_for(tmp_path / "rows.parquet")
