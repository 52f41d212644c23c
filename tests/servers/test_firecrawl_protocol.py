"""What becomes of a request's options, in either version, and of a page's tags."""

import re

import pytest

from occam_crawler.errors import BadInput
from occam_crawler.page.tags import images_in
from occam_crawler.servers.firecrawl import version_1
from occam_crawler.servers.firecrawl.crawl_options import CrawlRequest, MapRequest
from occam_crawler.servers.firecrawl.formats import Format
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.page_tags import declared_in

URL = "http://x.test/docs/"
SCHEMA = {"properties": {"price": {"type": "number"}}}


def crawl_of(options):
    return CrawlRequest.parse({"url": URL, "scrapeOptions": options})


@pytest.mark.parametrize(
    "options",
    [
        {"skipTlsVerification": True, "proxy": "auto", "maxAge": 1, "fastMode": True},
        {"proxy": "basic", "maxConcurrency": 100, "prompt": "", "timeout": ""},
        {"zeroDataRetention": False, "mobile": False, "location": {}, "somethingNew": 0},
        {"formats": [{"type": "json", "schema": SCHEMA, "prompt": ""}]},
        {"includeTags": [""], "excludeTags": [" "]},
        {"threatProtection": {"mode": "off"}},
    ],
)
def test_a_harmless_option_passes_in_silence(options):
    assert crawl_of(options).warnings == []


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"location": {"country": "DE"}}, "location"),
        ({"proxy": "stealth"}, 'proxy="stealth"'),
        ({"blockAds": False}, "blockAds=false"),
        ({"somethingNew": 1}, "somethingNew"),
        ({"parsers": [{"type": "pdf", "maxPages": 2}]}, "maxPages"),
        ({"parsers": []}, "parsers"),
        ({"formats": ["markdown", "summary"]}, "summary needs a language model"),
        ({"formats": ["markdown", "branding"]}, "branding is not supported"),
        ({"formats": ["markdown", {"type": "json", "schema": SCHEMA, "prompt": "?"}]}, "prompt"),
    ],
)
def test_another_option_is_named_in_one_warning(options, named):
    asked = crawl_of(options)
    (warning,) = asked.warnings
    assert named in warning
    assert list(filter(asked.scrape_options.wants, Format)) == [Format.MARKDOWN]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"zeroDataRetention": True}, "zeroDataRetention"),
        ({"lockdown": True}, "site would be contacted"),
        ({"redactPII": {"mode": "fast"}}, "personal data"),
        ({"formats": ["summary"]}, "language model"),
        ({"formats": [{"type": "json", "schema": SCHEMA, "prompt": "In euros"}]}, "language model"),
    ],
)
def test_a_safeguard_that_is_not_kept_or_nothing_to_give_is_refused(options, named):
    with pytest.raises(BadInput, match=named):
        crawl_of(options)


def test_a_warning_stays_short_however_many_options_are_unknown():
    assert len(" ".join(crawl_of({f"option{n}": 1 for n in range(500)}).warnings)) < 2000


def test_unverified_certificates_are_mentioned_only_when_one_fails():
    asked = PageOptions.parse({"skipTlsVerification": True})
    assert "skipTlsVerification" in asked.warnings_about("bad_certificate")[0]
    assert asked.warnings_about("not_found") == []
    assert PageOptions().warnings_about("bad_certificate") == []


def test_version_1_names_its_options_otherwise():
    formats = {"formats": ["extract", "screenshot@fullPage"], "extract": {"schema": SCHEMA}}
    page = PageOptions.parse(version_1.page_options(formats | {"parsePDF": True}))
    assert page.wants(Format.SCREENSHOT) and page.json_schema and not page.warnings
    given = {"url": URL, "ignoreSitemap": True, "allowBackwardLinks": True}
    crawl = CrawlRequest.parse(version_1.crawl_options(given))
    assert (crawl.sitemap, crawl.crawl_entire_domain, crawl.warnings) == ("skip", True, [])
    mapped = MapRequest.parse(version_1.map_options({"url": URL, "sitemapOnly": True}))
    assert (mapped.sitemap, mapped.warnings) == ("only", [])


@pytest.mark.parametrize("on_full_url", [False, True])
def test_max_depth_counts_the_parts_of_a_path_beyond_the_start(on_full_url):
    given = {"url": URL, "maxDepth": 1, "regexOnFullURL": on_full_url}
    (denied,) = CrawlRequest.parse(version_1.crawl_options(given)).config()["deny"]
    paths = ["", "a", "a/", "a?next=/b/c", "a/b", "a/b/c/"]
    assert [path for path in paths if re.search(denied, URL + path)] == ["a/b", "a/b/c/"]


def test_metadata_is_read_from_real_tags_wherever_they_are():
    html = """<!-- <meta property=og:title content=Old> --><base href="/shop/">
        <script>let tag = '<meta property="og:title" content="Script">'</script>
        <META property="og:title" content="Tea > coffee &amp; more">
        <link rel="shortcut icon" href=i.ico>
        <meta name=keywords content="tea, pots"><meta name=robots content=""><body><p>It's late
        <meta property='og:image' content='pot.png'>
        <meta property=og:locale:alternate content=de_DE>
        <meta property=article:tag content=Tea><meta property=article:tag content=Pots>
        <meta property=og:video content="javascript:play()">"""
    assert declared_in(html, URL) == {
        "ogTitle": "Tea > coffee & more",
        "keywords": "tea, pots",
        "articleTag": "Tea, Pots",
        "ogImage": "http://x.test/shop/pot.png",
        "ogLocaleAlternate": ["de_DE"],
        "favicon": "http://x.test/shop/i.ico",
    }
    assert declared_in("<p>Nothing <meta name=", URL) == {}


def test_images_are_listed_once_with_those_that_load_late():
    html = """<img src=a.png><img src="data:,x" data-src=/b.png><img srcset="c.png 1x, d.png 2x">
        <img src=a.png><img src="data:,y"><img alt=None>"""
    assert images_in(html, URL) == [f"{URL}a.png", "http://x.test/b.png", f"{URL}c.png"]
