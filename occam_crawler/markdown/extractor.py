"""A page's main content, as Markdown or as HTML."""

import copy
from functools import cached_property

from occam_crawler.markdown.main_content import MainContent
from occam_crawler.markdown.rendering import to_markdown
from occam_crawler.markdown.sections import section_at
from occam_crawler.markdown.templates.template import load_template
from occam_crawler.page.heading_ids import HeadingIds
from occam_crawler.page.page import Page
from occam_crawler.urls.parsing import without_credentials


class Extractor:
    def __init__(self, page: Page, template: str = "") -> None:
        """`template` is the site's, as `Template.dump` gives it."""
        self._page = page
        self._template = load_template(template)

    @cached_property
    def main(self) -> MainContent:
        return MainContent(self._page.content, self._page.subject, self._template)

    @cached_property
    def _base_url(self) -> str:
        return without_credentials(self._page.markup.base_url)

    @cached_property
    def heading_ids(self) -> str:
        """The dumped `HeadingIds` of the main content."""
        return HeadingIds.within(self.main.root).masked(self._page.masked).dump()

    @cached_property
    def markdown(self) -> str:
        _ = self.heading_ids  # Rendering removes the empty anchors that they are read from.
        is_copy = self.main.root is not self._page.content.root
        return self._page.masked(to_markdown(self.main.root, self._base_url, is_copy=is_copy))

    def section(self, name: str) -> str | None:
        """Return the Markdown of the part that has an id. That may be outside the main content."""
        for part in (self._page.content.root, *self._page.content.boilerplate):
            if found := section_at(part, name):
                text = to_markdown(found, self._base_url, is_copy=True)
                return self._page.masked(text) if text.strip() else None
        return None

    def html(self) -> str:
        """Return the main content's HTML, with its links absolute."""
        root = copy.copy(self.main.root)
        root.resolve_links(self._base_url)
        return self._page.masked(root.html)
