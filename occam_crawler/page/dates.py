"""A page's date, from what it declares and from what it shows to its reader."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property
from html import escape
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text
from turbohtml.extract import DateExtraction, dates

from occam_crawler.page.bylines import own_elements
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.large_trees import is_bulky
from occam_crawler.page.words import printable

_DATELINES = (
    "time, [itemprop~=datePublished], [class*=date i], [class*=publish i], [class*=posted i]"
)
_NOT_THE_PAGES = "script, style, nav, aside, li, [class*=comment i]:not(body)"
_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d")
_NUMERIC = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2([12]\d{3})(?!\d)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(
    r"[A-Z][a-z]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? [12]\d{3}"
    r"|\b\d\d?(?:st|nd|rd|th|\.)? (?:de )?[^\W\d]{3,12}\.?,? (?:de )?[12]\d{3}"
    rf"|[12]\d{{3}}[-/.年]\d\d?[-/.月]\d\d?|{_NUMERIC.pattern}"
)
_UPDATED = re.compile(r"(?i)updated|modified|edited|revised|reviewed|aktualis|mis à jour|actualiz")
_PUBLISHED = re.compile(r"(?i)published|posted|start date|veröffentlicht|publié|publicado")
_OF_SOMETHING_ELSE = re.compile(r"(?i)joined|since|until|deadline|expires|born|due\b|when:|starts")
_CODE = ("script", "style")
_LABELS = ("pdated", "Published", "Posted")
_ANY_DATE = DateExtraction(original=True, min_date=date(1900, 1, 1), max_date=date(2100, 1, 1))
_LINES_BEFORE, _LINES_AFTER = 4, 20
_NODES_OF_A_BULKY_PAGE = 20_000
_LONGEST_LINE, _A_LABEL = 100, 25


class _ShownDate(NamedTuple):
    day: str
    is_update: bool
    is_dateline: bool
    """It stands alone, or is labelled as the day of publication."""


class PageDates:
    """Reads dates as one page writes them, which may be with the day or the month first."""

    def __init__(self, document: Document, language: str | None) -> None:
        self._document = document
        self._language = (language or "").lower().replace("_", "-")
        self._orders: dict[str, set[bool]] = {}

    def read(self, text: str | None) -> str | None:
        """Return a date in ISO 8601, or None if there is none or it can be read in two ways."""
        if not text:
            return text
        if _ISO.match(text):
            return printable(text)
        if numbers := _NUMERIC.search(text):
            return self._numeric(numbers)
        found = dates(f"<time>{escape(text)}</time>", _ANY_DATE)
        return found.date if found else None

    def published(
        self, declared: str | None, heading: Element | None, inventory: Inventory
    ) -> str | None:
        """Return the day of publication or, if the page gives only that, of its last update."""
        near = _best(self._near(heading)) if heading else None
        is_shown = near is not None and not near.is_update
        if declared:
            # A migration or a rebuild often resets what is declared, and never what is shown.
            is_earlier = near and is_shown and near.is_dateline and near.day < declared[:10]
            return near.day if near and is_earlier else declared
        if near and is_shown:
            return near.day
        if marked := self._marked(inventory):
            return marked
        labelled = _best(chain([near] if near else [], self._labelled()))
        return labelled.day if labelled else None

    def _near(self, heading: Element) -> Iterator[_ShownDate]:
        """Yield the dates around the headline, the nearest first."""
        before = _texts(heading.preceding, _LINES_BEFORE + 1)
        texts = [*reversed(before), "", *_texts(heading.following, _LINES_AFTER)]
        if not _YEAR.search("\n".join(texts)):
            return
        places = [place for place in range(1, len(texts)) if _YEAR.search(texts[place])]
        for place in sorted(places, key=lambda place: abs(place - len(before) - 1)):
            yield from self._shown(_one_line(texts[place - 1]), _one_line(texts[place]))

    def _marked(self, inventory: Inventory) -> str | None:
        """Return the first date in an element whose tag or name says that it holds one."""
        for each in own_elements(self._document, inventory.possible(_DATELINES)):
            text = (each.attr("datetime") or each.attr("content") or each.text).strip()
            if len(text) < _LONGEST_LINE and _YEAR.search(text) and (found := self.read(text)):
                return found
        return None

    def _labelled(self) -> Iterator[_ShownDate]:
        """Yield the dates that follow a word such as "Published", anywhere on the page."""
        body = self._document.select_one("body")
        if body is None:
            return
        for element in islice(_with_labels(body), 12):
            if not element.closest(_NOT_THE_PAGES):
                line = " ".join([*element.strings, *map(_one_line, _texts(element.following, 1))])
                found = self._shown("", _one_line(line[: 3 * _LONGEST_LINE]))
                yield from (each for each in found if each.is_update or each.is_dateline)

    def _shown(self, before: str, line: str) -> Iterator[_ShownDate]:
        """Yield a short line's date, unless its label, or the line before, says it is another's."""
        found = _DATE.search(line) if len(line) < _LONGEST_LINE and _YEAR.search(line) else None
        day = self.read(found[0]) if found else None
        if not (found and day):
            return
        lead = line[: found.start()]
        label = lead if len(lead) > 3 or len(before) > _A_LABEL else before + lead
        if not _OF_SOMETHING_ELSE.search(label):
            is_alone = len(line) - len(found[0]) < _A_LABEL / 2 and not label.endswith(":")
            is_update = bool(_UPDATED.search(label[-_A_LABEL:]))
            yield _ShownDate(day, is_update, is_alone or bool(_PUBLISHED.search(label)))

    def _numeric(self, found: re.Match[str]) -> str | None:
        first, second, year = map(int, found.group(1, 3, 4))
        is_month_first: bool | None = second > 12
        if first != second and max(first, second) <= 12:
            is_month_first = self._is_month_first(found[2])
        with suppress(ValueError):
            if is_month_first is not None:
                month, day = (first, second) if is_month_first else (second, first)
                return date(year, month, day).isoformat()
        return None

    def _is_month_first(self, separator: str) -> bool | None:
        """Go by the page's other dates, or else by its country. Return None if neither tells."""
        if separator not in self._orders:
            self._orders[separator] = _orders_in(self._text, separator)
        orders = self._orders[separator]
        if len(orders) == 1:
            return True in orders
        if orders or (separator != "." and self._language in ("", "en", "en-ca")):
            return None
        return self._language in ("en-us", "en-ph") and separator != "."

    @cached_property
    def _text(self) -> str:
        return " ".join(self._document.strings)[:500_000]


