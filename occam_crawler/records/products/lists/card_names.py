"""Which of a card's texts is its product's name, chosen for a whole list at once.

The texts that have the same place in like cards make a slot. A slot says more than one text does:
"Quick view" is the same in every card, and names differ and are like their links.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import log1p
from statistics import fmean
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Element

from occam_crawler.page.card_links import leads_to_no_page, link_of, names_a_group
from occam_crawler.page.cards import Kind, kind_of
from occam_crawler.page.element_names import words_of_element
from occam_crawler.page.prices import has_price, price_spans
from occam_crawler.page.texts import clean, line_of, parent_of, texts_in
from occam_crawler.page.visible import NAMES
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.schema import Found
from occam_crawler.records.visible_values import uncut

SHOWN = "shown in its card"
_JOINED = "shown in its card, in parts"
_LABELS = (
    ("img", "alt", "its picture"),
    ("a", "title", "its link's title"),
    ("a", "aria-label", "its link's label"),
)
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_MOST_TEXTS, _MOST_PARTS, _LONGEST_NAME, _SAMPLE = 30, 5, 400, 4
"""They bound the work on a card, and on a slot."""
MOST_CARDS = 12
"""The model is trained on this many cards of a list, and chooses by as many."""
_LIKELY, _POSSIBLE = 0.25, 0.04
"""The chances from which a shown text beats a label, and from which a text is a name at all."""
_DOTS = ("...", "…")
_SEPARATORS = re.compile(r"[-_+/.]")

_OF_A_TEXT = (
    *("words", "letters", "digits", "capitals", "has a price", "in a heading", "in a link"),
    *("in the card's link", "in a control", "names a group", "place", "is cut"),
    *("like its link", "covers its link", "like a label", "like a shown text"),
)
_OF_A_SLOT = ("fill", "distinct", "is shown", "is joined", "rivals", "longer rivals", "headings")
CHOOSER = Chooser("card_names", (*_OF_A_TEXT, *_OF_A_SLOT))

Slot = tuple[str, Kind, Kind | None, int]


class CardText(NamedTuple):
    text: str
    element: Element
    source: str

    @property
    def is_shown(self) -> bool:
        return self.source in (SHOWN, _JOINED)


class _Name(NamedTuple):
    slot: Slot | None
    text: CardText | None


class NamedCard(NamedTuple):
    name: Found | None
    link: str | None


def named_cards(cards: Sequence[Element]) -> list[NamedCard]:
    """Return the name and the link of each of some like cards. An unsure name is None."""
    sample, others = cards[:MOST_CARDS], cards[MOST_CARDS:]
    names = _names_of(sample)
    if others:
        names |= _names_like(names, others)
    if odd := [card for card in others if card not in names]:
        names = _names_of([*sample, *odd]) | names
    return [_named(card, names[card].text) for card in cards]


def _names_of(cards: Sequence[Element]) -> dict[Element, _Name]:
    slots = Slots(cards)
    features = slots.features()
    chances = dict(zip(features, CHOOSER.chances(list(features.values())), strict=True))
    for slot in features:
        if _is_a_linked_title(features[slot]):
            chances[slot] = max(chances[slot], _LIKELY)
    names = {}
    for card, texts in zip(cards, slots.texts, strict=True):
        best = _best_text(card, texts, chances)
        names[card] = _Name(next((slot for slot in texts if texts[slot] is best), None), best)
    return names


def _names_like(known: dict[Element, _Name], cards: Sequence[Element]) -> dict[Element, _Name]:
    """Read only the shown texts of a long list's later cards, if the first all agree on one."""
    slot, *others = {name.slot for name in known.values()}
    if others or slot is None or slot[0] != SHOWN:
        return {}
    texts = {card: _by_slot(card, _shown_texts(card)).get(slot) for card in cards}
    return {
        card: _Name(slot, text) for card, text in texts.items() if text and _is_whole_line(text)
    }


def _is_whole_line(shown: CardText) -> bool:
    return len(shown.element) == 1 or line_of(shown.element) == shown.text


def _is_a_linked_title(features: Features) -> bool:
    """Say whether a slot has headings that the cards' links spell out, however odd they look."""
    slot = dict(zip(CHOOSER.legend["numbers"], features.numbers, strict=True))
    signs = ("is shown", "in a heading", "in the card's link", "like its link", "fill")
    return min(slot[sign] for sign in signs) > 0.7 and not slot["names a group"]


def _best_text(
    card: Element, texts: dict[Slot, CardText], chances: dict[Slot, float]
) -> CardText | None:
    """Return the likeliest text. A likely one that is shown beats a picture's or a link's label."""
    possible = [slot for slot in texts if chances.get(slot, 0) >= _POSSIBLE]
    if len(possible) > 1:
        possible = [slot for slot in possible if not _leads_to_a_group(texts[slot], card)]
    best = max(possible, key=chances.__getitem__, default=None)
    if best is None or texts[best].is_shown:
        return texts[best] if best else None
    label = texts[best]
    shown = [
        slot
        for slot in possible
        if texts[slot].is_shown and (chances[slot] >= _LIKELY or _is_named_by(label, texts[slot]))
    ]
    if shown:
        return texts[max(shown, key=chances.__getitem__)]
    return _as_shown(label, texts.values())


