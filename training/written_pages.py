"""Written texts as pages, in the kinds of template that walls and honest pages both come in."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape, unescape

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.markers import Wall
from training.texts import WrittenText

_SITES = ("Northgate", "Acme", "Lumen", "Kiosk 24", "Vela", "")
_SIGN_IN = "<form><input name=user><input type=password><button>OK</button></form>"
_SIGN_UP = "<form><input name=name><input type=email><input type=password><input type=password>"
_MESSAGE = "<form><input name=name><input type=email><textarea></textarea></form>"
_NEWSLETTER = "<form><input type=email><button>OK</button></form>"
_CODE = "<code>7f3a</code>"
_COUNTER = "<script src=//counter.invalid/count.js></script>"
_MENU = "".join(f"<li><a href=/{n}>{n}</a>" for n in range(14))
_TILES = "".join(f"<a href=/p{n}><img src=/{n}.jpg>No. {n}</a>" for n in range(6))
_EXTRAS: Mapping[Wall | None, Mapping[str, int]] = {
    None: {_SIGN_IN + _TILES: 1, _MESSAGE: 2, _NEWSLETTER: 2, _TILES: 2, "<time>2024</time>": 3},
    Wall.LOGIN: {_SIGN_IN: 30, _SIGN_UP: 8, _NEWSLETTER: 8},
    Wall.ERROR: {_MESSAGE: 6, _CODE: 1},
    Wall.PARKED: {_NEWSLETTER: 6, _TILES: 2},
}
"""What follows a kind of text, and how often. Nothing does 30 times."""
_UNFILLED = (
    "<div id=root></div>",
    "<div id=app></div>",
    "<div class=spinner></div>",
    "<p>Loading...</p>",
    "<p>{{ name }} {{ price }}</p>",
    "<div id=rows></div><script>show(document.getElementById('rows'))</script>",
)
_MACHINERY = {
    "<body class=error404>": Wall.NOT_FOUND,
    "<link rel=canonical href=/404>": Wall.NOT_FOUND,
    "<img src=/images/404.jpg>": Wall.NOT_FOUND,
    "<body class=maintenance>": Wall.ERROR,
    "<div class=h-captcha></div>": Wall.CAPTCHA,
    "<script>document.cookie='seen=1';location.reload()</script>": Wall.CHALLENGE,
    f"<h1>Sign in</h1>{_NEWSLETTER}": Wall.LOGIN,
    f"<h1>Log in</h1>{_SIGN_IN}": Wall.LOGIN,
}
_REPORTS = ('Some sites say "{}"', "If a page tells you {}", 'The message reads "{}"', "It says {}")


def page_of(written: WrittenText, chance: random.Random, beside: str = "") -> Page:
    """Both kinds get the same boilerplate, so that only real pages teach what that is a sign of.

    `beside` is some more HTML for its content.
    """
    site, text = chance.choice(_SITES), f"<p>{escape(written.text)}</p>"
    title = " - ".join(filter(None, (written.title if chance.random() < 0.7 else "", site)))
    heading = f"<h1>{escape(written.title or site)}</h1>" * (chance.random() < 0.7)
    wrappers = {"article": 1, "div": 40} if written.kind else {"dl": 2, "article": 2, "div": 24}
    extras = {**_EXTRAS.get(written.kind, {_TILES: 1, _CODE: 1}), "": 30}
    extra, tag = (chance.choices(list(each), list(each.values()))[0] for each in (extras, wrappers))
    has_button = chance.random() < (0.9 if written.kind is Wall.CONSENT else 0.15)
    extra += "<button>OK</button>" * has_button
    pictures = "<img src=/logo.png>" * chance.choice((0, 0, 0, 0, 1, 1, 2, 5))
    body = f"{pictures}{heading}<{tag}>{text}</{tag}>{beside}{extra}"
    framed = _framed(body, site)
    body = chance.choice((body, body, body, framed, framed, f"<ul>{_MENU}</ul>{body}"))
    return _page(title, body + _COUNTER * (chance.random() < 0.25))


def quoting(wall: WrittenText, line: str, chance: random.Random) -> Page:
    """Return an honest page that shows a wall's words, as a diff, a manual or a bug report does."""
    tag = chance.choice(("pre", "blockquote", "ins"))
    honest = WrittenText("", None, " ".join(line.split()[:4]), line)
    return page_of(honest, chance, f"<{tag}>{escape(wall.title)} {escape(wall.text)}</{tag}>")


