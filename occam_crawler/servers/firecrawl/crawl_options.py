"""The requests for many pages: a batch, a map and a crawl."""

import re
from typing import Any, Literal

from pydantic import (
    Field,
)

from occam_crawler.config.validation import Expression
from occam_crawler.servers.firecrawl.options import Milliseconds, Options
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.urls.parsing import host_of, path_of

_ANCHORS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|[$^]")
_IN_A_PATH = {"^": "(?(passed)(?!))", "$": "(?=[?#]|$)"}


class BatchRequest(PageOptions):
    urls: list[str] = Field(min_length=1)
    ignore_invalid_urls: bool = Field(True, alias="ignoreInvalidURLs")


class MapRequest(Options):
    harmless = Options.harmless | {"ignoreCache"}

    url: str
    search: str = Field("", max_length=1000)
    limit: int = Field(5000, ge=1, le=100_000)
    sitemap: Literal["include", "skip", "only"] = "include"
    include_subdomains: bool = True
    ignore_query_parameters: bool = True
    timeout: Milliseconds | None = None


class CrawlRequest(Options):
    harmless = Options.harmless | {"deduplicateSimilarURLs"}

    url: str
    limit: int | None = Field(None, ge=1)
    include_paths: list[Expression] = []
    exclude_paths: list[Expression] = []
    regex_on_full_url: bool = Field(False, alias="regexOnFullURL")
    max_discovery_depth: int | None = Field(None, ge=0)
    sitemap: Literal["include", "skip"] = "include"
    ignore_query_parameters: bool = False
    crawl_entire_domain: bool = False
    allow_subdomains: bool = False
    delay: float | None = Field(None, ge=0, le=3600)
    scrape_options: PageOptions = PageOptions()

    def arguments(self, url: str) -> dict[str, Any]:
        """Return the spider's arguments, for the URL as it was normalised."""
        below = "" if self.crawl_entire_domain else folder_of(url)
        return {
            "allow_paths": [f"{below}/**"] if below else [],
            "max_depth": self.max_discovery_depth,
            "sitemaps": self.sitemap == "include",
        }

    def config(self, url: str) -> dict[str, Any]:
        of_url = str if self.regex_on_full_url else _on_the_path
        domains = [host_of(url).removeprefix("www.")] if self.allow_subdomains else []
        return {
            "allowed_domains": {name: {} for name in domains},
            "allow": list(map(of_url, self.include_paths)) or None,
            "deny": list(map(of_url, self.exclude_paths)) or None,
            "drop_parameters": ["*"] if self.ignore_query_parameters else None,
            "access": self.scrape_options.job_access(self.delay),
        }


def folder_of(url: str) -> str:
    """Return the path that the pages below a URL start with, with no slash at its end."""
    parent, _, name = (path := path_of(url)).rpartition("/")
    return parent if re.search(r"\.[a-z]{2,5}$", name, re.IGNORECASE) else path.rstrip("/")


def _on_the_path(pattern: str) -> str:
    """Turn an expression for a path into one for its whole URL."""
    inner = _ANCHORS.sub(lambda found: _IN_A_PATH.get(found[0], found[0]), pattern)
    return f"^[^/]*//[^/]*(?=/)(?P<passed>[^?#]+?)??(?:{inner})"
