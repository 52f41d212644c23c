"""A CSV feed in which crawled text stays text."""

from collections.abc import Mapping
from typing import Any

from scrapy.exporters import CsvItemExporter

from occam_crawler.corpus.record_files import as_cell


class TextCsvExporter(CsvItemExporter):
    """Writes nested fields as JSON, and puts ' before what a spreadsheet would compute."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return as_cell(value)
