"""A page from which records are taken."""

from functools import cached_property, partial
from typing import Any

from turbohtml import Element

from occam_crawler.page.dates import PageDates
from occam_crawler.page.encoding import as_text, known_charset
from occam_crawler.page.labels import Labels
from occam_crawler.page.links import base_url_of
from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.page.placed_prices import PlacedPrices
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.texts import spaced_text
from occam_crawler.page.visibility import Visibility
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.products.named_values import NamedValues
from occam_crawler.records.rules.fetched_json import JsonResponse, fetched_in
from occam_crawler.records.rules.json_paths import parse_json, values_at
from occam_crawler.records.values.conventions import Conventions
from occam_crawler.urls.parsing import without_credentials


class ScrapedPage:
    """What a schema may read. `document` and `body` are whole, with scripts and hidden parts.

    A JSON response is a page with an empty `document`, whose paths lead into its `data`.
    """

    def __init__(self, page: Page, metadata: Metadata | None = None) -> None:
        """Pass the analysis's `metadata` for a built-in schema, which needs the page's type."""
        response = page.response
        self.is_json = not response.is_html
        self.data = _json_in(response) if self.is_json else None
        if self.is_json:
            page = Page(RawResponse(response.url, b"", headers=HTML_IN_UTF8))
        self._page, self._metadata = page, metadata
        self.document, self.url = page.document, without_credentials(page.response.url)
        self.declared, self.is_rendered = page.declared, page.response.rendered
        self.body = self.document.select_one("body") or Element("body")
        self.language = self.declared.language
        self.values = Conventions(
            base_url_of(self.document, self.url),
            self.language,
            PageDates(self.document, self.language),
            partial(
                spaced_text, self.body
            ),  # A cycle would keep the tree until the next collection.
        )

    def at(self, path: str) -> list[Any]:
        """Return the values at a path: in a JSON response, or else in what the page declares."""
        return values_at(self.data, path) if self.is_json else self.declared.at(path)

    @cached_property
    def responses(self) -> list[JsonResponse]:
        """The JSON response that it is, or those that it fetched in a browser."""
        return [JsonResponse(self.url, self.data)] if self.is_json else fetched_in(self.document)

    @cached_property
    def source(self) -> str:
        """Its HTML, as it was sent."""
        encoding = (self.document.encoding or "utf-8").lower()
        codec = encoding if encoding == "utf-8" else f"whatwg-{encoding}"
        return self._page.response.body.decode(codec, "replace")

    @cached_property
    def title(self) -> str:
        """The text of its `<title>`, as it is written."""
        element = self.document.select_one("title")
        return element.text if element else ""

    @property
    def metadata(self) -> Metadata:
        return self._metadata or self._page.metadata

    @property
    def visible(self) -> VisiblePage:
        return self._page.visible

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility.of(self.document)

    @cached_property
    def placed_prices(self) -> PlacedPrices:
        headline = self.metadata["headline"] or ""
        return PlacedPrices(self.document, self.values, headline, rendered=self.is_rendered)

    @cached_property
    def named_values(self) -> NamedValues:
        return NamedValues(self.document)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.body)


def _json_in(response: RawResponse) -> Any:
    charset = known_charset(response.headers.get("content-type", ""))
    return parse_json(as_text(response.body, charset))
