"""A page's date, from what it declares and from what it shows to its reader."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property
from html import escape
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text
from turbohtml.extract import DateExtraction, dates

from occam_crawler.page.bylines import own_elements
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
_ANY_DATE = DateExtraction(original=True, min_date=date(1900, 1, 1), max_date=date(2100, 1, 1))
_LINES_BEFORE, _LINES_AFTER = 4, 20
_NODES_OF_A_BULKY_PAGE = 20_000
_LONGEST_LINE, _A_LABEL = 100, 25


class _Shown(NamedTuple):
    day: str
    is_update: bool
    is_dateline: bool
    """It stands alone, or is labelled as the day of publication."""


class PageDates:
    def __init__(self, document: Document, language: str | None) -> None:
        self._document = document
        self._language = (language or "").lower().replace("_", "-")

    def read(self, text: str | None) -> str | None:
        """Return a date in ISO 8601, or None if there is none or it can be read in two ways."""
        if not text or _ISO.match(text):
            return text and printable(text)
        if numbers := _NUMERIC.search(text):
            return self._numeric(numbers)
        found = dates(f"<time>{escape(text)}</time>", _ANY_DATE)
        return found.date if found else None

    def published(self, declared: str | None, heading: Element | None) -> str | None:
        """Return the day of publication or, if the page gives only that, of its last update."""
        near = list(self._near(heading)) if heading else []
        first = next((each for each in near if not each.is_update), None)
        if declared:
            # A migration or a rebuild often resets what is declared, and never what is shown.
            is_earlier = first and first.is_dateline and first.day < declared[:10]
            return first.day if first and is_earlier else declared
        if found := (first.day if first else self._marked()):
            return found
        labelled = [*near, *self._labelled()]
        return min(labelled, key=lambda each: each.is_update).day if labelled else None

    def _near(self, heading: Element) -> Iterator[_Shown]:
        """Yield the dates around the headline, the nearest first."""
        before = list(islice(_texts(heading.preceding), _LINES_BEFORE + 1))
        texts = [*reversed(before), "", *islice(_texts(heading.following), _LINES_AFTER)]
        if not _YEAR.search("\n".join(texts)):
            return
        lines = [" ".join(text.split()) for text in texts]
        for place in sorted(range(1, len(lines)), key=lambda place: abs(place - len(before) - 1)):
            yield from self._shown(lines[place - 1], lines[place])

    def _marked(self) -> str | None:
        for each in own_elements(self._document, _DATELINES):
            text = (each.attr("datetime") or each.attr("content") or each.text).strip()
            if len(text) < _LONGEST_LINE and _YEAR.search(text) and (found := self.read(text)):
                return found
        return None

    def _labelled(self) -> Iterator[_Shown]:
        body = self._document.select_one("body")
        for node in islice(_with_labels(body), 12) if body else ():
            if not node.closest(_NOT_THE_PAGES):
                line = " ".join([*node.strings, *islice(_lines(node.following), 1)])
                found = self._shown("", " ".join(line[: 3 * _LONGEST_LINE].split()))
                yield from (each for each in found if each.is_update or each.is_dateline)

    def _shown(self, before: str, line: str) -> Iterator[_Shown]:
        found = len(line) < _LONGEST_LINE and _YEAR.search(line) and _DATE.search(line)
        if not found or not (day := self.read(found[0])):
            return
        lead = line[: found.start()]
        label = lead if len(lead) > 3 or len(before) > _A_LABEL else before + lead
        if not _OF_SOMETHING_ELSE.search(label):
            is_alone = len(line) - len(found[0]) < _A_LABEL / 2 and not label.endswith(":")
            is_update = bool(_UPDATED.search(label[-_A_LABEL:]))
            yield _Shown(day, is_update, is_alone or bool(_PUBLISHED.search(label)))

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
        orders = {second > 12 for first, mark, second in self._numeric_dates if mark == separator}
        if len(orders) == 1:
            return orders.pop()
        if orders or (separator != "." and self._language in ("", "en", "en-ca")):
            return None
        return self._language in ("en-us", "en-ph") and separator != "."

    @cached_property
    def _numeric_dates(self) -> list[tuple[int, str, int]]:
        """The dates in digits that can be read in only one way."""
        found = _NUMERIC.findall(" ".join(self._document.strings)[:500_000])
        numbers = ((int(first), mark, int(second)) for first, mark, second, _ in found)
        return [each for each in numbers if min(each[::2]) <= 12 < max(each[::2]) <= 31]


def _with_labels(body: Element) -> Iterable[Element]:
    """Return the elements whose own text may label a date. XPath is slow on a long script."""
    if is_bulky(body):  # All its text would take many times its size in memory.
        nodes: Iterable[Node] = islice(body.descendants, _NODES_OF_A_BULKY_PAGE)
    else:
        # The bare text is quicker to get than the text as it is laid out, but has the scripts too.
        nodes = body.descendants if _has_label(body.text) and _has_label(body.to_text()) else ()
    texts = ((node, node.parent) for node in nodes if type(node) is Text)
    return dict.fromkeys(
        parent
        for node, parent in texts
        if type(parent) is Element
        and parent.tag not in ("script", "style")
        and _has_label(node.data)
    )


def _has_label(text: str) -> bool:
    return "pdated" in text or "Published" in text or "Posted" in text


def _texts(nodes: Iterable[Node]) -> Iterator[str]:
    """Yield the start of each text among the first nodes."""
    texts = (node.data for node in islice(nodes, 400) if type(node) is Text)
    return (text[: 3 * _LONGEST_LINE] for text in texts if not text.isspace())


def _lines(nodes: Iterable[Node]) -> Iterator[str]:
    return (" ".join(text.split()) for text in _texts(nodes))
