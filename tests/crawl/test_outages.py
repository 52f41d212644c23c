"""What a refresh does with a site that is down, and with pages that only seem to have changed."""

import json
from itertools import count

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK, Output, finish
from tests.support.web import Reply, redirect, tagged, text

HTTP_ONLY = {"backend_policy": "http"}
PATHS = [f"/p{n}" for n in range(7)]


def harbour(web, paths=PATHS, links=(), address="127.0.0.1"):
    routes = {path: tagged(pages.distinct(path)) for path in paths}
    return web(routes | {"/": tagged(pages.distinct("Home", links=[*paths, *links]))}, address)


def contents(out):
    return {path: path.read_bytes() for path in out.files("pages")}


OUTAGES = {
    "404": {},
    "robots": {"/robots.txt": text("User-agent: *\nDisallow: /")},
    "default page": {"*": pages.NGINX_DEFAULT},
    "long notice": {"*": lambda hit: pages.long_notice(hit.path)},
    "redirect to a notice": {"*": redirect("/works"), "/works": pages.long_notice()},
    "redirect home": {"*": redirect("/"), "/": pages.distinct("Home", links=[*PATHS, "/dead"])},
    "home everywhere": {"*": pages.distinct("Home", links=[*PATHS, "/dead"])},
    "redirect away": {"*": redirect("http://elsewhere.test/")},
}


@pytest.mark.slow
@pytest.mark.parametrize("outage", OUTAGES)
@ensureDeferred
async def test_an_outage_of_two_nights_loses_nothing(web, place, outage, capsys):
    site = harbour(web, links=["/dead"])
    out = await place.crawl(site.url(), {"OCCAM_WARC": 1}, access=HTTP_ONLY)
    files, archived, routes = contents(out), out.warc(), site.routes
    place.export(out)
    site.routes = OUTAGES[outage]
    for _ in range(2):
        capsys.readouterr()
        await place.refresh(
            out, {"FEEDS": {place.path / "feed.jsonl": {"format": "jsonl", "overwrite": True}}}
        )
        first_line = capsys.readouterr().out.splitlines()[0]
        assert "held back" in first_line and "--accept-loss 127.0.0.1" in first_line
        assert {out.changes[path] for path in PATHS} == {"unreachable"}
        assert contents(out) == files and out.warc() == archived
        feed = [json.loads(x) for x in (place.path / "feed.jsonl").read_text().splitlines()]
        assert sorted(feed, key=lambda x: x["url"]) == sorted(out.lines, key=lambda x: x["url"])
    assert place.export(out, "--changed") == []

    site.routes = routes
    await place.refresh(out)
    assert out.changes == {} and out.held_back == {}


@pytest.mark.slow
@ensureDeferred
async def test_a_few_deletions_count_at_once_and_a_directory_when_it_is_accepted(web, place):
    old = [f"/old/{n}" for n in range(6)]
    site = harbour(web, [*old, *(f"/p{n}" for n in range(30))])
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    site.routes |= dict.fromkeys([*old, "/p1", "/p2"]) | {"/p3": pages.distinct("Rewritten")}
    await place.refresh(out)
    real = {"/p1": "gone", "/p2": "gone"}
    assert out.changes == dict.fromkeys(old, "unreachable") | real | {"/p3": "changed"}
    assert "# Rewritten" in out.markdown(site.url("/p3")) and "+# Rewritten" in out.diff(
        site.url("/p3")
    )
    out.assert_sound()
    assert place.json("report", out.path)["held_back"] == {site.host: {"gone": 6}}
    assert "--accept-loss" in (out.path / "report.html").read_text()

    assert (
        "not a host" in place.scrapy("refresh", out.path, "--accept-loss=a.test", status=2).stderr
    )
    place.scrapy("refresh", out.path, "--accept-loss", site.host, "--older-than=7d")
    assert out.changes == dict.fromkeys(old, "gone")

    site.routes = {}
    await place.refresh(out)
    assert len(out.held_back) == 29


@ensureDeferred
async def test_an_outage_that_ends_while_the_pass_is_stopped_replaces_nothing(web, place):
    site = harbour(web)
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1}, access=HTTP_ONLY)
    routes, site.routes = site.routes, {"*": pages.long_notice()}
    await place.refresh(out, {"CLOSESPIDER_PAGECOUNT": 2})
    assert 0 < len(out.held_back) < 3 and set(out.held_back.values()) == {"undecided"}
    site.routes = routes
    await place.refresh(out)
    assert out.changes == {} and out.held_back == {}


