"""What differs between the three ways to run the ladder.

A crawler's mode is chosen once. One of our spiders chooses SITE or READER as it is built. Any other
spider gets ADDON, which is in passthrough/mode.py.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from occam_crawler.analysis.options import Detail
from occam_crawler.fetch.hosts.sites import SiteAccounts
from occam_crawler.fetch.ladder.controller import LadderController


@dataclass(frozen=True)
class Mode:
    controller: type[LadderController] = LadderController
    site_accounts: type[SiteAccounts] = SiteAccounts
    substitutes: Mapping[type, type] = field(default_factory=dict)
    """The components to use in place of those that addon.py lists."""
    middlewares: Mapping[type, int] = field(default_factory=dict)
    """Further downloader middlewares, with their priorities."""
    extensions: tuple[type, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Defaults, beyond those in defaults.py."""
    detail: Detail = Detail.CONTENT
    """How much of each page is worked out."""
    spare_workers: int = 0
    """How many more analysis workers may start while slow pages hold up the usual ones."""
    spare_tabs: int = 0
    """How many more tabs may open while slow pages of other hosts hold the usual ones."""
    makes_checks: bool = True
    spider_owns_cookies: bool = False
    """A browser is given the spider's cookies, and no cookie is dropped to save memory."""


SITE = Mode()
"""Under the `site` spider, whose scheduler and pipelines are in the package `crawl`."""

_READERS_REQUESTS = 320
"""A server takes 128 reads at once, and each may be waiting for a robots.txt or a check."""

READER = Mode(
    settings={
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": _READERS_REQUESTS,
        "HTTPERROR_ALLOW_ALL": True,
    },
    spare_workers=4,
    spare_tabs=12,
)
"""Under a Reader, `scrapy read` or a person's window, where someone is waiting for the answer."""
