"""Whether a page shows its product as one that can be bought."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from turbohtml import Element, Text

from occam_crawler.page.texts import names_of, parent_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import fold
from occam_crawler.records.schema import Found

IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

_DECLARED = {
    IN_STOCK: re.compile(
        r"instock|limited|preorder|presale|backorder|onlineonly|instoreonly|^available"
    ),
    OUT_OF_STOCK: re.compile(r"outofstock|soldout|discontinued|^oos$|unavailable"),
}
# The patterns below are for folded text: one that ignores case is several times as slow.
_OUT = re.compile(
    r"out of stock|sold ?out|(currently|temporarily)"
    r" (un|not )available|no longer (available|sold)"
    r"|not in stock|^unavailable|^sold\W*$|^discontinued|(listing|auction|ad) has (ended|expired)"
    r"|ausverkauft|nicht (mehr )?(verfügbar|lieferbar|vorrätig|auf lager)|rupture de stock|épuisé"
    r"|indisponible|plus disponible|agotado|no (está )?disponible|sin (stock|existencias)|esaurito"
    r"|non (è )?disponibile|esgotado|indisponível|uitverkocht|niet (meer )?(op voorraad|leverbaar)"
    r"|slutsåld|slut i lager|udsolgt|utsolgt|loppuunmyyty|niedostępny|vyprodáno|tükendi|stokta yok"
    r"|нет в наличии|немає в наявності|在庫切れ"
    r"|売り切れ|品切れ|품절|缺货|缺貨|售罄|售完|无货|hết hàng"
)
_IN = re.compile(
    r"in stock|^available\b|ready to ship|\d+ (left|available)|auf lager|lieferbar|vorrätig"
    r"|en stock|^disponib|^disponível|em estoque|op voorraad|[ip]å? lager|varastossa|w magazynie"
    r"|skladem|stokta|в наличии|в наявності|在庫あり|有货|現貨|现货|laos"
)
_CONDITION = re.compile(r"\b(if|when|some|back|notify|wenn|si|se|store|filiale|size|colou?r)\b")
_BUY = re.compile(
    r"add.{0,12}(cart|bag|basket|trolley)|\bbuy|order now|pre-?order|place (a )?bid|start order"
    r"|contact (the )?(seller|supplier)|chat with seller|warenkorb|kaufen|ajouter au panier|acheter"
    r"|(añadir|agregar|adicionar) a\w* (la )?(carr|cesta"
    r"|bolsa|saco)|comprar|aggiungi al carr|acquista"
    r"|winkel(wagen|mand)|bestel|do koszyka|do košíku|sepete ekle|(varu|kund)korg|kurv|ostoskori"
    r"|ostukorvi|в корзину|купи|кошик|カートに"
    r"|購入|장바구니|구매하기|加入購物車|加入购物车|立即購買|立即购买"
)
_BUY_NAME = re.compile(r"add.?(to|2).?(cart|bag|basket)|buy.?(now|button|btn)|btn.?(buy|cart)")
_CONTROLS = (
    "button, input[type=submit], input[type=button], input[type=image], [role=button], "
    "a[class*=btn i], a[class*=button i], a[class*=cart i], a[class*=buy i], a[href*='add' i]"
)
_OF_ONE_VARIANT = "option, select, label, li:has(input), [class*=swatch i], [class*=size i]"
_BEFORE, _AFTER = 15, 90
_A_LINE = 90


def declared_stock(text: str) -> str | None:
    word = re.sub(r"[\W_]", "", text.lower().rpartition("/")[2])
    return next((stock for stock, names in _DECLARED.items() if names.search(word)), None)


class Stock:
    def __init__(self, visible: VisiblePage) -> None:
        self._visible = visible

    @cached_property
    def said(self) -> Found | None:
        start = self._visible.start
        return said_in(self._visible.texts[max(0, start - _BEFORE) : start + _AFTER], self._is_own)

    @cached_property
    def button(self) -> Found | None:
        return buy_button(self._visible.body.select(_CONTROLS), self._is_own)

    @property
    def is_shown(self) -> bool:
        """Whether the page has a button to buy, or says what its stock is."""
        return bool(self.button or self.said)

    def over(self, declared: Found | None) -> Found | None:
        """Check what is declared against what is visible, which is what a buyer goes by."""
        said, button = self.said, self.button
        if said and said.value == OUT_OF_STOCK:
            return declared if button and declared else said
        if declared and declared.value == OUT_OF_STOCK:
            return said if said and button else declared
        return declared or said or button

    def _is_own(self, element: Element) -> bool:
        return not self._visible.is_elsewhere(element)


def stock_in(card: Element, texts: Iterable[Text]) -> Found | None:
    return said_in(texts) or buy_button(card.select(_CONTROLS))


def said_in(texts: Iterable[Text], is_own: Callable[[Element], object] = id) -> Found | None:
    for node in texts:
        text = " ".join(node.data.split())
        stock = _stock_named(text) if len(text) < _A_LINE else None
        if stock and is_own(parent_of(node)) and not parent_of(node).closest(_OF_ONE_VARIANT):
            return Found(stock, f"shown as {text!r}")
    return None


def buy_button(
    controls: Iterable[Element], is_own: Callable[[Element], object] = id
) -> Found | None:
    for control in controls:
        label = " ".join((control.text.strip() or control.attr("value") or "").split())[:_A_LINE]
        if _offers_to_buy(label, f"{names_of(control)} {control.attr('name') or ''}"):
            is_basket = control.tag == "a" and control.closest("header, nav")
            if is_own(control) and not (is_basket or "disabled" in control.attrs):
                return Found(IN_STOCK, f"the button {label or 'to buy it'!r}")
    return None


# A shop's pages share most of their short texts.
@lru_cache(maxsize=8192)
def _stock_named(text: str) -> str | None:
    """Return the stock that a text states. "Notify me when in stock" states none."""
    text = fold(text)
    for stock, wording in ((OUT_OF_STOCK, _OUT), (IN_STOCK, _IN)):
        if wording.search(text):
            return None if _CONDITION.search(text) else stock
    return None


@lru_cache(maxsize=8192)
def _offers_to_buy(label: str, names: str) -> bool:
    label = fold(label)
    is_offered = _BUY.search(label) or _BUY_NAME.search(names.lower())
    return bool(is_offered) and "disabled" not in names.split() and not _OUT.search(label)
