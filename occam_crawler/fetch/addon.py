"""The add-on, which puts the ladder's components into a Scrapy project's settings."""

import logging
from collections.abc import Mapping
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from occam_crawler.about import NAME
from occam_crawler.fetch.internals.middlewares import use_bundled_suffix_list
from occam_crawler.fetch.mode import ADDON, Mode
from occam_crawler.fetch.parts import mode_of
from occam_crawler.masking import mask_logs

logger = logging.getLogger(__name__)

# Requests pass from low to high, and responses from high to low. The classifier has to come after
# decompression (590) and redirects (600), and before the meta refresh and the policy.
_MIDDLEWARES = {
    "middlewares.attempts.StartMiddleware": 45,
    "middlewares.scope.ScopeMiddleware": 60,
    "middlewares.proxy.ProxyMiddleware": 70,
    "middlewares.identity.IdentityMiddleware": 340,
    "middlewares.attempts.PolicyMiddleware": 583,
    "middlewares.attempts.ClassifierMiddleware": 585,
    "middlewares.pacing.PacingMiddleware": 950,
}
# Scrapy's own, each with its replacement, which takes its priority unless one is given here.
_REPLACED = {
    "robotstxt.RobotsTxtMiddleware": ("middlewares.robots.RobotsMiddleware", None),
    "retry.RetryMiddleware": ("middlewares.retry.RetryMiddleware", None),
    "redirect.MetaRefreshMiddleware": ("middlewares.redirects.MetaRefreshMiddleware", 584),
    "redirect.RedirectMiddleware": ("middlewares.redirects.RedirectMiddleware", None),
    "httpcompression.HttpCompressionMiddleware": (
        "middlewares.compression.CompressionMiddleware",
        None,
    ),
    "stats.DownloaderStats": ("middlewares.stats.DownloaderStats", None),
    "httpcache.HttpCacheMiddleware": ("middlewares.cache.CacheMiddleware", None),
}
_REPLACED_FOR_SPIDERS = {
    "httperror.HttpErrorMiddleware": ("passthrough.middlewares.HttpErrorMiddleware", None)
}
_EXTENSIONS = ("delayed_requests.DelayedRequests", "session_saver.SessionSaver")
_DEFAULTS = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
_HANDLER = f"{__package__}.download.handler.LadderDownloadHandler"
_COVERED_BY_OURS = ("HTTP11DownloadHandler", "ScrapyPlaywrightDownloadHandler")


class Addon:
    """Enable with `ADDONS = {"occam_crawler.Addon": 500}`. A project's own settings win."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(mode_of(crawler))

    def __init__(self, mode: Mode = ADDON) -> None:
        self._mode = mode

    def update_settings(self, settings: Settings) -> None:
        reactor = settings["TWISTED_REACTOR"] or "asyncio"
        if not settings.getbool("TWISTED_REACTOR_ENABLED") or "asyncio" not in reactor:
            raise NotConfigured("it needs Twisted's asyncio reactor, so no response is judged")
        use_bundled_suffix_list()
        mask_logs(NAME)
        settings.setdict(_DEFAULTS, "addon")
        add = settings.setdefault_in_component_priority_dict
        for path in (*_EXTENSIONS, *self._mode.extensions):
            add("EXTENSIONS", self._load(path), 0)
        for path, order in {**_MIDDLEWARES, **self._mode.middlewares}.items():
            add("DOWNLOADER_MIDDLEWARES", self._load(path), order)
        self._replace(settings, "DOWNLOADER_MIDDLEWARES", _REPLACED)
        self._replace(settings, "SPIDER_MIDDLEWARES", _REPLACED_FOR_SPIDERS)
        self._set_handlers(settings)

    def _load(self, path: str) -> Any:
        return load_object(f"{__package__}.{self._mode.substitutes.get(path, path)}")

    def _replace(
        self, settings: Settings, name: str, table: Mapping[str, tuple[str, int | None]]
    ) -> None:
        in_use = settings.get_component_priority_dict_with_base(name)
        enabled = {load_object(key): order for key, order in in_use.items()}
        for theirs, (ours, place) in table.items():
            built_in = load_object(f"scrapy.{name.lower().replace('_', '')}.{theirs}")
            if enabled.get(built_in) is not None:
                settings.set_in_component_priority_dict(name, built_in, None)
                settings.setdefault_in_component_priority_dict(
                    name, self._load(ours), place or enabled[built_in]
                )

    def _set_handlers(self, settings: Settings) -> None:
        for scheme in ("http", "https"):
            current = settings.getwithbase("DOWNLOAD_HANDLERS")[scheme]
            name = getattr(current, "__name__", str(current)).rpartition(".")[2]
            if name in _COVERED_BY_OURS:
                settings["DOWNLOAD_HANDLERS"][scheme] = _HANDLER
            elif current and name != _HANDLER.rpartition(".")[2]:
                logger.warning(
                    "DOWNLOAD_HANDLERS keeps %s for %s, so those requests are classified but get "
                    "no browser, signature, deadline or address guard",
                    name,
                    scheme,
                )
