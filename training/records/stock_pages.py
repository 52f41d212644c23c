"""Made-up pages for the stock model, since few saved pages are sold out or mislead."""

import random
from collections.abc import Iterator, Mapping
from html import escape

import turbohtml
from turbohtml import Element

from occam_crawler.page.texts import parent_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.products.stock.availability import (
    IN_STOCK,
    OUT_OF_STOCK,
    Stock,
    value_of,
)
from occam_crawler.records.products.stock.wording import Meaning
from training.records.stock_wording import phrases
from training.saving import SEED

_NAME = "Oak shelf"
_PLAIN = ["", "", "", "stock", "availability", "status", "product-status", "note", "text-sm", "msg"]
_OF_OUT = [*_PLAIN, "stock out-of-stock", "sold-out", "alert", "unavailable", "soldout"]
_OF_IN = [*_PLAIN, "stock in-stock", "available", "text-success"]
_BADGES = ["badge badge--sold-out", "badge price__badge-sold-out", "badge soldout", "badge"]
_BUTTONS = ["", "", "btn", "btn btn-primary", "button add-to-cart", "product-form__submit", "buy"]
_OTHERS = ["pickup", "store-stock", "delivery-option", "modal", "tooltip", "legend", "review"]
_DIALOGS = ["modal", "popup", "cart-drawer", "tooltip", "toast", "overlay", "dialog-box"]
_BINDINGS = ["v-if=gone", "x-show=gone", "ng-show=gone", "aria-hidden=true", "x-cloak", "v-else"]
_REMINDERS = ["back-in-stock", "notify-me", "restock-form", "waitlist", "stock-alert"]
_BRANCHES = ["pickup-availability", "store-stock", "branch", "filiale", "click-collect"]
_UNKNOWN_LABELS = ["Í körfu", "Shto në shportë", "Ychwanegu", "Weka", "Səbətə at", "", "+"]


def made_up_pages(count: int) -> Iterator[tuple[VisiblePage, str]]:
    """Yield pages in many languages and layouts, each with its product's stock."""
    chance = random.Random(SEED)
    languages = [*phrases(), *["en"] * 10]
    for _ in range(count):
        writer = _Writer(chance, phrases()[chance.choice(languages)])
        stock = chance.choice([IN_STOCK, OUT_OF_STOCK])
        body = turbohtml.parse(writer.page(stock)).select_one("body")
        yield VisiblePage(body, _NAME), stock


