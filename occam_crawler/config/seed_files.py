"""Seed files as people save them: a list, or a table with a header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from occam_crawler.config.files import read_text
from occam_crawler.config.seeds import INVISIBLE, Seed, parse_seed
from occam_crawler.documents.delimiters import DELIMITERS, delimiter_of
from occam_crawler.errors import BadInput

_COMMENT = re.compile(r"(^|\s)#.*")
_ADDRESS_COLUMNS = ("url", "domain")
_TIERS = {1.0: 1, 2.0: 2, 3.0: 3}


def read_seed_file(path: Path) -> list[Seed]:
    text = read_text(path)
    if "\0" in text:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8")
    lines = io.StringIO(text, newline=None).readlines()
    try:
        seeds = list(
            _read_table(path, lines, *header)
            if (header := find_header(lines))
            else _read_list(path, lines)
        )
    except csv.Error as error:
        raise BadInput(f"{path}: not valid CSV ({error}); look for a stray quote") from error
    if not seeds:
        raise BadInput(f"{path}: holds no seeds")
    return seeds


def find_header(lines: Sequence[str]) -> tuple[int, str] | None:
    """Return the index of the header line and its delimiter."""
    found: tuple[int, str] | None = None
    for index, line in enumerate(lines[:100]):
        if line.lstrip().startswith("#") and not re.match(f"#[{DELIMITERS}]", line):
            continue
        fitting = [each for each in DELIMITERS if _names_an_address(line, each)]
        if fitting:
            # A title can be the one word "Domain", so a header right below it is the real one.
            found = index, delimiter_of(line, fitting) or ","
        elif found and line.strip(DELIMITERS + " \n"):
            break
    return found


def _names_an_address(line: str, delimiter: str) -> bool:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return any(_name(cell) in _ADDRESS_COLUMNS for cell in cells)


def _name(cell: str) -> str:
    return INVISIBLE.sub("", cell).strip().lower()


def _read_table(path: Path, lines: Sequence[str], start: int, delimiter: str) -> Iterator[Seed]:
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    header = [cell.strip() for cell in next(rows)]
    names = list(map(_name, header))
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise BadInput(f"{path}, line {start + 1}: the column {repeated!r} is given twice")
    for row in rows:
        place = f"{path}, line {start + rows.line_num}"
        cells = [cell.strip() for cell in row]
        if not any(cells) or list(map(_name, cells)) == names or _is_comment(cells, names):
            continue
        if len(header) == 1:
            cells = [_COMMENT.sub("", delimiter.join(row)).strip().rstrip(delimiter)]
        if any(cells[len(header) :]):
            raise BadInput(
                f"{place}: more cells than the header has; put quotes around a value that holds "
                f"{delimiter!r}"
            )
        yield _row_seed(dict(zip(header, cells + [""] * len(header), strict=False)), place)


def _is_comment(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Say whether a row is a comment, and not data that starts with a rank such as "#1"."""
    addresses = (cell for name, cell in zip(names, cells, strict=False) if name in _ADDRESS_COLUMNS)
    return cells[0].startswith("#") and not any(re.fullmatch(r"[^#\s]+\.\S+", a) for a in addresses)


def _row_seed(row: Mapping[str, str], place: str) -> Seed:
    named = {_name(column): value for column, value in row.items()}
    address = next((name for name in _ADDRESS_COLUMNS if named.get(name)), None)
    if address is None:
        raise BadInput(f"{place}: the row has no url or domain")
    try:
        tier = _tier(named.get("tier", ""))
    except (ValueError, KeyError):
        raise BadInput(f"{place}: tier must be 1, 2 or 3, not {named['tier']!r}") from None
    columns = {c: v for c, v in row.items() if _name(c) not in (address, "url", "tier", "")}
    return replace(parse_seed(named[address], place), tier=tier, columns=columns)


def _tier(cell: str) -> int | None:
    return _TIERS[float(cell.lower().removeprefix("tier").replace(",", "."))] if cell else None


def _read_list(path: Path, lines: Iterable[str]) -> Iterator[Seed]:
    for number, line in enumerate(lines, 1):
        entry = _COMMENT.sub("", line).strip().rstrip(",;\t ").strip('"')
        if not entry:
            continue
        place = f"{path}, line {number}"
        advice = "; give one seed to a line, or a header with a url or domain column"
        try:
            if re.search(r"[,;]\s*https?://", entry.partition("?")[0]) or (
                path.suffix.lower() == ".csv" and re.search(r"[,;]", entry) and '"' not in line
            ):
                raise BadInput(f"{place}: {entry[:100]!r} has several cells")
            yield parse_seed(entry, place)
        except BadInput as error:
            raise BadInput(f"{error}{advice}") from error
