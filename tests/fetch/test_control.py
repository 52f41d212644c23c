"""The control check: a path's own refusal, a rate limit and an outage are told apart."""

import asyncio
import time

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet.threads import deferToThread

from occam_crawler import Reader
from occam_crawler.verdict.reasons import next_step
from tests.support import pages
from tests.support.crawling import OK, label
from tests.support.walls import checked
from tests.support.web import RESET, Reply, text

FORBIDDEN, LIMITED, OUTAGE = (
    "hard_block/forbidden",
    "hard_block/rate_limited",
    "network_error/outage",
)
DENIED = Reply("<h1>403 Forbidden</h1><p>Request forbidden by administrative rules.</p>", 403)
NOTICE = "<h1>Briefly unavailable for scheduled maintenance. Check back in a minute.</h1>"
PATHS = [f"/p{n}" for n in range(6)]
BRIEF = {"max_rate_limit_waits": 1}


def page(hit):
    path = hit.path.partition("?")[0]
    return pages.distinct(path, links=PATHS if path == "/" else ())


class Ban:
    """Serves some requests, and then refuses so many. Counting them keeps the clock out of it."""

    def __init__(self, refusal, after=3, refusals=6):
        self.refusal, self.left, self.refusals = refusal, after, refusals
        self.refused = []

    def __call__(self, hit):
        self.left -= 1
        if self.left >= 0 or len(self.refused) >= self.refusals:
            return page(hit)
        self.refused.append(hit)
        return self.refusal


def findings(out):
    checks = out.site("127.0.0.1")["checks"]
    return {check["finding"] for check in checks if check["kind"] == "control"}


def labels(out):
    return set(map(label, out.lines))


def pace_of(out):
    return out.crawler.spider.crawl.services.hosts.pace("127.0.0.1")


def had_browser(site):
    return any(hit.from_browser for hit in site.log)


@pytest.mark.slow
@pytest.mark.parametrize(
    "ban",
    [
        Ban(DENIED),
        Ban(Reply(pages.SOFT_BLOCK)),
        Ban(Reply(pages.CAPTCHA, 403)),
        Ban(Reply("Enhance your calm", 420)),
        Ban(RESET, refusals=7),  # Twisted itself repeats a request on a reused connection.
    ],
    ids=["403", "200", "captcha", "420", "dropped"],
)
@ensureDeferred
async def test_a_ban_is_waited_out_under_the_same_name_and_slows_the_host(web, place, ban):
    site = web({"*": ban})
    # How many dropped requests are repeated depends on how many connections were open.
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1} if ban.refusal is RESET else {})
    assert labels(out) == {OK} and len(out.lines) == 7 and not had_browser(site)
    assert findings(out) == {"rate_limit"} and pace_of(out).delay >= 0.5


@ensureDeferred
async def test_a_ban_that_lapses_before_the_control_is_no_wall(web, place):
    site = web({"/": pages.article(links=["/a"]), "/a": Ban(DENIED, after=0, refusals=1)})
    out = await place.crawl(site.url())
    assert out.rungs(site.url("/a")) == ["http", "http"] and labels(out) == {OK}
    assert findings(out) == {"lapsed"} and pace_of(out).delay >= 0.5


@pytest.mark.slow
@ensureDeferred
async def test_a_limit_on_one_view_is_found_though_the_home_page_answers(web, place):
    home = pages.article(links=[f"/item{path}" for path in PATHS])
    site = web({"/": home, "*": Ban(DENIED, after=2, refusals=3)})
    out = await place.crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert labels(out) == {OK} and not had_browser(site)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("refusal", "headers", "finding"),
    [
        (DENIED, {"Age": "9"}, "rate_limit"),
        (DENIED, {}, "rate_limit"),
        (Reply(NOTICE, 503), {}, "outage"),
    ],
)
@ensureDeferred
async def test_a_control_from_a_cache_does_not_clear_the_server(
    web, place, refusal, headers, finding
):
    backend, cached = (
        Ban(refusal, 0, 3 if finding == "rate_limit" else 5),
        Reply(pages.article(links=PATHS[:2]), 200, headers),
    )
    site = web({"*": lambda hit: cached if hit.path == "/" else backend(hit)})
    out = await place.crawl(site.url())
    assert labels(out) == {OK} and findings(out) == {finding} and not had_browser(site)


@ensureDeferred
async def test_a_ban_that_outlasts_the_waits_ends_the_host_and_is_queued(web, place):
    site = web({"*": (ban := Ban(DENIED, after=1, refusals=99))})
    out = await place.crawl(site.url(), access=BRIEF)
    assert labels(out) == {OK, LIMITED} and len(out.monkey) == 6 and not had_browser(site)
    assert len(ban.refused) <= 4 + 3


