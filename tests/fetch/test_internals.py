"""The private names that `fetch.internals` uses, and what importing the package loads."""

import subprocess
import sys

import pytest
from scrapy import Spider
from scrapy.core.downloader import Downloader, Slot
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.core.engine import _Slot
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.utils.test import get_crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from twisted.internet.endpoints import HostnameEndpoint
from twisted.web.client import HTTPConnectionPool

from occam_crawler.fetch.internals.middlewares import use_bundled_suffix_list
from occam_crawler.fetch.internals.playwright import playwright_handler


def test_scrapy_still_has_the_private_names():
    handler = HTTP11DownloadHandler(get_crawler(Spider))
    assert handler._contextFactory._verify_certificates is False
    assert {"_connections", "_timeouts"} <= vars(handler._pool).keys()
    assert {"_newConnection", "_putConnection", "_removeConnection"} <= vars(
        HTTPConnectionPool
    ).keys()
    assert callable(handler._contextFactory.creatorForNetloc(b"a.test", 443)._createConnection)
    assert HostnameEndpoint._hostAsBytesAndText("a.test") == (False, b"a.test", "a.test")
    assert {"active", "concurrency", "delay", "jitter", "lastseen"} <= set(Slot.__slots__)
    assert {"active", "slots", "per_slot_settings"} <= set(Downloader.__init__.__code__.co_names)
    assert cookies.CookiesMiddleware().jars[None].jar._cookies == {}
    assert {"nextcall", "closing", "close_if_idle"} <= set(_Slot.__init__.__code__.co_names)
    assert {"_redirect", "_redirect_request_using_get"} <= vars(BaseRedirectMiddleware).keys()


def test_scrapy_playwright_still_has_the_settings_that_are_overridden():
    stock = ScrapyPlaywrightDownloadHandler(get_crawler(Spider))
    ours, _ = playwright_handler(get_crawler(Spider), provider=None)
    assert vars(ours).keys() - vars(stock).keys() == {"browser_provider"}
    assert "browser_provider" in type(stock)._maybe_launch_browser.__code__.co_names
    assert vars(ours.config).keys() == vars(stock.config).keys()


def test_cookies_use_the_bundled_suffix_list():
    use_bundled_suffix_list()
    assert cookies._split_domain.suffix_list_urls == ()
    assert "_split_domain" in cookies._is_public_domain.__code__.co_names
    assert cookies._is_public_domain("co.uk")


@pytest.mark.slow
def test_a_crawl_does_not_import_the_listeners_that_are_off():
    check = (
        "import sys; from scrapy.crawler import CrawlerRunner;"
        "from occam_crawler.crawl.spider import SiteSpider;"
        "runner = CrawlerRunner();"
        "settings = runner.create_crawler(runner.create_crawler(SiteSpider)).settings;"
        "settings.get_component_priority_dict_with_base('EXTENSIONS');"
        "sys.exit('aiohttp' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_core_can_be_used_without_scrapy_or_playwright():
    check = (
        "import sys, occam_crawler.verdict, occam_crawler.policy;"
        "occam_crawler.judge_page(b'', 'http://a.test/');"
        "sys.exit(bool({'scrapy', 'playwright', 'twisted'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
