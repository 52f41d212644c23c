"""The URL of a card's product, as a crawl spells it and without a tracker in between."""

import re
from urllib.parse import parse_qsl

from occam_crawler.records.schema import FieldType
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import is_named_like_media, normalise, path_of, query_of

_REDIRECT = re.compile(r"(?i)(?:click|redirect|redir|track(?:ing|er)?|/goto|/out)(?:\.\w+|/)?$")
"""The end of a tracker's path."""


def product_url(page: ScrapedPage, href: str) -> str | None:
    """Return where a link leads: `/click?to=%2Fp%2F7&utm_source=list` leads to `/p/7`."""
    url = page.values.typed(href, FieldType.URL)
    if not url:
        return None
    return normalise(_destination(url, page.url) or url)


def _destination(url: str, page_url: str) -> str | None:
    """Return the one other page of the shop that a tracker's parameters name."""
    query = query_of(url)
    if "/" not in query and "%2f" not in query.lower():
        return None
    if same_site(url, page_url) and not _REDIRECT.search(path_of(url)):
        return None
    values = (value for _, value in parse_qsl(query) if value.startswith(("http", "/")))
    named = filter(None, (normalise(value, url) for value in values))
    pages = {each for each in named if _is_another_page(each, page_url)}
    return pages.pop() if len(pages) == 1 else None


def _is_another_page(url: str, page_url: str) -> bool:
    """A tracker is also told the list, the shop's home page or the product's picture."""
    is_home = path_of(url) == "/" and not query_of(url)
    is_known = is_home or url == normalise(page_url)
    return same_site(url, page_url) and not (is_known or is_named_like_media(url))


def last_step(url: str) -> str:
    """Return what all the forms of a URL have in common."""
    return path_of(url).rstrip("/").rpartition("/")[2]


def is_form_of(link: str, url: str) -> bool:
    """Say whether a link only adds to a URL, as `/sale/products/mug?pos=2` to `/products/mug`."""
    path, parameters = path_of(url).rstrip("/"), set(query_of(url).split("&")) - {""}
    if not (path or parameters) or not parameters.issubset(query_of(link).split("&")):
        return False
    return path_of(link).rstrip("/").endswith(path) and same_site(link, url)
