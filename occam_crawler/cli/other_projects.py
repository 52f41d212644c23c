"""The settings under which these commands run inside someone else's Scrapy project."""

from scrapy.settings import SETTINGS_PRIORITIES, Settings

_OWN_SPIDERS = "occam_crawler.crawl.spider"
OF_FETCHING = (
    "AUTOTHROTTLE_",
    "CONCURRENT_REQUESTS",
    "DEFAULT_REQUEST_HEADERS",
    "DOWNLOAD_DELAY",
    "DOWNLOAD_SLOTS",
    "DOWNLOAD_VERIFY_CERTIFICATES",
    "OCCAM_",
    "PLAYWRIGHT_LAUNCH_OPTIONS",
    "ROBOTSTXT_",
    "USER_AGENT",
)


def for_own_spiders(settings: Settings) -> Settings:
    """Keep the project's identity and delays, but not its pipelines, feeds or JOBDIR."""
    if _OWN_SPIDERS in settings.getlist("SPIDER_MODULES"):
        return settings
    own = Settings()
    own.setmodule("occam_crawler.settings", "project")
    for name in settings:
        priority = settings.getpriority(name) or 0
        if priority >= SETTINGS_PRIORITIES["cmdline"] or (
            priority and name.startswith(OF_FETCHING)
        ):
            own.set(name, settings[name], priority)
    return own
