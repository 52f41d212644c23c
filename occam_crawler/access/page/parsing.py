"""A response, parsed once for its verdict, its links and its Markdown."""

import copy
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import turbohtml

from occam_crawler.access.documents.ocr import Ocr
from occam_crawler.access.documents.types import (
    CODE,
    DocumentType,
    identify,
    is_mislabelled_page,
    source_code,
)
from occam_crawler.access.encoding import declared_charset
from occam_crawler.access.extraction.content import Content
from occam_crawler.access.extraction.markdown import to_markdown
from occam_crawler.access.extraction.metadata import Metadata, Subject, declared_kinds
from occam_crawler.access.extraction.pieces import LARGE_PAGE, mark_bulky
from occam_crawler.access.extraction.pruning import MainContent
from occam_crawler.access.extraction.sections import section_at
from occam_crawler.access.media_types import is_html, media_type
from occam_crawler.access.outcomes import Reason
from occam_crawler.access.page.embedded_files import file_in
from occam_crawler.access.page.frames import inline_frames
from occam_crawler.access.page.links import next_in_header, with_legacy_query
from occam_crawler.access.page.markup import Markup, read_markup
from occam_crawler.access.templates.template import load_template
from occam_crawler.access.words import printable
from occam_crawler.masking import mask_text, mask_values, secrets_of_page
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import (
    normalise_links,
    path_of,
    resolve,
    without_credentials,
)

MAX_TAGS = 2_000_000
MAX_LINKS = 100_000

_MAX_REFRESH_SECONDS = 30
_SIGNPOST_WORDS = 60
_START_TAG = re.compile(rb"<[a-zA-Z][^<>]*>")


