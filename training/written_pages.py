"""Written texts as pages, in the kinds of template that walls and honest pages both come in."""

import random
from html import escape

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.markers import Wall
from training.texts import WrittenText

_SITES = ("Northgate", "Acme", "Lumen", "Kiosk 24", "Vela", "")
_SIGN_IN = "<form><input name=user><input type=password><button>OK</button></form>"
_MESSAGE = "<form><input name=name><input type=email><textarea></textarea></form>"
_CODE = "<code>7f3a</code>"
_MENU = "".join(f"<li><a href=/{n}>{n}</a>" for n in range(14))
_TILES = "".join(f"<a href=/p{n}><img src=/{n}.jpg>No. {n}</a>" for n in range(6))


def quoting(wall: WrittenText, line: str, chance: random.Random) -> Page:
    """Return an honest page that shows a wall's words, as a diff, a manual or a bug report does."""
    tag = chance.choice(("pre", "blockquote", "ins"))
    honest = WrittenText("", None, " ".join(line.split()[:4]), line)
    return page_of(honest, chance, f"<{tag}>{escape(wall.title)} {escape(wall.text)}</{tag}>")


def padded(wall: WrittenText, lines: list[str], chance: random.Random) -> Page:
    """Return a wall that goes on with ordinary prose, such as the site's latest news."""
    return page_of(wall, chance, f"<p>{escape(' '.join(lines))}</p>")


def page_of(written: WrittenText, chance: random.Random, beside: str = "") -> Page:
    """Both kinds get the same boilerplate, so that only real pages teach what that is a sign of.

    `beside` is some more HTML for its content.
    """
    site, text = chance.choice(_SITES), f"<p>{escape(written.text)}</p>"
    title = " - ".join(filter(None, (written.title if chance.random() < 0.7 else "", site)))
    heading = f"<h1>{escape(written.title or site)}</h1>" * (chance.random() < 0.8)
    if written.kind is None:
        extras = {_SIGN_IN + _TILES: 1, _MESSAGE: 1, _TILES: 2, "<time>2024</time>": 3, "": 36}
        wrappers = {"dl": 2, "article": 2, "div": 24}
    else:
        extras = {_SIGN_IN: 40 * (written.kind is Wall.LOGIN), _TILES: 1, _CODE: 1, "": 30}
        wrappers = {"article": 1, "div": 40}
    extra, tag = (chance.choices(list(each), list(each.values()))[0] for each in (extras, wrappers))
    has_button = chance.random() < (0.9 if written.kind is Wall.CONSENT else 0.15)
    extra += "<button>OK</button>" * has_button
    pictures = "<img src=/logo.png>" * chance.choice((0, 0, 0, 0, 1, 1, 2, 5))
    body = f"{pictures}{heading}<{tag}>{text}</{tag}>{beside}{extra}"
    framed = f"<nav><ul>{_MENU}</ul></nav><main>{body}</main><footer>{site}</footer>"
    body = chance.choice((body, body, body, framed, framed, f"<ul>{_MENU}</ul>{body}"))
    html = f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title>{body}"
    return Page(
        RawResponse(
            "http://written.invalid/page", html.encode(), headers={"content-type": "text/html"}
        )
    )
