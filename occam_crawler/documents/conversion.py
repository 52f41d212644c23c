"""What a converter is given, and what it gives or raises."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from occam_crawler.documents.ocr import Ocr
from occam_crawler.verdict.document_gaps import Extra
from occam_crawler.verdict.reasons import Reason

PAGE_BREAK = "\n\n---\n\n"
"""Stands between the pages of a PDF, whose Markdown has no other rule."""


class DocumentFile(NamedTuple):
    body: bytes
    charset: str | None = None
    url: str = ""
    ocr: Ocr | None = None


class Converted(NamedTuple):
    markdown: str
    facts: Mapping[str, str | None] = {}
    """Its title and its metadata, as far as the file gives them."""
    missing: Sequence[str] = ()
    """The parts that the Markdown lacks, as in "page 3" or "sheet Prices"."""
    scans: Sequence[int] = ()
    """The pages that may show more than their text layer has, whether or not OCR has read them."""
    page_count: int | None = None
    left_out: Collection[Extra] = ()


class NoText(Exception):
    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(detail)
        self.reason = reason


def pages_named(numbers: Sequence[int]) -> str:
    """Name some pages, as in "pages 2-4, 9"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    spans = (f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"page{'s' * (len(numbers) > 1)} {', '.join(spans)}"
