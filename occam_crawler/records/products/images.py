"""A product's pictures: those that are declared, or else those of its gallery."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from turbohtml import Element

from occam_crawler.page.declared import listed
from occam_crawler.page.texts import names_of
from occam_crawler.records.schema import FieldType, Found, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

_GALLERIES = (
    "[class*=gallery i], [id*=gallery i], [class*=product-image i], [class*=product__media i], "
    "[class*=product-media i], [class*=product-photo i], [class*=productimage i]"
)
_FULL_SIZE = (
    "data-zoom-image",
    "data-large_image",
    "data-zoom",
    "data-src",
    "data-original",
    "src",
)
_A_PICTURE = re.compile(r"(?i)\.(jpe?g|png|webp|avif|gif)(\?|$)")
_NO_PHOTO = re.compile(r"(?i)\.svg\b|\b(icon|logo|badge|spinner|loader|placeholder|blank|spacer)")
_FOR_OTHERS = re.compile(r"(?i)related|recommend|upsell|cross-?sell|similar|review|instagram")


def declared_images(page: ScrapedPage, value: Any) -> list[str]:
    pictures = map(page.declared.resolved, listed(value))
    return _urls(page, map(_address_of, pictures))


def images(page: ScrapedPage, declared: Found | None, main: Found | None) -> Found | None:
    """Return the first source that has several pictures, since many declare only the main one."""
    if declared and len(declared.value) > 1:
        return declared
    tagged = Found(_urls(page, page.declared.every_meta.get("og:image", ())), "Open Graph og:image")
    shown = Found(next(_galleries(page), []), "shown in its gallery")
    several = (each for each in (tagged, shown) if len(each.value) > 1)
    return first([*several, Found([main.value], main.evidence) if main else shown])


def _address_of(picture: Any) -> str:
    if isinstance(picture, dict):
        return text_in([picture.get(key) for key in ("contentUrl", "url", "src")])
    return text_in(picture)


def _galleries(page: ScrapedPage) -> Iterator[list[str]]:
    """Yield the pictures of each gallery that has some. One that holds the heading is a layout."""
    for gallery in page.visible.body.select(_GALLERIES)[:10]:
        around = (each for each in (gallery, *gallery.ancestors) if isinstance(each, Element))
        parts = [each for each in around if not page.visible.cards.holds_the_page(each)]
        if gallery not in parts or gallery.closest("nav, footer"):
            continue
        is_own = not any(_FOR_OTHERS.search(names_of(each)) for each in parts)
        if is_own and (urls := _urls(page, map(_full_size_of, gallery.select("img")))):
            yield urls


def _full_size_of(picture: Element) -> str:
    """Return its largest file's address, or nothing if it is an icon or leads to another page."""
    link = picture.closest("a[href]")
    target = (link.attr("href") or "") if link else ""
    if _A_PICTURE.search(target):
        return target
    if target and not target.startswith(("#", "javascript:")):
        return ""
    addresses = filter(None, map(picture.attr, _FULL_SIZE))
    address = next((each for each in addresses if not each.startswith("data:")), "")
    return "" if _NO_PHOTO.search(address.rpartition("/")[2]) else address


def _urls(page: ScrapedPage, addresses: Iterable[str]) -> list[str]:
    """Return each picture once. A query after a file's name only sets its size or version."""
    by_file: dict[str, str] = {}
    for url in filter(None, (page.values.typed(each, FieldType.URL) for each in addresses)):
        file = url.partition("?")[0]
        by_file.setdefault(file if _A_PICTURE.search(file) else url, url)
    return list(by_file.values())
