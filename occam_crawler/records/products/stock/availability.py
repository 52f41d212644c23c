"""Whether a page's product can be bought. Without evidence there is no answer."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from turbohtml import Element, Text

from occam_crawler.page.element_names import split_humps
from occam_crawler.page.styles import Styles
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.products.stock.features import CHOOSER, features_of
from occam_crawler.records.products.stock.signs import (
    Sign,
    buttons_in,
    is_about_a_part,
    is_only_the_name,
    statements_in,
)
from occam_crawler.records.products.stock.wording import Meaning, wording_of
from occam_crawler.records.schema import Found

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

_VALUES = {Meaning.IN_STOCK: IN_STOCK, Meaning.BUY: IN_STOCK, Meaning.OUT_OF_STOCK: OUT_OF_STOCK}
_DECLARED = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly"), IN_STOCK),
    **dict.fromkeys(("preorder", "presale", "backorder", "madetoorder"), IN_STOCK),
    **dict.fromkeys(("outofstock", "soldout", "discontinued", "reserved", "oos"), OUT_OF_STOCK),
}
"""The values of schema.org's `ItemAvailability`, and of Open Graph."""
_PROMISE = re.compile(r"(?i)(pre|back|to)[ _-]?(order|sale)")
_BEFORE, _AFTER = 40, 130
"""How many texts around the heading are read."""
_BY_A_BUTTON = "the button"
_MOST_SIGNS = 60
LIKELY = 0.5
_POSSIBLE = 0.15
_IN_DOUBT = (0.3, 0.7)
"""A notice of "Sold out" with such a chance can neither outweigh a button nor be passed over."""


class Claim(Enum):
    """What a declared stock is about, which decides how it fares against the visible page."""

    PRODUCT = auto()
    PROMISE = auto()
    """It can be ordered for later, as with `BackOrder`."""
    VARIANT = auto()
    """Other variants' stock differs, so the visible page may speak of one of those."""


class DeclaredStock(NamedTuple):
    found: Found
    claim: Claim


def is_promise(text: str) -> bool:
    return _PROMISE.search(text) is not None


def declared_stock(text: str) -> str | None:
    """Read a declared availability, which may also be free text such as "Not in stock"."""
    name = text.rstrip("/").rpartition("/")[2].removeprefix("schema:")
    known = _DECLARED.get(re.sub(r"[\W_]", "", name.lower()))
    return known or _VALUES.get(wording_of(split_humps(name, " ").replace("_", " ")).meaning)


class Stock:
    def __init__(self, visible: VisiblePage, styles: Styles | None = None) -> None:
        self._visible, self._styles = visible, styles

    @cached_property
    def signs(self) -> list[Sign]:
        """The signs that may be about the page's own product."""
        visible = self._visible
        texts = visible.texts[max(0, visible.start - _BEFORE) : visible.start + _AFTER]
        found = {
            sign.element: sign for sign in chain(statements_in(texts), buttons_in(visible.body))
        }
        own = list(filter(self._is_own, found.values()))[:_MOST_SIGNS]
        return _without_idle_badges(_without_the_name(own, visible))

    @cached_property
    def said(self) -> Found | None:
        """What the page says of its product's stock."""
        return self._likeliest(Meaning.OUT_OF_STOCK, Meaning.IN_STOCK)

    @cached_property
    def button(self) -> Found | None:
        """The enabled button that buys its product."""
        return self._likeliest(Meaning.BUY)

    @property
    def is_shown(self) -> bool:
        """Whether the page has a button to buy, or says what its stock is."""
        return bool(self.button or self.said)

    def over(self, declared: DeclaredStock | None) -> Found | None:
        """Check what is declared against what is visible, which is what a buyer goes by.

        Where the statement and the button disagree, the declaration decides between them.
        Without one, a page that contradicts itself has no answer.
        """
        if declared is None:
            return None if self._is_in_conflict else self.said or self.button or self._unopposed
        found, claim = declared
        if claim is Claim.VARIANT or self.said is None or self.said.value == found.value:
            return found
        if self._is_in_conflict and claim is Claim.PRODUCT:
            return found
        is_backed = _can_buy(self.signs) if found.value == IN_STOCK else self.button is None
        return found if is_backed and claim is Claim.PRODUCT else self.said

    @property
    def _unopposed(self) -> Found | None:
        """The likeliest sign, if every sign on the page says that the product can be bought."""
        if any(value_of(sign) != IN_STOCK for sign in self.signs):
            return None
        return self._likeliest(Meaning.BUY, Meaning.IN_STOCK, least=_POSSIBLE)

    @property
    def _is_in_conflict(self) -> bool:
        """Say whether both stocks are stated, or a doubtful "Sold out" stands by a button."""
        out = self._chance_of(Meaning.OUT_OF_STOCK)
        if min(out, self._chance_of(Meaning.IN_STOCK)) >= LIKELY:
            return True
        least, most = _IN_DOUBT
        return least <= out < most and _can_buy(self.signs)

    def _chance_of(self, meaning: Meaning) -> float:
        own = (chance for sign, chance in self.chances.items() if sign.wording.meaning is meaning)
        return max(own, default=0.0)

    @cached_property
    def chances(self) -> dict[Sign, float]:
        """For each sign that states a stock, the chance that it is true of the product."""
        if not any(map(value_of, self.signs)):
            return {}
        chances = CHOOSER.chances(features_of(self._visible, self.signs))
        return {sign: p for sign, p in zip(self.signs, chances, strict=True) if value_of(sign)}

    def _likeliest(self, *meanings: Meaning, least: float = LIKELY) -> Found | None:
        signs = (sign for sign in self.chances if sign.wording.meaning in meanings)
        best = max(signs, key=self.chances.__getitem__, default=None)
        return _as_found(best) if best and self.chances[best] >= least else None

    def _is_own(self, sign: Sign) -> bool:
        element = sign.element
        if self._visible.is_elsewhere(element) or is_about_a_part(sign):
            return False
        if element.tag == "a" and element.closest("header, nav"):
            return False
        return not (self._styles and _is_a_hidden_notice(sign, self._styles))


