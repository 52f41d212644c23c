"""Plain text, JSON and CSV."""

import csv
import json
import re
from collections.abc import Sequence
from io import StringIO

from occam_crawler.documents.conversion import Converted, DocumentFile, NoText
from occam_crawler.documents.delimiters import DELIMITERS, SAMPLE_ROWS, delimiter_of, usual_width
from occam_crawler.documents.markup import as_code, as_paragraph, as_table, escaped
from occam_crawler.page.encoding import as_text
from occam_crawler.verdict.reasons import Reason

_NUMBER_MARK = "\ufdd0"
_MARKED_NUMBER = re.compile(f'"{_NUMBER_MARK}([^"]*)"')
_NUMERIC = re.compile(r"\W*\d[\d\W]*")
_NAMED_DELIMITER = re.compile(rf"(?i)sep=([{DELIMITERS}])\n")
"""Excel's way to name it, on the first line."""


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
    named = _NAMED_DELIMITER.match(text)
    if named:
        text = text[named.end() :]
    try:
        delimiter = named[1] if named else delimiter_of(text) or "\t"
        width = usual_width(text, delimiter)
        rows = [row for row in csv.reader(StringIO(text), delimiter=delimiter) if any(row)]
    except csv.Error as error:
        raise NoText(Reason.BROKEN, str(error)) from error
    if not rows:
        return Converted("")
    start = header_row(rows, width)
    titles = (" ".join(delimiter.join(row).rstrip(delimiter).split()) for row in rows[:start])
    table = as_table([list(map(escaped, row)) for row in rows[start:]])
    return Converted("\n\n".join((*(as_paragraph(escaped(each)) for each in titles), table)))


def header_row(rows: Sequence[Sequence[str]], width: int) -> int:
    """Return where a table starts, below any titles and notes. `width` is that of most rows."""
    for number, row in enumerate(rows[:SAMPLE_ROWS]):
        if len(row) >= width and any(row[1:]):
            is_header = not any(map(_NUMERIC.fullmatch, row))
            has_only_titles = not any(any(above[1:]) for above in rows[:number])
            is_far_wider = all(2 * len(above) <= width for above in rows[:number])
            return number if is_header or has_only_titles or is_far_wider else 0
    return 0


def decode(source: DocumentFile) -> str:
    return as_text(source.body, source.charset).replace("\r\n", "\n").replace("\r", "\n")
