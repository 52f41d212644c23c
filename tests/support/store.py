"""A small shop that can change its prices, and be redesigned."""

import json
from html import escape

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.scraped_page import ScrapedPage
from tests.support.web import tagged

NAMES = ["Anchor", "Buoy", "Cleat", "Dinghy oar", "Fender", "Grab rail", "Hatch", "Jib sheet"]
MAKERS = ["Holt & Sons", "Marlow", "Seasure"]


def product(number):
    return {
        "name": NAMES[number],
        "price": f"{12 + 7 * number}.50",
        "sku": f"HB-{410 + number}",
        "maker": MAKERS[number % 3],
    }


def page(title, body, head=""):
    return (
        f"<!doctype html><html lang=en-GB><title>{title} | Chandlery</title>{head}<header><nav>"
        '<a href="/">Chandlery</a> <a href="/about">About</a></nav><p>Free delivery over £50</p>'
        f"</header><main>{body}</main><footer>The Chandlery, Oban</footer>"
    )


def scraped(text, media_type="text/html"):
    headers = {"content-type": f"{media_type}; charset=utf-8"}
    return ScrapedPage(Page(RawResponse("http://shop.test/p/lamp", text.encode(), headers=headers)))


def described(name):
    return (
        f"<p>This {name.lower()} is made for small boats that stay in the water all year. We test "
        f"each {name.lower()} in the harbour, and it comes with what you need to fit it.</p>"
    )


def cards(numbers):
    return "".join(
        f'<li class=card><a href="/p/{n}"><img src="/{n}.png" alt=""></a><h3><a href="/p/{n}">'
        f"{NAMES[n]}</a></h3><span class=price>£{product(n)['price']}</span></li>"
        for n in numbers
    )


def first_design(name, price, sku, maker):
    return (
        f"<div class=product><h1 class=title>{name}</h1><p"
        f" class=price>£{price}</p>{described(name)}"
        f"<p class=maker>{escape(maker)}</p><p>Item no: <span class=sku>{sku}</span></p>"
        "<button>Add to basket</button></div>"
    )


def second_design(name, price, sku, maker):
    return (
        f"<section class=pdp><div class=top><div><h1 class=hd>{name}</h1></div><div class=buy><div>"
        f"<span class=amount>£{price}</span></div></div></div><div"
        f" class=copy>{described(name)}</div>"
        f"<div class=by><span>{escape(maker)}</span></div>"
        f"<div class=code>Item no: <span>{sku}</span></div>"
        "<button>Add to basket</button></section>"
    )


def routes(design=first_design, changes=None):
    """`changes` has some fields' other values, by the product's number."""
    own = {n: product(n) | (changes or {}).get(n, {}) for n in range(len(NAMES))}
    pages = {f"/p/{n}": page(fields["name"], design(**fields)) for n, fields in own.items()}
    pages["/"] = page("All products", f"<h1>All products</h1><ul class=grid>{cards(own)}</ul>")
    pages["/about"] = page("About", f"<h1>About us</h1>{described('Shop counter')}")
    return {path: tagged(html) for path, html in pages.items()}


def linked_data(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def smock(prices, text=""):
    """A page that shows the price of size M, and only declares those of the other sizes."""
    offer = {"@type": "Offer", "priceCurrency": "GBP", "availability": "InStock"}
    sizes = [
        {"@type": "Product", "name": size, "sku": f"SM-{size}", "offers": offer | {"price": price}}
        for size, price in prices.items()
    ]
    group = {"@type": "ProductGroup", "name": "Smock", "hasVariant": sizes}
    body = first_design("Smock", prices["M"], "SM-M", "Marlow")
    return tagged(page("Smock", body + text, linked_data(group)))
