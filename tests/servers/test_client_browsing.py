"""A client's `waitFor`, `actions` and `headers`, through `occam serve`."""

import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.files import files_with
from tests.support.serving import serving
from tests.support.system import descendants, wait_until
from tests.support.web import Reply, redirect, text

pytestmark = [pytest.mark.server, pytest.mark.slow]

PLANTED = "pl4nted7Qx9Zk2Vw"
HEADERS = {
    "Authorization": f"Bearer {PLANTED}a",
    "Cookie": f"sid={PLANTED}c",
    "X-Tenant": f"{PLANTED}t",
}
EARNED = "e4rned5Hj3Lm8"
"""What a site gives to a request that has those headers."""
IN_BROWSER = {"waitFor": 1}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    place = Workplace(tmp_path_factory.mktemp("browsing"))
    settings = {
        "LOG_LEVEL": "DEBUG",
        "LOG_FILE": place.path / "debug.log",
        "COOKIES_DEBUG": 1,
        "OCCAM_WARC": 1,
        "HTTPCACHE_ENABLED": 1,
        "HTTPCACHE_DIR": place.path / "cache",
    }
    with serving(place, *(f"-s{name}={value}" for name, value in settings.items())) as server:
        server.place = place
        yield server


def page(title, more=""):
    return pages.distinct(title).replace("</body>", f"{more}</body>")


def has_headers(hit):
    return all(value in hit.headers.get(name, "") for name, value in HEADERS.items())


def is_clean(hit):
    return not any(value in str(hit.headers) for value in (PLANTED, EARNED))


def earning(body):
    return Reply(body, 200, {"Set-Cookie": f"earned={EARNED}", "Cache-Control": "max-age=600"})


@pytest.mark.parametrize("rung", [{}, pytest.param(IN_BROWSER, marks=pytest.mark.browser)])
def test_headers_reach_only_their_host_and_no_other_client(web, server, rung):
    other = web({"*": page("Elsewhere")})
    site = web(
        {
            "/in": redirect("/own", **{"Set-Cookie": f"earned={EARNED}"}),
            "/own": lambda hit: earning(page("Members")) if has_headers(hit) else page("Guests"),
            "/out": redirect(other.url("/landed")),
        }
    )
    referrer = "https://news.example.org/today"
    headers = HEADERS | {"User-Agent": "Googlebot", "Host": "example.org", "Referer": referrer}
    own = server.good("scrape", url=site.url("/in"), headers=headers, **rung)["data"]
    assert "Members" in own["markdown"] and "User-Agent was not sent" in own["warning"]
    (hit,) = site.hits("/own")
    assert hit.from_browser == bool(rung) and EARNED in hit.cookie and "Googlebot" not in hit.agent
    assert site.origin.endswith(hit.headers["Host"]) and hit.headers["Referer"] == referrer

    away = server.good("scrape", url=site.url("/out"), headers=HEADERS, **rung)["data"]
    assert f"{other.origin}, which was not sent the headers" in away["warning"]
    assert other.hits("/landed") and all(map(is_clean, other.log + site.hits("/robots.txt")))

    site.log.clear()
    for headers in ({}, {"Accept-Language": "de"}):
        theirs = server.good("scrape", url=site.url("/own"), headers=headers, **rung)["data"]
        assert "Guests" in theirs["markdown"]
    assert all(map(is_clean, site.log))
    assert not files_with(PLANTED, server.place) and not files_with(EARNED, server.place)


def test_a_page_shares_headers_with_its_own_frames_and_not_with_another_clients(
    web, server, browser
):
    has_begun, may_end = Event(), Event()

    def held(hit):
        has_begun.set()
        may_end.wait(30)
        return text("{}", "application/json")

    third = web({"/x.js": text("", "text/javascript"), "*": page("Advert")})
    parts = f"<script src={third.url('/x.js')}></script><iframe src={third.url('/ad')}></iframe>"
    parts += "<iframe src=/frame></iframe><script>fetch('/held'); fetch('/away')</script>"
    site = web(
        {
            "/own": earning(page("Members", parts)),
            "/held": held,
            "/away": redirect(third.url("/data")),
            "/frame": page("Frame"),
            "/theirs": page("Guests", "<iframe src=/their-frame></iframe>"),
            "/their-frame": lambda hit: (may_end.set(), page("Their frame"))[1],
        }
    )
    with ThreadPoolExecutor() as pool:
        own = pool.submit(
            server.good, "scrape", url=site.url("/own"), headers=HEADERS, waitFor=3000
        )
        assert has_begun.wait(60)
        server.good("scrape", url=site.url("/theirs"), **IN_BROWSER)
        own.result()
    assert all(has_headers(site.hits(path)[0]) for path in ("/own", "/held", "/frame"))
    assert {"/x.js", "/ad", "/data"} <= set(third.paths)
    assert not any(PLANTED in str(hit.headers) for hit in third.log)
    assert is_clean(site.hits("/theirs")[0]) and is_clean(site.hits("/their-frame")[0])


