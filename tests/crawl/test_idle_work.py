"""Whole crawls that must not do or wait more than they need to."""

import gc
from collections import Counter

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet.base import DelayedCall

from occam_crawler.crawl import templating
from occam_crawler.fetch.download import http
from occam_crawler.markdown.templates.from_outlines import learn_template
from occam_crawler.store.frontier import Frontier
from tests.support import pages
from tests.support.web import RESET, Reply, in_turn


@ensureDeferred
async def test_a_refresh_does_not_analyse_the_same_bytes_again(web, place):
    names = "/same", "/edited", "/header"
    site = web({"/": pages.distinct("Home", links=names), **{n: pages.distinct(n) for n in names}})
    out = await place.crawl(site.url())
    before = out.markdown(site.url("/same"))
    site.routes["/edited"] = pages.distinct("/edited", "The quay is closed.")
    site.routes["/header"] = Reply(site.routes["/header"], headers={"X-Robots-Tag": "noai"})

    def skipped(out):
        verdicts = {name: out.line(site.url(name))["final_access_outcome"] for name in names}
        return [name for name in names if verdicts[name]["signals"] == ["body:unchanged"]]

    out = await place.refresh(out)
    assert skipped(out) == ["/same"] and out.markdown(site.url("/same")) == before
    assert out.line(site.url("/same"))["change"] == "unchanged"
    assert out.line(site.url("/edited"))["change"] == "changed"
    assert "noai" in out.line(site.url("/header"))["usage"]["directives"]
    assert skipped(await place.refresh(out, full="1")) == []


@pytest.mark.parametrize(
    ("failure", "least", "most"), [(Reply("", 503), 0.05, 0.4), (RESET, 0, 0)], ids=["503", "reset"]
)
@ensureDeferred
async def test_a_host_whose_retries_succeed_is_slowed_little(web, place, failure, least, most):
    names = [f"/{n}" for n in range(5)]
    site = web({name: in_turn(failure, pages.distinct(name)) for name in names})
    out = await place.crawl(map(site.url, names))
    assert len(out.captured()) == 5
    assert len(site.hits()) == 10
    assert least <= out.crawler.spider.crawl.services.hosts.pace("127.0.0.1").delay <= most


@ensureDeferred
async def test_the_links_of_a_menu_are_stored_once(web, place, monkeypatch):
    names, offered = [f"/{n}" for n in range(6)], Counter()
    menu = ["/", *names, "http://elsewhere.test/"]
    site = web({name: pages.distinct(name, links=menu) for name in ("/", *names)})
    commit = Frontier.commit

    def counting(frontier, units):
        offered.update(link.url for unit in units for link in unit.links)
        offered.update(url for unit in units for _, url, _ in unit.filtered)
        return commit(frontier, units)

    monkeypatch.setattr(Frontier, "commit", counting)
    out = await place.crawl(site.url())
    assert len(out.captured()) == 7
    assert {offered[url] for url in (*map(site.url, names), "http://elsewhere.test/")} == {1}


@pytest.mark.slow
@ensureDeferred
async def test_a_template_is_learnt_again_only_if_a_page_has_changed(web, place, monkeypatch):
    names, learnt = [f"/{n}" for n in range(4)], []
    site = web({"/": pages.distinct("Home", links=names), **{n: pages.distinct(n) for n in names}})
    out = await place.refresh(await place.crawl(site.url()))
    monkeypatch.setattr(
        templating,
        "learn_template",
        lambda pages: learnt.append(len(pages)) or learn_template(pages),
    )
    out = await place.refresh(out)
    assert learnt == []
    site.routes["/1"] = pages.distinct("/1", "The quay is closed.")
    await place.refresh(out)
    assert learnt == [5]


def _cancelled_timers():
    return sum(type(each) is DelayedCall and each.cancelled for each in gc.get_objects())


@pytest.mark.slow
@ensureDeferred
async def test_the_timers_of_finished_downloads_are_not_kept(web, place, monkeypatch):
    monkeypatch.setattr(http, "_DOWNLOADS_PER_SWEEP", 10)
    names, held = [f"/{n}" for n in range(150)], []

    def last(hit):
        held.append(_cancelled_timers())
        return pages.distinct("Last")

    routes = {name: pages.distinct(name) for name in names}
    site = web({"/": pages.distinct("Home", links=[*names, "/last"]), "/last": last, **routes})
    before = _cancelled_timers()
    await place.crawl(site.url())
    assert held[0] - before < len(names)
