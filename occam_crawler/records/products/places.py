"""The places of a product's price and name on its page, for its site's other pages to compare."""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice

from turbohtml import Element, Text

from occam_crawler.page.declared import Thing
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import clean, line_of
from occam_crawler.page.visible import NAMES
from occam_crawler.records.places import PLACES, Doubt, Option, Places, Vote
from occam_crawler.records.products.offers import offers_of, tagged_offers
from occam_crawler.records.products.prices.fields import price_fields
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.rules.charged_prices import is_like_a_sale
from occam_crawler.records.schema import Found, FoundFields, Record
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import decimal_text

_SURE = 0.8
"""The chance from which a model's choice is sure. Below it, the choice may yield."""
_WEAK_VOTE = 0.25
"""A power of two, so that a sum of votes is the same in any order."""
_BESIDE = 6
"""How many texts may stand between a price and a lower one that could have replaced it."""
_MOST_NAMES, _LONGEST_NAME = 12, 300
"""They bound the work on a large page."""
_OF_THE_PRICE = ("price", "regularPrice", "currency", "currencyRaw")
_NO_NAME = "a, button, label, nav, footer, aside"
_NUMBER = re.compile(r"\d+")


def with_places(
    fields: FoundFields, page: ScrapedPage, tags: PriceTags, thing: Thing | None
) -> FoundFields:
    """Add to the fields of a page's own product its votes and its doubts."""
    votes, doubts = dict[str, Vote](), dict[str, Doubt]()
    prices, names = _Prices(page, tags, thing), _Names(page, tags)
    for name, places in (("price", prices), ("name", names)):
        if vote := places.vote(fields):
            votes[name] = vote
        if (doubt := places.doubt(fields)) and _has_another_value(doubt, name):
            doubts[name] = doubt
    return fields | {PLACES: Found(Places(votes=votes, doubts=doubts), "")}


class _Prices:
    def __init__(self, page: ScrapedPage, tags: PriceTags, thing: Thing | None) -> None:
        self._page, self._tags, self._thing = page, tags, thing
        self._at: dict[str, list[PriceTag]] = defaultdict(list)
        for tag in tags.own:
            if tag.is_current:
                label = tag.before.strip() if tag.before.strip().endswith(":") else ""
                self._at[_place_of(tag.element, f"price {label}")].append(tag)

    def vote(self, fields: FoundFields) -> Vote | None:
        """A weak choice has no vote: it may be the members' price on every page."""
        price = fields.get("price")
        if price is None or price.evidence.endswith("not shown") or self._is_weak(price):
            return None
        shown = {
            place: {decimal_text(tag.amount) for tag in tags} for place, tags in self._at.items()
        }
        return _vote(price.value, shown, 1)

    def doubt(self, fields: FoundFields) -> Doubt | None:
        """A declared price is never in doubt. Among variants, a shown price may be another's."""
        price = fields.get("price")
        if fields.get("variants") or (price and not self._is_weak(price)):
            return None
        return Doubt(own=_part(fields, _OF_THE_PRICE), options=dict(self._options()))

    def _is_weak(self, price: Found) -> bool:
        if not price.evidence.startswith("shown as"):
            return False
        chances = self._tags.chances.items()
        own = (chance for tag, chance in chances if decimal_text(tag.amount) == price.value)
        return max(own, default=0) < _SURE

    def _options(self) -> Iterator[tuple[str, Option]]:
        page = self._page
        offers = (*(offers_of(page, self._thing) if self._thing else ()), *tagged_offers(page))
        with_currency = next((offer for offer in offers if offer.currency), None)
        for place, (tag, *others) in self._at.items():
            if all(other.amount == tag.amount for other in others):
                fields = price_fields(page, None, tag, self._tags.own, with_currency)
                part = _from_the_site(_part(fields, _OF_THE_PRICE), "price")
                yield place, Option(part=part, rivals=self._lower_beside(tag))

    def _lower_beside(self, price: PriceTag) -> list[str]:
        """In a sale, the usual place may have the old price, which only a style sheet marks."""

        def may_replace(tag: PriceTag) -> bool:
            return abs(tag.place - price.place) <= _BESIDE and is_like_a_sale(tag, price)

        return [place for place, tags in self._at.items() if any(map(may_replace, tags))]


