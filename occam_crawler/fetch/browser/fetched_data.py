"""The JSON that a page fetches, for schemas that take their items from it."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Response as BrowserResponse

from occam_crawler.masking import mask_urls
from occam_crawler.page.encoding import as_text, known_charset
from occam_crawler.page.media_types import declared_type, is_labelled_json
from occam_crawler.records.rules.fetched_json import JsonResponse
from occam_crawler.records.rules.json_paths import parse_json
from occam_crawler.records.schema import Schema
from occam_crawler.urls.parsing import without_credentials

_VAGUE_LABELS = (None, "text/plain", "text/html", "text/javascript", "application/javascript")
_READING_SECONDS = 5
"""The page has settled by then, so only a response that never ends takes so long."""


class Fetched(NamedTuple):
    texts: list[tuple[str, str]]
    """The URL and the JSON of each response that has items, in the order of their arrival."""
    unread: list[str]
    """The URLs of the JSON responses whose body could not be had."""


class FetchedData:
    """Only the responses that have a schema's items are kept. The rest may be a visitor's own."""

    def __init__(self, schemas: Sequence[Schema]) -> None:
        self._schemas = [schema for schema in schemas if schema.each_paths]
        self._responses: dict[tuple[str, bytes | None], BrowserResponse] = {}
        """By URL and request body. A page that polls gets a later answer to the same question."""

    def on_response(self, response: BrowserResponse) -> None:
        request = response.request
        if not (self._schemas and request.resource_type in ("xhr", "fetch") and response.ok):
            return
        is_named = any((schema.each_from or "") in response.url for schema in self._schemas)
        label = _label_of(response)
        if is_named and (is_labelled_json(label) or declared_type(label) in _VAGUE_LABELS):
            self._responses[response.url, request.post_data_buffer] = response

    def clear(self) -> None:
        self._responses.clear()

    async def read(self) -> Fetched:
        responses, fetched = list(self._responses.values()), Fetched([], [])
        bodies = await asyncio.gather(*map(_body_of, responses))
        for response, body in zip(responses, bodies, strict=True):
            url, label = mask_urls(without_credentials(response.url)), _label_of(response)
            if body is not None:
                text = as_text(body, known_charset(label))
                if await asyncio.to_thread(self._has_items, response.url, text):
                    fetched.texts.append((url, text))
            elif is_labelled_json(label) and response.status == 200:
                fetched.unread.append(url)
        return fetched

    def _has_items(self, url: str, text: str) -> bool:
        from occam_crawler.records.rules.json_items import has_items  # It is slow to import.

        response = JsonResponse(url, parse_json(text))
        return any(has_items(response, schema) for schema in self._schemas)


def _label_of(response: BrowserResponse) -> str:
    return response.headers.get("content-type", "")


async def _body_of(response: BrowserResponse) -> bytes | None:
    try:
        return await asyncio.wait_for(response.body(), _READING_SECONDS)
    except (PlaywrightError, TimeoutError):
        return None
