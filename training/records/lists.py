"""Train the models of a product's page, of a list of products, and of a card's name.

The labels come from the pages themselves. On a page that is labelled as a list, cards with prices
are products, and those without are not. The same page with its prices cut out teaches lists that
show none. A card's name is the declared one, or a text that its picture or its link repeats.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean

from turbohtml import Element, Text

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.page.card_links import link_of
from occam_crawler.page.metadata import Metadata
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products import pages as product_pages
from occam_crawler.records.products.lists import card_names
from occam_crawler.records.products.lists import groups as product_lists
from occam_crawler.records.products.lists.card_names import CardText, Slots, words_of_link
from occam_crawler.records.products.lists.groups import CardGroups
from occam_crawler.records.products.offers import products_in
from occam_crawler.records.products.own_product import OwnProduct
from occam_crawler.records.products.pages import ProductPage, may_sell
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in
from training.records.choosers import Example, cross_validated, train
from training.records.made_up_lists import made_up_pages
from training.records.pages import RecordPage
from training.wcxb import fold_of

_MADE_UP, _MADE_UP_SITE = 1600, "made up"
_MADE_UP_SITES = 40
"""A site of many pages counts for less, so this keeps them from outweighing the real ones."""
_LISTS = ("product_list", "collection")
_AGREEMENTS = ("like its link", "covers its link", "like a label")
_SOLD_OUT_ONE_IN = 3

Words = tuple[str, ...]


@dataclass
class Lesson:
    """What one page teaches each model."""

    site: str
    id: str
    kind: str
    names: set[Words] = field(default_factory=set)
    """Those of its products that are known."""
    of_pages: list[Example] = field(default_factory=list)
    of_lists: list[Example] = field(default_factory=list)
    of_names: list[Example] = field(default_factory=list)

    def example(self, features: Features, is_right: bool) -> Example:
        return Example(self.site, self.id, features, is_right)


def rebuild(pages: Sequence[RecordPage]) -> None:
    train_on([*real_lessons(pages), *made_up_lessons()])


def train_on(lessons: Sequence[Lesson]) -> None:
    _train(product_pages.CHOOSER, [each for lesson in lessons for each in lesson.of_pages])
    _train(product_lists.CHOOSER, [each for lesson in lessons for each in lesson.of_lists])
    _train(card_names.CHOOSER, [each for lesson in lessons for each in lesson.of_names])


def _train(chooser: Chooser, examples: Sequence[Example]) -> None:
    pairs = zip(examples, cross_validated(examples), strict=True)
    counts = Counter(
        (each.is_right, chance >= 0.5)
        for each, chance in pairs
        if not each.site.startswith(_MADE_UP_SITE)
    )
    found, missed, wrong = counts[True, True], counts[True, False], counts[False, True]
    print(f"{chooser.name}: of {counts.total()} real, {found=}, {missed=}, {wrong=}")
    train(chooser, examples)


def real_lessons(pages: Iterable[RecordPage]) -> Iterator[Lesson]:
    for page in pages:
        saved = page.scraped() if page.kind else None
        if saved is None or not (page.kind == "job" or products_in(saved) or may_sell(saved)):
            continue
        lesson = Lesson(page.site, page.id, str(page.kind))
        items = page.expected.get("items", ())
        lesson.names = {_words(text_in(item.get("name"))) for item in items}
        if saved.declared.things or "og:type" in saved.declared.meta:
            _learn_page(lesson, saved)
            lesson.names |= {_words(text_in(each.data.get("name"))) for each in products_in(saved)}
            saved = page.without_declared_data().scraped() or saved
        tags, groups = _learn_page(lesson, saved)
        if page.kind == "product" and tags.own and fold_of(page.id, _SOLD_OUT_ONE_IN) == 0:
            _learn_page(lesson, _sold_out(saved))
        if page.kind in _LISTS and groups.priced:
            for length in (1, 2):
                _learn_page(lesson, cut_short(saved, length))
        _learn_cards(lesson, saved, tags, groups)
        yield lesson


def made_up_lessons() -> Iterator[Lesson]:
    for number, page in enumerate(made_up_pages(_MADE_UP)):
        scraped = _scraped(page.url, page.html)
        lesson = Lesson(
            f"{_MADE_UP_SITE} {number % _MADE_UP_SITES}", f"made up {number}", page.kind
        )
        lesson.names = set(map(_words, page.names))
        _learn_cards(lesson, scraped, *_learn_page(lesson, scraped))
        yield lesson


def _learn_page(lesson: Lesson, page: ScrapedPage) -> tuple[PriceTags, CardGroups]:
    tags = PriceTags(page)
    groups = CardGroups(page.visible, tags.all, tags.listed)
    product = ProductPage(page, OwnProduct(page, products_in(page), tags), tags, groups)
    if product.has_a_sign():
        lesson.of_pages.append(lesson.example(product.features(), lesson.kind == "product"))
    return tags, groups


def _sold_out(page: ScrapedPage) -> ScrapedPage:
    """Return a product's page without its own prices and buttons, and with "Out of stock"."""
    copy = _shown_again(page)
    body, heading = copy.visible.body, copy.visible.heading
    for tag in PriceTags(copy).own:
        if heading is None or tag.element not in (heading, *heading.ancestors):
            tag.element.extract()
    body.remove("button, input, a[class*=cart i]")
    if heading is not None:
        heading.insert_after(Element("p", children=[Text("Out of stock")]))
    return _shown_again(copy)


