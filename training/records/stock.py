"""Training the two stock models: what a text means, and whether it is true of the product."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from occam_crawler.page.styles import Styles
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records import models
from occam_crawler.records.products.offers import offers_of, products_in
from occam_crawler.records.products.stock.availability import (
    IN_STOCK,
    LIKELY,
    OUT_OF_STOCK,
    Stock,
    value_of,
)
from occam_crawler.records.products.stock.features import CHOOSER, features_of
from occam_crawler.records.products.stock.wording import A_LINE, LEGEND, MODEL
from occam_crawler.records.scraped_page import ScrapedPage
from training.labelled import LABELS, hash_of, read_labels
from training.records import stock_wording
from training.records.choosers import Example, cross_validated, train
from training.records.pages import RecordPage
from training.records.stock_pages import as_sold_out, made_up_pages, with_an_idle_notice
from training.saving import SEED, save_model

_MADE_UP_PAGES, _MADE_UP_SITES = 2400, 300
_MADE_UP = "made up"
_CHANGES = ((as_sold_out, OUT_OF_STOCK), (with_an_idle_notice, IN_STOCK))
"""Each real page that is in stock is also learnt from with one of these changes."""


def rebuild(pages: Sequence[RecordPage]) -> None:
    real = [(page, page.scraped()) for page in pages if page.kind == "product"]
    real = [(page, scraped) for page, scraped in real if scraped]
    texts = (text for _, scraped in real for text in scraped.visible.strings)
    short = {text for text in map(str.strip, texts) if len(text) < A_LINE}
    save_model(MODEL, stock_wording.fit(short), LEGEND, models)
    examples = [*_real_examples(real), *_made_up_examples()]
    train(CHOOSER, examples)
    _report(examples, cross_validated(examples))


def _real_examples(pages: Sequence[tuple[RecordPage, ScrapedPage]]) -> Iterator[Example]:
    labels = {row.sha256: row.label for row in read_labels(LABELS / "stock.tsv")}
    chance = random.Random(SEED)
    for page, scraped in pages:
        stock = Stock(scraped.visible, Styles(scraped.document))
        truth = labels.get(hash_of(page.path)) or _labelled(page) or _evident(scraped, stock)
        if truth:
            yield from _examples(page.site, page.id, scraped.visible, stock, truth)
        if truth == IN_STOCK:
            change, truth = chance.choice(_CHANGES)
            if changed := change(scraped.visible, chance):
                yield from _examples(
                    page.site, f"{_MADE_UP} {page.id}", changed, Stock(changed), truth
                )


def _labelled(page: RecordPage) -> str | None:
    label = page.expected.get("availability")
    return label[0] if isinstance(label, tuple) else label


def _evident(page: ScrapedPage, stock: Stock) -> str | None:
    """Return the declared stock if a sign confirms it, or `InStock` if every sign says so."""
    offers = (offer for thing in products_in(page) for offer in offers_of(page, thing))
    declared = {offer.stock for offer in offers if offer.stock}
    shown = set(filter(None, map(value_of, stock.signs)))
    if not declared:
        return IN_STOCK if shown == {IN_STOCK} else None
    agreed = declared & shown
    return agreed.pop() if len(agreed) == 1 else None


def _made_up_examples() -> Iterator[Example]:
    for number, (visible, truth) in enumerate(made_up_pages(_MADE_UP_PAGES)):
        site, name = f"{_MADE_UP} {number % _MADE_UP_SITES}", f"{_MADE_UP} {number}"
        yield from _examples(site, name, visible, Stock(visible), truth)


def _examples(
    site: str, name: str, visible: VisiblePage, stock: Stock, truth: str
) -> Iterator[Example]:
    for sign, features in zip(stock.signs, features_of(visible, stock.signs), strict=True):
        if value_of(sign):
            yield Example(site, name, features, value_of(sign) == truth)


def _report(examples: Sequence[Example], chances: Sequence[float]) -> None:
    """Print how the real pages' signs are judged. The wording's model has seen these pages."""
    counts: dict[tuple[str, bool], Counter[bool]] = defaultdict(Counter)
    for example, chance in zip(examples, chances, strict=True):
        if not example.page.startswith(_MADE_UP):
            says = OUT_OF_STOCK if example.features.numbers[0] else IN_STOCK
            counts[says, example.is_right][chance >= LIKELY] += 1
    print("Signs of stock on real pages, cross-validated by site:")
    for (says, is_true), own in sorted(counts.items()):
        print(
            f"  {says:11}{'true' if is_true else 'false':6}{own[True]:4} of {own.total()} believed"
        )
