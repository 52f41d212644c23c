"""Which of a page's groups of cards are lists of products, and not of categories or articles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from math import copysign, log1p
from statistics import fmean

from turbohtml import Element, Node

from occam_crawler.page.card_links import link_of
from occam_crawler.page.element_names import name_words, words_of_element
from occam_crawler.page.prices import PRICE_NAME
from occam_crawler.page.promotions import is_named_as_elsewhere, is_title_of_others
from occam_crawler.page.repeated_cards import repeated_cards
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import texts_in
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products.lists.card_names import words_of_link
from occam_crawler.records.products.lists.card_prices import is_a_price_tag

_LEAST_CHANCE = {(True, True): 0.05, (True, False): 0.88, (False, True): 0.5, (False, False): 0.9}
"""By whether the page is a listing, and whether the cards have prices.

The model does not see the page's type. Without prices, tiles of categories look like products.
Those for cards with prices were set by cross-validation.
"""
_LEAST_CHANCE_ALONE = 0.2
_MOST_GROUPS, _SAMPLE, _MOST_PARTS = 20, 5, 40
"""They bound the work on a page, on a group and on a card."""
_A_PARAGRAPH = 150
_A_LABEL, _A_TITLE = 25, 80
_TO_THE_TITLE = 3
"""In texts. A carousel's "Previous" and "Next" may stand between a list and its title."""
_MARGINS = "header, aside, [class*=menu i]:not(body, html)"
_WARES = "img, picture, button, input, [class*=product i]"
_CAROUSEL = re.compile(r"(?i)carousel")

_OF_A_CARD = (
    *("has a picture", "has a heading", "has a control", "has a date", "texts", "size", "links"),
    *("prices", "has a price tag", "has a named price", "has another amount"),
    *("link's digits", "link's words", "link's steps", "link has a query", "is elsewhere"),
)
_OF_A_GROUP = (
    *("cards", "distinct links", "in a margin", "from the heading", "share of the texts"),
    *("priced share", "priced cards of the page", "prices of the page", "prose outside"),
)
CHOOSER = Chooser("product_lists", (*_OF_A_CARD, *_OF_A_GROUP))


