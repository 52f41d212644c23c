"""A product's brand, where its page declares none."""

import re
from collections.abc import Iterator

from turbohtml import Element

from occam_crawler.page.texts import line_of, parent_of, short_text
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import fold, split_words
from occam_crawler.records.products.identifiers import SKU, near_the_heading
from occam_crawler.records.products.stock.signs import around
from occam_crawler.records.schema import Found
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in
from occam_crawler.records.visible_values import labelled
from occam_crawler.urls.parsing import host_of

_BRAND = re.compile(
    r"brand(?: name)?|marke|marque|marca|marchio|merk|merke|mærke|(?:varu)?märke|(?:tuote)?merkki"
    r"|marka|márka|značka|kaubamärk|μάρκα|бренд|торговая марка|марка|ブランド名?|品牌|브랜드"
    r"|thương hiệu|merek|แบรนด์|מותג|الماركة|العلامة التجارية"
)
_MAKER = re.compile(
    r"manufacturer|hersteller|fabricant|fabricante|produttore|fabrikant|producent|tillverkare"
    r"|valmistaja|tootja|výrobce|výrobca|gyártó|producător|üretici|κατασκευαστής|производитель"
    r"|виробник|メーカー|제조사"
)
_LABEL = re.compile(rf"(?i)(?:[^:：]*\s)?(?:{_BRAND.pattern}|{_MAKER.pattern})\s*[:：]\s*")
_INVITATION = re.compile(
    r"(?i)(?:more (?:from|by)|shop all|mehr von|alles von|plus de produits|meer van|más de) (.+)"
)
_TO_ITS_STORE = re.compile(
    r"(?i)visit the (.+) store|besuchen? (?:sie )?den (.+)-store|visiter la boutique (.+)"
    r"|visita (?:lo store di|la (?:tienda|store) de) (.+)"
)
_IN_A_TITLE = re.compile(r"[|:·•]|\s(?:[-–—]|by)\s")
_AN_ADDRESS = re.compile(r"https?:|/|\S+\.(?:php|aspx?|html?|jsp)\b")
_WORDS_FOR_IT = ("brand", "vendor", "manufacturer")
_FOLDERS = (*_WORDS_FOR_IT, "marke", "hersteller", "marque", "marca", "merk", "designer")
_A_COLOUR = ", ".join(f"[class*='{use}-brand']" for use in ("text", "bg", "border", "color"))
"""Style sheets call a site's own colour `brand`."""
_MARKED = ", ".join(
    (
        *(f"[class*={word} i]:not({_A_COLOUR})" for word in _WORDS_FOR_IT),
        *(
            f"a[href*='/{folder}' i]:not([href*='/market' i], [href*=merkz i])"
            for folder in _FOLDERS
        ),
    )
)
_IN_THE_MARKUP = (r"brand(?:[_-]?name)?", r"manufacturer(?:[_-]?name)?", "vendor")
_A_NAME, _MOST_WORDS = 60, 3
_MOST_MARKS = 300
_TO_A_LOGO = 3
"""In levels, with the heading as the first."""


def brand_in(text: str) -> str | None:
    """Take off a label such as "Brand: ", but nothing of "Magic: The Gathering"."""
    label = _LABEL.match(text) or re.match(r"(?:\| )?", text)
    name = text[label.end() if label else 0 :].strip(" \u200e\u200f")
    if invitation := _INVITATION.fullmatch(name) or _TO_ITS_STORE.fullmatch(name):
        name = invitation[invitation.lastindex or 0]
    return name if any(map(str.isalnum, name)) and not _AN_ADDRESS.match(name) else None


def brands_of(page: ScrapedPage, visible: VisiblePage) -> Iterator[Found]:
    """Yield what may be the brand, the best evidence first."""
    for name in ("product:brand", "og:brand"):
        yield Found(text_in(page.declared.meta.get(name)), f"Open Graph {name}")
    for label in (_BRAND, _MAKER):
        for text, where, _ in labelled(visible, label, lambda value: len(value) <= _A_NAME):
            yield Found(brand_in(text), where)
    yield from _marked_near_the_heading(visible)
    yield from _pictured_by_the_heading(visible)
    heading = _words(line_of(visible.heading)) if visible.heading else ""
    yield from _marked_and_in_the_heading(visible, heading)
    yield from _named_in_the_markup(page, visible, heading)


