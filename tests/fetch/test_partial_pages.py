"""Whole crawls: pages that scripts, frames or a reader's actions add to."""

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK
from tests.support.pages import PROSE, document, script_text
from tests.support.web import Reply, text

TABLE = "<table><tr><th>Port<th>Range<tr><td>Dover<td>six metres<tr><td>Oban<td>four metres</table>"


def page(body, words=PROSE):
    return document("Tides", f"<h1>Tides</h1><p>{words}</p>{body}")


def filled(html, delay_ms=0, inside=""):
    fill = f"document.getElementById('ranges').innerHTML = {script_text(html)}"
    return f"<div id=ranges>{inside}</div><script>setTimeout(() => {fill}, {delay_ms})</script>"


def rendered(site):
    return [hit for hit in site.hits() if hit.from_browser and not hit.path.endswith(".js")]


@pytest.mark.slow
@ensureDeferred
async def test_what_scripts_and_frames_add_is_saved(web, place, browser):
    site = web(
        {
            "/late": page(filled(TABLE, 900, "Loading...")),
            "/long": page(filled(TABLE * 3), PROSE * 6),
            "/written": document(
                "Quotes",
                "<h1><a href=/>Quotes</a></h1><p><a href=/login>Login</a></p><script>"
                f"document.write({script_text(f'<p>{PROSE}</p>{TABLE}')})</script>",
            ),
            "/framed": page("<iframe src=/inner/text></iframe>"),
            "/inner/text": document("Inner", f"{TABLE}<a href=more>More</a>"),
            "/inner/more": pages.article("More"),
        }
    )
    for path in ("/late", "/long", "/written", "/framed"):
        out = await place.crawl(site.url(path), {"OCCAM_STATE_DIR": f"{place.path}{path}"})
        assert "| Oban | four metres |" in out.markdown(site.url(path)), path
        assert "Loading" not in out.markdown(site.url(path))
    assert out.line(site.url("/framed"))["attempts"][0]["outcome"]["reason"] == "partial"
    assert out.verdict(site.url("/inner/more")) == OK


@pytest.mark.slow
@ensureDeferred
async def test_a_browser_that_adds_nothing_is_asked_once_and_then_remembered(web, place, browser):
    idle = "<div id=comments></div><script src=/site.js></script>"
    links = [f"/part{n}/page" for n in range(12)]
    site = web(
        {
            "/": pages.article(links=links),
            "/site.js": text("", "text/javascript"),
            "*": lambda hit: page(idle, f"{hit.path} {PROSE * 6}"),
        }
    )
    out = await place.crawl(site.url())
    assert len(out.captured()) == 13 and len(rendered(site)) == 1

    site.log.clear()
    out = await place.crawl(site.url())
    assert len(out.captured()) == len(site.hits()) == 13


@pytest.mark.slow
@ensureDeferred
async def test_a_site_that_needs_its_scripts_is_learnt(web, place, browser):
    def port(hit):
        number = hit.path[7:]
        return page(filled(TABLE.replace("four", number)), f"Port {number}. {PROSE}")

    site = web({"/": pages.article(links=[f"/ports/{n}" for n in range(14)]), "*": port})
    out = await place.crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert all(f"Oban | {n} metres" in out.markdown(site.url(f"/ports/{n}")) for n in range(14))
    assert len(site.hits()) - len(rendered(site)) <= 7


@pytest.mark.slow
@ensureDeferred
async def test_a_page_is_kept_though_its_check_fails(web, place, browser):
    whole = page(filled(""), PROSE * 6)
    site = web({"/": lambda hit: Reply(pages.FORBIDDEN, 403) if hit.from_browser else whole})
    out = await place.crawl(site.url())
    assert (out.verdict(site.url()), out.rungs(site.url())) == (OK, ["http"])
    assert len(rendered(site)) == 1 and out.monkey == []


