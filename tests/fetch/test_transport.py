"""Whole crawls: certificates, delays, the HTTP cache and meta refreshes."""

import time
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.fetch.download.address_guard import AddressGuard
from tests.support import pages
from tests.support.crawling import OK
from tests.support.web import Reply, in_turn


@ensureDeferred
async def test_a_bad_certificate_is_a_network_error_unless_a_playbook_allows_it(web, place, tls):
    routes = {"/": pages.article()}
    unknown = web(routes, "127.0.0.1", tls=tls("127.0.0.1", trusted=False))
    wrong_name = web(routes, "127.0.0.2", tls=tls("other.test"))
    allowed = web(routes, "127.0.0.3", tls=tls("127.0.0.3", trusted=False))
    playbooks = {"127.0.0.3": {"settings": {"DOWNLOAD_VERIFY_CERTIFICATES": False}}}
    out = await place.crawl([unknown.url(), wrong_name.url(), allowed.url()], playbooks=playbooks)

    for site in (unknown, wrong_name):
        assert out.verdict(site.url()) == "network_error/bad_certificate"
        assert out.rungs(site.url()) == ["http", "http"]
        assert site.log == []
    assert out.captured() == {allowed.url()}


@ensureDeferred
async def test_one_hosts_good_certificate_is_no_good_for_the_next(web, place, tls):
    certificate = tls("127.0.0.1")
    borrower = web({"/": pages.article()}, "127.0.0.2", tls=certificate)
    second = web({"/": pages.article(links=[borrower.url()])}, "127.0.0.3", tls=tls("127.0.0.3"))
    owner = web({"/": pages.article(links=[second.url()])}, tls=certificate)
    config = {"allowed_domains": {f"127.0.0.{n}": {} for n in (1, 2, 3)}}
    out = await place.crawl(owner.url(), {"OCCAM_ALLOW_PRIVATE": "127.0.0.0/24"}, config=config)
    assert out.captured() == {owner.url(), second.url()}
    assert out.verdict(borrower.url()) == "network_error/bad_certificate"


@pytest.mark.slow
@pytest.mark.parametrize("concurrency", [1, 4])
@ensureDeferred
async def test_a_stall_before_one_request_does_not_shorten_the_gap_to_the_next(
    web, place, monkeypatch, concurrency
):
    resolve, stalls = AddressGuard.resolve, [0, 0, 0.5, 0, 0]
    monkeypatch.setattr(
        AddressGuard, "resolve", lambda *given: time.sleep(stalls.pop(0)) or resolve(*given)
    )
    closing = {"Connection": "close"}
    site = web({"/robots.txt": Reply("", 404, closing), "*": Reply(pages.article(), 200, closing)})
    pace = {"DOWNLOAD_DELAY": 0.3, "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency}
    await place.crawl([site.url(f"/{n}") for n in range(4)], None, {site.host: {"settings": pace}})
    assert stalls == [] and min(b.at - a.at for a, b in pairwise(site.log)) > 0.2


@ensureDeferred
async def test_a_wall_is_never_served_from_the_cache(web, place):
    site = web({"/": in_turn(pages.SOFT_BLOCK, pages.article())})
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(place.path / "cache")}
    outs = [await place.crawl(site.url(), cache, backend_policy="http") for _ in range(3)]
    assert [out.verdict(site.url()) for out in outs] == ["soft_block/refusal", OK, OK]
    assert site.paths == ["/", "/"]


@ensureDeferred
async def test_with_the_cache_on_a_block_and_then_content_take_two_requests(web, place, browser):
    site = web({"/": in_turn(pages.SOFT_BLOCK, pages.article())})
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(place.path / "cache")}
    out = await place.crawl(site.url(), cache)
    assert (out.verdict(site.url()), site.paths) == (OK, ["/", "/"])


@ensureDeferred
async def test_a_meta_refresh_is_followed_only_from_a_signpost(web, place):
    def refresh(to):
        return f'<meta http-equiv="refresh" content="0; url={to}">'

    site = web(
        {
            "/old": pages.document("Moved", "Redirecting...", refresh("/new")),
            "/new": pages.article("New"),
            "/wall": Reply(pages.CAPTCHA.replace("</head>", refresh("/trap") + "</head>"), 403),
            "/live": pages.article("Live", head=refresh("/trap")),
        }
    )
    out = await place.crawl(
        [site.url(p) for p in ("/old", "/wall", "/live")], backend_policy="http"
    )
    assert out.line(site.url("/old"))["final_url"] == site.url("/new")
    assert out.captured() == {site.url("/old"), site.url("/live")}
    assert "/trap" not in site.paths
