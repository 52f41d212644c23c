"""What is read from a whole document, before its content is cut out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape

import turbohtml

from occam_crawler.page.content import select_each
from occam_crawler.page.declared import Declared
from occam_crawler.page.embedded_files import embedded_files, is_viewer
from occam_crawler.page.frames import frame_sources
from occam_crawler.page.generators import Generator, generator_of
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.later_stories import take_later_stories
from occam_crawler.page.links import base_url_of, hrefs_in, unfollowed_in, without_route_anchors
from occam_crawler.page.metadata import (
    Metadata,
    no_metadata,
    read_metadata,
)
from occam_crawler.page.response import RawResponse
from occam_crawler.page.selectors import Selectors, select
from occam_crawler.page.words import printable
from occam_crawler.urls.parsing import normalise

# The parser, like Chromium's, lays anything nested deeper than 512 side by side.
MAX_OVERNESTED = 10_000
_IS_TOO_DEEP = (
    f"count(descendant::*) > {MAX_OVERNESTED}",
    f"count({'/*' * 512}) > {MAX_OVERNESTED}",
)
"""The first is quick, and is false for nearly every page."""


@dataclass(frozen=True)
class Markup:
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
    is_too_deep: bool
    generator: Generator | None
    inventory: Inventory
    later_stories: list[turbohtml.Element]
    """They have been taken out of the document."""
    frames: list[str] = field(default_factory=list)
    """The sources of the frames that show in the content."""
    unfollowed: Sequence[str] = ()
    is_viewer: bool = False
    """It is there to show a file."""
    has_expected: bool = True
    metadata: Metadata = field(default_factory=no_metadata)


def read_markup(
    document: turbohtml.Document,
    declared: Declared,
    encoding: str,
    response: RawResponse,
    selectors: Selectors,
) -> Markup:
    """Read a page's document, and take its later stories out of it."""
    title = _title(document)
    base_url = base_url_of(document, response.url)
    link = document.select_one("link[rel=canonical i][href]")
    canonical = normalise(link.attr("href"), base_url) if link else None
    files = embedded_files(document)
    hrefs = [*hrefs_in(document), *files]
    if response.rendered:
        hrefs = without_route_anchors(hrefs, document)
    unfollowed = unfollowed_in(document, hrefs)
    has_expected = _has_expected(document, selectors)
    inventory = Inventory(document)
    later_stories = [] if selectors.content else take_later_stories(document, declared, title)
    return Markup(
        encoding=encoding,
        title=title,
        base_url=base_url,
        canonical=canonical,
        hrefs=hrefs,
        refresh=_refresh_header(response) or _refresh_tag(document, base_url),
        scripts=document.select("script:not([type*=json])"),
        noscript_text=" ".join(element.text for element in document.select("noscript")),
        template_names=_template_names(document),
        is_too_deep=all(map(document.xpath, _IS_TOO_DEEP)),
        metadata=read_metadata(document, declared, inventory, response.url, title, canonical),
        frames=[f for f in frame_sources(document, selectors.skip) if f not in files],
        unfollowed=unfollowed,
        is_viewer=is_viewer(document),
        has_expected=has_expected,
        generator=generator_of(document, declared),
        inventory=inventory,
        later_stories=later_stories,
    )


def _title(document: turbohtml.Document) -> str:
    element = document.select_one("title:not(svg title)")
    return " ".join(printable(element.text).split()) if element else ""


def _has_expected(document: turbohtml.Document, selectors: Selectors) -> bool:
    if not selectors.expect:
        return True
    return document.root is not None and bool(select(document.root, selectors.expect))


def _template_names(document: turbohtml.Document) -> str:
    outermost = select_each(document, "html", "body", "main")
    names = (element.attr(name) or "" for element in outermost for name in ("class", "id"))
    return " ".join(names).lower()


def _refresh_tag(document: turbohtml.Document, base_url: str) -> tuple[float, str] | None:
    # The query is answered from the index of tags, which spares most pages a walk.
    has_one = document.select_one("meta[http-equiv*=refresh i]") is not None
    return document.meta_refresh(base_url) if has_one else None


def _refresh_header(response: RawResponse) -> tuple[float, str] | None:
    """Return the Refresh header, which means the same as the <meta> tag."""
    if "refresh" not in response.headers:
        return None
    tag = f'<meta http-equiv=refresh content="{escape(response.headers["refresh"])}">'
    return turbohtml.parse(tag).meta_refresh(response.url)
