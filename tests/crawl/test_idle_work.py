"""Whole crawls that must not do or wait more than they need to."""

from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.web import Reply, in_turn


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


@ensureDeferred
async def test_a_host_whose_retries_succeed_is_slowed_only_a_little(web, place):
    names = [f"/{n}" for n in range(5)]
    site = web({name: in_turn(Reply("", 503), pages.distinct(name)) for name in names})
    out = await place.crawl(map(site.url, names))
    assert len(out.captured()) == 5
    assert 0 < out.crawler.spider.crawl.parts.hosts.pace("127.0.0.1").delay <= 0.4
