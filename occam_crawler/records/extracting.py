"""From a page that is real content, or a JSON response, to its records."""

import json
from typing import Any, NamedTuple

from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.records.extending import extended
from occam_crawler.records.joining import joined_by
from occam_crawler.records.places import PLACES, Places, without_doubts_of
from occam_crawler.records.rules.paging import list_page
from occam_crawler.records.rules.scopes import by_rules
from occam_crawler.records.schema import ListPage, Record, Schema
from occam_crawler.records.scraped_page import ScrapedPage


class Extracted(NamedTuple):
    records: list[Record]
    list_page: ListPage
    places: Places


def extracted(page: Page, schema: Schema, metadata: Metadata, markdown: str | None) -> Extracted:
    scraped = ScrapedPage(page, metadata)
    places = Places()
    if schema.built_in:
        found = extended(scraped, schema, markdown)
        records = [schema.record(scraped.url, each) for each in found]
        if found and (own := found[0].get(PLACES)):
            places = without_doubts_of(own.value, {field.name for field in schema.own_fields})
    else:
        records = by_rules(scraped, schema)
    kept = joined_by(schema.key, list(filter(schema.is_enough, records)))
    in_list = list_page(scraped, schema, page.response.headers.get("link", ""))
    return Extracted(_masked(page, kept), in_list, _masked(page, places if kept else {}))


def _masked(page: Page, data: Any) -> Any:
    return json.loads(page.masked(json.dumps(data, ensure_ascii=False)))