@pytest.mark.slow
@ensureDeferred
async def test_paths_that_are_denied_with_a_retry_after_cost_no_other_page(web, place):
    denied = Reply(DENIED.body, 403, {"Retry-After": "0.3"})
    site = web(dict.fromkeys(PATHS[:3], denied) | {"*": page})
    out = await place.crawl(site.url(), backend_policy="http")
    assert [out.verdict(site.url(path)) for path in PATHS] == [FORBIDDEN] * 3 + [OK] * 3
    assert findings(out) == {"own_refusal"}


@pytest.mark.parametrize("covers_robots", [False, True])
@pytest.mark.parametrize("headers", [{}, {"Retry-After": "600"}], ids=["bare", "named"])
@ensureDeferred
async def test_maintenance_from_the_first_request_is_an_outage(web, place, headers, covers_robots):
    down = Reply(NOTICE, 503, headers)
    site = web({"*": down} | ({"/robots.txt": down} if covers_robots else {}))
    out = await place.crawl(site.url(), access=BRIEF)
    assert labels(out) == {OUTAGE} and len(out.monkey) == 1 and not had_browser(site)
    assert "DELAY" not in next_step(site.url(), *OUTAGE.split("/"))


@pytest.mark.slow
@pytest.mark.parametrize("after", [0, 3])
@pytest.mark.parametrize("headers", [{}, {"Retry-After": "0.4"}], ids=["bare", "named"])
@ensureDeferred
async def test_a_short_outage_is_waited_out(web, place, headers, after):
    site = web({"*": Ban(Reply(NOTICE, 503, headers), after, 3)})
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1}, max_pages=4)
    assert labels(out) == {OK} and len(out.lines) == 4 and not had_browser(site)
    reasons = {each["outcome"]["reason"] for line in out.lines for each in line["attempts"]}
    assert "outage" in reasons and "rate_limited" not in reasons


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "600"}], ids=["bare", "named"])
@ensureDeferred
async def test_an_outage_that_begins_during_a_crawl_queues_the_rest(web, place, headers):
    site = web({"*": Ban(Reply(NOTICE, 503, headers), after=1, refusals=99)})
    out = await place.crawl(site.url(), access=BRIEF)
    assert labels(out) == {OK, OUTAGE} and len(out.monkey) == 6 and not had_browser(site)
    assert [(cut["kind"], cut["count"]) for cut in out.site("127.0.0.1")["cuts"]] == [("outage", 6)]


@pytest.mark.slow
@pytest.mark.parametrize(("refusal", "verdict"), [(DENIED, LIMITED), (Reply(NOTICE, 502), OUTAGE)])
@ensureDeferred
async def test_a_directory_that_stays_closed_costs_no_other(web, place, refusal, verdict):
    shop, docs = ([f"/{part}{path}" for path in PATHS[:4]] for part in ("shop", "docs"))
    closed = Ban(refusal, after=1, refusals=99)
    home = pages.article(links=[*shop, *docs])
    site = web({"/": home, "*": lambda hit: (closed if "shop" in hit.path else page)(hit)})
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1}, access=BRIEF)
    assert [out.verdict(site.url(path)) for path in shop + docs] == [OK, *[verdict] * 3, *[OK] * 4]
    assert not had_browser(site)


@ensureDeferred
async def test_a_resume_keeps_to_the_wait_that_an_outage_named(web, place):
    down = Reply(NOTICE, 503, {"Retry-After": "600"})
    site = web({"*": (ban := Ban(down, after=1, refusals=99))})
    out = await place.crawl(site.url(), max_pages=2)
    out = await place.crawl(site.url(), out=out.path)
    assert labels(out) == {OK, OUTAGE} and len(out.lines) == 7 and len(ban.refused) == 1


@pytest.mark.slow
@ensureDeferred
async def test_a_clearance_that_expires_into_a_plain_403_is_earned_again(web, place, browser):
    cookie = {"value": "first"}

    def gate(hit):
        if hit.path == PATHS[3]:
            cookie["value"] = "second"
        if f"cleared={cookie['value']}" in hit.cookie:
            return page(hit)
        challenge = pages.script_check().replace("=yes", f"={cookie['value']}")
        return Reply(challenge, 403) if hit.from_browser else DENIED

    site = web({"*": gate})
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1}, access=BRIEF)
    assert out.rungs(site.url(PATHS[2])) == ["http"]
    assert labels(out) == {OK} and "rate_limit" not in findings(out)


