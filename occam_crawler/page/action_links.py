"""The links of a page that would end a session or change something, by their markup and labels."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.page.links import wiki_program
from occam_crawler.page.page import Page
from occam_crawler.urls.actions import acts, is_command_label, is_command_on_an_item
from occam_crawler.urls.sign_outs import is_sign_out_label, signs_out
from occam_crawler.urls.wikis import is_wiki_article

_MAX_LABEL = 40
_SHORTEST_SERIES = 3
_NUMBER = re.compile(r"\d+")
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "up-method", "data-up-method")
_SENDS_OR_ASKS = re.compile(
    r"(data-)?(hx-(post|put|patch|delete)|([\w-]+[-:])?confirm(ation)?(-(message|text|title))?)"
)
_ASKS = re.compile(r"confirm\w{0,40}\s{0,40}\(", re.IGNORECASE)


class ActionLinks(NamedTuple):
    signing_out: Sequence[str]
    acting: Sequence[str]
    """The URLs to which the page has no other kind of link."""
    plain: Collection[str] = ()
    articles: Sequence[str] = ()
    """A wiki's articles whose URLs would be taken for commands, such as /index.php/Logout."""


def action_links(page: Page) -> ActionLinks:
    links = [
        (url, link, _label_of(link)) for url, link in page.anchors() if url != page.response.url
    ]
    labels = {label for _, _, label in links}
    series = _series_in(links)
    wiki = wiki_program(page.declared)
    signing_out, acting, articles, plain = [], [], [], set()
    for url, link, label in links:
        is_in_series = _shape(url) in series and link.closest("nav, header") is None
        if wiki and is_wiki_article(url, link.attr("title") or "", wiki):
            articles += [url] if signs_out(url) or acts(url) else []
            plain.add(url)
        elif _offers_sign_out(link, label, url, is_in_series=is_in_series):
            signing_out.append(url)
        elif _is_marked(link) or _commands(label, url, labels, is_in_series=is_in_series):
            acting.append(url)
        else:
            plain.add(url)
    return ActionLinks(signing_out, [url for url in acting if url not in plain], plain, articles)


def _series_in(links: Sequence[tuple[str, Element, str]]) -> set[str]:
    """Return the shapes of URLs that are a list of titles: several, which begin differently."""
    first_words = defaultdict(set)
    for url, _, label in links:
        if " " in label:
            first_words[_shape(url)].add(label.partition(" ")[0])
    return {shape for shape, words in first_words.items() if len(words) >= _SHORTEST_SERIES}


def _shape(url: str) -> str:
    return _NUMBER.sub("0", url)


def _offers_sign_out(link: Element, label: str, url: str, *, is_in_series: bool) -> bool:
    names = (label, *(link.attr(name) or "" for name in ("title", "aria-label", "id")))
    return any(
        is_sign_out_label(name, url, is_in_series=is_in_series)
        for name in names
        if 0 < len(name) <= _MAX_LABEL
    )


def _commands(label: str, url: str, labels: Collection[str], *, is_in_series: bool) -> bool:
    if len(label) <= _MAX_LABEL and is_command_label(label, url):
        return True
    return not is_in_series and is_command_on_an_item(label, url, labels)


def _is_marked(link: Element) -> bool:
    """Say whether a script would send a link by another method than GET, or ask first."""
    return (
        any((link.attr(name) or "get").lower() != "get" for name in _METHODS)
        or any(_SENDS_OR_ASKS.fullmatch(name) for name in link.attrs)
        or _ASKS.search(link.attr("onclick") or "") is not None
    )


def _label_of(link: Element) -> str:
    text = " ".join(link.text.split())
    if any(map(str.isalpha, text)):
        return text
    pictures = (each.attr("alt") for each in link.select("img[alt]"))
    return next(filter(None, (link.attr("aria-label"), link.attr("title"), *pictures)), "")
