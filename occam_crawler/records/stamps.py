"""What a record gains as it is handed out, which is never stored with it or compared."""

from occam_crawler.records.schema import FieldType, Record, Schema
from occam_crawler.records.values.currencies import is_guessed

FETCHED_AT = "fetched_at"


def with_fetch_time(record: Record, fetched_at: str | None) -> Record:
    """Add when its values were last seen, unless its schema has a field of that name."""
    return record if FETCHED_AT in record else record | {FETCHED_AT: fetched_at}


def with_currency(record: Record, schema: Schema, code: str | None) -> Record:
    """Give a playbook's currency to a record that has a price, if its page does not say."""
    if code is None or "currency" not in record:
        return record
    prices = (name for name, kind in schema.columns.items() if kind is FieldType.PRICE)
    if all(record.get(name) is None for name in prices):
        return record
    if record["currency"] is not None and not is_guessed(record["evidence"]["currency"]):
        return record
    return record | {
        "currency": code,
        "evidence": record["evidence"] | {"currency": "the playbook"},
    }
