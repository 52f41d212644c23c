"""A response, parsed once."""

import copy
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property

from turbohtml import Document, Element

from occam_crawler.masking import mask_text, mask_values, secrets_of_page
from occam_crawler.page import scripts
from occam_crawler.page.content import Content
from occam_crawler.page.declared import Declared
from occam_crawler.page.embedded_files import file_in
from occam_crawler.page.landmarks import extract_content
from occam_crawler.page.layouts import structure_of
from occam_crawler.page.links import next_in_header, with_legacy_query
from occam_crawler.page.markup import Markup, read_markup
from occam_crawler.page.metadata import Metadata, Subject
from occam_crawler.page.more_items import MoreItems, more_items
from occam_crawler.page.normalising import SeenBody, normalise_body
from occam_crawler.page.response import RawResponse
from occam_crawler.page.selectors import NO_SELECTORS, Selectors
from occam_crawler.page.trees import Trees
from occam_crawler.page.visible import VisiblePage, visible_body
from occam_crawler.page.words import printable
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import normalise_links, path_of, resolve

MAX_TAGS = 2_000_000
MAX_LINKS = 100_000

_MAX_REFRESH_SECONDS = 30
_SIGNPOST_WORDS = 60


class Limit(StrEnum):
    """What makes a page too costly to read. Each value is also the reason in its verdict."""

    TOO_LARGE = "too_large"
    TOO_DEEP = "too_deep"
    TOO_MANY_LINKS = "too_many_links"


