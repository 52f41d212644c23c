"""A response, parsed once for its verdict, its links and its Markdown."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, unquote

import turbohtml

from occam_crawler.access.outcomes import Reason
from occam_crawler.access.page.content import Content, strings_at
from occam_crawler.access.page.encoding import as_utf8, declared_charset
from occam_crawler.access.page.extraction import extract_content
from occam_crawler.access.page.markdown import to_markdown
from occam_crawler.access.page.media import is_html, media_type
from occam_crawler.access.page.metadata import DECLARATIONS, Metadata, read_metadata
from occam_crawler.access.page.pieces import LARGE_PAGE, mark_bulky
from occam_crawler.access.words import printable
from occam_crawler.scope.urls import normalise, normalise_links, resolve

MAX_TAGS = 2_000_000
MAX_LINKS = 100_000
# The parser, like Chromium's, lays anything nested deeper than 512 side by side.
MAX_OVERNESTED = 10_000
_COUNT_OVERNESTED = "count(" + "/*" * 512 + ")"

_MAX_REFRESH_SECONDS = 30
_SIGNPOST_WORDS = 60
_LINKS = "//a/@href | //area/@href | //frame/@src"
_START_TAG = re.compile(rb"<[a-z][^<>]*>")
_ROUTE_ANCHOR = re.compile(r"(#/[^?]*)\?id=([^&]+)$")


@dataclass(frozen=True)
class Markup:
    """What is read from the whole document before its content is cut out."""

    encoding: str
    title: str
    base_url: str
    canonical: str | None
    hrefs: Sequence[str]
    refresh: tuple[float, str] | None
    scripts: Sequence[turbohtml.Element]
    noscript_text: str
    template_names: str
    """The classes and ids of the elements that enclose the whole page."""
    overnested: int
    content: Content
    declarations: Sequence[turbohtml.Element] = ()


@dataclass(eq=False)
class Page:
    """Nothing is parsed until it is asked for.

    `headers` has lower-case names. `rendered` says that the body is a browser's DOM.
    """

    url: str
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    rendered: bool = False
    content_selector: str | None = None
    skip_selectors: Sequence[str] = ()

    @cached_property
    def media_type(self) -> str:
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
        if self.markup.overnested > MAX_OVERNESTED:
            return Reason.TOO_DEEP
        return Reason.TOO_MANY_LINKS if len(self.markup.hrefs) > MAX_LINKS else None

    @cached_property
    def markup(self) -> Markup:
        document = self._parse()
        if len(self.body) > LARGE_PAGE:
            mark_bulky(document)
        title = document.select_one("title:not(svg title)")
        canonical = document.select_one("link[rel=canonical i][href]")
        hrefs = strings_at(document, _LINKS)
        if self.rendered:
            hrefs = _without_route_anchors(hrefs, document)
        return Markup(
            encoding=(document.encoding or "utf-8").lower(),
            title=" ".join(printable(title.text).split()) if title else "",
            base_url=document.base_url(self.url),
            canonical=normalise(canonical.attr("href"), self.url) if canonical else None,
            hrefs=hrefs,
            refresh=document.meta_refresh(self.url),
            scripts=document.select("script:not([type*=json])"),
            noscript_text=" ".join(element.text for element in document.select("noscript")),
            template_names=" ".join(
                f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()
                for element in document.select("html, body, main")
            ),
            overnested=int(_number(document, _COUNT_OVERNESTED)),
            declarations=document.select(DECLARATIONS),
            content=extract_content(
                document,
                rendered=self.rendered,
                selector=self.content_selector,
                skip=self.skip_selectors,
            ),
        )

    @property
    def content(self) -> Content:
        return self.markup.content

    @property
    def title(self) -> str | None:
        """The <title>, or else the first heading."""
        headings = (" ".join(printable(heading).split()) for heading in self.content.headings)
        return self.markup.title or next(filter(None, headings), None)

    @property
    def metadata(self) -> Metadata:
        return read_metadata(self.markup.declarations, self.markup.canonical)

    @property
    def loads_scripts(self) -> bool:
        return any(script.attr("src") for script in self.markup.scripts)

    @cached_property
    def inline_script(self) -> str:
        return "\n".join(script.text for script in self.markup.scripts)

    @cached_property
    def machinery(self) -> str:
        """The page's tags and scripts in lower case: all of it but the text that it shows."""
        tags = b"".join(dict.fromkeys(_START_TAG.findall(self.body.lower()))).decode("latin-1")
        return tags + self.inline_script.lower()

    @property
    def forwards_to(self) -> str | None:
        """The URL that the page is only a signpost to, if its <meta> refresh makes it one."""
        refresh = self.markup.refresh if self.is_html and 200 <= self.status < 300 else None
        if refresh is None or refresh[0] > _MAX_REFRESH_SECONDS:
            return None
        target = resolve(refresh[1], self.url)
        is_elsewhere = target and target.partition("#")[0] != self.url.partition("#")[0]
        return target if is_elsewhere and self.content.words <= _SIGNPOST_WORDS else None

    def links(self) -> list[str]:
        """Return the normalised URLs that the page links to."""
        hrefs = self.markup.hrefs
        if not self.markup.encoding.startswith("utf-"):
            hrefs = [_with_legacy_query(href, self.markup.encoding) for href in hrefs]
        links = normalise_links(hrefs, self.markup.base_url)
        # Outside an app, href="#/" is a way to write a link that goes nowhere.
        return links if "#" in self.url else [link.removesuffix("#/") for link in links]

    def labelled_links(self) -> list[tuple[str, str]]:
        """Return each link's URL and label, also in menus that are hidden. This parses anew."""
        anchors = self._parse().select("a[href]")
        pairs = ((normalise(a.attr("href"), self.markup.base_url), a) for a in anchors)
        labels = ("title", "aria-label", "id")
        return [
            (url, " ".join((*a.text.split(), *(a.attr(name) or "" for name in labels))))
            for url, a in pairs
            if url
        ]

    @cached_property
    def markdown(self) -> str:
        return to_markdown(self.content, self.markup.base_url)

    def utf8_html(self) -> bytes:
        """Return the HTML in UTF-8, led by a byte order mark if its <meta> may say otherwise."""
        return as_utf8(self.body, self.markup.encoding)

    def _parse(self) -> turbohtml.Document:
        declared = declared_charset(self.headers.get("content-type", ""))
        with suppress(LookupError):  # The HTML standard has an unknown label ignored.
            return self._parse_as("utf-8" if self.rendered else declared)
        return self._parse_as(None)

    def _parse_as(self, encoding: str | None) -> turbohtml.Document:
        return turbohtml.parse(
            self.body,
            encoding=encoding,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )


def _number(document: turbohtml.Document, xpath: str) -> float:
    found = document.xpath(xpath)
    assert isinstance(found, float)
    return found


def _without_route_anchors(hrefs: list[str], document: turbohtml.Document) -> list[str]:
    """Undo the `#/page?id=heading` that apps write because the fragment is already taken."""
    ids = set(strings_at(document, "//@id"))
    anchors = ((href, _ROUTE_ANCHOR.search(href)) for href in hrefs)
    return [
        href[: anchor.end(1)] if anchor and unquote(anchor[2]) in ids else href
        for href, anchor in anchors
    ]


def _with_legacy_query(href: str, encoding: str) -> str:
    """Escape a link's query in the page's own encoding, as browsers do."""
    if href.isascii():
        return href
    path, mark, query = href.partition("?")
    with suppress(LookupError, UnicodeError):
        query = quote(query, safe="%&=+/?:@,;#", encoding=encoding)
    return path + mark + query
