"""A built-in schema's records, with the fields that a schema adds to it or replaces."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from turbohtml import Element

from occam_crawler.records.articles import articles
from occam_crawler.records.jobs.postings import jobs
from occam_crawler.records.products.lists.chosen_cards import as_listed, as_products
from occam_crawler.records.products.of_page import products
from occam_crawler.records.products.stock.availability import IN_STOCK, OUT_OF_STOCK, declared_stock
from occam_crawler.records.rules.scopes import Scope, scopes_of
from occam_crawler.records.schema import Field, FieldType, Found, FoundFields, Rule, Schema
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.parsing import normalise

_STOCK_OF_A_FLAG = {"true": IN_STOCK, "false": OUT_OF_STOCK}


def extended(scraped: ScrapedPage, schema: Schema, markdown: str | None) -> list[FoundFields]:
    """Return the items that `each` finds or, if there are none, the built-in schema's records."""
    items = [scope for scope in scopes_of(scraped, schema) if not scope.is_web_page]
    if cards := [item.element for item in items if item.element]:
        found = _on_cards(scraped, schema, cards, markdown)
        return [own | _by_rules(item, schema) for own, item in zip(found, items, strict=True)]
    if not items or not (schema.own_fields or schema.each_paths):
        return _of_the_page(Scope(scraped), schema, markdown)
    return [{field.name: _in_item(item, field) for field in schema.fields} for item in items]


def _on_cards(
    scraped: ScrapedPage, schema: Schema, cards: list[Element], markdown: str | None
) -> list[FoundFields]:
    if schema.each and schema.built_in == "product":
        return as_products(scraped, schema.each)
    return as_listed(scraped, cards, _built_in(scraped, schema.built_in, markdown))


def _of_the_page(page: Scope, schema: Schema, markdown: str | None) -> list[FoundFields]:
    """On a listing, the rules apply to each item's card.

    Where the built-in schema sees nothing, there is a record if rules find all that is required.
    """
    found, schema = _built_in(page.scraped, schema.built_in, markdown), _for_web_pages(schema)
    if not schema.own_fields:
        return found
    if not found:
        own = _by_rules(page, schema)
        return [own] if schema.required and all(map(own.get, schema.required)) else []
    urls = [_url_in(fields) for fields in found]
    if urls in ([None], [normalise(page.scraped.url)]):
        return [found[0] | _by_rules(page, schema)]
    cards = _cards(page.scraped, set(filter(None, urls)))
    scopes = (Scope(page.scraped, cards.get(url or "", Element("div")), page) for url in urls)
    return [fields | _by_rules(scope, schema) for fields, scope in zip(found, scopes, strict=True)]


def _for_web_pages(schema: Schema) -> Schema:
    """Leave out the paths that are for items of JSON, so that the built-in fields stand."""
    if not schema.each_paths:
        return schema
    fields = (
        field._replace(rules=tuple(rule for rule in field.rules if rule.kind != "path"))
        for field in schema.fields
    )
    return replace(schema, fields=tuple(fields))


def _in_item(item: Scope, field: Field) -> Found | None:
    """In an item of JSON, a built-in field is the member of the same name."""
    if field.rules:
        return item.find(field)
    if field.type is FieldType.OBJECTS:
        return None
    found = item.find(field._replace(rules=(Rule("path", field.name),)))
    if found and field.name == "availability":
        stock = _STOCK_OF_A_FLAG.get(found.value) or declared_stock(found.value)
        return found._replace(value=stock) if stock else None
    is_negative = found and field.type is FieldType.PRICE and found.value.startswith("-")
    return None if is_negative else found


def _built_in(scraped: ScrapedPage, name: str | None, markdown: str | None) -> list[FoundFields]:
    if scraped.is_json:
        return []
    if name == "product":
        return list(products(scraped))
    return list((articles if name == "article" else jobs)(scraped, markdown))


def _by_rules(scope: Scope, schema: Schema) -> FoundFields:
    return {field.name: scope.find(field) for field in schema.own_fields}


def _url_in(fields: FoundFields) -> str | None:
    url = fields.get("url")
    return normalise(url.value) if url else None


def _cards(scraped: ScrapedPage, urls: Collection[str]) -> dict[str, Element]:
    """Return, for each listed URL, the largest element that links to it and to no other."""
    leads_to: dict[object, set[str]] = defaultdict(set)
    for link in scraped.body.select("a[href]"):
        url = normalise(scraped.values.typed(link.attr("href") or "", FieldType.URL) or "")
        if url and url in urls:
            for holder in (link, *link.ancestors):
                leads_to[holder].add(url)
    cards: dict[str, Element] = {}
    for node, (url, *others) in leads_to.items():
        if others or not isinstance(node, Element):
            continue
        if url not in cards or len(node.text) >= len(cards[url].text):
            cards[url] = node
    return cards
