"""The tools of `occam mcp`, through the SDK's client. One server over HTTP serves them all."""

import asyncio
import json
import threading
import time
from contextlib import closing, suppress

import httpx2
import pytest

from occam_crawler.servers.mcp.paging import fair_shares
from tests.support import documents, pages
from tests.support.agents import AUTHORIZED, call, client_of, connected, listening, refusal
from tests.support.crawling import Workplace
from tests.support.system import run, wait_until
from tests.support.web import Reply, Site, text


def manual(name, sections=20):
    parts = (f"<h2>{name} {n}</h2><p>{pages.prose((name, n), 120)}</p>" for n in range(sections))
    return pages.document(name, f"<main><h1>{name}</h1>{''.join(parts)}</main>")


def shop(price):
    return pages.distinct("Kettle", f"It costs <b>{price}</b> euros.")


@pytest.fixture(scope="module")
def engine():
    """Stands in for SearXNG."""
    with closing(Site({})) as site:
        yield site


@pytest.fixture(scope="module")
def server(tmp_path_factory, engine):
    place = Workplace(tmp_path_factory.mktemp("mcp"))
    with listening(place, "-s", f"OCCAM_SEARCH_URL={engine.url()}") as url:
        yield url


@pytest.fixture
def as_agent(server):
    async def acting(act, mode):
        async with client_of(server, mode) as client:
            await act(client)

    return lambda act, mode="auto": run(acting(act, mode))


@pytest.mark.parametrize(
    ("sizes", "budget", "shares"),
    [
        ([900, 10, 500], 600, [295, 10, 295]),
        ([5, 0, 7], 100, [5, 0, 7]),
        ([9, 9, 9], 2, [0, 1, 1]),
        ([], 5, []),
    ],
)
def test_what_a_small_page_leaves_of_its_share_goes_to_the_others(sizes, budget, shares):
    assert fair_shares(sizes, budget) == shares


@pytest.mark.slow
def test_several_urls_share_the_room_and_fail_one_by_one(web, place, as_agent):
    site = web({"/a": manual("A"), "/b": manual("B"), "/short": pages.distinct("Short")})
    urls = [*map(site.url, ("/a", "/missing", "/short", "/b")), place.write("a.txt", "A").as_uri()]

    async def act(client):
        found = await call(client, "read", urls=[*urls, urls[0]], max_chars=10_000)
        a, missing, short, b, file = results = found["results"]
        assert [each["requested_url"] for each in results] == urls
        assert [each["ok"] for each in results] == [True, False, True, True, False]
        assert missing["reason"] == "not_found" and "not an http" in file["error"]
        assert short["next_offset"] is None and "2 pages" in found["warnings"][0]
        assert sum(len(each["markdown"]) for each in (a, short, b)) <= 10_000
        assert min(len(a["markdown"]), len(b["markdown"])) > 3000
        rest = await call(client, "read", url=urls[3], offset=b["next_offset"])
        assert len(b["markdown"] + rest["markdown"]) == b["total_chars"]
        assert len(site.hits("/b")) == 1

        schema = {"fields": {"name": {"css": "h1"}}}
        found = await call(client, "read", urls=[urls[0], urls[3]], extract=schema)
        assert [each["records"][0]["name"] for each in found["results"]] == ["A", "B"]
        assert "not_found" in await refusal(client, "read", urls=[urls[1], urls[4]])
        assert "at most 10" in await refusal(client, "read", urls=urls * 3)
        assert "alone" in await refusal(client, "read", urls=urls, offset=5)
        assert "either" in await refusal(client, "read")

    as_agent(act)


@pytest.mark.slow
def test_a_selector_picks_the_text_or_is_said_to_match_nothing(web, as_agent):
    boxes = "".join(f"<div id={name}><p>{name} {pages.prose(name, 300)}</p></div>" for name in "xy")
    page = pages.document("Boxes", f"<main><h1>Boxes</h1>{boxes}<p hidden id=z>Unseen</p></main>")
    site = web({"/": page, "/t.pdf": text(documents.pdf("Dogs on deck."), "application/pdf")})

    async def act(client):
        # Each text is longer than the answer, and so is cached.
        for selector, start in (("", "# Boxes"), ("#x", "x "), ("#y", "y "), ("", "# Boxes")):
            part = await call(client, "read", url=site.url(), selector=selector, max_chars=500)
            assert part["markdown"].startswith(start) and not part["warnings"]
        assert len(site.hits("/")) == 3
        for path, selector in (("/", "#absent"), ("/", "#z"), ("/t.pdf", "main")):
            part = await call(client, "read", url=site.url(path), selector=selector)
            assert part["markdown"] and f"{selector!r} matches nothing" in part["warnings"][0]
        assert (await call(client, "read", url=site.url(), selector="h1"))[
            "markdown"
        ] == "# Boxes\n"
        assert "not a CSS selector" in await refusal(client, "read", url=site.url(), selector="p[")

    as_agent(act)


