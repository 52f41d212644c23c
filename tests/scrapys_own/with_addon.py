"""A pytest plugin for Scrapy's own tests: it turns the add-on on in each of their crawlers.

A test that builds one of Scrapy's middlewares by hand gets the add-on's stand-in for it.
"""

import pytest
from scrapy.settings import default_settings

from occam_crawler.fetch.passthrough import middlewares

STAND_INS = {
    "HttpCacheMiddleware": middlewares.CacheMiddleware,
    "HttpCompressionMiddleware": middlewares.CompressionMiddleware,
    "HttpErrorMiddleware": middlewares.HttpErrorMiddleware,
    "MetaRefreshMiddleware": middlewares.MetaRefreshMiddleware,
    "RedirectMiddleware": middlewares.RedirectMiddleware,
    "RetryMiddleware": middlewares.RetryMiddleware,
}


@pytest.fixture(autouse=True)
def addon(request, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(default_settings, "ADDONS", {"occam_crawler.Addon": 500})
    # Two of the changes that the manual lists, turned off as a project would.
    monkeypatch.setattr("occam_crawler.fetch.addon._DEFAULTS", {})
    monkeypatch.setenv("OCCAM_ALLOW_PRIVATE", "127.0.0.0/8,0.0.0.0,::1")
    monkeypatch.setenv("OCCAM_STATE_DIR", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("OCCAM_WORKERS", "0")
    for name, stand_in in STAND_INS.items():
        if hasattr(request.module, name):
            monkeypatch.setattr(request.module, name, stand_in)
        if getattr(getattr(request.cls, "mwcls", None), "__name__", "") == name:
            monkeypatch.setattr(request.cls, "mwcls", stand_in)
