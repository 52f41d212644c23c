"""Whole crawls through a playbook's proxy, with certificates checked."""

import logging
from contextlib import closing

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.proxy import Proxy
from tests.support.web import redirect, text

PASSWORD = "s3cret@/word"


@pytest.fixture
def proxy():
    with closing(Proxy("ada", PASSWORD)) as running:
        yield running


@pytest.mark.slow
@ensureDeferred
async def test_each_host_goes_by_its_own_playbook_on_every_rung(
    web, place, tls, trusting_browser, proxy, caplog
):
    caplog.set_level(logging.DEBUG)
    direct = web({"*": pages.article("Direct")}, "127.0.0.2", tls=tls("127.0.0.2"))
    routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /no"),
        "/": pages.article(links=["/app/", "/no"]),
        "/app/": pages.shell(),
        "/away": redirect(direct.url("/landed")),
    }
    far = web(routes, tls=tls("far.test"), name="far.test")
    forged = web(routes, tls=tls("forged.test", trusted=False), name="forged.test")
    playbooks = {"test": {"proxy": f"http://ada:{PASSWORD}@{proxy.address}"}}
    out = await place.crawl(
        [far.url(), far.url("/away"), forged.url(), direct.url()], None, playbooks
    )

    assert out.captured() == {far.url(), far.url("/app/"), far.url("/away"), direct.url()}
    assert out.rungs(far.url("/app/")) == ["http", "playwright"]
    assert out.verdict(forged.url()) == "network_error/bad_certificate"
    assert set(proxy.hosts) == {"far.test", "forged.test"} and "/no" not in far.paths
    assert not [hit for hit in far.log + direct.log if "Proxy-Authorization" in hit.headers]
    assert "s3cret" not in caplog.text
    assert not [path for path in out.files(".") if b"s3cret" in path.read_bytes()]

    unruled = {"ROBOTSTXT_OBEY": False}
    out = await place.crawl(forged.url(), unruled, playbooks, backend_policy="browser")
    assert out.verdict(forged.url()) == "network_error/bad_certificate" and forged.log == []


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["http", "browser"])
@ensureDeferred
async def test_a_wrong_password_is_a_proxy_error(web, place, tls, browser, proxy, policy):
    plain = web({"/": pages.article()}, name="a.test")
    secure = web({"/": pages.article()}, tls=tls("b.test"), name="b.test")
    playbooks = {"test": {"proxy": f"ada:wrong@{proxy.address}"}}
    for obeys in (True, False):
        out = await place.crawl(
            [plain.url(), secure.url()],
            {"ROBOTSTXT_OBEY": obeys},
            playbooks,
            backend_policy=policy,
            access_max_attempts=1,
        )
        assert {out.verdict(site.url()) for site in (plain, secure)} == {
            "network_error/proxy_error"
        }
    assert "password" in place.json("monkey", "next")["next_step"]


@ensureDeferred
async def test_a_playbook_can_go_without_the_environments_proxy(web, place, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{proxy.address}")
    site = web({"/": pages.article()})
    out = await place.crawl(site.url(), None, {site.host: {"proxy": "none"}})
    assert out.captured() == {site.url()}


@pytest.mark.slow
@pytest.mark.parametrize("line", ["proxy: socks5://ada:s3cret@b:1", "proxy:http://ada:s3cret@b:1"])
def test_a_proxy_that_cannot_be_used_is_refused_without_its_password(place, line):
    playbooks = place.write("mistyped.yaml", f"a.test:\n  {line}\n")
    read = "read", "http://127.0.0.1:1/", f"-sOCCAM_PLAYBOOKS={playbooks}"
    error = place.scrapy(*read, status=2).stderr
    assert "a.test" in error and "expected" in error and "s3cret" not in error
