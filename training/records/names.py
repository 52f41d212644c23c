"""Train the model that chooses a product's name, on pages without their declared data."""

from collections.abc import Iterator, Sequence
from typing import Any

from occam_crawler.records.offers import products_in
from occam_crawler.records.price_tags import PriceTags
from occam_crawler.records.product_names import LIKELY, NAME, Names
from occam_crawler.records.values import text_in
from training.records.pages import RecordPage
from training.records.rivals import Choice, Trainer
from training.records.scores import is_right

_NAME = Trainer(
    NAME,
    more="is_heading times_shown is_headline starts_title share_in_title share_in_path pictures "
    "times_quoted",
    less="heading_level is_only_in_links share_of_site has_price texts_to_price",
)


def rebuild(pages: Sequence[RecordPage]) -> None:
    _NAME.rebuild(list(_choices(pages)), LIKELY)


def _choices(pages: Sequence[RecordPage]) -> Iterator[Choice]:
    """A page without a label counts if its declared name is among its candidates."""
    for page in pages:
        scraped = page.without_declared_data().scraped() if page.kind == "product" else None
        if scraped is None:
            continue
        candidates = Names(scraped, PriceTags(scraped)).candidates()
        values = [name.casefold() for name in candidates]
        expected = page.expected.get("name") or _declared_names(page)
        right = {value for value in values if is_right("name", value, expected)}
        if right or "name" in page.expected:
            yield Choice(page.site, page.id, list(candidates.values()), values, right)


def _declared_names(page: RecordPage) -> Any:
    scraped = page.scraped()
    return tuple(text_in(each.data.get("name")) for each in products_in(scraped)) if scraped else ()
