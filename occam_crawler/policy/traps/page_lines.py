"""A page's Markdown as lines that can be compared with those of other pages of its site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote_plus

from occam_crawler.markdown.comparison import without_noise
from occam_crawler.page.prices import has_price
from occam_crawler.page.ticking import steady_line
from occam_crawler.page.words import letter_runs_and_numbers
from occam_crawler.urls.calendars import NAMES_IN_DATES, is_dated, without_dates
from occam_crawler.urls.parsing import path_of
from occam_crawler.urls.traps import choices_of, family_of, has_facets, is_variant

_LINK = re.compile(
    r"\[(?<!!\[)([^\[\]\n]*+(?:\[[^\[\]\n]*+\][^\[\]\n]*+)*+)\]"
    r"\(([^()\s]*+(?:\([^()\s]*+\)[^()\s]*+)*+)\)"
)
"""A link that is no picture: its label and its target, each of which may have brackets in it."""
_NUMBER = re.compile(r"\d+")
_BEFORE_VARIABLE = re.compile(r"[^?\d]*/")
_COUNT = re.compile(
    r"\b(?:results?|products|items|articles|matches|found|showing|page|treffer|ergebnisse|produkte"
    r"|résultats|produits|resultados|productos|risultati|prodotti|resultaten)\b",
    re.IGNORECASE,
)
_BARE_COUNT = re.compile(r"\(\d{1,4}\)$|^\d{1,4} \w+$")
"""Such as "Red (12)" or "24 ropes", which could be "230 volts" on any page but a shop's list."""
_SHORT_LINE, _FEW_WORDS = 80, 3
_ARTICLE_CHARS = 600
"""About 100 words, which is more than a page takes to say that it has nothing."""


class _LinesAndLinks(NamedTuple):
    lines: list[str]
    items: list[str]
    """The labels of the links to pages of other kinds, in order."""
    targets: list[str]
    """Where those lead."""
    siblings: list[str]
    """The labels of the links to pages of the same kind, such as a pager's."""


@dataclass
class PageLines:
    url: str
    title: str | None
    markdown: str
    links: Sequence[str] = ()
    is_listing: bool = False
    """By its page type."""

    @property
    def lines(self) -> list[str]:
        """Its title, its lines without their links' targets, and the labels of its siblings."""
        return self._split.lines

    @property
    def items(self) -> list[str]:
        return self._split.items

    @property
    def has_variants(self) -> bool:
        """Whether it has a query, or links to itself with one."""
        return "?" in self.url or any("?" in x and is_variant(x, self.url) for x in self.links)

    @property
    def may_list(self) -> bool:
        """Whether its page type or its filters say that it is a list."""
        return self.is_listing or self.has_facets

    @cached_property
    def targets(self) -> list[str]:
        """Where its items lead. A list's do not count, as they often carry their place in it."""
        if self.may_list:
            return []
        return [without_noise(f"]({to})") if "?" in to else to for to in self._split.targets]

    @cached_property
    def has_facets(self) -> bool:
        return has_facets(self.url, self.links)

    @cached_property
    def has_own_number(self) -> bool:
        """Whether its title or first heading has a number from its query: "Part 7" at ?id=7."""
        numbers = {value for value in choices_of(self.url).values() if value.isdigit()}
        return not numbers.isdisjoint(_NUMBER.findall(self._top))

    @property
    def is_numbered_part(self) -> bool:
        """Whether it is a whole article that is named by a number in its URL: "Part 7" at /7."""
        in_url = {*_NUMBER.findall(path_of(self.url)), *choices_of(self.url).values()}
        is_numbered = not in_url.isdisjoint(_NUMBER.findall(self._top))
        return is_numbered and len(self.markdown) >= _ARTICLE_CHARS and not self.names_a_date

    @property
    def names_a_date(self) -> bool:
        top = self._top.lower()
        return is_dated(self.url) or without_dates(top) != top

    @property
    def is_plain(self) -> bool:
        """Whether its URL has no query and ends in no number, as those of a series do."""
        name = self.url.rstrip("/").rpartition("/")[2]
        return "?" not in self.url and not _NUMBER.search(name)

    @property
    def is_later_page(self) -> bool:
        return "?" in self.url and not choices_of(self.url)

    @property
    def is_filtered(self) -> bool:
        """Whether it has filters, and is not named by a number, as "Standings 1998" is."""
        return self.has_facets and not self.has_own_number

    @property
    def is_mostly_items(self) -> bool:
        return 2 * len(self.items) > len(self.lines) - len(self._split.siblings)

    def own_words(self, line: str) -> str:
        """Return what a line says besides dates, counters and the words of the page's own URL."""
        text = without_dates(steady_line(line).lower()) if _NUMBER.search(line) else line.lower()
        words = letter_runs_and_numbers(text)
        own = [word for word in words if word not in self._url_words and word not in NAMES_IN_DATES]
        if not own:
            return ""
        heading_mark = "#" if line.startswith("#") else ""
        return heading_mark + " ".join(own)

    def is_title_or_item(self, line: str) -> bool:
        return line.startswith("#") or any(label in line for label in self.items if label)

    def is_about_list(self, line: str) -> bool:
        """Say whether a line only counts a list's items, or names its filters."""
        if len(line) > _SHORT_LINE or has_price(line):
            return False
        own_words = self.own_words(line)
        if _NUMBER.search(own_words):
            is_shop = self.has_facets and self.is_mostly_items
            return bool(_COUNT.search(line) or (is_shop and _BARE_COUNT.search(line.strip("-*# "))))
        is_echo = not self._url_words.isdisjoint(letter_runs_and_numbers(line.lower()))
        is_label = len(own_words.split()) <= _FEW_WORDS and not line.endswith((".", "!"))
        return self.has_facets and is_echo and is_label

    @property
    def _top(self) -> str:
        """Its title and its first line, which is usually a heading."""
        return " ".join(self.lines[:2])

    @cached_property
    def _url_words(self) -> frozenset[str]:
        text = unquote_plus(self.url[self.url.find("/", 8) :]).lower()
        numbers = _NUMBER.findall(text)
        return frozenset(
            [*letter_runs_and_numbers(text), *numbers, *(n.lstrip("0") for n in numbers)]
        )

    @cached_property
    def _split(self) -> _LinesAndLinks:
        split, family = _LinesAndLinks([], [], [], []), family_of(self.url)
        found = _BEFORE_VARIABLE.match(self.url, self.url.find("/", 8))
        stem = self.url[: found.end()] if found else self.url

        def without_target(link: re.Match[str]) -> str:
            label, target = link.groups()
            if target.startswith(stem) and family_of(target) == family:
                split.siblings.append(f"> {label}")
                return ""
            split.items.append(label)
            split.targets.append(target)
            return label

        text = _LINK.sub(without_target, self.markdown)
        siblings = _NUMBER.sub("", "\n".join(split.siblings))
        split.lines.extend(filter(None, f"# {self.title or ''}\n{text}\n{siblings}".split("\n")))
        return split


def without_numbers(own_words: str) -> str:
    """Return a line's own words without its numbers, if they are enough to know it by."""
    if not _NUMBER.search(own_words):
        return ""
    words = [word for word in own_words.split() if not word.lstrip("#")[:1].isdigit()]
    return " ".join(["0", *words]) if len(words) > 1 else ""
