"""Values that are read from what a page shows, each with its evidence."""

import re
from collections.abc import Callable, Iterator

from turbohtml import Element

from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import NAMES, VisiblePage
from occam_crawler.records.schema import Found


def labelled(
    visible: VisiblePage, label: re.Pattern[str], accept: Callable[[str], object] = bool
) -> Iterator[Found]:
    """Yield the page's own values whose label is a match, in the order of the page."""
    for name, value in visible.labelled(label):
        if accept(value):
            yield Found(value, f"shown beside {name!r}")


def name_of(card: Element) -> Found | None:
    for selector in ("h1, h2, h3, h4, h5", NAMES, "a[href]"):
        for element in card.select(selector):
            if sum(map(str.isalpha, text := line_of(element))) > 1:
                whole = (element.select_one("a[title]") or element).attr("title") or ""
                is_cut = text.endswith(("...", "…")) and whole.startswith(text.rstrip(".… "))
                return Found(" ".join(whole.split()) if is_cut else text, "shown in its card")
    picture = card.select_one("img[alt]")
    return Found(" ".join((picture.attr("alt") or "").split()), "its picture") if picture else None