def cut_short(page: ScrapedPage, length: int) -> ScrapedPage:
    """Return a list's page with only its first few products."""
    copy = _shown_again(page)
    longest, *others = CardGroups(copy.visible, PriceTags(copy).all).priced or [[]]
    kept = set(longest[:length])
    around = {each for card in kept for each in card.ancestors}
    for card in chain(longest, *others):
        if card not in around and kept.isdisjoint((card, *card.ancestors)):
            card.extract()
    return _shown_again(copy)


def _shown_again(page: ScrapedPage) -> ScrapedPage:
    """Return a new page of what one shows, as its tree is now."""
    title = Element("title", children=[Text(page.metadata["headline"] or "")]).html
    return _scraped(page.url, title + page.visible.body.html, page.metadata)


def _scraped(url: str, html: str, metadata: Metadata | None = None) -> ScrapedPage:
    response = RawResponse(url, html.encode(), headers={"content-type": "text/html; charset=utf-8"})
    return ScrapedPage(Page(response), metadata or analyse(response, AnalysisOptions()).metadata)


def _learn_cards(lesson: Lesson, page: ScrapedPage, tags: PriceTags, groups: CardGroups) -> None:
    lists = [cards for cards in groups.all if _are_products(lesson, cards, groups)]
    for cards in lists[:2]:
        lesson.of_names += _name_examples(lesson, cards[: card_names.MOST_CARDS])
    others = _other_groups(lesson.kind, groups, lists)
    if lesson.kind != "product":
        lesson.of_lists += [lesson.example(groups.features(cards), True) for cards in lists]
        lesson.of_lists += [lesson.example(groups.features(cards), False) for cards in others]
        lesson.of_lists += _lone_examples(lesson, groups, lists[:1], others[:1])
    pictured = [cards for cards in lists if cards[0].select_one("img")]
    if pictured and not lesson.site.startswith(_MADE_UP_SITE):
        bare = CardGroups(_without_prices(page, tags.all, [*chain(*groups.all)]), [])
        lesson.of_lists += [lesson.example(bare.features(cards), True) for cards in pictured]
        lesson.of_lists += [lesson.example(bare.features(cards), False) for cards in others]


