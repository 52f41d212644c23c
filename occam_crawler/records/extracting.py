"""From a page that is real content to its records."""

import json

from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.records.articles import articles
from occam_crawler.records.jobs import jobs
from occam_crawler.records.products import products
from occam_crawler.records.rules import by_rules
from occam_crawler.records.schema import Record, Schema
from occam_crawler.records.scraped_page import ScrapedPage


def records_of(
    page: Page, schema: Schema, metadata: Metadata, markdown: str | None
) -> list[Record]:
    scraped = ScrapedPage(page, metadata)
    if schema.built_in is None:
        records = by_rules(scraped, schema)
    else:
        if schema.built_in == "product":
            found = products(scraped)
        else:
            found = (articles if schema.built_in == "article" else jobs)(scraped, markdown)
        records = [schema.record(scraped.url, fields) for fields in found]
    text = json.dumps([each for each in records if schema.is_enough(each)], ensure_ascii=False)
    masked: list[Record] = json.loads(page.masked(text))
    return masked