def _is_named_by(label: CardText, shown: CardText) -> bool:
    """Say whether a label only describes a title, as "A green Oak stool by a window" does."""
    is_a_title = shown.element.closest(_HEADINGS) or len(shown.text.split()) > 2
    return bool(is_a_title) and shown.text.casefold() in label.text.casefold()


def _as_shown(label: CardText, texts: Iterable[CardText]) -> CardText:
    """Prefer the shown text that is most of a label, as "Oak stool" is of "Oak stool | Shop"."""
    parts = (each for each in texts if each.is_shown and each.text in label.text)
    return next((each for each in parts if 2 * len(each.text) > len(label.text)), label)


def _leads_to_a_group(text: CardText, card: Element) -> bool:
    """Say whether a text is a link to the card's brand, seller or category."""
    element = text.element
    return names_a_group(element, card) and _link_around(element) not in (None, link_of(card))


def _named(card: Element, name: CardText | None) -> NamedCard:
    """A card leads where its name does, or else where its picture does."""
    if name is None:
        return NamedCard(None, _link_of_picture(card))
    link = _link_around(name.element) if name.is_shown else None
    evidence = SHOWN if name.is_shown else name.source
    text = _without_price(_whole(name, card), card)
    return NamedCard(Found(text, evidence), link or _link_of_picture(card))


def _whole(name: CardText, card: Element) -> str:
    """Return the whole of a name that ends in dots, if a title or a picture has it."""
    text = uncut(name.text, name.element)
    if not text.endswith(_DOTS):
        return text
    start = text.rstrip(".… ").casefold()
    labels = (each.text for each in _labels_of(card) if not each.text.endswith(_DOTS))
    return next((label for label in labels if label.casefold().startswith(start)), text)


def _without_price(name: str, card: Element) -> str:
    """Cut "Spade £20" to "Spade", unless the card shows another price, as a gift card's does."""
    start, end = next(price_spans(name), (0, 0))
    if not start or end < len(name):
        return name
    line = line_of(card)
    rest = line.replace(name if name in line else name[start:], "", 1)
    return name if has_price(rest) else name[:start].rstrip(" -–:,|")


def _link_of_picture(card: Element) -> str | None:
    """Prefer it to a link with a text, which is not the name's and may be "Quick view"."""
    pictured = (link for link in card.select("a[href]:has(img)") if not names_a_group(link, card))
    links = list(filter(None, map(_link_around, pictured)))
    usual = link_of(card)
    return links[0] if links and usual not in links else usual


class Slots:
    def __init__(self, cards: Sequence[Element]) -> None:
        self._cards = cards
        self.texts = [_by_slot(card, _texts_of(card)) for card in cards]
        """For each card, its texts."""
        self._filled: dict[Slot, list[int]] = defaultdict(list)
        for number, texts in enumerate(self.texts):
            for slot in texts:
                self._filled[slot].append(number)
        self._readings: dict[int, _CardReading] = {}

    def features(self) -> dict[Slot, Features]:
        varied = (pair for pair in self._filled.items() if not self._is_boilerplate(*pair))
        return {slot: self._features_of(slot, numbers) for slot, numbers in varied}

    def _is_boilerplate(self, slot: Slot, numbers: list[int]) -> bool:
        """Say whether many cards say the same, as "Add to cart". A product's colours may, too."""
        first, *others = (self.texts[each][slot] for each in numbers)
        if len(numbers) <= _SAMPLE or any(each.text != first.text for each in others):
            return False
        return first.element.closest(NAMES) is None and first.element.closest("a:has(img)") is None

    def _features_of(self, slot: Slot, numbers: list[int]) -> Features:
        sample = [(self._reading(each), self.texts[each][slot]) for each in numbers[:_SAMPLE]]
        rows = [reading.numbers_of(text) for reading, text in sample]
        reading, first = sample[0]
        distinct = {self.texts[each][slot].text for each in numbers}
        of_slot = (
            len(numbers) / len(self._cards),
            len(distinct) / len(numbers),
            first.is_shown,
            first.source == _JOINED,
            len(reading.shown),
            sum(len(each.text) > len(first.text) for each in reading.shown),
            reading.has_heading,
        )
        shared = set.intersection(*(set(split_words(text.text)) for _, text in sample))
        words = [*_names_around(first, reading.card), *(f"says:{word}" for word in shared)]
        return Features([*map(fmean, zip(*rows, strict=True)), *of_slot], words)

    def _reading(self, number: int) -> "_CardReading":
        if number not in self._readings:
            texts = list(self.texts[number].values())
            self._readings[number] = _CardReading(self._cards[number], texts)
        return self._readings[number]


