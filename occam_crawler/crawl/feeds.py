"""A CSV feed in which crawled text stays text."""

from collections.abc import Mapping
from typing import Any

from scrapy.exporters import CsvItemExporter

from occam_crawler.store.lines import to_json

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


class TextCsvExporter(CsvItemExporter):
    """Writes nested fields as JSON, and puts ' before what a spreadsheet would compute."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if isinstance(value, dict | list):
            return to_json(value)
        return (
            f"'{value}" if isinstance(value, str) and value.startswith(_STARTS_A_FORMULA) else value
        )
