"""`occam mcp`, with the SDK's own client."""

import asyncio
import os
import re

import httpx2
import pytest

from occam_crawler.servers.mcp.answers import failure
from occam_crawler.verdict.reasons import Outcome, Reason
from tests.support import documents, pages
from tests.support.agents import TOKEN, call, command, connected, refusal
from tests.support.system import run, running
from tests.support.web import free_port, redirect, slow, text

SECTIONS = "".join(f"<h2>Part {n}</h2>" + f"<p>{n}. {pages.PROSE}</p>" * 5 for n in range(30))
LONG = pages.document("Manual", f"<main><h1>Manual</h1>{SECTIONS}</main>")


@pytest.mark.parametrize("transport", ["stdio", pytest.param("http", marks=pytest.mark.slow)])
def test_an_agent_reads_in_parts_and_searches_a_crawl(web, place, transport):
    site = web(
        {
            "/": pages.article("Home", ["/docs/ferry", "/docs/t.pdf", "/docs/wall", "/shop"]),
            "/long": LONG,
            "/docs/ferry": pages.noted("Ferry", "Bicycles travel free. 港口每天六点开放。"),
            "/docs/t.pdf": text(documents.pdf("Dogs travel on deck."), "application/pdf"),
            "/docs/wall": pages.LOGIN,
        }
    )

    async def main():
        async with connected(place, transport) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools.keys() == {
                "read",
                "map",
                "search",
                "crawl",
                *(
                    f"crawl_{n}"
                    for n in ("status", "search", "pages", "cancel", "refresh", "changes")
                ),
            }
            assert tools["read"].input_schema["properties"].keys() == {
                "url",
                "urls",
                "selector",
                "wait_for",
                "offset",
                "max_chars",
                "query",
                "extract",
            }

            parts = [await call(client, "read", url=site.url("/long"), max_chars=5000)]
            while offset := parts[-1]["next_offset"]:
                parts.append(
                    await call(client, "read", url=site.url("/long"), offset=offset, max_chars=5000)
                )
            whole = "".join(part["markdown"] for part in parts)
            assert len(whole) == parts[0]["total_chars"] and len(site.hits("/long")) == 1
            assert all(p["markdown"][0] == "#" and len(p["markdown"]) <= 5000 for p in parts)
            assert len(parts[0]["outline"]) == 31
            assert all(
                whole[h["offset"] :].lstrip("# ").startswith(h["text"]) for h in parts[0]["outline"]
            )
            assert "past the end" in await refusal(
                client, "read", url=site.url("/long"), offset=10**6
            )
            refused = await refusal(client, "read", url=site.url("/docs/wall"))
            assert all(word in refused for word in ("hard_block", "login_required", "the user"))
            part = await call(client, "read", url=site.url("/long"), query="part 17")
            assert part["markdown"].startswith("## Part 17")
            schema = {"fields": {"name": {"css": "h1"}}}
            records = (await call(client, "read", url=site.url("/long"), extract=schema))["records"]
            assert records[0]["name"] == "Manual" and records[0]["fetched_at"]
            assert await refusal(client, "read", url=site.url("/long"), extract="schema.yaml")

            assert "OCCAM_SEARCH_URL=" in await refusal(client, "search", query="ferries")
            both = await call(client, "read", urls=[site.url("/"), site.url("/docs/wall")], depth=1)
            assert [each["ok"] for each in both["results"]] == [True, False]
            assert "ignored: depth." in both["warnings"][0]

            name = (await call(client, "crawl", seeds=[site.url()], allow_paths=["/docs/**"]))["id"]
            assert (await call(client, "crawl_search", id=name, query="zeppelin"))["passages"] == []
            status = await call(client, "crawl_status", id=name, wait_seconds=50)
            assert (status["state"], status["captured"]) == ("finished", 3)
            assert [failure["reason"] for failure in status["failures"]] == ["login_required"]
            listed = await call(client, "crawl_pages", id=name, limit=2)
            assert (len(listed["pages"]), listed["total"], listed["next_offset"]) == (2, 3, 2)
            for query, paths in {
                "travelling bicycle": ["/docs/ferry", "/docs/t.pdf"],
                "dogs zeppelin": ["/docs/t.pdf"],
                "港口": ["/docs/ferry"],
                '"free bicycles"': [],
                'NEAR( x* " url:y -': [],
            }.items():
                found = (await call(client, "crawl_search", id=name, query=query))["passages"]
                assert [passage["url"] for passage in found] == list(map(site.url, paths))

    run(main())
    assert site.hits("/shop") == []


@pytest.mark.slow
def test_an_agent_maps_a_site_and_stops_a_guided_crawl(web, place):
    links = [*(f"/news/{n}" for n in range(200)), "/ferry/timetable"]
    site = web(
        {"/": pages.article("Home", links), "*": lambda h: slow(0.2, pages.distinct(h.path))}
    )

    async def main():
        async with connected(place, "stdio") as client:
            found = await call(client, "map", url=site.url(), search="timetables")
            assert [each["url"] for each in found["urls"]] == [site.url(links[-1])]
            assert (await call(client, "map", url=site.url(), limit=5))["has_more"]
            site.log.clear()
            crawl = await call(client, "crawl", seeds=[site.url()], query="ferry", max_pages=500)
            while len(found := (await call(client, "crawl_pages", id=crawl["id"]))["pages"]) < 9:
                await asyncio.sleep(0.1)
            assert site.url(links[-1]) in [each["url"] for each in found]
            status = await call(client, "crawl_cancel", id=crawl["id"])
            assert status["state"] == "cancelled" and 9 <= status["captured"] < 200

    run(main())


