"""Train the model that chooses a product's name, on pages without their declared data.

Most real pages are easy, as their heading is the name. So each is also learnt from with one of its
clues taken away, and made-up pages add the rarer layouts.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.products.names import LIKELY, NAME, Names
from occam_crawler.records.products.offers import products_in
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in
from training.records.made_up_names import named_pages
from training.records.pages import RecordPage
from training.records.rivals import Choice, Trainer
from training.records.scores import is_right

_NAME = Trainer(
    NAME,
    more="is_heading times_shown is_in_trail is_above_price is_headline starts_title "
    "share_in_title share_in_path pictures times_in_attributes times_quoted agreement "
    "share_of_title share_in_heading",
    less="heading_level is_only_in_links leads_home is_elsewhere texts_to_price share_of_site "
    "has_price defies_heading is_brand agreement_behind_best",
)
_TOP_HEADING = re.compile(rb"(?i)(</?)h1\b")
_TITLE = re.compile(rb"(?is)<title\b.*?</title>")


def rebuild(pages: Sequence[RecordPage]) -> None:
    real = [choice for page in pages if page.kind == "product" for choice in _real_choices(page)]
    _NAME.rebuild([*real, *_made_up_choices()], LIKELY)


def _real_choices(page: RecordPage) -> Iterator[Choice]:
    bare = page.without_declared_data()
    scraped = bare.scraped()
    expected = scraped and (page.expected.get("name") or _declared_and_shown(page, scraped))
    if not (scraped and expected):
        return
    choice = _choice(page.site, page.id, scraped, expected)
    if choice.right or "name" in page.expected:
        yield choice
    for body in _with_a_clue_less(bare.body(), page.site):
        choice = _choice(page.site, page.id, _scraped(page.url, body), expected)
        if choice.right:
            yield choice._replace(is_scored=False)


def _declared_and_shown(page: RecordPage, bare: ScrapedPage) -> tuple[str, ...]:
    """A declared name that the page does not show is often written for search engines."""
    names = (
        text_in(each.data.get("name")) for each in products_in(_scraped(page.url, page.body()))
    )
    shown = bare.visible.text.casefold()
    return tuple(name for name in names if name and name.casefold() in shown)


def _with_a_clue_less(body: bytes, site: str) -> Iterator[bytes]:
    """Yield a page without top headings, and with a title that only names its site."""
    yield _TOP_HEADING.sub(rb"\1div", body)
    yield _TITLE.sub(f"<title>{site.title()}</title>".encode(), body, count=1)


def _made_up_choices() -> Iterator[Choice]:
    for each in named_pages():
        choice = _choice(each.site, each.url, _scraped(each.url, each.html.encode()), each.names)
        yield choice._replace(is_scored=False)


def _choice(site: str, name: str, page: ScrapedPage, expected: Any) -> Choice:
    candidates = Names(page, PriceTags(page)).candidates()
    values = [text.casefold() for text in candidates]
    right = {value for value in values if is_right("name", value, expected)}
    return Choice(site, name, list(candidates.values()), values, right)


def _scraped(url: str, body: bytes) -> ScrapedPage:
    return ScrapedPage(Page(RawResponse(url, body, headers={"content-type": "text/html"})))
