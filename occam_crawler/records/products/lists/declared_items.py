"""The products that a list declares, and which of its cards each of them is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from occam_crawler.page.declared import Thing
from occam_crawler.page.words import split_words
from occam_crawler.records.products.details import declared_fields
from occam_crawler.records.products.lists.card_urls import is_form_of, last_step, product_url
from occam_crawler.records.products.offers import Offer, offers_of, stock_offered
from occam_crawler.records.products.prices.fields import price_fields
from occam_crawler.records.products.stock.availability import Claim
from occam_crawler.records.schema import Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import normalise

_Matches = dict[int, int]
"""For the number of a card, that of its declared item."""


class _Join(NamedTuple):
    products: list[FoundFields]
    matches: _Matches
    cards: list[FoundFields]


def with_declared(
    page: ScrapedPage, cards: list[FoundFields], things: Sequence[Thing]
) -> list[FoundFields]:
    """Return the cards with what is declared about each, or the declared products if more."""
    products, matches, joined = _join(page, cards, things)
    named = {number: each for number, each in enumerate(products) if each["name"]}
    if len(cards) >= len(named):
        return joined
    shown = {item: joined[card] for card, item in matches.items()}
    return [shown.get(number, each) for number, each in named.items()]


def joined_with_declared(
    page: ScrapedPage, cards: list[FoundFields], things: Sequence[Thing]
) -> list[FoundFields]:
    """Return just these cards, with what is declared about each."""
    return _join(page, cards, things).cards


def _join(page: ScrapedPage, cards: Sequence[FoundFields], things: Sequence[Thing]) -> _Join:
    declared = [(_declared_item(page, thing), thing) for thing in things]
    products = _distinct(item for item, _ in declared)
    items = _with_entries(page, products)
    matches = _matches(cards, items)
    things_by_key = {_key(item): thing for item, thing in reversed(declared)}
    filled = list(cards)
    for card, item in matches.items():
        thing = things_by_key.get(_key(items[item]))
        filled[card] = _with_item(page, cards[card], items[item], thing)
    return _Join(products, matches, _renamed(page, filled, items, matches))


def _with_entries(page: ScrapedPage, products: Sequence[FoundFields]) -> list[FoundFields]:
    known = {value_of(each, "url") for each in products}
    entries = _distinct(each for each in _entries(page) if value_of(each, "url") not in known)
    return [*products, *entries]


def value_of(fields: FoundFields, name: str) -> str | None:
    found = fields.get(name)
    return found.value if found else None


def _distinct(items: Iterable[FoundFields]) -> list[FoundFields]:
    """A product may be declared twice, in two syntaxes or in two lists."""
    found: dict[Hashable, FoundFields] = {}
    for item in items:
        key = _key(item)
        found[key] = _filled(found.get(key, {}), item)
    return list(found.values())


def _key(item: FoundFields) -> Hashable:
    return tuple(value_of(item, name) for name in ("url", "name", "price"))


def _filled(fields: FoundFields, other: FoundFields) -> FoundFields:
    return fields | {name: found for name, found in other.items() if not fields.get(name)}


def _with_item(
    page: ScrapedPage, card: FoundFields, item: FoundFields, thing: Thing | None
) -> FoundFields:
    """Fill a card's gaps from the variant whose price it shows, and from no other."""
    price = value_of(card, "price")
    if thing is None or price is None or value_of(item, "price") in (None, price):
        return _filled(card, item)
    offers = list(offers_of(page, thing))
    if not any(each.is_variant for each in offers):
        return _filled(card, item | {"regularPrice": None})
    offer = next((each for each in offers if each.amount == Decimal(price)), None)
    variant = _item_offered(page, thing, offer) | {"currency": item.get("currency")}
    stock = stock_offered(offer, offers)
    if stock is None:
        return _filled(card, variant)
    if stock.claim is Claim.VARIANT or not card["availability"]:
        card = card | {"availability": stock.found}  # Its button may be for another variant.
    return _filled(card, variant)


def _declared_item(page: ScrapedPage, thing: Thing) -> FoundFields:
    offer = next((each for each in offers_of(page, thing) if each.amount), None)
    return _item_offered(page, thing, offer)


