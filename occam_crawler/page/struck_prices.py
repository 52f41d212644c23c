"""Which prices are struck out."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from occam_crawler.page.amounts import Amounts
from occam_crawler.page.element_names import split_humps
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.price_wording import is_other_amount
from occam_crawler.page.prices import BARE_NUMBER, PRICE_NAME, PRICE_TAG_LENGTH, price_spans
from occam_crawler.page.styles import Styles
from occam_crawler.page.texts import line_of, names_of

STRUCK_BY_STYLE = "[style*=line-through i]"
_STRUCK = f"del, s, strike, {STRUCK_BY_STYLE}"
_PARTS_OF_NAMES = "price strike through crossed old was rrp msrp uvp compare barr".split()  # noqa: SIM905
"""A name that the patterns below match has one of these."""
_PLAIN_NAME = re.compile(r"(?:tw:)?!?[\w-]+!?")
"""This leaves out a state, such as `hover:line-through`."""
_LINE_THROUGH = re.compile(r"(?:tw:)?!?(?:tw-)?line-through!?")
_STRIKES_ANY_TEXT = re.compile(
    r"(?i)(?:text-(?:decoration-)?|tw-|is-)?(?:line-?through|strike(?:-?through|-?out)?)"
)
_OLD = re.compile(
    r"(?<![a-z])(old|was|rrp|msrp|uvp|barr[eé][ed]?|compare.?at)(?![a-z])|strike|crossed|line.?through"
)
_FORMER = "old|was|prev|previous|compare|del"
_OLD_PRICE = re.compile(rf"(?<![a-z])({_FORMER})[-_]*price|price[-_]*({_FORMER})(?![a-z])")
"""These words also name pagers and comparisons, so they count only next to "price"."""
_USUAL = "before|orig|original|retail"
_LIST_PRICE = re.compile(
    rf"(?<![a-z])({_USUAL}|list)[-_]*price|price[-_]*({_USUAL})(?![a-z])|price(--|__)list$"
)
"""Shops give these names to the price that they charge too, as in `product-list__price`."""
_AN_OFFER, _LEVELS = 3 * PRICE_TAG_LENGTH, 3
"""A price stands beside another if it is in a text this short, and this few nodes away."""
_NOT_ITSELF = re.compile(r"(?<![a-z])(no|not|has|with|without|show|hide)[-_]")
"""As in `has-old-price` on the current price."""
_AMOUNTS = Amounts("", str)
"""Two prices side by side are written alike, so comparing them needs no more of the page."""


def is_struck(node: Node) -> bool:
    """Say whether a node is struck out: by a tag or a style, or by a class after `mark_struck`."""
    element = node if isinstance(node, Element) else node.parent
    return isinstance(element, Element) and element.closest(_STRUCK) is not None


def is_named_as_old(element: Element) -> bool:
    """Say whether a class or an id says that an element has a former or a list price."""
    names = names_of(element).split()
    return any(_is_struck_name(name) or _is_list_price_name(name) for name in names)


def mark_struck(root: Element, inventory: Inventory, styles: Styles) -> None:
    """Give a `line-through` style to what a class strikes out, or names as an old price."""
    selector = ", ".join(_selectors(inventory, _PARTS_OF_NAMES, _is_struck_name))
    named = root.select(selector) if selector else []
    flagged = filter(_is_flagged_as_struck, inventory.select(root, "[class*=price]"))
    struck = list(filter(_takes_the_line, (*named, *flagged)))
    for rule in styles.rules_with("line-through"):
        if ":line-through" in rule.declarations:
            struck += filter(_is_one_price, rule.select(root))
    for element in struck:
        _strike(element)


def mark_list_prices(root: Element, inventory: Inventory) -> None:
    """Strike out what is named as a list price, if a lower price stands beside it.

    Prices that are in parts must have been joined.
    """
    selector = ", ".join(_selectors(inventory, ["price"], _is_list_price_name))
    named = root.select(selector) if selector else []
    amounts = {each: _amount_in(each) for each in named if not is_struck(each)}
    listed = {each: amount for each, amount in amounts.items() if amount}
    for element in [each for each in listed if _is_undercut(each, listed)]:
        _strike(element)


def _is_flagged_as_struck(element: Element) -> bool:
    """Say whether an element has an attribute such as `data-strike="true"`."""
    return any("strike" in name and element.attr(name) == "true" for name in element.attrs)


def _strike(element: Element) -> None:
    if not is_struck(element):
        element.attrs["style"] = f"text-decoration:line-through;{element.attr('style') or ''}"


def _selectors(
    inventory: Inventory, parts_of_names: list[str], is_wanted: Callable[[str], bool]
) -> Iterator[str]:
    """Yield a selector for each wanted class and id of the page. It has one of some parts."""
    for attribute, names in inventory.names.items():
        wanted = filter(is_wanted, names.spellings_with(parts_of_names))
        yield from (f'[{attribute}~="{name}"]' for name in wanted)


def _is_undercut(element: Element, listed: dict[Element, Decimal]) -> bool:
    """Say whether a lower price is nearer to a list price than any other list price is."""
    amount = listed[element]
    for around in (element, *islice(element.ancestors, _LEVELS)):
        sides = _beside(around.previous_siblings)[::-1], _beside(around.next_siblings)
        if any(listed.get(each, amount) != amount for side in sides for each in _elements(side)):
            return False
        if any(other < amount for side in sides for other in _charged_in(side)):
            return True
    return False


def _beside(siblings: Iterator[Node]) -> list[Node]:
    """Return the nearest few siblings that have a text, as long as it is short."""
    worded = (each for each in siblings if type(each) in (Text, Element) and each.text.strip())
    return list(takewhile(lambda each: len(line_of(each)) < _AN_OFFER, islice(worded, _LEVELS)))


def _elements(nodes: list[Node]) -> list[Element]:
    inside = (each for node in nodes for each in (node, *node.descendants))
    return [each for each in inside if isinstance(each, Element)]


def _charged_in(nodes: list[Node]) -> Iterator[Decimal]:
    """Yield the prices in some nodes, without savings, the cost of shipping and the like."""
    others = {_amount_in(e) for e in _elements(nodes) if is_other_amount("", "", names_of(e))}
    text = " ".join(map(line_of, nodes))
    for start, end in price_spans(text):
        amount = _AMOUNTS.price(text[start:end])
        if amount and amount not in others and not is_other_amount(text[:start], text[end:], ""):
            yield amount


def _amount_in(element: Element) -> Decimal | None:
    if not _is_one_price(element):
        return None
    text = line_of(element)
    start, end = next(price_spans(text), (0, len(text)))
    return _AMOUNTS.price(text[start:end])


def _takes_the_line(element: Element) -> bool:
    """A class such as `line-through` strikes any short text, and one like `old` only a price."""
    classes = (element.attr("class") or "").split()
    if any(map(_LINE_THROUGH.fullmatch, classes)):
        return True
    if any(map(_STRIKES_ANY_TEXT.fullmatch, classes)):
        return len(element.text.strip()) < PRICE_TAG_LENGTH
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
    return any(pattern.search(_own_words(name)) for pattern in (_OLD, _OLD_PRICE))


@lru_cache(maxsize=8192)
def _is_list_price_name(name: str) -> bool:
    return _LIST_PRICE.search(_own_words(name)) is not None


def _own_words(name: str) -> str:
    """Return a name in lower case, or nothing if it is about a state or another element."""
    words = split_humps(name, "-").lower()
    return words if _PLAIN_NAME.fullmatch(name) and not _NOT_ITSELF.search(words) else ""
