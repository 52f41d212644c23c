"""A product's name, chosen by where a page shows a text and by how many places agree on it."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import urlsplit

from turbohtml import Document, Element

from occam_crawler.page.element_names import words_of_element
from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import line_of, parent_of
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products.breadcrumbs import TRAILS
from occam_crawler.records.products.name_candidates import (
    HEADINGS,
    NameCandidates,
    Reading,
    key_of,
    share_of,
)
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.rivals import best_of, ranked
from occam_crawler.records.schema import Found
from occam_crawler.records.scraped_page import ScrapedPage

_NUMBERS = """
    is_heading is_in_heading holds_heading heading_level is_only_in_links leads_home times_shown
    is_in_trail is_elsewhere texts_to_price is_above_price
    is_part_of_element share_left_out leaves_out_a_link leaves_out_digits leaves_out_title
    is_headline is_part_of_title starts_title ends_title share_in_title share_of_title
    share_in_path share_of_path share_of_site
    pictures times_in_attributes times_quoted agreement
    words share_of_digits share_in_heading has_price defies_heading is_brand top_headings
    agreement_behind_best agreement_of_longer agreement_of_shorter
    """.split()  # noqa: SIM905
NAME = Chooser("name", _NUMBERS)

LIKELY = 0.3
"""It was chosen by cross-validation."""

_NO_LEVEL, _FAR = 5, 1000
_MOST_INSIDE = 8
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+/?|/)(?:index\.\w+)?")
_NAMING = ("title", "value", "data-name", "data-title", "data-product-name", "data-product-title")
_NOT_A_LETTER = re.compile(r"[^\w ]")


def shown_name(page: ScrapedPage, tags: PriceTags) -> Found | None:
    """Return the name of the page's own product, unless the model is unsure of it."""
    names = Names(page, tags)
    chances = ranked(NAME, names.candidates(), str.casefold)
    best = best_of(chances, LIKELY)
    return Found(best, names.evidence(best), chances[best]) if best else None


