"""Short, made-up product pages, for what real ones rarely have: no price, add-ons, instalments."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.scraped_page import ScrapedPage

_SITES, _PAGES_OF_A_SITE = 70, 24


class _Wording(NamedTuple):
    """Each field after the first has alternatives, between bars."""

    language: str
    money: str
    now: str
    was: str
    net: str
    others: str
    """Amounts that are no product's price."""
    offers: str
    """The prices of other things."""
    buy: str
    sold_out: str


_WORDINGS = [
    _Wording(
        "en",
        "£{}|${}|€{}|{} USD|CHF {}|₹{}",
        "Now {}|Price: {}|Our price {}|Sale price {}|{} inc. VAT|{} each|Only {}|From {}|Cost: {}",
        "Was {}|RRP {}|List price: {}|Compare at {}|MSRP: {}|Previously {}",
        "{} ex. VAT|{} excl. tax",
        "Delivery: {}|+ {} shipping|You save {}|4 payments of {}|From {}/month|{} / kg|Deposit {}"
        "|Free delivery over {}|{} off your first order|Earn {} in rewards|or {} a month",
        "Add a 2-year warranty for {}|Protection plan {}|Gift wrap {}|Assembly service: {}"
        "|Members pay {}|Add a case for {}|Used from {}|Refurbished from {}"
        "|Other sellers from {}|Extended cover {}",
        "Add to basket|Add to cart|Buy now",
        "Sold out|Out of stock|Currently unavailable",
    ),
    _Wording(
        "de",
        "{} €|€ {}|{} EUR",
        "Jetzt {}|Preis: {}|nur {}|{} inkl. MwSt.|ab {}",
        "UVP {}|statt {}|Bisher {}",
        "{} zzgl. MwSt.|Nettopreis: {}",
        "zzgl. {} Versand|Sie sparen {}|{} / kg|{} mtl.|Versandkostenfrei ab {}|Pfand {}",
        "Garantieverlängerung {}|Geschenkverpackung {}|Montage für {}|Gebraucht ab {}",
        "In den Warenkorb|Jetzt kaufen",
        "Ausverkauft|Nicht lieferbar",
    ),
    _Wording(
        "fr",
        "{} €",
        "Prix : {}|{} TTC|À partir de {}",
        "Au lieu de {}|Prix conseillé {}|Avant {}",
        "{} HT",
        "Livraison {}|Économisez {}|ou 3 x {}|{} / mois|dont {} d'éco-participation",
        "Garantie 3 ans {}|Emballage cadeau {}|Occasion dès {}|Prix adhérent {}",
        "Ajouter au panier|Acheter",
        "Épuisé|Rupture de stock",
    ),
    _Wording(
        "es",
        "{} €|$ {}",
        "Ahora {}|Precio: {}|{} IVA incluido|Desde {}",
        "Antes {}|PVP {}",
        "{} sin IVA",
        "Envío {}|Ahorras {}|12 cuotas de {}|{} al mes|Envío gratis desde {}",
        "Garantía extendida {}|Seguro por {}|Instalación {}",
        "Añadir al carrito|Comprar",
        "Agotado|Sin stock",
    ),
    _Wording(
        "pt",
        "R$ {}",
        "Por {}|Preço: {}|{} à vista",
        "De {}|Antes {}",
        "{} sem IVA",
        "Frete {}|10x de {} sem juros|Economize {}|{} de cashback",
        "Garantia estendida {}|Seguro {}",
        "Comprar|Adicionar ao carrinho",
        "Esgotado|Indisponível",
    ),
    _Wording(
        "pl",
        "{} zł",
        "Cena: {}|{} brutto|Teraz {}",
        "Najniższa cena z 30 dni: {}|Cena katalogowa {}",
        "{} netto",
        "Dostawa od {}|Rata {}|Oszczędzasz {}",
        "Dodatkowa gwarancja {}|Montaż {}",
        "Do koszyka",
        "Niedostępny",
    ),
    _Wording(
        "ru",
        "{} ₽|{} руб.|{} р.|{} грн",
        "Цена: {}|Цена от {}|от {}|Стоимость {}|{} за шт.|Новая цена {}",
        "Старая цена: {}|Было {}",
        "{} без НДС",
        "Доставка {}|Экономия {}|{} в месяц|Бесплатная доставка от {}|Кешбэк {}|В кредит от {}",
        "Дополнительная гарантия {}|Установка {}|Сборка {}",
        "В корзину|Купить",
        "Нет в наличии",
    ),
    _Wording(
        "cs",
        "{} Kč",
        "Cena: {}|Naše cena {}|{} s DPH|Cena s DPH: {}",
        "Původní cena {}|Běžná cena: {}",
        "{} bez DPH|Cena bez DPH: {}",
        "Doprava od {}|Ušetříte {}|{} měsíčně|Doprava zdarma nad {}",
        "Prodloužená záruka {}|Pojištění {}",
        "Do košíku|Koupit",
        "Vyprodáno",
    ),
    _Wording(
        "ja",
        "{}円|¥{}|￥{}",
        "価格：{}|販売価格 {}|{}（税込）|{} 税込|特価 {}",
        "定価 {}|通常価格：{}|参考価格 {}",
        "{}（税抜）|税別 {}",
        "送料 {}|{}以上で送料無料|月々 {}|{}引き|代引手数料 {}",
        "延長保証 {}|ギフト包装 {}|中古 {}",
        "カートに入れる|購入する",
        "売り切れ|在庫なし",
    ),
    _Wording(
        "zh",
        "¥{}|{}元|NT${}",
        "售价：{}|价格 {}|促销价 {}|網路價 {}|特價 {}|售價：{}|{}起",
        "原价 {}|市场价：{}|原價 {}|建議售價 {}",
        "{} 未稅",
        "运费 {}|運費：{}|满{}包邮|立省 {}|每期 {}|优惠券 {}",
        "延保服务 {}|加購 {}|安装费 {}",
        "加入购物车|立即購買",
        "已售完|缺货",
    ),
    _Wording(
        "ko",
        "{}원|₩{}",
        "판매가 {}|가격 {}|할인가 {}",
        "정가 {}|소비자가 {}",
        "{} excl. VAT",
        "배송비 {}|적립금 {}|{} 이상 무료배송|월 {}|{} 할인 쿠폰",
        "선물 포장 {}|추가 상품 {}",
        "장바구니|구매하기",
        "품절",
    ),
]
_ENGLISH_SHARE = 0.4
_WITHOUT_CENTS = ("ru", "cs", "ja", "zh", "ko")
_PRICE_NAMES = "||||price|price|price|product-price|amount|price-now|current-price|cost|x9|money"
_OLD_NAMES = "||price|regular|regular-price|muted|price-standard|k2|cross|price-full|non-sale"
_SALE_NAMES = "sale-price|price-sales|special-price|price-final|offer-price|reduced|promo-price"
_OTHER_NAMES = "|||note|price|info|small"
_OFFER_NAMES = "|price|price|option|addon|service-price|extra|sale-price"
_SIZES = (
    "Large {}|Mini {}|Pack of five {}|Box of 12 {}|Set of 3 {}|Size 38 {}|500 ml {}|Paperback {}"
    "|{} a pair|{} a metre|{} a m2|{} per set|1 kg bag {}|Blue {}"
)
_WRAPPERS = "<ul><li>{}</ul>|<table><tr><td>{}</table>|<div><div>{}</div></div>|<h2>{}</h2>"
_FILLERS = (
    "Made by Holt|12 reviews|4.5|4.75|Colour: blue|Model 2019|Size|42|SKU: HB-41|25 sold|★★★★"
)
_PROSE = "<p>It is made to last for many years, and it comes with all that you need to fit it.</p>"


