"""What a page shows to its reader: its heading, its cards, and the text that is about itself."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress
from typing import Self

from turbohtml import Document, Element, Node, Text

from occam_crawler.page.cards import Cards, kind_of
from occam_crawler.page.frames import inline_frames
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.labels import Labels
from occam_crawler.page.normalising import normalise_body
from occam_crawler.page.promotions import is_named_as_elsewhere
from occam_crawler.page.texts import clean, parent_of, texts_in
from occam_crawler.page.words import split_words

NAMES = "h1, h2, h3, h4, h5, [class*=name i], [class*=title i], [itemprop=name]"
"""The elements that may hold the name of a page or of a card."""

_DIGIT = re.compile(r"\d")


def visible_body(document: Document, *, rendered: bool) -> Element:
    """Return a copy of a document's body, without what a reader cannot see."""
    own = copy.copy(document)
    inline_frames(own)
    return normalise_body(own, Inventory(own), rendered=rendered).body


class VisiblePage:
    """All that a reader sees, with the menus and margins. Its tree is not to be changed."""

    def __init__(self, body: Element, headline: str) -> None:
        self.body, self._headline = body, headline
        self._elsewhere: dict[Node, bool] = {}

    @cached_property
    def texts(self) -> list[Text]:
        return texts_in(self.body)

    @cached_property
    def strings(self) -> list[str]:
        return [node.data for node in self.texts]

    @cached_property
    def numeric(self) -> list[Text]:
        """The texts that have a digit."""
        return list(compress(self.texts, map(_DIGIT.search, self.strings)))

    @cached_property
    def places(self) -> dict[Node, int]:
        return {node: place for place, node in enumerate(self.texts)}

    @cached_property
    def text(self) -> str:
        return " ".join(" ".join(self.strings).split())

    @cached_property
    def heading(self) -> Element | None:
        """The element that names what the page is about."""
        tops = [each for each in self.body.select("h1")[:6] if each.text.strip()]
        for selector in ("h1", NAMES):
            elements = self.body.select(selector)[:150]
            named = [(likeness(each.text[:400], self._headline), each) for each in elements]
            own = [pair for pair in named if pair[0] >= 0.5 and not pair[1].closest("a, nav, li")]
            own = _without_titles_of_cards(own, elements)
            if own:
                return max(own, key=lambda pair: pair[0])[1]
        return next((each for each in tops if not each.closest("header:not(main *), a")), None)

    @cached_property
    def name(self) -> str:
        """The heading's longest text, without a badge or a price in an element of its own."""
        texts = texts_in(self.heading) if self.heading else []
        return max((clean(node.data) for node in texts), key=len, default="")

    @cached_property
    def start(self) -> int:
        """The heading's place among the texts."""
        own = texts_in(self.heading) if self.heading else []
        return self.places.get(own[0], 0) if own else 0

    @cached_property
    def cards(self) -> Cards:
        return Cards(self.heading)

    def is_elsewhere(self, element: Element) -> bool:
        """Say whether an element is in a part of the page that is named as about other things."""
        unknown: list[Node] = []
        found = False
        for each in chain([element], element.ancestors):
            if each in self._elsewhere:
                found = self._elsewhere[each]
                break
            if not isinstance(each, Element) or self.cards.holds_the_page(each):
                break
            unknown.append(each)
            if found := is_named_as_elsewhere(each):
                break
        self._elsewhere |= dict.fromkeys(unknown, found)
        return found

    def apart_from(self, elements: Iterable[Element]) -> Self:
        """Return a view of the page in which these elements, too, are about other things."""
        view = copy.copy(self)
        view._elsewhere = dict.fromkeys(elements, True)
        return view

    def main_list(self, marks: Sequence[Element]) -> list[Element]:
        """Return the cards of the page's own list, among those that hold a mark."""
        return self.cards.main_list(marks, self.is_elsewhere)

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.body, self.texts)

    def labelled(self, label: re.Pattern[str]) -> Iterator[tuple[str, str]]:
        """Yield each of the page's own labels that matches, with its value."""
        for name in filter(label.fullmatch, list(self._labels.by_name)):
            for node, (value, *_) in self._labels.beside(name):
                if not self.is_elsewhere(parent_of(node)):
                    yield name, value


def _without_titles_of_cards(
    named: list[tuple[float, Element]], elements: Sequence[Element]
) -> list[tuple[float, Element]]:
    """On a page called "Brass lamps", the card of the "Brass lamp" does not hold the heading."""
    kinds = {kind_of(each) for _, each in named if each.select_one("a[href]")}
    if not kinds:
        return named
    groups = Cards(None).around(each for each in elements if kind_of(each) in kinds)
    titles = set(chain(*groups))
    return [pair for pair in named if pair[1] not in titles]


def likeness(one: str, other: str) -> float:
    """Return the share of their words that two texts have in common, mostly of the shorter's."""
    first, second = (set(split_words(text)) for text in (one, other))
    short, long = sorted((len(first), len(second)))
    return len(first & second) / (0.7 * short + 0.3 * long) if short else 0.0
