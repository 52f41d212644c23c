"""Between the two forms of a cookie: Playwright's, which is stored, and that of Scrapy's jars."""

from collections.abc import Mapping
from http.cookiejar import Cookie
from typing import Any

_LAST_DATE = 253_402_300_799
_MAX_SIZE = 4096


def suits_a_browser(cookie: Cookie) -> bool:
    """Say whether Chromium accepts a cookie. One bad cookie makes it reject a whole session."""
    pair = f"{cookie.name}{cookie.value or ''}"
    is_secure_enough = cookie.secure or not cookie.name.lower().startswith(("__secure-", "__host-"))
    return len(pair.encode()) <= _MAX_SIZE and pair.isprintable() and is_secure_enough


def jar_domain(domain: str) -> str:
    """Return a cookie's domain as http.cookiejar spells it, which differs if it has no dot."""
    return domain if "." in domain.lstrip(".") else f"{domain.lstrip('.')}.local"


def from_jar(cookie: Cookie, spellings: Mapping[str, str]) -> dict[str, Any]:
    """Return a jar's cookie in Playwright's form. `spellings` undoes `jar_domain`."""
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": spellings.get(cookie.domain, cookie.domain),
        "path": cookie.path,
        "secure": cookie.secure,
        "expires": min(cookie.expires or -1, _LAST_DATE),
    }


def for_jar(cookie: dict[str, Any]) -> Cookie:
    domain = cookie["domain"]
    is_wide = domain.startswith(".") and "." in domain[1:]
    return Cookie(
        version=0,
        name=cookie["name"],
        value=cookie["value"],
        port=None,
        port_specified=False,
        domain=jar_domain(domain),
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=cookie["path"],
        path_specified=True,
        secure=cookie["secure"],
        expires=int(cookie["expires"]) if cookie["expires"] > 0 else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
