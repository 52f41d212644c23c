"""Score the built-in schemas on labelled pages, as saved and without their declared data."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from occam_crawler import extract
from training.records.pages import RecordPage, products, shops

_PRICES = ("price", "regularPrice", "baseSalary")
_Row = tuple[str, str]
"""A kind of page, and a field."""


def is_right(name: str, value: Any, expected: Any) -> bool:
    """Compare prices as decimals, and texts whatever their case and spacing."""
    if value is None:
        return False
    if isinstance(expected, tuple):
        return any(is_right(name, value, each) for each in expected)
    if isinstance(expected, Mapping):
        return _plain(expected["contains"]) in _plain(value)
    return (
        Decimal(value) == Decimal(expected)
        if name in _PRICES
        else _plain(value) == _plain(expected)
    )


def _plain(value: Any) -> str:
    return " ".join(str(value).casefold().split())


def results_of(page: RecordPage) -> Iterator[tuple[_Row, str]]:
    """Yield `right`, `wrong` or `null` for each of a page's labels."""
    kind = str(page.kind)
    records = extract(page.body(), page.url, kind.removesuffix("_list"))
    if kind.endswith("_list"):
        is_one = len(records) == 1 and records[0]["url"] == page.url
        yield (kind, "taken for a list"), "wrong" if is_one else "right" if records else "null"
        for item in page.expected.get("items", ()):
            yield (kind, "items"), _result_of_item(item, records)
        return
    record = records[0] if len(records) == 1 else {}
    for name, expected in page.expected.items():
        is_out = name == "availability" and is_right(name, "OutOfStock", expected)
        for row in (name, "out of stock") if is_out else (name,):
            yield (f"{page.source} {kind}", row), _result(name, record.get(name), expected)
    if page.source == "products":  # Its annotators left out only what a page does not have.
        for name in {"price", "sku", "availability"} - page.expected.keys():
            if record.get(name) is not None:
                yield (f"{page.source} {kind}", name), "extra"


def _result(name: str, value: Any, expected: Any) -> str:
    return "right" if is_right(name, value, expected) else "null" if value is None else "wrong"


def _result_of_item(item: Mapping[str, Any], records: Sequence[Mapping[str, Any]]) -> str:
    """An item is right if one record has all its labelled values, and wrong if one has some."""
    matches = [[is_right(name, each.get(name), x) for name, x in item.items()] for each in records]
    return "right" if any(map(all, matches)) else "wrong" if any(map(any, matches)) else "null"


def report(pages: Iterable[RecordPage]) -> None:
    counts: dict[_Row, Counter[str]] = defaultdict(Counter)
    for page in pages:
        for row, result in results_of(page):
            counts[row][result] += 1
    for (kind, name), own in sorted(counts.items()):
        due, given = own.total() - own["extra"], own.total() - own["null"]
        shares = f"{own['right'] / due:6.1%} right {own['wrong'] / due:6.1%} wrong"
        print(f"  {kind:18}{name:20}{due:5} {shares}  F1 {2 * own['right'] / (given + due):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.records.scores", description=__doc__)
    parser.add_argument("--shops", type=Path, required=True)
    parser.add_argument("--products", type=Path, required=True)
    parser.add_argument("--kinds", nargs="+", help="such as product or job_list; all by default")
    parser.add_argument("--held-out", action="store_true", help="instead of the sites tuned on")
    options = parser.parse_args()
    pages = [
        page
        for page in (*shops(options.shops), *products(options.products))
        if page.is_held_out == options.held_out and page.kind in (options.kinds or [page.kind])
    ]
    print(f"{len(pages)} pages of {len({page.site for page in pages})} sites, as saved:")
    report(pages)
    print("Without declared data:")
    report(page.without_declared_data() for page in pages)


if __name__ == "__main__":
    main()