@pytest.mark.slow
@ensureDeferred
async def test_an_api_that_limits_with_403_is_waited_for(web, place, browser):
    ban = Ban(Reply("{}", 403), after=2, refusals=3)

    def api(hit):
        return answer if (answer := ban(hit)) is ban.refusal else text(pages.prose(hit.path, 200))

    script = (
        "fetch('/api' + location.pathname).then(async r => document.querySelector('main')"
        ".textContent = r.ok ? await r.text() : 'Request failed with status code ' + r.status)"
    )
    shell = pages.document("App", f"<main id=root></main><script>{script}</script>")
    paths = ["/ropes", "/sails", "/masts"]
    routes = dict.fromkeys(paths, shell) | {f"/api{path}": api for path in paths}
    site = web({"/": pages.article(links=paths)} | routes)
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1})
    assert labels(out) == {OK} and findings(out) == {"rate_limit"}
    assert not any(hit.from_desktop for hit in site.log)


@pytest.mark.slow
@ensureDeferred
async def test_a_directory_that_refuses_plain_clients_still_climbs(web, place, browser):
    def picky(hit):
        return page(hit) if hit.from_desktop else DENIED

    site = web({"/": pages.article(links=[f"/in{path}" for path in PATHS[:3]]), "*": picky})
    out = await place.crawl(site.url())
    assert labels(out) == {OK} and findings(out) == {"own_refusal"}
    assert out.crawler.stats.get_value("access/checks/control") <= 4 and pace_of(out).delay == 0


@pytest.mark.slow
@ensureDeferred
async def test_a_script_check_on_every_page_goes_to_a_browser_unchecked(web, place, browser):
    site = web({"/": pages.article(links=["/a"]), "/a": checked(403)})
    out = await place.crawl(site.url())
    assert out.rungs(site.url("/a")) == ["http", "playwright"] and findings(out) == set()


@pytest.mark.parametrize("access", [{"checks": False}, {"escalation_mode": "static"}])
@ensureDeferred
async def test_no_control_is_sent_where_checks_are_off(web, place, access):
    site = web({"/": pages.article(links=["/a"]), "/a": DENIED})
    out = await place.crawl(site.url(), access=access, backend_policy="http")
    assert site.paths == ["/", "/a"] and out.verdict(site.url("/a")) == FORBIDDEN


@ensureDeferred
async def test_a_url_that_acts_is_never_the_control(web, place):
    seed = "/newsletter/unsubscribe?id=7"
    site = web({seed: pages.article(links=["/a"]), "/a": DENIED})
    await place.crawl(site.url(seed), backend_policy="http")
    assert site.paths == [seed, "/a"]


@pytest.mark.slow
@pytest.mark.parametrize("again", ["resume", "refresh", "fleet"])
@ensureDeferred
async def test_a_later_run_that_starts_in_a_ban_knows_what_worked(web, place, request, again):
    settings, named = {}, {}
    if again == "fleet":
        named["crawl_id"] = "ban"
        settings["OCCAM_FRONTIER_URL"] = request.getfixturevalue("postgres").url
    site = web({"*": page})
    out = await place.crawl(site.url(), settings, max_pages=7 if again == "refresh" else 3, **named)
    site.routes["*"] = Ban(DENIED, after=0)
    if again == "refresh":
        out = await place.refresh(out)
    else:
        out = await place.crawl(site.url(), settings, out=out.path, **named)
    assert labels(out) == {OK} and len(out.lines) == 7 and not had_browser(site)
    assert findings(out) == {"rate_limit"}


@pytest.mark.slow
@ensureDeferred
async def test_a_wall_that_went_up_since_last_night_is_climbed(web, place, browser, monkeypatch):
    site = web({"*": page})
    with monkeypatch.context() as yesterday:
        now = time.time
        yesterday.setattr(time, "time", lambda: now() - 24 * 3600)
        out = await place.crawl(site.url())
    site.routes["*"] = lambda hit: page(hit) if hit.from_browser else DENIED
    out = await place.refresh(out)
    assert labels(out) == {OK} and len(out.lines) == 7
    assert "rate_limit" not in findings(out)


@pytest.mark.slow
@ensureDeferred
async def test_a_warm_reader_waits_out_a_ban(web, place):
    site = web({"*": Ban(DENIED, after=1, refusals=3)})
    playbooks = {"127.0.0.1": {"delay_seconds": 0.05}}
    settings = place.settings({"OCCAM_ALLOW_PRIVATE": "127.0.0.1"}, playbooks)

    async def read_two():
        async with Reader(settings) as reader:
            return [await reader.read(site.url(path)) for path in PATHS[:2]]

    results = await deferToThread(asyncio.run, read_two())
    assert [result.ok for result in results] == [True, True]
    assert not had_browser(site)


