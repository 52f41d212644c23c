"""The trail of categories that leads to a page."""

from collections.abc import Iterator
from typing import Any

from turbohtml import Element

from occam_crawler.page.texts import line_of, parent_of, texts_in
from occam_crawler.records.products.groups import Object
from occam_crawler.records.schema import FieldType, Found, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

Crumb = dict[str, str | None]

TRAILS = "[class*=crumb i], [id*=crumb i], [aria-label*=breadcrumb i], [data-testid*=breadcrumb i]"
_SEPARATORS = " /|>»›→\\·•-–:"
_MOST_CRUMBS = 12
"""An element with more texts is a page or a menu, which only has the word in its class."""


def breadcrumbs(page: ScrapedPage) -> Found | None:
    """Return each step's `name` and `url`, from the broadest."""
    return first(_declared(page)) or first(_shown(page))


def _declared(page: ScrapedPage) -> Iterator[Found]:
    for trail in page.declared.of_type("BreadcrumbList"):
        steps = sorted(page.declared.objects(trail.data.get("itemListElement")), key=_position)
        crumbs = [_declared_crumb(page, step) for step in steps]
        yield Found([each for each in crumbs if each["name"]], f"{trail.syntax} BreadcrumbList")


def _position(step: Object) -> int:
    position = text_in(step.get("position"))
    return int(position) if position.isdecimal() and len(position) < 9 else 0


def _declared_crumb(page: ScrapedPage, step: Object) -> Crumb:
    """A step's `item` is its URL, or an object that has the URL and perhaps the name."""
    item = next(iter(page.declared.objects(step.get("item"))), {})
    addresses: list[Any] = [item.get("url"), item.get("@id")] if item else [step.get("item")]
    name = text_in([step.get("name"), item.get("name")])
    return _crumb(page, name, text_in([*addresses, step.get("url")]))


def _shown(page: ScrapedPage) -> Iterator[Found]:
    for named in page.visible.body.select(TRAILS)[:20]:
        if named.select_one("h1 ~ *, button ~ button"):
            continue
        trail = named.select_one(":is(ol, ul):has(a)") or named
        steps = list(_steps_in(page, trail))
        # What stands before the first link, such as "You are here", is no step.
        start = next((place for place, each in enumerate(steps) if each["url"]), len(steps))
        if 1 < len(steps) - start <= _MOST_CRUMBS:
            yield Found(steps[start:], "shown as a trail of links")


def _steps_in(page: ScrapedPage, trail: Element) -> Iterator[Crumb]:
    holders = (parent_of(node).closest("a[href]") or node for node in texts_in(trail))
    for holder in list(dict.fromkeys(holders))[: 3 * _MOST_CRUMBS]:
        address = holder.attr("href") if isinstance(holder, Element) else None
        crumb = _crumb(page, line_of(holder), address)
        if crumb["name"]:
            yield crumb


def _crumb(page: ScrapedPage, name: str, address: str | None) -> Crumb:
    url = page.values.typed(address or "", FieldType.URL)
    return {"name": name.strip(_SEPARATORS) or None, "url": url}
