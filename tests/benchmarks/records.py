"""Records: the `product` schema on real shops, and rules that are learnt from examples."""

import gzip
import json
import os
import random
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from statistics import mean

from occam_crawler import extract
from occam_crawler.messages import plural
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.learning import Lesson, learn_schema
from occam_crawler.records.rules import by_rules
from occam_crawler.records.scraped_page import ScrapedPage
from tests.benchmarks.running import compare, ours
from tests.benchmarks.sites import RealSites

HALVES = ("tuned on", "held out")


def pages_in(variable):
    folder = Path(os.environ[variable])
    for row in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        yield row, gzip.decompress((folder / f"html/{row['id']}.html.gz").read_bytes())


def is_right(name, value, truth):
    if name == "price":
        return value is not None and Decimal(value) in map(Decimal, truth)
    return value in truth


def product_records():
    """F1 on Zyte's product pages. Those with an odd id were held out."""
    if "PRODUCTS" not in os.environ:
        print("  skipped: set PRODUCTS")
        return
    counts = Counter()
    for row, body in pages_in("PRODUCTS"):
        half, records = HALVES[row["id"] % 2], extract(body, row["url"], "product")
        record = records[0] if len(records) == 1 else {}
        for name in ("price", "sku", "availability"):
            value, truth = record.get(name), row.get(name, [])
            counts[half, name] += (value is not None) + bool(truth)
            counts[half, name, "right"] += is_right(name, value, truth)
        counts[half, "out"] += (is_out := row["availability"] == ["OutOfStock"])
        counts[half, "found out"] += is_out and record.get("availability") == "OutOfStock"
    for half in HALVES:
        names = ("price", "sku", "availability")
        scores = (f"{n} {2 * counts[half, n, 'right'] / counts[half, n]:.3f}" for n in names)
        out = f"{counts[half, 'found out']} of {counts[half, 'out']} that are out of stock"
        print(f"  {half}: {', '.join(scores)}; {out}")


def learnt_records():
    """Mean F1 over the fields of a bookshop, from five choices of example pages"""
    if "BOOKS" not in os.environ:
        print("  skipped: set BOOKS")
        return
    pages = [
        (row, ScrapedPage(Page(RawResponse(row["url"], body)))) for row, body in pages_in("BOOKS")
    ]
    names = [name for name in pages[0][0] if name not in ("id", "url")]
    for count in (1, 3):
        scores = []
        for seed in range(5):
            order = random.Random(seed).sample(pages, len(pages))
            lessons = [Lesson(s, [{n: row[n][0] for n in names}]) for row, s in order[:count]]
            schema, _ = learn_schema(lessons, [source for _, source in order[count : count + 40]])
            found = [(row, by_rules(source, schema)[0]) for row, source in order[count:]]
            for name in names:
                right = sum(record[name] in row[name] for row, record in found)
                given = sum(record[name] is not None for _, record in found)
                scores.append(2 * right / (given + len(found)))
        print(f"  from {plural(count, 'page')}: {mean(scores):.3f}, and {min(scores):.3f} at worst")


def records_cost():
    """The CPU of a crawl with `extract=product`, beside one without"""
    if "WCXB" not in os.environ:
        print("  skipped: set WCXB")
        return
    with closing(RealSites(Path(os.environ["WCXB"]), 1000)) as sites:
        plain, with_records = compare(
            {
                "without": lambda: ours(sites, *sites.ARGUMENTS),
                "extract=product": lambda: ours(sites, *sites.ARGUMENTS, "-aextract=product"),
            }
        )
    print(f"  {with_records.cpu / plain.cpu - 1:.0%} more")
