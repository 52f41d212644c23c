"""The markers that say what a document's Markdown lacks, and what to do about that."""

from collections.abc import Collection

from occam_crawler.access.documents.ocr import INSTALL

MISSING, NEEDS_OCR, READ_BY_OCR = "missing:", "needs_ocr:", "ocr:"
LEFT_OUT = "left_out:"


def named_after(prefix: str, markers: Collection[str]) -> str:
    return "; ".join(each.removeprefix(prefix) for each in markers if each.startswith(prefix))


def remedy_for_gaps(markers: Collection[str]) -> str | None:
    if not (missing := named_after(MISSING, markers)):
        return None
    if named_after(NEEDS_OCR, markers):
        cause = (
            f"A scan needs OCR: run {INSTALL}, and leave OCCAM_OCR on. `scrapy rebuild` then reads "
            "a crawl's scans with no request."
        )
    elif named_after(READ_BY_OCR, markers):
        cause = (
            "OCR could not read it in time: check OCCAM_OCR_LANGUAGES, or raise OCCAM_OCR_SECONDS."
        )
    else:
        cause = "Open the file in its own program."
    return f"It lacks the text of {missing}. {cause}"
