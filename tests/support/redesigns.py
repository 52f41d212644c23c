"""Shops that are redesigned at random, on a night when some of their prices change too."""

import random
from typing import NamedTuple

from tests.support.store import NAMES, cards, described, linked_data, page

SCHEMA = {"fields": {"name": ".title", "price": {"type": "price", "css": ".price"}}}
LIST_SCHEMA = SCHEMA | {"each": ".row"}

# A stylesheet that the crawl does not have may be all that marks an old price.
OLD = [
    "<del>{}</del>",
    "<s class=k7>{}</s>",
    "<del><span class=money>{}</span></del>",
    '<span style="text-decoration: line-through">{}</span>',
    "<span class=old-price>{}</span>",
    "<span class=list-price>{}</span>",
    "<span class=rrp>{}</span>",
    "<span>RRP {}</span>",
    "<span>Was: <b>{}</b></span>",
    "<div><span>Katalogwert</span> <span class=money>{}</span></div>",
    "<span class=k7>{}</span>",
]
CHARGED = [
    "<span>{}</span>",
    "<span class=now>{}</span>",
    "<ins><span class=money>{}</span></ins>",
    "<div class=k9>{}</div>",
    "<span>Price: <b>{}</b></span>",
    "<strong class=price>{}</strong>",
    "{}",
]
EXTRAS = [
    "",
    "",
    "<p>Delivery £4.99</p>",
    "<p class=price>Free delivery over £50</p>",
    "<p>or 3 payments of £{third}.00</p>",
    "<p>Gift wrap <b>£2.50</b></p>",
    "<button>Add to basket for £{price}</button>",
    "<span hidden class=sum>£{usual}</span>",
    "<span data-amount={usual}></span>",
]
RELATED = f"<section class=related><h2>You may like</h2><ul>{cards(range(3))}</ul></section>"


class Product(NamedTuple):
    name: str
    usual: int
    """Its price before the redesign."""
    price: int


class Redesign:
    def __init__(self, seed):
        self._random = own = random.Random(seed)
        self.is_list = own.random() < 0.3
        self.schema = LIST_SCHEMA if self.is_list else SCHEMA
        usual = own.sample(range(20, 400), len(NAMES))
        self.before = [Product(name, n, n) for name, n in zip(NAMES, usual, strict=True)]
        self._old, self._charged = own.choice(OLD), own.choice(CHARGED)
        self._extra, self._is_extra_first = own.choice(EXTRAS), own.random() < 0.3
        self._always_shows_old, self._is_old_first = own.random() < 0.3, own.random() < 0.7
        self._box = own.choice(["buy", "buy", "cost", "price"])
        self._has_related, self._declares = own.random() < 0.5, own.choice([None, "price", "usual"])
        self.after = self.with_new_prices()

    def with_new_prices(self):
        """Put none, some or all of the products on sale. One may go up instead."""
        own, products = self._random, []
        share = own.choice([0, 0.2, 0.4, 0.7, 1])
        for each in self.before:
            price = (
                each.usual * own.randrange(55, 95) // 100 if own.random() < share else each.usual
            )
            products.append(each._replace(price=price))
        if own.random() < 0.3 and not self._always_shows_old:
            products[0] = products[0]._replace(price=products[0].usual + 7)
        return products

    def first_pages(self):
        def shown(each):
            return f"<b class=title>{each.name}</b><p class=price>£{each.price}.00</p>"

        return self._pages(self.before, shown, "row")

    def pages(self, products):
        return self._pages(products, self._shown, "tile")

    def _pages(self, products, shown, row_class):
        """Return the HTML of each page, with the products that it has."""
        if not self.is_list:
            return [(self._detail(each, shown), [each]) for each in products]
        pages = []
        for half in (products[:4], products[4:]):
            rows = "".join(f"<li class={row_class}>{shown(each)}</li>" for each in half)
            body = f"<h1>From {half[0].name}</h1>{described(half[0].name)}<ul>{rows}</ul>"
            pages.append((page("Range", body), half))
        return pages

    def _detail(self, product, shown):
        body = f"<div>{shown(product)}{described(product.name)}</div>{RELATED * self._has_related}"
        offer = {"@type": "Offer", "price": getattr(product, self._declares or "price")}
        data = linked_data({"@type": "Product", "offers": offer})
        return page(product.name, body, data if self._declares else "")

    def _shown(self, product):
        name, usual, price = product
        parts = [self._charged.format(f"£{price}.00")]
        if price < usual or self._always_shows_old:
            parts.insert(0 if self._is_old_first else 1, self._old.format(f"£{usual}.00"))
        offer = f"<div class={self._box}>{' '.join(parts)}</div>"
        extra = self._extra.format(third=price // 3, price=f"{price}.00", usual=f"{usual}.00")
        heading = f"<h3>{name}</h3>" if self.is_list else f"<h1>{name}</h1>"
        return heading + (extra + offer if self._is_extra_first else offer + extra)