class _Writer:
    def __init__(self, chance: random.Random, words: Mapping[str, list[str]]) -> None:
        self._chance, self._words = chance, words

    def page(self, stock: str) -> str:
        pick = self._chance.choice
        parts = pick(self._in_stock() if stock == IN_STOCK else self._sold_out())
        price = pick(["<p class=price>$12</p>", "<p class=price>$12</p>", "<p>$12</p>", ""])
        parts = [part + self._filler(0, pick([0, 0, 2, 8])) for part in (price, *parts)]
        self._chance.shuffle(parts)
        parts.insert(pick([0, 0, 0, 0, 1]), f"<h1>{_NAME}</h1>{self._filler(0, pick([0, 3, 15]))}")
        later = self._filler(35, 150) + pick(["", "<p class=price>$7</p>"])
        later += pick(["", self._far_sign(stock)])
        earlier = pick(["", "", "", self._earlier_sign(stock) + self._filler(25, 55)])
        return f"{earlier}{self._filler(0, 30)}<div>{''.join(parts)}</div>{later}"

    def _in_stock(self) -> list[list[str]]:
        """Return the ways to show it. A theme's badge is always there, but hidden."""
        said, button = self._statement("in", _OF_IN), self._button("buy")
        badge = f"<div class=price><span class='{self._chance.choice(_BADGES)}'>{self._say('out')}"
        badge += "</span></div>"
        label = self._chance.choice(_UNKNOWN_LABELS)
        foreign = f"<button class='btn add-to-cart'>{label}</button>"
        aside = f"<div><p>{self._say('not_product')}</p>{self._statement('out', _OTHERS)}</div>"
        plain = [[said], [button], [said, button], [said, self._button("buy", "disabled")]]
        misleading = [
            [badge, button],
            [badge + self._filler(3, 20) + button],
            [said, button, aside],
            *([self.idle_notice(), button] for _ in range(7)),
            [self.idle_notice(), said, button],
            [self._of_others("out"), said],
        ]
        return [*plain, *plain, *misleading, [foreign], [self._filler(40, 250) + button]]

    def _sold_out(self) -> list[list[str]]:
        """Return the ways to show it. A script may be what disables the button."""
        said, waiting = self._statement("out", _OF_OUT), self._button("wait")
        off, relabelled = self._button("buy", "disabled"), self._button("out", "disabled")
        badge = f"<span class='{self._chance.choice(_BADGES)}'>{self._say('out')}</span>"
        wish = f"<button class='add-to-cart wishlist'>{self._say('other')}</button>"
        still_on = [said, self._button("buy")]
        plain = [[said], [said], [said, off], [said, waiting], [relabelled], [said, relabelled]]
        row = f"<table><tr><td>{self._say('label')}</td><td>{self._say('out')}</td></tr></table>"
        badged = [[badge], [badge, off], [badge, relabelled]]
        reminders = [[self._reminder()], [self._reminder(), off], [said, self._reminder()]]
        bound = self._bound(said)
        others = [[said, self._of_others("in")], [relabelled, self._of_others("in")], [bound]]
        return [*plain, *badged, [row], [said, wish], *[still_on] * 3, *reminders, *others]

    def idle_notice(self) -> str:
        """Return a "Sold out" that is hidden by a style sheet or a script, or is another's."""
        pick, said = self._chance.choice, self._statement("out", _OF_OUT)
        dialog = f"<div class='{pick(_DIALOGS)}'>{said}{self._filler(0, 2)}</div>"
        others = [self._of_others("out"), self._of_others("out")]
        both = self._bound(dialog)
        return pick([dialog, both, self._bound(said), self._bound(said), self._reminder(), *others])

    def _bound(self, notice: str) -> str:
        binding = self._chance.choice(_BINDINGS)
        alone = f"<p {binding}>{self._say('out')}</p>"
        return self._chance.choice([f"<div {binding}>{notice}</div>", alone])

    def _reminder(self) -> str:
        pick, said = self._chance.choice, self._statement("out", _OF_OUT)
        waiting = pick([self._button("wait"), "<button>OK</button>"])
        form = f"<form class='{pick(['', *_REMINDERS])}'>{said}<input type=email>{waiting}</form>"
        button = f"<div class='{pick(_REMINDERS)}'>{self._button('out')}</div>"
        return pick([form, form, button, f"<div class='{pick(_REMINDERS)}'>{said}{waiting}</div>"])

    def _of_others(self, kind: str) -> str:
        """Return the stock of shops nearby, of other variants or of other products."""
        pick, said = self._chance.choice, self._statement(kind, _PLAIN)
        branch = f"<div class='{pick(_BRANCHES)}'><b>Leeds</b>{said}</div>"
        titled = (
            f"<div><p>{pick(['Your store: Leeds', 'Filiale Ulm', 'En magasin'])}</p>{said}</div>"
        )
        tag, picture = pick(["li", "div"]), pick(["", "<a href=/p><img src=p.jpg></a>"])
        stocks = [said, *(self._statement(pick(["in", "out", "other"]), _PLAIN) for _ in "ab")]
        self._chance.shuffle(stocks)
        rows = "".join(f"<{tag}>{picture}<b>Leeds</b>{each}</{tag}>" for each in stocks)
        tile = f"<div><a href=/p><img src=p.jpg></a><p>Stool</p>{said}</div>"
        return pick([branch, titled, f"<ul>{rows}</ul>", f"<ul>{rows}</ul>", tile])

    def _earlier_sign(self, stock: str) -> str:
        """Return what may stand long before the heading: a template's text, or the box to buy."""
        unused = self._statement("out", _PLAIN)
        return self._chance.choice([unused, self._button("buy")]) if stock == IN_STOCK else ""

    def _far_sign(self, stock: str) -> str:
        """Return another product's sign, or a review's."""
        if stock == IN_STOCK:
            return self._statement("out", _PLAIN)
        sign = self._chance.choice([self._button("buy"), self._statement("in", _PLAIN)])
        return f"<ul>{f'<li><p>Stool</p>{sign}</li>' * self._chance.randint(1, 4)}</ul>"

    def _statement(self, kind: str, classes: list[str]) -> str:
        tag = self._chance.choice(["p", "p", "div", "span", "strong", "li"])
        return f"<div><{tag} class='{self._chance.choice(classes)}'>{self._say(kind)}</{tag}></div>"

    def _button(self, kind: str, state: str = "") -> str:
        label, names = self._say(kind), f"class='{self._chance.choice(_BUTTONS)}' {state}"
        button = f"<button {names}>{label}</button>"
        others = [f"<input type=submit {names} value='{label}'>", f"<a href=/c {names}>{label}</a>"]
        return self._chance.choice([button, button, f"<form>{button}</form>", *others])

    def _say(self, kind: str) -> str:
        return escape(self._chance.choice(self._words[kind]))

    def _filler(self, least: int, most: int) -> str:
        return "<p>Solid wood</p>" * self._chance.randint(least, most)


def as_sold_out(visible: VisiblePage, chance: random.Random) -> VisiblePage | None:
    """Change a real page to how its shop might show it when sold out. Its tree is used up."""
    signs = Stock(visible).signs
    near = [sign for sign in signs if _is_near(visible, sign.element)]
    if not (near and visible.heading):
        return None
    wording = chance.choice(phrases()[chance.choice(["en", *phrases()])]["out"])
    for sign in near:
        if sign.wording.meaning is Meaning.BUY:
            sign.element.attrs["disabled"] = ""
        sign.element.text = wording if sign is near[0] else ""
    return VisiblePage(visible.body, visible.heading.text)


def with_an_idle_notice(visible: VisiblePage, chance: random.Random) -> VisiblePage | None:
    """Add a false "Sold out" to a real page that shows that it is in stock. Its tree is changed."""
    if not (visible.heading and any(map(value_of, Stock(visible).signs))):
        return None
    writer = _Writer(chance, phrases()[chance.choice(["en", *phrases()])])
    notice = turbohtml.parse(f"<div>{writer.idle_notice()}</div>").select_one("div")
    near = visible.texts[max(0, visible.start - 30) : visible.start + 60]
    place = parent_of(chance.choice(near))
    if place.closest("a, button, select, h1") or place.tag == "body":
        return None
    place.insert_after(notice)
    return VisiblePage(visible.body, visible.heading.text)


def _is_near(visible: VisiblePage, element: Element) -> bool:
    places = (visible.places.get(node) for node in element.descendants)
    place = next((each for each in places if each is not None), visible.start)
    return abs(place - visible.start) < 60
