"""URLs and labels of links that end a session, unlike pages that are about signing out.

What counts is how many other words stand beside those for signing out. With none it is a command
("Log out now"), with several it is a title ("Users logged out after 5 minutes"), and between the
two the rest of the link decides. Where nothing decides, it signs out.
"""

import re
from urllib.parse import parse_qsl, unquote, unquote_plus, urlencode

from occam_crawler.urls.actions import (
    COMMAND_PARAMETERS,
    SCRIPT,
    SEARCH_PARAMETERS,
    is_for_reading,
    is_id,
    is_in_manual,
    is_in_own_area,
    is_titled,
    segments_of,
    words_in,
)
from occam_crawler.urls.login import beside_sign_out
from occam_crawler.urls.parsing import origin_of, path_of, query_of

_FILLERS = re.compile(
    r"of|from|and|to|my|me|now|here|click|all|everywhere|force|secure(ly)?|user|account|session"
    r"|other|customer|do|wp|admin|link|btn|button|html?|si[eę]|se|sich|登录|登入"
)
_ASIDE = re.compile(r"\(.*\)|(?<=\w)\s*\[.*\]|^.*([?,|]| [-–·] )(?=.)|\S+@\S+")
"""As in "Log out (Ada)" and "Not you? Log out"."""
_NARRATES = re.compile(r"(logged|signed)[-_ ]?o|\?$", re.IGNORECASE)
_SPECIAL_PAGE = re.compile(r"(?!talk:|category:|help:)[^:]+:", re.IGNORECASE)
_WIKI_ARTICLE = re.compile(r"/wiki/[A-Z][^/:.]*$")
_PIECES = re.compile(r"[/:.]")
_MOST_WORDS_BESIDE = 2
"""As in "Ada Lovelace log out" and /front-channel-logout."""


def signs_out(url: str) -> bool:
    """Say whether a URL would end a session, unlike a page that explains how to."""
    if not beside_sign_out(unquote(url.removeprefix(origin_of(url)))):
        return False
    route, _, route_query = url.partition("#")[2].partition("?")
    pairs = parse_qsl(f"{query_of(url)}&{route_query}", keep_blank_values=True)
    if any(_is_parameter(name, value) for name, value in pairs):
        return True
    return _is_path(url) or (not is_in_manual(url) and any(map(_is_command, segments_of(route))))


def as_one_sign_out(url: str) -> str:
    """Return a sign-out link without the return address or token that differs on each page."""
    pairs = parse_qsl(query_of(url), keep_blank_values=True)
    query = urlencode([pair for pair in pairs if _is_parameter(*pair)], safe=":/")
    plain = url.partition("?")[0] + (f"?{query}" if query else "")
    return plain if signs_out(plain) else url


def is_sign_out_label(label: str, url: str, *, is_in_series: bool) -> bool:
    """Say whether a link's label offers to sign out, unlike the title "Cannot log out".

    A link `is_in_series` if the page has several that differ from it only by an id.
    """
    others = _words_beside(_ASIDE.sub("", label).strip())
    if others is None:
        others = _words_beside(label)
    if others is None or is_for_reading(url) or _is_searched_for(label, url):
        return False
    if not others:
        return True
    if is_in_series or _NARRATES.search(label) or _spells(url, label):
        return False
    before, _ = beside_sign_out(label) or ("", "")
    return not words_in(before) or len(others) <= _MOST_WORDS_BESIDE


def _is_parameter(name: str, value: str) -> bool:
    if name.lower() in COMMAND_PARAMETERS:
        return beside_sign_out(value) is not None
    if name.lower() in SEARCH_PARAMETERS and "/" not in value:
        return False
    if name.lower() == "title" and not _SPECIAL_PAGE.match(value):
        return False
    return any(map(_is_command, (name, value, *_PIECES.split(value))))


def _is_path(url: str) -> bool:
    """Say whether a URL's path signs out, unlike that of an article or a chapter on the subject."""
    path = unquote(path_of(url))
    segments = segments_of(path)
    # A manual's own sign-out is at its top, as in /docs/logout.
    is_chapter = len(segments) > 2 and is_in_manual(url) and not query_of(url)
    if not segments or is_chapter or _WIKI_ARTICLE.search(path):
        return False
    *folders, name = segments
    is_no_title = SCRIPT.search(name) or _SPECIAL_PAGE.match(name) or is_in_own_area(segments)
    if is_no_title and beside_sign_out(name):
        return True
    if any(map(_is_command, folders)) or _words_beside("/".join(segments[-2:])) == []:
        return True
    if beside_sign_out(name) is None:
        return bool(beside_sign_out(path)) and not any(map(beside_sign_out, folders))
    return _words_beside(name) == [] if is_titled(url) else _is_command(name)


def _is_command(text: str) -> bool:
    """Say whether a piece of a URL is such as `logout` or `single-logout`, and no longer title."""
    others, beside = _words_beside(text), beside_sign_out(text)
    if others is None or beside is None:
        return False
    ends_in_it = not beside[1] and not _NARRATES.search(text)
    return len(others) <= (_MOST_WORDS_BESIDE if ends_in_it else 1)


def _words_beside(text: str) -> list[str] | None:
    """Return the words that mean something beside those for signing out, or None without those."""
    beside = beside_sign_out(text)
    if beside is None:
        return None
    words = words_in(" ".join(beside))
    return [word for word in words if not (_FILLERS.fullmatch(word) or is_id(word))]


def _spells(url: str, label: str) -> bool:
    """Say whether a URL has a label's words, so that the URL alone can decide."""
    return " ".join(words_in(label)) in " ".join(words_in(unquote_plus(url)))


def _is_searched_for(label: str, url: str) -> bool:
    pairs = parse_qsl(query_of(url))
    return any(
        name in SEARCH_PARAMETERS and value.lower() == label.lower() for name, value in pairs
    )
