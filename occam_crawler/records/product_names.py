"""A product's name, chosen among a page's headings and the parts of its title."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote, urlsplit

from turbohtml import Element

from occam_crawler.page.element_names import words_of_element
from occam_crawler.page.headlines import title_parts
from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import clean, line_of, parent_of, texts_in
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.price_tags import PriceTags
from occam_crawler.records.rivals import best_of, ranked
from occam_crawler.records.schema import Found
from occam_crawler.records.scraped_page import ScrapedPage

_NUMBERS = """
    is_heading is_in_heading holds_heading heading_level is_part_of_element is_only_in_links
    times_shown is_headline is_part_of_title starts_title share_in_title share_of_title
    share_in_path share_of_path share_of_site pictures times_quoted words has_price
    texts_to_price top_headings
    """.split()  # noqa: SIM905
NAME = Chooser("name", _NUMBERS)

LIKELY = 0.3
"""It was chosen by cross-validation."""

_LEVELS = {"h1": 1, "h2": 2, "h3": 3}
_NO_LEVEL, _FAR = 4, 1000
_SHORTEST, _LONGEST = 2, 300
_MOST_HEADINGS, _MOST_TEXTS, _MOST_CANDIDATES = 40, 6, 16
"""They bound the work on a large page."""
_NOT_A_LETTER = re.compile(r"[\W_]")


def shown_name(page: ScrapedPage, tags: PriceTags) -> Found | None:
    """Return the name of the page's own product, unless the model is unsure of it."""
    names = Names(page, tags)
    chances = ranked(NAME, names.candidates(), str.casefold)
    best = best_of(chances, LIKELY)
    return Found(best, names.evidence(best), chances[best]) if best else None


class Names:
    """The texts that may be the name of a page's product."""

    def __init__(self, page: ScrapedPage, tags: PriceTags) -> None:
        self._page, self._visible, self._tags = page, page.visible, tags
        title = page.document.select_one("title")
        self._title = clean(title.text)[: 2 * _LONGEST] if title else ""
        self._headline = page.metadata["headline"] or ""
        self._heading = line_of(page.visible.heading) if page.visible.heading else ""
        self._title_words = set(split_words(f"{self._title} {self._headline}"))

    def candidates(self) -> dict[str, Features]:
        texts = dict.fromkeys((self._heading, self._headline, *self._title_parts, *self._holders))
        names = [text for text in texts if _SHORTEST <= len(text) <= _LONGEST]
        return {name: self._features(name) for name in names[:_MOST_CANDIDATES]}

    def evidence(self, name: str) -> str:
        holders = self._holders.get(name)
        if not holders:
            return "the title"
        is_heading = name in self._heading or any(each.tag in _LEVELS for each in holders)
        return "the heading" if is_heading else "the title, also shown"

    @cached_property
    def _title_parts(self) -> list[str]:
        """Its parts, and what is left as they are taken off its end."""
        parts = title_parts(self._title)
        starts = ("".join(parts[:end]).strip() for end in range(3, len(parts) + 1, 2))
        return [*(part.strip() for part in parts[::2][:2]), *starts]

    @cached_property
    def _holders(self) -> dict[str, list[Element]]:
        """The texts that are shown, each with the elements that show it."""
        found = defaultdict(list)
        for heading in self._headings():
            for text in dict.fromkeys(_readings(heading)):
                found[text].append(heading)
        title = f"{self._title} {self._headline}".lower()
        for node, string in zip(self._visible.texts, self._visible.strings, strict=True):
            text = string.strip()
            is_much = 5 * len(text) >= min(len(self._title), _LONGEST // 4)
            if is_much and text.lower() in title:
                found[clean(text)].append(parent_of(node))
        return dict(found)

    def _headings(self) -> Iterator[Element]:
        """Yield the heading, the top headings, and lesser ones that share the title's words."""
        if self._visible.heading:
            yield self._visible.heading
        for each in self._visible.body.select("h1, h2, h3")[:_MOST_HEADINGS]:
            if each == self._visible.heading:
                continue
            if each.tag == "h1" or _share(set(split_words(each.text)), self._title_words) >= 0.5:
                yield each

    def _features(self, name: str) -> Features:
        holders, words = self._holders.get(name, []), set(split_words(name))
        numbers = (
            *self._as_shown(name, holders),
            *self._as_titled(name, words),
            self._pictures[name.lower()],
            self._tags.source.count(f'"{name}"'),
            len(words),
            has_price(name),
            self._texts_to_price(holders),
            len(self._visible.body.select("h1")),
        )
        named = (each for holder in holders[:3] for each in (holder, parent_of(holder)))
        own = {f"class:{word}" for each in named for word in words_of_element(each)}
        own |= {f"mark:{mark}" for mark in _NOT_A_LETTER.findall(name)}
        return Features(numbers, own | {f"word:{word}" for word in words})

    def _as_shown(self, name: str, holders: list[Element]) -> tuple[int, ...]:
        around = (each.closest("h1, h2, h3") for each in holders)
        return (
            name == self._heading,
            name in self._heading,
            bool(self._heading) and self._heading in name,
            min((_LEVELS[each.tag] for each in around if each), default=_NO_LEVEL),
            bool(holders) and all(line_of(each) != name for each in holders[:3]),
            bool(holders) and all(each.closest("a, nav, footer") for each in holders),
            len(set(holders)),
        )

    def _as_titled(self, name: str, words: set[str]) -> tuple[float, ...]:
        url = urlsplit(self._page.url)
        path = {word for word in split_words(unquote(url.path)) if not word.isdigit()}
        site = f"{url.hostname} {self._page.metadata['site_name'] or ''}".lower()
        return (
            name == self._headline,
            name in self._title_parts,
            self._title.lower().startswith(name.lower()),
            _share(words, self._title_words),
            _share(self._title_words, words),
            _share(words, path),
            _share(path, words),
            _share(words, {word for word in words if len(word) > 2 and word in site}),
        )

    def _texts_to_price(self, holders: list[Element]) -> int:
        price, places = self._tags.best, self._visible.places
        starts = (node for each in holders for node in texts_in(each)[:1] if node in places)
        return min((abs(price.place - places[node]) for node in starts if price), default=_FAR)

    @cached_property
    def _pictures(self) -> Counter[str]:
        """How many pictures have each text."""
        pictures = self._visible.body.select("img[alt]")
        return Counter((each.attr("alt") or "").strip().lower() for each in pictures)


def _readings(heading: Element) -> Iterator[str]:
    """Yield a heading whole, and without a brand, a price or a code that has its own element."""
    yield line_of(heading)
    texts = [clean(node.data) for node in texts_in(heading)]
    if 1 < len(texts) <= _MOST_TEXTS:
        yield from (" ".join(texts[:end]) for end in range(1, len(texts) + 1))
        yield " ".join(texts[1:])
        yield max(texts, key=len)


def _share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0.0
