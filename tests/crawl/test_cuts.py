"""Whatever a limit or a failure leaves out is said, in the summary and in the report."""

import gzip
import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.urls.sitemaps import read_sitemap
from tests.support import pages
from tests.support.web import Reply, text


def urlset(site, *paths, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{site.url(path)}</loc></{entry}>" for path in paths)
    return f'<?xml version="1.0" encoding="UTF-8"?><{root}>{entries}</{root}>'.encode()


def cuts(out, site):
    return {cut["kind"]: cut for cut in out.site(site.host)["cuts"]}


@pytest.mark.slow
@ensureDeferred
async def test_a_sitemap_is_read_however_it_is_served_or_else_is_named(web, place):
    site = web({"*": lambda hit: pages.distinct(hit.path)})
    zipped = urlset(site, "/first-member", "/second-member")
    half = zipped.index(b"</url>")
    children = {
        "/members.gz": text(gzip.compress(zipped[:half]) + gzip.compress(zipped[half:])),
        "/bom": Reply(b"\xef\xbb\xbf" + urlset(site, "/after-bom")),
        "/utf16": Reply(urlset(site, "/wide").decode().replace("-8", "-16").encode("utf-16")),
        "/comment": Reply(b"<!-- Cached -->\n" + urlset(site, "/after-comment")),
        "/list": Reply(f"# Pages\r\n{site.url('/listed')}\r\n"),
        "/empty": Reply(urlset(site)),
        "/broken": Reply("Sorry", 500),
        "/forbidden": Reply(pages.FORBIDDEN, 403),
        "/a-page": pages.distinct("home"),
        "/cut": text(urlset(site, "/before-cut", "/after-cut")[:-60], "text/xml"),
    }
    index = urlset(site, *children, root="sitemapindex", entry="sitemap")
    site.routes |= children | {"/sitemap.xml": text(index, "text/xml")}
    out = await place.crawl(site.url(), backend_policy="http")
    listed = "first-member second-member after-bom wide after-comment listed before-cut"
    assert {site.url(f"/{name}") for name in listed.split()} <= out.captured()
    assert cuts(out, site)["sitemap_unread"]["count"] == 4

    for path in ("/forbidden", "/a-page", "/cut"):
        site.routes[path] = children["/empty"]
    (cut,) = cuts(await place.refresh(out), site).values()
    assert (
        f"1 sitemap could not be read whole: {site.url('/broken')} (status 500)" in cut["message"]
    )


@ensureDeferred
async def test_a_site_without_a_sitemap_lacks_nothing(web, place):
    site = web({"/": pages.article(), "/sitemap.xml": pages.article()})
    assert cuts(await place.crawl(site.url()), site) == {}


def test_a_damaged_gzip_file_gives_what_it_can_and_says_so():
    listed = "".join(f"http://a.test/{n}\n" for n in range(5000)).encode()
    sitemap = read_sitemap(gzip.compress(listed)[:-2000])
    assert len(sitemap.pages) > 1000 and "damaged" in sitemap.problem


@pytest.mark.slow
def test_what_max_pages_left_out_is_in_the_summary_and_in_both_reports(web, place):
    home = pages.distinct("home", links=[f"/{n}" for n in range(351)])
    site = web({"/": home, "*": lambda hit: pages.distinct(hit.path)})
    command, out = place.crawl_command(site.url(), max_pages=12)
    said = "The max_pages limit left out 340 URLs. Run again with the same out and a higher"
    assert said in place.scrapy(*command).stdout
    assert said in place.scrapy("report", out.path).stdout
    page = (out.path / "report.html").read_text()
    assert said in page and "Another 340 URLs were found and not fetched" in page
    report = json.loads((out.path / "report.json").read_text())
    assert (
        report["cut_counts"] == place.json("report", out.path)["cut_counts"] == {"max_pages": 340}
    )
