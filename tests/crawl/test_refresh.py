"""A second pass over a crawl."""

import json
from itertools import count

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK
from tests.support.web import RESET, Reply, redirect, slow, tagged, text

HTTP_ONLY = {"backend_policy": "http"}


def contents(out):
    return {path: path.read_bytes() for path in out.files("pages")}


@pytest.mark.slow
@ensureDeferred
async def test_each_kind_of_change_and_nothing_else_is_listed(web, place):
    visits = count()

    def noisy(hit):
        n = next(visits)
        extras = f"<footer>Made at 10:0{n}</footer><aside>Advert {n}</aside><script>t={n}</script>"
        return pages.article("Noisy").replace("</body>", f"{extras}</body>")

    failing = {
        "/captcha": pages.CAPTCHA,
        "/soft": pages.SOFT_BLOCK,
        "/down": Reply("", 500),
        "/reset": RESET,
        "/locked/": redirect("/login"),
    }
    paths = ["/same", "/noisy", "/edited", "/deleted", "/banned", "/unlinked", *failing]
    site = web(
        {path: tagged(pages.noted(path, "Rope is 5 a metre.")) for path in paths}
        | {"/": tagged(pages.article("Home", [*paths, "/never"])), "/noisy": noisy}
        | {"/login": pages.LOGIN, "/sitemap.xml": text("<urlset></urlset>", "text/xml")}
    )
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    first, files = {line["url"]: line for line in out.lines}, contents(out)
    assert out.changes == dict.fromkeys(["/", *paths], "new")

    listed = f"<urlset><url><loc>{site.url('/listed')}</loc></url></urlset>"
    site.routes |= failing | {
        "/": tagged(pages.article("Home", ["/linked"])),
        "/edited": tagged(pages.noted("/edited", "Rope is 6 a metre.")),
        "/deleted": None,
        "/robots.txt": text("User-agent: *\nDisallow: /banned"),
        "/sitemap.xml": text(listed, "text/xml"),
        "/linked": pages.article("Linked"),
        "/listed": pages.article("Listed"),
    }
    await place.refresh(out)

    assert out.changes == {
        **dict.fromkeys(["/", "/edited"], "changed"),
        **dict.fromkeys(["/linked", "/listed"], "new"),
        **dict.fromkeys(["/deleted", "/banned"], "gone"),
        **dict.fromkeys(failing, "unreachable"),
    }
    out.assert_sound()
    assert "\n-Rope is 5 a metre.\n+Rope is 6 a metre.\n" in out.diff(site.url("/edited"))
    edited, never = out.line(site.url("/edited")), out.line(site.url("/never"))
    assert edited["changed_at"] == edited["fetched_at"] > first[edited["url"]]["fetched_at"]
    assert (never["change"], never["last_good"], never["referrer"]) == (None, None, site.url())
    for path, status in {"/same": 304, "/unlinked": 304, "/noisy": 200}.items():
        line, old = out.line(site.url(path)), first[site.url(path)]
        assert (line["change"], line["final_access_outcome"]["http_status"]) == (
            "unchanged",
            status,
        )
        assert out.verdict(line["url"]) == OK and line["fetched_at"] > old["fetched_at"]
        for field in ("title", "markdown_path", "text_hash", "changed_at", "metadata"):
            assert line[field] == old[field]
    for url in map(site.url, ["/deleted", "/banned", *failing]):
        good = out.line(url)["last_good"]
        assert good == {
            name: first[url][name] for name in ("html_path", "markdown_path", "fetched_at")
        }
        assert out.line(url)["markdown_path"] is None
    assert len([path for path in files if files[path] != path.read_bytes()]) == 4
    assert len(out.jsonl("passes/0001.jsonl")) == 12
    assert out.jsonl("passes/0002.jsonl") == out.jsonl("changes.jsonl")
    html = (out.path / "report.html").read_text()
    assert "+Rope is 6 a metre." in html and f"linked from {site.url()}<" in html

    site.routes |= {p: tagged(pages.noted(p, "Rope is 5 a metre.")) for p in ("/deleted", "/soft")}
    site.routes["/captcha"] = pages.noted("/captcha", "No rope.")
    await place.refresh(out)
    changes = out.changes
    assert (changes["/deleted"], changes["/captcha"], changes["/banned"]) == (
        "new",
        "changed",
        "gone",
    )
    assert changes.keys().isdisjoint(["/soft", "/", "/edited", "/linked"])
    assert "-Rope is 5 a metre." in out.diff(site.url("/captcha"))
    out.assert_sound()


@pytest.mark.slow
@ensureDeferred
async def test_a_wall_that_only_its_repetition_shows_replaces_no_copy(web, place):
    paths = [f"/p{n}" for n in range(7)]
    site = web({"/": pages.article("Home", paths), "*": lambda hit: pages.article(hit.path)})
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "OCCAM_MAX_IN_FLIGHT": 1, "OCCAM_WARC": 1}
    out = await place.crawl(site.url(), settings, access=HTTP_ONLY)
    files, archived = contents(out), out.warc()
    place.export(out)

    site.routes["*"] = pages.document("Shop", "<h1>Shop</h1><p>Rope is in stock today.</p>")
    await place.refresh(out)

    assert out.changes == dict.fromkeys(paths, "unreachable")
    assert contents(out) == files
    assert out.warc() == archived
    assert all(out.line(site.url(path))["last_good"] for path in paths)
    assert place.export(out, "--changed") == []


