"""A product's specifications, such as its weight, as pairs of a name and a value."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from turbohtml import Element

from occam_crawler.page.declared import Thing, listed
from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.products.stock.wording import Meaning, wording_of
from occam_crawler.records.schema import Found, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

_Pair = tuple[str, str]

_LISTS = "[class*=spec i], [class*=attribute i], [class*=detail i], [id*=detail i], [id*=spec i]"
_NOT_THE_PRODUCTS = (
    "header, nav, dialog, [role=dialog], [class*=review i]:not(:has(h1)), "
    "[id*=review i]:not(:has(h1)), [class*=cookie i]:not(:has(h1)), [id*=cookie i]:not(:has(h1))"
)
_NAME_AND_VALUE = re.compile(r"([^:：]+)(?:：|(?<!\d):|: )(?!//)(.+)")
"""The colon of 16:9, or of a URL, parts nothing."""
_AROUND = " :：\u200e\u200f"
_A_NAME, _A_VALUE = 60, 300


def properties(page: ScrapedPage, product: Thing | None, visible: VisiblePage) -> Found | None:
    """Return those that are declared, or else those in the page's tables and lists."""
    if product:
        declared = _found(_declared(page, product), f"{product.syntax} additionalProperty")
        if declared:
            return declared
    return _found(filter(_is_a_property, _shown(visible)), "shown in a table or a list")


def _found(pairs: Iterable[_Pair], evidence: str) -> Found | None:
    own = dict.fromkeys(pair for pair in pairs if all(pair))
    return first([Found([{"name": name, "value": value} for name, value in own], evidence)])


def _declared(page: ScrapedPage, product: Thing) -> Iterator[_Pair]:
    for each in page.declared.objects(product.data.get("additionalProperty")):
        value = ", ".join(filter(None, map(text_in, listed(each.get("value")))))
        name = text_in([each.get("name"), each.get("propertyID")])
        if value:
            yield name, f"{value} {text_in(each.get('unitText'))}".strip()


def _shown(visible: VisiblePage) -> Iterator[_Pair]:
    for holder in visible.body.select(f"table, dl, ul:is({_LISTS}), :is({_LISTS}) > ul"):
        if not (visible.is_elsewhere(holder) or holder.closest(_NOT_THE_PRODUCTS)):
            for name, value in _READERS[holder.tag](holder):
                yield name.strip(_AROUND), value.strip(_AROUND)


def _in_a_table(table: Element) -> Iterator[_Pair]:
    """Yield the rows of two cells. A table with wider rows compares things, or is a size chart."""
    rows = [] if table.select_one("table") else table.select("tr")
    cells = [row.select(":scope > *") for row in rows if row.select_one("td")]
    if all(len(each) <= 2 for each in cells):
        yield from (_pair_of(*each) for each in cells if len(each) == 2)


def _in_definitions(definitions: Element) -> Iterator[_Pair]:
    for term, meaning in pairwise(definitions.select("dt, dd")):
        if (term.tag, meaning.tag) == ("dt", "dd"):
            yield _pair_of(term, meaning)


def _in_a_list(items: Element) -> Iterator[_Pair]:
    for item in items.select(":scope > li:not(:has(li))"):
        if found := _NAME_AND_VALUE.fullmatch(line_of(item)):
            yield found[1], found[2]


def _pair_of(name: Element, value: Element) -> _Pair:
    """A cell with a control is a choice to make, and has no value."""
    return line_of(name), "" if value.select_one("select, input, button") else line_of(value)


def _is_a_property(pair: _Pair) -> bool:
    """Prices and stock are not: they have their own fields, and change from day to day."""
    name, value = pair
    if len(name) > _A_NAME or len(value) > _A_VALUE or name.endswith("?"):
        return False
    is_stock = wording_of(name).meaning is Meaning.LABEL
    return any(map(str.isalpha, name)) and not (is_stock or has_price(f"{name} {value}"))


_READERS = {"table": _in_a_table, "dl": _in_definitions, "ul": _in_a_list}
