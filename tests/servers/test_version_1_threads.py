"""Version 1's blocking routes leave free the default executor, which every scrape needs."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import Request
from starlette.routing import Route

from occam_crawler.servers.firecrawl.bodies import good
from occam_crawler.servers.firecrawl.version_1 import version_1_routes
from tests.support.system import run


def test_a_status_needs_no_thread_of_the_default_executor():
    status = Route("/v2/crawl/{id}", lambda request: good(status="completed", data=[]))
    [route] = version_1_routes([status])

    async def answer():
        with ThreadPoolExecutor() as closed:
            asyncio.get_running_loop().set_default_executor(closed)
        return await route.endpoint(Request({"type": "http"}))

    assert json.loads(run(answer()).body)["status"] == "completed"
