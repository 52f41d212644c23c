"""The URL of a list's next page, as a schema's `next` finds it, or why there is none."""

import re
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from occam_crawler.records.rules.json_items import Item
from occam_crawler.records.rules.json_paths import has_path, items_at, paths_in
from occam_crawler.records.rules.scopes import Scope, scopes_of
from occam_crawler.records.schema import Field, FieldType, ListPage, Paging, Schema
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.parsing import Keep, normalise, query_of

_IN_HEADER = re.compile(r"""(?i)<([^<>]*)>[^<]*?;\s*rel="?next\b""")
_NO_MORE = ("false", "null", "0", "-1")
"""What APIs give as the next page of their last one, beside null and an empty text."""
_WHOLE_NUMBER = re.compile(r"-?\d{1,40}")
_MOST_KEYS, _KEY_DEPTH = 20, 3
"""They keep the summary's line short."""


def list_page(scraped: ScrapedPage, schema: Schema, link_header: str) -> ListPage:
    """Return where a list goes on or, for JSON that names no next page, which paths it lacks."""
    page = _going_on(scraped, schema, link_header)
    if scraped.is_json and items_at(scraped.data, schema.each_paths) == []:
        page["is_empty"] = True
    return page


def _going_on(scraped: ScrapedPage, schema: Schema, link_header: str) -> ListPage:
    if following := _next_page(scraped, schema, link_header):
        return ListPage(next=following, has_next_path=True)
    if not ((schema.paging or schema.each_paths) and scraped.responses):
        return ListPage()
    data, page = scraped.responses[-1].data, ListPage()
    if schema.paging and all(rule.kind == "path" for rule in schema.paging.rules):
        page["has_next_path"] = any(has_path(data, rule.query) for rule in schema.paging.rules)
    if schema.each_paths and not any(has_path(data, path) for path in schema.each_paths):
        page["lacks_items_path"] = True
    if page.get("lacks_items_path") or page.get("has_next_path") is False:
        page["keys"] = _keys_of(data)
    return page


def _keys_of(data: Any) -> str:
    """Name the shallowest keys first, as an object of items by their ids may have thousands."""
    paths = sorted(paths_in(data, _KEY_DEPTH), key=lambda path: path.count("."))
    rest = ["and more"] if len(paths) > _MOST_KEYS else []
    return ", ".join((*paths[:_MOST_KEYS], *rest)) or "none"


def _next_page(scraped: ScrapedPage, schema: Schema, link_header: str) -> str | None:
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
        if found is None:
            continue
        value, name = found.value, paging.parameter
        is_a_string = rule.kind == "path" and value in scope.at(rule.query)
        if value not in _NO_MORE or (is_a_string and _is_a_cursor(value, url, name)):
            href = _query_with(url, name, value) if name else value
            return normalise(href, url, keeps=Keep.SESSION_IDS)
    return None


def _is_a_cursor(value: str, url: str, parameter: str | None) -> bool:
    """Say whether the string "0" or "-1" is an item's id. After a higher number it is the end."""
    if not (parameter and _WHOLE_NUMBER.fullmatch(value)):
        return False
    last = dict(parse_qsl(query_of(url))).get(parameter, "")
    return not _WHOLE_NUMBER.fullmatch(last) or int(last) < int(value)


def _query_with(url: str, name: str, value: str) -> str:
    pairs = filter(None, query_of(url).split("&"))
    others = [pair for pair in pairs if unquote(pair.partition("=")[0]) != name]
    return "?" + "&".join((*others, f"{quote(name, safe='[]$')}={quote(value, safe='')}"))