class Names:
    """What the model knows of each text that may be the name of a page's product."""

    def __init__(self, page: ScrapedPage, tags: PriceTags) -> None:
        self._page, self._visible = page, page.visible
        self._price_at = tags.best.place if tags.best else None
        self._found = NameCandidates(page, self._price_at)
        self._readings = self._found.by_key()
        self._heading = key_of(line_of(page.visible.heading)) if page.visible.heading else ""
        self._title = key_of(self._found.title)
        self._title_parts = set(map(key_of, self._found.title_parts))

    def candidates(self) -> dict[str, Features]:
        return {own[0].text: self._features(key, own) for key, own in self._readings.items()}

    def evidence(self, name: str) -> str:
        holders = _holders(self._readings[key_of(name)])
        if not holders:
            return "the title"
        if any(each == self._visible.heading or each.closest(HEADINGS) for each in holders):
            return "the heading"
        return "the title, also shown" if key_of(name) in self._title else "named as the product"

    def _features(self, key: str, readings: Sequence[Reading]) -> Features:
        best = readings[0]
        numbers = (
            *self._as_shown(key, _holders(readings)),
            *self._as_cut(best),
            *self._as_titled(key),
            *self._echoes[key],
            self._agreement[key],
            len(key.split()),
            sum(map(str.isdigit, key)) / len(key),
            share_of(set(key.split()), set(self._heading.split())),
            has_price(best.text),
            self._backing_of_heading * set(key.split()).isdisjoint(self._heading.split()),
            self._is_brand(key),
            self._top_headings,
            *self._against_rivals(key),
        )
        return Features(numbers, set(_words_of(readings)))

    def _as_shown(self, key: str, holders: Sequence[Element]) -> tuple[float, ...]:
        headings = filter(None, (each.closest(HEADINGS) for each in holders))
        return (
            key == self._heading,
            key in self._heading,
            bool(self._heading) and self._heading in key,
            min((int(each.tag[1]) for each in headings), default=_NO_LEVEL),
            bool(holders) and all(each.closest("a, nav, footer") for each in holders),
            any(map(_leads_home, holders)),
            len(holders),
            any(each.closest(TRAILS) and not each.closest("a") for each in holders),
            bool(holders) and all(map(self._visible.is_elsewhere, holders)),
            *self._from_the_price(holders),
        )

    def _from_the_price(self, holders: Sequence[Element]) -> tuple[int, bool]:
        if self._price_at is None:
            return _FAR, False
        places = (at for at in map(self._found.place_of, holders) if at is not None)
        distance = min((self._price_at - at for at in places), key=abs, default=-_FAR)
        return abs(distance), distance >= 0

    def _as_cut(self, reading: Reading) -> tuple[float, ...]:
        """Describe what a reading leaves out of its heading."""
        rest = " ".join(node.data.strip() for node in reading.left_out)
        return (
            bool(rest),
            len(rest) / (len(rest) + len(reading.text)),
            any(parent_of(node).closest("a, button") for node in reading.left_out),
            sum(map(str.isdigit, rest)),
            share_of(set(split_words(rest)), self._found.title_words),
        )

    def _as_titled(self, key: str) -> tuple[float, ...]:
        found, words = self._found, set(key.split())
        return (
            key == key_of(found.headline),
            key in self._title_parts,
            self._title.startswith(key) and not self._is_brand(key),
            self._title.endswith(key) and key != self._title,
            share_of(words, found.title_words),
            share_of(found.title_words, words),
            share_of(words, found.path_words),
            share_of(found.path_words, words),
            self._share_of_site(words),
        )

    def _is_brand(self, key: str) -> bool:
        """Say whether it runs on into the heading, as "Holt" in the title "Holt Deck lamp"."""
        if not self._heading or self._share_of_site(set(self._heading.split())) == 1:
            return False
        return key not in self._title_parts and f"{key} {self._heading}" in self._title

    def _share_of_site(self, words: set[str]) -> float:
        return share_of(words, {word for word in words if len(word) > 2 and word in self._site})

    @cached_property
    def _backing_of_heading(self) -> float:
        """How far the title repeats a heading that is the page's headline, and not its logo."""
        heading, words = self._visible.heading, set(self._heading.split())
        if not heading or _leads_home(heading) or self._heading != key_of(self._found.headline):
            return 0.0
        return share_of(words, set(self._title.split())) * (1 - self._share_of_site(words))

    def _against_rivals(self, key: str) -> tuple[int, int, int]:
        """Compare its agreement with the best, and with that of its longer and shorter forms."""
        own = self._agreement[key]
        others = {other: count for other, count in self._agreement.items() if other != key}
        return (
            max(others.values(), default=0) - own,
            max((count for other, count in others.items() if key in other), default=0),
            max((count for other, count in others.items() if other in key), default=0),
        )

    @cached_property
    def _agreement(self) -> dict[str, int]:
        """For each candidate, the kinds of place that have just that text."""
        counts = {}
        for key, readings in self._readings.items():
            holders = _holders(readings)
            in_headings = [each.closest(HEADINGS) is not None for each in holders]
            places = (key in self._title_parts, any(in_headings), not all(in_headings))
            counts[key] = sum(map(bool, (*places, *self._echoes[key])))
        return counts

    @cached_property
    def _echoes(self) -> dict[str, tuple[int, int, int]]:
        """How many pictures, other attributes and scripts' strings have each candidate."""
        document = self._page.document
        pictures, attributes = (_values_of(document, names) for names in (["alt"], _NAMING))
        counts = {}
        for key, readings in self._readings.items():
            texts = {each.text for each in readings}
            lowered = {text.lower() for text in texts}
            quoted = {form for text in texts for form in (f'"{text}"', json.dumps(text))}
            counts[key] = (
                sum(pictures[text] for text in lowered),
                sum(attributes[text] for text in lowered),
                sum(map(self._found.scripts.count, quoted)),
            )
        return counts

    @cached_property
    def _top_headings(self) -> int:
        return len(self._visible.body.select("h1"))

    @cached_property
    def _site(self) -> str:
        host = urlsplit(self._page.url).hostname
        return f"{host} {self._page.metadata['site_name'] or ''}".lower()


def _holders(readings: Sequence[Reading]) -> list[Element]:
    return list(dict.fromkeys(each.element for each in readings if each.element))


def _leads_home(element: Element) -> bool:
    """Say whether an element is a link to the site's first page, as its logo is."""
    link = element.closest("a[href]") or element.select_one("a[href]")
    return link is not None and _HOME.fullmatch(link.attr("href") or "") is not None


def _values_of(document: Document, attributes: Sequence[str]) -> Counter[str]:
    values = (each.attr(name) for name in attributes for each in document.select(f"[{name}]"))
    return Counter(value.strip().lower() for value in values if value)


def _words_of(readings: Sequence[Reading]) -> Iterator[str]:
    """Yield its own words and signs, and what the markup calls it and what it leaves out."""
    best = readings[0]
    yield from (f"word:{word}" for word in split_words(best.text))
    yield from (f"mark:{mark}" for mark in _NOT_A_LETTER.findall(best.text))
    for holder in _holders(readings)[:3]:
        for each in (holder, parent_of(holder)):
            yield from (f"class:{word}" for word in words_of_element(each))
    if best.element is None:
        return
    for inner in best.element.select("*")[:_MOST_INSIDE]:
        is_left_out = any(inner in node.ancestors for node in best.left_out)
        where = "left out" if is_left_out else "inside"
        yield from (f"{where}:{word}" for word in (inner.tag, *words_of_element(inner)))