def _lone_examples(
    lesson: Lesson, groups: CardGroups, lists: list[list[Element]], others: list[list[Element]]
) -> Iterator[Example]:
    """Yield each group's first card as if it were the only one."""
    for cards in (*lists, *others):
        yield lesson.example(groups.features(cards[:1]), cards in lists)


def _are_products(lesson: Lesson, cards: list[Element], groups: CardGroups) -> bool:
    if lesson.kind not in ("product", *_LISTS):
        return False
    texts = Slots(cards[:4]).texts
    known = [
        sum(name in {_words(t.text) for t in own.values()} for name in lesson.names)
        for own in texts
    ]
    if fmean(count == 1 for count in known) > 0.5 and (cards in groups.priced or not groups.priced):
        return True
    is_one_each = fmean(len(groups.tags_in(card)) for card in cards) < 6
    has_pictures = fmean(card.select_one("img") is not None for card in cards) > 0.5
    return cards in groups.priced and is_one_each and has_pictures


def _other_groups(
    kind: str, groups: CardGroups, lists: Sequence[list[Element]]
) -> list[list[Element]]:
    """Return the groups that are known to be of no products."""
    if kind not in ("product", "listing", *_LISTS):
        return groups.all
    if kind != "listing" and not lists:
        return []
    links = {link_of(card) for card in chain(*lists)}
    unpriced = (cards for cards in groups.all if not any(map(groups.tags_in, cards)))
    others = [cards for cards in unpriced if link_of(cards[0]) not in links]
    if kind == "product":  # A script may have been going to add the prices of its related products.
        return [cards for cards in others if not cards[0].select_one("a img, [class*=price i]")]
    return others


def _without_prices(
    page: ScrapedPage, tags: Sequence[PriceTag], cards: Sequence[Element]
) -> VisiblePage:
    """Cut the prices out of a page's tree, which is of no other use afterwards."""
    body = page.visible.body
    kept = set(cards)
    for element in [*(tag.element for tag in tags), *body.select("[class*=price i]")]:
        if element not in kept and not element.select_one("a, img") and element.tag != "a":
            element.extract()
    return VisiblePage(body, page.metadata["headline"] or "")


def _name_examples(lesson: Lesson, cards: Sequence[Element]) -> Iterator[Example]:
    """Yield each slot, and again as if no picture or link repeated the name."""
    slots = Slots(cards)
    names = [
        _name_among(list(texts.values()), card, lesson.names)
        for card, texts in zip(cards, slots.texts, strict=True)
    ]
    if set(names) != lesson.names and len(set(names) - {None}) < max(2, len(cards) / 2):
        return
    for slot, features in slots.features().items():
        pairs = zip(slots.texts, names, strict=True)
        hits = [_words(texts[slot].text) == name for texts, name in pairs if name and slot in texts]
        if not hits:
            continue
        yield lesson.example(features, fmean(hits) >= 0.5)
        if next(texts[slot] for texts in slots.texts if slot in texts).is_shown:
            yield lesson.example(_without_agreement(features), fmean(hits) >= 0.5)


def _name_among(texts: Sequence[CardText], card: Element, known: set[Words]) -> Words | None:
    shown = [_words(each.text) for each in texts if each.is_shown]
    labels = [_words(each.text) for each in texts if not each.is_shown]
    declared = [words for words in (*shown, *labels) if words and words in known]
    of_link = {word for word in words_of_link(link_of(card) or "") if not word.isdecimal()}
    linked = [
        w for w in shown if len(of_link) > 1 and of_link == {x for x in w if not x.isdecimal()}
    ]
    repeated = [words for words in shown if len(words) > 1 and words in labels]
    return min(declared or repeated or linked, key=len, default=None)


def _without_agreement(features: Features) -> Features:
    numbers = dict(zip(card_names.CHOOSER.legend["numbers"], features.numbers, strict=True))
    numbers |= zip(_AGREEMENTS, (0, 0, -1), strict=True)
    return Features(list(numbers.values()), features.words)


def _words(text: str) -> Words:
    return tuple(split_words(text))
