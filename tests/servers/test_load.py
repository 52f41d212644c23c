"""The servers under load: clients that leave, slow pages and patterns, health and metrics."""

import os
import signal
from contextlib import ExitStack, suppress
from threading import Event

import psutil
import pytest

from occam_crawler.servers.firecrawl.reads import MAX_READS
from occam_crawler.verdict.outcomes import Outcome
from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.serving import ROUTES, serving
from tests.support.system import descendants, require_browser, wait_until

pytestmark = [pytest.mark.server, pytest.mark.slow]

TOKEN = "a-token-for-the-tests"
# Nothing ends by a timeout, so whatever a test sees end was cancelled.
SETTINGS = "-sOCCAM_FETCH_TIMEOUT=600", "-sOCCAM_WORKERS=2", "-sOCCAM_ALLOW_PRIVATE=127.0.0.0/8"
PATIENT = {"timeout": 300_000}
SLOW_PATTERN = r"(a+)+$"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Workplace(tmp_path_factory.mktemp("serve")), *SETTINGS) as server:
        yield server


@pytest.fixture(scope="module")
def mcp(tmp_path_factory):
    place = Workplace(tmp_path_factory.mktemp("mcp"))
    with serving(place, "--http", *SETTINGS, command="mcp", OCCAM_MCP_TOKEN=TOKEN) as server:
        server.headers["Authorization"] = f"Bearer {TOKEN}"
        yield server


@pytest.fixture
def hang():
    released = Event()
    yield lambda hit: released.wait(200) and pages.article()
    released.set()


def connections_to(site, server):
    found = []
    for pid in descendants(server.process.pid):
        with suppress(psutil.Error):
            found += psutil.Process(pid).net_connections()
    return [each for each in found if each.raddr == (site.host, site.port)]


def under_way(server):
    return server.metric("occam_reads_in_progress")


def wait_for_reads(server, count):
    wait_until(lambda: under_way(server) == count)


def processes(server, module):
    return {pid for pid, line in descendants(server.process.pid).items() if module in line}


@pytest.mark.parametrize("hanging", ["*", "/robots.txt"])
def test_clients_that_leave_free_their_places_and_the_sites_connections(server, web, hang, hanging):
    site, other = web({hanging: hang}, "127.0.0.2"), web(ROUTES)
    left = server.metric("occam_http_requests_total", route="/v2/scrape", status="499")
    with ExitStack() as clients:
        for n in range(MAX_READS):
            body = {"url": site.url(f"/{n}"), **PATIENT}
            clients.enter_context(server.abandonable("/v2/scrape", body))
        wait_for_reads(server, MAX_READS)
        wait_until(lambda: site.active)
        assert connections_to(site, server)
        server.refusal(429, "scrape", url=other.url("/docs/a"))
    wait_for_reads(server, 0)
    wait_until(lambda: not connections_to(site, server))
    server.good("scrape", url=other.url("/docs/a"))
    now = server.metric("occam_http_requests_total", route="/v2/scrape", status="499")
    assert now - left == MAX_READS


@pytest.mark.parametrize("hanging", ["*", "/robots.txt"])
def test_a_hanging_host_takes_no_places_from_others(server, web, hang, hanging):
    """Some clients stay, and reads that time out behind them must leave the downloader."""
    site, other = web({hanging: hang}, "127.0.0.3"), web(ROUTES)
    with ExitStack() as clients:
        for n in range(4):
            body = {"url": site.url(f"/{n}"), **PATIENT}
            clients.enter_context(server.abandonable("/v2/scrape", body))
        wait_until(lambda: site.active == (4 if hanging == "*" else 1))
        for n in range(70):
            server.refusal(408, "scrape", url=site.url(f"/late/{n}"), timeout=15)
        server.good("scrape", url=other.url("/docs/a"))
        assert under_way(server) == 4 and connections_to(site, server)
    wait_for_reads(server, 0)


