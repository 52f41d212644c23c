"""Whole crawls: each kind of answer takes the ladder as far as it should, and no further."""

import os

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK
from tests.support.system import descendants
from tests.support.walls import checked
from tests.support.web import Reply, free_port, in_turn, redirect, slow, text


def soft_block(hit):
    return pages.article() if hit.from_browser else pages.SOFT_BLOCK


def desktops_only(hit):
    return pages.article() if hit.from_desktop else Reply(pages.FORBIDDEN, 403)


@ensureDeferred
async def test_an_easy_site_stays_on_http_and_starts_no_process(web, place):
    seen = []

    def page(hit):
        seen.extend(descendants(os.getpid()).values())
        return pages.article(hit.path, ["/a", "/b/c", "/"])

    site = web({"*": page})
    out = await place.crawl(site.url())

    assert out.captured() == {site.url(path) for path in ("/", "/a", "/b/c")}
    assert [out.rungs(line["url"]) for line in out.lines] == [["http"]] * 3
    assert all(hit.agent.startswith("occam_crawler/") for hit in site.log)
    assert not [command for command in seen if "playwright" in command or "chrom" in command]
    assert out.monkey == []


@ensureDeferred
async def test_each_wall_is_passed_by_the_cheapest_rung_that_can(web, place, browser):
    routes = {
        "127.0.0.1": soft_block,
        "127.0.0.2": desktops_only,
        "127.0.0.3": checked(403),
        "127.0.0.4": checked(200),
        "127.0.0.5": pages.shell(delay_ms=700),
    }
    urls = [web({"/": route}, address).url() for address, route in routes.items()]
    out = await place.crawl(urls)

    assert [out.verdict(url) for url in urls] == [OK] * 5
    assert [out.rungs(url)[1:] for url in urls] == [
        ["playwright"],
        ["stealth"],
        *[["playwright"]] * 3,
    ]
    firsts = [out.line(url)["attempts"][0] for url in urls]
    assert [first["decision"]["cause"] for first in firsts] == [
        "soft_block/refusal",
        "hard_block/forbidden",
        "challenge_not_cleared/js_challenge",
        "challenge_not_cleared/js_challenge",
        "thin_content/js_shell",
    ]
    assert [first["decision"]["delay_seconds"] > 0 for first in firsts] == [True] * 4 + [False]
    assert {out.line(url)["final_access_outcome"]["http_status"] for url in urls} == {200}
    assert all("harbour keeps" in out.markdown(url) for url in urls)
    assert "has been blocked" in (out.path / firsts[0]["evidence_path"]).read_text()
    assert not [command for command in descendants().values() if "playwright" in command]


@pytest.mark.slow
@ensureDeferred
async def test_stealth_alone_hides_the_automation_flag(web, place, browser):
    real = pages.script_text(pages.article_body("Harbour"))
    script = (
        "<script>if (!navigator.webdriver && devicePixelRatio == 1) "
        f"document.body.innerHTML = {real}</script>"
    )
    site = web({"/": pages.SOFT_BLOCK.replace("</body>", f"{script}</body>")})
    out = await place.crawl(site.url())
    assert (out.verdict(site.url()), out.rungs(site.url())) == (
        OK,
        ["http", "playwright", "stealth"],
    )


@pytest.mark.slow
@ensureDeferred
async def test_a_captcha_exhausts_the_ladder_and_reaches_the_monkey_queue(web, place, browser):
    site = web({"/": pages.CAPTCHA.replace("</form>", '</form><a href="/trap">Help</a>')})
    out = await place.crawl(site.url())

    assert out.verdict(site.url()) == "challenge_not_cleared/captcha"
    assert site.paths == ["/"] * 3
    (item,) = out.monkey
    assert item["strategies_tried"] == ["http", "playwright", "stealth"]
    assert (item["outcome"], item["site_blocked"]) == ("challenge_not_cleared", True)
    assert "verify you are human" in item["detected_markers"]
    assert out.files("pages") == []
    assert len(out.files("rejected")) == 3


@ensureDeferred
async def test_a_wall_with_status_200_is_no_success_and_an_article_about_walls_is(web, place):
    story = "<p>It said access denied, and then asked me to verify you are human.</p></main>"
    site = web(
        {
            "/wall": pages.SOFT_BLOCK,
            "/about": pages.article("Access denied").replace("</main>", story),
        }
    )
    out = await place.crawl([site.url("/wall"), site.url("/about")], backend_policy="http")
    assert out.captured() == {site.url("/about")}
    assert out.verdict(site.url("/wall")) == "soft_block/refusal"


