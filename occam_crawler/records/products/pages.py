"""Whether a page is about one product, and is no list or article that names some."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import log1p
from urllib.parse import urlsplit

from turbohtml import Element, Text

from occam_crawler.page.declared import Thing
from occam_crawler.page.element_names import name_words, words_of_element
from occam_crawler.page.price_wording import is_called_the_price
from occam_crawler.page.prices import PRICE_NAME, has_price
from occam_crawler.page.shown_prices import PriceTag, unmarked_prices
from occam_crawler.page.texts import parent_of, texts_in
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import split_words
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products import identifiers
from occam_crawler.records.products.lists.card_prices import is_a_price_tag
from occam_crawler.records.products.lists.groups import CardGroups, signed_log
from occam_crawler.records.products.lists.lone_cards import lone_card
from occam_crawler.records.products.offers import offers_of, tagged_offers
from occam_crawler.records.products.own_product import SURE, OwnProduct
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.products.stock.availability import OUT_OF_STOCK, Stock
from occam_crawler.records.products.stock.signs import statements_in
from occam_crawler.records.schema import first
from occam_crawler.records.scraped_page import ScrapedPage

_PROSE_TYPES = ("article", "forum", "documentation")
_PICTURE_OF_A_PRODUCT = "[class*=product i] img, a:is([href*='/product'], [href*='/p/']) img"
_A_SHORT_PAGE = 4000
"""In characters. A longer article is only read for products if it has prices."""
_STORIES = ("Article", "BlogPosting", "ReviewNewsArticle", "TechArticle", "DiscussionForumPosting")
_MUCH_PROSE = 3000
"""In characters. The shops' pages that were taken for articles had up to 2,000."""
_DETAILS = ("offers", "Offers", "sku", "hasVariant")
_QUANTITY = "input:is([name*=qty i], [name*=quantity i], [type=number]), [class*=quantity i]"
_FILTERS = "[class*=filter i], [id*=filter i], [class*=facet i], [class*=refine i]"
_PARTS = {
    "sorting": "[class*=sort i], select:is([name*=sort i], [name*=order i], [id*=sort i])",
    "paging": "[class*=pagin i], [class*=pager i], a[rel~=next], a[href*='page=2']",
    "description": "[id*=descri i], [role=tabpanel], [class*=gallery i], [class*=zoom i]",
}
_POSSIBLE, _FAIRLY_LIKELY, _LIKELY = 0.15, 0.33, 0.5
"""They were set by cross-validation."""
_NEAR, _FAR = 40, 5000
"""In texts from the heading: the extent of a product's own box, and where nothing is."""
_FIRST_CARD = 120
"""In texts from the heading. A category's filters may come before it."""
_A_PLAIN_CARD = 10
"""In texts. A product's own box has more, with its options and its delivery."""
_A_LABEL = 30

CHOOSER = Chooser(
    "product_pages",
    (
        *("declared", "declared range", "tagged product", "tagged offer", "tagged article"),
        *("button", "stock", "sold out", "sku", "quantity", "like buttons"),
        *(
            "own prices",
            "near amounts",
            "titled boxes",
            "to the price",
            "price's words",
            "price is named",
        ),
        *("price is in a card", "price has twins", "price is an old one's", "other amounts"),
        *("priced cards", "to the priced list", "list before price", "to any list", "its cards"),
        "titled as others",
        *("has a heading", "heading's words", "prose", "texts", "path's steps", "path's digits"),
        *("listed share", *_PARTS),
    ),
)


def may_sell(page: ScrapedPage) -> bool:
    """Say whether a page may be a shop's. An article that only names a sum of money is not."""
    kind, visible = page.metadata["page_type"], page.visible
    if kind == "product" or "product" in page.declared.meta.get("og:type", ""):
        return True
    if _is_news(page):
        return False
    if visible.body.select_one("[class*=price i], [id*=price i]"):
        return True
    text = " ".join(visible.body.text.split())
    is_long_prose = kind in _PROSE_TYPES and len(text) > _A_SHORT_PAGE
    if not is_long_prose and visible.body.select_one(_PICTURE_OF_A_PRODUCT):
        return True
    if is_long_prose and page.declared.of_type(*_STORIES):
        return False
    if not has_price(text):
        return not is_long_prose and _has_a_label_of_a_product(page)
    if kind not in _PROSE_TYPES or _has_several_price_tags(visible):
        return True
    return Stock(visible).is_shown or first(identifiers.shown_skus(visible)) is not None