def _best(found: Iterable[_ShownDate]) -> _ShownDate | None:
    """Return the first date that is not of an update, or else the first that is."""
    update = None
    for each in found:
        if not each.is_update:
            return each
        update = update or each
    return update


def _orders_in(text: str, separator: str) -> set[bool]:
    """Return whether the month is first, for the dates that can be read in only one way."""
    orders = set()
    # A pattern that starts with a literal is several times as quick to search for.
    mark = re.escape(separator)
    for ending in re.finditer(rf"{mark}\d\d?{mark}[12]\d{{3}}", text):
        if found := _NUMERIC.search(text, ending.start() - 2, ending.end() + 1):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add(second > 12)
    return orders


def _with_labels(body: Element) -> Iterator[Element]:
    """Yield the elements whose own text may label a date. XPath is slow on a long script."""
    nodes: Iterable[Node] = body.descendants
    if is_bulky(body):  # All its text would take many times its size in memory.
        nodes, labels = islice(nodes, _NODES_OF_A_BULKY_PAGE), set(_LABELS)
    else:
        # The bare text is far quicker to get, unless it has scripts in it.
        text = body.to_text() if body.select_one("script, style") else body.text
        labels = {label for label in _LABELS if _is_by_a_year(label, text)}
    if not labels:
        return
    code = {text for each in body.iter_elements(_CODE) for text in each}
    seen = set()
    has_label = re.compile("|".join(sorted(labels))).search
    for node in nodes:
        if type(node) is Text and node not in code and has_label(node.data):
            parent = node.parent
            if type(parent) is Element and parent not in seen:
                seen.add(parent)
                yield parent


def _is_by_a_year(label: str, text: str) -> bool:
    reach = 3 * _LONGEST_LINE
    place = text.find(label)
    while place >= 0:
        if _YEAR.search(text, place - reach, place + reach):
            return True
        place = text.find(label, place + 1)
    return False


def _texts(nodes: Iterable[Node], count: int) -> list[str]:
    """Return the starts of the first texts among some nodes."""
    texts = []
    for node in islice(nodes, 400):
        if type(node) is Text and not (text := node.data).isspace():
            texts.append(text[: 3 * _LONGEST_LINE])
            if len(texts) == count:
                break
    return texts


def _one_line(text: str) -> str:
    return " ".join(text.split())
