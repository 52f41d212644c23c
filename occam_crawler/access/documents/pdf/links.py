"""A PDF's link annotations."""

import ctypes
from typing import NamedTuple

from pypdfium2 import PdfPage, raw

from occam_crawler.access.documents.markup import link_target

_MAX_LINKS, _MAX_URL = 1000, 4000
_FINE = 10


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
    while len(links) < _MAX_LINKS and raw.FPDFLink_Enumerate(page, place, link):
        target, box = ctypes.create_string_buffer(_MAX_URL), raw.FS_RECTF()
        if action := raw.FPDFLink_GetAction(link):
            raw.FPDFAction_GetURIPath(page.pdf, action, target, _MAX_URL)
        if (url := link_target(target.value)) and raw.FPDFLink_GetAnnotRect(link, box):
            corners = _shown(page, box.left, box.top), _shown(page, box.right, box.bottom)
            (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
            links.append(Link(url, left, top, right, bottom))
    return links


def _shown(page: PdfPage, x: float, y: float) -> tuple[float, float]:
    across, down = ctypes.c_int(), ctypes.c_int()
    width, height = (round(_FINE * size) for size in page.get_size())
    raw.FPDF_PageToDevice(page, 0, 0, width, height, 0, x, y, across, down)
    return across.value / _FINE, down.value / _FINE
