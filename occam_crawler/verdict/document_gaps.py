"""The markers that say what a document's Markdown lacks, and what to do about that."""

from collections.abc import Collection
from enum import StrEnum

INSTALL_OCR = "`apt-get install tesseract-ocr-eng` (on macOS, `brew install tesseract`)"
MISSING, NEEDS_OCR, READ_BY_OCR = "missing:", "needs_ocr:", "ocr:"
LEFT_OUT = "left_out:"


class Extra(StrEnum):
    """What a file can have beside its content. It is whole without these."""

    ATTACHMENTS = "attached files"
    COMMENTS = "comments"
    HEADERS = "headers and footers"
    HIDDEN_COLUMNS = "hidden columns"
    HIDDEN_ROWS = "hidden rows"
    HIDDEN_SHEETS = "hidden sheets"
    HIDDEN_TEXT = "hidden text"
    OBJECTS = "embedded objects"
    PAGE_PICTURES = "pictures of pages"
    RUNNING_HEADERS = "running headers"
    """A PDF's, which are a few words that every page repeats."""
    SHAPES = "charts and shapes"
    STRIKES = "strikethrough"
    """Some text is struck out, and the Markdown has it as if it were not."""


def named_after(prefix: str, markers: Collection[str]) -> str:
    return "; ".join(each.removeprefix(prefix) for each in markers if each.startswith(prefix))


def remedy_for_gaps(markers: Collection[str]) -> str | None:
    if not (missing := named_after(MISSING, markers)):
        return None
    if named_after(NEEDS_OCR, markers):
        cause = (
            f"A scan needs OCR: run {INSTALL_OCR}, and leave OCCAM_OCR on. `scrapy rebuild` then "
            "reads a crawl's scans with no request."
        )
    elif named_after(READ_BY_OCR, markers):
        cause = (
            "OCR could not read it in time: check OCCAM_OCR_LANGUAGES, or raise OCCAM_OCR_SECONDS."
        )
    else:
        cause = "Open the file in its own program."
    return f"It lacks the text of {missing}. {cause}"