class Page:
    """The facts about a response, each worked out on first use.

    Cutting out the `content` uses up a tree. Pass `keeps_document` if the whole `document` will be
    wanted too, and the content is cut from a copy. Pass `keeps_visible` if `visible` will be, and
    one normalising of the body serves both. Neither changes any answer.
    """

    def __init__(
        self,
        response: RawResponse,
        selectors: Selectors = NO_SELECTORS,
        *,
        keeps_document: bool = False,
        keeps_visible: bool = False,
    ) -> None:
        self.response = response
        self.selectors = selectors
        self._trees = Trees(response, keeps_whole=keeps_document)
        self._keeps_visible = keeps_visible
        self._spare_body: Element | None = None
        """A copy for `visible`, which is made before the content is cut out."""

    @property
    def document(self) -> Document:
        """The whole tree, with its scripts and hidden parts. It is not to be changed."""
        return self._trees.whole()

    @cached_property
    def declared(self) -> Declared:
        return Declared(self._trees.first, self._trees.whole)

    @cached_property
    def markup(self) -> Markup:
        declared, encoding = self.declared, (self._trees.first.encoding or "utf-8").lower()
        return read_markup(self._trees.working, declared, encoding, self.response, self.selectors)

    def structure(self) -> list[str]:
        """Return what it shares with its template's other pages. Ask before `content` is cut."""
        assert "_seen" not in vars(self)
        return structure_of(self._trees.working, self.markup)

    @cached_property
    def _seen(self) -> SeenBody:
        """The working tree's body, once what a reader cannot see has been taken out of it."""
        inventory, rendered, skip = (
            self.markup.inventory,
            self.response.rendered,
            self.selectors.skip,
        )
        return normalise_body(self._trees.working, inventory, rendered=rendered, skip=skip)

    @cached_property
    def limit_passed(self) -> Limit | None:
        """The limit that makes this page too costly to read, if any."""
        if len(self.response.body) > MAX_TAGS and self.response.body.count(b"<") > MAX_TAGS:
            return Limit.TOO_LARGE
        if self.markup.is_too_deep:
            return Limit.TOO_DEEP
        return Limit.TOO_MANY_LINKS if len(self.markup.hrefs) > MAX_LINKS else None

    @cached_property
    def content(self) -> Content:
        if self._keeps_visible and "visible" not in vars(self):
            self._spare_body = self._copy_of_seen_body()
        return extract_content(self._trees.working, self._seen, self.markup, self.selectors.content)

    @cached_property
    def visible(self) -> VisiblePage:
        """All that a reader sees, whatever the selectors pick or skip."""
        is_cut = "content" in vars(self)
        body = self._spare_body if is_cut else self._copy_of_seen_body()
        if body is None:
            body = visible_body(self.document, rendered=self.response.rendered)
        return VisiblePage(body, self.metadata["headline"] or "")

    def more_items(self) -> MoreItems | None:
        """Return how scripts continue its list, if they do. Ask before `content` is cut."""
        said = self.markup.metadata
        is_story = said["published"] and said["author"]  # Its lists are of other stories.
        if is_story or not self.markup.scripts:
            return None
        seen = VisiblePage(self._seen.body, said["headline"] or "")
        return more_items(seen, self.markup.inventory)

    def _copy_of_seen_body(self) -> Element | None:
        """Return None if that body lacks something that a reader sees."""
        if self.selectors.skip or self.markup.later_stories:
            return None
        if self._seen.body.parent is None:  # It stands in for the body that a frameset lacks.
            return None
        return copy.copy(self._trees.working).select_one("body")

    @property
    def title(self) -> str | None:
        """The <title>, or else the first heading."""
        headings = (" ".join(printable(heading).split()) for heading in self.content.headings)
        return self.masked(self.markup.title or next(filter(None, headings), "")) or None

    @property
    def metadata(self) -> Metadata:
        headline = self.markup.metadata["headline"]
        return self.markup.metadata | {"headline": headline and self.masked(headline)}

    @property
    def loads_scripts(self) -> bool:
        return bool(self.script_sources)

    @property
    def script_sources(self) -> list[str]:
        return [source for script in self.markup.scripts if (source := script.attr("src"))]

    @cached_property
    def inline_scripts(self) -> list[str]:
        return [script.text for script in self.markup.scripts]

    @cached_property
    def inline_script(self) -> str:
        return "\n".join(self.inline_scripts)

    @property
    def navigates(self) -> bool:
        """Whether it has a refresh, or a script that can take the browser elsewhere."""
        return bool(self.markup.refresh) or scripts.navigates(self.inline_script)

    @property
    def forwards_to(self) -> str | None:
        """The target of its refresh if the page has no other content, or a viewer's file."""
        if not (self.response.is_html and 200 <= self.response.status < 300):
            return None
        if self.markup.is_viewer and (file := file_in(self.response.url)):
            return resolve(file, self.response.url)
        refresh = self.markup.refresh
        if refresh is None or refresh[0] > _MAX_REFRESH_SECONDS:
            return None
        target = resolve(refresh[1], self.response.url)
        is_elsewhere = target and target.partition("#")[0] != self.response.url.partition("#")[0]
        return target if is_elsewhere and self.content.words <= _SIGNPOST_WORDS else None

    def links(self) -> list[str]:
        """Return the normalised URLs that the page links to."""
        return self._urls(
            [*self.markup.hrefs, *next_in_header(self.response.headers.get("link", ""))]
        )

    def unfollowed_links(self) -> list[str]:
        """Return those of its links to its own site that it marks as `nofollow` everywhere."""
        marked = self.markup.unfollowed
        urls = (
            [url for url in self._urls(marked) if same_site(url, self.response.url)]
            if marked
            else []
        )
        followed = set(self._urls(list({*self.markup.hrefs} - {*marked}))) if urls else set()
        return [url for url in urls if url not in followed]

    def _urls(self, hrefs: Sequence[str]) -> list[str]:
        if not self.markup.encoding.startswith("utf-"):
            hrefs = [with_legacy_query(href, self.markup.encoding) for href in hrefs]
        links = normalise_links(hrefs, self.markup.base_url)
        # Outside an app, href="#/" is a way to write a link that goes nowhere.
        return links if "#" in self.response.url else [link.removesuffix("#/") for link in links]

    def anchors(self) -> list[tuple[str, Element]]:
        """Return each link's URL and element, also in menus that are hidden."""
        links = self.document.select("a[href], area[href]")
        return [(url, link) for link in links for url in self._urls([link.attr("href") or ""])]

    def link_labels(self) -> dict[str, str]:
        """Return, for each URL, the text and the names of the first link to it."""
        labels: dict[str, str] = {}
        for url, link in self.anchors():
            names = (link.attr(name) or "" for name in ("title", "aria-label", "id"))
            labels.setdefault(url, " ".join(" ".join((link.text, *names)).split()))
        return labels

    def masked(self, text: str) -> str:
        return mask_text(text, self._secrets)

    def masked_source(self, body: bytes) -> bytes:
        """Mask only the secrets that led here. A saved page's own links must still work."""
        return mask_values(body, self._secrets)

    @cached_property
    def _secrets(self) -> list[str]:
        return secrets_of_page(self.response.url, self.response.secrets, self._headings)

    def _headings(self) -> list[str]:
        if not self.response.is_html or self.limit_passed:
            return []
        return [each.text for each in self.document.select("title, h1, h2, h3")]

    @property
    def subject(self) -> Subject:
        markup = self.markup
        kinds = " ".join((*self.declared.kinds, markup.template_names[:500]))
        description, headline = markup.metadata["description"], markup.metadata["headline"]
        return Subject(
            markup.title,
            description or "",
            kinds,
            path_of(self.response.url),
            headline or markup.title,
        )
