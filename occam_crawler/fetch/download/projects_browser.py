"""Requests with meta["playwright"]: scrapy-playwright as the project has set it up."""

import asyncio
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.fetch.browser.locate import find_browser, has_playwrights_own
from occam_crawler.fetch.internals.playwright import started_playwright_handler


class ProjectsBrowser:
    """The project's own scrapy-playwright browser, started on its first request."""

    def __init__(self, crawler: Crawler, configured: Path | None) -> None:
        self._crawler = crawler
        self._configured = configured
        self._handler: Any = None
        self._lock = asyncio.Lock()

    async def download(self, request: Request) -> Response:
        async with self._lock:
            if self._handler is None:
                needs_path = self._configured or not has_playwrights_own()
                path = find_browser(self._configured) if needs_path else None
                self._handler = await started_playwright_handler(self._crawler, path)
        response: Response = await self._handler.download_request(request)
        return response

    async def close(self) -> None:
        handler, self._handler = self._handler, None
        if handler:
            await handler.close()
