"""Scrapling's spider: plain requests first, and its stealth browser for a blocked or empty page.

Arguments as for scrapy_peer.py.
"""

import logging
import sys
from hashlib import sha1
from pathlib import Path
from urllib.parse import urlsplit

from scrapling.fetchers import AsyncStealthySession, FetcherSession
from scrapling.spiders import Spider

out, seeds, concurrency, per_host, browser = sys.argv[1:]


class Peer(Spider):
    name = "peer"
    start_urls = seeds.split(",")
    allowed_domains = frozenset(urlsplit(seed).netloc for seed in start_urls)
    robots_txt_obey = True
    concurrent_requests = int(concurrency)
    concurrent_requests_per_domain = int(per_host)
    logging_level = logging.WARNING

    def configure_sessions(self, manager):
        manager.add("http", FetcherSession(stealthy_headers=False), default=True)
        stealth = AsyncStealthySession(
            executable_path=browser,
            max_pages=4,
            disable_resources=True,
            google_search=False,
            extra_flags=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"],
        )
        manager.add("stealth", stealth, lazy=True)

    async def is_blocked(self, response):
        return await super().is_blocked(response) or len(response.get_all_text().split()) < 30

    async def retry_blocked_request(self, request, response):
        if response.status < 429:
            request.sid = "stealth"
        return request

    async def parse(self, response):
        Path(out, f"{sha1(response.url.encode()).hexdigest()}.html").write_text(
            response.html_content
        )
        for href in response.css("a::attr(href)").getall():
            yield response.follow(href, sid="http")


Path(out).mkdir(parents=True)
Peer().start()
