"""From a page that is real content, or a JSON response, to its records."""

import json

from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.records.extending import extended
from occam_crawler.records.joining import joined_by
from occam_crawler.records.rules import by_rules
from occam_crawler.records.schema import Record, Schema
from occam_crawler.records.scraped_page import ScrapedPage


def records_of(
    page: Page, schema: Schema, metadata: Metadata, markdown: str | None
) -> list[Record]:
    scraped = ScrapedPage(page, metadata)
    if schema.built_in:
        records = [schema.record(scraped.url, each) for each in extended(scraped, schema, markdown)]
    else:
        records = by_rules(scraped, schema)
    kept = joined_by(schema.key, list(filter(schema.is_enough, records)))
    masked: list[Record] = json.loads(page.masked(json.dumps(kept, ensure_ascii=False)))
    return masked
