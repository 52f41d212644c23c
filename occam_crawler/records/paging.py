"""The URL of a list's next page, as a schema's `next` finds it."""

import re
from urllib.parse import quote, unquote

from occam_crawler.records.json_items import Item
from occam_crawler.records.rules import Scope, scopes_of
from occam_crawler.records.schema import Field, FieldType, Paging, Schema
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.parsing import Keep, normalise, query_of

_IN_HEADER = re.compile(r"""(?i)<([^<>]*)>[^<]*?;\s*rel="?next\b""")
_NO_MORE = ("false", "null", "0", "-1")
"""What APIs give as the next page of their last one, beside null and an empty text."""


def next_page(scraped: ScrapedPage, schema: Schema, link_header: str) -> str | None:
    """Return the page after this one, or after the last response with items that it fetched.

    Without `next` in the schema, a JSON response's Link header may name it.
    """
    if schema.paging is None:
        named = _IN_HEADER.search(link_header) if scraped.is_json else None
        return normalise(named[1], scraped.url, keeps=Keep.SESSION_IDS) if named else None
    if scraped.is_json or not scraped.responses:
        return _after_the_page(scraped, schema, schema.paging)
    url, data = scraped.responses[-1]
    return _named_in(Scope(scraped, item=Item(data, data)), url, schema.paging)


def _after_the_page(scraped: ScrapedPage, schema: Schema, paging: Paging) -> str | None:
    """Some APIs give a cursor or a number for ever, so a list that is empty is the last."""
    if paging.parameter and schema.each_paths and not scopes_of(scraped, schema):
        return None
    return _named_in(Scope(scraped), scraped.url, paging)


def _named_in(scope: Scope, url: str, paging: Paging) -> str | None:
    for rule in paging.rules:
        is_link = rule.kind != "path" and not paging.parameter
        found = scope.find(Field("next", FieldType.URL if is_link else FieldType.TEXT, (rule,)))
        if found and found.value not in _NO_MORE:
            name = paging.parameter
            href = _query_with(url, name, found.value) if name else found.value
            return normalise(href, url, keeps=Keep.SESSION_IDS)
    return None


def _query_with(url: str, name: str, value: str) -> str:
    pairs = filter(None, query_of(url).split("&"))
    others = [pair for pair in pairs if unquote(pair.partition("=")[0]) != name]
    return "?" + "&".join((*others, f"{quote(name, safe='[]$')}={quote(value, safe='')}"))