def _item_offered(page: ScrapedPage, thing: Thing, offer: Offer | None) -> FoundFields:
    address = thing.data.get("url")
    if not address and offer and offer.identifiers:
        address = offer.identifiers.get("url")
    return {
        **declared_fields(page, thing, offer),
        **price_fields(page, offer, None, (), offer),
        "url": first([Found(product_url(page, text_in(address)), f"{thing.syntax} url")]),
        "availability": first([Found(offer.stock, thing.syntax)]) if offer else None,
    }


def _entries(page: ScrapedPage) -> Iterator[FoundFields]:
    """Yield the URL and the name of each entry of an `ItemList`, which need not be a product."""
    for whole in page.declared.of_type("ItemList"):
        for entry in page.declared.objects(whole.data.get("itemListElement")):
            item = next(iter(page.declared.objects(entry.get("item"))), None)
            address = item.get("url") if item else entry.get("item")
            if url := product_url(page, text_in(address or entry.get("url"))):
                name = text_in((item or {}).get("name") or entry.get("name"))
                yield {
                    "url": Found(url, f"{whole.syntax} url"),
                    "name": first([Found(name, f"{whole.syntax} name")]),
                }


def _matches(cards: Sequence[FoundFields], items: Sequence[FoundFields]) -> _Matches:
    """Match by URL, or else by name, or else by picture."""
    if not items:
        return {}
    matches = _matches_by_url(cards, items)
    for key in (_words_of_name, _picture):
        taken = set(matches.values())
        free_items = _numbers_by(key, items, taken)
        for value, numbers in _numbers_by(key, cards, set(matches)).items():
            if value and len(numbers) == len(free_items[value]) == 1:
                matches[numbers[0]] = free_items[value][0]
    return matches


def _matches_by_url(cards: Sequence[FoundFields], items: Sequence[FoundFields]) -> _Matches:
    """Of the items at one URL, such as a product's sizes, a card is the one with its name."""
    by_url = _numbers_by(_url, items, set())
    by_step = defaultdict(list)
    for url in filter(None, by_url):
        by_step[last_step(url)].append(url)
    matches = {}
    for number, card in enumerate(cards):
        link = _url(card)
        forms = (url for url in by_step[last_step(link)] if is_form_of(link, url))
        own = by_url.get(link) or [item for url in forms for item in by_url[url]]
        if len({_words_of_name(items[item]) for item in own}) > 1:
            own = [item for item in own if _words_of_name(items[item]) == _words_of_name(card)]
        if own:
            matches[number] = own[0]
    return matches


def _numbers_by(
    key: Callable[[FoundFields], str], items: Sequence[FoundFields], but: set[int]
) -> defaultdict[str, list[int]]:
    numbers = defaultdict(list)
    for number, item in enumerate(items):
        if number not in but:
            numbers[key(item)].append(number)
    return numbers


def _url(item: FoundFields) -> str:
    return value_of(item, "url") or ""


def _words_of_name(item: FoundFields) -> str:
    return " ".join(split_words(value_of(item, "name") or ""))


def _picture(item: FoundFields) -> str:
    return value_of(item, "mainImage") or ""


def _renamed(
    page: ScrapedPage, cards: Sequence[FoundFields], items: Sequence[FoundFields], matches: _Matches
) -> list[FoundFields]:
    """A declared name and URL win, as on a product's own page, unless several cards have them."""
    joined = list(cards)
    uses = Counter(matches.values())
    cards_at = Counter(_url(items[item]) for item in matches.values())
    for number, match in matches.items():
        item = items[match]
        card = joined[number] = dict(cards[number])
        if uses[match] == 1 and _is_whole(value_of(item, "name")):
            card["name"] = item["name"]
        if cards_at[_url(item)] == 1 and _is_better(_url(item), _url(card), page):
            card["url"] = item["url"]
    return joined


def _is_whole(name: str | None) -> bool:
    return name is not None and not name.endswith(("...", "…"))


def _is_better(declared: str, link: str, page: ScrapedPage) -> bool:
    """Templates also declare the list's own URL, a test server's, or `http` for `https`."""
    if declared in ("", normalise(page.url)):
        return False
    is_the_same = declared.partition(":")[2] == link.partition(":")[2]
    return not is_the_same and (same_site(declared, page.url) or same_site(declared, link))
