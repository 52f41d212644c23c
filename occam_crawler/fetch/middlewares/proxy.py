"""A playbook's `proxy`, put where Scrapy's own proxy middleware takes it from."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from occam_crawler.config.layers import Plans
from occam_crawler.fetch.services import services_of
from occam_crawler.urls.parsing import host_of, is_web

_FROM_PLAYBOOK = "access_proxy_from_playbook"
_FROM_ENVIRONMENT = "_scheme_proxy"


class ProxyMiddleware:
    """Sets each hop's proxy from its host's playbook, unless the request names one."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(services_of(crawler).plans)

    def __init__(self, plans: Plans) -> None:
        self._plans = plans

    def process_request(self, request: Request) -> None:
        meta = request.meta
        if meta.pop(_FROM_PLAYBOOK, False):
            meta.pop("proxy", None)
        proxy = self._plans.for_host(host_of(request.url)).proxy if is_web(request.url) else None
        if proxy is not None and ("proxy" not in meta or meta.pop(_FROM_ENVIRONMENT, False)):
            meta.update({"proxy": proxy or None, _FROM_PLAYBOOK: True})