@pytest.mark.slow
@ensureDeferred
async def test_links_and_redirects_that_only_scripts_make(web, place, browser):
    menu = "menu.innerHTML = '<a href=/drawn>Drawn</a>'"
    site = web(
        {
            "/": page(f"<nav id=menu></nav><script>{menu}</script>", PROSE * 6),
            "/moved": page(
                "<script>location.replace('/new')</script>", "Our tables are kept apart now."
            ),
            "*": lambda hit: pages.article(hit.path),
        }
    )
    out = await place.crawl([site.url(), site.url("/moved")])
    assert out.verdict(site.url("/drawn")) == OK and out.rungs(site.url("/drawn")) == ["http"]
    assert out.line(site.url("/moved"))["final_url"] == site.url("/new")


@pytest.mark.slow
@ensureDeferred
async def test_expect_climbs_until_its_selector_matches(web, place, browser):
    site = web({"/": page(filled(TABLE), PROSE * 6), "/never": pages.article()})
    out = await place.crawl(
        [site.url(), site.url("/never")], access={"expect": "td:contains(Oban)"}
    )
    assert (out.verdict(site.url()), out.rungs(site.url())) == (OK, ["http", "playwright"])
    assert out.verdict(site.url("/never")) == "thin_content/expected_missing"
    assert out.rungs(site.url("/never"))[-1] == "stealth"


@pytest.mark.slow
@ensureDeferred
async def test_actions_click_scroll_and_wait(web, place, browser):
    script = """
        let clicks = 0, scrolls = 0;
        const add = (text) => list.insertAdjacentHTML("beforeend", `<li>${text}</li>`);
        more.onclick = () => setTimeout(() => {
            add(`click ${++clicks}`);
            if (clicks == 3) more.remove();
        }, 150);
        onscroll = () => {
            const isAtEnd = scrollY + innerHeight >= document.body.scrollHeight;
            if (clicks < 3 || scrolls == 2 || !isAtEnd) return;
            add(`scroll ${++scrolls}`);
            list.style.paddingBottom = `${3000 * (scrolls + 1)}px`;
            if (scrolls == 2) setTimeout(() => add("<b>last</b>"), 2000);
        };"""
    body = "<button id=more>More</button><ul id=list style='padding-bottom:3000px'></ul>"
    site = web({"/": page(f"{body}<script>{script}</script>")})
    actions = [{"click": "#more", "repeat": True}, {"scroll": 5}, {"wait_for": "li b"}]
    out = await place.crawl(site.url(), access={"actions": actions})
    assert out.rungs(site.url()) == ["playwright"]
    assert "- click 3\n- scroll 1\n- scroll 2\n- **last**" in out.markdown(site.url())


@pytest.mark.slow
@ensureDeferred
async def test_a_file_that_a_browser_is_sent_to(web, place, browser):
    site = web(
        {
            "/": pages.shell(links=["/spec.json", "/bare.json"]),
            "/spec.json": text('{"openapi": "3.0.0"}', "application/json"),
            "/bare.json": Reply('{"openapi": "3.0.0"}', headers={"Content-Type": None}),
        }
    )
    out = await place.crawl(site.url())
    assert [out.verdict(site.url(p))[:8] for p in ("/spec.json", "/bare.json")] == ["non_html"] * 2
    assert out.monkey == []


@pytest.mark.slow
@ensureDeferred
async def test_a_file_that_the_browser_has_cached_keeps_its_type(web, place, browser):
    def spec(hit):
        if hit.headers.get("If-None-Match"):
            return Reply("", 304, {"Content-Type": None})
        headers = {"Content-Type": "application/json", "ETag": '"1"', "Cache-Control": "no-cache"}
        return Reply('{"openapi": "3.0.0"}', headers=headers)

    app = pages.shell(links=["/spec.json"]) + "<script>fetch('/spec.json')</script>"
    site = web({"/": app, "/spec.json": spec})
    out = await place.crawl(site.url(), access={"preferred_start_strategy": "playwright"})
    assert any(hit.headers.get("If-None-Match") for hit in site.hits())
    assert out.verdict(site.url("/spec.json")) == "non_html/application/json"