def is_a_story(page: ScrapedPage, groups: CardGroups) -> bool:
    """Say whether a page is there to be read, so that the products in it are only mentioned.

    A category with a long text for search engines has no date and no author.
    """
    metadata, declared = page.metadata, page.declared
    if metadata["page_type"] not in _PROSE_TYPES:
        return False
    if _is_news(page):
        return True
    is_signed = metadata["published"] or metadata["author"] or declared.of_type(*_STORIES)
    return bool(is_signed) and groups.prose > _MUCH_PROSE


def _is_news(page: ScrapedPage) -> bool:
    is_prose = page.metadata["page_type"] in _PROSE_TYPES
    return is_prose and bool(page.declared.of_type("NewsArticle"))


def _has_a_label_of_a_product(page: ScrapedPage) -> bool:
    """Say whether a page calls a bare number its price, or says what its stock is."""
    if any(tag.is_named for tag in unmarked_prices(page.visible, page.values, ())):
        return True
    return Stock(page.visible).said is not None


def _has_several_price_tags(visible: VisiblePage) -> bool:
    texts = (node.data.strip() for node in visible.numeric)
    return sum(len(text) < _A_LABEL and has_price(text) for text in texts) > 1


def _says_sold_out(stock: Stock) -> bool:
    return stock.said is not None and stock.said.value == OUT_OF_STOCK


