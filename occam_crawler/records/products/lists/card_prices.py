"""Which of a card's amounts is its price, chosen for a whole list at once."""

import re
from collections import Counter
from collections.abc import Sequence

from occam_crawler.page.price_wording import is_called_old, is_other_amount
from occam_crawler.page.prices import PRICE_NAME, has_price
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.struck_prices import is_named_as_old
from occam_crawler.page.texts import line_of
from occam_crawler.records.products.prices.fields import charged_among, price_fields
from occam_crawler.records.schema import Found, FoundFields
from occam_crawler.records.scraped_page import ScrapedPage

_A_LABEL = 25
"""In characters, as in "Now only" with "incl. VAT"."""

_DEEPEST_CUT = 4
"""A shop that cuts a price to under a quarter strikes the old one out."""

_FOR_SOME_BUYERS = re.compile(
    r"(?i)(?<!non-)(?<!non )(?<!nicht-)\b(members?|club(card)?|loyalty|subscribers?|students?"
    r"|mitglied\w*|membres?|adhérents?|socios?|soci|leden\w*|medlem\w*)\b|по карте|会員|会员|회원"
)
_ADDED = re.compile(
    r"(?i)^\W*add\b(?! to\b)|warranty|insurance|protection plan|gift.?wrap|engraving"
    r"|garant[ií]|garanzia|versicherung|assurance|гаранти"
)
_A_SUFFIX = re.compile(r"(?i)\s*\(?(for|with|für|pour|para|per)\b")

_Wording = tuple[str, str, str]


def card_prices(
    page: ScrapedPage, tags: Sequence[Sequence[PriceTag]], names: Sequence[Found | None]
) -> list[FoundFields]:
    """Return the price, the old price and the currency of each card, given its tags and name."""
    slogans = _slogans(tags)
    tags = [_of_the_product(own, name) for own, name in zip(tags, names, strict=True)]
    candidates = [_candidates(own, slogans) for own in tags]
    charged = list(map(charged_among, candidates))
    if 2 * sum(map(bool, charged)) < sum(map(bool, candidates)):
        # A list does not show only fees or old prices, so its class names were misread.
        charged = [tag or _sole_price(own) for tag, own in zip(charged, candidates, strict=True)]
    pairs = zip(charged, tags, strict=True)
    return [price_fields(page, None, tag, own, None) for tag, own in pairs]


def is_a_price_tag(tag: PriceTag) -> bool:
    """Say whether an amount stands as a price does, and is no fee, rate or sum in a sentence."""
    if _is_worded_as_other(tag):
        return False
    after = tag.after.strip()
    is_apart = not after or len(tag.before) + len(after) < _A_LABEL
    return is_apart or PRICE_NAME.search(tag.names) is not None


def _is_worded_as_other(tag: PriceTag) -> bool:
    return tag.is_other and is_other_amount(tag.before, tag.after, "")


def _of_the_product(tags: Sequence[PriceTag], name: Found | None) -> Sequence[PriceTag]:
    """Leave out an amount in a card's name, a members' price and an add-on's, if it has another."""
    if len(tags) < 2:
        return tags
    tags = [tag for tag in tags if not _is_in_name(tag, name)] or tags
    for_anyone = [tag for tag in tags if not _has_a_condition(tag, name)]
    return for_anyone if charged_among(for_anyone) else tags


def _has_a_condition(tag: PriceTag, name: Found | None) -> bool:
    """Say whether it is like "Members £10", "£10 for members" or "Add a warranty for £8"."""
    before = tag.before.replace(name.value, "") if name else tag.before
    after = tag.after if _A_SUFFIX.match(tag.after) else ""
    return bool(_FOR_SOME_BUYERS.search(f"{before} {after}") or _ADDED.search(before))


def _candidates(tags: Sequence[PriceTag], slogans: set[_Wording]) -> Sequence[PriceTag]:
    """Leave out the amounts in a slogan or without a currency, unless the card shows no other."""
    if len(tags) < 2:
        return tags
    plain = [tag for tag in tags if has_price(tag.text) and _wording(tag) not in slogans]
    return _without_extras(plain if any(tag.is_current for tag in plain) else tags)


def _without_extras(tags: Sequence[PriceTag]) -> Sequence[PriceTag]:
    """Drop what is too small to be a reduced price, as "Cashback €30" is after "€249"."""
    price = next((tag.amount for tag in tags if tag.is_current), 0)
    return [tag for tag in tags if _DEEPEST_CUT * tag.amount >= price]


def _is_in_name(tag: PriceTag, name: Found | None) -> bool:
    return name is not None and tag.text in name.value and line_of(tag.element) == name.value


def _slogans(tags: Sequence[Sequence[PriceTag]]) -> set[_Wording]:
    """Return what several cards say word for word, as "Extra 10% off $200 with code TEN"."""
    uses = Counter(each for own in tags for each in set(map(_wording, filter(_is_in_words, own))))
    return {wording for wording, count in uses.items() if count > 1}


def _is_in_words(tag: PriceTag) -> bool:
    """A price's label, such as "Now only" or "incl. VAT", is shorter or on one side of it."""
    return bool(tag.after.strip()) and len(tag.before.split()) > 2


def _wording(tag: PriceTag) -> _Wording:
    return tag.before, tag.text, tag.after


def _sole_price(tags: Sequence[PriceTag]) -> PriceTag | None:
    """Return a card's one amount, unless its own words or markup say that it is not charged."""
    tags = [tag for tag in tags if not _is_worded_as_other(tag)]
    if len({tag.amount for tag in tags}) != 1:
        return None
    tag = tags[0]
    is_marked = tag.element.closest("del, s, strike") or is_named_as_old(tag.element)
    return None if is_marked or is_called_old(tag.before, tag.after) else tag
