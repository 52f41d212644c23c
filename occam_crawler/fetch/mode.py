"""The three ways to run the ladder, and everything that differs between them.

A crawler's mode is chosen once: by one of our spiders as it is built, or else it is ADDON. Paths
are relative to this package.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from occam_crawler.analysis.options import Detail


@dataclass(frozen=True)
class Mode:
    controller: str = "ladder.controller.LadderController"
    site_accounts: str = "hosts.sites.SiteAccounts"
    substitutes: Mapping[str, str] = field(default_factory=dict)
    """The components to use in place of those that addon.py lists."""
    middlewares: Mapping[str, int] = field(default_factory=dict)
    """Further downloader middlewares, with their priorities."""
    extensions: tuple[str, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Defaults, beyond those in defaults.py."""
    detail: Detail = Detail.CONTENT
    """How much of each page is worked out."""
    spider_owns_cookies: bool = False
    """A browser is given the spider's cookies, and no cookie is dropped to save memory."""


SITE = Mode()
"""Under the `site` spider, whose scheduler and pipelines are in the package `crawl`."""

READER = Mode(
    settings={"DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS": 64, "HTTPERROR_ALLOW_ALL": True}
)
"""Under a Reader, `scrapy read` or a person's window, where someone is waiting for the answer."""

ADDON = Mode(
    controller="passthrough.controller.PassthroughController",
    site_accounts="passthrough.sites.PassthroughSiteAccounts",
    substitutes={
        f"middlewares.{module}.{name}": f"passthrough.middlewares.{name}"
        for module, name in (
            ("attempts", "StartMiddleware"),
            ("cache", "CacheMiddleware"),
            ("compression", "CompressionMiddleware"),
            ("redirects", "MetaRefreshMiddleware"),
            ("redirects", "RedirectMiddleware"),
            ("retry", "RetryMiddleware"),
            ("robots", "RobotsMiddleware"),
        )
    },
    middlewares={"passthrough.gate.GateMiddleware": 1},
    extensions=("passthrough.monkey_queue.MonkeyQueueWriter", "passthrough.jobdir.PlainMeta"),
    detail=Detail.VERDICT,
    spider_owns_cookies=True,
)
"""In someone else's project, whose spider reads each response itself."""