def test_a_clearance_that_one_client_earned_is_not_stored_or_lent(web, server, browser):
    check = pages.document(
        "Just a moment...",
        "<p>Checking your browser before accessing the site. Enable JavaScript and cookies.</p>"
        f"<script>document.cookie = 'pass={EARNED}'; location.reload()</script>",
    )

    def guarded(hit):
        if not has_headers(hit):
            return page("Guests")
        return page("Members") if EARNED in hit.cookie else Reply(check, 503)

    site = web({"*": guarded})
    assert "Members" in server.good("scrape", url=site.url(), headers=HEADERS)["data"]["markdown"]
    site.log.clear()
    server.good("scrape", url=site.url("/next"))
    assert all(is_clean(hit) and not hit.from_browser for hit in site.log)
    assert not files_with(EARNED, server.place)


def test_a_wait_is_for_one_request_alone(web, server, browser):
    site = web({"/": page("Home")})
    for options, backend in ((IN_BROWSER, "playwright"), ({}, "http"), (IN_BROWSER, "playwright")):
        site.log.clear()
        data = server.good("scrape", url=site.url(), **options)["data"]
        assert data["metadata"]["backend"] == backend and "warning" not in data
        assert site.hits("/")[0].from_browser == bool(options)


def test_a_wait_gets_what_a_script_adds_late(web, server, browser):
    """The page's timer starts before the longer wait does, so it is due first on any machine."""
    site = web({"/": pages.late(3000)})
    assert (
        pages.LATE_TEXT in server.good("scrape", url=site.url(), waitFor=4000)["data"]["markdown"]
    )


def test_a_frame_of_a_busy_page_gets_the_headers(web, server, browser):
    """The page can answer nothing until the request of its frame has arrived."""
    has_arrived = Event()
    script = (
        "<iframe src=/frame></iframe><script>const request = new XMLHttpRequest();"
        "request.open('GET', '/held', false); request.send()</script>"
    )
    site = web(
        {
            "/": page("Members", script),
            "/held": lambda hit: (has_arrived.wait(30), text("{}", "application/json"))[1],
            "/frame": lambda hit: (has_arrived.set(), page("Frame"))[1],
        }
    )
    server.good("scrape", url=site.url(), headers=HEADERS, **IN_BROWSER)
    assert has_headers(site.hits("/frame")[0])


@pytest.mark.parametrize("route", ["crawl", "batch/scrape"])
def test_a_job_says_which_pages_were_not_sent_its_headers(web, server, route):
    other = web({"/": page("Guests")})
    site = web({"/": redirect(other.url()), "/own": page("Members")})
    asked = {
        "crawl": {"url": site.url(), "scrapeOptions": {"headers": HEADERS}},
        "batch/scrape": {"urls": [site.url(), site.url("/own")], "headers": HEADERS},
    }
    documents = server.ended(server.good(route, **asked[route]))["data"]
    warnings = {each["metadata"]["url"]: each.get("warning") for each in documents}
    assert f"{other.origin}, which was not sent the headers" in warnings.pop(other.url())
    assert warnings == ({} if route == "crawl" else {site.url("/own"): None})


def test_actions_give_their_results_and_say_what_failed(web, server, browser):
    opens = "<button class=open onclick=\"this.outerHTML = '<p>Opened ' + {} + '.</p>'\">+</button>"
    shop = pages.distinct("Shop").replace("</h1>", f"</h1>{opens.format(1)}{opens.format(2)}")
    site = web({"/": shop})
    actions = [
        {"type": "scrape"},
        {"type": "click", "selector": ".open", "all": True},
        {"type": "click", "selector": "#absent"},
        {"type": "wait", "selector": "h1"},
        {"type": "scroll", "direction": "down"},
        {"type": "screenshot"},
    ]
    data = server.good("scrape", url=site.url(), actions=actions)["data"]
    assert "Opened 1." in data["markdown"] and "Opened 2." in data["markdown"]
    assert data["warning"] == "An action failed: click #absent: nothing that is shown matches."
    (before,), (picture,) = data["actions"]["scrapes"], data["actions"]["screenshots"]
    assert before["url"] == site.url() and before["html"].count("<button") == 2
    assert b64decode(picture.partition(",")[2]).startswith(b"\x89PNG")

    def count(event):
        log = (server.place.path / "debug.log").read_text()
        return len(re.findall(rf"Browser context {event}: '\S+@visitor-", log))

    wait_until(lambda: 0 < count("started") == count("closed"))


@pytest.mark.parametrize("target", ["/private", "/logout"])
def test_a_click_keeps_to_robots_txt_and_does_not_sign_the_client_out(web, server, browser, target):
    rules = text("User-agent: *\nDisallow: /private")
    site = web({"/robots.txt": rules, "*": page("Home", f"<a id=go href={target}>Go</a>")})
    asked = {
        "url": site.url(),
        "headers": HEADERS,
        "actions": [{"type": "click", "selector": "#go"}],
    }
    answer = server.post("/v2/scrape", json=asked).json()
    assert not answer["success"] and site.paths == ["/"]


