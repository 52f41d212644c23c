"""Pages of one site, with furniture that a page keeps when it is read alone."""

from tests.support.pages import anchors, document, prose

PROMO = (
    "Every week our editors pick the best stories from the quay and send them to thousands of "
    "readers, who tell us that they would not be without them on a stormy night."
)
RECALL = "This product has been recalled. Stop using it at once, and return it for a full refund."


def framed(title, inside, links=(), promo=PROMO):
    box = f"<div class=helpful><p>{promo}</p></div>" if promo else ""
    body = f"<main><h1>{title}</h1>{inside}{box}</main><nav><ul>{anchors(links)}</ul></nav>"
    return document(title, body)


def story(number, links=(), promo=PROMO, note=""):
    text = "".join(f"<p>{prose((number, n))}</p>" for n in range(3))
    return framed(f"Story {number}", text + note, links, promo)


def stories(count, promo=PROMO):
    paths = [f"/story/{number}" for number in range(count)]
    routes = {path: story(number, promo=promo) for number, path in enumerate(paths)}
    return routes | {"/": story("index", paths, promo)}


def product(layout, name="Trail jacket", price="$45.00", stock="In stock"):
    about = "".join(f"<p>{prose((name, n))}</p>" for n in range(4))
    offer = f"<span>{price}</span><p>{stock}</p><button>Add to cart</button>"
    inside = layout.format(title=f"<h1>{name}</h1>", about=about, offer=offer)
    menu = f"<nav><ul>{anchors(['/', '/sale'])}</ul></nav>"
    return document(f"{name} - Quay Stores", f"{menu}{inside}<footer>Quay Stores</footer>")


LAYOUTS = (
    "<main>{title}<div class=description>{about}</div><div class=buy-box>{offer}</div></main>",
    "<main>{title}<div>{about}</div><aside>{offer}</aside></main>",
    "<main>{title}<div>{about}</div></main><aside>{offer}</aside>",
    "<div><article>{title}{about}</article><div class=purchase>{offer}</div></div>",
    "<div id=content>{title}{about}</div><div id=sidebar>{offer}</div>",
    "<div class=row><div class=col>{title}{about}</div><div class=col>{offer}</div></div>",
    "<header>{title}{offer}</header><div>{about}</div>",
    "<main>{title}<section>{about}</section><form action=/cart>{offer}</form></main>",
    "<table><tr><td>{title}{about}<td>{offer}</table>",
    "<main><div class=widget>{offer}</div>{title}<div>{about}</div></main>",
    "<main>{title}<div>{about}</div><div role=complementary>{offer}</div></main>",
    "<main>{title}<div>{about}</div></main><footer class=sticky>{offer}</footer>",
)
