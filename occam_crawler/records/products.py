"""The `product` schema: a page's own product, or those that it lists."""

from collections.abc import Hashable, Sequence

from turbohtml import Element

from occam_crawler.page.declared import Thing
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import line_of, texts_in
from occam_crawler.records.card_names import NamedCard, named_cards
from occam_crawler.records.offers import (
    offers_of,
    products_in,
)
from occam_crawler.records.own_product import OwnProduct
from occam_crawler.records.price_fields import card_price_fields, price_fields
from occam_crawler.records.price_tags import PriceTags
from occam_crawler.records.product_details import declared_fields
from occam_crawler.records.product_lists import CardGroups
from occam_crawler.records.product_pages import ProductPage, may_sell
from occam_crawler.records.product_places import with_places
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.stock import stock_in
from occam_crawler.records.values import text_in


def products(page: ScrapedPage) -> list[FoundFields]:
    things = products_in(page)
    if not (things or may_sell(page)):
        return []
    tags = PriceTags(page)
    own = OwnProduct(page, things, tags)
    groups = CardGroups(page.visible, tags.all, tags.listed)
    if ProductPage(page, own, tags, groups).exists():
        return [with_places(own.fields(), page, tags, own.thing)]
    declared = [_declared_item(page, thing) for thing in things if thing is not own.thing]
    return _joined(_shown_items(page, groups), declared)


def _shown_items(page: ScrapedPage, groups: CardGroups) -> list[FoundFields]:
    """Return each card's fields. A product that is shown twice, as in two lists, is given once."""
    items: dict[Hashable, FoundFields] = {}
    for cards in groups.of_products(is_a_listing=page.metadata["page_type"] == "listing"):
        for card, named in zip(cards, named_cards(cards), strict=True):
            fields = _card(page, card, named, _apart_from_name(groups.tags_in(card), named.name))
            if _is_a_product(fields):
                key = tuple(_value(fields, name) for name in ("url", "name", "price"))
                items.setdefault(key, fields)
    return list(items.values())


def _apart_from_name(tags: Sequence[PriceTag], name: Found | None) -> Sequence[PriceTag]:
    """The amount in "Gift card £50" is its price only if the card shows no other."""
    if name is None:
        return tags
    own = (tag for tag in tags if tag.text not in name.value or line_of(tag.element) != name.value)
    return list(own) or tags


def _is_a_product(fields: FoundFields) -> bool:
    """Say whether a card has a link and a name, or at least a price and a picture."""
    if not fields["url"]:
        return False
    return bool(fields["name"] or (fields.get("price") and fields["mainImage"]))


def _joined(cards: list[FoundFields], declared: Sequence[FoundFields]) -> list[FoundFields]:
    """Return the cards, with what is declared about each, unless more products are declared."""
    named = [each for each in declared if each["name"]]
    if len(cards) < len({(_value(each, "url"), _value(each, "name")) for each in named}):
        return named
    by_url = {_value(each, "url"): each for each in declared if each["url"]}
    by_name = {_value(each, "name"): each for each in named if not each["url"]}
    for card in cards:
        known = by_url.get(_value(card, "url")) or by_name.get(_value(card, "name"), {})
        card |= {name: found for name, found in known.items() if not card.get(name)}
    return cards


def _declared_item(page: ScrapedPage, thing: Thing) -> FoundFields:
    offer = next((each for each in offers_of(page, thing) if each.amount), None)
    address = thing.data.get("url")
    if not address and offer and offer.identifiers:
        address = offer.identifiers.get("url")
    url = page.values.typed(text_in(address), FieldType.URL)
    return {
        **declared_fields(page, thing, offer),
        **price_fields(page, offer, None, (), offer),
        "url": first([Found(url, f"{thing.syntax} url")]),
        "availability": first([Found(offer.stock, thing.syntax)]) if offer else None,
    }


def _card(
    page: ScrapedPage, card: Element, named: NamedCard, own: Sequence[PriceTag]
) -> FoundFields:
    url = page.values.typed(named.link or "", FieldType.URL)
    picture = page.values.typed(_picture_in(card), FieldType.URL)
    return {
        "url": first([Found(url, f"listed on {page.url}")]),
        "name": named.name,
        "availability": stock_in(card, texts_in(card)),
        "mainImage": first([Found(picture, "its picture")]),
        **card_price_fields(page, own),
    }


def _picture_in(card: Element) -> str:
    picture = card.select_one("img")
    return (picture.attr("data-src") or picture.attr("src") or "") if picture else ""


def _value(fields: FoundFields, name: str) -> str | None:
    found = fields.get(name)
    return found.value if found else None