class _Names:
    def __init__(self, page: ScrapedPage, tags: PriceTags) -> None:
        self._visible, self._cards = page.visible, tags.cards
        self._at: dict[str, set[str]] = defaultdict(set)
        for element in self._holders():
            # A heading may have a brand or a format in an element of its own.
            direct = clean(" ".join(node.data for node in element if isinstance(node, Text)))
            for what, text in (("name", line_of(element)), ("name's own text", direct)):
                if 0 < len(text) <= _LONGEST_NAME:
                    self._at[_place_of(element, what)].add(text)

    def vote(self, fields: FoundFields) -> Vote | None:
        """A weak choice counts for little, but many that agree are as good as a few sure ones."""
        name = fields.get("name")
        if name is None:
            return None
        shown = {place: set(map(str.casefold, texts)) for place, texts in self._at.items()}
        return _vote(name.value.casefold(), shown, 1 if name.chance >= _SURE else _WEAK_VOTE)

    def doubt(self, fields: FoundFields) -> Doubt | None:
        name, options = fields.get("name"), {}
        if name and name.chance >= _SURE:
            return None
        for place, (text, *others) in self._at.items():
            if not others:
                part = _part({"name": Found(text, "shown")}, ("name",))
                options[place] = Option(part=_from_the_site(part, "name"), rivals=[])
        return Doubt(own=_part(fields, ("name",)), options=options)

    def _holders(self) -> list[Element]:
        """Return the heading, and the first elements that may name the page's own product."""
        heading = self._visible.heading
        named = filter(self._is_own, self._visible.body.select(NAMES))
        return [*([heading] if heading else []), *islice(named, _MOST_NAMES)]

    def _is_own(self, element: Element) -> bool:
        if element.closest(_NO_NAME) or self._visible.is_elsewhere(element):
            return False
        return self._cards.isdisjoint((element, *element.ancestors))


def _has_another_value(doubt: Doubt, name: str) -> bool:
    return any(each["part"][name] != doubt["own"][name] for each in doubt["options"].values())


def _vote(value: str, shown: dict[str, set[str]], weight: float) -> Vote:
    """A place that shows the value among others is neither right nor wrong."""
    right = [place for place, values in shown.items() if values == {value}]
    wrong = [place for place, values in shown.items() if value not in values]
    return Vote(value=value, weight=weight, right=right, wrong=wrong)


def _part(fields: FoundFields, names: tuple[str, ...]) -> Record:
    known = {name: found for name in names if (found := fields.get(name))}
    values = dict.fromkeys(names) | {name: found.value for name, found in known.items()}
    return values | {"evidence": {name: found.evidence for name, found in known.items()}}


def _from_the_site(part: Record, name: str) -> Record:
    part["evidence"][name] += f", where the site's other pages have their {name}"
    return part


def _place_of(element: Element, what: str) -> str:
    """Return a hash of the way to an element, which is the same on the pages of one layout.

    The element and its parent are named by all their classes, which tell `price` from `price was`.
    Those above have only their first, as the others often name the product's category or stock.
    """
    steps = [what]
    for height, each in enumerate((element, *element.ancestors)):
        if not isinstance(each, Element) or each.tag == "body":
            break
        classes = _NUMBER.sub("0", each.attr("class") or each.attr("id") or "").split()
        steps.append(".".join((each.tag, *(sorted(classes) if height < 2 else classes[:1]))))
    return blake2b(" ".join(steps).encode(errors="replace"), digest_size=6).hexdigest()