class MadeUpPage(NamedTuple):
    site: str
    id: str
    page: ScrapedPage
    price: Decimal | None
    old_price: Decimal | None


def made_up_pages() -> Iterator[MadeUpPage]:
    chance = Random(0)
    for number in range(_SITES * _PAGES_OF_A_SITE):
        maker = _PageMaker(chance)
        html = maker.html().encode()
        headers = {"content-type": "text/html; charset=utf-8"}
        page = ScrapedPage(Page(RawResponse("http://shop.invalid/p", html, headers=headers)))
        site = f"made up {number % _SITES}"
        yield MadeUpPage(site, f"made up {number}", page, maker.price, maker.old_price)


class _PageMaker:
    def __init__(self, chance: Random) -> None:
        self._chance = chance
        self._words = _WORDINGS[0] if self._happens(_ENGLISH_SHARE) else chance.choice(_WORDINGS)
        self._money = self._one_of(self._words.money)
        is_whole = self._words.language in _WITHOUT_CENTS or self._happens(0.35)
        self._unit = Decimal(1) if is_whole else Decimal("0.01")
        if self._happens(0.08):
            self._money = "{}"  # A picture or a style sheet may show the currency.
        self._base = Decimal(10 ** chance.uniform(1, 3.2))
        self.price = self._amount(1, 1) if self._happens(0.8) else None
        most = 2 if self._happens(0.85) else 12
        self.old_price = self._amount(1.1, most) if self.price and self._happens(0.4) else None

    def html(self) -> str:
        sold_out = f"<p>{self._one_of(self._words.sold_out)}</p>"
        offer = self._offer() + sold_out * self._happens(0.15) if self.price else sold_out
        clutter = self._chance.random()
        parts = [*self._extras(0.3 * clutter), offer, *self._extras(0.7 * clutter), self._button()]
        if self._happens(0.3):
            parts = [f"<div>{''.join(parts)}</div>"]
        parts.insert(self._place_of_heading(parts, offer), "<h1>Deck lamp</h1>")
        parts.insert(1 if self._happens(0.15) else len(parts), _PROSE * self._chance.randint(1, 4))
        if self._happens(0.25 if self.price else 0.6):
            parts.append(self._other_product())
        if self._happens(0.25):
            parts.append(self._related())
        banner = self._line(self._words.others, self._amount(0.3, 3), "") * self._happens(0.5)
        return (
            f"<html lang={self._words.language}><title>Deck lamp | Shop</title>"
            f"<header><nav><a href=/>Shop</a></nav>{banner}</header><main>{''.join(parts)}</main>"
        )

    def _place_of_heading(self, parts: list[str], offer: str) -> int:
        """Some pages show the price above the name."""
        is_below_price = offer in parts and self._happens(0.12)
        return parts.index(offer) + 1 if is_below_price else self._happens(0.05)

    def _offer(self) -> str:
        assert self.price
        wording = self._words.now if self._happens(0.4) else "{}"
        if self._happens(0.2):
            wording = _SIZES if self._happens(0.6) else "{}*|{}.|{0} – {0}|({})|{} !"
        if self._words.language == "en" and not self.old_price and self._happens(0.08):
            wording = "Regular price {}"
        elif not self.old_price and self._happens(0.05):
            wording = self._words.net
        tag = self._one_of("p|div|span|span|b")
        names = _SALE_NAMES if self.old_price and self._happens(0.4) else _PRICE_NAMES
        parts = [self._line(wording, self.price, names, tag)]
        if self._happens(0.2):
            parts = [self._one_of(_WRAPPERS).format(*parts)]
        if self.old_price:
            parts.insert(self._chance.randrange(2), self._old_price(self.old_price, tag))
        elif self._happens(0.1):
            net = self._line(self._words.net, self._amount(0.8, 0.85), _PRICE_NAMES, "small")
            parts.insert(self._chance.randrange(2), net)
        if self._happens(0.5):
            return " ".join(parts)
        return f"<div class='{self._one_of(_PRICE_NAMES)}'>{' '.join(parts)}</div>"

    def _old_price(self, amount: Decimal, tag: str) -> str:
        kind = self._chance.random()
        if kind < 0.45:
            return f"<del>{self._written(amount)}</del>"
        names = _OLD_NAMES if self._happens(0.6) else ""
        return self._line(self._words.was if kind < 0.72 else "{}", amount, names, tag)

    def _extras(self, share: float) -> list[str]:
        extras = [
            self._line(self._words.others, self._amount(0.1, 0.6), _OTHER_NAMES),
            self._line(self._words.others, self._amount(0.1, 2), _OTHER_NAMES),
            self._other_offer(),
            f"<p>{self._one_of(_FILLERS)}</p>",
            f"<span>{self._one_of(_FILLERS)}</span>",
        ]
        self._chance.shuffle(extras)
        return [each for each in extras if self._happens(share)]

    def _other_offer(self) -> str:
        """Return an add-on, or another size or pack, which may be reduced."""
        amount = self._amount(0.1, 0.8) if self._happens(0.7) else self._amount(1.1, 4)
        was = f"<s>{self._written(amount + self._amount(0.1, 0.5))}</s> " * self._happens(0.15)
        price = f"{was}<span class='{self._one_of(_OFFER_NAMES)}'>{self._written(amount)}</span>"
        holders = (
            "<p>{}</p>|<div>{}</div>|<label><input type=checkbox>{}</label>|<a href=/other>{}</a>"
            "|<ul><li><button>{}</button></ul>"
        )
        wording = _SIZES if self.price and self._happens(0.2) else self._words.offers
        return self._one_of(holders).format(self._one_of(wording).format(price))

    def _other_product(self) -> str:
        price = self._line("{}", self._amount(0.3, 3), _PRICE_NAMES)
        designs = (
            "<h2>Try this</h2><div><a href=/oar><img src=o.png>{name}</a>{}</div>"
            "|<div><h3><a href=/oar>{name}</a></h3>{}</div>"
            "|<aside><a href=/oar><img src=o.png><b>{name}</b>{}</a></aside>"
        )
        name = "".join(self._chance.choices(ascii_lowercase, k=7))  # No name is to be learnt.
        return self._one_of(designs).format(price, name=name)

    def _related(self) -> str:
        cards = (
            f"<li><a href=/p/{number}><img src=p.png>Oar</a>{self._written(self._amount(0.3, 3))}"
            for number in range(self._chance.randint(2, 6))
        )
        return f"<h2>More</h2><ul>{''.join(cards)}</ul>"

    def _button(self) -> str:
        if not self._happens(0.75 if self.price else 0.3):
            return ""
        name = self._one_of("||add-to-cart|btn-buy")
        return f"<button class='{name}'>{self._one_of(self._words.buy)}</button>"

    def _line(self, wordings: str, amount: Decimal, names: str, tag: str = "p") -> str:
        money = self._written(amount)
        text = self._one_of(wordings).format(f"<b>{money}</b>" if self._happens(0.2) else money)
        return f"<{tag} class='{self._one_of(names)}'>{text}</{tag}>"

    def _written(self, amount: Decimal) -> str:
        point = "." if self._words.language == "en" else ","
        return self._money.format(str(amount).replace(".", point))

    def _amount(self, least: float, most: float) -> Decimal:
        """Return an amount between two multiples of the price."""
        return (self._base * Decimal(self._chance.uniform(least, most))).quantize(self._unit)

    def _one_of(self, alternatives: str) -> str:
        return self._chance.choice(alternatives.split("|"))

    def _happens(self, share: float) -> bool:
        return self._chance.random() < share
