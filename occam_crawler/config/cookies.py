"""Cookie files: Netscape's cookies.txt, a browser extension's JSON, or Playwright's storage state.

No error quotes the file, since all that it holds is secret.
"""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from occam_crawler.config.files import read_text
from occam_crawler.errors import BadInput
from occam_crawler.urls.hosts import is_address, parse_host

_HTTP_ONLY = "#HttpOnly_"
_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}
_YEAR_9999 = 253_402_300_799
_WEBKIT_EPOCH = 11_644_473_600

Cookie = dict[str, Any]


def read_cookie_file(path: Path) -> tuple[list[Cookie], list[Any]]:
    """Return the cookies, and the local storage by origin, both in Playwright's form."""
    text = read_text(path).strip("\r\n ")
    cookies, origins = (
        _from_json(text, path)
        if text.startswith(("[", "{"))
        else (list(_from_netscape(text, path)), [])
    )
    if not cookies and not origins:
        raise BadInput(f"{path}: holds no cookies")
    return cookies, origins


def _from_netscape(text: str, path: Path) -> Iterator[Cookie]:
    for number, raw in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = raw.strip(" ").removeprefix(_HTTP_ONLY)
        if not line.strip() or line.startswith("#"):
            continue
        # An editor may have turned the tabs to spaces, or trimmed the one before an empty value.
        fields = line.rstrip("\t").split("\t") if "\t" in line else line.split(None, 6)
        if len(fields) not in (6, 7) or {fields[1].upper(), fields[3].upper()} - {"TRUE", "FALSE"}:
            raise BadInput(
                f"{path}, line {number}: not a cookie; expected the seven tab-separated fields of "
                "cookies.txt (domain, subdomains, path, secure, expiry, name, value), or JSON"
            )
        domain, wide, place, secure, expires, name, *value = fields
        cookie = {
            "domain": domain,
            "hostOnly": wide.upper() == "FALSE",
            "path": place,
            "secure": secure.upper() == "TRUE",
            "expires": expires,
            "name": name,
            "value": "".join(value),
            "httpOnly": raw.lstrip().startswith(_HTTP_ONLY),
        }
        yield _checked(cookie, f"{path}, line {number}")


def _from_json(text: str, path: Path) -> tuple[list[Cookie], list[Any]]:
    try:
        data = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise BadInput(f"{path}, line {getattr(error, 'lineno', 1)}: not valid JSON") from None
    state = data if isinstance(data, dict) else {"cookies": data}
    cookies, origins = state.get("cookies"), state.get("origins") or []
    if not isinstance(cookies, list):
        raise BadInput(f"{path}: expected a list of cookies, or an object with one under `cookies`")
    try:
        origins = [
            {
                "origin": str(origin["origin"]),
                "localStorage": [
                    {"name": str(item["name"]), "value": str(item["value"])}
                    for item in origin.get("localStorage", ())
                ],
            }
            for origin in origins
        ]
    except (KeyError, TypeError):
        raise BadInput(f"{path}: `origins` is not in Playwright's storage state format") from None
    return [_checked(cookie, f"{path}, cookie {n}") for n, cookie in enumerate(cookies, 1)], origins


def _checked(cookie: Any, place: str) -> Cookie:
    if not isinstance(cookie, Mapping) or any(
        cookie.get(k) is None for k in ("name", "value", "domain")
    ):
        raise BadInput(f"{place}: a cookie needs a name, a value and a domain")
    name, value, domain = (str(cookie[key]).strip() for key in ("name", "value", "domain"))
    if not (name + value).isprintable() or ";" in name + value or "=" in name:
        raise BadInput(f"{place}: the name or value has a character that cookies do not allow")
    try:
        host = parse_host(domain.removeprefix("."))
    except ValueError:
        raise BadInput(f"{place}: the domain is not a host name") from None
    is_wide = not cookie.get("hostOnly", not domain.startswith(".")) and not is_address(host)
    secure = _flag(cookie.get("secure"))
    same_site = _SAME_SITE.get(str(cookie.get("sameSite") or "").lower(), "Lax")
    return {
        "name": name,
        "value": value,
        "domain": f".{host}" if is_wide else host,
        "path": str(cookie.get("path") or "/"),
        "expires": _expiry(cookie, place),
        "httpOnly": _flag(cookie.get("httpOnly")),
        "secure": secure,
        # Chromium drops a cookie that is SameSite=None and not Secure.
        "sameSite": "Lax" if same_site == "None" and not secure else same_site,
    }


def _flag(value: Any) -> bool:
    return str(value).lower() in ("true", "1")


def _expiry(cookie: Mapping[str, Any], place: str) -> float:
    """Return seconds since the epoch, or -1 for a cookie that has no date."""
    given: Any = next(
        (cookie[k] for k in ("expires", "expirationDate", "expiry") if cookie.get(k)), 0
    )
    try:
        is_date = isinstance(given, str) and "T" in given
        seconds = datetime.fromisoformat(given).timestamp() if is_date else float(given)
    except (ValueError, TypeError):
        raise BadInput(f"{place}: the expiry is not a time in seconds") from None
    if seconds > 1e16:  # microseconds since 1601, from Chromium's own database
        seconds = seconds / 1e6 - _WEBKIT_EPOCH
    elif seconds > 1e12:
        seconds /= 1000
    return min(seconds, _YEAR_9999) if seconds > 0 else -1
