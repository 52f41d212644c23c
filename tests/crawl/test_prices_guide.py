"""The commands and the script of docs/prices.md, as they are written."""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import chdir, closing

import pytest

from tests.support.crawling import BIN, ROOT
from tests.support.store import page, routes, smock
from tests.support.web import redirect

GUIDE = (ROOT / "docs/prices.md").read_text()
SCRIPT = re.search(r"(?s)```python\n(.*?)```", GUIDE)[1]
FULL_DISK = "CREATE TRIGGER full_disk BEFORE INSERT ON latest BEGIN SELECT raise(FAIL, 'full'); END"
"""It stops a load after the night's rows have been inserted."""


def rows_where(folder, condition):
    sql = f"SELECT trim(name || ' ' || variant), old, new FROM prices WHERE {condition}"
    with closing(sqlite3.connect(folder / "prices.db")) as database:
        return database.execute(f"{sql} ORDER BY name, variant, rowid").fetchall()


def changes(folder):
    return rows_where(folder, "old IS NOT NULL")


def starting_prices(folder):
    return {name: price for name, _, price in rows_where(folder, "old IS NULL")}


def shop(prices, last_chair="11.00", extra_large="25.00"):
    """A shop with a listing of chairs that have no pages of their own."""
    chairs = "".join(
        f"<li class=card><a href=https://partner.example/{n}><img src=/{n}.png><h2>Chair {n}</h2>"
        f"</a><span class=price>£{price}</span>"
        for n, price in enumerate(["5.00", "6.00", "7.00", last_chair])
    )
    listing = page("Chairs", f"<h1>Chairs</h1><ul>{chairs}</ul>")
    others = {"/about": listing, "/p/7": smock({"M": "21.00", "XL": extra_large})}
    return routes(changes={n: {"price": p} for n, p in prices.items()}) | others


@pytest.mark.slow
def test_the_guide_leads_to_a_table_of_price_changes(web, place):
    site = web(shop({}))
    guide = GUIDE.replace("https://shop.example.org/", site.url())
    crawl, keeping, start, nightly = re.findall(r"(?s)```sh\n(.*?)```", guide)
    place.write("log_prices.py", SCRIPT)
    place.write("keep_prices.sh", keeping)
    own = {"PATH": f"{BIN}:{os.environ['PATH']}", "OCCAM_STATE_DIR": str(place.state)}

    def run(commands):
        return subprocess.run(
            ["sh", "-c", commands], cwd=place.path, env=os.environ | own
        ).returncode

    assert run(crawl) == run(start) == 0
    first = starting_prices(place.path)
    assert (len(first), first["Anchor"], first["Smock SM-XL"]) == (13, "12.50", "25.00")

    moved = {"/p/4": redirect("/fender"), "/fender": shop({4: "14.00"})["/p/4"]}
    site.routes |= shop({2: "19.99"}, "99.00", "15.00") | moved | {"/p/1": None}
    with closing(sqlite3.connect(place.path / "prices.db")) as database:
        database.execute(FULL_DISK)
        assert run(nightly) == 1 and changes(place.path) == []
        database.execute("DROP TRIGGER full_disk")
    assert (place.path / "shop/records.jsonl").read_text().count('"name": "Fender"') == 1

    site.routes |= shop({1: "22.00"}, "99.00", "15.00") | moved
    assert run(nightly) == run(start) == 0
    assert starting_prices(place.path) == first
    assert changes(place.path) == [
        ("Buoy", "19.50", "22.00"),
        ("Chair 3", "11.00", "99.00"),
        ("Cleat", "26.50", "19.99"),
        ("Cleat", "19.99", "26.50"),
        ("Fender", "40.50", "14.00"),
        ("Smock SM-XL", "25.00", "15.00"),
    ]


@pytest.mark.slow
def test_a_waiting_night_is_not_overwritten_in_the_same_second(place):
    keeping = re.findall(r"(?s)```sh\n(.*?)```", GUIDE)[1]
    (place.path / "shop").mkdir()
    # The clock moves only in a sleep, and the load leaves every night waiting.
    stubs = "now=1; date() { echo $now; }; sleep() { now=2; }; python() { :; }\n"
    for night in "first", "second":
        (place.path / "shop/records.jsonl").write_text(night)
        subprocess.run(["sh", "-c", stubs + keeping], cwd=place.path, check=True)
    waiting = sorted((place.path / "nights").iterdir())
    assert [path.read_text() for path in waiting] == ["first", "second"]


@pytest.mark.parametrize(
    ("nights", "rows"),
    [
        pytest.param(["/a Oar 1", "", "/a Oar 2"], ["Oar 1 2"], id="gone for a night"),
        pytest.param(["/a Oar 1", "/a Oar", "/a Oar 2"], ["Oar 1 2"], id="no price for a night"),
        pytest.param(["/a Oar 1", "/a Paddle 2"], ["Paddle 1 2"], id="renamed"),
        pytest.param(["/a Oar 1", "/b Oar 2", "/a Oar 2"], ["Oar 1 2"], id="moved and back"),
        pytest.param(["/a Oar 1", "/a Oar 1; /b Oar 2"], [], id="a namesake"),
        pytest.param(["/ Oar 1; /b Jib 2", "/b Jib 2"], [], id="merged into another"),
        pytest.param(["/ Oar 1; / Jib 2", "/ Jib 3; / Keel 4"], ["Jib 2 3"], id="rows of a list"),
        pytest.param(["/ Oar 1; / Oar 2", "/ Oar 3; / Oar 1"], ["Oar 1, 2 1, 3"], id="sizes"),
    ],
)
def test_the_script_tells_which_product_is_which(tmp_path, nights, rows):
    (tmp_path / "nights").mkdir()
    for number, night in enumerate(nights):
        products = ([*product.split(), None] for product in night.split(";") if product)
        records = (dict(zip(("url", "name", "price"), each, strict=False)) for each in products)
        lines = "".join(f"{json.dumps(record)}\n" for record in records)
        (tmp_path / f"nights/{number}.jsonl").write_text(lines)
    names = {}
    with chdir(tmp_path):
        exec(SCRIPT, names)
    names["db"].close()
    assert list(map(" ".join, changes(tmp_path))) == rows
