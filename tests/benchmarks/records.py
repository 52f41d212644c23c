"""Records: rules that are learnt from examples, and what the `product` schema costs."""

import gzip
import json
import os
import random
from contextlib import closing
from pathlib import Path
from statistics import mean

from occam_crawler.messages import plural
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.learning.schemas import Lesson, learn_schema
from occam_crawler.records.rules.scopes import by_rules
from occam_crawler.records.scraped_page import ScrapedPage
from tests.benchmarks.running import compare, ours
from tests.benchmarks.sites import RealSites


def pages_in(variable):
    folder = Path(os.environ[variable])
    for row in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        yield row, gzip.decompress((folder / f"html/{row['id']}.html.gz").read_bytes())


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
