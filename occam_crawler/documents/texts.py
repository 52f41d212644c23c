"""Plain text, JSON and CSV."""

import csv
import json
import re
from collections import Counter
from collections.abc import Sequence
from io import StringIO
from itertools import islice

from occam_crawler.documents.conversion import Converted, DocumentFile, NoText
from occam_crawler.documents.markup import as_code, as_paragraph, as_table, escaped
from occam_crawler.page.encoding import as_text
from occam_crawler.verdict.reasons import Reason

_NUMBER_MARK = "\ufdd0"
_MARKED_NUMBER = re.compile(f'"{_NUMBER_MARK}([^"]*)"')
_NUMERIC = re.compile(r"\W*\d[\d\W]*")
_SAMPLE_ROWS, _SAMPLE_CHARS = 60, 2**17


def from_text(source: DocumentFile) -> Converted:
    return Converted(decode(source))


def from_code(source: DocumentFile) -> Converted:
    return Converted(as_code(decode(source).rstrip("\n")))


def from_json(source: DocumentFile) -> Converted:
    """Write a value to a line, so that a diff shows which one changed. Numbers stay as written."""
    as_written = _NUMBER_MARK.__add__
    try:
        data = json.loads(decode(source), parse_float=as_written, parse_int=as_written)
        text = json.dumps(data, indent=2, ensure_ascii=False)
    except (ValueError, RecursionError) as error:
        raise NoText(Reason.BROKEN, str(error)) from error
    return Converted(as_code(_MARKED_NUMBER.sub(r"\1", text), "json"))


def from_csv(source: DocumentFile) -> Converted:
    text = decode(source).lstrip("\n")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    if named := re.match(r"(?i)sep=([,;\t|])\n", text):  # Excel's way to name it.
        text = text[named.end() :]
    try:
        shapes = {each: _usual_shape(text, each) for each in (named[1] if named else "\t;,|")}
        delimiter = max(shapes, key=shapes.__getitem__)
        rows = [row for row in csv.reader(StringIO(text), delimiter=delimiter) if any(row)]
    except csv.Error as error:
        raise NoText(Reason.BROKEN, str(error)) from error
    if not rows:
        return Converted("")
    start = header_row(rows, shapes[delimiter][1])
    titles = (" ".join(delimiter.join(row).rstrip(delimiter).split()) for row in rows[:start])
    table = as_table([list(map(escaped, row)) for row in rows[start:]])
    return Converted("\n\n".join((*(as_paragraph(escaped(each)) for each in titles), table)))


def header_row(rows: Sequence[Sequence[str]], width: int) -> int:
    """Return where a table starts, below any titles and notes. `width` is that of most rows."""
    for number, row in enumerate(rows[:_SAMPLE_ROWS]):
        if len(row) >= width and any(row[1:]):
            is_header = not any(map(_NUMERIC.fullmatch, row))
            has_only_titles = not any(any(above[1:]) for above in rows[:number])
            is_far_wider = all(2 * len(above) <= width for above in rows[:number])
            return number if is_header or has_only_titles or is_far_wider else 0
    return 0


def decode(source: DocumentFile) -> str:
    return as_text(source.body, source.charset).replace("\r\n", "\n").replace("\r", "\n")


def _usual_shape(text: str, delimiter: str) -> tuple[int, int]:
    """Return how many of the first rows a delimiter cuts alike, and into how many cells."""
    rows = islice(csv.reader(StringIO(text[:_SAMPLE_CHARS]), delimiter=delimiter), _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))
