"""The `product` schema: a page's own product, or those that it lists."""

from collections.abc import Sequence

from turbohtml import Element

from occam_crawler.records.products.lists.card_details import card_details
from occam_crawler.records.products.lists.card_names import NamedCard, named_cards
from occam_crawler.records.products.lists.card_prices import card_prices
from occam_crawler.records.products.lists.card_urls import product_url
from occam_crawler.records.products.lists.declared_items import value_of, with_declared
from occam_crawler.records.products.lists.groups import CardGroups
from occam_crawler.records.products.offers import products_in
from occam_crawler.records.products.own_product import OwnProduct
from occam_crawler.records.products.pages import ProductPage, is_a_story, may_sell
from occam_crawler.records.products.places import with_places
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.products.side_pages import is_a_side_page
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage


def products(page: ScrapedPage) -> list[FoundFields]:
    things = products_in(page)
    if not (things or may_sell(page)):
        return []
    tags = PriceTags(page)
    own = OwnProduct(page, things, tags)
    groups = CardGroups(page.visible, tags.all, tags.listed)
    product = ProductPage(page, own, tags, groups)
    if product.exists():
        if is_a_side_page(page, own.stock):
            return []
        return [with_places(own.fields(), page, tags, own.thing)]
    if is_a_story(page, groups):
        return []
    if product.only_card:
        lists = [[product.only_card]]
    else:
        lists = groups.of_products(is_a_listing=page.metadata["page_type"] == "listing")
    cards = _each_once([_items_of(page, groups, cards) for cards in lists])
    return with_declared(page, cards, [thing for thing in things if thing is not own.thing])


def _items_of(page: ScrapedPage, groups: CardGroups, cards: Sequence[Element]) -> list[FoundFields]:
    return list(filter(_is_a_product, fields_of_cards(page, groups, cards)))


def fields_of_cards(
    page: ScrapedPage, groups: CardGroups, cards: Sequence[Element]
) -> list[FoundFields]:
    named = named_cards(cards)
    names = [each.name for each in named]
    prices = card_prices(page, list(map(groups.tags_in, cards)), names)
    details = card_details(page, cards, names)
    return [
        _fields_of(page, card, name) | price | detail
        for card, name, price, detail in zip(cards, named, prices, details, strict=True)
    ]


def _each_once(lists: Sequence[list[FoundFields]]) -> list[FoundFields]:
    """Give a product once, though another list may name it otherwise or leave out its price.

    Cards of one list that lead to one page, such as its sizes, are all kept.
    """
    items: dict[tuple[str | None, ...], FoundFields] = {}
    priced = [{value_of(item, "url") for item in own if item.get("price")} for own in lists]
    for own, priced_here in zip(lists, priced, strict=True):
        earlier = {(url, price) for url, price, _ in items}
        earlier |= {(url, None) for urls in priced for url in urls - priced_here}
        for item in own:
            url, price, name = (value_of(item, each) for each in ("url", "price", "name"))
            if (url, price) not in earlier:
                items.setdefault((url, price, name), item)
    return list(items.values())


def _is_a_product(fields: FoundFields) -> bool:
    """Say whether a card has a link and a name, or at least a price and a picture."""
    if not fields["url"]:
        return False
    return bool(fields["name"] or (fields.get("price") and fields["mainImage"]))


def _fields_of(page: ScrapedPage, card: Element, named: NamedCard) -> FoundFields:
    picture = page.values.typed(_picture_in(card), FieldType.URL)
    return {
        "url": first([Found(product_url(page, named.link or ""), f"listed on {page.url}")]),
        "name": named.name,
        "mainImage": first([Found(picture, "its picture")]),
    }


def _picture_in(card: Element) -> str:
    picture = card.select_one("img")
    return (picture.attr("data-src") or picture.attr("src") or "") if picture else ""
