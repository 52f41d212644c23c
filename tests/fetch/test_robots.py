"""Whose rules in robots.txt count, and what happens while it cannot be read."""

import time

import pytest
from pytest_twisted import ensureDeferred

import occam_crawler
from tests.support import pages
from tests.support.crawling import OK
from tests.support.web import Reply, in_turn, text

RULES = text(
    "User-agent: mybot\nDisallow: /a\n\nUser-agent: occam_crawler\nDisallow: /b\n\n"
    "User-agent: my\nDisallow: /c\n\nUser-agent: *\nDisallow: /d\n"
)


@pytest.mark.parametrize(
    "agent", ["mybot", "Mozilla/5.0 (compatible; MyBot/2.1; +https://my.test)"]
)
@ensureDeferred
async def test_the_groups_for_a_users_agent_and_for_ours_are_both_obeyed(web, place, agent):
    site = web({"/robots.txt": RULES, "*": pages.article(links=["/a", "/b", "/c", "/d"])})
    await place.crawl(site.url(), {"USER_AGENT": agent})
    assert sorted(site.paths) == ["/", "/c", "/d"]


@pytest.mark.parametrize(
    "reply", [Reply("Slow down", 429), Reply(pages.CAPTCHA, 503), Reply(pages.CAPTCHA, 429)]
)
@ensureDeferred
async def test_nothing_is_fetched_while_it_says_to_try_later(web, place, reply):
    site = web({"/robots.txt": reply, "/": pages.article()})
    out = await place.crawl(site.url(), playbooks={site.host: {"delay_seconds": 0.05}})
    assert site.hits() == [] and out.verdict(site.url()) == "robots_denied/robots_unavailable"


@ensureDeferred
async def test_its_retry_after_is_waited_out(web, place):
    limited = Reply("", 429, {"Retry-After": "1"})
    site = web({"/robots.txt": in_turn(limited, RULES), "/": pages.article()})
    out = await place.crawl(site.url())
    first, second = site.hits("/robots.txt")
    assert out.verdict(site.url()) == OK and second.at - first.at >= 0.95


@pytest.mark.slow
def test_a_reader_gives_the_true_cause_and_tries_again_soon(web, place):
    site = web({"/robots.txt": Reply("", 503), "*": lambda hit: pages.distinct(hit.path)})
    settings = place.settings(
        {"OCCAM_ALLOW_PRIVATE": site.host}, {site.host: {"delay_seconds": 0.1}}
    )
    failure = occam_crawler.read(site.url(), settings=settings).failure
    assert failure.code == "robots_unavailable" and "status 503" in failure.message
    assert "does not allow" not in failure.message
    site.routes["/robots.txt"] = RULES
    time.sleep(0.5)
    path = f"/item?sid={'ab12' * 8}&utm_source=x"
    assert occam_crawler.read(site.url(path), settings=settings).ok and site.paths == [path]
