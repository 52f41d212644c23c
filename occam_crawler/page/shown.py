"""What a page shows, in the form in which a render check compares two copies of it."""

import re
from typing import NamedTuple

from turbohtml import Element, Text

from occam_crawler.page.asides import is_named_as_aside, reads_as_aside
from occam_crawler.page.page import Page
from occam_crawler.page.ticking import steady_line
from occam_crawler.page.words import count_words
from occam_crawler.urls.hosts import same_site

_BLOCKS = (
    "p, div, li, dt, dd, td, th, pre, h1, h2, h3, h4, h5, h6, section, article, blockquote, "
    "figcaption, summary"
)
_DIALOGS = "dialog, [role=dialog], [role=alertdialog]"
_NO_CONTENT = f"{_DIALOGS}, button, select, time, relative-time, a[href^='#']:not([href*='/'])"
_NAMED = "[class], [id], [rel], [aria-label]"
_END_OF_LINE = "\x1e"
_WEB_URL = re.compile(r"(?i)https?://")
_MAX_ASIDE_WORDS = 100
"""What has more is content, whatever it is called, as a list of classified ads is."""


class ShownPage(NamedTuple):
    lines: list[str]
    """The text of each block of the content."""
    own_lines: list[str]
    """Those that are no advert, widget or clock."""
    pictures: int
    own_links: list[str]
    """To its own site, from anywhere on the page but an advert or a widget."""


def shown_page(page: Page) -> ShownPage:
    tree = page.content.with_margins().remove(_NO_CONTENT)
    for block in tree.select(_BLOCKS):
        block.insert(0, Text(_END_OF_LINE))
        block.append(Text(_END_OF_LINE))
    lines = _lines(tree)
    for aside in _asides(tree, page.response.url):
        aside.extract()
    own_lines = [line for line in _lines(tree) if not reads_as_aside(line)]
    return ShownPage(lines, own_lines, len(tree.select("img, video")), _own_links(page))


def _lines(tree: Element) -> list[str]:
    texts = (" ".join(text.split()) for text in tree.text.split(_END_OF_LINE))
    return list(filter(None, map(steady_line, texts)))


def _asides(tree: Element, url: str) -> list[Element]:
    """Return the small parts that are named as asides, and pictures that lead to other sites."""
    named = [each for each in tree.select(_NAMED) if is_named_as_aside(each) and _is_small(each)]
    leaving = [link for link in tree.select("a[href]:has(img)") if _leaves_site(link, url)]
    texts = {each.text for each in named}
    return [*named, *leaving] if count_words(" ".join(texts)) <= 2 * _MAX_ASIDE_WORDS else leaving


def _is_small(element: Element) -> bool:
    return count_words(element.text) <= _MAX_ASIDE_WORDS and not element.select_one("h1")


def _leaves_site(link: Element, url: str) -> bool:
    href = link.attr("href") or ""
    return bool(_WEB_URL.match(href)) and not same_site(href, url)


def _own_links(page: Page) -> list[str]:
    anchors = (each for each in page.anchors() if same_site(each[0], page.response.url))
    return list(dict.fromkeys(url for url, link in anchors if not _is_in_aside(link)))


def _is_in_aside(link: Element) -> bool:
    if link.closest(_DIALOGS) or reads_as_aside(link.text):
        return True
    around = [each for each in (link, *link.ancestors) if isinstance(each, Element)]
    return any(is_named_as_aside(each) and _is_small(each) for each in around)
