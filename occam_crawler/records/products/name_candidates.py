"""The texts of a page that may be its product's name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from turbohtml import Element, Text

from occam_crawler.page.headlines import title_parts
from occam_crawler.page.texts import clean, line_of, parent_of, short_text, texts_in
from occam_crawler.page.words import split_words
from occam_crawler.records.scraped_page import ScrapedPage

MISENCODED = re.compile("[ÂÃ][\xa0-\xbfŒœŸ]|â€")
"""UTF-8 that was read as Windows-1252 or Latin-9, as in "CafÃ©"."""
HEADINGS = "h1, h2, h3, h4"

_NAMED = (
    ":is([class*=product i], [id*=product i])"
    ":is([class*=name i], [class*=title i], [id*=name i], [id*=title i])"
)
_SHORTEST, _LONGEST = 2, 300
_MOST_HEADINGS, _MOST_TEXTS, _MOST_CANDIDATES = 60, 8, 20
"""They bound the work on a large page."""
_ABOVE_THE_PRICE = 25
"""In texts: the height of a product's own box."""
_AROUND = " -–—|:,·/"


class Reading(NamedTuple):
    """One place that has a text: an element, or else the page's title."""

    text: str
    element: Element | None = None
    left_out: Sequence[Text] = ()
    """The element's other texts, such as a brand or a code."""


def key_of(text: str) -> str:
    """Return what is the same in "L-Shaped Desk®" and "l shaped desk"."""
    return " ".join(split_words(text))


def share_of(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words) if words else 0.0


class NameCandidates:
    def __init__(self, page: ScrapedPage, price_at: int | None) -> None:
        """`price_at` is the place of the likeliest price among the page's texts."""
        self._document, self._visible, self._price_at = page.document, page.visible, price_at
        self.title = clean(page.title)[: 2 * _LONGEST]
        self.headline = page.metadata["headline"] or ""
        self.title_words = set(split_words(f"{self.title} {self.headline}"))
        path = split_words(unquote(urlsplit(page.url).path))
        self.path_words = {word for word in path if not word.isdigit()}

    def by_key(self) -> dict[str, list[Reading]]:
        """Group the readings that have the same words. The first has the best spelling."""
        titled = map(Reading, (self.headline, *self.title_parts, *self._longer_headings()))
        groups = defaultdict(list)
        for each in (*self._of_headings(), *self._shown_from_title(), *titled):
            if _SHORTEST <= len(each.text) <= _LONGEST and not MISENCODED.search(each.text):
                groups[key_of(each.text)].append(each)
        groups.pop("", None)
        keys = sorted(groups, key=lambda key: not self._is_prominent(groups[key]))
        return {key: groups[key] for key in keys[:_MOST_CANDIDATES]}

    def _is_prominent(self, readings: Sequence[Reading]) -> bool:
        return any(each.element in (None, self._visible.heading) for each in readings)

    @cached_property
    def title_parts(self) -> list[str]:
        """Its first parts, and what is left as parts are taken off its end."""
        parts = title_parts(self.title)
        starts = ("".join(parts[:end]).strip() for end in range(3, len(parts) + 1, 2))
        return [*(part.strip() for part in parts[::2][:3]), *starts]

    @cached_property
    def scripts(self) -> str:
        return "".join(each.text for each in self._document.select("script"))

    def _longer_headings(self) -> Iterator[str]:
        """Yield the heading with a brand or a colour, if the title and another place agree."""
        heading = line_of(self._visible.heading) if self._visible.heading else ""
        if not heading or heading not in self.title or heading in self.title_parts[:1]:
            return
        pictures = (each.attr("alt") or "" for each in self._visible.body.select("img[alt]"))
        quoted = (rest.partition('"')[0] for rest in self.scripts.split(f'ame":"{heading}')[1:])
        for text in dict.fromkeys((*pictures, *(heading + rest for rest in quoted))):
            if heading in text and text in self.title:
                yield text.strip()

    def _of_headings(self) -> Iterator[Reading]:
        body, main = self._visible.body, self._visible.heading
        kinds = ("h1", "h2, h3, h4", _NAMED)
        others = (each for kind in kinds for each in body.select(kind)[:_MOST_HEADINGS])
        for heading in dict.fromkeys([main, *filter(self._may_name_it, others)]):
            if heading:
                yield from _readings(heading)

    def _may_name_it(self, heading: Element) -> bool:
        """Say whether it is a top heading, is like the title or the URL, or heads the price."""
        text = short_text(heading, _LONGEST)
        if not text or heading.tag == "h1":
            return bool(text)
        if share_of(set(split_words(text)), self.title_words | self.path_words) >= 0.5:
            return True
        at = self.place_of(heading)
        if at is None or self._price_at is None:
            return False
        return 0 < self._price_at - at <= _ABOVE_THE_PRICE and not heading.closest("a")

    def place_of(self, element: Element) -> int | None:
        """Return where an element starts, among the page's texts."""
        places = self._visible.places
        return next((places[node] for node in element.descendants if node in places), None)

    def _shown_from_title(self) -> Iterator[Reading]:
        """Yield the texts that are the start of the title or much of it, such as the last crumb."""
        title = f"{self.title} {self.headline} ".lower()
        much = min(len(self.title), _LONGEST // 4) / 5
        for node, string in zip(self._visible.texts, self._visible.strings, strict=True):
            text = string.strip().lower()
            if text in title and (len(text) >= much or title.startswith(f"{text} ")):
                yield Reading(clean(string).strip(_AROUND), parent_of(node))


def _readings(heading: Element) -> Iterator[Reading]:
    """Yield a heading whole, and without a brand, a price or a code that has its own element."""
    line, nodes = line_of(heading), texts_in(heading)
    yield Reading(line, heading)
    if not 1 < len(nodes) <= _MOST_TEXTS:
        return
    texts = [clean(node.data) for node in nodes]
    longest = texts.index(max(texts, key=len))
    runs = {(start, end) for start in (0, 1) for end in range(start + 1, len(nodes) + 1)}
    for start, end in sorted({*runs, (longest, longest + 1)}):
        text = _joined(texts[start:end], line).strip(_AROUND)
        if text != line:
            yield Reading(text, heading, [*nodes[:start], *nodes[end:]])


def _joined(texts: Sequence[str], line: str) -> str:
    """Put a space between elements, unless the second is an attached sign, such as "®"."""
    joined = texts[0]
    for text in texts[1:]:
        is_attached = not text[:1].isalnum() and joined + text in line
        joined += text if is_attached else f" {text}"
    return joined