@pytest.mark.slow
@ensureDeferred
async def test_an_apps_shell_is_never_asked_whether_it_has_changed(web, place, browser):
    draw = "fetch('/data').then(r => r.text()).then(t => root.innerHTML = t)"
    shell = pages.document("App", f"<div id=root></div><script>{draw}</script>")
    site = web({"/": tagged(shell), "/data": pages.article_body("High water")})
    out = await place.crawl(site.url())
    site.routes["/data"] = pages.article_body("Low water")
    site.log.clear()

    await place.refresh(out, {"OCCAM_STATE_DIR": str(place.path / "forgetful")})

    assert out.changes == {"/": "changed"} and out.rungs(site.url()) == ["playwright"]
    assert [hit.headers["If-None-Match"] for hit in site.hits("/")] == [None]
    assert "-# High water\n+# Low water" in out.diff(site.url())


@ensureDeferred
async def test_conditions_go_to_the_final_url_alone_and_shared_files_follow_it(web, place):
    date = "Tue, 01 Dec 2026 10:00:00 GMT"

    def dated(hit):
        if hit.headers["If-Modified-Since"] == date:
            return Reply("", 304, {"Content-Encoding": "gzip"})
        return Reply(pages.article("Dated"), 200, {"Last-Modified": date})

    site = web(
        {
            "/": pages.article("Home", ["/old", "/page", "/dated", "/moved"]),
            "/old": slow(0.3, redirect("/page")),
            "/page": tagged(pages.noted("Page", "One.")),
            "/moved": tagged(pages.article("Moved")),
            "/dated": dated,
        }
    )
    out = await place.crawl(site.url())
    site.routes |= {"/page": tagged(pages.noted("Page", "Two.")), "/moved": redirect("/there")}
    site.routes["/there"] = tagged(pages.article("Moved"))
    await place.refresh(out, {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(place.path / "c")})

    assert out.changes == {"/old": "changed", "/page": "changed"}
    assert all("-One.\n+Two." in out.diff(site.url(path)) for path in out.changes)
    assert not any(hit.headers["If-None-Match"] for hit in site.hits("/old") + site.hits("/there"))
    assert out.line(site.url("/dated"))["final_access_outcome"]["http_status"] == 304
    assert out.line(site.url("/old"))["duplicate_of"] == site.url("/page")
    assert len(out.files("pages")) == 8
    out.assert_sound()


@ensureDeferred
async def test_a_new_playbook_alone_is_no_change_and_is_in_no_diff(web, place):
    def page(note):
        return pages.noted("Home", note).replace("<ul>", "<p class=aside>See the ferry.</p><ul>")

    site = web({"/": page("One.")})
    out = await place.crawl(site.url())
    playbooks = {site.host: {"skip_selectors": [".aside"]}}
    await place.refresh(out, playbooks=playbooks)
    assert out.changes == {} and "ferry" not in out.markdown(site.url())
    out.assert_sound()

    site.routes["/"] = page("Two.")
    await place.refresh(out)
    assert "-One.\n+Two." in out.diff(site.url()) and "ferry" not in out.diff(site.url())


@ensureDeferred
async def test_older_than_leaves_recent_urls_alone(web, place):
    site = web({"/": pages.article("Home", ["/a"]), "/a": pages.article("A")})
    out = await place.crawl(site.url())
    site.log.clear()
    await place.refresh(out, older_than="7d")
    assert site.log == [] and out.changes == {} and len(out.lines) == 2
    await place.refresh(out, older_than="0.001s")
    assert site.paths == ["/", "/a"]
    assert "older_than" not in json.loads((out.path / "crawl.json").read_text())["arguments"]


@ensureDeferred
async def test_duplicates_dead_links_metadata_and_usage_are_in_the_manifest(web, place):
    head = '<meta name=author content="The office">'
    home = pages.article("Home", ["#top", "index.html", "private/a", "b", "c", "dead"], head)
    robots = "User-agent: other\nContent-Signal: search=no\n\nUser-agent: *\n"
    robots += "Content-Signal: search=yes, ai-train=no\nContent-Signal: /private/ ai-input=no\n"
    site = web(
        {
            "/robots.txt": text(robots),
            "/": home,
            "/index.html": home,
            "/private/a": pages.article("A"),
            "/b": pages.article("B", head='<meta name=ROBOTS content="NoIndex, follow">'),
            "/c": Reply(pages.article("C"), 200, {"X-Robots-Tag": "noai, otherbot: noindex"}),
        }
    )
    out = await place.crawl(site.url())

    line, general = out.line(site.url()), {"search": True, "ai-train": False}
    assert {x["url"]: x["duplicate_of"] for x in out.lines if x["duplicate_of"]} == {
        site.url("/index.html"): site.url()
    }
    assert (line["metadata"]["author"], line["content_type"]) == ("The office", "text/html")
    assert [out.line(site.url(path))["usage"] for path in ("/", "/private/a", "/b", "/c")] == [
        general,
        general | {"ai-input": False},
        general | {"search": False, "directives": ["noindex"]},
        general | {"ai-input": False, "directives": ["noai"]},
    ]
    (dead,) = json.loads((out.path / "report.json").read_text())["dead_links"]
    assert dead["url"] == site.url("/dead") and dead["referrer"] == site.url()