class ProductPage:
    def __init__(
        self, page: ScrapedPage, own: OwnProduct, tags: PriceTags, groups: CardGroups
    ) -> None:
        self._page, self._own, self._tags, self._groups = page, own, tags, groups
        self._visible = page.visible

    @cached_property
    def _prices(self) -> list[PriceTag]:
        """The page's own amounts that have a currency, or are named or labelled as prices."""
        marked = set(self._tags.all)
        prices = (tag for tag in self._tags.own if tag in marked or tag.is_named)
        return [tag for tag in prices if not self._is_a_filter(tag)]

    def _is_a_filter(self, tag: PriceTag) -> bool:
        box = tag.element.closest(_FILTERS)
        return box is not None and not self._visible.cards.holds_the_page(box)

    def exists(self) -> bool:
        """Say whether the page is about one product, and is no list or article that names some."""
        if self._is_declared():
            return True
        if self._page.declared.of_type("JobPosting"):
            return False
        if self.only_card or self._is_plainly_no_product() or not self.has_a_sign():
            return False
        if self._leads_other_products() or self._offers_one_thing():
            return True
        return CHOOSER.chances([self.features()])[0] >= self._least_chance()

    @cached_property
    def only_card(self) -> Element | None:
        """The card of a category that has one product. Nothing else on its page is for sale."""
        current = [tag for tag in self._prices if tag.is_current and is_a_price_tag(tag)]
        card = None if self._tags.listed else lone_card(self._page, current)
        if card is None or not self._is_all_there_is(card, current):
            return None
        if not self._groups.is_a_product_alone(card):
            return None
        stock = Stock(self._visible.apart_from([card, *self._tags.cards]))
        return None if stock.button or _says_sold_out(stock) else card

    def _is_all_there_is(self, card: Element, prices: Sequence[PriceTag]) -> bool:
        """Say whether a card stands where a list would, and is not a product's own box."""
        kind = self._page.metadata["page_type"]
        if kind == "listing":
            return True
        if kind == "product" and (self._groups.prose or len(texts_in(card)) > _A_PLAIN_CARD):
            return False
        beside = (tag for tag in prices if tag not in self._groups.tags_in(card))
        if any(0 <= self._distance(tag) < _NEAR for tag in beside):
            return False
        return self._groups.place_of(card) < _FIRST_CARD

    def _is_plainly_no_product(self) -> bool:
        """Say whether all its prices are items', or a listing or a story has none by its heading.

        What is sold out may have none either, and is easily taken for a listing of other products.
        """
        if self._own.thing:
            return False
        if self._has_a_price():
            return self._are_all_prices_of_items()
        if self._page.metadata["page_type"] == "listing" or self._are_all_buttons_of_items():
            is_sold_out = self._mentions_stock() and self._is_sold_out()
            return not (is_sold_out or self._sells_before_its_list())
        return is_a_story(self._page, self._groups)

    def _sells_before_its_list(self) -> bool:
        """Say whether a sure price, however far from the heading, has a button and no card."""
        end = self._groups.place_of(self._tags.listed[0]) if self._tags.listed else 0
        early = [tag for tag in self._prices if tag.is_current and 0 < self._distance(tag) < end]
        if not any(self._tags.chances.get(tag, 0) >= SURE for tag in early):
            return False
        return self._own.stock.button is not None

    def _offers_one_thing(self) -> bool:
        """Say whether a page that lists nothing has one price, which is under its heading.

        On a product's page it needs a button. Elsewhere a label must call it the price.
        """
        kind = self._page.metadata["page_type"]
        current = [tag for tag in self._near if tag.is_current and self._distance(tag) > 0]
        if self._tags.listed or kind == "listing" or len({tag.amount for tag in current}) != 1:
            return False
        if kind == "product" and self._own.stock.button:
            return self._has_a_price() and self._count_like_buttons() < 2
        is_short = self._groups.prose < _MUCH_PROSE and self._visible.heading is not None
        is_labelled = is_called_the_price(current[0].before.rstrip())
        is_first = self._distance(current[0]) < _A_PLAIN_CARD
        is_sole = sum(tag.is_current for tag in self._prices) == 1
        return is_short and is_labelled and is_first and is_sole

    def _leads_other_products(self) -> bool:
        """Say whether a price is under the heading, and what is listed after it is only related."""
        if not (self._tags.listed and self._has_price_before_list()):
            return False
        if self._page.metadata["page_type"] == "product":
            return True
        is_related = self._groups.is_titled_as_others(self._tags.listed)
        return is_related and self._own.stock.button is not None

    def _least_chance(self) -> float:
        """Weigh the page's type, which the model does not see. What is sold out has few signs."""
        kind = self._page.metadata["page_type"]
        if kind == "listing":
            return _LIKELY
        if kind == "product" or self._is_sold_out():
            return _POSSIBLE
        return _POSSIBLE if self._own.stock.button and self._has_a_price() else _FAIRLY_LIKELY

    def _has_a_price(self) -> bool:
        """Say whether a price is near the heading, and not in it as in "Kettles under £50"."""
        return any(is_a_price_tag(tag) for tag in self._near if self._distance(tag))

    @cached_property
    def _near(self) -> list[PriceTag]:
        return [tag for tag in self._prices if abs(self._distance(tag)) < _NEAR]

    def _are_all_prices_of_items(self) -> bool:
        """Say whether each price has a box with a title and a button, as cards without links do."""
        boxes = {self._titled_box(tag) for tag in self._near if tag.is_current}
        items = [box for box in boxes if box and box.select_one("button")]
        return len(items) == len(boxes) > 2 and len({box.parent for box in items}) == 1

    def _are_all_buttons_of_items(self) -> bool:
        """Say whether the buttons after the heading are several, and are all in cards."""
        if self._count_like_buttons() < 3:
            return False
        cards = set(chain(*self._groups.all))
        labels = (node for node in self._near_texts if parent_of(node).closest("button"))
        return not any(cards.isdisjoint(node.ancestors) for node in labels)

    def _titled_box(self, tag: PriceTag) -> Element | None:
        box = tag.element.closest(":has(h2, h3, h4, h5)")
        return None if box is None or self._visible.cards.holds_the_page(box) else box

    def _mentions_stock(self) -> bool:
        """It spares a listing the search for every button of every card."""
        return any(statements_in(self._near_texts))

    @cached_property
    def _near_texts(self) -> list[Text]:
        """The texts that follow the heading, other than those of cards."""
        near = self._visible.texts[self._visible.start : self._visible.start + _NEAR]
        return [node for node in near if self._tags.cards.isdisjoint(node.ancestors)]

    def _is_sold_out(self) -> bool:
        return _says_sold_out(self._own.stock)

    def has_a_sign(self) -> bool:
        """Say whether the page has a price, a stock, a SKU or a declared product of its own."""
        own = self._own
        if own.thing or not all(tag.is_other for tag in self._prices):
            return True
        if own.stock.is_shown or own.details.shown_sku:
            return True
        return "product" in self._page.declared.meta.get("og:type", "")

    def _is_declared(self) -> bool:
        """Say whether the declared product is enough. Some shops declare a category as one."""
        thing = self._own.thing
        if not (thing and any(key in thing.data for key in _DETAILS)):
            return False
        if not self._tags.listed:
            return True
        if self._declares_a_range():
            return False
        return self._has_price_before_list() or self._shows_a_price_of(thing)

    def _shows_a_price_of(self, thing: Thing) -> bool:
        """Say whether a declared price is shown outside the cards, and is not just a card's."""
        declared = {offer.amount for offer in offers_of(self._page, thing)}
        shown = (tag for tag in self._prices if tag.amount in declared and tag.is_current)
        cards = set(chain(*self._groups.priced))
        return any(cards.isdisjoint((tag.element, *tag.element.ancestors)) for tag in shown)

    def _has_price_before_list(self) -> bool:
        end = self._groups.place_of(self._tags.listed[0])
        current = (tag for tag in self._prices if tag.is_current)
        return any(abs(self._distance(tag)) < min(_NEAR, abs(end)) for tag in current)

    def _declares_a_range(self) -> bool:
        thing = self._own.thing
        return thing is not None and "AggregateOffer" in str(thing.data.get("offers"))[:200]

    def features(self) -> Features:
        current = [tag for tag in self._prices if tag.is_current]
        price = min(current, key=self._remoteness, default=None)
        numbers = [
            *self._of_declarations(),
            *self._of_buying(),
            *self._of_prices(current, price),
            *self._of_lists(price),
            *self._of_the_page(),
        ]
        return Features(numbers, set(self._words()))

    def _of_declarations(self) -> list[float]:
        og_type = self._page.declared.meta.get("og:type", "")
        return [
            self._own.thing is not None,
            self._declares_a_range(),
            "product" in og_type.replace("product.group", ""),
            any(offer.amount for offer in tagged_offers(self._page)),
            og_type == "article",
        ]

    def _of_buying(self) -> list[float]:
        stock = self._own.stock
        return [
            stock.button is not None,
            stock.said is not None,
            self._is_sold_out(),
            self._own.details.shown_sku is not None,
            min(3, len(self._visible.body.select(_QUANTITY))),
            self._count_like_buttons(),
        ]

    def _count_like_buttons(self) -> int:
        """Count the commonest button near the heading. Each item of a list has the same one."""
        own = self._near_texts
        labels = Counter(node.data for node in own if parent_of(node).closest("button"))
        return max(labels.values(), default=0)

    def _of_prices(self, current: Sequence[PriceTag], price: PriceTag | None) -> list[float]:
        """Describe the page's own prices, and most of all the one nearest to its heading."""
        near = self._near
        amounts = {tag.amount for tag in near if tag.is_current}
        counts = [log1p(len(current)), len(amounts), self._count_titled_boxes(near)]
        others = sum(tag.is_other for tag in near)
        if price is None:
            return [*counts, signed_log(_FAR), -1, 0, 0, 0, 0, others]
        around = (price.element, *price.element.ancestors)
        alike = (tag for tag in self._tags.all if tag.names == price.names)
        return [
            *counts,
            signed_log(self._distance(price)),
            log1p(len(price.before) + len(price.after)),
            PRICE_NAME.search(price.names) is not None,
            not set(chain(*self._groups.priced)).isdisjoint(around),
            log1p(len({tag.amount for tag in alike})),
            any(tag.is_old and abs(tag.place - price.place) < 5 for tag in near),
            others,
        ]

    def _count_titled_boxes(self, tags: Sequence[PriceTag]) -> int:
        """Count like siblings with a price and a heading of their own: cards without a link."""
        boxes = set(filter(None, map(self._titled_box, tags)))
        return max(Counter((box.parent, box.tag) for box in boxes).values(), default=0)

    def _of_lists(self, price: PriceTag | None) -> list[float]:
        groups = self._groups
        priced = max([*groups.priced, self._tags.listed], key=len)
        to_priced = groups.place_of(priced[0]) if priced else _FAR
        pictured = (cards for cards in groups.all if cards[0].select_one("img"))
        longest = max(pictured, key=len, default=[])
        return [
            log1p(len(priced)),
            signed_log(to_priced),
            to_priced <= (self._distance(price) if price else _FAR - 1),
            signed_log(groups.place_of(longest[0]) if longest else _FAR),
            log1p(len(longest)),
            any(groups.is_titled_as_others(cards) for cards in (priced, longest) if cards),
        ]

    def _of_the_page(self) -> list[float]:
        heading, path = self._visible.heading, urlsplit(self._page.url).path
        return [
            heading is not None,
            len(split_words(heading.text[:200])) if heading else 0,
            log1p(self._groups.prose),
            log1p(len(self._visible.texts)),
            len([step for step in path.split("/") if step]),
            sum(map(str.isdigit, path)),
            max(map(self._groups.share_of_texts, self._groups.priced), default=0),
            *(self._visible.body.select_one(part) is not None for part in _PARTS.values()),
        ]

    def _words(self) -> Iterator[str]:
        """Yield the words of the URL, of the names around the heading, and of labels near it."""
        visible = self._visible
        for step in urlsplit(self._page.url).path.lower().split("/")[1:-1]:
            yield from (f"path:{word}" for word in name_words(step) or [step])
        holder = visible.heading or visible.body
        for _ in range(4):
            yield from (f"heading:{word}" for word in words_of_element(holder)[:8])
            holder = parent_of(holder)
        for node in self._near_texts:
            yield from (f"near:{word}" for word in words_of_element(parent_of(node))[:4])
            if len(node.data.strip()) < _A_LABEL:
                yield from (f"says:{word}" for word in split_words(node.data) if word.isalpha())

    def _distance(self, tag: PriceTag) -> int:
        return tag.place - self._visible.start

    def _remoteness(self, tag: PriceTag) -> int:
        """A price above the heading is less often the product's than one as far below it."""
        distance = self._distance(tag)
        return max(distance, -4 * distance)
