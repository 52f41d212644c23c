"""The Scrapy settings of this project's own spiders. Any that a user sets wins."""

from scrapy.settings import BaseSettings

from occam_crawler.about import USER_AGENT
from occam_crawler.scope.sites import MAX_URL_LENGTH

MAX_BODY_BYTES = 32 * 2**20

_DEFAULTS = {
    "USER_AGENT": USER_AGENT,
    "DOWNLOAD_DELAY": 0.25,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "DOWNLOAD_MAXSIZE": MAX_BODY_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    "URLLENGTH_LIMIT": MAX_URL_LENGTH,
    "RETRY_ENABLED": False,
    "FEED_EXPORT_ENCODING": "utf-8",
    # There is one item to a response, and the default starts a hundred tasks for it.
    "CONCURRENT_ITEMS": 1,
}


def apply_defaults(settings: BaseSettings) -> None:
    settings.setdict(_DEFAULTS, "addon")
    settings["ADDONS"].setdefault("occam_crawler.Addon", 500)
    for scheme in ("data", "file", "ftp", "s3"):
        settings["DOWNLOAD_HANDLERS"].setdefault(scheme, None)
