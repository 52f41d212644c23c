"""The add-on, which puts the ladder's components into a Scrapy project's settings."""

import logging
from collections.abc import Mapping
from typing import Self

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import (
    httpcache,
    httpcompression,
    redirect,
    retry,
    robotstxt,
    stats,
)
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings
from scrapy.spidermiddlewares import httperror
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from occam_crawler.about import NAME
from occam_crawler.fetch.delayed_requests import DelayedRequests
from occam_crawler.fetch.download.handler import LadderDownloadHandler
from occam_crawler.fetch.internals.middlewares import use_bundled_suffix_list
from occam_crawler.fetch.middlewares.cache import CacheMiddleware
from occam_crawler.fetch.middlewares.classifier import ClassifierMiddleware
from occam_crawler.fetch.middlewares.compression import CompressionMiddleware
from occam_crawler.fetch.middlewares.identity import IdentityMiddleware
from occam_crawler.fetch.middlewares.pacing import PacingMiddleware
from occam_crawler.fetch.middlewares.policy import PolicyMiddleware
from occam_crawler.fetch.middlewares.proxy import ProxyMiddleware
from occam_crawler.fetch.middlewares.redirects import MetaRefreshMiddleware, RedirectMiddleware
from occam_crawler.fetch.middlewares.retry import RetryMiddleware
from occam_crawler.fetch.middlewares.robots import RobotsMiddleware
from occam_crawler.fetch.middlewares.scope import ScopeMiddleware
from occam_crawler.fetch.middlewares.start import StartMiddleware
from occam_crawler.fetch.middlewares.stats import DownloaderStats
from occam_crawler.fetch.mode import Mode
from occam_crawler.fetch.passthrough.middlewares import HttpErrorMiddleware
from occam_crawler.fetch.passthrough.mode import ADDON
from occam_crawler.fetch.services import choose_mode
from occam_crawler.fetch.session_saver import SessionSaver
from occam_crawler.masking import mask_logs

logger = logging.getLogger(__name__)

# Requests pass from low to high, and responses from high to low. The classifier has to come after
# decompression (590) and redirects (600), and before the meta refresh and the policy.
_MIDDLEWARES: Mapping[type, int] = {
    StartMiddleware: 45,
    ScopeMiddleware: 60,
    ProxyMiddleware: 70,
    IdentityMiddleware: 340,
    PolicyMiddleware: 583,
    ClassifierMiddleware: 585,
    PacingMiddleware: 950,
}
# Scrapy's own, each with its replacement.
_REPLACED: Mapping[type, type] = {
    robotstxt.RobotsTxtMiddleware: RobotsMiddleware,
    retry.RetryMiddleware: RetryMiddleware,
    redirect.MetaRefreshMiddleware: MetaRefreshMiddleware,
    redirect.RedirectMiddleware: RedirectMiddleware,
    httpcompression.HttpCompressionMiddleware: CompressionMiddleware,
    stats.DownloaderStats: DownloaderStats,
    httpcache.HttpCacheMiddleware: CacheMiddleware,
}
_REPLACED_FOR_SPIDERS: Mapping[type, type] = {httperror.HttpErrorMiddleware: HttpErrorMiddleware}
# Any other replacement takes the priority of the middleware that it replaces.
_OWN_PRIORITIES: Mapping[type, int] = {MetaRefreshMiddleware: 584}
_EXTENSIONS = (DelayedRequests, SessionSaver)
_DEFAULTS = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
_COVERED_BY_OURS = ("HTTP11DownloadHandler", "ScrapyPlaywrightDownloadHandler")


class Addon:
    """Enable with `ADDONS = {"occam_crawler.Addon": 500}`. A project's own settings win."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(choose_mode(crawler, ADDON))

    def __init__(self, mode: Mode) -> None:
        self._mode = mode

    def update_settings(self, settings: Settings) -> None:
        reactor = settings["TWISTED_REACTOR"] or "asyncio"
        if not settings.getbool("TWISTED_REACTOR_ENABLED") or "asyncio" not in reactor:
            raise NotConfigured("it needs Twisted's asyncio reactor, so no response is judged")
        use_bundled_suffix_list()
        mask_logs(NAME)
        settings.setdict(_DEFAULTS, "addon")
        add = settings.setdefault_in_component_priority_dict
        for extension in (*_EXTENSIONS, *self._mode.extensions):
            add("EXTENSIONS", extension, 0)
        for middleware, order in {**_MIDDLEWARES, **self._mode.middlewares}.items():
            add("DOWNLOADER_MIDDLEWARES", self._for_mode(middleware), order)
        self._replace(settings, "DOWNLOADER_MIDDLEWARES", _REPLACED)
        self._replace(settings, "SPIDER_MIDDLEWARES", _REPLACED_FOR_SPIDERS)
        self._set_handlers(settings)

    def _for_mode(self, middleware: type) -> type:
        return self._mode.substitutes.get(middleware, middleware)

    def _replace(self, settings: Settings, name: str, table: Mapping[type, type]) -> None:
        """Put ours in the place of each of Scrapy's middlewares that the project has enabled."""
        in_use = settings.get_component_priority_dict_with_base(name)
        enabled = {load_object(key): order for key, order in in_use.items()}
        for theirs, ours in table.items():
            if enabled.get(theirs) is not None:
                order = _OWN_PRIORITIES.get(ours, enabled[theirs])
                settings.set_in_component_priority_dict(name, theirs, None)
                settings.setdefault_in_component_priority_dict(name, self._for_mode(ours), order)

    def _set_handlers(self, settings: Settings) -> None:
        for scheme in ("http", "https"):
            current = settings.getwithbase("DOWNLOAD_HANDLERS")[scheme]
            name = getattr(current, "__name__", str(current)).rpartition(".")[2]
            if name in _COVERED_BY_OURS:
                settings["DOWNLOAD_HANDLERS"][scheme] = global_object_name(LadderDownloadHandler)
            elif current and name != LadderDownloadHandler.__name__:
                logger.warning(
                    "DOWNLOAD_HANDLERS keeps %s for %s, so those requests are classified but get "
                    "no browser, signature, deadline or address guard",
                    name,
                    scheme,
                )
