"""Whole crawls: what the crawler learns about a site, and the requests that this saves."""

import os
import shutil
import time

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.options import Options
from occam_crawler.store.state.folder import open_state
from occam_crawler.store.state.memory import SiteMemory
from tests.support import pages
from tests.support.crawling import OK, label
from tests.support.system import descendants, run, wait_until
from tests.support.web import Reply, slow, text


def hub(part, count):
    return pages.article("Home", [f"{part}{n}" for n in range(count)])


def plain(site):
    return [hit for hit in site.hits() if not hit.from_browser]


@pytest.mark.slow
@ensureDeferred
async def test_script_only_pages_teach_their_part_and_the_next_crawl(web, place, browser):
    site = web({"/": hub("/app/", 16), "*": lambda hit: pages.shell(hit.path)})
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 16}
    out = await place.crawl(site.url(), settings)
    assert len(out.captured()) == 17
    assert len(plain(site)) - 1 <= 8
    assert out.crawler.stats.get_value("playwright/page_count") <= 4

    out = await place.crawl([site.url(), site.url("/app/0")], settings, max_depth=0)
    assert (out.rungs(site.url()), out.rungs(site.url("/app/0"))) == (["http"], ["playwright"])

    site.routes["*"] = lambda hit: pages.article(hit.path)
    out = await place.crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert [line["backend"] for line in out.lines].count("http") >= 14


@pytest.mark.slow
@ensureDeferred
async def test_one_odd_page_does_not_send_its_part_to_the_browser(web, place, browser):
    site = web({"/": hub("/", 20), "/5": pages.shell(), "*": lambda hit: pages.article(hit.path)})
    out = await place.crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert [line["url"] for line in out.lines if line["backend"] != "http"] == [site.url("/5")]


@pytest.mark.slow
@ensureDeferred
async def test_a_new_part_starts_from_its_hosts_rung(web, place, browser):
    site = web({"/": pages.shell(links=["/new/page"]), "*": pages.shell("New")})
    out = await place.crawl(site.url())
    assert out.rungs(site.url("/new/page")) == ["playwright"]


def behind_a_check(accepts):
    def page(hit):
        if "cleared=yes" in hit.cookie and accepts(hit):
            return pages.article(hit.path)
        return Reply(pages.script_check(), 403, {"Server": "cloudflare"})

    return page


@pytest.mark.slow
@ensureDeferred
async def test_clearance_goes_back_to_http(web, place, browser):
    site = web({"/": hub("/in/", 30), "*": behind_a_check(lambda hit: "Chrome/" in hit.agent)})
    out = await place.crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 8})
    assert len(out.captured()) == 31
    assert len(site.hits()) - len(plain(site)) <= 4
    assert all("cleared=yes" in hit.cookie for hit in plain(site) if "Chrome/" in hit.agent)


@pytest.mark.slow
@ensureDeferred
async def test_the_browser_returns_when_its_clearance_does_not_travel(web, place, browser):
    site = web({"/": hub("/in/", 16), "*": behind_a_check(lambda hit: hit.from_browser)})
    out = await place.crawl(site.url())
    assert len(out.captured()) == 17
    assert len(plain(site)) <= 14


@pytest.mark.slow
@ensureDeferred
async def test_recon_costs_no_request_and_only_a_wall_raises_the_rung(web, place, browser):
    cdn = web({"*": Reply(pages.article(), headers={"Server": "cloudflare", "CF-Ray": "1"})})
    walled = web({"*": behind_a_check(lambda hit: True)}, "127.0.0.2")
    out = await place.crawl([cdn.url(), walled.url()])
    seen = [out.site(site.host)["recon"] for site in (cdn, walled)]
    assert [(r["waf_detected"], r["likely_bot_defended"], r["vendor"]) for r in seen] == [
        (True, False, "cloudflare"),
        (True, True, "cloudflare"),
    ]
    assert cdn.paths == ["/"]

    shutil.rmtree(place.state / "clearances")  # As when it has expired.
    out = await place.crawl([cdn.url("/new/"), walled.url("/new/")])
    assert (out.rungs(cdn.url("/new/")), out.rungs(walled.url("/new/"))) == (
        ["http"],
        ["playwright"],
    )
    out = await place.crawl(walled.url(), access={"preferred_start_strategy": "http"})
    assert out.rungs(walled.url())[0] == "http"


