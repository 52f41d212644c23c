"""The variants of Magento's configurable products, whose menus a script fills from a table."""

from collections import defaultdict
from typing import Any

from occam_crawler.page.declared import listed, nodes_in
from occam_crawler.page.linked_data import values_in
from occam_crawler.records.products.groups import Object
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

_PRICES = "optionPrices"


def configured_variants(page: ScrapedPage) -> list[Object]:
    """Return each variant as other shop programs embed it. A related product has a table too."""
    own = page.body.select_one("#product_addtocart_form [name=product]")
    if own is None:
        return []
    scripts = (each.text for each in page.body.select("script[type='text/x-magento-init']"))
    values = (value for text in scripts if _PRICES in text for value in values_in(text))
    tables = (node for value in values for _, node in nodes_in(value) if _PRICES in _object(node))
    tables = (each for each in tables if text_in(each.get("productId")) == own.attr("value"))
    table = _object(next(tables, None))
    labels = _labels_in(table)
    return [
        {
            "id": number,
            "name": " / ".join(labels[number]),
            "sku": _object(table.get("sku")).get(number),
            "display_price": _object(prices).get("finalPrice"),
            "display_regular_price": _object(prices).get("oldPrice"),
        }
        for number, prices in _object(table.get(_PRICES)).items()
        if number in labels
    ]


def _labels_in(table: Object) -> dict[str, list[str]]:
    """Return the choices that lead to each variant. One that is sold out has none."""
    labels = defaultdict(list)
    for attribute in _object(table.get("attributes")).values():
        for option in map(_object, listed(_object(attribute).get("options"))):
            for number in listed(option.get("products")):
                labels[text_in(number)].append(text_in(option.get("label")))
    return labels


def _object(value: Any) -> Object:
    return value if isinstance(value, dict) else {}