@pytest.mark.slow
def test_wait_for_gets_what_a_script_adds_late(web, browser, as_agent):
    site = web({"/": pages.late(4000)})

    async def act(client):
        await call(client, "read", url=site.url(), max_chars=100)
        part = await call(client, "read", url=site.url(), wait_for="#late")
        assert pages.LATE_TEXT in part["markdown"] and not part["warnings"]
        assert site.hits("/")[-1].from_browser

    as_agent(act)


@pytest.mark.slow
def test_where_no_browser_is_allowed_an_absent_or_empty_element_is_said(web, place):
    site = web({"/": pages.distinct("Tides", "<i></i>")})
    playbooks = place.write("playbooks.yaml", {"127.0.0.1": {"backend_policy": "http"}})

    async def main():
        async with connected(place, "stdio", "-s", f"OCCAM_PLAYBOOKS={playbooks}") as client:
            part = await call(client, "read", url=site.url(), wait_for="#late")
            assert "Nothing matching '#late' appeared" in part["warnings"][0]
            assert "may be empty" in await refusal(client, "read", url=site.url(), selector="i")

    run(main())
    assert not any(hit.from_browser for hit in site.log)


@pytest.mark.slow
def test_a_query_or_a_fragment_that_matches_nothing_is_said(web, as_agent):
    site = web({"/": manual("Part", 3)})

    async def act(client):
        result = await client.call_tool("read", {"url": site.url(), "query": "zeppelin"})
        nothing, shown = result.structured_content, result.content[0].text
        assert nothing["markdown"] == "" and "No passage" in shown and "## Part 2" in shown
        last = await call(client, "read", url=site.url(), offset=nothing["outline"][-1]["offset"])
        assert last["markdown"].startswith("## Part 2")
        result = await client.call_tool("read", {"url": site.url("/#absent")})
        assert "names no section" in result.content[0].text

    as_agent(act)


@pytest.mark.slow
def test_every_tool_names_an_argument_that_it_does_not_take(web, as_agent):
    site = web({"/": pages.distinct("Home")})

    async def act(client):
        for tool in (await client.list_tools()).tools:
            assert "ignored: colour." in await refusal(client, tool.name, colour="red")
            assert all("description" in each for each in tool.input_schema["properties"].values())
        for tool in ("read", "map"):
            result = await client.call_tool(tool, {"url": site.url(), "maxChars": 9})
            (warning,) = result.structured_content["warnings"]
            assert not result.is_error and "ignored: maxChars." in warning
            assert warning in result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content

    as_agent(act)


class EndlessPage:
    """A route whose body goes on until its client hangs up."""

    def __init__(self):
        self.is_asked_for, self.is_dropped = threading.Event(), threading.Event()

    def __call__(self, hit):
        return Reply(self._body())

    def _body(self):
        self.is_asked_for.set()
        try:
            while True:
                yield b"<p>And so on.</p>"
                time.sleep(0.05)
        finally:
            self.is_dropped.set()


_BEFORE_ANY_DEADLINE = 30


async def cancel_a_read(client, web):
    page = EndlessPage()
    reading = asyncio.create_task(client.call_tool("read", {"urls": [web({"/": page}).url()]}))
    assert await asyncio.to_thread(page.is_asked_for.wait, _BEFORE_ANY_DEADLINE)
    reading.cancel()
    with suppress(asyncio.CancelledError):
        await reading
    assert await asyncio.to_thread(page.is_dropped.wait, _BEFORE_ANY_DEADLINE)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_cancelling_a_call_stops_its_download(web, as_agent, mode):
    as_agent(lambda client: cancel_a_read(client, web), mode)


@pytest.mark.slow
def test_cancelling_a_call_over_stdio_stops_its_download(web, place):
    async def main():
        async with connected(place, "stdio") as client:
            await cancel_a_read(client, web)

    run(main())


def session_at(url):
    """Return a client with a session of its own, which holds no stream open."""
    accepted = {"Accept": "application/json, text/event-stream"}
    http = httpx2.Client(headers=AUTHORIZED | accepted, timeout=60)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    opened = http.post(url, json=message("initialize", hello))
    http.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]
    http.post(url, json={"jsonrpc": "2.0", "method": "notifications/initialized"})
    return closing(http)


