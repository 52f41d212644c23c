"""A file as it is handed to anydoc, with what a simple reading of it has found."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from occam_crawler.access.documents.completeness import Part


class Sheet(NamedTuple):
    """What anydoc leaves out of a sheet's cells."""

    dates: Sequence[str | None] = ()
    """For each cell that it writes as an ISO date or time: the text that the sheet shows."""
    links: Mapping[str, Sequence[str]] = {}
    """By a text, the link of each cell that has that text."""


class Prepared(NamedTuple):
    body: bytes
    parts: Sequence[Part]
    sheets: Sequence[Sheet] = ()
    """Those that are shown, and have a cell."""
    stand_ins: Mapping[int, str] = {}
    """For `str.translate`, where the file could not hold the right characters."""
