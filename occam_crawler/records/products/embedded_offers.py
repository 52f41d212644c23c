"""What an app's embedded state says of a product's price and stock."""

from occam_crawler.page.declared import Thing, nodes_in
from occam_crawler.page.visible import likeness
from occam_crawler.records.products.groups import Object
from occam_crawler.records.products.offers import Offer, first_amount
from occam_crawler.records.products.stock.availability import IN_STOCK, OUT_OF_STOCK
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

_STATE_PRICES = ("salePrice", "sale_price", "currentPrice", "finalPrice", "display_price", "price")
_STATE_OLD_PRICES = (
    *("regularPrice", "regular_price", "display_regular_price", "listPrice", "originalPrice"),
    *("compare_at_price", "compareAtPrice", "wasPrice"),
)
_STATE_STOCK = ("inStock", "is_in_stock", "in_stock", "available", "availableForSale")
SAME_NAME = 0.8


def embedded_product(page: ScrapedPage, name: str) -> tuple[Thing, Offer] | None:
    """Find in an app's state the object that has a product's name and a price."""
    for path, node in nodes_in(page.declared.embedded):
        if not (isinstance(node, dict) and has_state_price(node)):
            continue
        own = text_in(node.get("name") or node.get("title") or node.get("productName"))
        if likeness(own, name) >= SAME_NAME:
            evidence = f"embedded JSON {'.'.join(path)}"[:200]
            product = Thing(frozenset(), node | {"name": own}, evidence, "")
            return product, embedded_offer(page, node, evidence)
    return None


def has_state_price(node: Object) -> bool:
    return any(key in node for key in _STATE_PRICES)


def embedded_offer(page: ScrapedPage, node: Object, evidence: str) -> Offer:
    """Read a price that is a number, a text, or an object with its amount and currency."""
    price, details = next(filter(None, map(node.get, _STATE_PRICES)), None), node
    if isinstance(price, dict):
        details = node | price
        price = next(filter(None, map(price.get, ("value", "amount", "current"))), None)
    is_there = next((node[key] for key in _STATE_STOCK if key in node), None)
    stock = IN_STOCK if is_there else OUT_OF_STOCK
    return Offer(
        amount=first_amount(page, [price]),
        evidence=evidence,
        currency=text_in(details.get("currency") or details.get("currencyCode")),
        stock=stock if isinstance(is_there, bool) else None,
        regular=first_amount(page, map(node.get, _STATE_OLD_PRICES)),
        identifiers=node,
        may_be_cents=isinstance(price, int) and price >= 100,
    )
