"""How the CPU for one large page grows with its size."""

import gc
import json
import random
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.config.schemas import load_schema
from occam_crawler.corpus.diffs import diff_of
from occam_crawler.markdown.comparison import difference, without_noise
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.ticking import steady_lines
from occam_crawler.records.extracting import extracted
from occam_crawler.records.learning.relearning import relearnt
from occam_crawler.records.learning.repeats import Lesson
from occam_crawler.records.rules.scopes import by_rules
from occam_crawler.records.scraped_page import ScrapedPage
from tests.benchmarks.measure import measure
from tests.benchmarks.running import SCRATCH, new_folder, our_command
from tests.support import pages
from tests.support.crawling import Output
from tests.support.store import linked_data, page
from tests.support.web import Site

SIZE = 2000
URL = "http://shop.test/jobs"

ITEMS = {
    "cards": (
        "<ul>{}</ul>",
        "<li class=card><img src=/{n}.png><h3><a href=/p/{n}>Rope {n}</a></h3>"
        "<b>Brand:</b> Holt <span class=price>£{price}</span><button>Add to cart</button></li>",
    ),
    "priced posts": (
        "<div class=thread>{}</div>",
        "<div class=post><p>Rope {n} is for sale, and hardly used.</p><p>${price}</p></div>",
    ),
    "bare prices": ("<div>{}</div>", "Rope {n} <span class=price>${n}</span> or £{price}<br>"),
    "rows": (
        "<table><tr><th>Name<th>SKU<th>Price</tr>{}</table>",
        "<tr class=card><td><h3>Rope {n}</h3><td>HB-{n}<td class=price>£{price}</tr>",
    ),
    "headings": (
        "<main>{}</main>",
        "<h2>Rope {n}</h2><p>It is sold by the metre, at £{price}.</p>",
    ),
    "links": ("<div>{}</div>", "<a href=/job/{n}>Pilot {n}, £{price}</a> "),
    "teasers": (
        "<article class=jobs>{}</article>",
        "<h3><a href=/job/{n}>Pilot {n}</a></h3><div>Location: Oban</div>",
    ),
}
RULES = {
    "css": {"name": "h3", "price": {"type": "price", "css": ".price"}},
    "label": {"brand": {"label": "Brand"}},
    "xpath": {"name": {"xpath": ".//h3"}, "list": {"xpath": "//h1"}},
    "parsel's css": {"name": "h3:contains('Rope')"},
    "path": {"name": "h3", "first": {"path": "ItemList.itemListElement.name"}},
}
LINES = {
    "a table": "| [Rope {n}](/p/{n}) | {price} |",
    "like rows": "| Rope | {price} |",
    "cards": "### Rope {n}\n\n£{price}\n\nIn stock\n",
    "one line": "![Rope {n}](/{n}.png) [{price}](/p/{n})",
}


def _price(number, is_later=False):
    return f"{10 + number % 90 + (is_later and number % 3 == 0)}.50"


def _listing(kind, size, is_later=False):
    around, item = ITEMS[kind]
    items = "".join(item.format(n=n, price=_price(n, is_later)) for n in range(size))
    return f"<h1>All jobs and ropes</h1><p>{pages.PROSE}</p>{around.format(items)}"


def _declared(size):
    products = [
        {"@type": "Product", "name": f"Rope {n}", "url": f"/p/{n}", "offers": {"@id": f"#{n}"}}
        for n in range(size)
    ]
    offers = [{"@type": "Offer", "@id": f"#{n}", "price": _price(n)} for n in range(size)]
    return linked_data([{"@type": "ItemList", "itemListElement": products}, *offers])


def _page(body, head=""):
    return Page(
        RawResponse(URL, page("All", body, head).encode(), headers={"content-type": "text/html"})
    )


def _analysis(kind, size):
    return partial(analyse, _page(_listing(kind, size)).response, AnalysisOptions())


