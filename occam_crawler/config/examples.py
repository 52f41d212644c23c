"""The file of example values that `scrapy learn` is given, as CSV or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from occam_crawler.config.files import read_text
from occam_crawler.config.seed_files import find_header
from occam_crawler.config.seeds import INVISIBLE, parse_seed
from occam_crawler.errors import BadInput

MAX_ROWS = 200
_SHORTENED = re.compile(r"\d[.,]\d+E\+\d+")


class ExampleRow(NamedTuple):
    place: str
    url: str
    values: dict[str, Any]


def read_examples(path: Path) -> list[ExampleRow]:
    text = read_text(path)
    if "\0" in text:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8")
    lines = io.StringIO(text, newline=None).readlines()
    numbered = _json_rows(path, lines) if text.lstrip().startswith("{") else _csv_rows(path, lines)
    rows = [_example(f"{path}, line {number}", row) for number, row in numbered]
    if not 0 < len(rows) <= MAX_ROWS:
        raise BadInput(f"{path}: expected 1 to {MAX_ROWS} rows, each with a url and its values")
    return rows


def _json_rows(path: Path, lines: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield number, dict(json.loads(line))
        except (ValueError, TypeError, RecursionError) as error:
            raise BadInput(f"{path}, line {number}: expected a JSON object on each line") from error


def _csv_rows(path: Path, lines: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    if not (header := find_header(lines)):
        raise BadInput(f"{path}: expected a header with a `url` column, and one for each field")
    start, delimiter = header
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        names = list(map(_tidy, next(rows)))
        if repeated := next((name for name in names if name and names.count(name) > 1), None):
            raise BadInput(f"{path}, line {start + 1}: the column {repeated!r} is given twice")
        for row in rows:
            cells, number = list(map(_tidy, row)), start + rows.line_num
            if any(cell for name, cell in zip_longest(names, cells) if not name):
                advice = f"put quotes around a value that holds {delimiter!r}"
                raise BadInput(f"{path}, line {number}: a cell has no column name; {advice}")
            if any(cells) and cells != names and not cells[0].startswith("# "):
                yield number, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        raise BadInput(f"{path}: not valid CSV ({error}); look for a stray quote") from error


def _example(place: str, row: dict[str, Any]) -> ExampleRow:
    values = {name: value for name, value in row.items() if value not in (None, "", [])}
    values.pop("evidence", None)
    address = values.pop(next((name for name in values if name.lower() == "url"), ""), None)
    if not (isinstance(address, str) and values):
        raise BadInput(f"{place}: expected a url, and the value of at least one field")
    for name, value in values.items():
        if isinstance(value, dict):
            raise BadInput(f"{place}: {name}: expected text, a number, true, false or a list")
        if _SHORTENED.fullmatch(str(value)):
            raise BadInput(
                f"{place}: {name}: a spreadsheet has shortened it to {value}; format the column as "
                "text, and type it again"
            )
    return ExampleRow(place, parse_seed(address, place).url, values)


def _tidy(cell: str) -> str:
    """An apostrophe before a number or a sign is how a spreadsheet keeps it as text."""
    return re.sub(r"^'(?=[-+=@\d])", "", " ".join(INVISIBLE.sub("", cell).split()))
