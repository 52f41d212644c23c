"""The requests for many pages: a batch, a map and a crawl."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from occam_crawler.config.validation import Expression
from occam_crawler.servers.firecrawl.formats import Format
from occam_crawler.servers.firecrawl.options import Milliseconds, Options, without_blanks
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.webhook_options import Webhook

_ANCHORS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|[$^]")
_IN_A_PATH = {"^": "(?(passed)(?!))", "$": "(?=[?#]|$)"}
_SITEMAPS = {"include": True, "skip": False, "only": "only"}


Expressions = Annotated[list[Expression], BeforeValidator(without_blanks)]


class BatchRequest(PageOptions):
    urls: list[str] = Field(min_length=1)
    ignore_invalid_urls: bool = Field(True, alias="ignoreInvalidURLs")
    max_concurrency: int = Field(0, ge=0)
    webhook: Webhook = None

    def own_warnings(self) -> Iterator[str]:
        yield from super().own_warnings()
        yield from _warnings_in_a_job(self)

    def arguments(self) -> dict[str, Any]:
        """Return the spider's arguments."""
        return {
            "exact_seeds": True,
            "max_depth": 0,
            "sitemaps": False,
            "max_concurrency": self.max_concurrency or None,
        }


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
    include_paths: Expressions = []
    exclude_paths: Expressions = []
    regex_on_full_url: bool = Field(False, alias="regexOnFullURL")
    max_discovery_depth: int | None = Field(None, ge=0)
    sitemap: Literal["include", "skip", "only"] = "include"
    ignore_query_parameters: bool = False
    crawl_entire_domain: bool = False
    allow_subdomains: bool = False
    delay: float | None = Field(None, ge=0, le=3600)
    max_concurrency: int = Field(0, ge=0)
    scrape_options: PageOptions = PageOptions()
    webhook: Webhook = None

    def own_warnings(self) -> Iterator[str]:
        yield from super().own_warnings()
        yield from _warnings_in_a_job(self.scrape_options)

    def arguments(self) -> dict[str, Any]:
        """Return the spider's arguments."""
        return {
            "stay_below": not self.crawl_entire_domain,
            "subdomains": self.allow_subdomains,
            "ignore_queries": self.ignore_query_parameters,
            "max_depth": self.max_discovery_depth,
            "sitemaps": _SITEMAPS[self.sitemap],
            "min_delay": self.delay,
            "max_concurrency": self.max_concurrency or None,
        }

    def config(self) -> dict[str, Any]:
        of_url = str if self.regex_on_full_url else _on_the_path
        return {
            "allow": list(map(of_url, self.include_paths)) or None,
            "deny": list(map(of_url, self.exclude_paths)) or None,
            "access": self.scrape_options.job_access(),
        }


def _warnings_in_a_job(options: PageOptions) -> Iterator[str]:
    if options.wants(Format.SCREENSHOT):
        yield "The format screenshot was left out: only a scrape gives one."


def _on_the_path(pattern: str) -> str:
    """Turn an expression for a path into one for its whole URL."""
    inner = _ANCHORS.sub(lambda found: _IN_A_PATH.get(found[0], found[0]), pattern)
    return f"^[^/]*//[^/]*(?=/)(?P<passed>[^?#]+?)??(?:{inner})"
