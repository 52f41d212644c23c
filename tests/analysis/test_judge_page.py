"""`judge_page`, for people with a fetcher of their own."""

import dataclasses
import json
from hashlib import sha256

import pytest
from scrapy.http import Headers

from occam_crawler import BadInput, judge_page
from occam_crawler.markdown.extractor import Extractor
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.selectors import Selectors
from tests.support import pages

URL = "https://a.test/notes/"


def test_real_content_comes_as_plain_data():
    result = judge_page(pages.article("Tides", ["next?utm_source=x", "/"]).encode(), URL)
    assert (result.outcome.ok, result.outcome.final_url, result.title) == (True, URL, "Tides")
    assert result.markdown.startswith("# Tides\n\nThe harbour keeps")
    assert result.text_hash == sha256(result.markdown.encode()).hexdigest()
    assert result.links == [f"{URL}next", "https://a.test/"]
    assert json.loads(json.dumps(dataclasses.asdict(result)))["title"] == "Tides"


@pytest.mark.parametrize(
    ("body", "options", "label", "links"),
    [
        (pages.CAPTCHA + "<a href=/help></a>", {}, "challenge_not_cleared/captcha", 0),
        (pages.shell() + "<nav><a href=/about>About</a></nav>", {}, "thin_content/js_shell", 1),
        (pages.article(links=["/x"]), {"status": 404}, "unknown_failure/not_found", 0),
        (b"%PDF-1.7", {}, "non_html/application/pdf", 0),
        (b"<div>" * 50_000, {}, "unknown_failure/too_deep", 0),
        (b"", {}, "thin_content/boilerplate_only", 0),
    ],
    ids=["wall", "shell", "status", "file", "limit", "empty"],
)
def test_what_is_no_content_has_no_markdown(body, options, label, links):
    result = judge_page(body, URL, **options)
    assert (result.outcome.label, len(result.links)) == (label, links)
    assert result.markdown is result.text_hash is None


@pytest.mark.parametrize("kind", [dict, Headers])
def test_headers_of_any_client_count(kind):
    limited = judge_page(b"", URL, status=503, headers=kind({"Retry-After": "5", "CF-Ray": "1"}))
    assert (limited.outcome.reason, limited.outcome.waf_hint) == ("rate_limited", "cloudflare")
    page, legacy = pages.article("Приливы"), kind({"Content-Type": "text/html; charset=koi8-r"})
    titles = [judge_page(body, URL, headers=legacy).title for body in (page.encode("koi8-r"), page)]
    assert titles == ["Приливы"] * 2


def test_metadata_is_what_the_page_declares():
    story = {"author": [{"name": "Quay Desk"}, "Night Desk"], "dateModified": "2026-02-01"}
    head = (
        '<link rel=canonical href=/tides><meta property="og:site_name" content="The Harbour">'
        '<meta property="article:author" content="https://a.test/desk">'
        '<meta property="article:published_time" content="2026-01-31T08:00:00Z">'
        '<script type="application/ld+json">{broken</script>'
        f'<script type="application/ld+json">{json.dumps({"@graph": [7, story]})}</script>'
    )
    page = pages.article(head=head).replace("<html>", "<html lang=en-GB>")
    assert judge_page(page, URL).metadata == {
        "author": "Quay Desk, Night Desk",
        "published": "2026-01-31T08:00:00Z",
        "modified": "2026-02-01",
        "language": "en-GB",
        "description": None,
        "canonical": "https://a.test/tides",
        "site_name": "The Harbour",
        "headline": "Harbour",
        "page_type": "article",
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"url": "a.test"}, "not an http"), ({"body": None}, "bytes"), ({"status": "200"}, "number")],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(BadInput, match=cause):
        judge_page(**{"body": b"", "url": URL} | arguments)


def test_selectors_take_parsels_contains():
    body = b"<div><p>Rope<p>Sponsored: nets<p>sponsored walks</div><div><p>Other things</div>"
    selectors = Selectors("div:contains('Rope')", ["body p:contains(Sponsored)"])
    page = Extractor(Page(RawResponse(URL, body), selectors))
    assert page.markdown == "Rope\n\nsponsored walks\n"


@pytest.mark.parametrize("body", ["ok", "pong", "<a href=/1>follow 1</a> <a href=/2>follow 2</a>"])
def test_a_page_that_says_next_to_nothing_is_no_wall(body):
    assert judge_page(body, URL).outcome.ok
    assert judge_page("Forbidden", URL).outcome.is_wall
