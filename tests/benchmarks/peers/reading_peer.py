"""Reads each URL in turn with a warm client, and prints the seconds that each took, as JSON.

Arguments: a file of URLs, and a browser's path for Crawl4AI or else nothing, for httpx with
Trafilatura. The first five are not counted.
"""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

urls, browser = Path(sys.argv[1]).read_text().split(), sys.argv[2:]


async def timed(read):
    seconds = []
    for url in urls:
        started = time.perf_counter()
        await read(url)
        seconds.append(time.perf_counter() - started)
    return seconds[5:]


async def with_httpx():
    import httpx
    import trafilatura

    async def read(url):
        html = (await client.get(url)).text
        trafilatura.extract(html, url, output_format="markdown", include_links=True)

    async with httpx.AsyncClient(trust_env=False) as client:
        return await timed(read)


async def with_crawl4ai():
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
    from playwright.async_api import BrowserType

    # It has no setting for the browser's path.
    launch, own = BrowserType.launch, {"executable_path": browser[0], "channel": None}
    BrowserType.launch = lambda self, **options: launch(self, **options | own)
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"]
    run = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False)

    async def read(url):
        assert "tok" in (await crawler.arun(url, run)).markdown

    async with AsyncWebCrawler(config=BrowserConfig(extra_args=offline, verbose=False)) as crawler:
        return await timed(read)


print(json.dumps(asyncio.run(with_crawl4ai() if browser else with_httpx())))
