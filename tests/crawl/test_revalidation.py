"""A refresh under the crawl's own settings, and under new ones while the server answers 304."""

import json

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK
from tests.support.web import Reply, slow, tagged, text

HTTP_ONLY = {"backend_policy": "http"}


def conditional(site):
    return [hit.path for hit in site.hits() if hit.headers["If-None-Match"]]


@pytest.mark.slow
def test_a_refresh_has_the_crawls_settings_and_asks_for_its_secrets(web, place):
    site = web({"/robots.txt": text("User-agent: *\nDisallow: /"), "/": pages.distinct("Home")})
    settings = {"ROBOTSTXT_OBEY": False, "DEFAULT_REQUEST_HEADERS": '{"X-Edition": "north"}'}
    command, out = place.crawl_command(site.url(), settings | {"OCCAM_CONTACT": "a@example.org"})
    place.scrapy(*command)
    place.scrapy("refresh", out.path)
    place.scrapy("refresh", out.path, env={"OCCAM_CONTACT": "b@example.org"})
    assert [hit.headers["X-Edition"] for hit in site.hits()] == ["north"] * 3
    assert [hit.agent[-14] for hit in site.hits()] == ["a", "a", "b"]

    secret = '-sDEFAULT_REQUEST_HEADERS={"X-Api-Key": "k3y-0f-the-harbour"}'
    place.scrapy("refresh", out.path, secret)
    assert "k3y" not in (out.path / "crawl.json").read_text()
    assert "give it again" in place.scrapy("refresh", out.path, status=2).stderr
    place.scrapy("refresh", out.path, secret)
    assert [hit.headers["X-Api-Key"] for hit in site.hits()[3:]] == ["k3y-0f-the-harbour"] * 2


@ensureDeferred
async def test_an_edit_outside_the_selector_is_seen_once_the_selector_is_widened(web, place):
    def page(note):
        return tagged(pages.distinct("Home", note).replace("<p>", "<p id=first>", 1))

    site = web({"/": page("Rope is 5.")})
    out = await place.crawl(site.url(), playbooks={site.host: {"content_selector": "#first"}})
    site.routes["/"] = page("Rope is 6.")
    await place.refresh(out)
    assert out.changes == {}
    await place.refresh(out, playbooks={site.host: {"content_selector": "main"}})
    assert out.changes == {"/": "changed"} and "Rope is 6." in out.markdown(site.url())


@pytest.mark.slow
@ensureDeferred
async def test_new_rules_take_effect_behind_a_304(web, place):
    notes = {"/docs/a": "", "/docs/b": "Kindly step aside.", "/docs/c": "", "/blog/d": ""}
    site = web({path: tagged(pages.distinct(path, note)) for path, note in notes.items()})
    site.routes["/"] = tagged(pages.distinct("Home", links=notes))
    out = await place.crawl(site.url(), access=HTTP_ONLY, allow_paths="/docs/**")
    place.export(out)

    site.log.clear()
    playbooks = {site.host: {"block_markers": ["kindly step aside"]}}
    await place.refresh(out, playbooks=playbooks, allow_paths="/**", deny_paths="/docs/c")
    assert sorted(conditional(site)) == ["/", "/docs/a", "/docs/b"]
    assert out.changes == {"/blog/d": "new", "/docs/b": "unreachable", "/docs/c": "gone"}
    news = {
        (row["op"], row["url"].removeprefix(site.origin)) for row in place.export(out, "--changed")
    }
    assert news == {("upsert", "/blog/d"), ("delete", "/docs/b"), ("delete", "/docs/c")}

    await place.refresh(out, {"OCCAM_WARC": 1})
    assert {url for kind, url, _ in out.warc() if kind == "response"} == out.captured()
    site.log.clear()
    full = await place.refresh(out, full="1")
    controls = full.crawler.stats.get_value("access/checks/control")
    assert conditional(site) == [] and len(site.hits()) == 4 + controls
    await place.refresh(out, deny_paths="/blog/**", older_than="7d")
    assert out.changes == {"/blog/d": "gone"}


@pytest.mark.slow
@ensureDeferred
async def test_a_session_is_not_hidden_by_a_tag_that_does_not_vary(web, place):
    def page(hit):
        if hit.headers["If-None-Match"]:
            return Reply("", 304)
        return Reply(
            pages.distinct("Home", f"Hello {hit.cookie}"), 200, {"ETag": '"1"', "Vary": "Cookie"}
        )

    site = web({"/": page})
    out = await place.crawl(site.url())
    place.scrapy(
        "session", "import", "me", place.write("c.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\ta\t1")
    )
    await place.refresh(out, session="me")
    assert "Hello a=1" in out.markdown(site.url())


@pytest.mark.slow
@ensureDeferred
async def test_a_new_title_and_a_rebuild_that_is_undone_reach_the_index(web, place):
    site = web({"/": pages.distinct("Home", "<b>Offer.</b>")})
    out = await place.crawl(site.url())
    (first,) = place.export(out)
    trial = place.write("trial.yaml", {site.host: {"skip_selectors": ["b"]}})
    for flags, has_offer in (([f"-sOCCAM_PLAYBOOKS={trial}"], False), ([], True)):
        place.scrapy("rebuild", out.path, *flags)
        (row,) = place.export(out, "--changed")
        assert (row["id"], "Offer." in row["markdown"]) == (first["id"], has_offer)

    site.routes["/"] = pages.distinct(
        "Home", "<b>Offer.</b>", head="<meta name=author content=Ada>"
    )
    await place.refresh(out)
    place.scrapy("rebuild", out.path)
    assert [row["metadata"]["author"] for row in place.export(out, "--changed")] == ["Ada"]
    assert place.export(out, "--changed") == []


@pytest.mark.slow
@ensureDeferred
async def test_a_page_that_declines_a_purpose_stays_out_of_its_export(web, place):
    robots = (
        "User-agent: occam\nUser-agent: crawler\nContent-Signal: search=yes\nAllow: /\n\n"
        "User-agent: *\nContent-Signal: /*/drafts/ search=no\nContent-Signal: /büro search=no\n"
        "Disallow: /no\n"
    )
    two_headers = {"X-Robots-Tag": "otherbot: nofollow", "x-robots-tag": "noindex"}
    routes = {path: tagged(pages.distinct(path)) for path in ("/a/drafts/1", "/b%C3%BCro", "/no")}
    routes |= {
        "/two": Reply(pages.distinct("Two"), 200, two_headers),
        "/print": Reply(pages.distinct("Post"), 200, {"X-Robots-Tag": "noindex"}),
        "/the-post": slow(0.3, pages.distinct("Post")),
    }
    site = web(routes | {"/robots.txt": text(robots), "/": pages.distinct("Home", links=routes)})
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    allowed = {site.url(), site.url("/the-post")}
    assert {row["url"] for row in place.export(out, "--purpose=search")} == allowed

    site.routes |= {
        "/robots.txt": Reply("", 403),
        "/no": None,
        "/c/drafts/2": pages.distinct("New"),
    }
    site.routes["/"] = pages.distinct("Home", links=[*routes, "/c/drafts/2"])
    await place.refresh(out)
    assert out.verdict(site.url("/c/drafts/2")) == OK
    assert {row["url"] for row in place.export(out, "--purpose=search")} == allowed
    assert json.loads((out.path / "crawl.json").read_text())["secrets"] == []
