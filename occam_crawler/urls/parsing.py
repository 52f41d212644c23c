"""URLs: one spelling for each, and the pieces that other rules look at."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from string import ascii_letters, digits

import ada_url

REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_PIECES = re.compile(
    r"(?P<scheme>https?://)(?:[^/?#]*@)?(?P<host>\[[^\]]*\]|[^/?#:]*)(?P<port>:\d*)?"
    r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.DOTALL | re.IGNORECASE,
)
_PART = re.compile(r"(?i:https?)://(?:[^/?#]*@)?([^/?#]*)(/[^/?#]*/)?")
# Most links are spelt so plainly that parsing them would change nothing.
_PLAIN_LINK = re.compile(
    r"(?P<origin>https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++|)"
    r"(?P<path>/(?!/)[\w~./-]*+|)(?:#[\w-]*+)?",
    re.ASCII,
)
_FROM_ROOT = ("/", "http://", "https://")
_TRACKING = re.compile(
    r"(utm_\w+|[dg]clid|gclsrc|[gw]braid|gad_source|gad_campaignid|srsltid|_ga|_gl|fbclid|igshid"
    r"|msclkid|twclid|ttclid|yclid|li_fat_id|mc_[ce]id|_hsenc|_hsmi|__hs(tc|sc|fp)|hsctatracking"
    r"|mkt_tok|vero_(id|conv)|oly_(anon|enc)_id|(pk|mtm)_(campaign|kwd|keyword|source|medium))"
    r"(=|$)",
    re.IGNORECASE,
)
_SESSION = re.compile(
    r"(jsessionid|phpsessid|aspsessionid\w*|cftoken|oscsid)=.*|zenid=.{16,}|sid=[0-9a-f]{32}"
    r"|sess(ion)?_?id=[0-9a-z]{24,}",
    re.IGNORECASE,
)
# These may also be a story's hash, or the id of a session at a conference.
_SESSION_OR_PAGE = re.compile(r"(?<=[?&])(sid|sess(ion)?_?id)=[0-9a-z]{24,}", re.IGNORECASE)
_MEDIA = re.compile(
    r"\.(a?png|avif|bmp|gif|ico|jpe?g|svg|tiff?|webp|mp[34]|m4[av]|mov|ogg|wav|webm|woff2?|[ot]tf)$",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";(jsessionid|phpsessid)=[^;/]*", re.IGNORECASE)


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def resolve(href: str, base: str | None = None) -> str | None:
    """Return the URL that a browser would ask for, or None unless it is valid http or https."""
    try:
        url = ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return None
    return url if is_web(url) else None


class Keep(IntEnum):
    """Which parameters `normalise` leaves in a URL."""

    MEANINGFUL = 0
    SESSION_IDS = 1
    EVERY_PARAMETER = 2


@lru_cache(maxsize=2**10)
def normalise(href: str, base: str | None = None, *, keeps: Keep = Keep.MEANINGFUL) -> str | None:
    """Return the crawl's spelling of a link, or None unless it is valid http or https.

    Beyond `resolve`: no credentials, needless escapes, session ids or tracking parameters, and no
    fragment unless it is an app's route.
    """
    url = resolve(href, base)
    if url is None:
        return None
    scheme, host, port, path, query, fragment = _pieces(url).groups("")
    if query and keeps < Keep.EVERY_PARAMETER:
        query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    if (query or ";" in path) and keeps < Keep.SESSION_IDS:
        query = _without_session(query)
        path = _SESSION_IN_PATH.sub("", path)
    url = _ESCAPE.sub(_plainest, f"{path}?{query}" if query else path)
    route = f"#{fragment}" if fragment.startswith(("/", "!")) and fragment != "!" else ""
    return f"{scheme}{host.removesuffix('.')}{port}{url}{route}"


def normalise_landing(url: str, asked: str) -> str:
    """Return the crawl's spelling of the URL at which a request for `asked` ended.

    What looks like a session id is kept if it may name the page: when it was asked for, or when
    it is all the query of another address, as in a redirect from /go/7 to /story?sid=HASH.
    Tracking parameters are kept if some were asked for.
    """
    if "?" in asked and normalise(asked, keeps=Keep.SESSION_IDS) != asked:
        return normalise(url, keeps=Keep.EVERY_PARAMETER) or url
    plain = normalise(url) or url
    is_only_id = plain != asked and "?" not in plain and _SESSION_OR_PAGE.search(url)
    if is_only_id or normalise(asked) != asked:
        return normalise(url, keeps=Keep.SESSION_IDS) or url
    return plain


def normalise_links(hrefs: Iterable[str], base: str) -> list[str]:
    """Normalise a page's links, keeping their order and dropping repeats."""
    resolved = resolve(base)
    if resolved is None:
        return []
    # Giving each link the least of the base that it needs lets pages share the cache.
    root = normalise(origin_of(resolved) + "/")
    assert root
    folder = origin_of(resolved) + path_of(resolved).rpartition("/")[0] + "/"
    links = {
        href: _link(
            href, root if href.startswith(_FROM_ROOT) else base if _is_own(href) else folder
        )
        for href in dict.fromkeys(hrefs)
    }
    if "id=" in "".join(links).lower():
        links |= _told_apart_by_id(links, base)
    return list(filter(None, dict.fromkeys(links.values())))


