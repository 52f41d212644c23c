"""Applying a schema's rules to a page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from turbohtml import Element, Node, Text

from occam_crawler.page.declared import listed
from occam_crawler.page.labels import Labels
from occam_crawler.page.normalising import with_whole_prices
from occam_crawler.page.prices import NUMBER
from occam_crawler.page.selectors import as_xpath, check_selector, select
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import clean, line_of, parent_of
from occam_crawler.records.rules.charged_prices import charged_instead, is_the_price
from occam_crawler.records.rules.json_items import Item, items_of
from occam_crawler.records.rules.stray_prices import is_in_a_card, own_price
from occam_crawler.records.schema import STRAY, Field, FieldType, Found, Record, Rule, Schema, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.cents import with_its_cents
from occam_crawler.records.values.conventions import decimal_text, text_in

_PSEUDO = re.compile(r"(?s)(.*?)(?:::(text)|::attr\(\s*([^\s()]+)\s*\))?")
_PREDICATE = re.compile(r"\[[^\[\]]*\]")
_FROM_THE_ROOT = re.compile(r"/(?:[\w/@*.:-]|\(\))*")
_HOLDERS = {
    FieldType.URL: ("href", "src", "data-src"),
    FieldType.DATE: ("datetime",),
    FieldType.DURATION: ("datetime", "content"),
}


class Scope:
    """The page, one of its repeated elements, or an item of its JSON."""

    def __init__(
        self,
        scraped: ScrapedPage,
        element: Element | None = None,
        page: "Scope | None" = None,
        item: Item | None = None,
    ) -> None:
        """The scopes that share a `page` apply a rule for the whole of it only once."""
        self.scraped, self.element, self._page, self.item = scraped, element, page, item
        self._values: dict[tuple[Rule, FieldType], Any] = {}
        self._strays: dict[Element, bool] = {}
        self._under: dict[str, dict[Node, list[Element]]] = {}

    @property
    def node(self) -> Node:
        return self.element or self.scraped.document

    @property
    def is_web_page(self) -> bool:
        return self.element is None and self.item is None

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.element) if self.element else self.scraped.labels

    def find(self, field: Field) -> Found | None:
        return first(self._found(rule, field) for rule in field.rules)

    def _found(self, rule: Rule, field: Field) -> Found:
        value = self.value(rule, field.type)
        if not (value and is_the_price(field)):
            return Found(value, str(rule))
        found = Found(value, str(rule))
        if tag := self.charged_instead(rule, value):
            found = Found(decimal_text(tag.amount), f"{rule}, beside the old price {value}")
        return self._if_own(found, rule) if self.is_stray(rule) else found

    def is_stray(self, rule: Rule) -> bool:
        """Say whether a rule for a whole page finds its price in a hidden element or in a card."""
        holder = self.holder(rule) if self.is_web_page else None
        if holder is None:
            return False
        if holder not in self._strays:
            is_hidden = self.scraped.visibility.is_hidden(holder)
            self._strays[holder] = is_hidden or is_in_a_card(self.scraped, holder)
        return self._strays[holder]

    def _if_own(self, stray: Found, rule: Rule) -> Found:
        """Check a stray price against the page's own, which a later match of the rule may have."""
        own = own_price(self.scraped)
        if own is None:
            return Found(stray.value, stray.evidence + STRAY)
        if own == Decimal(stray.value):
            return stray
        is_matched = any(
            self.scraped.values.price(text) == own for text in self.texts(rule, FieldType.PRICE)
        )
        return Found(decimal_text(own) if is_matched else None, str(rule))

    def charged_instead(self, rule: Rule, price: str) -> PriceTag | None:
        """Return the price that is charged, if the one that a rule read is shown as old."""
        holder = None if rule.pattern else self.holder(rule)
        if holder is None:
            return None
        return charged_instead(self.scraped, holder, Decimal(price), self.element)

    def holder(self, rule: Rule) -> Element | None:
        """Return the element in whose text a selector or a label finds its price."""
        if rule.kind == "label":
            labels = (parent_of(node) for node, _ in self.labels.beside(rule.query))
            around = (each for label in labels for each in (label, parent_of(label)))
        elif rule.kind == "css" and not _parts(rule.query)[2]:
            around = (each for each in self._in_order(_parts(rule.query)[0], FieldType.PRICE))
        else:
            return None
        return next((each for each in around if NUMBER.search(each.text)), None)

    def value(self, rule: Rule, kind: FieldType) -> Any:
        is_shared = rule.kind != "path" if self.item else _reads_whole_page(rule)
        if not (self._page and is_shared):
            return self._read(rule, kind)
        known = self._page._values
        if (rule, kind) not in known:
            known[rule, kind] = self._page._read(rule, kind)
        return known[rule, kind]

    def at(self, path: str) -> list[Any]:
        return self.item.at(path) if self.item else self.scraped.at(path)

    def _read(self, rule: Rule, kind: FieldType) -> Any:
        texts = self.texts(rule, kind)
        if rule.pattern:
            texts = (_part(rule.pattern, text) for text in texts)
        typed = (self.scraped.values.typed(t, kind, is_declared=rule.kind == "path") for t in texts)
        values = (value for value in typed if value is not None)
        return list(values) or None if kind is FieldType.LIST else next(values, None)

    def texts(self, rule: Rule, kind: FieldType) -> Iterator[str]:
        if rule.kind == "path":
            yield from map(text_in, self.at(rule.query))
        elif rule.kind == "label":
            yield from self._labelled(rule.query, kind)
        elif rule.kind == "xpath":
            yield from self._by_xpath(rule.query, kind)
        else:
            yield from self._selected(rule.query, kind)

    def _by_xpath(self, query: str, kind: FieldType) -> Iterator[str]:
        found = self.node.xpath(query)
        is_price_in_text = kind is FieldType.PRICE and isinstance(found, list) and "text()" in query
        nodes = self._text_nodes(query) if is_price_in_text else {}
        for each in found if isinstance(found, list) else [found]:
            node = nodes.get(each, each) if isinstance(each, str) else each
            yield _held(node, kind) if isinstance(node, Node) else clean(_plain(node))

    def _text_nodes(self, query: str) -> dict[str, Text]:
        """Return, by their text, the nodes that an XPath gives only as strings."""
        parents = listed(self.node.xpath(f"({query})/.."))
        nodes = [node for parent in parents for node in parent if type(node) is Text]
        return {node.data: node for node in reversed(nodes)}

    def _labelled(self, label: str, kind: FieldType) -> Iterator[str]:
        labels = self._labels_of_prices if kind is FieldType.PRICE else self.labels
        for _, (whole, *items) in labels.beside(label):
            if kind is FieldType.LIST:
                yield from items or re.split(r"\s*[,;]\s+", whole)
            else:
                yield whole

    @cached_property
    def _labels_of_prices(self) -> Labels:
        return Labels(with_whole_prices(self.element or self.scraped.body))

    def _selected(self, query: str, kind: FieldType) -> Iterator[str]:
        selector, is_text, attribute = _parts(query)
        for element in self._in_order(selector, kind):
            if is_text:
                yield from (_held(node, kind) for node in element if type(node) is Text)
            elif attribute:
                yield clean(element.attr(attribute) or "")
            else:
                yield _held(element, kind)

    def _in_order(self, selector: str, kind: FieldType) -> list[Element]:
        elements = self._matching(selector)
        if kind is FieldType.PRICE and len(elements) > 1:  # The one that is charged is shown.
            return sorted(elements, key=self.scraped.visibility.is_hidden)
        return elements

    def _matching(self, selector: str) -> list[Element]:
        """A selector in parsel's dialect searches the whole page, so its matches are shared out."""
        if not (self._page and selector.strip() and as_xpath(selector)):
            return matching(self.node, selector)
        under = self._page._under
        if selector not in under:
            under[selector] = defaultdict(list)
            for element in matching(self._page.node, selector):
                for ancestor in element.ancestors:
                    under[selector][ancestor].append(element)
        return under[selector].get(self.node, [])


