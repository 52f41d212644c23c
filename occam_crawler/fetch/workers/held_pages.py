"""The parsed pages that a worker holds until their records are asked for.

A browser's page is analysed at each look, within the visit's time. Only the last look's records are
wanted, and extracting them may stall, so they are a job of their own once the visit is over.
"""

from occam_crawler.page.large_trees import LARGE_PAGE
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse

MOST_HELD = 16
"""Scrapy's default for CONCURRENT_REQUESTS."""


class HeldPages:
    def __init__(self) -> None:
        self._by_url: dict[str, Page] = {}

    def hold(self, page: Page) -> None:
        """Hold a page in the place of its last look. The oldest go, as a visit may have failed."""
        self._by_url.pop(page.response.url, None)
        self._by_url[page.response.url] = page
        while len(self._by_url) > 1 and self._is_too_much:
            del self._by_url[next(iter(self._by_url))]

    def take(self, raw: RawResponse) -> Page:
        """Return a response's page, which is a new one unless it is held."""
        page = self._by_url.pop(raw.url, None)
        if page and (page.response.body, page.response.secrets) == (raw.body, raw.secrets):
            return page
        return Page(raw)

    @property
    def _is_too_much(self) -> bool:
        size = sum(len(page.response.body) for page in self._by_url.values())
        return len(self._by_url) > MOST_HELD or size > LARGE_PAGE
