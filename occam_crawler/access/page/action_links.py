"""The links of a page that would end a session or change something, by their markup and labels."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.access.page import Page
from occam_crawler.urls.actions import is_command_label, is_for_reading
from occam_crawler.urls.login import looks_like_sign_out

_MAX_LABEL = 40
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


def action_links(page: Page) -> ActionLinks:
    signing_out, acting, plain = [], [], set()
    for url, link in page.anchors():
        if url == page.url:
            continue
        text = " ".join(link.text.split())
        names = [link.attr(name) or "" for name in ("title", "aria-label", "id")]
        said = " ".join((text, *names))
        label = text if any(map(str.isalpha, text)) else _label_of_icon(link)
        if len(said) <= _MAX_LABEL and looks_like_sign_out(said) and not is_for_reading(url):
            signing_out.append(url)
        elif _is_marked(link) or (len(label) <= _MAX_LABEL and is_command_label(label, url)):
            acting.append(url)
        else:
            plain.add(url)
    return ActionLinks(signing_out, [url for url in acting if url not in plain], plain)


def _is_marked(link: Element) -> bool:
    """Say whether a script would send a link by another method than GET, or ask first."""
    return (
        any((link.attr(name) or "get").lower() != "get" for name in _METHODS)
        or any(_SENDS_OR_ASKS.fullmatch(name) for name in link.attrs)
        or _ASKS.search(link.attr("onclick") or "") is not None
    )


def _label_of_icon(link: Element) -> str:
    pictures = (each.attr("alt") for each in link.select("img[alt]"))
    return next(filter(None, (link.attr("aria-label"), link.attr("title"), *pictures)), "")
