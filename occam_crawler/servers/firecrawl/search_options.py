"""A request for a search, and the queries to SearXNG that it amounts to."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from occam_crawler.credentials import is_secret_name
from occam_crawler.errors import BadInput
from occam_crawler.servers.firecrawl.options import Milliseconds, Options, as_object
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.web_search import Category, Query, TimeRange
from occam_crawler.urls.hosts import parse_host

_CATEGORIES: dict[str, Category] = {"web": "general", "news": "news", "images": "images"}
_TIME_RANGES: dict[str, TimeRange] = {
    "qdr:d": "day",
    "qdr:w": "week",
    "qdr:m": "month",
    "qdr:y": "year",
}
_OPERATORS = {"pdf": "filetype:pdf", "github": "site:github.com"}
"""The client's categories that an operator in the query can give."""
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{2}))?", re.IGNORECASE)

Domains = Annotated[tuple[Annotated[str, AfterValidator(parse_host)], ...], Field(max_length=100)]


class Kind(Options):
    """A source, or a category."""

    type: str = Field(max_length=100)


Kinds = Annotated[list[Annotated[Kind, BeforeValidator(as_object)]], Field(max_length=20)]


class SearchRequest(Options):
    harmless = Options.harmless | {"domainTools", "toolDetail"}

    query: str = Field(min_length=1, max_length=2000)
    limit: int = Field(5, ge=1, le=100)
    sources: Kinds = []
    categories: Kinds = []
    include_domains: Domains = ()
    exclude_domains: Domains = ()
    tbs: str = Field("", max_length=100)
    lang: str = Field("", max_length=100)
    country: str = Field("", max_length=100)
    ignore_invalid_urls: bool = Field(False, alias="ignoreInvalidURLs")
    timeout: Milliseconds = 60_000
    scrape_options: PageOptions | None = None

    @property
    def page_options(self) -> PageOptions | None:
        """How to scrape the results. A client that names no format wants none scraped."""
        options = self.scrape_options
        if not (options and options.formats):
            return None
        public = {k: v for k, v in options.headers.items() if k not in self._credentials}
        return options.model_copy(update={"headers": public})

    @property
    def _credentials(self) -> list[str]:
        """The names of the headers that are not for whichever site turns up as a result."""
        headers = self.scrape_options.headers if self.scrape_options else {}
        return list(filter(is_secret_name, headers))

    def queries(self) -> dict[str, Query]:
        """Return a query for each source that SearXNG has. Raise BadInput if it has none."""
        if not self.query.strip():
            raise BadInput("query: expected some words")
        sources = [each.type for each in self.sources] or ["web"]
        if _CATEGORIES.keys().isdisjoint(sources):
            raise BadInput(f"sources: {sources[0]} is not supported; use {', '.join(_CATEGORIES)}")
        operators = [_OPERATORS[each.type] for each in self.categories if each.type in _OPERATORS]
        return {
            source: Query(
                " ".join([self.query, *operators]),
                self.limit,
                _CATEGORIES[source],
                self._language,
                _TIME_RANGES.get(self.tbs),
                self.include_domains,
                self.exclude_domains,
            )
            for source in sources
            if source in _CATEGORIES
        }

    def own_warnings(self) -> Iterator[str]:
        """Name each value that SearXNG has nothing for."""
        yield from super().own_warnings()
        for name in self._credentials:
            yield f"The header {name[:100]} was not sent: a result can be on anyone's site."
        ignored = [f"The source {s.type}" for s in self.sources if s.type not in _CATEGORIES]
        ignored += [f"The category {c.type}" for c in self.categories if c.type not in _OPERATORS]
        if self.tbs and self.tbs not in _TIME_RANGES:
            ignored.append(f"tbs={self.tbs}, which is none of {', '.join(_TIME_RANGES)},")
        if self.lang and not self._language:
            ignored.append(f"lang={self.lang}, which is no language code,")
        if self.country and not (self._language or "").endswith(f"-{self.country.upper()}"):
            ignored.append(f"country={self.country}, which must be two letters beside a lang,")
        yield from (f"{each} was ignored." for each in ignored)

    @property
    def _language(self) -> str | None:
        """As SearXNG writes it: `de`, or with a country `de-AT`."""
        code = _LANGUAGE.fullmatch(f"{self.lang}-{self.country}") or _LANGUAGE.fullmatch(self.lang)
        if code is None:
            return None
        return f"{code[1].lower()}-{code[2].upper()}" if code[2] else code[1].lower()