SQUID = {"X-Squid-Error": "ERR_ACCESS_DENIED 0", "Via": "1.1 gate (squid/5.7)"}


@pytest.mark.parametrize("covers_robots", [False, True])
@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (SQUID, "network_error/proxy_error"),
        (
            {"Proxy-Status": 'gate; error=http_request_denied; details="a, b"'},
            "network_error/proxy_error",
        ),
        (SQUID | {"Via": "1.1 sites (squid/5.7), 1.1 gate (squid/5.7)"}, FORBIDDEN),
        ({"Proxy-Status": "cdn; error=http_request_denied, gate"}, FORBIDDEN),
    ],
)
@ensureDeferred
async def test_only_the_nearest_proxys_refusal_is_a_proxy_error(
    web, place, headers, expected, covers_robots
):
    site, refusal = web({}), Reply(DENIED.body, 403, headers)
    robots = refusal if covers_robots else text("")
    proxy = web({site.url("/robots.txt"): robots, "*": refusal})
    playbooks = {"127.0.0.1": {"proxy": proxy.origin}}
    limit = {"backend_policy": "http"} if expected == FORBIDDEN else {}
    out = await place.crawl(site.url(), playbooks=playbooks, **limit)
    assert labels(out) == {expected} and set(out.rungs(site.url())) == {"http"}
    recon = out.crawler.spider.crawl.services.hosts.server(site.url()).recon
    assert bool(recon) == (expected == FORBIDDEN)


@ensureDeferred
async def test_a_site_behind_its_own_squid_is_not_the_users_proxy(web, place):
    site = web({"/": Reply(DENIED.body, 403, SQUID)})
    assert labels(await place.crawl(site.url(), backend_policy="http")) == {FORBIDDEN}


@pytest.mark.slow
@ensureDeferred
async def test_a_new_crawl_that_starts_in_a_remembered_ban_does_not_climb(web, place):
    site = web({"*": Ban(DENIED, after=1, refusals=99)})
    await place.crawl(site.url(), access=BRIEF)
    out = await place.crawl(site.url(PATHS[0]), access=BRIEF)
    assert labels(out) == {LIMITED} and findings(out) == {"rate_limit"} and not had_browser(site)


@ensureDeferred
async def test_a_cached_site_that_refuses_every_query_is_not_taken_to_be_limited(web, place):
    home = Reply(pages.article(links=["/list?sort=up", "/a"]), 200, {"Age": "9"})
    other = Reply(pages.distinct("a"), 200, {"Age": "9"})
    site = web({"*": lambda hit: DENIED if "?" in hit.path else {"/": home}.get(hit.path, other)})
    out = await place.crawl(site.url(), backend_policy="http")
    assert labels(out) == {OK, FORBIDDEN} and findings(out) == {"own_refusal"}


@pytest.mark.slow
@ensureDeferred
async def test_a_site_that_refuses_one_path_and_every_query_is_not_given_up(web, place):
    site = web({"*": lambda hit: DENIED if "?" in hit.path or hit.path == PATHS[1] else page(hit)})
    out = await place.crawl(site.url(), access=BRIEF, backend_policy="http")
    assert [out.verdict(site.url(path)) for path in PATHS] == [OK, FORBIDDEN, *[OK] * 4]


@pytest.mark.slow
@pytest.mark.parametrize("on_query", [RESET, DENIED], ids=["dropped", "denied"])
@ensureDeferred
async def test_a_directory_that_takes_no_query_is_not_given_up_on_a_site_that_does(
    web, place, on_query
):
    links = {"/": ["/closed", "/api/a"], "/api/a": ["/api/closed", "/api/b"], "/api/b": ["/api/c"]}

    def serve(hit):
        path, _, query = hit.path.partition("?")
        if path.endswith("closed"):
            return DENIED
        if query and path.startswith("/api/"):
            return on_query
        return pages.distinct(path, links=links.get(path, ()))

    site = web({"*": serve})
    out = await place.crawl(
        site.url(), {"OCCAM_MAX_IN_FLIGHT": 1}, access=BRIEF, backend_policy="http"
    )
    assert [out.verdict(site.url(f"/api/{name}")) for name in "abc"] == [OK] * 3
    assert out.verdict(site.url("/closed")) == FORBIDDEN