def message(method, params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@pytest.mark.slow
def test_a_call_in_a_session_ends_when_its_client_disconnects(web, server):
    page = EndlessPage()
    read = message("tools/call", {"name": "read", "arguments": {"url": web({"/": page}).url()}})
    with session_at(server) as http:
        with http.stream("POST", server, json=read):
            assert page.is_asked_for.wait(_BEFORE_ANY_DEADLINE)
        assert page.is_dropped.wait(_BEFORE_ANY_DEADLINE)
        assert http.post(server, json=message("ping", {})).status_code == 200


@pytest.mark.slow
@pytest.mark.server
def test_an_abandoned_session_expires(place):
    def has_expired():
        time.sleep(1.5)  # A request starts the session's time again.
        return http.post(url, json=message("ping", {})).status_code == 404

    with listening(place, "--max-idle=1") as url, session_at(url) as http:
        wait_until(has_expired)


@pytest.mark.slow
def test_a_search_reads_its_results_through_the_ladder_and_the_guard(web, engine, as_agent):
    private = web({"/": pages.article("Secret")}, "127.0.0.2")
    site = web({"/a": manual("A"), "/wall": pages.LOGIN})
    urls = [site.url("/a"), site.url("/wall"), private.url()]
    results = [{"url": url, "title": "Ferries", "content": "About ferries."} for url in urls]
    engine.routes["/search"] = text(json.dumps({"results": results}), "application/json")

    async def act(client):
        found = await call(client, "search", query="ferries", limit=2)
        assert [each["url"] for each in found["results"]] == urls[:2] and not site.log
        found = await call(client, "search", query="ferries", read=True, max_chars=2000)
        good, wall, refused = (each["page"] for each in found["results"])
        assert good["markdown"].startswith("# A") and len(good["markdown"]) <= 2000
        assert (wall["reason"], refused["reason"]) == ("login_required", "address_refused")
        assert "1 page fits" in found["warnings"][0]
        engine.routes["/search"] = Reply("", 403)
        assert "search.formats" in await refusal(client, "search", query="ferries")

    as_agent(act)
    assert private.connections == 0


@pytest.mark.slow
def test_a_refresh_lists_what_changed_and_holds_back_an_outage(web, as_agent):
    others = [f"/{n}" for n in range(5)]
    site = web(
        {
            "/": pages.distinct("Home", links=["/kettle", "/old", *others]),
            "/kettle": shop(45),
            "/old": pages.distinct("Old", "Zeppelins moor here."),
            **{path: pages.distinct(path) for path in others},
        }
    )

    async def act(client):
        schema = {"fields": {"price": {"css": "b"}}}
        name = (await call(client, "crawl", seeds=[site.url()], extract=schema))["id"]

        async def refreshed():
            await call(client, "crawl_refresh", id=name)
            return await call(client, "crawl_changes", id=name, wait_seconds=50)

        async def urls_with(query):
            found = await call(client, "crawl_search", id=name, query=query)
            return [each["url"] for each in found["passages"]]

        assert "crawl_refresh" in await refusal(client, "crawl_changes", id=name, wait_seconds=50)
        assert await urls_with("zeppelins") == [site.url("/old")]
        del site.routes["/old"]
        site.routes["/kettle"] = shop(39).replace("<ul>", "<ul><li><a href=/new>Sale</a></li>")
        site.routes["/new"] = pages.distinct("New", "Hovercraft leave hourly.")
        found = await refreshed()
        changed, new, gone = found["changes"]
        assert found["counts"] == {"changed": 1, "new": 1, "gone": 1} and not found["held_back"]
        assert (new["url"], gone["url"]) == (site.url("/new"), site.url("/old"))
        assert "+It costs **39**" in changed["diff"] and changed["fields"] == ["price: 45 -> 39"]
        cut = await call(client, "crawl_changes", id=name, limit=1, max_chars=10)
        assert [(len(c["diff"]), c["diff_is_cut"]) for c in cut["changes"]] == [(10, True)]
        rest = await call(client, "crawl_changes", id=name, offset=cut["next_offset"])
        assert rest["changes"] == [new, gone] and rest["next_offset"] is None
        assert [await urls_with("zeppelins"), await urls_with("hovercraft")] == [[], [new["url"]]]
        listed = {each["url"] for each in (await call(client, "crawl_pages", id=name))["pages"]}
        assert listed == set(map(site.url, ["/", "/kettle", "/new", *others]))

        for path in ("/new", *others):
            del site.routes[path]
        found = await refreshed()
        assert found["held_back"] == {"gone": 6} and "likely outage" in found["warnings"][0]
        assert sum(each.get("held_back") == "gone" for each in found["changes"]) == 6
        assert await urls_with("hovercraft") == [new["url"]]
        kept = (await call(client, "crawl_pages", id=name))["pages"]
        assert {each["url"] for each in kept} == listed
        assert sum("is_stale" in each for each in kept) == 6

        site.routes["/"] = EndlessPage()
        await call(client, "crawl_refresh", id=name)
        assert "still running" in await refusal(client, "crawl_refresh", id=name)
        await call(client, "crawl_cancel", id=name)
        stopped = await call(client, "crawl_changes", id=name)
        assert stopped["state"] == "cancelled" and "changes" not in stopped

    as_agent(act)