@pytest.mark.slow
@ensureDeferred
async def test_a_notice_that_comes_back_on_one_page_stays_out_until_it_is_accepted(web, place):
    site = harbour(web)
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    routes, site.routes = site.routes, {"*": pages.long_notice()}
    await place.refresh(out)
    site.routes = routes
    await place.refresh(out)
    site.routes["/p1"] = pages.long_notice()
    await place.refresh(out)
    assert out.held_back == {"/p1": "same_text"}
    assert (
        "The works"
        in (out.path / out.line(site.url("/p1"))["attempts"][-1]["evidence_path"]).read_text()
    )
    await place.refresh(out, accept_loss="all")
    assert out.changes == {"/p1": "changed"}


@pytest.mark.slow
def test_a_fleet_holds_back_one_site_and_believes_another(web, place, postgres):
    down, up = (harbour(web, address=f"127.0.0.{n}") for n in (2, 3))
    env = {"OCCAM_FRONTIER_URL": postgres.url}
    command, out = place.crawl_command([down.url(), up.url()], {"OCCAM_WARC": 1}, crawl_id="brake")
    place.scrapy(*command, env=env)
    place.export(out, env=env)
    down.routes = {}
    up.routes |= {"/p1": None, "/p2": pages.distinct("Rewritten")}
    flags = ["-acrawl_id=brake", *place.flags({"CONCURRENT_REQUESTS": 4, "OCCAM_WARC": 1})]
    others = [Output(place.path / name) for name in ("a", "b")]
    for worker in [place.start("refresh", each.path, *flags, env=env) for each in others]:
        assert "127.0.0.2: 8 pages held back" in finish(worker).stdout
    news = {(row["op"], row["url"]) for row in place.export(others[0], "--changed", env=env)}
    assert news == {("delete", up.url("/p1")), ("upsert", up.url("/p2"))}
    for each in others:
        assert len([kind for kind, *_ in each.warc() if kind == "response"]) == 17

    place.scrapy("refresh", others[1].path, "--accept-loss=127.0.0.2", env=env)
    assert [row["op"] for row in place.export(out, "--changed", env=env)] == ["delete"] * 8


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [
        Reply(pages.SOFT_BLOCK, 404),
        Reply(pages.LOGIN, 404),
        Reply("<h1>Session expired</h1><p>Your session has expired. Please log in again.</p>", 404),
        text("Access denied. Your IP address has been blocked.", status=404),
        redirect("/login"),
        pages.document("/p1", "<h1>/p1</h1><p>The ferry office is being painted this week.</p>"),
        pages.long_notice().replace("<h1>The works", "<h1>Down for maintenance"),
    ],
    ids=["block", "form", "expired", "text", "sign-in is 404", "short", "long"],
)
@ensureDeferred
async def test_a_notice_at_one_url_leaves_the_copy(web, place, reply):
    site = harbour(web)
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    files = contents(out)
    site.routes["/p1"] = reply
    await place.refresh(out)
    assert out.changes == {"/p1": "unreachable"} and contents(out) == files


@pytest.mark.slow
@ensureDeferred
async def test_a_page_that_a_wiki_has_deleted_is_gone(web, place):
    site = harbour(web)
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    site.routes["/p1"] = pages.document(
        "/p1 [Wiki]",
        "<h1>This topic does not exist yet</h1><p>You followed a link to a topic that nobody "
        "has written. If you have the right to, you may create it with the pencil.</p>",
    )
    await place.refresh(out)
    assert out.changes == {"/p1": "gone"}
    assert out.verdict(site.url("/p1")) == "unknown_failure/not_found"


@pytest.mark.slow
@ensureDeferred
async def test_a_404_under_a_session_that_has_run_out_is_no_deletion(web, place):
    place.scrapy(
        "session", "import", "me", place.write("c.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\ta\t1")
    )
    site = harbour(web)
    out = await place.crawl(site.url(), access=HTTP_ONLY, session="me")
    site.routes |= {"/p1": None, "/p2": pages.LOGIN}
    await place.refresh(out)
    assert out.held_back == {"/p1": "session", "/p2": "session"}


@pytest.mark.slow
@ensureDeferred
async def test_an_app_whose_data_fails_keeps_its_copy(web, place, browser):
    draw = (
        "fetch('/data').then(async r => root.innerHTML = INTRO + (r.ok ? await r.text() : FAILED))"
    )
    script = f"INTRO = '<h1>Orders</h1><p>{pages.prose(1, 200)}</p>'"
    script += "; FAILED = '<p>Failed to load data</p>'"
    shell = pages.document("App", f"<div id=root></div><script>{script}; {draw}</script>")
    site = web({"/": shell, "/data": f"<p>{pages.prose(2, 200)}</p>"})
    out = await place.crawl(site.url())
    site.routes["/data"] = Reply("", 500)
    await place.refresh(out)
    assert out.held_back == {"/": "request_failed"}


