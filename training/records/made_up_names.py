"""Short, made-up product pages, with the ways in which shops surround a name with other words."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

_SITES, _PAGES_OF_A_SITE = 60, 10
_SYLLABLES = "ba ro mi tek sun lo ven da qui nor fel zu pa cor li wen ast ol".split()  # noqa: SIM905
_HEADINGS = (
    *["{name}"] * 14,
    *(
        "<span>{name}</span>",
        "<a href='{path}'>{name}</a>",
        "{name} <span{price_is}>{price}</span>",
    ),
    *("{name} <small{code_is}>{code}</small>", "{name}<br><span{code_is}>{code}</span>"),
    *("<span{badge_is}>{badge}</span> {name}", "{name} <span{badge_is}>{badge}</span>"),
    *("<a{brand_is} href=/b/7>{brand}</a> <span>{name}</span>", "{name} <a href=#r>({count})</a>"),
    *("<span class=brand>{brand}</span><span class=name>{name}</span>", "{first} <b>{rest}</b>"),
    *("{name} <span>{by} <a href=/b/7>{brand}</a></span>", "{first}<br>{rest}"),
    *("<span>{first}</span> <span>{rest}</span>", "<span class=sr-only>{banner}:</span> {name}"),
    *("{name} <small class=subtitle>{slogan}</small>", "{name} <button>{banner}</button>"),
)
_TITLES = (
    *["{name} | {site}", "{name} - {site}"] * 3,
    *("{name}", "{site} - {name}", "{site}: {name}", "{site} | {category} | {name}"),
    *("{name} - {category} - {site}", "{brand} {name} | {site}", "{name} {by} {brand} | {site}"),
    *("{buy} {name} {online} | {site}", "{buy} {name} - {site}", "{name} {online} {site}"),
    *("{name} | {slogan} | {site}", "{name}, {price} - {site}", "{name} {code} - {site}"),
    *("{site}", "{site} - {slogan}", "{slogan} | {site}", "{banner} - {slogan}"),
    *("{first} {slogan} | {site}", "{name} | {brand} | {site}", "{site} {name}"),
    *(
        "{brand} {name} - {category} - {site}",
        "{code} | {site}",
        "{brand} {name} - {slogan} - {site}",
        "{brand} | {name} | {site}",
    ),
)
_WORDS = {
    "badge": "New|Sale|-20%|Bestseller|Neu|Nouveau|Oferta|Sold out|In stock|Exclusive",
    "banner": "Product details|Shop|Products|Your basket|Details|Produktdetails|Mon compte|Tienda"
    "|Description|Customer reviews|Newsletter|Share|Select a size|Menu|Sign in|Warenkorb",
    "buy": "Buy|Shop|Order|Acheter|Comprar|Купить|Kup",
    "online": "online|kaufen|online bestellen|at the best price|pas cher|for sale|kopen|on",
    "by": "by|von|par|from",
    "code": "P-{}|#{}|Item # {}|SKU: {}|Art.-Nr. {}|(Ref. {})|Model {}",
}
_CLASSES = {
    "name": "|||product-title|product_name|title|page-title|entry-title|name|x7|pdp-heading",
    "price": "|price|amount",
    "code": "|sku|item-id|code|ref",
    "badge": "badge|label|tag|flag",
    "brand": "|brand|vendor|manufacturer|designer",
    "logo": "|logo|site-title|site-name|brand",
    "banner": "|||title|page-title|modal-title|section-heading",
}


class NamedPage(NamedTuple):
    site: str
    url: str
    html: str
    names: tuple[str, ...]
    """Any is right. A brand may be part of a name that the page gives together with it."""


def named_pages() -> Iterator[NamedPage]:
    dice = Random(0)
    for number in range(_SITES * _PAGES_OF_A_SITE):
        yield _Shop(dice).page(f"made up {number % _SITES}")


class _Shop:
    def __init__(self, dice: Random) -> None:
        self._dice = dice
        first, rest = self._phrase(1, 2), self._phrase(1, 5) + self._measure()
        name = first if self._happens(0.08) else f"{first} {rest}"
        slug = name.lower().replace(" ", "-")
        self._parts = {
            **{kind: self._one_of(words) for kind, words in _WORDS.items()},
            **{f"{kind}_is": f" class='{self._one_of(names)}'" for kind, names in _CLASSES.items()},
            "name": name,
            "first": first,
            "rest": name.removeprefix(first).strip(),
            "brand": self._phrase(1, 2),
            "site": self._phrase(1, 3),
            "category": self._phrase(1, 3),
            "slogan": self._phrase(3, 7).capitalize(),
            "price": f"${dice.randint(5, 400)}.99",
            "count": dice.randint(1, 90),
            "path": dice.choice([f"/p/{slug}", f"/{slug}-771.html", "/item?id=771"]),
        }
        self._parts["code"] = str(self._parts["code"]).format(dice.randint(1000, 999_999))

    def page(self, site: str) -> NamedPage:
        parts = self._parts
        title = self._dice.choice(_TITLES)
        html = f"<meta charset=utf-8><title>{title}</title>{self._top()}{self._product(title)}"
        host = str(parts["site"]).replace(" ", "") if self._happens(0.7) else self._phrase(1, 1)
        url = f"https://{host.lower()}.invalid{parts['path']}"
        names = ["{name}", "{brand} {name}"] if title.startswith("{brand} {name}") else ["{name}"]
        return NamedPage(site, url, html.format(**parts), tuple(x.format(**parts) for x in names))

    def _top(self) -> str:
        logo = self._one_of(
            "<h1{logo_is}><a href=/>{site}</a></h1>|<h1{logo_is}>{site}</h1>|<a href=/>{site}</a>"
            "|<a href=/><img src=l.png alt='{site}'></a>|<div{logo_is}>{site}</div>||"
        )
        menu = "".join(
            f"<li><a href=/c/{n}>{self._phrase(1, 2)}</a>" for n in range(self._dice.randint(0, 30))
        )
        last = self._one_of("<span>{name}</span>|<b>{name}</b>|{code}|<a href=/b/7>{brand}</a>|")
        trail = f"<div class=breadcrumb><a href=/>Home</a> <a href=/c>{{category}}</a> {last}</div>"
        tag = self._one_of("header|div")
        return f"<{tag}>{logo}<ul>{menu}</ul></{tag}>" + trail * self._happens(0.5)

    def _product(self, title: str) -> str:
        tag = self._one_of("h1|h1|h1|h1|h1|h1|h2|h2|h3|div")
        is_named = tag == "div" and "{name}" not in title
        named = " class=product-name" if is_named else "{name_is}"
        heading = f"<{tag}{named}>{self._dice.choice(_HEADINGS)}</{tag}>"
        if title.startswith("{name} ") and title[7] in "|-" and self._happens(0.1):
            heading = ""
        banner = self._one_of("<h1{banner_is}>{banner}</h1>|<h1{banner_is}>{category}</h1>")
        alt = self._one_of("{name}|{name}|{brand} {name}|{name} - 1|{first}||")
        state = self._one_of(
            '"name": "{name}"|"name": "{name}", "brand": "{brand}"|"brand": "{brand}"'
            '|"category": "{category}"|"sku": "{code}"'
        )
        other = f"<li><a href=/p/2><h3>{{first}} {self._phrase(1, 3)}</h3></a><p>$12.00</p>"
        is_branded = title.startswith("{brand}")
        pieces = [
            (banner, 0.08 if tag == "h1" else 0.45),
            (f"<img src=p.png alt='{alt}'>", 0.9),
            (
                self._one_of("<h2{brand_is}>{brand}</h2>|<a{brand_is} href=/b/7>{brand}</a>"),
                0.8 if is_branded else 0.3,
            ),
            ("<img src=b.png alt='{brand}' title='{brand}'>", 0.25),
            (heading, 1),
            ("<p>{code}</p><input type=hidden value='{code}'>", 0.2),
            ("<input type=hidden value='{name}'>", 0.15),
            (
                self._one_of("<h2>{slogan}</h2>|<p>{slogan}</p>|<p>{code}</p>|<h4>{banner}</h4>"),
                0.4,
            ),
            ("<p class=price>{price}</p>", 0.9),
            ("<button>Add to cart</button>", 0.8),
            (self._one_of("<h2>{banner}</h2>|<h2>{name} {banner}</h2>|<h1>{banner}</h1>"), 0.4),
            (f"<p>{self._phrase(20, 40).capitalize()}.</p>", 1),
            (f"<ul>{other * 3}</ul>", 0.3),
            (f"<script>var item = {{{{{state}}}}}</script>", 0.35),
            ('<script>track("{brand}")</script>', 0.6 * is_branded),
            ("<footer>{site}</footer>", 0.5),
        ]
        return "".join(html for html, share in pieces if self._happens(share))

    def _measure(self) -> str:
        return self._one_of("||||| 500 ml|, Blue| - Black| (Pack of 3)| X200| 2.0")

    def _phrase(self, least: int, most: int) -> str:
        count = self._dice.randint(least, most)
        return " ".join("".join(self._dice.sample(_SYLLABLES, 3)).title() for _ in range(count))

    def _one_of(self, alternatives: str) -> str:
        return self._dice.choice(alternatives.split("|"))

    def _happens(self, share: float) -> bool:
        return self._dice.random() < share
