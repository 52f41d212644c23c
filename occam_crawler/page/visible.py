"""What a page shows to its reader: its heading, its cards, and the text that is about itself."""

import copy
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain, compress
from typing import Self

from turbohtml import Document, Element, Node, Text

from occam_crawler.page.cards import Cards, is_named_as_elsewhere
from occam_crawler.page.frames import inline_frames
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.labels import Labels
from occam_crawler.page.normalising import normalise_body
from occam_crawler.page.texts import parent_of, texts_in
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
            if own:
                return max(own, key=lambda pair: pair[0])[1]
        return next((each for each in tops if not each.closest("header:not(main *), a")), None)

    @cached_property
    def start(self) -> int:
        """The heading's place among the texts."""
        own = texts_in(self.heading) if self.heading else []
        return self.places.get(own[0], 0) if own else 0

    @cached_property
    def around_heading(self) -> set[Node]:
        return {self.heading, *self.heading.ancestors} if self.heading else {self.body}

    def is_elsewhere(self, element: Element) -> bool:
        """Say whether an element is in a part of the page that is named as about other things."""
        unknown: list[Node] = []
        found = False
        for each in chain([element], element.ancestors):
            if each in self._elsewhere:
                found = self._elsewhere[each]
                break
            if not isinstance(each, Element) or each in self.around_heading or each.tag == "body":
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

    def cards(self, marks: Iterable[Element]) -> list[list[Element]]:
        """Return the groups of like elements that each hold a mark and link to another page."""
        return self._cards.among(self._cards.candidates_around(marks))

    def main_list(self, marks: Collection[Element]) -> list[Element]:
        """Return the largest group of the page's own cards, with all of their siblings.

        So `li.odd`, `li.even` and `li.featured` in one `ul` are one list.
        """
        groups = ([c for c in group if not self.is_elsewhere(c)] for group in self.cards(marks))
        places = {(card.tag, card.parent) for card in max(groups, key=len, default=[])}
        candidates = self._cards.candidates_around(marks)
        cards = (card for card in candidates if (card.tag, card.parent) in places)
        return [card for card in cards if not self.is_elsewhere(card)]

    @cached_property
    def _cards(self) -> Cards:
        return Cards(self.heading)

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.body, self.texts)

    def labelled(self, label: re.Pattern[str]) -> Iterator[tuple[str, str]]:
        """Yield each of the page's own labels that matches, with its value."""
        for name in filter(label.fullmatch, list(self._labels.by_name)):
            for node, (value, *_) in self._labels.beside(name):
                if not self.is_elsewhere(parent_of(node)):
                    yield name, value


def likeness(one: str, other: str) -> float:
    """Return the share of their words that two texts have in common, mostly of the shorter's."""
    first, second = (set(split_words(text)) for text in (one, other))
    short, long = sorted((len(first), len(second)))
    return len(first & second) / (0.7 * short + 0.3 * long) if short else 0.0
