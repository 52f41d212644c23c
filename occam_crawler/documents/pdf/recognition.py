"""Reading a scanned page by OCR."""

import time
from collections.abc import Sequence
from contextlib import closing
from io import BytesIO
from math import atan, sqrt

from liteparse import ParseError
from liteparse.types import ParsedPage
from pypdfium2 import PdfDocument, PdfImage, PdfMatrix, PdfPage, raw

from occam_crawler.documents.ocr import Ocr
from occam_crawler.documents.pdf.layout import page_markdown
from occam_crawler.documents.pdf.lines import lay_out_scan, tilt_of
from occam_crawler.documents.pdf.links import Link
from occam_crawler.documents.pdf.parsing import parse
from occam_crawler.documents.pdf.scans import TALLEST_LINE

_A_FEW_WORDS = 20
"""In characters."""
_DPI, _MAX_PIXELS = 300, 20_000_000
_STEEP = 0.025
"""A slope of about one and a half degrees."""
_LEGIBLE = 0.7
"""The mean confidence of OCR. A page that is upside down or in another script gets about 0.55."""


class ScanReader:
    """Reads the scans of one document, until its time is up."""

    def __init__(self, body: bytes, ocr: Ocr) -> None:
        self._body = body
        self._ocr = ocr
        self._deadline = time.monotonic() + ocr.seconds

    @property
    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def read(
        self, untyped: PdfPage, page: ParsedPage, links: Sequence[Link], typed: str
    ) -> str | None:
        """Return a page's text, which a photograph has none of, or None if it could not be read.

        `untyped` is the page with its text hidden, and `typed` is that text's Markdown.
        """
        if not self.has_time:
            return None
        dpi = min(_DPI, 72 * sqrt(_MAX_PIXELS / (page.width * page.height)))
        if not typed or all(item.height <= TALLEST_LINE for item in page.text_items):
            return self._recognise(self._body, page.page_num, dpi, links)
        # liteparse drops what OCR finds within a typed text's box, and a watermark's is large.
        read = self._recognise(_as_picture(untyped, dpi), 1, dpi, ())
        return f"{typed}\n\n{read}" if read else read

    def _recognise(self, body: bytes, number: int, dpi: float, links: Sequence[Link]) -> str | None:
        least = 1
        for angle in (0, 90, 270, 180):
            if not self.has_time:
                break
            if not (read := self._parsed(body, number, dpi, angle)):
                return None
            letters, legible = _letters_seen(read)
            if letters >= least and legible >= _LEGIBLE * letters:
                read = self._straightened(read, body, dpi, angle)
                return page_markdown(read, lay_out_scan(read), links)
            if not angle and letters < _A_FEW_WORDS:
                return ""
            least = max(least, letters)
        return None

    def _straightened(self, read: ParsedPage, body: bytes, dpi: float, angle: int) -> ParsedPage:
        """Read a page again, turned straight, if it is so tilted that words may be lost."""
        slope = tilt_of(read)
        if abs(slope) < _STEEP or not self.has_time:
            return read
        again = self._parsed(_turned(body, read.page_num, atan(slope)), 1, dpi, angle)
        return again if again and _letters_seen(again)[1] > _letters_seen(read)[1] else read

    def _parsed(self, body: bytes, number: int, dpi: float, angle: int) -> ParsedPage | None:
        try:
            (read,) = parse(
                body,
                str(number),
                ocr_enabled=True,
                ocr_language="+".join(self._ocr.languages),
                tessdata_path=str(self._ocr.folder),
                dpi=dpi,
                page_orientation_corrections=[(number, angle)],
            )
        except (ParseError, ValueError):
            return None
        return read


def _turned(body: bytes, number: int, radians: float) -> bytes:
    """Return a PDF with one page of another, turned to the left about its middle."""
    with closing(PdfDocument(body)) as old, closing(PdfDocument.new()) as pdf:
        pdf.import_pages(old, [number - 1])
        left, bottom, right, top = pdf[0].get_bbox()
        x, y = (left + right) / 2, (bottom + top) / 2
        turn = PdfMatrix().translate(-x, -y).rotate(radians, ccw=True, rad=True).translate(x, y)
        raw.FPDFPage_TransFormWithClip(pdf[0], turn.to_raw(), None)
        pdf.save(file := BytesIO())
    return file.getvalue()


def _letters_seen(page: ParsedPage) -> tuple[int, float]:
    """Count the letters that OCR found: all of them, and each by its confidence."""
    seen = [(len(i.text), i.confidence) for i in page.text_items if i.confidence is not None]
    return sum(size for size, _ in seen), sum(size * sure for size, sure in seen)


def _as_picture(page: PdfPage, dpi: float) -> bytes:
    """Return a PDF with only a picture of a page."""
    with closing(PdfDocument.new()) as pdf:
        picture = PdfImage.new(pdf)
        picture.set_bitmap(page.render(dpi / 72, grayscale=True, draw_annots=False))
        picture.set_matrix(PdfMatrix().scale(*page.get_size()))
        new = pdf.new_page(*page.get_size())
        new.insert_obj(picture)
        new.gen_content()
        pdf.save(file := BytesIO())
    return file.getvalue()
