"""A page from which records are taken."""

from functools import cached_property, partial

from turbohtml import Element

from occam_crawler.page.dates import PageDates
from occam_crawler.page.labels import Labels
from occam_crawler.page.links import base_url_of
from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.page.texts import line_of
from occam_crawler.page.visibility import Visibility
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.values import Conventions
from occam_crawler.urls.parsing import without_credentials


class ScrapedPage:
    """What a schema may read. `document` and `body` are whole, with scripts and hidden parts."""

    def __init__(self, page: Page, metadata: Metadata | None = None) -> None:
        """Pass the analysis's `metadata` for a built-in schema, which needs the page's type."""
        self._page, self._metadata = page, metadata
        self.document, self.url = page.document, without_credentials(page.response.url)
        self.declared = page.declared
        self.body = self.document.select_one("body") or Element("body")
        self.language = self.declared.language
        self.values = Conventions(
            base_url_of(self.document, self.url),
            self.language,
            PageDates(self.document, self.language),
            partial(line_of, self.body),  # A cycle would keep the tree until the next collection.
        )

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
    def labels(self) -> Labels:
        return Labels(self.body)