def _told_apart_by_id(links: Mapping[str, str | None], base: str) -> dict[str, str | None]:
    """Return, with their ids, the links that differ only in what looked like a session id.

    A visitor has one session. So several ids for one address on one page name several pages.
    """
    whole = {
        href: normalise(href, base, keeps=Keep.SESSION_IDS)
        for href in links
        if "=" in href and _SESSION_OR_PAGE.search(href)
    }
    ids: defaultdict[str | None, set[str]] = defaultdict(set)
    for href in whole:
        ids[links[href]].update(found[0] for found in _SESSION_OR_PAGE.finditer(href))
    return {href: url for href, url in whole.items() if len(ids[links[href]]) > 1}


def _without_session(query: str) -> str:
    pairs = [pair for pair in query.split("&") if not _SESSION.fullmatch(pair)]
    if "cftoken=" in query.lower():  # ColdFusion's come as a pair. Alone, it is some other id.
        pairs = [pair for pair in pairs if not pair.lower().startswith("cfid=")]
    return "&".join(pairs)


def _is_own(href: str) -> bool:
    """Say whether a relative link may keep the page's own name, as `?page=2` and `http:` do."""
    return ":" in href or not (href[:1].isalnum() or href.startswith("."))


@lru_cache(maxsize=2**13)
def _link(href: str, base: str) -> str | None:
    """Normalise a link. One that starts with a slash comes with its site's normalised root."""
    plain = _PLAIN_LINK.fullmatch(href)
    if plain is None or "/." in href:
        return normalise(href, base)
    origin, path = plain.groups()
    if origin:
        return origin + (path or "/")
    return base[:-1] + path if path else normalise("", base)


def identity(url: str) -> str:
    """Return what tells a normalised URL from others: the order of parameters does not."""
    if "&" not in url:
        return url
    pieces = _pieces(url)
    if not pieces["query"]:
        return url
    pairs = sorted(pieces["query"].split("&"), key=lambda pair: pair.partition("=")[0])
    return url[: pieces.start("query")] + "&".join(pairs) + url[pieces.end("query") :]


def host_of(url: str) -> str:
    """Return the host name: lower case, with no port or brackets."""
    # What comes before the path is the same in most of a crawl's URLs.
    return _host_at(url[: url.find("/", 8) + 1] or url)


def server_of(url: str) -> str:
    """Return the host with its port, if the URL gives one."""
    return "".join(_pieces(url).groups("")[1:3])


def port_of(url: str) -> int:
    scheme, _, port = _pieces(url).groups("")[:3]
    return int(port[1:] or (443 if scheme.lower() == "https://" else 80))


def without_credentials(url: str) -> str:
    if "@" not in url or not is_web(url):
        return url
    pieces = _pieces(url)
    return pieces["scheme"] + url[pieces.start("host") :]


def origin_of(url: str) -> str:
    return "".join(_pieces(url).groups("")[:3])


def is_at_origin(url: str, origins: Container[str]) -> bool:
    """Say whether a URL is at one of some origins, or at the https form of one."""
    origin = origin_of(url)
    return origin in origins or origin.replace("https://", "http://", 1) in origins


def path_of(url: str) -> str:
    return _pieces(url)["path"] or "/"


def query_of(url: str) -> str:
    return _pieces(url)["query"] or ""


def part_of(url: str) -> str:
    """Return a URL's host and first directory, the "part" that budgets and rungs apply to."""
    found = _PART.match(url)
    if found is None:
        raise ValueError(f"not an http or https URL: {url[:200]!r}")
    return found[1] + (found[2] or "/")


def is_named_like_media(url: str) -> bool:
    """Say whether the path names a picture, a sound, a video or a font."""
    return _MEDIA.search(path_of(url)) is not None


def is_app_route(url: str) -> bool:
    """Say whether the fragment names a view that only a browser can draw."""
    fragment = url.partition("#")[2]
    return fragment.startswith(("/", "!")) and fragment not in ("/", "!")


@lru_cache(maxsize=1024)
def _pieces(url: str) -> re.Match[str]:
    pieces = _PIECES.fullmatch(url)
    if pieces is None:
        raise ValueError(f"not an http or https URL: {url[:200]!r}")
    return pieces


@lru_cache(maxsize=1024)
def _host_at(origin: str) -> str:
    return _pieces(origin)["host"].strip("[]").lower().removesuffix(".")


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()
