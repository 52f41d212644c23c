"""Recognising one short text, such as a wall's, at many URLs."""

import re
from hashlib import blake2b
from urllib.parse import unquote

from occam_crawler.page.page import Page
from occam_crawler.page.words import fold
from occam_crawler.urls.parsing import path_of

MAX_WORDS = 120

# What differs from one showing of a wall to the next. A bare number or code is kept, since it
# may be all that tells two real pages apart.
_INCIDENTAL = re.compile(
    r"\b(ref(erence)?|incident|ray|trace|ticket|case|request|support|event|correlation)"
    r"( ?(id|no|number|code))?( is)?\W{1,4}(?=[\w.:-]*\d)[\w.:-]{4,}"
    r"|\b\d{1,3}(\.\d{1,3}){3}\b|\d\d:\d\d:\d\d(\.\d+)?"
)
_AROUND_A_PATH = "\"'“”‘’()<>.,:;"
_INDEX_FILE = re.compile(r"(/(index|default))?(\.(html?|php|aspx?))?/*$")


def fingerprint(page: Page) -> str | None:
    """Return what is the same in every copy of a short page, or None for a longer one."""
    content = page.content
    if content.words > MAX_WORDS:
        return None
    text = without_incidentals(content.text, page.response.url)
    # A gallery's pages share their words and differ in their pictures; a listing's, in its links.
    pictures = content.attributes("img, video", "data-src", "src")
    links = [(href or "").partition("?")[0] for href in content.attributes("a[href]", "href")]
    return blake2b(
        repr((page.markup.title, content.headings, text, pictures, links)).encode(), digest_size=12
    ).hexdigest()


def without_incidentals(text: str, url: str) -> str:
    """Return a text in lower case, without its reference numbers, times and echoes of its URL."""
    path = path_of(url).lower()
    echoes = (path, unquote(path), url.lower())
    words = _INCIDENTAL.sub("", fold(text)).split()
    return " ".join(word for word in words if word.strip(_AROUND_A_PATH) not in echoes)


def alias_group(url: str, canonical: str | None = None) -> str:
    """Return what the aliases of one page share: its path, however it is spelt."""
    route = url.partition("#")[2].partition("?")[0]
    return _INDEX_FILE.sub("", path_of(canonical or url).lower().partition(";")[0], count=1) + route
