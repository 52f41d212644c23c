"""The `product` schema: a page's own product, or those that it lists."""

from collections.abc import Sequence

from turbohtml import Element

from occam_crawler.page.card_links import link_of
from occam_crawler.page.declared import Thing
from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import texts_in
from occam_crawler.page.visible import NAMES
from occam_crawler.records import identifiers
from occam_crawler.records.offers import (
    offers_of,
    products_in,
)
from occam_crawler.records.own_product import OwnProduct
from occam_crawler.records.price_fields import card_price_fields, price_fields
from occam_crawler.records.price_tags import PriceTags
from occam_crawler.records.product_details import declared_fields
from occam_crawler.records.product_pages import PROSE_TYPES, ProductPage
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.stock import Stock, stock_in
from occam_crawler.records.values import text_in
from occam_crawler.records.visible_values import name_of


def products(page: ScrapedPage) -> list[FoundFields]:
    things = products_in(page)
    if not (things or _may_sell(page)):
        return []
    tags = PriceTags(page)
    own = OwnProduct(page, things, tags)
    if ProductPage(page, own, tags).exists():
        return [own.fields()]
    has_pictures = any(card.select_one("img") for card in tags.listed)
    if page.metadata["page_type"] in PROSE_TYPES and not (things or has_pictures):
        return []
    return _listed(page, things, tags)


def _may_sell(page: ScrapedPage) -> bool:
    """Say whether a page may be a shop's. An article that only names a sum of money is not."""
    kind, visible = page.metadata["page_type"], page.visible
    if kind == "product" or "product" in page.declared.meta.get("og:type", ""):
        return True
    if visible.body.select_one("[class*=price i], [id*=price i]"):
        return True
    if not has_price(" ".join(visible.body.text.split())):
        return False
    if kind not in PROSE_TYPES:
        return True
    return Stock(visible).is_shown or first(identifiers.shown_skus(visible)) is not None


def _listed(page: ScrapedPage, things: Sequence[Thing], tags: PriceTags) -> list[FoundFields]:
    """Return the cards, with what is declared about each, unless more products are declared."""
    declared = [_declared_item(page, thing) for thing in things]
    cards = [_card(page, tags, card) for card in tags.listed] if len(tags.listed) > 1 else []
    if all(map(_is_only_a_sum, tags.listed)):
        cards = []
    if len(cards) < len(declared):
        return [each for each in declared if each["name"]]
    if not any(card.select_one(NAMES) for card in tags.listed):
        _drop_shared_name(cards)
    by_url = {_url_of(each): each for each in declared if each["url"]}
    for card in cards:
        known = by_url.get(_url_of(card), {})
        card |= {name: found for name, found in known.items() if not card.get(name)}
    return cards


def _is_only_a_sum(card: Element) -> bool:
    """Say whether a card has no picture, title or link with a text, as "$6M saved" has none."""
    if card.select_one("img") or name_of(card):
        return False
    return card.tag != "a" and not any(link.text.strip() for link in card.select("a"))


def _drop_shared_name(cards: Sequence[FoundFields]) -> None:
    """A link's text that each of several cards has, such as "Quick view", is no name."""
    names = {card["name"].value if card["name"] else None for card in cards}
    if len(cards) > 2 and len(names) == 1:
        for card in cards:
            card["name"] = None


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


def _card(page: ScrapedPage, tags: PriceTags, card: Element) -> FoundFields:
    url = page.values.typed(link_of(card) or "", FieldType.URL)
    picture = page.values.typed(_picture_in(card), FieldType.URL)
    return {
        "url": first([Found(url, f"listed on {page.url}")]),
        "name": first([name_of(card)]),
        "availability": stock_in(card, texts_in(card)),
        "mainImage": first([Found(picture, "its picture")]),
        **card_price_fields(page, tags.within(card)),
    }


def _picture_in(card: Element) -> str:
    picture = card.select_one("img")
    return (picture.attr("data-src") or picture.attr("src") or "") if picture else ""


def _url_of(fields: FoundFields) -> str | None:
    found = fields["url"]
    return found.value if found else None
