"""A page's main content, as Markdown or as HTML."""

from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from occam_crawler.markdown.main_content import MainContent
from occam_crawler.markdown.rendering import to_html, to_markdown
from occam_crawler.markdown.sections import section_at
from occam_crawler.markdown.templates.template import load_template
from occam_crawler.page.heading_ids import HeadingIds
from occam_crawler.page.page import Page
from occam_crawler.urls.parsing import without_credentials


class _Rendered(NamedTuple):
    markdown: str
    heading_ids: str


class Extractor:
    def __init__(self, page: Page, template: str = "", *, keeps_tree: bool = False) -> None:
        """`template` is the site's, as `Template.dump` gives it.

        Writing the Markdown uses up the main content's tree. Pass `keeps_tree` to get `html` too.
        """
        self._keeps_tree = keeps_tree
        self._page = page
        self._template = load_template(template)

    @cached_property
    def main(self) -> MainContent:
        return MainContent(self._page.content, self._page.subject, self._template)

    @cached_property
    def _base_url(self) -> str:
        return without_credentials(self._page.markup.base_url)

    @property
    def markdown(self) -> str:
        return self._rendered.markdown

    @property
    def heading_ids(self) -> str:
        """The dumped `HeadingIds` of the main content."""
        return self._rendered.heading_ids

    @cached_property
    def _rendered(self) -> _Rendered:
        root, masked = self.main.root, self._page.masked
        # These come first, as rendering removes the empty anchors that they are read from.
        heading_ids = HeadingIds.within(root).masked(masked).dump()
        may_change = not self._keeps_tree and root is not self._page.content.root
        markdown = to_markdown(root, self._base_url, may_change=may_change)
        return _Rendered(masked(markdown), heading_ids)

    def html(self) -> str:
        """Return what the Markdown says, as HTML."""
        assert self._keeps_tree
        return self._page.masked(to_html(self.main.root, self._base_url))

    def section(self, fragment: str) -> str | None:
        """Return the Markdown of the part that a fragment names, even outside the main content.

        What a content selector has left out is not searched, as it lacks the selected elements.
        """
        name, content = unquote(fragment), self._page.content
        parts = [content.root] if content.is_selected else [content.root, *content.boilerplate]
        for element_id in (name, fragment, f"user-content-{name}"):  # The last is GitHub's.
            for part in parts:
                found = section_at(part, element_id)
                text = to_markdown(found, self._base_url, may_change=True) if found else ""
                if text.strip():
                    return self._page.masked(text)
        return None
