"""The pages that test sites are made of."""

import json
import random
from html import escape

LATE_TEXT = "High tide is at six."
PROSE = (
    "The harbour keeps its own calendar, set by tides and by the boats that come in before dawn. "
    "Nets are mended on the quay, crates are stacked by weight, and the auction begins when the "
    "last hold is empty. Visitors who stay a week learn to read the weather from the gulls. "
)


def anchors(links):
    return "".join(f'<li><a href="{escape(link)}">{escape(link)}</a></li>' for link in links)


def article_body(title, links=(), paragraphs=4):
    text = f"<p>{PROSE}</p>" * paragraphs
    return f"<main><h1>{escape(title)}</h1>{text}<ul>{anchors(links)}</ul></main>"


def document(title, body, head=""):
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head>"
        f"<body>{body}</body></html>"
    )


def article(title="Harbour", links=(), head=""):
    return document(title, article_body(title, links), head)


def noted(title, note, links=()):
    """An article with one more paragraph, for a test to edit."""
    return article(title, links).replace("<ul>", f"<p>{note}</p><ul>")


def prose(seed, words=60):
    """A paragraph that shares no run of words with that of another seed."""
    chosen = random.Random(str(seed)).choices(PROSE.lower().replace(".", "").split(), k=words)
    return f"{' '.join(chosen).capitalize()}."


def distinct(name, note="", links=(), head=""):
    """An article whose text is all its own."""
    text = "".join(f"<p>{prose((name, n))}</p>" for n in range(5))
    body = f"<main><h1>{escape(name)}</h1>{text}<p>{note}</p><ul>{anchors(links)}</ul></main>"
    return document(name, body, head)


def long_notice(path="/"):
    """Some 200 words that no classifier takes for a wall, with what differs at each showing."""
    text = "".join(f"<p>{prose(('notice', n), 50)}</p>" for n in range(4))
    stamp = f"<p>You asked for {path} at 10:{len(path):02}:07, reference id {abs(hash(path))}.</p>"
    return document("The works", f"<main><h1>The works</h1>{text}{stamp}</main>")


NGINX_DEFAULT = document(
    "Welcome to nginx!",
    "<h1>Welcome to nginx!</h1><p>If you see this page, the nginx web server is successfully "
    "installed and working. Further configuration is required.</p><p><em>Thank you for using "
    "nginx.</em></p>",
)


def script_text(text):
    return json.dumps(text).replace("</", "<\\/")


def shell(title="Harbour", links=(), delay_ms=0):
    """An app shell that draws an article."""
    draw = f"document.getElementById('root').innerHTML = {script_text(article_body(title, links))}"
    return document(
        "App", f"<div id=root></div><script>setTimeout(() => {{{draw}}}, {delay_ms})</script>"
    )


def late(delay_ms):
    """A page that looks complete and idle until a script adds LATE_TEXT, as `#late`."""
    adding = f"note.innerHTML = '<b id=late>{LATE_TEXT[:4]}' + '{LATE_TEXT[4:]}</b>'"
    script = f"<script>setTimeout(() => {{ {adding} }}, {delay_ms})</script>"
    return distinct("Tides", "<span id=note></span>").replace("</body>", f"{script}</body>")


def script_check(delay_ms=50):
    return document(
        "",
        "<script>setTimeout(() => {document.cookie = 'cleared=yes; path=/'; location.reload()},"
        f" {delay_ms})</script>",
    )


SOFT_BLOCK = document(
    "Notice", "<h1>Sorry</h1><p>Your request has been blocked. Contact us if this is a mistake.</p>"
)
FORBIDDEN = document("403 Forbidden", "<h1>403 Forbidden</h1>")
CAPTCHA = document(
    "One more step",
    '<h1>Verify you are human</h1><form><div class="g-recaptcha" data-sitekey="k"></div></form>',
)
LOGIN = document(
    "Sign in",
    '<h1>Sign in</h1><form method="post"><input name="user" autofocus>'
    '<input type="password" name="password"><button>Go</button></form>',
)
SPIN = document(
    "App", "<div id=root></div><script>setTimeout(() => { while (true) {} }, 50)</script>"
)