class CardGroups:
    """A page's groups of like cards, with the prices in them."""

    def __init__(
        self, visible: VisiblePage, tags: Sequence[PriceTag], around_prices: Sequence[Element] = ()
    ) -> None:
        """`around_prices` are cards that were found from their prices. They fill any gap."""
        self._visible, self._tags, self._around_prices = visible, tags, around_prices

    @cached_property
    def all(self) -> list[list[Element]]:
        groups = repeated_cards(self._visible)[:_MOST_GROUPS]
        known = set(chain(*groups))
        missed = [card for card in self._around_prices if known.isdisjoint((card, *card.ancestors))]
        return [*groups, missed] if len(missed) > 1 else groups

    @cached_property
    def priced(self) -> list[list[Element]]:
        """The groups in which most cards have a price."""
        return [cards for cards in self.all if self._priced_share(cards) > 0.5]

    def tags_in(self, card: Element) -> list[PriceTag]:
        return self._tags_by_element.get(card, [])

    def place_of(self, card: Element) -> int:
        """Return how many texts a card comes after the heading. One with no text is given 0."""
        places = (self._visible.places.get(node) for node in card.descendants)
        start = self._visible.start
        return next((place - start for place in places if place is not None), 0)

    def of_products(self, *, is_a_listing: bool) -> list[list[Element]]:
        """Return the lists of products in the page's order.

        Promotions, such as `related`, are left out, unless they are all that a listing has.
        What follows "You may also like" always is.
        """
        likely = self._likely_lists(is_a_listing)
        lists = [cards for cards in likely if not self.is_titled_as_others(cards)]
        own = ([card for card in cards if not self._is_promoted(card)] for cards in lists)
        kept = list(filter(None, own))
        if is_a_listing and not kept:
            kept = [cards for cards in lists if cards[0].closest(_MARGINS) is None]
        return sorted(kept, key=lambda cards: self.place_of(cards[0]))

    def is_a_product_alone(self, card: Element) -> bool:
        """Say whether a card is a product's, and has no others like it."""
        if not set(chain(*self.all)).isdisjoint((card, *card.ancestors)):
            return False
        if self.is_titled_as_others([card]):
            return False
        return CHOOSER.chances([self.features([card])])[0] >= _LEAST_CHANCE_ALONE

    def _likely_lists(self, is_a_listing: bool) -> list[list[Element]]:
        """Return the groups that are likely to be of products, with no card within another."""
        groups = [cards for cards in self.all if self._may_be_products(cards)]
        chances = CHOOSER.chances(list(map(self.features, groups)))
        lists: list[list[Element]] = []
        taken, holders = set[Node](), set[Node]()
        for chance, cards in sorted(zip(chances, groups, strict=True), key=self._rank):
            if chance < _LEAST_CHANCE[is_a_listing, self._are_for_sale(cards)]:
                continue
            own = [c for c in cards if c not in holders and taken.isdisjoint(c.ancestors)]
            if own:
                lists.append(own)
                taken.update(own)
                holders.update(own, *(card.ancestors for card in own))
        return lists

    def _may_be_products(self, cards: list[Element]) -> bool:
        """Spare the model menus, and the groups that have no price, picture or button."""
        if any(map(self.tags_in, cards)):
            return True
        has_wares = any(card.select_one(_WARES) for card in cards[:_SAMPLE])
        return has_wares and cards[0].closest("header, [role=menu]") is None

    def _are_for_sale(self, cards: list[Element]) -> bool:
        """Say whether cards have prices, and not only rates or savings, as a service's plans do."""
        has_a_tag = [any(map(is_a_price_tag, self.tags_in(card))) for card in cards]
        return 2 * sum(has_a_tag) > len(cards)

    def _rank(self, scored: tuple[float, list[Element]]) -> tuple[bool, int, float]:
        """Of groups that overlap, the one with the most priced cards wins, and so no row does."""
        chance, cards = scored
        return cards not in self.priced, -sum(bool(self.tags_in(c)) for c in cards), -chance

    def _is_promoted(self, card: Element) -> bool:
        """Say whether a card is in a box such as `related`. A carousel may be its main list."""
        if not self._visible.is_elsewhere(card):
            return False
        around = (each for each in (card, *card.ancestors) if isinstance(each, Element))
        boxes = (each for each in around if not self._visible.cards.holds_the_page(each))
        return any(is_named_as_elsewhere(box, but=_CAROUSEL) for box in boxes)

    def is_titled_as_others(self, cards: Sequence[Element]) -> bool:
        """Say whether some cards follow a title such as "Customers also bought"."""
        start = self._visible.start
        end = start + self.place_of(cards[0])
        texts = self._visible.strings[max(start + 1, end - _TO_THE_TITLE) : end]
        return any(len(text.strip()) < _A_TITLE and is_title_of_others(text) for text in texts)

    @cached_property
    def _tags_by_element(self) -> dict[Node, list[PriceTag]]:
        found = defaultdict[Node, list[PriceTag]](list)
        for tag in self._tags:
            for element in (tag.element, *tag.element.ancestors):
                found[element].append(tag)
        return found

    def _priced_share(self, cards: Sequence[Element]) -> float:
        return sum(card in self._tags_by_element for card in cards) / len(cards)

    @cached_property
    def prose(self) -> int:
        """The characters in the page's paragraphs, outside its cards with prices."""
        cards = set(chain(*self.priced))
        long = (node for node in self._visible.texts if len(node.data.strip()) > _A_PARAGRAPH)
        return sum(len(node.data.strip()) for node in long if cards.isdisjoint(node.ancestors))

    def share_of_texts(self, cards: Sequence[Element]) -> float:
        """Estimate how many of the page's texts are in some like cards."""
        texts = fmean(len(texts_in(card)) for card in cards[:_SAMPLE]) * len(cards)
        return texts / max(1, len(self._visible.texts))

    def features(self, cards: Sequence[Element]) -> Features:
        sample = cards[:: max(1, len(cards) // _SAMPLE)][:_SAMPLE]
        links = [link_of(card) or "" for card in sample]
        rows = list(map(self._numbers_of, sample, links))
        of_group = (
            log1p(len(cards)),
            len(set(links)) / len(links),
            cards[0].closest(_MARGINS) is not None,
            signed_log(self.place_of(cards[0])),
            self.share_of_texts(cards),
            self._priced_share(cards),
            log1p(sum(map(len, self.priced))),
            log1p(len(self._tags)),
            log1p(self.prose),
        )
        words = {*_names_of(sample[0]), *_shared_words(sample, links)}
        return Features([*map(fmean, zip(*rows, strict=True)), *of_group], words)

    def _numbers_of(self, card: Element, link: str) -> list[float]:
        tags, path = self.tags_in(card), link.partition("//")[2].partition("/")[2] or link
        return [
            card.select_one("img, picture") is not None,
            card.select_one("h2, h3, h4, h5") is not None,
            card.select_one("button, input, select") is not None,
            card.select_one("time, [class*=date i]") is not None,
            log1p(len(texts_in(card))),
            log1p(len(" ".join(card.text.split()))),
            log1p(len({each.attr("href") for each in card.select("a[href]")})),
            log1p(len(tags)),
            any(len(tag.before) + len(tag.after) < _A_LABEL for tag in tags),
            any(PRICE_NAME.search(tag.names) for tag in tags),
            bool(tags) and all(tag.is_other for tag in tags),
            sum(map(str.isdigit, path)),
            len(words_of_link(link)),
            path.strip("/").count("/"),
            "?" in path,
            self._visible.is_elsewhere(card),
        ]


def signed_log(distance: int) -> float:
    return copysign(log1p(abs(distance)), distance)


def _names_of(card: Element) -> Iterator[str]:
    yield f"tag:{card.tag}"
    yield from (f"card:{word}" for word in words_of_element(card)[:10])
    for part in (card, *card.select("[class]")[:_MOST_PARTS]):
        yield from (f"part:{word}" for word in words_of_element(part)[:6])
    for holder in islice(card.ancestors, 3):
        if isinstance(holder, Element) and holder.tag not in ("body", "html"):
            yield from (f"holder:{word}" for word in words_of_element(holder)[:6])


def _shared_words(cards: Sequence[Element], links: Sequence[str]) -> Iterator[str]:
    """Yield the words that most cards have, as "add to basket" and a link's `/products/`."""
    words: Counter[str] = Counter()
    for card, link in zip(cards, links, strict=True):
        said = split_words(" ".join(islice(card.stripped_strings, _MOST_PARTS))[:400])
        words.update({f"says:{word}" for word in said if not word.isdecimal()})
        steps = link.lower().split("/")[3 if "//" in link else 0 :]
        words.update({f"link:{word}" for step in steps for word in name_words(step) or [step]})
    return (word for word, count in words.items() if 2 * count > len(cards))
