"""Every use of a name that Scrapy, Twisted or scrapy-playwright keep private or undocumented.

test_compat.py fails when one of them changes, and test_structure.py when one is used elsewhere.
"""

from occam_crawler.compat.engine import (
    DownloadSlots,
    attachments,
    is_closing,
    is_interactive,
    requests_in_downloader,
    wake,
)
from occam_crawler.compat.http import codecs, http_handler, is_tunnel_error, on_connected
from occam_crawler.compat.middlewares import (
    cookies_in_jar,
    drop_cookies,
    fill_cookie_jar,
    follow_refresh,
    request_of,
    use_bundled_suffix_list,
    wrap_cache_storage,
)
from occam_crawler.compat.playwright import playwright_handler, started_playwright_handler

__all__ = [
    "DownloadSlots",
    "attachments",
    "codecs",
    "cookies_in_jar",
    "drop_cookies",
    "fill_cookie_jar",
    "follow_refresh",
    "http_handler",
    "is_closing",
    "is_interactive",
    "is_tunnel_error",
    "on_connected",
    "playwright_handler",
    "request_of",
    "requests_in_downloader",
    "started_playwright_handler",
    "use_bundled_suffix_list",
    "wake",
    "wrap_cache_storage",
]
