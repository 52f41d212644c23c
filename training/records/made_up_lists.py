"""Small made-up pages, for what real ones lack: plain markup, short lists and sold-out goods."""

import json
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from training.saving import SEED

_GOODS = (
    *("Kettle", "Oak stool", "Linen apron, blue", "Trail shoe GTX", "Chisel set 6 pc", "Mug"),
    *("Wanderrucksack 30 l", "Théière en fonte", "Silla plegable", "Чайник Лира", "鉄瓶 1.2L"),
    *("The Salt Road", "USB-C hub 7-in-1", "Wool socks (3 pairs)", "Compass", "Garden hose 20 m"),
)
_CATEGORIES = (
    "Kitchen",
    "All products",
    "Sale",
    "New in",
    "Outdoor gear",
    "Möbel",
    "Gifts for him",
)
_STORIES = (
    *("Why rents keep rising", "A week on the canal", "Council approves new bridge"),
    *("How we cut our costs", "Ten years of the market hall", "Notes from the allotment"),
)
_JOBS = ("Senior Accountant", "Warehouse Operative", "Backend Engineer", "Nurse", "Sales Manager")
_JOB_NOTES = (
    "This job is no longer available",
    "Salary not available",
    "Sueldo no disponible",
    "Available now",
    "Ref: HR-2041",
    "Job code: 77120",
)
_BRANDS = ("Norda", "Hale & Sons", "Kivi", "Brisa", "Tamber Works", "Old Mill Supply", "Ferro")
_BUY = ("Add to cart", "Add to basket", "Buy now", "In den Warenkorb", "Ajouter au panier", "Osta")
_MORE = (
    "You may also like",
    "Related products",
    "Kunden kauften auch",
    "More from us",
    "Try these",
)
_SOLD_OUT = ("Sold out", "Out of stock", "Currently unavailable", "Ausverkauft", "Agotado")
_NOTICES = ("This item is no longer available", "Rupture de stock", "Нет в наличии", "在庫切れ")
_EXTRAS = (
    "<a href='{href}?quick=1'>QUICK VIEW</a>",
    "<a class=btn href='{href}'>View details</a>",
    "<a href='{href}#reviews'>Rating 4.{n} out of 5</a>",
    "<span class=rating-title>Rated {n}.5 out of 5 stars</span>",
    "<a href='/brands/{brand}'>{brand}</a>",
    "<h4 class=vendor-name><a href='/{brand}'>{brand}</a></h4>",
    "<a href='/company/{n}'>{brand} {n} Inc.</a>",
    "<a href='/sellers/{n}'>{brand} Trading {n}</a>",
    "<h3><a href='/manufacturer/{n}'>{brand} GmbH</a></h3>",
    "<h3 class=brand>{brand}</h3>",
    "<div class=brand>{brand}</div>",
    "<span class=badge>New</span>",
    "<a href='{href}'>Schnellansicht</a>",
    "<h5><a href='{href}?modal'>Vista rápida</a></h5>",
    "<p>{n} colours</p>",
    "<img src=stars.png alt='{n}2 Reviews'>",
    "<p>Ships in {n} days from our own warehouse, and comes with a guarantee of two years.</p>",
    "<button>{buy}</button>",
    "<p>In stock</p>",
)
_TITLES = (
    "<h2><a href='{href}'>{name}</a></h2>",
    "<h3><a href='{href}'>{name}</a></h3>",
    "<a href='{href}'><h4>{name}</h4></a>",
    "<a href='{href}'>{name}</a>",
    "<a class=title href='{href}'>{name}</a>",
    "<div class=name><a href='{href}'>{name}</a></div>",
    "<h3>{name}</h3><a href='{href}'></a>",
    "<a href='{href}'><img src=a.jpg></a><p>{name}</p>",
    "<a href='{href}'><img src=a.jpg alt='{name}'></a>",
    "<a href='{href}' aria-label='{name}'></a><img src=a.jpg>",
)
_CAPTIONS = (
    "A tall {name} on a table in a bright room, with plants and books.",
    "Photo of {name} by {brand}, seen from the front",
    "{brand} - {name} | Buy online",
    "Product image: {name}",
    "Model wearing look {n} outdoors",
    "IMG_20{n}4_final",
    "{n}7 ratings",
)
"""What a picture's `alt` says when it is not the name."""
_PLAIN_DESIGNS = (
    "<a href='{href}'>{name}</a> {price}",
    "<h3>{name}</h3>{price}<a href='{href}'>More</a>",
    "<h3>{name}</h3>{price}<button>{buy}</button>",
    "<img src=a.jpg><h2>{name}</h2>{price}<button>{buy}</button>",
)
_FRAMES = (
    ("<ul>{}</ul>", "<li class='{}'>{}</li>"),
    ("<div>{}</div>", "<div class='{}'>{}</div>"),
    ("<div class=grid>{}</div>", "<div class='{}'>{}</div>"),
    ("<section>{}</section>", "<article class='{}'>{}</article>"),
    ("<table>{}</table>", "<tr class='{}'><td>{}</td></tr>"),
)
_PATHS = ("/p/", "/product/", "/products/", "/item/", "/", "/a", "view.php?id=", "/shop/x/")
_SENTENCE = "It is made in small batches, and people who have tried it tend to keep it for years. "


