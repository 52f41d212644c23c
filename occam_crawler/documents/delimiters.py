"""Telling which character separates the cells of a CSV file, be it a document or seeds."""

import csv
from collections import Counter
from collections.abc import Iterable
from io import StringIO
from itertools import islice

DELIMITERS = "\t;,|"
"""Of two that fit equally well, the earlier is taken: "1,5;2,5" has decimal commas."""
SAMPLE_ROWS = 60

_SAMPLE_CHARS = 2**17


def delimiter_of(text: str, candidates: Iterable[str] = DELIMITERS) -> str | None:
    """Return the candidate that cuts most of the first rows alike, and then into the most cells.

    Return None if none of them cuts a row. Raise csv.Error.
    """
    shapes = {each: _usual_shape(text, each) for each in candidates}
    cutting = [each for each, (rows, _) in shapes.items() if rows]
    return max(cutting, key=shapes.__getitem__, default=None)


def usual_width(text: str, delimiter: str) -> int:
    """Return how many cells most of the first rows have. Raise csv.Error."""
    return _usual_shape(text, delimiter)[1]


def _usual_shape(text: str, delimiter: str) -> tuple[int, int]:
    """Return how many of the first rows a delimiter cuts alike, and into how many cells."""
    rows = islice(csv.reader(StringIO(text[:_SAMPLE_CHARS]), delimiter=delimiter), SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))
