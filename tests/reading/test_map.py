"""`scrapy map`."""

import gzip
import json

import pytest

from tests.support import pages
from tests.support.web import Reply, free_port, text


def sitemap(urls, outer="urlset", inner="url"):
    entries = "".join(f"<{inner}><loc>{url}</loc></{inner}>" for url in urls)
    return text(gzip.compress(f"<{outer}>{entries}</{outer}>".encode()), "application/gzip")


@pytest.mark.slow
def test_nested_sitemaps_are_listed_with_few_pages_fetched(web, place):
    private = web({"*": sitemap([])}, "127.0.0.2")
    site = web({"*": pages.article("Home", ["/linked", "/hidden/a", "http://other.test/"])})
    parts = [f"/part{n}.xml.gz" for n in range(10)]
    for part in parts:
        site.routes[part] = sitemap(site.url(f"/{part[:6]}/{n}"[1:]) for n in range(5000))
    inner = [*map(site.url, parts), site.url("/outer.xml.gz"), private.url("/map.xml")]
    site.routes |= {
        "/robots.txt": text(
            f"User-agent: *\nDisallow: /hidden\nSitemap: {site.url('/outer.xml.gz')}"
        ),
        "/outer.xml.gz": sitemap([site.url("/inner.xml.gz")], "sitemapindex", "sitemap"),
        "/inner.xml.gz": sitemap(inner, "sitemapindex", "sitemap"),
        "/llms.txt": text("# Harbour\n- [Tide tables](/guide.md): when to sail"),
    }

    urls = place.scrapy("map", site.url(), *place.flags()).stdout.split()
    assert len(urls) == len(set(urls)) == 50_003
    assert {site.url("/linked"), site.url("/guide.md"), site.url("/part9/4999")} <= set(urls)
    assert len(site.log) < 22 and not site.hits("/hidden/a") and private.connections == 0

    found = place.scrapy("map", site.url(), "--search", "tides?", "--json", *place.flags()).stdout
    assert json.loads(found) == {
        "url": site.url("/guide.md"),
        "title": "Tide tables",
        "source": "llms.txt",
    }


@pytest.mark.slow
def test_a_limit_and_an_unread_sitemap_are_said(web, place):
    site = web({"/": pages.article("Home", ["/a", "/b"]), "/broken.xml": Reply("Sorry", 403)})
    assert "sitemap" not in place.scrapy("map", site.url(), *place.flags()).stderr
    site.routes["/sitemap.xml"] = sitemap([site.url("/broken.xml")], "sitemapindex", "sitemap")
    said = place.scrapy("map", site.url(), "--limit=3", *place.flags()).stderr
    assert f"{site.url('/broken.xml')} (status 403)" in said and "limit" not in said
    done = place.scrapy("map", site.url(), "--limit=2", *place.flags())
    assert len(done.stdout.split()) == 2 and "more URLs than the limit of 2" in done.stderr


@pytest.mark.slow
def test_a_site_that_gives_nothing_says_why(place):
    ran = place.scrapy("map", f"http://127.0.0.1:{free_port()}/", *place.flags(), status=1)
    assert "connection_refused" in ran.stderr and not ran.stdout
