"""A list that visibly has more is named, with playbook lines that work."""

import re

import pytest
import yaml
from pytest_twisted import ensureDeferred

from occam_crawler.config.playbooks import Playbook
from occam_crawler.corpus.report.long_lists import LongLists
from tests.support import pages
from tests.support.crawling import OK, blank_line
from tests.support.store import NAMES, described, page
from tests.support.web import tagged

PER_PAGE, PAGES = 5, 3
CARD = (
    "<li class=card><a href=https://partner.example/{0}><h3>Rope number {0}</h3></a>"
    "<p>Braided rope, cut to length, for sheets and halyards.</p><b class=price>£1{0}.00</b></li>"
)
SCRIPT = f"""
const list = () => document.querySelector('ul.grid'), control = document.querySelector('.control');
let shown = 1;
const next = () => [...Array({PER_PAGE}).keys()].map(n => n + {PER_PAGE} * shown)
  .map(n => `{CARD.format("${n}")}`).join('');
const add = () => list().insertAdjacentHTML('beforeend', next());
const step = (change) => () => {{
  if (shown < {PAGES}) {{ change(); if (++shown == {PAGES}) control.remove(); }}
}};
"""
PAGER = "<div class='control pagination'><button class=next>Next</button></div>"
WAYS = {
    "button": ("<button class=control>Load more</button>", "control.onclick = step(add)"),
    "scroll": (
        "<div class='control infinite-scroll' style='margin-top: 150vh'></div>",
        "onscroll = step(add)",
    ),
    "pager": (PAGER, "control.onclick = step(() => list().innerHTML = next())"),
    "new list": (
        PAGER,
        "control.onclick = step(() => list().outerHTML = `<ul class=grid>${next()}</ul>`)",
    ),
}


def ropes(way):
    control, wiring = WAYS[way]
    cards = "".join(map(CARD.format, range(PER_PAGE)))
    return f"<ul class=grid>{cards}</ul>{control}<script>{SCRIPT}{wiring}</script>"


def chandlery(way):
    listing = page("Ropes", f"<h1>Ropes</h1>{ropes(way)}")
    return {
        "/": pages.article("Home", ["/shop/ropes"]),
        "/shop/ropes": tagged(listing),
        "/about": page("About", f"<h1>About us</h1>{described('Shop counter')}"),
    }


def lines_in(text):
    return yaml.safe_load(re.search(r"refresh: `(.*?)`", text)[1])


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
@ensureDeferred
async def test_the_summarys_lines_fetch_the_rest(web, place, browser, capsys, way):
    site = web(chandlery(way))
    schema = place.write("schema.yaml", {"each": "li.card", "fields": {"name": "h3"}})
    out = await place.crawl(site.url(), extract=schema, access={"checks": False})
    summary = capsys.readouterr().out
    assert site.url("/shop/ropes") in summary and len(out.jsonl("records.jsonl")) == PER_PAGE

    await place.refresh(out, playbooks=lines_in(summary))
    names = [record["name"] for record in out.jsonl("records.jsonl")]
    assert names == [f"Rope number {number}" for number in range(PER_PAGE * PAGES)]
    assert out.site(site.host)["cuts"] == []
    assert (out.rungs(site.url("/shop/ropes")), out.rungs(site.url())) == (["playwright"], ["http"])


@ensureDeferred
async def test_it_is_said_without_a_schema_and_after_a_304_but_not_of_an_article(web, place):
    dated = '<meta property="article:published_time" content="2026-01-02">'
    text = "".join(map(described, NAMES))
    article = f"<body class=single-post><article><h1>Knots</h1>{text}</article>"
    story = page("Knots", article + ropes("button"), dated)
    site = web(chandlery("button") | {"/about": story})
    out = await place.crawl(site.url(), backend_policy="http", access={"checks": False})
    (cut,) = out.site(site.host)["cuts"]
    assert (cut["kind"], cut["count"]) == ("more_items", 1)
    await place.refresh(out)
    assert out.line(site.url("/shop/ropes"))["final_access_outcome"]["http_status"] == 304
    assert out.site(site.host)["cuts"] == [cut]


def test_like_lists_in_a_directory_share_a_pattern():
    selectors = dict.fromkeys(["/c/1", "/c/2/", "/c/3?a=b", "/", "/x", "/y"], 'a[name="more"]')
    lists = LongLists()
    for path, selector in (selectors | {"/c/4": "#next"}).items():
        verdict = {"outcome": OK, "signals": [f"more_items:load_more:{selector}"]}
        lists.add(blank_line(url=f"http://a.test{path}", site="a", final_access_outcome=verdict))
    (cut,) = lists.of("a")
    playbook = Playbook.parse(lines_in(cut["remedy"])["a.test"], "advice")
    clicks = {pattern: keys.actions[0].click for pattern, keys in playbook.paths}
    assert clicks == dict.fromkeys(["/", "/x", "/y", "/c/*"], 'a[name="more"]') | {"/c/4": "#next"}
