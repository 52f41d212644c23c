"""From a page that is real content, or a JSON response, to its records."""

import json
from typing import NamedTuple

from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.records.extending import extended
from occam_crawler.records.joining import joined_by
from occam_crawler.records.paging import next_page
from occam_crawler.records.rules import by_rules
from occam_crawler.records.schema import Record, Schema
from occam_crawler.records.scraped_page import ScrapedPage


class Extracted(NamedTuple):
    records: list[Record]
    next_page: str | None


def extracted(page: Page, schema: Schema, metadata: Metadata, markdown: str | None) -> Extracted:
    scraped = ScrapedPage(page, metadata)
    if schema.built_in:
        records = [schema.record(scraped.url, each) for each in extended(scraped, schema, markdown)]
    else:
        records = by_rules(scraped, schema)
    kept = joined_by(schema.key, list(filter(schema.is_enough, records)))
    masked = json.loads(page.masked(json.dumps(kept, ensure_ascii=False)))
    return Extracted(masked, next_page(scraped, schema, page.response.headers.get("link", "")))
