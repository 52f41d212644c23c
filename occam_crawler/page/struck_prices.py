"""Which prices are struck out."""

import re
from collections.abc import Iterator
from functools import lru_cache

from turbohtml import Element, Node

from occam_crawler.page.inventory import Inventory
from occam_crawler.page.prices import BARE_NUMBER, PRICE_NAME, PRICE_TAG_LENGTH, price_spans
from occam_crawler.page.styles import Styles
from occam_crawler.page.texts import names_of

STRUCK_BY_STYLE = "[style*=line-through i]"
_STRUCK = f"del, s, strike, {STRUCK_BY_STYLE}"
_PARTS_OF_NAMES = "price strike through crossed old was rrp msrp uvp compare barr".split()  # noqa: SIM905
"""A name that the patterns below match has one of these."""
_PLAIN_NAME = re.compile(r"[\w-]+")
"""This leaves out a state, such as `hover:line-through`."""
_STRIKES_ANY_TEXT = re.compile(
    r"(?i)(?:text-(?:decoration-)?|tw-|is-)?(?:line-?through|strike(?:-?through|-?out)?)"
)
_OLD = re.compile(
    r"(?<![a-z])(old|was|rrp|msrp|uvp|barr[eé][ed]?|compare.?at)(?![a-z])|strike|crossed|line.?through"
)
_FORMER = "old|was|before|prev|previous|orig|original|retail|compare|del"
_OLD_PRICE = re.compile(
    rf"(?<![a-z])({_FORMER}|list)[-_]*price|price[-_]*({_FORMER})(?![a-z])|price(--|__)list$"
)
"""These words also name lists, pagers and shops, so they count only next to "price"."""
_NOT_ITSELF = re.compile(r"(?<![a-z])(no|not|has|with|without|show|hide)[-_]")
"""As in `has-old-price` on the current price."""
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def is_struck(node: Node) -> bool:
    """Say whether a node is struck out: by a tag or a style, or by a class after `mark_struck`."""
    element = node if isinstance(node, Element) else node.parent
    return isinstance(element, Element) and element.closest(_STRUCK) is not None


def mark_struck(root: Element, inventory: Inventory, styles: Styles) -> None:
    """Give a `line-through` style to what a class strikes out, or names as an old price."""
    selector = inventory.possible(".a-price[data-a-strike=true]")
    selector = ", ".join(filter(None, (selector, *_named_as_struck(inventory))))
    struck = list(filter(_takes_the_line, root.select(selector))) if selector else []
    for rule in styles.rules_with("line-through"):
        if ":line-through" in rule.declarations:
            struck += filter(_is_one_price, rule.select(root))
    for element in struck:
        if not is_struck(element):
            element.attrs["style"] = f"text-decoration:line-through;{element.attr('style') or ''}"


def _named_as_struck(inventory: Inventory) -> Iterator[str]:
    """Yield a selector for each class and id of the page that stands for a line or an old price."""
    for attribute, names in inventory.names.items():
        parts = [part for part in _PARTS_OF_NAMES if part in names.text]
        suspects = {name for part in parts for name in names.bare if part in name}
        if suspects:
            struck = filter(_is_struck_name, names.spellings_of(suspects))
            yield from (f'[{attribute}~="{name}"]' for name in struck)


def _takes_the_line(element: Element) -> bool:
    """A class such as `line-through` strikes any short text, and one like `old` only a price."""
    classes = (element.attr("class") or "").split()
    if any(map(_STRIKES_ANY_TEXT.fullmatch, classes)):
        return "line-through" in classes or len(element.text.strip()) < PRICE_TAG_LENGTH
    return _is_one_price(element)


def _is_one_price(element: Element) -> bool:
    """Say whether an element has one amount and little else. It may repeat it for the ear."""
    text = " ".join(element.text.split())
    if len(text) >= 2 * PRICE_TAG_LENGTH:
        return False
    amounts = {re.sub(r"\D", "", text[start:end]) for start, end in price_spans(text)}
    if amounts:
        return len(amounts) == 1
    around = element.parent
    names = f"{names_of(element)} {names_of(around) if isinstance(around, Element) else ''}"
    return bool(BARE_NUMBER.fullmatch(text) and PRICE_NAME.search(names))


@lru_cache(maxsize=8192)
def _is_struck_name(name: str) -> bool:
    words = _HUMP.sub("-", name).lower()
    if not _PLAIN_NAME.fullmatch(name) or _NOT_ITSELF.search(words):
        return False
    return bool(_OLD.search(words) or _OLD_PRICE.search(words))
