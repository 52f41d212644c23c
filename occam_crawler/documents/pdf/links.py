"""A PDF's link annotations."""

import ctypes
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from occam_crawler.documents.markup import link_target
from occam_crawler.documents.pdf.geometry import shown_at


class Link(NamedTuple):
    """Its place is in points from the top left of the page as shown, like liteparse's."""

    url: str
    left: float
    top: float
    right: float
    bottom: float


def links_on(page: PdfPage) -> list[Link]:
    links: list[Link] = []
    place, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, place, link):
        url, box = _url_of(page, link), raw.FS_RECTF()
        if url and raw.FPDFLink_GetAnnotRect(link, box):
            corners = shown_at(page, box.left, box.top), shown_at(page, box.right, box.bottom)
            (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
            links.append(Link(url, left, top, right, bottom))
    return links


def _url_of(page: PdfPage, link: object) -> str | None:
    action = raw.FPDFLink_GetAction(link)
    size = raw.FPDFAction_GetURIPath(page.pdf, action, None, 0) if action else 0
    if not size:
        return None
    target = ctypes.create_string_buffer(size)
    raw.FPDFAction_GetURIPath(page.pdf, action, target, size)
    return link_target(target.value)