def by_rules(scraped: ScrapedPage, schema: Schema) -> list[Record]:
    return [_record(scope, schema) for scope in scopes_of(scraped, schema)]


def scopes_of(scraped: ScrapedPage, schema: Schema) -> list[Scope]:
    """Return the parts of a page that are one record each, which may be the whole of it."""
    page = Scope(scraped)
    if not (schema.each or schema.each_paths):
        return [Scope(scraped, item=Item(scraped.data, scraped.data)) if scraped.is_json else page]
    elements = matching(page.node, schema.each) if schema.each else []
    if elements or not schema.each_paths:
        return [Scope(scraped, element, page) for element in elements]
    items = items_of(scraped, schema.each_paths, schema.each_from) or []
    return [Scope(scraped, page=page, item=item) for item in items]


def _record(scope: Scope, schema: Schema) -> Record:
    found = {field.name: scope.find(field) for field in schema.fields}
    return schema.record(scope.scraped.url, found)


@lru_cache(maxsize=4096)
def _reads_whole_page(rule: Rule) -> bool:
    """Say whether a rule gives the same for each of a page's elements, as `//h1` does."""
    if rule.kind == "xpath":
        return _FROM_THE_ROOT.fullmatch(_PREDICATE.sub("", rule.query)) is not None
    return rule.kind == "path"


def matching(node: Node, selector: str) -> list[Element]:
    """An empty selector is for the element itself, as in `::attr(href)`."""
    if not selector.strip():
        return [node] if isinstance(node, Element) else []
    return select(node, selector)


def check_rule(rule: Rule) -> None:
    """Raise ValueError for a rule that cannot be applied."""
    if rule.kind == "css" and (selector := _parts(rule.query)[0]).strip():
        check_selector(selector)
    try:
        if rule.kind == "xpath":
            Element("div").xpath(rule.query)
    except (ValueError, TypeError, NotImplementedError) as error:
        raise ValueError(f"{rule.query!r} is not an XPath ({error})") from error
    try:
        re.compile(rule.pattern or "")
    except re.error as error:
        raise ValueError(f"{rule.pattern!r} is not a regular expression ({error})") from error


@lru_cache(maxsize=4096)
def _parts(query: str) -> tuple[str, str | None, str | None]:
    found = _PSEUDO.fullmatch(query.strip())
    assert found
    return f"{found[1]}*" if found[1].endswith(" ") else found[1], found[2], found[3]


def _held(node: Node, kind: FieldType) -> str:
    """Return the attribute in which an element keeps a value of some type, or else its text."""
    if not isinstance(node, Element):
        return with_its_cents(node) if kind is FieldType.PRICE else line_of(node)
    if kind is FieldType.BOOLEAN and node.attr("type") == "checkbox":
        return str("checked" in node.attrs)
    names = (*_HOLDERS.get(kind, ()), *{"meta": ["content"], "input": ["value"]}.get(node.tag, ()))
    return clean(next(filter(None, map(node.attr, names)), "")) or text_for(node, kind)


def text_for(element: Element, kind: FieldType) -> str:
    """Return an element's text. For a price, cents that stand apart are joined to it."""
    is_split = kind is FieldType.PRICE and (element.select_one("*") or "€" in element.text)
    return line_of(with_whole_prices(element) if is_split else element)


def _plain(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _part(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return (found[1 if found.re.groups else 0] or "").strip() if found else ""