@pytest.mark.slow
def test_an_answer_that_is_cut_says_so(web, place):
    items = "".join(f"<li><b>Item {n}</b></li>" for n in range(250))
    listing = pages.article("List").replace("</main>", f"<ul>{items}</ul></main>")
    dead = [f"/dead/{n}" for n in range(25)]
    site = web({"/": pages.article("Home", ["/long", *dead]), "/list": listing, "/long": LONG})
    asked = {
        "url": site.url("/list?access_token=s3cret-123"),
        "extract": {"each": "li", "fields": {"name": {"css": "b"}}},
    }

    async def main():
        async with connected(place, "stdio") as client:
            first = await call(client, "read", **asked)
            rest = await call(client, "read", **asked, offset=first["next_offset"])
            names = [each["name"] for each in first["records"] + rest["records"]]
            assert names == [f"Item {n}" for n in range(250)] and rest["next_offset"] is None
            assert "s3cret" not in str(first)
            part = await call(client, "read", url=site.url("/long"), query="Part 3")
            assert part["excerpt"] == "passages"
            name = (await call(client, "crawl", seeds=[site.url()]))["id"]
            status = await call(client, "crawl_status", id=name, wait_seconds=50)
            assert "`failures` lists 20 of 25" in status["warnings"][-1]
            assert (await call(client, "crawl_search", id=name, query="part", limit=2))["has_more"]

    run(main())


def test_no_remedy_names_a_command_or_a_setting():
    remedies = [failure(outcome, None) for outcome in Outcome if outcome != Outcome.SUCCESS]
    remedies += [failure(reason.outcome, reason) for reason in Reason]
    assert not re.search(r"scrapy|playbook|[A-Z]_[A-Z]", str([each["remedy"] for each in remedies]))


@pytest.mark.slow
def test_an_agents_arguments_reach_no_private_address_or_file_and_pass_no_cap(web, place):
    private = web({"*": pages.article("Secret")}, "127.0.0.2")
    chain = lambda hit: slow(0.3, pages.article(hit.path, [f"{hit.path}x"]))  # noqa: E731
    site = web({"/away": redirect(private.url()), "*": chain})
    listed = place.write("seeds.txt", site.url("/listed"))

    async def main():
        async with connected(place, "stdio", "--max-pages=4", "--max-crawls=1") as client:
            for url in (private.url(), site.url("/away")):
                assert "address_refused" in await refusal(client, "read", url=url)
            assert "not an http" in await refusal(client, "read", url=listed.as_uri())
            assert "neither a URL" in await refusal(client, "crawl", seeds=[str(listed)])
            assert "no crawl has the id" in await refusal(client, "crawl_status", id="../state")

            name = (await call(client, "crawl", seeds=[private.url(), site.url("/away")]))["id"]
            assert name in await refusal(client, "crawl", seeds=[site.url()])
            status = await call(client, "crawl_status", id=name, wait_seconds=50)
            assert status["not_captured"] == {"unknown_failure/address_refused": 2}

            started = await call(client, "crawl", seeds=[site.url("/a,b")], max_pages=10**6)
            status = await call(client, "crawl_status", id=started["id"], wait_seconds=50)
            assert (started["max_pages"], status["captured"], status["urls_left_out"]) == (4, 4, 1)
            await call(client, "crawl", seeds=[site.url("/left-running")])

    run(main())
    assert private.connections == 0 and site.hits("/listed") == []


@pytest.mark.slow
@pytest.mark.server
def test_http_checks_the_host_the_origin_and_the_token(place):
    for option in ("--host=0.0.0.0", "--allow-host=tools.test"):
        assert "OCCAM_MCP_TOKEN" in place.scrapy("mcp", "--http", option, status=2).stderr
    port, env = free_port(), os.environ | {"OCCAM_MCP_TOKEN": TOKEN}
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }

    def status(**headers):
        own = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, text/event-stream"}
        body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        url = f"http://127.0.0.1:{port}/mcp"
        return httpx2.post(url, json=body, headers=own | headers, timeout=30).status_code

    with running(
        command(place, "--http", "--port", port, "--allow-host=tools.test"), port, env=env
    ):
        assert [status(), status(Host="tools.test")] == [200, 200]
        assert status(Authorization="Bearer wrong") == 401
        assert [status(Host="evil.test"), status(Origin="http://evil.test")] == [421, 403]
        assert "cannot listen" in place.scrapy("mcp", "--http", "--port", port, status=2).stderr
    with running(command(place, "--http", "--port", port), port):
        assert [status(), status(**{"X-Forwarded-For": "203.0.113.9"})] == [200, 403]
