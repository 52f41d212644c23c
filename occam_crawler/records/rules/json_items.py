"""The items of a page's JSON that are one record each."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from occam_crawler.records.rules.fetched_json import JsonResponse
from occam_crawler.records.rules.json_paths import is_from_the_top, items_at, values_at
from occam_crawler.records.schema import Schema
from occam_crawler.records.scraped_page import ScrapedPage


class Item(NamedTuple):
    data: Any
    top: Any
    """The whole JSON that it is a part of."""

    def at(self, path: str) -> list[Any]:
        return values_at(self.top if is_from_the_top(path) else self.data, path)


def items_of(
    scraped: ScrapedPage, paths: Sequence[str], part_of_url: str | None = None
) -> list[Item] | None:
    """Return the items of a page's embedded data and its responses, or None if none has a path.

    An app often fetches again what its page came with, so an item that an earlier source had is
    left out. With `part_of_url`, only the responses whose URL has that are read.
    """
    sources = list(_sources(scraped, paths, part_of_url))
    if len(sources) < 2:
        return sources[0] if sources else None
    items, seen = list[Item](), set[str]()
    for source in sources:
        texts = [json.dumps(item.data, sort_keys=True) for item in source]
        items += (item for item, text in zip(source, texts, strict=True) if text not in seen)
        seen.update(texts)
    return items


def _sources(
    scraped: ScrapedPage, paths: Sequence[str], part_of_url: str | None
) -> Iterator[list[Item]]:
    if not (part_of_url or scraped.is_json):
        yield from _embedded(scraped, paths)
    for url, data in scraped.responses:
        found = items_at(data, paths) if (part_of_url or "") in url else None
        if found is not None:
            yield [Item(each, data) for each in found]


def _embedded(scraped: ScrapedPage, paths: Sequence[str]) -> Iterator[list[Item]]:
    """Yield the first list that the page declares. A path may leave its root out."""
    declared, named = scraped.declared, [path for path in paths if path.strip("$@. ")]
    for top in (declared.roots, *declared.roots.values()):
        found = items_at(top, named)
        if found is not None:
            yield [Item(declared.resolved(each), top) for each in found]
            return


def has_items(response: JsonResponse, schema: Schema) -> bool:
    """Say whether a response is one that a schema's `each` is for, and gives any of its fields."""
    if (schema.each_from or "") not in response.url:
        return False
    items = items_at(response.data, schema.each_paths) or []
    paths = [r.query for field in schema.fields for r in field.rules if r.kind == "path"]
    paths += (field.name for field in schema.fields if not field.rules)
    return any(values_at(item, path) for item in items for path in paths)