@ensureDeferred
async def test_final_outcomes_take_one_attempt_and_open_no_browser(web, place):
    routes = {
        "/404": (Reply(pages.shell(), 404), "unknown_failure/not_found"),
        "/410": (Reply("", 410), "unknown_failure/not_found"),
        "/soft": (pages.document("Page not found", "<h1>Oops</h1>"), "unknown_failure/not_found"),
        "/451": (Reply(pages.SOFT_BLOCK, 451), "hard_block/legal"),
        "/401": (Reply("", 401), "hard_block/login_required"),
        "/418": (Reply("Short and stout", 418), "unknown_failure/http_418"),
        "/small.pdf": (text(b"%PDF-1.7", "application/pdf"), "non_html/application/pdf"),
        "/mislabelled": (Reply(b"%PDF-1.7 ..."), "non_html/application/pdf"),
        "/loop": (redirect("/loop"), "unknown_failure/redirect_loop"),
        "/ftp": (redirect("ftp://127.0.0.1/file"), "unknown_failure/redirect_out_of_scope"),
        "/wiki/Wall": (pages.SOFT_BLOCK, "soft_block/refusal"),
        "/wiki/Shell": (pages.shell(), "thin_content/js_shell"),
    }
    site = web({path: reply for path, (reply, _) in routes.items()})
    playbooks = {"127.0.0.1": {"public_reference": ["/wiki/**"]}}
    out = await place.crawl([site.url(path) for path in routes], playbooks=playbooks)

    assert {path: out.verdict(site.url(path)) for path in routes} == {
        p: v for p, (_, v) in routes.items()
    }
    assert all(out.rungs(site.url(path)) == ["http"] for path in routes)
    assert out.crawler.stats.get_value("playwright/page_count") is None
    assert {item["url"] for item in out.monkey} == set(
        map(site.url, ("/401", "/wiki/Wall", "/wiki/Shell"))
    )


@pytest.mark.slow
@ensureDeferred
async def test_the_browser_gives_the_same_verdicts(web, place, browser):
    routes = {
        "/a/403": (Reply(pages.FORBIDDEN, 403), "hard_block/forbidden"),
        "/b/bare-403": (Reply("", 403), "hard_block/forbidden"),
        "/c/404": (Reply("", 404), "unknown_failure/not_found"),
        "/d/401": (
            Reply("", 401, {"WWW-Authenticate": "Basic realm=x"}),
            "hard_block/login_required",
        ),
        "/e/204": (Reply("", 204), "unknown_failure/http_204"),
        "/f/pdf": (text(b"%PDF-1.7", "application/pdf"), "non_html/application/pdf"),
        "/g/zip": (text(b"PK\x03\x04", "application/zip"), "non_html/application/zip"),
        "/h/500": (Reply("<h1>Oh no</h1>", 500), "network_error/http_500"),
        "/i/loop": (redirect("/i/loop"), "unknown_failure/redirect_loop"),
        "/j/moved": (redirect("/k/real"), OK),
        "/k/real": (pages.article(), OK),
    }
    site = web({path: reply for path, (reply, _) in routes.items()})
    dead = f"http://127.0.0.2:{free_port()}/"
    expected = {site.url(path): verdict for path, (_, verdict) in routes.items()}
    expected[dead] = "network_error/connection_refused"
    for policy in ("http", "browser"):
        out = await place.crawl(
            list(expected), {"ROBOTSTXT_OBEY": False}, backend_policy=policy, access_max_attempts=1
        )
        assert {url: out.verdict(url) for url in expected} == expected
        assert {line["backend"] for line in out.lines} == {
            "playwright" if policy == "browser" else "http"
        }


@pytest.mark.slow
@ensureDeferred
async def test_errors_get_the_same_rung_once_and_then_the_next(web, place, browser):
    error = Reply("<h1>Oh no</h1>", 502)
    site = web(
        {"/once": in_turn(error, pages.article()), "/twice": in_turn(error, error, pages.article())}
    )
    out = await place.crawl([site.url("/once"), site.url("/twice")])
    assert out.rungs(site.url("/once")) == ["http", "http"]
    assert out.rungs(site.url("/twice")) == ["http", "http", "playwright"]
    assert len(out.captured()) == 2


@pytest.mark.slow
@ensureDeferred
async def test_the_most_informative_failure_is_the_final_one(web, place, browser):
    site = web({"/": in_turn(Reply(pages.FORBIDDEN, 403), Reply("<h1>Oh no</h1>", 500))})
    out = await place.crawl(site.url())
    assert out.rungs(site.url()) == ["http", "stealth", "stealth"]
    assert (out.verdict(site.url()), out.line(site.url())["backend"]) == (
        "hard_block/forbidden",
        "http",
    )


