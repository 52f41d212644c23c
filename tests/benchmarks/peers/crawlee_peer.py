"""Crawlee's Parsel crawler, saving the HTML and what html-to-markdown makes of the whole page.

Crawlee for Python has no Markdown of its own. Arguments are as for the Scrapy peer.
"""

import asyncio
import sys
from hashlib import sha1
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient
from html_to_markdown import convert

out, seeds, concurrency, _ = sys.argv[1:]


async def main():
    at_once = int(concurrency)
    crawler = ParselCrawler(
        concurrency_settings=ConcurrencySettings(at_once, at_once, desired_concurrency=at_once),
        storage_client=MemoryStorageClient(),
        respect_robots_txt_file=True,
        max_request_retries=0,
        retry_on_blocked=False,
    )

    @crawler.router.default_handler
    async def save(context):
        name, body = (
            sha1(context.request.url.encode()).hexdigest(),
            await context.http_response.read(),
        )
        Path(out, f"{name}.html").write_bytes(body)
        Path(out, f"{name}.md").write_text(convert(body.decode(errors="replace")).content or "")
        if "/p/" not in context.request.url:  # The real pages' links lead off the sites.
            await context.enqueue_links()

    await crawler.run(seeds.split(","))


Path(out).mkdir(parents=True)
asyncio.run(main())