class _CardReading:
    """One card's texts, for comparing each with the others and with the card's link."""

    def __init__(self, card: Element, texts: Sequence[CardText]) -> None:
        self.card, self._link = card, link_of(card)
        self.shown = [each for each in texts if each.source == SHOWN]
        self.has_heading = card.select_one(_HEADINGS) is not None
        self._words = {each: set(split_words(each.text)) for each in texts}
        self._link_words = words_of_link(self._link or "")

    def numbers_of(self, own: CardText) -> list[float]:
        text, element, words = own.text, own.element, self._words[own]
        link = _link_around(element)
        others = [each for each in self._words if each.element != element]
        earlier = self.shown.index(own) if own in self.shown else -1
        return [
            log1p(len(words)),
            log1p(sum(map(str.isalpha, text))),
            sum(map(str.isdigit, text)) / len(text),
            sum(map(str.isupper, text)) / len(text),
            has_price(text),
            bool(element.closest(_HEADINGS) or element.select_one(_HEADINGS)),
            link is not None,
            link is not None and link == self._link,
            element.closest("button, label, select, [role=button]") is not None,
            names_a_group(element, self.card),
            earlier,
            text.endswith(_DOTS),
            len(words & self._link_words) / max(1, len(words)),
            len(words & self._link_words) / max(1, len(self._link_words)),
            self._likeness(words, [each for each in others if not each.is_shown]),
            self._likeness(words, [] if own.is_shown else self.shown),
        ]

    def _likeness(self, words: set[str], others: Sequence[CardText]) -> float:
        theirs = (self._words[each] for each in others)
        return max((len(words & each) / max(1, len(words | each)) for each in theirs), default=-1)


def words_of_link(href: str) -> set[str]:
    """Return the words of the wordiest step of a link's path."""
    steps = unquote(href.partition("?")[0]).split("/")[3 if "//" in href else 0 :]
    words = (set(split_words(_SEPARATORS.sub(" ", step))) for step in reversed(steps))
    return max(words, key=len, default=set()) - {"html"}


def _by_slot(card: Element, texts: Iterable[CardText]) -> dict[Slot, CardText]:
    found: dict[Slot, CardText] = {}
    seen: dict[object, int] = {}
    for each in texts:
        if _may_be_a_name(each.text):
            place = each.source, *_kinds(each.element, card)
            seen[place] = seen.get(place, -1) + 1
            found[*place, seen[place]] = each
    return found


def _kinds(element: Element, card: Element) -> tuple[Kind, Kind | None]:
    """Return the kinds of an element and its parent. Like cards' own classes may differ."""
    if element == card:
        return (card.tag, ""), None
    parent = parent_of(element)
    return kind_of(element), None if parent == card else kind_of(parent)


def _shown_texts(card: Element) -> list[CardText]:
    nodes = texts_in(card)[:_MOST_TEXTS]
    return [CardText(clean(node.data), parent_of(node), SHOWN) for node in nodes]


def _texts_of(card: Element) -> Iterator[CardText]:
    shown = _shown_texts(card)
    yield from shown
    # A text with elements beside it is part of a line, as in `<p><b>Acme</b> Oak stool</p>`.
    lines = (each.element for each in shown if len(each.element) > 1 and each.element != card)
    for element in dict.fromkeys((*card.select(f"{NAMES}, a")[:_MOST_TEXTS], *lines)):
        if 1 < len(list(islice(element.stripped_strings, _MOST_PARTS + 1))) <= _MOST_PARTS:
            yield CardText(line_of(element), element, _JOINED)
    yield from _labels_of(card)


def _labels_of(card: Element) -> Iterator[CardText]:
    for tag, attribute, source in _LABELS:
        holders = [card] if card.tag == tag else card.select(f"{tag}[{attribute}]")[:2]
        for element in holders:
            yield CardText(clean(element.attr(attribute) or ""), element, source)


@lru_cache(maxsize=1024)
def _may_be_a_name(text: str) -> bool:
    """A price alone is none, but a number such as "1984" may be."""
    if not 1 < len(text) <= _LONGEST_NAME or (0, len(text)) in price_spans(text):
        return False
    return text.isdecimal() or any(map(str.isalpha, text))


def _link_around(element: Element) -> str | None:
    link = element.closest("a[href]") or element.select_one("a[href]")
    href = (link.attr("href") or "").strip() if link else ""
    return None if leads_to_no_page(href) else href


def _names_around(text: CardText, card: Element) -> Iterator[str]:
    yield f"source:{text.source}"
    element = text.element
    steps = (_link_around(element) or "").partition("?")[0].lower().split("/")
    yield from (f"link:{step}" for step in steps[:-1] if step.isalpha())
    for level in ("own", "parent", "parent"):
        if element == card:
            return
        yield f"{level} tag:{element.tag}"
        for word in words_of_element(element)[:8]:
            yield from (f"{level}:{word}", f"near:{word}")
        element = parent_of(element)
