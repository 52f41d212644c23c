"""Whole crawls and reads in which a browser shows whether http gave all of a page."""

import asyncio
import json
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import Reader
from tests.support import pages
from tests.support.crawling import OK, finish
from tests.support.pages import document, prose, script_text
from tests.support.web import Reply, in_turn, tagged, text

pytestmark = pytest.mark.slow

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
SCRIPT = "text/javascript"
ONLY_IF_OK = "(answer.ok ? answer.text() : '')"
ADD_NOTES = """
fetch("/data" + location.pathname).then((answer) => answer.text()).then((html) => {
    document.querySelector("main").insertAdjacentHTML("beforeend", html);
});"""


def name(path):
    return path.rpartition("/")[2]


def long_page(path, extra="", script="/site.js"):
    own = "".join(f"<p>{prose((path, n))}</p>" for n in range(3))
    body = f"<main><h1>{name(path)}</h1>{own}{extra}</main><script src={script}></script>"
    return document(name(path), body)


def notes(path):
    return prose(("notes", path.removeprefix("/data")), 80)


def site_with_notes(web, paths, page=lambda path: long_page(path, script="/notes.js")):
    """Nothing in its pages' markup shows that a script adds to them."""
    return web(
        {
            "/": pages.article(links=paths),
            "/site.js": text("", SCRIPT),
            "/notes.js": text(ADD_NOTES, SCRIPT),
            **{path: tagged(page(path)) for path in paths},
            **{f"/data{path}": text(f"<p>{notes(path)}</p>") for path in paths},
        }
    )


