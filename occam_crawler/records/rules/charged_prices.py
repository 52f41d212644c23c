"""Keeping a rule for the price from reading the old one, when a product goes on sale."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Text

from occam_crawler.page.element_names import name_words
from occam_crawler.page.price_roles import PriceRole, role_of
from occam_crawler.page.prices import PRICE_NAME, PRICE_TAG_LENGTH, price_spans
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import short_text
from occam_crawler.records.products.prices.fields import charged_among
from occam_crawler.records.rules.stray_prices import own_price
from occam_crawler.records.schema import Field, FieldType
from occam_crawler.records.scraped_page import ScrapedPage

_THE_PRICE = re.compile(
    rf"(?i)(?:(?:current|sale|final|our|product)[-_ ]?)?(?:{PRICE_NAME.pattern}|cost|amount)"
)
_LEVELS, _A_BOX = 3, 4 * PRICE_TAG_LENGTH
"""An old price and its successor are this few elements apart, in a text that is this short."""
_NOW = re.compile(
    r"(?i)\W*(now|today|(on )?sale|special|offer|deal|current|reduced|jetzt|nur|angebot"
    r"|maintenant|ahora|oferta|ora|agora|nu|teraz|nyní|сейчас)( (only|price|nur|noch))*\W*"
)
_NAMED_NOW = re.compile(r"(?i)(?<![a-z])(now|sale|special|deal|current|final|reduced)(?![a-z])")
_JUST_PRICE = re.compile(rf"(?i)^\W*(our )?(?:{PRICE_NAME.pattern})\W*$")
_NEXT_TO = 3
"""In texts. Between two prices there may be a space and a label."""


def is_the_price(field: Field) -> bool:
    """Say whether a field's name leaves no doubt that it is for the price that is charged."""
    return field.type is FieldType.PRICE and _THE_PRICE.fullmatch(field.name) is not None


@lru_cache(maxsize=1024)
def role_named(name: str) -> PriceRole:
    """Say what a field or a member of JSON is for, as a page's label or class of that name is."""
    words = name_words(name) or [name]
    element = Element("span")
    element.attrs["class"] = "-".join(words)
    element.append(Text(f"{' '.join(words)}: $1"))
    return role_of(element)


def charged_instead(
    scraped: ScrapedPage, holder: Element, amount: Decimal, record: Element | None
) -> PriceTag | None:
    """Return the price that is charged, if an element's amount is an old price beside that.

    `record` is the repeated element that the holder is in, if any.
    """
    boxes = list(_boxes(holder, record))
    if not (boxes and _has_less(scraped, boxes[-1], amount)):
        return None  # As for most prices, the page need not be read any closer.
    prices = scraped.placed_prices
    old = prices.read_from(holder, amount)
    if old is None:
        return None
    if not old.is_old:
        return _successor(scraped, old, holder, boxes[-1], record)
    for box in boxes:
        if current := [tag for tag in prices.within(box) if tag.is_charged]:
            return current[0] if _succeeds(current[0], old, is_inside=box == holder) else None
    return None


def _successor(
    scraped: ScrapedPage, read: PriceTag, holder: Element, box: Element, record: Element | None
) -> PriceTag | None:
    """Return the lower price that has taken over from one that nothing marks as old.

    It is called the current one, as in "$64 Now $40". Or it has no label, and either the rule's
    own element holds it or the built-in schema takes it for the price.
    """
    prices = scraped.placed_prices
    tags = prices.within(box)
    lower = next((tag for tag in tags if _may_replace(tag, read)), None)
    if lower is None or _is_called_current(read, lower):
        return None
    if _is_called_current(lower, read):
        return lower
    is_labelled = _has_words(_JUST_PRICE.sub("", lower.before) + lower.after) and lower.tax is None
    if is_labelled or not is_like_a_sale(lower, read):
        return None
    if lower in prices.within(holder) and lower.tax is None:
        return lower
    is_chosen = charged_among(tags) is lower if record else own_price(scraped) == lower.amount
    return lower if is_chosen else None


def _may_replace(tag: PriceTag, read: PriceTag) -> bool:
    """Say whether a price is lower, in the same currency, and next to another in one item."""
    if not (tag.is_charged and tag.amount < read.amount):
        return False
    signs = {re.sub(r"[\d\s.,'-]", "", each.text) for each in (tag, read)}
    items = {each.element.closest("a, li, tr, label, option, button") for each in (tag, read)}
    return len(signs) == len(items) == 1 and abs(tag.place - read.place) <= _NEXT_TO


def _is_called_current(tag: PriceTag, other: PriceTag) -> bool:
    """Say whether a price's label, or else markup that the other lacks, calls it current."""
    if _has_words(tag.before):
        return _NOW.fullmatch(tag.before.strip()) is not None
    return _is_marked_current(tag) and not _is_marked_current(other) and not _has_words(tag.after)


def _is_marked_current(tag: PriceTag) -> bool:
    return bool(_NAMED_NOW.search(tag.names) or tag.element.closest("ins"))


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def _succeeds(tag: PriceTag, old: PriceTag, *, is_inside: bool) -> bool:
    """Some shops call their only price "Regular price", and a far lower one is then an add-on's."""
    is_sure = is_inside or old.is_struck
    return tag.amount < old.amount if is_sure else is_like_a_sale(tag, old)


def is_like_a_sale(tag: PriceTag, old: PriceTag) -> bool:
    """Few sales take off more than three quarters."""
    return old.amount / 4 < tag.amount < old.amount


def _boxes(holder: Element, record: Element | None) -> Iterator[Element]:
    """Yield an element, and the small ones around it."""
    yield holder
    inner = holder
    for each in islice(holder.ancestors, _LEVELS):
        if inner == record or not isinstance(each, Element) or not short_text(each, _A_BOX):
            return
        yield (inner := each)


def _has_less(scraped: ScrapedPage, box: Element, amount: Decimal) -> bool:
    text = " ".join(" ".join(box.stripped_strings).split())
    spans = list(price_spans(text))
    if len(spans) < 2:
        return False
    return any((scraped.values.price(text[start:end]) or amount) < amount for start, end in spans)
