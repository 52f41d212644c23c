"""Applying a schema's rules to a page."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from turbohtml import Element, Node, Text

from occam_crawler.access.extraction.selectors import as_xpath, check_selector
from occam_crawler.access.records.schema import Field, FieldType, Found, Record, Rule, Schema, first
from occam_crawler.access.records.source import Labels, Source, text_of
from occam_crawler.access.records.values import clean, text_in

MAX_RECORDS = 10_000
"""Of one page."""

_PSEUDO = re.compile(r"(?s)(.*?)(?:::(text)|::attr\(\s*([^\s()]+)\s*\))?")
_HOLDERS = {FieldType.URL: ("href", "src", "data-src"), FieldType.DATE: ("datetime",)}


class Scope:
    """The page, or one of its repeated elements."""

    def __init__(self, source: Source, element: Element | None = None) -> None:
        self.source, self.element = source, element

    @property
    def node(self) -> Node:
        return self.element or self.source.document

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.element) if self.element else self.source.labels

    def find(self, field: Field) -> Found | None:
        return first(Found(self.value(rule, field.type), str(rule)) for rule in field.rules)

    def value(self, rule: Rule, kind: FieldType) -> Any:
        texts = self.texts(rule, kind)
        if rule.pattern:
            texts = (_part(rule.pattern, text) for text in texts)
        typed = (self.source.values.typed(t, kind, is_declared=rule.kind == "path") for t in texts)
        values = (value for value in typed if value is not None)
        return list(values) or None if kind is FieldType.LIST else next(values, None)

    def texts(self, rule: Rule, kind: FieldType) -> Iterator[str]:
        if rule.kind == "path":
            yield from map(text_in, self.source.declared.at(rule.query))
        elif rule.kind == "label":
            for _, (whole, *items) in self.labels.beside(rule.query):
                yield from (
                    items or re.split(r"\s*[,;]\s+", whole) if kind is FieldType.LIST else [whole]
                )
        elif rule.kind == "xpath":
            found = self.node.xpath(rule.query)
            for each in found if isinstance(found, list) else [found]:
                yield _held(each, kind) if isinstance(each, Node) else clean(_plain(each))
        else:
            selector, is_text, name = _parts(rule.query)
            for element in matching(self.node, selector):
                if is_text:
                    yield from (text_of(node) for node in element if type(node) is Text)
                else:
                    yield clean(element.attr(name) or "") if name else _held(element, kind)


def by_rules(source: Source, schema: Schema) -> list[Record]:
    elements = matching(source.document, schema.each)[:MAX_RECORDS] if schema.each else [None]
    scopes = (Scope(source, element) for element in elements)
    return [
        schema.record(source.url, {field.name: scope.find(field) for field in schema.fields})
        for scope in scopes
    ]


def matching(node: Node, selector: str) -> list[Element]:
    """An empty selector is for the element itself, as in `::attr(href)`."""
    if not selector.strip():
        return [node] if isinstance(node, Element) else []
    if xpath := as_xpath(selector):
        found = (each for each in node.xpath_iter(xpath) if isinstance(each, Element))
        return [each for each in found if node in list(each.ancestors)]
    return node.select(selector)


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
        return text_of(node)
    names = (*_HOLDERS.get(kind, ()), *{"meta": ["content"], "input": ["value"]}.get(node.tag, ()))
    return clean(next(filter(None, map(node.attr, names)), "")) or text_of(node)


def _plain(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _part(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return (found[1 if found.re.groups else 0] or "").strip() if found else ""