def slugs(count, prefix="/guide/"):
    return [f"{prefix}{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(count)]


def in_browser(site, paths):
    return [hit.path for hit in site.hits() if hit.from_browser and hit.path in paths]


def findings(out, site):
    return [each["finding"] for each in out.site(site.host)["checks"] if each["kind"] == "render"]


def has_notes(out, site, paths):
    return all(notes(path) in out.markdown(site.url(path)) for path in paths)


@ensureDeferred
async def test_a_heading_a_sentence_and_an_empty_box(web, place, browser):
    def app(path):
        body = "<main><h1>Harbour guide</h1><p>All that a visitor should know of our harbour and"
        body += " its boats.</p><div></div></main><script src=/notes.js></script>"
        return document("Guide", f"<div id=__next>{body}</div>")

    paths = slugs(6)
    site = site_with_notes(web, paths, app)
    # As React does, it starts up in steps that set no timer and change nothing.
    start_up = """
        const channel = new MessageChannel(), end = Date.now() + 400;
        channel.port1.onmessage = () => Date.now() < end ? channel.port2.postMessage(0) : fill();
        channel.port2.postMessage(0);"""
    site.routes["/notes.js"] = text(f"function fill() {{{ADD_NOTES}}}{start_up}", SCRIPT)
    out = await place.crawl(site.url())
    assert has_notes(out, site, paths) and findings(out, site) == ["adds_content"]
    assert len(in_browser(site, paths)) == len(paths) + 1


@pytest.mark.parametrize(
    ("shown", "script"),
    [
        ("$0.00", "fetch('/price').then(r => r.text()).then(t => { price.textContent = t })"),
        ("$12.00", "document.getElementById('price').textContent = '$24.50'"),
    ],
)
@ensureDeferred
async def test_the_price_that_a_script_sets_is_saved(web, place, browser, shown, script):
    box = f"<p class=price id=price>{shown}</p><button>Add to cart</button>"
    page = long_page("/rope", f"{box}<script>{script}</script>")
    site = web({"/": page, "/site.js": text("", SCRIPT), "/price": text("$24.50")})
    out = await place.crawl(site.url())
    assert "$24.50" in out.markdown(site.url()) and shown not in out.markdown(site.url())
    assert findings(out, site) == ["adds_value"]


@ensureDeferred
async def test_no_record_is_an_item_before_its_layout_is_checked(web, place, browser):
    paths, feed = slugs(7), place.path / "items.jsonl"
    box = "<p class=price>$12.00</p><button>Add to cart</button>"
    site = site_with_notes(web, paths, lambda path: long_page(path, box))
    site.routes["/site.js"] = text("document.querySelector('.price').innerText = '$24.50'", SCRIPT)
    await place.crawl(site.url(), {"FEEDS": {str(feed): {"format": "jsonl"}}}, extract="product")
    prices = [json.loads(line)["price"] for line in feed.read_text().splitlines()]
    assert list(map(float, prices)) == [24.5] * len(paths)


@ensureDeferred
async def test_a_line_of_advertising_costs_one_check(web, place, browser):
    paths = slugs(200)
    advert = script_text("<p>Sponsored: Acme ropes hold in any weather.</p>")
    site = site_with_notes(web, paths, long_page)
    insert = f"document.querySelector('main').insertAdjacentHTML('beforeend', {advert})"
    site.routes["/site.js"] = text(insert, SCRIPT)
    out = await place.crawl(site.url(), max_pages=300)
    plain = Counter(hit.path for hit in site.hits() if not hit.from_browser)
    assert len(out.captured()) == 201 and {plain[path] for path in paths} == {1}
    assert len(in_browser(site, paths)) == 1 and findings(out, site) == ["adds_nothing"]

    site.log.clear()
    out = await place.crawl(site.url(), max_pages=20)
    assert in_browser(site, paths) == [] and findings(out, site) == ["adds_nothing"]


@ensureDeferred
async def test_saved_pages_are_fetched_again_and_their_neighbours_are_not(web, place, browser):
    paths = slugs(16)
    filled, whole = paths[:8], paths[8:]
    site = site_with_notes(web, paths)
    site.routes |= {path: tagged(long_page(path)) for path in whole}
    out = await place.crawl(site.url(), ONE_AT_A_TIME)
    out.assert_sound()
    assert has_notes(out, site, filled)
    assert {tuple(out.rungs(site.url(path))) for path in filled} == {("http", "playwright")}
    assert {tuple(out.rungs(site.url(path))) for path in whole} == {("http",)}
    assert sorted(findings(out, site)) == ["adds_content", "adds_nothing"]

    assert (await place.refresh(out)).changes == {}


@ensureDeferred
async def test_a_resume_fetches_again_what_the_first_run_saved(web, place, browser):
    paths = slugs(9)
    site = site_with_notes(web, paths)
    out = await place.crawl(site.url(), max_pages=4)
    assert in_browser(site, paths) == []
    out = await place.crawl(site.url(), out=out.path, max_pages=20)
    out.assert_sound()
    assert has_notes(out, site, paths)


@ensureDeferred
async def test_a_refresh_fetches_again_the_pages_that_answer_304(web, place, browser):
    paths = slugs(9)
    site = site_with_notes(web, paths)
    site.routes["/"] = pages.article(links=paths[:3])
    out = await place.crawl(site.url())
    site.routes["/"] = pages.article(links=paths)
    await place.refresh(out)
    out.assert_sound()
    assert has_notes(out, site, paths)
    assert [out.changes[path] for path in paths] == ["changed"] * 3 + ["new"] * 6
    assert (await place.refresh(out)).changes == {}


@ensureDeferred
async def test_a_menu_that_scripts_make_is_read_once_in_each_crawl(web, place, browser):
    def page(path):
        return long_page(path).replace("<main>", "<nav id=menu></nav><main>")

    paths = slugs(7)
    site = site_with_notes(web, paths, page)
    site.routes["/"] = page("/home")
    site.routes["/site.js"] = text(f"menu.innerHTML = {script_text(pages.anchors(paths))}", SCRIPT)
    for _ in range(2):
        out = await place.crawl(site.url())
        assert {tuple(out.rungs(site.url(path))) for path in paths} == {("http",)}


def test_in_a_fleet(web, place, browser, postgres):
    paths = slugs(8)
    site = site_with_notes(web, paths)
    settings = {"OCCAM_FRONTIER_URL": postgres.url, **ONE_AT_A_TIME}
    command, out = place.crawl_command(site.url(), settings, crawl_id="rendered")
    finish(place.start(*command))
    assert has_notes(out, site, paths) and findings(out, site) == ["adds_content"]


@ensureDeferred
async def test_a_tiny_page_is_real_if_a_browser_adds_nothing(web, place, browser):
    def tiny(path):
        body = f"<h1>Berth {name(path)}</h1><div id=app></div><script src=/site.js></script>"
        return document(name(path), body)

    paths = slugs(8)
    site = site_with_notes(web, paths, tiny)
    out = await place.crawl(site.url())
    assert {(out.verdict(url), *out.rungs(url)) for url in map(site.url, paths)} == {(OK, "http")}
    assert len(in_browser(site, paths)) <= 2

    site.routes["/site.js"] = Reply("", 404)
    out = await place.crawl(site.url(paths[0]), {"OCCAM_STATE_DIR": str(place.path / "other")})
    assert out.verdict(site.url(paths[0])) == "thin_content/js_shell"


@ensureDeferred
async def test_a_site_of_many_structures_gets_few_checks(web, place, browser):
    def own(path):
        body = f"<div class={name(path)}><h1>{name(path)}</h1><p>{prose(path)}</p></div>"
        return document(name(path), f"{body}<script src=/site.js></script>")

    paths = slugs(40)
    site = site_with_notes(web, paths, own)
    out = await place.crawl(site.url())
    assert len(out.captured()) == 41 and len(in_browser(site, paths)) == 10
    assert cuts(out, site) == {"page_unchecked": 30}


@pytest.mark.parametrize(
    "access",
    [
        {"checks": False},
        {"escalation_mode": "static"},
        {"backend_policy": "http"},
        {"public_reference": True},
    ],
)
@ensureDeferred
async def test_without_checks_an_unfinished_page_is_still_no_success(web, place, browser, access):
    paths = slugs(6)
    site = site_with_notes(web, paths)
    body = f"<h1>Tides</h1><p>{prose(1)}</p><p>Loading...</p><script src=/site.js></script>"
    site.routes["/waiting"] = document("Tides", body)
    out = await place.crawl([site.url(), site.url("/waiting")], access=access)
    assert in_browser(site, paths) == [] and findings(out, site) == []
    assert out.line(site.url("/waiting"))["attempts"][0]["outcome"]["reason"] == "partial"


def test_a_reader_checks_only_what_pays_for_one_page(web, place, browser):
    paths = slugs(6)
    site = site_with_notes(web, [*paths, "/short"])
    body = f"<main><h1>Short</h1><p>{prose(1, 30)}</p></main><script src=/notes.js></script>"
    site.routes["/short"] = document("Short", body)

    async def read():
        async with Reader(place.settings({"OCCAM_ALLOW_PRIVATE": site.host})) as reader:
            return [await reader.read(site.url(path)) for path in (*paths, "/short")]

    with ThreadPoolExecutor(1) as thread:
        *long_ones, short = thread.submit(asyncio.run, read()).result()
    assert all(each.ok for each in long_ones) and in_browser(site, paths) == []
    assert notes("/short") in short.markdown


def site_with_boxes(web, paths):
    """Its pages have an empty box, for the notes that a script sends for."""
    page = partial(long_page, extra="<div id=notes></div>", script="/notes.js")
    site = site_with_notes(web, paths, page)
    site.routes["/notes.js"] = text(ADD_NOTES.replace("answer.text()", ONLY_IF_OK), SCRIPT)
    return site


def cuts(out, site):
    return {cut["kind"]: cut["count"] for cut in out.site(site.host)["cuts"]}


@ensureDeferred
async def test_a_long_page_whose_data_fails_is_loaded_again_or_counted(web, place, browser):
    paths = slugs(5)
    site = site_with_boxes(web, paths)
    mishaps = {paths[2]: Reply("", 429, {"Retry-After": "0.2"}), paths[3]: Reply("", 500)}
    for path, mishap in mishaps.items():
        site.routes[f"/data{path}"] = in_turn(mishap, site.routes[f"/data{path}"])
    site.routes[f"/data{paths[4]}"] = Reply("", 500)
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1})
    assert has_notes(out, site, paths[:4]) and out.verdict(site.url(paths[4])) == OK
    assert cuts(out, site) == {"page_incomplete": 1}


