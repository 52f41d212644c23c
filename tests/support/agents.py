"""`occam mcp`, and the SDK's own client for it."""

import os
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.crawling import BIN
from tests.support.system import descendants, running, wait_until
from tests.support.web import free_port

TOKEN = "a-long-secret"
AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}


def command(place, *options):
    flags = place.flags({"OCCAM_ALLOW_PRIVATE": "127.0.0.1"})
    return [str(BIN / "occam"), "mcp", *flags, *map(str, options)]


@contextmanager
def listening(place, *options):
    """Run a server over HTTP, and yield its URL."""
    port, env = free_port(), os.environ | {"OCCAM_MCP_TOKEN": TOKEN}
    with running(command(place, "--http", "--port", port, *options), port, env=env):
        yield f"http://127.0.0.1:{port}/mcp"


@asynccontextmanager
async def client_of(url, mode="auto"):
    http = httpx2.AsyncClient(headers=AUTHORIZED, timeout=60, trust_env=False)
    async with http, Client(streamable_http_client(url, http_client=http), mode=mode) as client:
        yield client


@asynccontextmanager
async def connected(place, transport, *options):
    before = descendants().keys()
    if transport == "stdio":
        program, *arguments = command(place, *options)
        server = StdioServerParameters(command=program, args=arguments, cwd=place.path)
        async with Client(stdio_client(server, sys.__stderr__)) as client:
            yield client
    else:
        with listening(place, *options) as url:
            async with client_of(url) as client:
                yield client
    wait_until(lambda: descendants().keys() <= before, 10)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text