@dataclass(eq=False)
class Page:
    """A response, parsed on first use.

    `headers` has lower-case names. `rendered` says that the body is a browser's DOM.
    """

    url: str
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    rendered: bool = False
    content_selector: str | None = None
    skip_selectors: Sequence[str] = ()
    expect: str | None = None
    documents: Sequence[str] = ()
    """The names of the types of document that are to be kept."""
    ocr: Ocr | None = None
    secrets: Sequence[str] = ()
    """Those of the URLs that led to it, which its text is not to repeat."""
    query: str = ""
    """What a guided crawl is looking for."""
    template: str = ""
    """Its site's, as `Template.dump` gives it."""

    @cached_property
    def document_type(self) -> DocumentType | None:
        kind = identify(self.body, self.headers, self.url) if self.documents else None
        if kind is None and CODE in self.documents:
            return source_code(self.body, self.headers.get("content-type"))
        return kind

    @cached_property
    def media_type(self) -> str:
        if self.document_type and self.document_type.name != CODE:
            return self.document_type.media_types[0]
        if self.documents and is_mislabelled_page(self.body):
            return "text/html"  # A wall in place of a file may have kept the file's label.
        return media_type(self.headers.get("content-type"), self.body)

    @cached_property
    def header_lines(self) -> str:
        lines = "".join(f"{name}: {value}\n" for name, value in self.headers.items())
        # Each proxy on the way may have added a Server header of its own.
        servers = self.headers.get("server", "").split(", ")[1:]
        return (lines + "".join(f"server: {server}\n" for server in servers)).lower()

    @property
    def is_html(self) -> bool:
        return is_html(self.media_type)

    @cached_property
    def limit_passed(self) -> Reason | None:
        """The limit that makes this page too costly to read, if any."""
        if len(self.body) > MAX_TAGS and self.body.count(b"<") > MAX_TAGS:
            return Reason.TOO_LARGE
        if self.markup.is_too_deep:
            return Reason.TOO_DEEP
        return Reason.TOO_MANY_LINKS if len(self.markup.hrefs) > MAX_LINKS else None

    @cached_property
    def markup(self) -> Markup:
        document = self.parse()
        inline_frames(document)
        if len(self.body) > LARGE_PAGE:
            mark_bulky(document)
        return read_markup(document, self)

    @property
    def content(self) -> Content:
        return self.markup.content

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

    @cached_property
    def machinery(self) -> str:
        """The page's tags and scripts in lower case, without its visible text."""
        tags = b"".join(dict.fromkeys(_START_TAG.findall(self.body))).lower().decode("latin-1")
        return tags + self.inline_script.lower()

    @property
    def forwards_to(self) -> str | None:
        """The target of its refresh if the page has no other content, or a viewer's file."""
        if not (self.is_html and 200 <= self.status < 300):
            return None
        if self.markup.is_viewer and (file := file_in(self.url)):
            return resolve(file, self.url)
        refresh = self.markup.refresh
        if refresh is None or refresh[0] > _MAX_REFRESH_SECONDS:
            return None
        target = resolve(refresh[1], self.url)
        is_elsewhere = target and target.partition("#")[0] != self.url.partition("#")[0]
        return target if is_elsewhere and self.content.words <= _SIGNPOST_WORDS else None

    def links(self) -> list[str]:
        """Return the normalised URLs that the page links to."""
        return self._urls([*self.markup.hrefs, *next_in_header(self.headers.get("link", ""))])

    def unfollowed_links(self) -> list[str]:
        """Return those of its links to its own site that it marks as `nofollow` everywhere."""
        marked = self.markup.unfollowed
        urls = [url for url in self._urls(marked) if same_site(url, self.url)] if marked else []
        followed = set(self._urls(list({*self.markup.hrefs} - {*marked}))) if urls else set()
        return [url for url in urls if url not in followed]

    def _urls(self, hrefs: Sequence[str]) -> list[str]:
        if not self.markup.encoding.startswith("utf-"):
            hrefs = [with_legacy_query(href, self.markup.encoding) for href in hrefs]
        links = normalise_links(hrefs, self.markup.base_url)
        # Outside an app, href="#/" is a way to write a link that goes nowhere.
        return links if "#" in self.url else [link.removesuffix("#/") for link in links]

    def anchors(self) -> list[tuple[str, turbohtml.Element]]:
        """Return each link's URL and element, also in menus that are hidden. This parses anew."""
        links = self.parse().select("a[href], area[href]")
        return [(url, link) for link in links for url in self._urls([link.attr("href") or ""])]

    def labelled_links(self) -> list[tuple[str, str]]:
        labels = ("title", "aria-label", "id")
        return [
            (url, " ".join((*a.text.split(), *(a.attr(name) or "" for name in labels))))
            for url, a in self.anchors()
        ]

    @cached_property
    def main(self) -> MainContent:
        return MainContent(self.content, self.subject, load_template(self.template))

    @cached_property
    def markdown(self) -> str:
        root, base_url = self.main.root, without_credentials(self.markup.base_url)
        return self.masked(to_markdown(root, base_url, is_copy=root is not self.content.root))

    def section(self, name: str) -> str | None:
        """Return the Markdown of the part that has an id. That may be outside the main content."""
        for part in (self.content.root, *self.content.boilerplate):
            if found := section_at(part, name):
                text = to_markdown(found, without_credentials(self.markup.base_url), is_copy=True)
                return self.masked(text) if text.strip() else None
        return None

    def main_html(self) -> str:
        """Return the main content's HTML, with its links absolute."""
        root = copy.copy(self.main.root)
        root.resolve_links(without_credentials(self.markup.base_url))
        return self.masked(root.html)

    def masked(self, text: str) -> str:
        return mask_text(text, self._secrets)

    def masked_source(self, body: bytes) -> bytes:
        """Mask only the secrets that led here. A saved page's own links must still work."""
        return mask_values(body, self._secrets)

    @cached_property
    def _secrets(self) -> list[str]:
        return secrets_of_page(self.url, self.secrets, self._headings)

    def _headings(self) -> list[str]:
        if not self.is_html or self.limit_passed:
            return []
        return [each.text for each in self.parse().select("title, h1, h2, h3")]

    @property
    def subject(self) -> Subject:
        markup = self.markup
        kinds = " ".join((*declared_kinds(markup.declarations), markup.template_names[:500]))
        description, headline = markup.metadata["description"], markup.metadata["headline"]
        return Subject(
            markup.title, description or "", kinds, path_of(self.url), headline or markup.title
        )

    def parse(self) -> turbohtml.Document:
        """Return a new tree, from which nothing has been cut."""
        declared = declared_charset(self.headers.get("content-type", ""))
        with suppress(LookupError):  # The HTML standard has an unknown label ignored.
            return self._parse_as("utf-8" if self.rendered else declared)
        return self._parse_as(None)

    def _parse_as(self, encoding: str | None) -> turbohtml.Document:
        return turbohtml.parse(
            self.body,
            encoding=encoding,
            detect_encoding=encoding is None,
            positions=False,
            allow_declarative_shadow_roots=False,
        )