@pytest.mark.slow
@ensureDeferred
async def test_a_seeds_redirect_takes_no_host_in_for_good(web, place):
    other, site = harbour(web, address="127.0.0.2"), harbour(web)
    settings, home = {"OCCAM_ALLOW_PRIVATE": other.host}, site.routes["/"]
    out = await place.crawl(site.url(), settings, access=HTTP_ONLY)
    site.routes["/"] = redirect(other.url())
    await place.refresh(out)
    assert out.held_back == {"/": "redirect"}
    site.routes["/"] = pages.distinct("Home", links=[*PATHS, other.url("/p1")])
    await place.refresh(out)
    assert other.hits() == []

    site.routes["/"] = redirect(other.url())
    await place.refresh(out, accept_loss=site.host)
    assert out.verdict(other.url("/p1")) == OK
    site.routes["/"] = home
    await place.refresh(out)
    other.log.clear()
    await place.refresh(out)
    assert other.hits() == []


@pytest.mark.slow
@ensureDeferred
async def test_a_url_that_redirects_for_one_pass_and_then_fails_keeps_its_own_copy(web, place):
    site = harbour(web, links=["/alias"])
    site.routes["/alias"] = redirect("/p2")
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    before = out.markdown(site.url("/p1"))
    site.routes["/p1"] = redirect("/p2")
    await place.refresh(out)
    assert out.line(site.url("/p1"))["duplicate_of"] == site.url("/p2")
    site.routes |= dict.fromkeys(["/p1", "/alias"], Reply("", 500))
    for note in ("One.", "Two."):
        site.routes["/p2"] = pages.distinct("/p2", note)
        await place.refresh(out)
    rows = {row["url"]: row["markdown"] for row in place.export(out)}
    assert rows[site.url("/p1")] == before and len(rows) == 8
    assert (out.path / out.line(site.url("/alias"))["last_good"]["markdown_path"]).exists()


@ensureDeferred
async def test_what_differs_at_each_visit_is_no_change_and_what_matters_is(web, place):
    visits = count(1)

    def noisy(html):
        return lambda hit: pages.distinct(hit.path, html.format(n=next(visits)))

    def shuffled(hit):
        pairs = [("a", 1), ("b", {"c": 2})]
        return text(
            json.dumps(dict(pairs[:: -1 if len(site.hits("/data")) > 1 else 1])), "application/json"
        )

    away = "https://cdn.test"
    routes = {
        "/session": noisy(f"<a href='{away}/a;jsessionid=AB{{n}}?PHPSESSID=x{{n}}&id=3'>More</a>"),
        "/sid": noisy(f"<a href='{away}/a?sid={{n:032x}}'>More</a>"),
        "/signed": noisy(
            f"<img alt=Map src='{away}/m.png?X-Amz-Date={{n}}&X-Amz-Signature=f{{n}}'>"
        ),
        "/azure": noisy(f"<img alt=Map src='{away}/m.png?se=2030-01-{{n}}&sig=f{{n}}'>"),
        "/data": shuffled,
        "/link": noisy(f"<a href='{away}/a?id={{n}}'>More</a>"),
        "/picture": noisy(f"<img alt=Map src='{away}/m{{n}}.png?sig=f'>"),
    }
    site = web(routes | {"/": pages.distinct("Home", links=routes)})
    out = await place.crawl(site.url(), access=HTTP_ONLY, documents="all")
    await place.refresh(out)
    assert out.changes == {"/link": "changed", "/picture": "changed"}


@pytest.mark.slow
@ensureDeferred
async def test_a_file_that_was_edited_by_hand_is_kept(web, place):
    site = harbour(web)
    out = await place.crawl(site.url(), access=HTTP_ONLY)
    place.export(out)
    longer, shorter = (out.path / out.line(site.url(path))["markdown_path"] for path in PATHS[:2])
    longer.write_text(longer.read_text() + "My own note.\n")
    shorter.write_text("My summary")
    for arguments in ({}, {"full": "1"}):
        await place.refresh(out, **arguments)
        assert out.changes == {} and "My own note." in longer.read_text()
        assert shorter.read_text() == "My summary"
    out.assert_sound()
    assert [row["markdown"] for row in place.export(out, "--changed")].count("My summary") == 1

    site.routes["/p0"] = pages.distinct("/p0", "The site's news.")
    await place.refresh(out)
    assert out.changes == {"/p0": "changed"} and "The site's news." in longer.read_text()
    assert sum("My own note." in path.read_text() for path in out.files("edited")) == 1
