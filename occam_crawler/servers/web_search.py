"""Searching the web through the user's own SearXNG. Its URL is the operator's, and is trusted."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any, Literal

import httpx2
from pydantic import SecretStr

from occam_crawler.errors import BadInput, MaskedError
from occam_crawler.servers.http_client import new_client
from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of, identity, normalise

Category = Literal["general", "news", "images"]
TimeRange = Literal["day", "week", "month", "year"]

_MAX_PAGES = 10
"""An engine gives about ten results a page, and a client may ask for a hundred."""
_MAX_ANSWER_BYTES = 10 * 10**6
_NOT_SET = (
    "Search needs a SearXNG of your own. Start the server with its address in OCCAM_SEARCH_URL, "
    "as in OCCAM_SEARCH_URL=http://127.0.0.1:8888"
)
_ENABLE_JSON = "add `json` to `search.formats` in its settings.yml"
_REMEDIES = {
    401: "put its user name and password in OCCAM_SEARCH_URL",
    403: _ENABLE_JSON,
    404: "check the path in OCCAM_SEARCH_URL",
    429: "turn off `server.limiter` in its settings.yml",
}


class SearchFailed(MaskedError):
    """There is no search engine, or it gave no usable answer. The message says what to do."""


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 10
    category: Category = "general"
    language: str | None = None
    time_range: TimeRange | None = None
    include_domains: tuple[str, ...] = ()
    exclude_domains: tuple[str, ...] = ()

    def parameters(self, page: int) -> dict[str, str]:
        sites = " OR ".join(f"site:{domain}" for domain in self.include_domains)
        parameters = {
            "q": f"{self.text} {sites}".strip(),
            "format": "json",
            "pageno": str(page),
            "categories": self.category,
            "language": self.language,
            "time_range": self.time_range,
        }
        return {name: value for name, value in parameters.items() if value}

    def admits(self, url: str) -> bool:
        """Say whether a result is on a wanted domain, since not every engine obeys `site:`."""
        host = host_of(url)
        if covering_domain(host, self.exclude_domains):
            return False
        return not self.include_domains or covering_domain(host, self.include_domains) is not None


@dataclass(frozen=True)
class SearchResult:
    url: str
    title: str
    description: str
    published: str | None = None
    image_url: str | None = None


@dataclass
class Found:
    results: list[SearchResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """Why there may be more results."""


@dataclass(frozen=True)
class _Page:
    results: list[SearchResult]
    failures: list[str]
    """Each of SearXNG's engines that did not answer, with the cause."""


class SearchEngine:
    def __init__(self, url: SecretStr | None) -> None:
        """Take the value of OCCAM_SEARCH_URL."""
        self._url = url

    async def search(self, query: Query, seconds: float) -> Found:
        """Return the best results. Raise BadInput, SearchFailed or TimeoutError.

        A failure after the first results is only a warning.
        """
        if not query.text.strip():
            raise BadInput("the query is empty")
        found = Found()
        try:
            async with asyncio.timeout(seconds), new_client() as client:
                await self._collect(client, query, found)
        except TimeoutError:
            late = f"The search engine did not answer within {seconds:.3g} s"
            if not found.results:
                raise TimeoutError(late) from None
            found.warnings.append(f"{late}, so there may be more results.")
        except SearchFailed as error:
            if not found.results:
                raise
            found.warnings.append(f"There may be more results. {error}.")
        if not found.results:
            found.warnings.append("The search engine found nothing.")
        return Found(found.results[: query.limit], list(dict.fromkeys(found.warnings)))

    async def _collect(self, client: httpx2.AsyncClient, query: Query, found: Found) -> None:
        """Turn the engine's pages until there are enough results, or a page has no new one."""
        seen: set[tuple[str, str | None]] = set()
        for number in range(1, _MAX_PAGES + 1):
            page, known = _page_in(await self._ask(client, query.parameters(number))), len(seen)
            if failures := ", ".join(page.failures):
                if not page.results:
                    raise SearchFailed(f"The search engine's sources failed: {failures}")
                found.warnings.append(f"Some of the search engine's sources failed: {failures}.")
            for result in page.results:
                key = identity(result.url), result.image_url if query.category == "images" else None
                if key not in seen and query.admits(result.url):
                    found.results.append(result)
                seen.add(key)
            if len(seen) == known or len(found.results) >= query.limit:
                return
        found.warnings.append(f"Only the search engine's first {_MAX_PAGES} pages were read.")

    async def _ask(self, client: httpx2.AsyncClient, parameters: dict[str, str]) -> bytes:
        """Return an answer's body. No error quotes the engine's URL, which may hold a password."""
        if self._url is None:
            raise SearchFailed(_NOT_SET)
        base = httpx2.URL(self._url.get_secret_value())
        path = base.path.rstrip("/").removesuffix("/search") + "/search"
        url, body = base.copy_with(path=path).copy_merge_params(parameters), bytearray()
        try:
            async with client.stream("GET", url) as response:
                _check_status(response.status_code)
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > _MAX_ANSWER_BYTES:
                        raise SearchFailed("The search engine's answer is too large")
        except httpx2.HTTPError as error:
            raise SearchFailed(
                f"The search engine cannot be reached ({type(error).__name__}); check that it "
                "runs at OCCAM_SEARCH_URL"
            ) from None
        return bytes(body)


def _check_status(status: int) -> None:
    if status == 200:
        return
    if status == 400:
        raise BadInput("the search engine refused the query or its language")
    remedy = _REMEDIES.get(status, "see its log")
    if 300 <= status < 400:
        remedy = "give its final address in OCCAM_SEARCH_URL, and use no `!!` in a query"
    raise SearchFailed(f"The search engine answered with status {status}; {remedy}")


def _page_in(body: bytes) -> _Page:
    try:
        answer = json.loads(body)
        results = [result for result in map(_result_in, answer["results"]) if result]
        failed = answer.get("unresponsive_engines") or []
        return _Page(results, [f"{_text(name)} ({_text(cause)})" for name, cause, *_ in failed])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise SearchFailed(
            f"The answer is not SearXNG's JSON; check OCCAM_SEARCH_URL, and {_ENABLE_JSON}"
        ) from None


def _result_in(entry: dict[str, Any]) -> SearchResult | None:
    """Return None for what is not on the web, such as a magnet link."""
    url = _text(entry.get("url"))
    if normalise(url) is None:
        return None
    return SearchResult(
        url,
        _text(entry.get("title")),
        _text(entry.get("content")),
        _text(entry.get("publishedDate")) or None,
        _text(entry.get("img_src") or entry.get("thumbnail")) or None,
    )


def _text(value: object) -> str:
    """An engine may give null for a text, and an escape can name half a character."""
    return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""