def _is_a_hidden_notice(sign: Sign, styles: Styles) -> bool:
    return sign.wording.meaning is Meaning.OUT_OF_STOCK and styles.hides(sign.element)


def with_variants(stock: Found | None, variants: Found | None) -> Found | None:
    """A button says nothing if every variant is sold out: it is there before one is chosen."""
    is_stated = stock is not None and not stock.evidence.startswith(_BY_A_BUTTON)
    if is_stated or not variants or any(v["availability"] != OUT_OF_STOCK for v in variants.value):
        return stock
    return Found(OUT_OF_STOCK, f"every variant is sold out: {variants.evidence}")


def stock_in(card: Element, texts: Iterable[Text], styles: Styles) -> Found | None:
    """Return what a card says of its stock, or else what its button implies."""
    signs = [sign for sign in chain(statements_in(texts), buttons_in(card)) if value_of(sign)]
    shown = (sign for sign in signs if not _is_a_hidden_notice(sign, styles))
    own = _without_idle_badges([sign for sign in shown if not is_about_a_part(sign)])
    best = min(own, key=lambda sign: sign.wording.meaning is Meaning.BUY, default=None)
    return _as_found(best) if best else None


def _without_the_name(signs: list[Sign], visible: VisiblePage) -> list[Sign]:
    """Drop a name such as "Sold Out Tour Poster", if anything else tells of stock."""
    others = [sign for sign in signs if not is_only_the_name(sign, visible)]
    return others if any(map(value_of, others)) else signs


def _without_idle_badges(signs: list[Sign]) -> list[Sign]:
    """Drop a "Sold out" badge if the button to buy is enabled.

    Themes put that badge on every page, and leave it to a linked style sheet to hide it.
    """
    if not _can_buy(signs):
        return signs
    return [s for s in signs if not (s.wording.meaning is Meaning.OUT_OF_STOCK and s.is_badge)]


def _can_buy(signs: Iterable[Sign]) -> bool:
    """Say whether the first button that is labelled to buy is enabled, whatever else is said."""
    buttons = (
        each for each in signs if each.wording.meaning is Meaning.BUY and each.wording.chance
    )
    button = next(buttons, None)
    return button is not None and not button.is_disabled


def value_of(sign: Sign) -> str | None:
    """A disabled button states nothing: it may only wait for a size to be chosen."""
    is_waiting = sign.wording.meaning is Meaning.BUY and sign.is_disabled
    return None if is_waiting else _VALUES.get(sign.wording.meaning)


def _as_found(sign: Sign) -> Found:
    if sign.wording.meaning is Meaning.BUY:
        return Found(IN_STOCK, f"{_BY_A_BUTTON} {sign.text or 'to buy it'!r}")
    return Found(value_of(sign), f"shown as {sign.text!r}")
