"""Whole crawls: the address guard. Every address here is a server of the test's own."""

import socket
from base64 import b64encode

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.web import Reply, redirect, text

REFUSED = "unknown_failure/address_refused"
LENIENT = {"DOWNLOAD_VERIFY_CERTIFICATES": False}


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["http", "browser"])
@pytest.mark.parametrize("secure", [False, True])
@ensureDeferred
async def test_no_redirect_or_sitemap_reaches_a_private_address(
    web, place, names, tls, browser, policy, secure
):
    inner = web({"*": pages.article()}, "127.0.0.2", tls=tls("127.0.0.2") if secure else None)
    names["public.test"] = "127.0.0.2"
    by_name = inner.url().replace("127.0.0.2", "public.test")
    by_number = inner.url().replace("127.0.0.2", "0x7f000002")
    targets = {"/address": inner.url(), "/name": by_name, "/number": by_number}
    site = web({path: redirect(url) for path, url in targets.items()} | {"/": pages.article()})
    site.routes["/robots.txt"] = text(f"Sitemap: {inner.url('/sitemap.xml')}")
    tricky = web({"/robots.txt": redirect(inner.url("/robots.txt"))}, "127.0.0.3")
    refused = [*map(site.url, targets), by_name, tricky.url()]

    out = await place.crawl([site.url(), *refused], LENIENT, backend_policy=policy)
    assert [out.verdict(url) for url in refused] == [REFUSED] * 5
    assert "OCCAM_ALLOW_PRIVATE" in out.line(by_name)["attempts"][0]["capture_error"]
    out = await place.crawl(refused[:4], LENIENT | {"ROBOTSTXT_OBEY": False}, backend_policy=policy)
    assert [out.verdict(url) for url in refused[:4]] == [REFUSED] * 4
    assert inner.connections == 0

    for allowed in ("public.test", "127.0.0.0/30"):
        out = await place.crawl(
            by_name, LENIENT | {"OCCAM_ALLOW_PRIVATE": allowed}, backend_policy=policy
        )
        assert out.captured() == {by_name}


@pytest.mark.slow
@pytest.mark.parametrize("rung", ["playwright", "stealth"])
@ensureDeferred
async def test_nothing_that_a_page_loads_reaches_a_private_address(web, place, browser, rung):
    inner = web({"*": ""}, "127.0.0.2")
    url = inner.url()
    datagrams = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    datagrams.bind(("127.0.0.2", 0))
    datagrams.setblocking(False)
    doors = f"""
        <script src={url}></script><link rel=stylesheet href={url}><link rel=preconnect href={url}>
        <iframe src={url}></iframe><img src={url}><script src=/hop></script>
        <script>
        fetch('{url}', {{mode: 'no-cors'}}); navigator.sendBeacon('{url}'); open('{url}');
        new WebSocket('{url.replace("http", "ws")}');
        new Worker('/worker.js'); new SharedWorker('/worker.js');
        const peer = new RTCPeerConnection(
            {{iceServers: [{{urls: 'stun:127.0.0.2:{datagrams.getsockname()[1]}'}}]}});
        peer.createDataChannel('x'); peer.setLocalDescription();
        setTimeout(() => document.body.append('All were tried.'), 250);
        </script></main>"""
    worker = text(f"fetch('{url}', {{mode: 'no-cors'}}).finally(() => close())", "text/javascript")
    site = web(
        {
            "/": pages.article().replace("</main>", doors),
            "/hop": redirect(url),
            "/worker.js": worker,
        }
    )
    out = await place.crawl(site.url(), access={"preferred_start_strategy": rung})

    assert (
        "All were tried."
        in (out.path / out.line(site.url())["html_path"]).read_text().rpartition("</script>")[2]
    )
    assert inner.connections == 0
    with datagrams, pytest.raises(BlockingIOError):
        datagrams.recv(100)


@ensureDeferred
async def test_the_address_that_was_checked_is_the_one_dialled(web, place, names, monkeypatch):
    site = web({"*": pages.article()}, name="shifty.test")
    answers = iter(["127.0.0.1"])
    look_up = type(names).getHostByName

    def shifting(self, name, timeout=()):
        self[name] = next(answers, "127.0.0.2")
        return look_up(self, name)

    monkeypatch.setattr(type(names), "getHostByName", shifting)
    out = await place.crawl(
        site.url(), {"OCCAM_ALLOW_PRIVATE": "127.0.0.1", "ROBOTSTXT_OBEY": False}
    )
    assert out.captured() == {site.url()}


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["http", "browser"])
@ensureDeferred
async def test_a_users_own_proxy_is_used_on_every_rung(
    web, place, names, browser, monkeypatch, policy
):
    inner = web({"*": pages.article()}, "127.0.0.3")
    routes = {
        "http://far.test/": pages.article(),
        "http://far.test/inward": redirect(inner.url()),
        "http://far.test/robots.txt": text(""),
        "http://far.test/sitemap.xml": text(""),
    }
    proxy = web(routes, "127.0.0.2")
    monkeypatch.setenv("http_proxy", proxy.origin)
    out = await place.crawl(["http://far.test/", "http://far.test/inward"], backend_policy=policy)
    assert out.captured() == {"http://far.test/"}
    assert out.verdict("http://far.test/inward") == REFUSED
    assert set(proxy.paths) == set(routes)


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["http", "browser"])
@ensureDeferred
async def test_a_proxys_credentials_are_sent_on_every_rung(
    web, place, browser, monkeypatch, policy
):
    def for_members(hit):
        if hit.headers["Proxy-Authorization"] == f"Basic {b64encode(b'ada:s3cret').decode()}":
            return pages.article()
        return Reply("", 407, {"Proxy-Authenticate": "Basic realm=proxy"})

    proxy = web({"*": for_members}, "127.0.0.2")
    monkeypatch.setenv("http_proxy", proxy.origin.replace("//", "//ada:s3cret@"))
    out = await place.crawl("http://far.test/", backend_policy=policy)
    assert out.captured() == {"http://far.test/"}
    assert "s3cret" not in str(out.lines)


@ensureDeferred
async def test_a_private_seed_opens_its_own_port_alone(web, place):
    database = web({"*": pages.article()})
    site = web(
        {"/": pages.article(links=[database.url(), "/hop"]), "/hop": redirect(database.url("/a"))}
    )
    out = await place.crawl(site.url())
    assert database.connections == 0
    assert (
        out.verdict(database.url())
        == out.verdict(site.url("/hop"))
        == "unknown_failure/address_refused"
    )