def _extraction(schema, kind, size, is_declared=False):
    saved = _page(_listing(kind, size), _declared(size) if is_declared else "")
    known = analyse(saved.response, AnalysisOptions())
    known = replace(known, metadata=known.metadata | {"page_type": "listing"})
    return partial(extracted, saved, load_schema(schema), known.metadata, known.markdown)


def _relearning(size):
    schema, body = load_schema({"each": ".card", "fields": RULES["css"]}), _listing("cards", size)
    records = by_rules(ScrapedPage(_page(body)), schema)
    rows = [{name: record[name] for name in record["evidence"]} for record in records]
    redesigned = _page(body.replace("=card", "=tile").replace("=price", "=cost"))
    return partial(relearnt, schema, ["name", "price"], [Lesson(ScrapedPage(redesigned), rows)])


def _comparison(row, size, is_shuffled=False):
    def compare():
        steady_lines(after.split("\n"))
        return without_noise(after), diff_of(before, after, URL), difference(before, after, URL)

    old, new = (
        [row.format(n=n, price=_price(n, is_later)) for n in range(size)]
        for is_later in (False, True)
    )
    if is_shuffled:
        random.Random(1).shuffle(new)
    separator = " " if row.startswith("!") else "\n"
    before, after = separator.join(old), separator.join(new)
    return compare


def _cases():
    for kind in ITEMS:
        yield f"analysis of {kind}", partial(_analysis, kind)
        for schema in ("product", "article", "job"):
            yield f"{schema} on {kind}", partial(_extraction, schema, kind)
    yield "product on JSON-LD", partial(_extraction, "product", "teasers", is_declared=True)
    for name, fields in RULES.items():
        schema = {"each": ".card", "fields": fields}
        yield f"{name} rules", partial(_extraction, schema, "cards", is_declared=name == "path")
    yield "repair", _relearning
    for name, row in LINES.items():
        yield f"diff of {name}", partial(_comparison, row)
        yield f"diff of {name}, shuffled", partial(_comparison, row, is_shuffled=True)


def _seconds(work):
    """Leave out the garbage collector, whose time depends on the cases that came before."""
    gc.disable()
    started = time.process_time()
    work()
    seconds = time.process_time() - started
    gc.enable()
    return seconds


def growth():
    """The CPU for a page of 2,000 items and for one of 8,000"""
    for name, prepare in _cases():
        prepare(10)()
        small, large = (_seconds(prepare(size)) for size in (SIZE, 4 * SIZE))
        print(f"  {name:30}{small:6.2f} s {large:6.2f} s {large / small:5.1f} times", flush=True)


def _crawl_and_refresh(kind, size, schema):
    """Return the CPU of each, and the records. A third of the prices change in between."""
    out, versions = new_folder(), [page("All", _listing(kind, size, each)) for each in (0, 1)]
    with closing(Site({})) as site:
        command = our_command(site.url(), out, f"-aextract={schema}", "-amax_depth=0")
        seconds = []
        for html, more in zip(versions, ([], ["-arefresh=1"]), strict=True):
            site.routes["/"] = html
            seconds.append(measure([command + more], [], set(), SCRATCH).cpu)
    assert Output(out).changes == {"/": "changed"}
    return *seconds, len(Output(out).jsonl("records.jsonl"))


def long_lists():
    """The CPU for a crawl of one long list with its records, and for a refresh"""
    own = SCRATCH / "cards.yaml"
    own.write_text(json.dumps({"each": ".card", "fields": RULES["css"]}))
    for kind, size, schema in (
        ("cards", 4000, own),
        ("cards", 50_000, own),
        ("cards", 50_000, "product"),
        ("rows", 10_000, own),
    ):
        crawl, refresh, records = _crawl_and_refresh(kind, size, schema)
        name = f"{size:,} {kind}, {'rules' if schema == own else schema}"
        print(f"  {name:24}{crawl:5.1f} s, then {refresh:5.1f} s; {records:,} records", flush=True)