def test_many_hanging_hosts_leave_a_download_for_the_last_read(server, web, hang):
    sites = [web({"*": hang}, f"127.0.1.{n + 1}") for n in range(MAX_READS // 8)]
    urls = [site.url(f"/{n}") for site in sites for n in range(8)][1:]
    with ExitStack() as clients:
        for url in urls:
            clients.enter_context(server.abandonable("/v2/scrape", {"url": url, **PATIENT}))
        wait_until(lambda: sum(site.active for site in sites) == len(urls))
        server.good("scrape", url=web(ROUTES).url("/docs/a"))
        assert under_way(server) == len(urls)
    wait_for_reads(server, 0)


def test_a_map_is_cancelled_too(server, web, hang):
    site = web({"*": hang}, "127.0.0.4")
    with server.abandonable("/v2/map", {"url": site.url(), **PATIENT}):
        wait_until(lambda: site.active)
    wait_for_reads(server, 0)
    wait_until(lambda: not connections_to(site, server))


def test_cancelling_a_job_ends_a_process_that_is_inside_a_slow_pattern(server, web):
    site = web({"/": pages.distinct("Home", links=["/" + "a" * 60 + "b"])})
    before = processes(server, "scrapy_process")
    job = server.good("crawl", url=site.url(), includePaths=["/" + SLOW_PATTERN], sitemap="skip")
    wait_until(lambda: site.hits("/"))
    assert server.metric("occam_jobs", state="running") == 1
    server.good("scrape", url=site.url())
    assert server.delete(f"/v2/crawl/{job['id']}").status_code == 200
    wait_until(lambda: processes(server, "scrapy_process") <= before)
    assert server.metric("occam_jobs", state="running") == 0


def mcp_session(mcp):
    """Begin a session, and return the headers of its requests."""
    headers = {"Accept": "application/json, text/event-stream", "Authorization": f"Bearer {TOKEN}"}
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    message = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}
    answer = mcp.post("/mcp", json=message, headers=headers)
    headers["Mcp-Session-Id"] = answer.headers["Mcp-Session-Id"]
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert mcp.post("/mcp", json=ready, headers=headers).is_success
    return headers


def mcp_read(**arguments):
    call = {"name": "read", "arguments": arguments}
    return {"jsonrpc": "2.0", "id": arguments["url"], "method": "tools/call", "params": call}


def test_slow_patterns_delay_no_other_read_and_stop_when_their_clients_leave(mcp, web):
    slow = web({**ROUTES, "*": pages.noted("Slow", f"<b class=code>{'a' * 60}b</b>")})
    schema = {"fields": {"code": {"css": ".code", "pattern": SLOW_PATTERN}}}
    headers = mcp_session(mcp)

    def spinning():
        workers = map(psutil.Process, processes(mcp, "worker_process"))
        with suppress(psutil.Error):
            return {each.pid for each in workers if each.cpu_times().user > 1.5}
        return set()

    with ExitStack() as clients:
        for n in range(12):
            call = mcp_read(url=slow.url(f"/{n}"), extract=schema)
            clients.enter_context(mcp.abandonable("/mcp", call, headers))
        wait_for_reads(mcp, 12)
        held = wait_until(spinning)
        answer = mcp.post("/mcp", json=mcp_read(url=slow.url("/docs/a")), headers=headers)
        assert "Caf" in answer.text and under_way(mcp) == 12
    wait_for_reads(mcp, 0)
    wait_until(lambda: not held & processes(mcp, "worker_process"))
    assert mcp.metric("occam_http_requests_total", route="/mcp", status="200")


def test_health_is_open_to_anyone_and_metrics_are_not(mcp, server):
    stranger = {"Authorization": "", "Host": "10.1.2.3:80", "X-Forwarded-For": "10.0.0.1"}
    for each, refusal in ((mcp, 401), (server, 403)):
        wait_until(lambda each=each: each.get("/health").is_success)
        answer = each.get("/health", headers=stranger)
        assert answer.json() == {"status": "ok", "reader": "up"}
        assert each.get("/metrics", headers=stranger).status_code == refusal
        assert each.post("/health", headers=stranger).status_code == refusal
        assert each.get("/metrics").headers["Content-Type"].startswith("text/plain; version=0.0.4")
    assert mcp.metric("occam_http_requests_total", status="401") == 2


def test_metrics_count_outcomes_and_routes_and_name_no_url_or_job(server, web):
    site = web(ROUTES)

    def counts():
        return (
            server.metric("occam_outcomes_total", outcome=Outcome.SUCCESS),
            server.metric("occam_rungs_total", rung="http"),
            server.metric("occam_http_requests_total", route="/v2/scrape", status="200"),
            server.metric("occam_http_request_duration_seconds_count", route="/v2/scrape"),
            server.metric("occam_http_requests_total", route="/v2/crawl/{id}", status="404"),
            server.metric("occam_http_requests_total", route="other", status="404"),
        )

    before = counts()
    server.good("scrape", url=site.url("/docs/a"))
    server.get("/v2/crawl/planted")
    server.get("/planted")
    assert counts() == tuple(each + 1 for each in before)
    text = server.get("/metrics").text
    assert "planted" not in text and "127.0.0." not in text


def test_health_tells_of_a_reading_process_that_has_stopped_and_replaces_a_dead_one(server):
    (reader,) = processes(server, "scrapy_process")
    os.kill(reader, signal.SIGSTOP)
    try:
        answer = server.get("/health")
    finally:
        os.kill(reader, signal.SIGKILL)
    assert (answer.status_code, answer.json()["reader"]) == (503, "down")
    wait_until(lambda: server.get("/health").is_success)
    assert server.metric("occam_reader_up") == 1


@pytest.mark.browser
def test_tabs_that_wait_on_many_hosts_leave_the_browser_to_others(server, web):
    require_browser()
    sites = [web({"/": pages.article()}, f"127.0.2.{n + 1}") for n in range(4)]
    waits = [{"type": "wait", "milliseconds": 30_000}] * 9
    with ExitStack() as clients:
        for site in sites:
            body = {"url": site.url(), "actions": waits, **PATIENT}
            clients.enter_context(server.abandonable("/v2/scrape", body))
        wait_until(lambda: all(site.hits("/") for site in sites))
        page = server.good("scrape", url=web(ROUTES).url("/docs/a"), waitFor=1)["data"]
        assert page["metadata"]["backend"] == "playwright" and under_way(server) == 4
    wait_for_reads(server, 0)


@pytest.mark.browser
def test_a_hanging_host_leaves_the_browser_to_others(server, web, hang):
    require_browser()
    site, other = web({"*": hang}, "127.0.0.5"), web(ROUTES)
    with ExitStack() as clients:
        for n in range(6):
            body = {"url": site.url(f"/{n}"), "formats": ["screenshot"], **PATIENT}
            clients.enter_context(server.abandonable("/v2/scrape", body))
        wait_until(lambda: site.active == 4)
        page = server.good("scrape", url=other.url("/docs/a"), formats=["screenshot"])["data"]
        assert page["screenshot"] and under_way(server) == 6
        # Chromium may also have opened some in advance, which carry no request.
        unused = len(connections_to(site, server)) - 4
    wait_until(lambda: len(connections_to(site, server)) <= unused)