def test_a_crawl_sends_its_headers_and_stores_none(web, server):
    other, seen = web({"*": page("Elsewhere")}), []

    def home(hit):
        seen.extend(descendants(server.process.pid).values())
        return pages.distinct("Home", links=["/echo", "/out", "/wall", "/logout"])

    site = web(
        {
            "/": home,
            "/echo": lambda hit: page(
                "Echo", f"<p>{hit.headers['Authorization']} {hit.cookie}</p>"
            ),
            "/wall": lambda hit: Reply(f"<h1>Forbidden</h1>{hit.headers['Authorization']}", 401),
            "/out": redirect(other.url()),
        }
    )
    status = server.ended(server.good("crawl", url=site.url(), scrapeOptions={"headers": HEADERS}))
    assert status["completed"] == 2 and all(map(has_headers, site.hits()))
    assert "/logout" not in site.paths and all(map(is_clean, other.log))
    assert seen and PLANTED not in " ".join(seen)
    assert list(server.place.path.rglob("*.warc.gz")) and not files_with(PLANTED, server.place)


def test_a_batch_takes_actions_with_its_headers_in_a_browser(web, server, browser):
    site = web({"/": page("Members")})
    actions = [{"type": "click", "selector": "#absent"}, {"type": "screenshot"}]
    job = server.good("batch/scrape", urls=[site.url()], headers=HEADERS, actions=actions)
    (document,) = server.ended(job)["data"]
    assert "click #absent" in document["warning"] and "keeps neither" in document["warning"]
    assert site.hits("/")[0].from_browser and has_headers(site.hits("/")[0])
    assert not files_with(PLANTED, server.place)


def test_a_restart_fails_a_job_with_headers_and_a_wait_needs_no_browser(web, place):
    is_released = Event()
    held = lambda hit: (is_released.wait(60), page("Held"))[1]  # noqa: E731
    site = web({"/": pages.distinct("Home", links=["/held"]), "/held": held})
    with serving(place) as server:
        job = server.good("crawl", url=site.url(), scrapeOptions={"headers": HEADERS})
        wait_until(lambda: server.get(f"/v2/crawl/{job['id']}").json()["completed"])
    is_released.set()
    with serving(place, OCCAM_BROWSER_PATH=str(place.path / "none")) as server:
        status = server.ended(job)
        assert status["status"] == "failed" and "without its headers" in status["error"]
        assert "Home" in status["data"][0]["markdown"] and all(map(has_headers, site.hits()))
        data = server.good("scrape", url=site.url(), waitFor=1000)["data"]
        assert data["metadata"]["backend"] == "http" and "not shown in a browser" in data["warning"]
    assert not files_with(PLANTED, place)


@pytest.mark.parametrize("route", ["scrape", "map", "crawl", "batch/scrape"])
def test_a_sign_in_by_url_signs_in_no_other_client(web, server, route):
    site = web(
        {
            "/login": redirect("/home", **{"Set-Cookie": f"earned={EARNED}"}),
            "/home": lambda hit: page("Guests" if is_clean(hit) else "Members"),
        }
    )
    url, tracked = (
        site.url("/login?access_token=k8Jd93hFk2Lq0ZxP7vB"),
        ["markdown", "changeTracking"],
    )
    asked = {
        "scrape": {"url": url, "formats": tracked},
        "map": {"url": url},
        "crawl": {"url": url, "scrapeOptions": {"formats": tracked}},
        "batch/scrape": {"urls": [url], "formats": tracked},
    }
    answer = server.good(route, **asked[route])
    if "id" in answer:
        answer = server.ended(answer)
    assert EARNED in site.hits("/home")[0].cookie
    assert ("Changes are not tracked" in str(answer)) == (route != "map")
    assert "changeStatus" not in str(answer)

    theirs = server.good("scrape", url=site.url("/home"), formats=tracked)["data"]
    assert "Guests" in theirs["markdown"] and theirs["changeTracking"]["changeStatus"] == "new"


@pytest.mark.parametrize("route", ["scrape", "crawl", "batch/scrape"])
def test_a_cookie_that_a_redirect_repeats_is_not_logged_or_stored(web, server, route):
    site = web(
        {
            "/in": redirect(f"/home?u={PLANTED}c"),
            "/path": redirect(f"/{PLANTED}c/page"),
            "/wall": redirect(f"/denied?u={PLANTED}c"),
            "/denied": Reply("<h1>Unauthorized</h1>", 401),
            "/home": pages.distinct("Home", links=["path", "wall"]),
            f"/{PLANTED}c/page": page("Members"),
        }
    )
    urls = [site.url(path) for path in ("/in", "/path", "/wall")]
    asked = {
        "scrape": {"url": urls[0], "headers": HEADERS},
        "crawl": {"url": urls[0], "crawlEntireDomain": True, "scrapeOptions": {"headers": HEADERS}},
        "batch/scrape": {"urls": urls, "headers": HEADERS},
    }
    answer = server.good(route, **asked[route])
    if route != "scrape":
        status = server.ended(answer)
        assert status["completed"] == 2 and PLANTED not in str(status)
    assert "/home?u=***" in (server.place.path / "debug.log").read_text()
    assert not files_with(PLANTED, server.place)