@ensureDeferred
async def test_pictures_and_fonts_are_loaded_only_for_a_check(web, place, browser):
    assets = (
        "<img src=/photo.png><style>"
        "@font-face{font-family:f;src:url(/f.woff)}p{font-family:f}</style>"
    )
    check = pages.document(
        "Just a moment...",
        "<p>Checking your browser.</p><img src=/beacon.svg "
        "onload=\"document.cookie='ok=1';location.reload()\">"
        "<script src=/check.js></script>",
    )
    site = web(
        {
            "/": lambda hit: (
                pages.article().replace("</main>", assets) if "ok=1" in hit.cookie else check
            ),
            "/beacon.svg": text('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml"),
            "/check.js": text("", "text/javascript"),
        }
    )
    out = await place.crawl(site.url(), backend_policy="browser")
    assert (out.verdict(site.url()), out.rungs(site.url())) == (OK, ["playwright"])
    assert set(site.paths) == {"/", "/beacon.svg", "/check.js"}


@pytest.mark.slow
@ensureDeferred
async def test_hosts_take_turns_in_a_tab_that_draws_frames_and_runs_workers(web, place, browser):
    article = pages.script_text(pages.article_body("Up"))
    draw = (
        "new Worker('/worker.js').onmessage = event => requestAnimationFrame(() => {"
        f" event.target.terminate(); root.innerHTML = {article};"
        " root.firstChild.append(history.length) })"
    )
    routes = {
        "/": pages.document("App", f"<div id=root></div><script>{draw}</script>"),
        "/worker.js": text("postMessage(1)", "text/javascript"),
    }
    sites = [web(routes, f"127.0.0.{n}") for n in (1, 2, 3)]
    out = await place.crawl(
        [site.url() for site in sites],
        {"PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": 1},
        access={"preferred_start_strategy": "stealth"},
    )
    assert len({out.markdown(site.url()).split()[-1] for site in sites}) == 3


@pytest.mark.slow
@pytest.mark.parametrize("rung", ["playwright", "stealth"])
@ensureDeferred
async def test_tabs_that_are_open_at_once_all_draw_frames(web, place, browser, rung):
    script = (
        "let frames = 0; const step = () => ++frames < 30 ? requestAnimationFrame(step) : draw();"
        f"const draw = () => root.innerHTML = {pages.script_text(pages.article_body('Up'))};"
        "new IntersectionObserver(step).observe(root); setTimeout(() => {}, 8000)"
    )
    # The timer keeps the crawler waiting for long enough on a busy machine.
    page = pages.document("App", f"<div id=root></div><script>{script}</script>")
    urls = [web({"/": page}, f"127.0.0.{n}").url() for n in (1, 2, 3)]
    out = await place.crawl(urls, access={"preferred_start_strategy": rung})
    assert [(out.verdict(url), out.rungs(url)) for url in urls] == [(OK, [rung])] * 3


@pytest.mark.slow
@ensureDeferred
async def test_an_idle_browser_is_closed(web, place, browser):
    def once_the_browser_is_gone(hit):
        deadline = time.time() + 20
        while time.time() < deadline:
            if not [
                c for c in descendants(os.getpid()).values() if "chrom" in c or "run-driver" in c
            ]:
                return pages.article("Gone")
            time.sleep(0.1)
        return Reply("", 404)

    later = web({"/": once_the_browser_is_gone}, name="localhost")
    app = web({"/": pages.shell(links=[later.url()])})
    settings = {"OCCAM_BROWSER_IDLE_SECONDS": 0.3, "OCCAM_ALLOW_PRIVATE": "localhost"}
    out = await place.crawl(
        app.url(), settings, config={"allowed_domains": {"127.0.0.1": {}, "localhost": {}}}
    )
    assert len(out.captured()) == 2


@ensureDeferred
async def test_one_short_text_at_many_urls_is_a_wall_and_its_earlier_copies_too(web, place):
    def unheard_of(hit):
        words = f"Ua pani ʻia kēia ʻaoʻao i kēia manawa. E hoʻi hou mai. Ref: {time.time_ns()}"
        return pages.document("Aloha", f"<h1>Aloha</h1><p>{words}</p>")

    def short(body):
        return pages.document("Shop", f"<h1>Shop</h1>{body}")

    walls = [f"/wall/{n}" for n in range(7)]
    real = {f"/same?sort={n}": short("<p>Three kinds of rope are in stock.</p>") for n in range(6)}
    real |= {f"/photo/{n}": short(f"<img src=/{n}.jpg><p>From the archive.</p>") for n in range(6)}
    real |= {f"/item/{n}": short(f"<p>Item {n} is in stock.</p>") for n in range(6)}
    site = web(
        {"/": pages.article(links=[*walls, *real])} | real | dict.fromkeys(walls, unheard_of)
    )
    out = await place.crawl(site.url(), backend_policy="http", max_pages=4)
    assert len(out.captured()) == 4
    out = await place.crawl(site.url(), backend_policy="http", out=out.path)

    assert len(out.lines) == 26
    assert out.captured() == set(map(site.url, ["/", *real]))
    assert {label(out.line(site.url(path))) for path in walls} == {"soft_block/repeated_text"}
    assert len(out.files("pages")) == 2 * 19
    assert len(out.files("rejected")) == len(out.monkey) == 7


@pytest.mark.slow
@ensureDeferred
async def test_only_the_climbs_that_were_made_are_counted(web, place, browser):
    site = web({"/": hub("/in/", 4), "*": pages.CAPTCHA})
    out = await place.crawl(site.url())
    assert out.crawler.stats.get_value("access/escalations") == 2
    assert out.site(site.host)["escalations_used"] == 2


@pytest.mark.slow
def test_what_a_killed_crawl_had_learnt_is_kept(web, place, browser):
    site = web({"/hold": slow(60, ""), "*": lambda hit: pages.shell(hit.path, ["/hold"])})
    memory = SiteMemory(open_state(Options.read({"OCCAM_STATE_DIR": place.state}, {})))
    process = place.start(*place.crawl_command(site.url())[0])
    wait_until(lambda: site.hits("/hold"))
    wait_until(lambda: run(memory.recall(site.origin.removeprefix("http://"), time.time()))[0], 10)
    process.kill()
    process.communicate()
    command, out = place.crawl_command(site.url("/next"), max_depth=0)
    place.scrapy(*command)
    assert out.rungs(site.url("/next")) == ["playwright"]


@pytest.mark.slow
@ensureDeferred
async def test_a_browser_waits_for_a_selector_in_parsels_dialect(web, place, browser):
    late = (
        "<script>setTimeout(() => document.querySelector('p').append(' Sold out.'), 1200)</script>"
    )
    site = web({"/": pages.article(head=late)})
    playbooks = {site.host: {"wait_for": "p:contains('Sold out')", "backend_policy": "browser"}}
    out = await place.crawl(site.url(), playbooks=playbooks)
    assert "Sold out" in out.markdown(site.url())