class MadeUpPage(NamedTuple):
    kind: str
    url: str
    html: str
    names: list[str]
    """Those of the products that it lists."""


def made_up_pages(count: int) -> Iterator[MadeUpPage]:
    for number in range(count):
        yield _Site(Random(SEED + number)).page()


class _Site:
    def __init__(self, random: Random) -> None:
        self._random, self._one = random, random.choice
        self._money = self._one(("£{}.50", "${}", "{},90 €", "€{}.00", "{} zł"))
        self._price_tag = self._one(
            (
                "<p class=price>{}</p>",
                "<span class=price>{}</span>",
                "<p>{}</p>",
                "<b>{}</b>",
                " {} ",
            )
        )
        self._names: list[str] = []
        self._head = ""

    def page(self) -> MadeUpPage:
        makers: list[tuple[str, Callable[[], tuple[str, str]]]] = [
            *[("product", self._product), ("product_list", self._list)] * 4,
            ("article", self._article),
            ("article", self._tiles),
            *[("job", self._job)] * 2,
            *[("service", self._plans)] * 2,
        ]
        kind, make = self._one(makers)
        title, body = make()
        top = self._maybe("<nav><a href=/>Home</a> <a href=/help>Help</a></nav>")
        top += self._maybe("<p>Free shipping over $60</p>")
        html = (
            f"<!doctype html><meta charset=utf-8><title>{title}</title>{self._head}"
            f"<header>{top}</header><main><h1>{title}</h1>{body}</main><footer>Our shop</footer>"
        )
        path = self._one(("", "page", "a/b", "item-7", "en/shop/x", "p/x" * (kind == "product")))
        return MadeUpPage(kind, f"http://shop.invalid/{path}", html, self._names)

    def _product(self) -> tuple[str, str]:
        name = self._one(_GOODS)
        buy, code = f"<button>{self._one(_BUY)}</button>", "<p>SKU: KT-2041</p>"
        sold_out = self._one(("<p>{}</p>", "<button disabled>{}</button>", "<b class=stock>{}</b>"))
        sold_out = sold_out.format(self._one(_SOLD_OUT + _NOTICES))
        price = self._maybe(f"<del>{self._amount()}</del>", 0.2) + self._price()
        price += self._maybe(self._one(("<p>Delivery: £4</p>", "<p>or $9 a month</p>")), 0.2)
        offers = (price + buy, price + buy, price + sold_out, price + "<p>In stock</p>")
        offers += (
            *[sold_out] * 3,
            code + buy,
            price + code,
            f"<p class=price>{self._amount()}</p>",
        )
        parts = [self._one(offers), self._prose(), self._maybe("<img src=a.jpg>")]
        parts.append(self._maybe(code, 0.2))
        self._random.shuffle(parts)
        if self._random.random() < 0.2:
            self._declare(name, self._one(("Offer", "AggregateOffer")))
        others = self._maybe(self._maybe(f"<h2>{self._one(_MORE)}</h2>") + self._cards(4), 0.5)
        return name, "".join(parts) + others

    def _list(self) -> tuple[str, str]:
        title = self._one((*_CATEGORIES, f"{self._one(_GOODS)} range"))
        if self._random.random() < 0.15:
            self._declare(title, self._one(("Offer", "AggregateOffer")))
        lead = self._maybe(self._prose()) + self._maybe(f"<p>From {self._amount()}</p>", 0.1)
        lead += self._maybe("<label><input type=checkbox>Out of stock (3)</label>", 0.1)
        lead += self._maybe("<p>24 products</p><select name=sort><option>Newest</select>", 0.2)
        return title, lead + self._cards(self._one((3, 4, 12))) + self._maybe(self._prose(), 0.2)

    def _cards(self, most: int) -> str:
        random, is_priced = self._random, self._random.random() < 0.85
        design, (holder, frame) = self._design(is_priced), self._one(_FRAMES)
        kind = self._one(("card", "item", "tile", "product", "col", "")) if is_priced else "product"
        path = self._one(_PATHS if is_priced else _PATHS[:2])
        self._names = random.sample(_GOODS, random.randint(2, most))
        if design.count("<h") == 1 and "{name}</h" in design and random.random() < 0.2:
            self._names = self._names[:1] * len(self._names)  # They are sizes of one product.
        has_slugs, buy, cards = random.random() < 0.3, self._one(_BUY), []
        for n, name in enumerate(self._names):
            href = path + ("-".join(name.lower().split()) if has_slugs else str(n))
            values = {"href": href, "name": name, "n": n, "brand": self._one(_BRANDS), "buy": buy}
            inner = design.format(price=self._price(), **values)
            inner += self._maybe(f"<p>{_SENTENCE * 14}</p>", 0.04)
            inner += self._maybe(f"<p>{self._one(_SOLD_OUT)}</p>", 0.05)
            cards.append(frame.format(kind, inner))
        return holder.format("".join(cards))

    def _design(self, is_priced: bool) -> str:
        """Return a card's markup. One without a price has a picture or a button to buy."""
        if is_priced and self._random.random() < 0.3:
            return self._one(_PLAIN_DESIGNS)
        parts = [self._one(_TITLES), *self._random.sample(_EXTRAS, self._one((0, 0, 1, 2, 3)))]
        parts.append("{price}" if is_priced else "")
        self._random.shuffle(parts)
        picture = self._one(("<img src=a.jpg>", "<a href='{href}'><img src=a.jpg alt=''></a>"))
        if self._random.random() < 0.3 and not any("='{name}'" in part for part in parts):
            picture = f"<a href='{{href}}'><img src=a.jpg alt='{self._one(_CAPTIONS)}'></a>"
        if is_priced:
            return self._maybe(picture) + "".join(parts)
        return "".join(self._one(([picture, *parts], [*parts, "<button>{buy}</button>"])))

    def _article(self) -> tuple[str, str]:
        sums = f"<p>It came to {self._amount()} in the end, and the tickets sold out in a day.</p>"
        fact = self._maybe(f"<p>Entry: <span class=price>{self._amount()}</span></p>", 0.2)
        byline = self._maybe("<p class=byline>By Ana Reis, <time>3 May 2021</time></p>", 0.7)
        body = byline + self._prose() + sums + self._prose() + self._prose() + fact
        shop = self._one(("<aside>{}</aside>", "<div class=related>{}</div>")).format(
            self._cards(4)
        )
        return self._one(_STORIES), f"<article>{body}</article>{self._maybe(shop, 0.3)}"

    def _tiles(self) -> tuple[str, str]:
        """Return a page whose cards are of stories, categories or jobs."""
        names, path, more = self._one(
            (
                (_STORIES, "blog", "<time>3 May</time><p>We spent {} on it, and learnt a lot.</p>"),
                (_STORIES, "customers", "<p>{} saved</p>"),
                (_CATEGORIES, self._one(("category", "collections", "c")), "<p>12 products</p>"),
                (_JOBS, "jobs", "<p>Leeds, full-time</p><p class=salary>{} per hour</p>"),
            )
        )
        design = self._maybe("<img src=a.jpg>") + self._one(_TITLES[:6])
        cards = (
            design.format(href=f"/{path}/{n}", name=name) + more.format(self._amount())
            for n, name in enumerate(names[: self._random.randint(2, 6)])
        )
        return "Latest", "".join(f"<div class=card>{card}</div>" for card in cards)

    def _job(self) -> tuple[str, str]:
        pay = self._one(
            ("<p>Salary: {}</p>", "<p class=salary>{} per hour</p>", "<p>{} a year</p>")
        )
        body = f"<p>Leeds</p><p>Full-time</p>{pay.format(self._amount())}{self._prose()}"
        body = self._maybe(f"<p>{self._one(_JOB_NOTES)}</p>", 0.4) + body
        return self._one(_JOBS), body + self._maybe("<a class=btn href=/apply>Apply now</a>", 0.8)

    def _plans(self) -> tuple[str, str]:
        period = self._one(("/month", " per user", " / year", "/mo", " a month", " per year", ""))
        action = self._one(("Start free trial", "Get started", "Buy now", "Choose plan", "Sign up"))
        control = self._one(
            (
                "<a href='/signup?plan={0}'>{1}</a>",
                "<a href=/go/{0}>{1}</a>",
                "<button>{1}</button>",
            )
        )
        perks = self._maybe("<ul><li>5 users<li>Email support</ul>", 0.6)
        plans = (
            f"<div class={self._one(('plan', 'tier'))}><h3>{plan}</h3><p class=price>"
            f"{self._amount()}{period}</p>{perks}"
            f"{control.format(plan, action)}</div>"
            for plan in ("Starter", "Pro", "Team", "Enterprise")[: self._random.randint(2, 4)]
        )
        title = self._one(("Pricing", "Plans and pricing", "Choose your plan", "Preise"))
        return title, self._maybe(self._prose()) + "".join(plans)

    def _declare(self, name: str, offer: str) -> None:
        offers = {"@type": offer, "price" if offer == "Offer" else "lowPrice": "12.50"}
        data = json.dumps({"@type": "Product", "name": name, "offers": offers})
        self._head = f"<script type=application/ld+json>{data}</script>"

    def _prose(self) -> str:
        return f"<p>{_SENTENCE * self._one((1, 1, 2, 3, 8))}</p>"

    def _price(self) -> str:
        return self._price_tag.format(self._amount())

    def _amount(self) -> str:
        return self._money.format(self._random.randint(3, 400))

    def _maybe(self, html: str, chance: float = 0.5) -> str:
        return html if self._random.random() < chance else ""
