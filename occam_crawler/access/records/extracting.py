"""From a page that is real content to its records."""

import json

from occam_crawler.access.page import Page
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.records.articles import articles
from occam_crawler.access.records.jobs import jobs
from occam_crawler.access.records.products import products
from occam_crawler.access.records.rules import by_rules
from occam_crawler.access.records.schema import Record, Schema
from occam_crawler.access.records.shown import Shown
from occam_crawler.access.records.source import Source
from occam_crawler.urls.parsing import without_credentials


def source_of(page: Page) -> Source:
    return Source(page.parse(), without_credentials(page.url))


def records_of(page: Page, schema: Schema, known: PageAnalysis) -> list[Record]:
    source = source_of(page)
    if schema.built_in is None:
        records = by_rules(source, schema)
    else:
        shown = Shown(source, known.metadata)
        if schema.built_in == "product":
            found = products(shown)
        else:
            found = (articles if schema.built_in == "article" else jobs)(shown, known.markdown)
        records = [schema.record(source.url, fields) for fields in found]
    text = json.dumps([each for each in records if schema.is_enough(each)], ensure_ascii=False)
    masked: list[Record] = json.loads(page.masked(text))
    return masked
