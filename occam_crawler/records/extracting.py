"""From a page that is real content to its records."""

import copy
import json

from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.records.articles import articles
from occam_crawler.records.jobs import jobs
from occam_crawler.records.products import products
from occam_crawler.records.rules import by_rules
from occam_crawler.records.schema import Record, Schema
from occam_crawler.records.shown import VisiblePage
from occam_crawler.records.source import Source
from occam_crawler.urls.parsing import without_credentials


def source_of(page: Page) -> Source:
    return Source(copy.copy(page.document), without_credentials(page.response.url))


def records_of(
    page: Page, schema: Schema, metadata: Metadata, markdown: str | None
) -> list[Record]:
    source = source_of(page)
    if schema.built_in is None:
        records = by_rules(source, schema)
    else:
        shown = VisiblePage(source, metadata)
        if schema.built_in == "product":
            found = products(shown)
        else:
            found = (articles if schema.built_in == "article" else jobs)(shown, markdown)
        records = [schema.record(source.url, fields) for fields in found]
    text = json.dumps([each for each in records if schema.is_enough(each)], ensure_ascii=False)
    masked: list[Record] = json.loads(page.masked(text))
    return masked
