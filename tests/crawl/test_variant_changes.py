"""A variant's change is a change, though the page shows only another variant."""

import pytest
from pytest_twisted import ensureDeferred

from tests.support.store import smock


def prices(variants):
    return {variant["sku"]: variant["price"] for variant in variants}


@pytest.mark.slow
@ensureDeferred
async def test_a_size_that_falls_in_price_changes_its_page(web, place, capsys):
    site = web({"/": smock({"M": "21.00", "XL": "25.00"})})
    out = await place.crawl(site.url(), extract="product", max_depth=0)
    markdown = out.markdown(site.url())

    site.routes["/"] = smock({"M": "21.00", "XL": "15.00"})
    await place.refresh(out)
    (change,) = out.jsonl("changes.jsonl")
    assert out.markdown(site.url()) == markdown
    assert change["change"] == out.line(site.url())["change"] == "changed"
    assert list(change["fields"]) == ["variants"]
    assert list(map(prices, change["fields"]["variants"])) == [
        {"SM-M": "21.00", "SM-XL": "25.00"},
        {"SM-M": "21.00", "SM-XL": "15.00"},
    ]
    for shown in (capsys.readouterr().out, (out.path / "report.html").read_text()):
        (line,) = (line for line in shown.splitlines() if "variants: " in line)
        assert "25.00" in line and "15.00" in line and "21.00" not in line

    site.routes["/"] = smock({"XL": "15.00", "M": "21.00"})
    await place.refresh(out)
    assert out.changes == {}
