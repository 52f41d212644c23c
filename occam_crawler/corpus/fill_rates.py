"""The share of records that have each field."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

from occam_crawler.corpus.stale_records import is_of_stale_value
from occam_crawler.records.schema import Record
from occam_crawler.records.stamps import FETCHED_AT
from occam_crawler.store.folder import RECORDS

_OF_EVERY_RECORD = ("url", "evidence", FETCHED_AT)


class FillRates:
    def __init__(self) -> None:
        self.records = 0
        self._asked = Counter[str]()
        """For each field, the records whose schema has it."""
        self._filled = Counter[str]()

    def add(self, record: Record) -> None:
        """Count a record as it is handed out. A stale value fills nothing."""
        self.records += 1
        for name, value in record.items():
            if name not in _OF_EVERY_RECORD:
                is_stale = is_of_stale_value(record["evidence"].get(name, ""))
                self._asked[name] += 1
                self._filled[name] += not (is_stale or value in (None, "", []))

    def add_folder(self, folder: Path) -> None:
        with suppress(OSError, ValueError), (folder / RECORDS).open("rb") as file:
            for line in file:
                self.add(json.loads(line))

    def to_json(self) -> dict[str, float]:
        return {name: self._filled[name] / records for name, records in self._asked.items()}
