"""Train the models that choose a product's price and its old price.

They learn from pages without their declared data. A page's price is its label, or else a declared
price that the page also shows. Lists and articles teach what is no product's price.
"""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from occam_crawler.records.choosing import Features
from occam_crawler.records.products import own_product
from occam_crawler.records.products.offers import offers_of, products_in, tagged_offers
from occam_crawler.records.products.prices import old as old_prices
from occam_crawler.records.products.prices import unshown as unshown_prices
from occam_crawler.records.products.prices.tags import PRICE, PriceTags
from occam_crawler.records.scraped_page import ScrapedPage
from training.labelled import LABELS, hash_of
from training.records.made_up_shops import made_up_pages
from training.records.pages import RecordPage
from training.records.rivals import Choice, Trainer

_LABELS = LABELS / "records" / "prices.tsv"
"""They are model-labelled, and name pages of the sets by their URL and hash.

`?` is unknown, and `none` says that the page has no such price.
"""
_HAS_PRICE_TAG = re.compile(rb'class="[^"]*[pP]rice')
_DECLARES_A_PRODUCT = re.compile(rb'["/]Product"')
_OF_NO_PRODUCT = ("product_list", "collection", "listing", "article")
_WEIGHTS = {"product": 1, "made up": 0.6, "other": 0.25}
"""By a page's kind. Another model rules out most lists and articles before these are asked."""

_PRICE = Trainer(
    PRICE,
    more="is_named has_currency has_cents is_in_title is_stressed is_beside_old share_of_stated "
    "repeats has_heading is_first is_labelled",
    less="levels_up levels_down headings_between pictures_between rank_below_heading amounts alike "
    "rank_by_distance is_called_old is_other before after is_in_link is_in_choice "
    "is_in_margin is_in_row levels_to_button listed is_undercut is_in_teaser rivals_nearby",
)
_OLD_PRICE = Trainer(
    old_prices.OLD_PRICE,
    more="is_struck is_called_old is_same_currency is_saving_shown",
    less="levels_up levels_down is_other is_named_alike is_in_choice has_own_price amounts_between",
)
_STATED_PRICE = Trainer(
    unshown_prices.STATED_PRICE,
    more="mentions share keys is_in_cents_too beside_name",
    less="rank amounts name_elsewhere",
)

Amounts = frozenset[Decimal]


class PricedPage(NamedTuple):
    site: str
    id: str
    kind: str
    """`product`, `other` or `made up`."""
    page: ScrapedPage
    prices: Amounts
    """Any of them is right. It is empty if the page has no price of its own."""
    old_prices: Amounts | None
    """None if it is unknown."""


def rebuild(pages: Sequence[RecordPage]) -> None:
    shown, old, stated = [], [], []
    for page in (*_real_pages(pages), *_made_up_pages()):
        shown += _shown_choices(page)
        old += _old_choices(page)
        stated += _stated_choices(page)
    _PRICE.rebuild(shown, own_product.LIKELY)
    _OLD_PRICE.rebuild(old, old_prices.LIKELY)
    _STATED_PRICE.rebuild(stated, unshown_prices.SURE)


def _real_pages(pages: Sequence[RecordPage]) -> Iterator[PricedPage]:
    with _LABELS.open(encoding="utf-8", newline="") as rows:
        labels = {row["sha256"]: row for row in csv.DictReader(rows, delimiter="\t")}
    for page in pages:
        if page.kind == "product":
            yield from _product_page(page, labels.get(hash_of(page.path), {}))
        elif page.kind is None and _DECLARES_A_PRODUCT.search(page.body()):
            yield from _product_page(page, {})
        elif page.kind in _OF_NO_PRODUCT:
            yield from _other_page(page)


def _other_page(page: RecordPage) -> Iterator[PricedPage]:
    """Yield a list or an article, if it names an element as a price."""
    scraped = page.without_declared_data().scraped() if _HAS_PRICE_TAG.search(page.body()) else None
    if scraped:
        yield PricedPage(page.site, page.id, "other", scraped, frozenset(), None)


def _product_page(page: RecordPage, label: dict[str, str]) -> Iterator[PricedPage]:
    scraped = page.without_declared_data().scraped()
    known = dict(page.expected) | {name: text for name, text in label.items() if text != "?"}
    if page.source == "products":  # Its annotators left out only what a page does not have.
        known.setdefault("price", "none")
    prices = _amounts(known["price"]) if "price" in known else _confirmed_price(page)
    if scraped and prices is not None:
        old = _amounts(known["regularPrice"]) if "regularPrice" in known else None
        yield PricedPage(page.site, page.id, "product", scraped, prices, old)


def _amounts(label: Any) -> Amounts:
    texts = label if isinstance(label, tuple) else (label,)
    return frozenset(Decimal(text) for text in texts if text != "none")


def _confirmed_price(page: RecordPage) -> Amounts | None:
    """Return the one declared price that a page also shows."""
    scraped = page.scraped()
    if scraped is None:
        return None
    offers = [offer for thing in products_in(scraped) for offer in offers_of(scraped, thing)]
    declared = {offer.amount for offer in (*offers, *tagged_offers(scraped))}
    shown = frozenset(e.amount for e in PriceTags(scraped).own if e.is_current) & declared
    return shown if len(shown) == 1 else None


def _made_up_pages() -> Iterator[PricedPage]:
    for site, name, page, *amounts in made_up_pages():
        price, old = (frozenset(filter(None, [amount])) for amount in amounts)
        yield PricedPage(site, name, "made up", page, price, old)


def _views(page: PricedPage) -> Iterator[tuple[PriceTags, bool]]:
    """Yield a page's tags, each time with whether they are a real product page's as it is.

    They come again as if a style sheet that we do not read did the striking, and as if a program
    had made up the names of the classes.
    """
    tags = PriceTags(page.page)
    own = tags.own
    yield tags, page.kind == "product"
    if page.kind != "product":
        return
    if any(tag.is_struck for tag in own):
        tags.own = [replace(tag, is_struck=False) for tag in own]
        yield tags, False
    tags.own = [replace(tag, names="") for tag in own]
    yield tags, False


def _choice(
    page: PricedPage, candidates: Mapping[Any, Features], right: Amounts, is_scored: bool
) -> Choice:
    amounts = [each.amount for each in candidates]
    features = list(candidates.values())
    return Choice(page.site, page.id, features, amounts, right, is_scored, _WEIGHTS[page.kind])


def _shown_choices(page: PricedPage) -> Iterator[Choice]:
    for tags, is_scored in _views(page):
        yield _choice(page, tags.candidates(), page.prices, is_scored)


def _old_choices(page: PricedPage) -> Iterator[Choice]:
    if page.old_prices is None:
        return
    for tags, is_scored in _views(page):
        for price in [tag for tag in tags.own if tag.amount in page.prices][:2]:
            candidates = old_prices.old_candidates(price, tags.own, page.page.visible.strings)
            yield _choice(page, candidates, page.old_prices, is_scored)


def _stated_choices(page: PricedPage) -> Iterator[Choice]:
    if page.kind == "product":
        name = page.page.metadata["headline"] or ""
        candidates = unshown_prices.stated_candidates(PriceTags(page.page).stated, name)
        yield _choice(page, candidates, page.prices, True)