@ensureDeferred
async def test_data_that_robots_txt_forbids_is_no_proof_until_a_refresh_gets_it(
    web, place, browser
):
    paths = slugs(3)
    site = site_with_boxes(web, paths)
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /data/")
    out = await place.crawl(site.url())
    assert findings(out, site) == ["inconclusive"] and cuts(out, site) == {"page_unchecked": 3}
    assert not any(path.startswith("/data") for path in site.paths)

    del site.routes["/robots.txt"]
    await place.refresh(out, {"OCCAM_STATE_DIR": str(place.path / "other")})
    assert has_notes(out, site, paths) and cuts(out, site) == {}


@ensureDeferred
async def test_one_page_without_notes_does_not_speak_for_its_layout(web, place, browser):
    paths = slugs(6)
    site = site_with_boxes(web, paths)
    site.routes[f"/data{paths[0]}"] = text("")
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1})
    assert has_notes(out, site, paths[1:])


@ensureDeferred
async def test_a_refresh_renews_an_expired_finding_though_no_page_has_changed(
    web, place, browser, monkeypatch
):
    paths = slugs(6)
    site = site_with_notes(web, paths, long_page)
    with monkeypatch.context() as last_month:
        now = time.time
        last_month.setattr(time, "time", lambda: now() - 30 * 24 * 3600)
        out = await place.crawl(site.url())
    assert findings(out, site) == ["adds_nothing"]
    site.routes["/site.js"] = text(ADD_NOTES, SCRIPT)
    await place.refresh(out)
    assert has_notes(out, site, paths)


@ensureDeferred
async def test_the_rows_that_a_pager_takes_out_are_kept(web, place, browser):
    rows = "".join(f"<tr><td>Berth {n}</td><td>{n + 3} m</td></tr>" for n in range(30))
    pager = """const body = document.querySelector("tbody"), rows = [...body.rows];
        body.replaceChildren(); body.append(...rows.slice(0, 10));"""
    replacer = "document.querySelector('tbody').innerHTML = '<tr><td>Closed<td>0 m'.repeat(6)"
    page = partial(long_page, extra=f"<table><tbody>{rows}</tbody></table>")
    site = web({f"/{each}": page(f"/{each}", script=f"/{each}.js") for each in ("paged", "new")})
    site.routes |= {"/paged.js": text(pager, SCRIPT), "/new.js": text(replacer, SCRIPT)}
    seeds = [site.url("/paged"), site.url("/new")]
    out = await place.crawl(seeds, access={"preferred_start_strategy": "playwright"})
    paged, replaced = (re.findall(r"Berth (\d+)", out.markdown(url)) for url in seeds)
    assert paged == list(map(str, range(30))) and replaced == []