def reporting(walls: Sequence[WrittenText], lines: Sequence[str], chance: random.Random) -> Page:
    """Return an article that tells of some walls, at times under the first one's title."""
    reports = " ".join(chance.choice(_REPORTS).format(wall.text) for wall in walls)
    paragraphs = [" ".join(chance.sample(lines, 3)) for _ in range(chance.choice((0, 1, 2, 4, 20)))]
    paragraphs.insert(chance.randint(0, 1), reports)
    is_long = len(paragraphs) > 2
    title = walls[0].title if is_long and walls[0].title else _some_words(lines, 5, chance)
    body = f"<h1>{escape(title)}</h1>" + "".join(f"<p>{escape(each)}</p>" for each in paragraphs)
    body = chance.choice((body, f"<article>{body}</article>", _framed(body, "")))
    return _page(chance.choice((title, *_SITES[:1])), body)


def article(lines: Sequence[str], chance: random.Random) -> Page:
    """Return a real page of ordinary prose, with next to no markup."""
    title = _some_words(lines, 6, chance)
    body = f"<h1>{escape(title)}</h1>{_prose(lines, chance)}"
    return _page(title, chance.choice((body, f"<article>{body}</article>", _framed(body, ""))))


def entry(word: str, lines: Sequence[str], chance: random.Random) -> Page:
    """Return a real page that lists the senses of a word, as a dictionary or a glossary does."""
    senses = "".join(f"<li>{escape(line)}" for line in chance.sample(lines, chance.randint(2, 5)))
    before, after = (escape(_some_words(lines, most, chance)) for most in (2, 8))
    body = f"<h1>{escape(word)}</h1><p>{before}</p><ol>{senses}</ol><p>{after}</p>"
    title = f"{word} - {chance.choice(('Glossary', 'Definition', *_SITES[:3]))}"
    return _page(title, chance.choice((_framed(body, ""), f"<nav><a href=/>A-Z</a></nav>{body}")))


def default_page(parked: WrittenText, lines: Sequence[str], chance: random.Random) -> Page:
    """Return a placeholder that goes on at length, as a server's does on how to set it up."""
    sample = "<pre>/etc/server/sites</pre>" * (chance.random() < 0.5)
    text = f"<div>{escape(parked.title)}</div><p>{escape(parked.text)}</p>"
    return _page(parked.title, f"{text}{sample}{_prose(lines, chance)}")


def amid_prose(wall: WrittenText, lines: Sequence[str], chance: random.Random) -> Page:
    """Return a wall that has only its first sentence, beside some ordinary prose."""
    sentences = [wall.text.partition(". ")[0].rstrip(".") + ".", " ".join(chance.sample(lines, 3))]
    return page_of(replace(wall, text=" ".join(chance.sample(sentences, 2))), chance)


def padded(wall: WrittenText, lines: list[str], chance: random.Random) -> Page:
    """Return a wall that goes on with ordinary prose, such as the site's latest news."""
    if wall.kind is Wall.NOT_FOUND:
        teasers = (f"<h3><a href=/{n}>No. {n}</a></h3><p>{escape(lines[n % 3])}" for n in range(60))
        return page_of(wall, chance, "".join(list(teasers)[: chance.randint(3, 60)]))
    return page_of(wall, chance, f"<p>{escape(' '.join(lines))}</p>")