@pytest.mark.slow
@ensureDeferred
async def test_a_thin_page_is_final_in_a_browser_unless_its_data_was_refused(web, place, browser):
    app = pages.document(
        "App",
        "<div id=root></div><script>fetch('/api').then(r => r.ok && r.text())"
        ".then(html => { if (html) root.innerHTML = html })</script>",
    )

    def api(hit):
        return slow(0.4, pages.article_body("Data")) if hit.from_desktop else Reply("", 403)

    boilerplate = pages.document("Site", "<nav><a href=/next>Next</a></nav><main></main>")
    refused = web({"/": app, "/api": api})
    empty = web({"/": boilerplate, "/next": pages.article()}, "127.0.0.2")
    out = await place.crawl([refused.url(), empty.url()])

    assert (out.verdict(refused.url()), out.rungs(refused.url())[-1]) == (OK, "stealth")
    assert out.verdict(empty.url()) == "thin_content/boilerplate_only"
    assert out.rungs(empty.url()) == ["http", "playwright"]
    assert out.verdict(empty.url("/next")) == OK


@pytest.mark.slow
@ensureDeferred
async def test_a_check_that_reloads_for_ever_is_cut_short(web, place, browser):
    site = web({"/": Reply(pages.script_check(0), 503)})
    out = await place.crawl(site.url(), access_max_attempts=2)
    assert out.verdict(site.url()) == "challenge_not_cleared/js_challenge"
    assert len(site.hits()) <= 8


@pytest.mark.slow
@ensureDeferred
async def test_the_browser_waits_for_a_playbooks_selector_and_reads_shadow_roots(
    web, place, browser
):
    late = (
        "<x-late></x-late><script>setTimeout(() => { const host = document.querySelector('x-late');"
        "host.attachShadow({mode: 'open'}).innerHTML = '<p>Arrived late.</p>'; host.id = 'ready' },"
        " 1200)</script></main>"
    )
    site = web({"/": pages.article().replace("</main>", late)})
    playbook = {"preferred_start_strategy": "js", "wait_for": "#ready"}
    out = await place.crawl(site.url(), playbooks={"127.0.0.1": playbook})
    assert "Arrived late." in out.markdown(site.url())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "rungs"),
    [
        ({"access_escalation_mode": "static"}, ["http"]),
        ({"backend_policy": "http"}, ["http"]),
        ({"backend_policy": "browser"}, ["playwright", "stealth", "stealth_patient"]),
        ({"access": {"allow_stealth": False}}, ["http", "playwright"]),
        ({"access": {"patient_on_block": True}}, ["http", "stealth_patient"]),
        ({"access": {"preferred_start_strategy": "manual"}}, ["visible"]),
    ],
)
@ensureDeferred
async def test_the_plan_bounds_the_climb(web, place, browser, arguments, rungs):
    site = web({"/": Reply(pages.FORBIDDEN, 403)})
    out = await place.crawl(site.url(), **arguments)
    assert out.rungs(site.url()) == rungs
    assert len(out.monkey) == 1
    assert len(site.log) == (0 if rungs == ["visible"] else 1 + len(rungs))


@ensureDeferred
async def test_without_a_browser_the_crawl_runs_and_says_so_once(web, place, caplog):
    site = web({"/": pages.article(links=["/a/", "/b/"]), "*": pages.shell()})
    out = await place.crawl(site.url(), {"OCCAM_BROWSER_PATH": place.path / "absent"})
    assert out.captured() == {site.url()}
    assert {out.verdict(site.url(p)) for p in ("/a/", "/b/")} == {
        "unknown_failure/browser_unavailable"
    }
    warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert len(warnings) == 1 and "install Chromium" in warnings[0]


@pytest.mark.slow
@ensureDeferred
async def test_the_ladder_works_over_https(web, place, tls, trusting_browser):
    routes = {"/a/": pages.article(), "/b/": soft_block, "/c/": desktops_only, "/d/": checked(403)}
    good = web(routes, tls=tls("localhost"), name="localhost")
    bad = web(routes, "127.0.0.2", tls=tls("127.0.0.2", trusted=False))

    out = await place.crawl([good.url(path) for path in routes])
    assert len(out.captured()) == 4
    assert out.line(good.url("/c/"))["backend"] == "stealth"

    out = await place.crawl(bad.url("/a/"), {"ROBOTSTXT_OBEY": False}, backend_policy="browser")
    assert out.verdict(bad.url("/a/")) == "network_error/bad_certificate"
    assert bad.log == []
