"""The add-on that wires the ladder into a Scrapy project."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

from occam_crawler.about import NAME
from occam_crawler.masking import mask_logs

if TYPE_CHECKING:
    from scrapy.settings import Settings

logger = logging.getLogger(__name__)

_OURS = "occam_crawler.middlewares."

# Requests pass from low to high, and responses from high to low. The classifier has to come after
# decompression (590) and redirects (600), and before the meta refresh and the policy.
_MIDDLEWARES = {
    "gate.GateMiddleware": 1,
    "start.StartMiddleware": 45,
    "scope.ScopeMiddleware": 60,
    "proxy.ProxyMiddleware": 70,
    "identity.IdentityMiddleware": 340,
    "policy.PolicyMiddleware": 583,
    "classifier.ClassifierMiddleware": 585,
    "pacing.PacingMiddleware": 950,
}
# Scrapy's own, each with its stand-in, which takes its priority unless one is given here.
_REPLACED = {
    "robotstxt.RobotsTxtMiddleware": ("robots.RobotsMiddleware", None),
    "retry.RetryMiddleware": ("retry.RetryMiddleware", None),
    "redirect.MetaRefreshMiddleware": ("redirects.MetaRefreshMiddleware", 584),
    "redirect.RedirectMiddleware": ("redirects.RedirectMiddleware", None),
    "httpcompression.HttpCompressionMiddleware": ("compression.CompressionMiddleware", None),
    "stats.DownloaderStats": ("stats.DownloaderStats", None),
    "httpcache.HttpCacheMiddleware": ("cache.CacheMiddleware", None),
}
_REPLACED_FOR_SPIDERS = {"httperror.HttpErrorMiddleware": ("http_errors.HttpErrorMiddleware", None)}
_DELAYS = "occam_crawler.extensions.delayed_requests.DelayedRequests"
_TO_A_PERSON = (
    "occam_crawler.extensions.monkey_queue.MonkeyQueueWriter",
    "occam_crawler.extensions.session_saver.SessionSaver",
)
_DEFAULTS = {
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
_HANDLER = "occam_crawler.download.handler.LadderDownloadHandler"
_COVERED_BY_OURS = ("HTTP11DownloadHandler", "ScrapyPlaywrightDownloadHandler")


class Addon:
    """Enable with `ADDONS = {"occam_crawler.Addon": 500}`. A project's own settings win."""

    def update_settings(self, settings: Settings) -> None:
        # Imported here so that importing the package does not import Scrapy.
        from scrapy.exceptions import NotConfigured
        from scrapy.utils.misc import load_object

        from occam_crawler.compat import use_bundled_suffix_list
        from occam_crawler.extensions.handover import Handover

        reactor = settings["TWISTED_REACTOR"]
        if not settings.getbool("TWISTED_REACTOR_ENABLED") or "asyncio" not in (
            reactor or "asyncio"
        ):
            raise NotConfigured("it needs Twisted's asyncio reactor, so no response is judged")
        use_bundled_suffix_list()
        mask_logs(NAME)
        settings.setdict(_DEFAULTS, "addon")
        names_both = any(
            load_object(key) is Handover for key in settings["EXTENSIONS"] if "Handover" in str(key)
        )
        for path in (_DELAYS, *(() if names_both else _TO_A_PERSON)):
            settings.setdefault_in_component_priority_dict("EXTENSIONS", load_object(path), 0)

        name = "DOWNLOADER_MIDDLEWARES"
        for path, order in _MIDDLEWARES.items():
            settings.setdefault_in_component_priority_dict(name, load_object(_OURS + path), order)
        self._replace(settings, name, "scrapy.downloadermiddlewares.", _REPLACED)
        self._replace(
            settings, "SPIDER_MIDDLEWARES", "scrapy.spidermiddlewares.", _REPLACED_FOR_SPIDERS
        )
        self._set_handlers(settings)

    def _replace(
        self,
        settings: Settings,
        name: str,
        package: str,
        table: Mapping[str, tuple[str, int | None]],
    ) -> None:
        from scrapy.utils.misc import load_object

        in_use = settings.get_component_priority_dict_with_base(name)
        enabled = {load_object(key): order for key, order in in_use.items()}
        for theirs, (ours, place) in table.items():
            built_in = load_object(package + theirs)
            if enabled.get(built_in) is not None:
                settings.set_in_component_priority_dict(name, built_in, None)
                settings.setdefault_in_component_priority_dict(
                    name, load_object(f"{_OURS}overrides.{ours}"), place or enabled[built_in]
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
