"""The route that searches the web, and scrapes the results if it is asked to."""

import asyncio
import time
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.masking import mask_urls
from occam_crawler.reading.results import ReadFailure
from occam_crawler.servers.busy import AtOnce
from occam_crawler.servers.firecrawl.bodies import good, json_body
from occam_crawler.servers.firecrawl.documents import Document
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.reads import Reads
from occam_crawler.servers.firecrawl.search_options import SearchRequest
from occam_crawler.servers.web_search import Found, SearchEngine, SearchFailed, SearchResult

MAX_SEARCHES = 32
_SCRAPES_AT_ONCE = 10
"""For one search, so that a long list of results leaves the other clients room."""
_RESERVE_SECONDS = 0.5
"""Kept back from the scrapes, so that the answer comes before the client's own timeout."""

Entry = dict[str, Any]


class Searches:
    def __init__(self, engine: SearchEngine, reads: Reads) -> None:
        self._engine, self._reads = engine, reads
        self._one_more = AtOnce(MAX_SEARCHES, "searches")

    async def search(self, request: Request) -> Response:
        data, warnings = await self.results(SearchRequest.parse(await json_body(request)))
        return good(data=data, **warning_field(warnings))

    async def results(self, asked: SearchRequest) -> tuple[dict[str, list[Entry]], list[str]]:
        """Return each source's results, and the warnings."""
        deadline = time.monotonic() + asked.timeout / 1000
        data: dict[str, list[Entry]] = {}
        warnings = asked.warnings
        with self._one_more:
            for source, found in (await self._search_each(asked)).items():
                kept = [r for r in found.results if not asked.ignore_invalid_urls or _is_valid(r)]
                data[source] = [_entry(source, r, position) for position, r in enumerate(kept, 1)]
                warnings += found.warnings
            if options := asked.page_options:
                pages = [*data.get("web", []), *data.get("news", [])]
                warnings += await self._add_documents(pages, options, deadline - _RESERVE_SECONDS)
        return data, list(dict.fromkeys(warnings))

    async def _search_each(self, asked: SearchRequest) -> dict[str, Found]:
        """Search the sources at once. One that fails is only a warning if another has results."""
        queries = asked.queries()
        searches = (self._engine.search(query, asked.timeout / 1000) for query in queries.values())
        answers = await asyncio.gather(*searches, return_exceptions=True)
        has_results = any(isinstance(answer, Found) and answer.results for answer in answers)
        found = {}
        for source, answer in zip(queries, answers, strict=True):
            if isinstance(answer, Found):
                found[source] = answer
            elif has_results and isinstance(answer, SearchFailed | TimeoutError):
                found[source] = Found(warnings=[f"The source {source} failed. {answer}."])
            else:
                raise answer
        return found

    async def _add_documents(
        self, entries: list[Entry], options: PageOptions, deadline: float
    ) -> list[str]:
        """Add its page's formats to each entry, and return a warning for each that gets none."""
        turns = asyncio.Semaphore(_SCRAPES_AT_ONCE)

        async def scrape(url: str) -> Document | str:
            async with turns:
                return await self._document_or_cause(url, options, deadline)

        urls = list(dict.fromkeys(entry["url"] for entry in entries))
        scraped = dict(zip(urls, await asyncio.gather(*map(scrape, urls)), strict=True))
        warnings = []
        for entry in entries:
            document = scraped[entry["url"]]
            if isinstance(document, str):
                warnings.append(f"{mask_urls(entry['url'])} was not scraped ({document}).")
            else:
                entry.update(document)
        return warnings

    async def _document_or_cause(
        self, url: str, options: PageOptions, deadline: float
    ) -> Document | str:
        left = int((deadline - time.monotonic()) * 1000)
        if left <= 0:
            return "the search's timeout had passed"
        in_time = options.model_copy(update={"timeout": min(options.timeout or left, left)})
        try:
            found = await self._reads.document(url, in_time)
        except BadInput as error:
            return str(error)
        return f"{found.outcome}/{found.code}" if isinstance(found, ReadFailure) else found


def _is_valid(result: SearchResult) -> bool:
    """Say whether the other routes take a result's URL."""
    try:
        parse_seed(result.url, "url")
    except BadInput:
        return False
    return True


def _entry(source: str, result: SearchResult, position: int) -> Entry:
    own: dict[str, Entry] = {
        "web": {"description": result.description},
        "news": {
            "snippet": result.description,
            "date": result.published,
            "imageUrl": result.image_url,
        },
        "images": {"imageUrl": result.image_url},
    }
    entry = {"url": result.url, "title": result.title, **own[source], "position": position}
    return {name: value for name, value in entry.items() if value is not None}
