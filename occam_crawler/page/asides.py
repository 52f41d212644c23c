"""What scripts put beside a page's content: adverts, widgets, consent dialogs and clocks."""

import re

from turbohtml import Element

from occam_crawler.page.element_names import name_words
from occam_crawler.page.prices import has_price
from occam_crawler.page.words import count_words

_NAME = re.compile(
    r"ads?|adv|advert\w*|ad(?:sbygoogle|slot|box|unit|sense)|reklam\w*|werbung|sponsor\w*|promo"
    r"|banners?|gpt|dfp|taboola|outbrain|cookies?|consent|gdpr|captcha|modal|popup|toast|chat"
    r"|share|social|facebook|fb|twitter|disqus|newsletter|related|weather|clock|timer|countdown"
    r"|counter|hits|views|visits|visitors?|ago|timeago"
)
_NAME_OF_A_VALUE = re.compile(r"prices?|stock|availability")
_WORDING = re.compile(
    r"(?i)\b(?:advert\w*|sponsored|brought to you|shop now|order now|buy now"
    r"|(?:special|limited) offer"
    r"|free trial|try \w+(?: \w+)? (?:free|today)|subscribe|newsletter|sign up|share (?:this|on)"
    r"|follow us|back to top|visitor (?:number|no)|recently viewed|viewed \d+|(?:live |to )chat"
    r"|(?:uses?|accept|allow)(?: all)? cookies)\b|\d visitors\b|\bvisitor\W+\d"
    r"|\d ?% off\b|\b\d?\d:\d\d:\d\d\b"
)
_A_PITCH = re.compile(
    r"(?i)\W*(?:(?:buy|chat|save (?:up to )?\W?\d+)\b"
    r"|(?:\w+ )?(?:ads?|sale|deals?|discounts?|promo\w*|sponsors?) ?(?:[:!|–—-]|$))"
)
"""Words that prose uses too. Only an advert starts with them, as an order or as a label."""
_A_LABEL, _A_LINE = 5, 30
"""In words."""


def is_name_of_aside(names: str) -> bool:
    """Say whether classes or ids are an aside's: `ad-slot` is one, and `promo-price` is not."""
    words = name_words(names)
    return any(map(_NAME.fullmatch, words)) and not any(map(_NAME_OF_A_VALUE.fullmatch, words))


def is_named_as_aside(element: Element) -> bool:
    names = (element.attr(name) or "" for name in ("class", "id", "rel", "aria-label"))
    return is_name_of_aside(" ".join(names))


def reads_as_aside(line: str) -> bool:
    """Say whether a line is worded as an advert, a widget or a clock. "Sale: $19" is a price."""
    words = count_words(line)
    if words > _A_LINE or (words <= _A_LABEL and has_price(line)):
        return False
    return bool(_WORDING.search(line) or _A_PITCH.match(line))