def small_page(lines: Sequence[str], chance: random.Random, beside: str = "") -> Page:
    """Return a real page of very few words, such as a note, an index, a table or a picture.

    Nearly all the saved pages that are so small are placeholders, unlike those inside a site.
    """

    def words(most: int) -> str:
        return escape(_some_words(lines, most, chance))

    def some(template: str) -> str:
        return "".join(template.format(n, words(3)) for n in range(chance.choice((1, 2, 3, 6, 40))))

    parts = (
        words(2),
        f"<p>{words(6)}</p>",
        f"<p>{words(25)}</p>",
        f"<pre>{words(12)}</pre>",
        f"<img src=/picture.jpg alt=''><p>{words(6)}</p>",
        f"<p>{words(8)}</p><p>${chance.randint(1, 99)}.00</p><button>{words(2)}</button>",
        f"<p>{words(8)}</p>{_MESSAGE}",
        some("<a href=/{0}>{1}</a> "),
        f"<ul>{some('<li><a href=/{0}>{1}</a>')}</ul>",
        f"<ul>{some('<li><a href=/{0}>/{0}</a>')}</ul>",
        f"<ul>{some('<li>{1}')}</ul>",
        f"<table>{some('<tr><td>{1}<td>{0}')}</table>",
    )
    numbered = f"{chance.choice(('Page', 'Item', words(1)))} {chance.randint(1, 520)}"
    name = numbered if chance.random() < 0.2 else words(4)
    heading = f"<h1>{name}</h1>" * (chance.random() < 0.6)
    body = heading + "".join(chance.sample(parts, chance.choice((1, 1, 2)))) + beside
    body = chance.choice((body, body, f"<main>{body}</main>", _framed(body, words(2))))
    path = "/" + _some_words(lines, 1, chance).lower()
    title = chance.choice((*[unescape(name)] * 4, *chance.choices(_SITES, k=2), "", path))
    return _page(title, body + _COUNTER * (chance.random() < 0.25))


def in_aside(lines: Sequence[str], chance: random.Random) -> Page:
    """Return a real page that has all its text in an <aside>."""
    name = _some_words(lines, 4, chance)
    heading = f"<h1>{escape(name)}</h1>" * (chance.random() < 0.5)
    text = "".join(f"<p>{escape(line)}</p>" for line in chance.sample(lines, chance.randint(5, 12)))
    body = f"{chance.choice(('', f'<nav>{_MENU}</nav>'))}{heading}<aside>{text}</aside>"
    return _page(name, body + _COUNTER * (chance.random() < 0.25))


def unfilled(lines: Sequence[str], chance: random.Random) -> Page:
    """Return a page whose content a script has yet to bring, or that has only its heading."""
    if chance.random() < 0.8:
        return small_page(lines, chance, f"{chance.choice(_UNFILLED)}<script src=/app.js></script>")
    name = _some_words(lines, 3, chance)
    return _page(name, _framed(f"<h1>{escape(name)}</h1>", _some_words(lines, 9, chance)))


def with_machinery(lines: Sequence[str], chance: random.Random) -> tuple[Page, Wall]:
    """Return a wall that only its markup gives away, as one in an unknown language would be."""
    markup, wall = chance.choice(list(_MACHINERY.items()))
    text = escape(" ".join(chance.sample(lines, chance.choice((0, 1, 1, 1, 4, 20)))))
    menu = f"<nav>{_MENU}</nav>" * (chance.random() < 0.3)
    return _page(chance.choice(_SITES), f"{markup}{menu}<p>{text}</p>"), wall


def _prose(lines: Sequence[str], chance: random.Random) -> str:
    paragraphs = (" ".join(chance.sample(lines, 4)) for _ in range(chance.randint(2, 14)))
    return "".join(f"<p>{escape(each)}</p>" for each in paragraphs)


def _some_words(lines: Sequence[str], most: int, chance: random.Random) -> str:
    return " ".join(chance.choice(lines).split()[: chance.randint(1, most)])[:200]


def _framed(body: str, site: str) -> str:
    return f"<nav><ul>{_MENU}</ul></nav><main>{body}</main><footer>{site}</footer>"


def _page(title: str, body: str) -> Page:
    html = f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title>{body}"
    headers = {"content-type": "text/html"}
    return Page(RawResponse("http://written.invalid/page", html.encode(), headers=headers))