def _marked_near_the_heading(visible: VisiblePage) -> Iterator[Found]:
    """Yield the texts that are marked as a brand, or link to a brand's page."""
    for node in near_the_heading(visible):
        element, text = parent_of(node), " ".join(node.data.split())
        holder = element.closest(_MARKED)
        is_all = holder is not None and short_text(holder, _A_NAME) == text
        is_marked = is_all and len(text.split()) <= _MOST_WORDS and not _is_a_label(text)
        if (is_marked or _TO_ITS_STORE.fullmatch(text)) and not _is_in_a_menu(element):
            yield Found(brand_in(text), "shown as its brand, near the heading")


def _pictured_by_the_heading(visible: VisiblePage) -> Iterator[Found]:
    """Yield the name on the only brand's logo in the box around the heading."""
    box = around(visible.heading, _TO_A_LOGO)[-1] if visible.heading else Element("div")
    logos = box.select(f":is({_MARKED}):not(:has(h1)) img[alt]")
    own = (each for each in logos if not (visible.is_elsewhere(each) or _is_in_a_menu(each)))
    names = set(map(_name_on, own))
    for name in names if len(names) == 1 else ():
        if len(name.split()) <= _MOST_WORDS and not _is_a_label(name):
            yield Found(brand_in(name), "its brand's logo, near the heading")


def _name_on(logo: Element) -> str:
    return re.sub(r"(?i)\W*\blogo\b\W*", "", text_in(logo.attr("alt")))


def _is_a_label(text: str) -> bool:
    """Say whether it is a word for a brand or for brands, and so names none."""
    word = text.lower()
    is_for_brands = any(each.fullmatch(word.rstrip("sn")) for each in (_BRAND, _MAKER))
    return bool(is_for_brands or SKU.fullmatch(word) or _BRAND.match(word) or word.endswith(":"))


def _is_in_a_menu(element: Element) -> bool:
    return element.closest("header:not(main *), nav") is not None


def _marked_and_in_the_heading(visible: VisiblePage, heading: str) -> Iterator[Found]:
    """Yield the brands that the page links to or pictures, if the heading starts with them."""
    marked = "img[alt]:is([src*=brand i], [src*=manufacturer i], [src*=logo i])"
    for element in visible.body.select(f"{_MARKED}, {marked}")[:_MOST_MARKS]:
        picture = element if element.tag == "img" else element.select_one("img[alt]")
        name = short_text(element, _A_NAME) or (_name_on(picture) if picture else "")
        if _starts(heading, name) and len(name.split()) <= _MOST_WORDS:
            yield Found(brand_in(name), "marked as a brand, and at the start of the heading")


def _named_in_the_markup(page: ScrapedPage, visible: VisiblePage, heading: str) -> Iterator[Found]:
    """Yield the brands that scripts and attributes name, if the page shows them with the product.

    It shows one at the start of its heading or its title, or on a line near the heading. The only
    brand that is named may also be a part of the title, as in "Lamp | Acme", or of the host.
    """
    names = [n for n in page.named_values.named(*_IN_THE_MARKUP) if any(map(str.isalpha, n))]
    title = page.title
    parts = set(map(_words, _IN_A_TITLE.split(title)))
    own = {part.replace(" ", "") for part in (*parts, *host_of(page.url).split("."))}
    near = {_words(node.data) for node in near_the_heading(visible)} - {heading}
    is_sole = len(set(map(_words, names))) == 1
    leading = [name for name in names if _starts(heading, name)]
    longest = max(map(len, leading), default=0)
    beside = [name for name in names if _words(name) in near]
    titled = [
        n
        for n in names
        if _starts(_words(title), n) or (is_sole and _words(n).replace(" ", "") in own)
    ]
    for shown in ([n for n in leading if len(n) == longest], beside, titled):
        if len(set(map(_words, shown))) == 1 and not _is_a_label(shown[0]):
            name = max(shown, key=visible.text.__contains__)
            yield Found(brand_in(name), "named as the brand in the markup, and shown")


def _starts(words: str, name: str) -> bool:
    own = _words(name)
    return bool(own.strip()) and own != words and words.startswith(own)


def _words(text: str) -> str:
    """Return its words between spaces, so that one text is found in another only as whole words."""
    return f" {' '.join(split_words(fold(text[:400])))} "
