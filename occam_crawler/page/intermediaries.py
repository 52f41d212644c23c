"""What a response's headers say of the proxies and caches that it came through."""

import re
from collections.abc import Mapping

_CACHE_HEADERS = re.compile(r"cache-status|x-[\w-]*cache[\w-]*|cf-cache-status")
_FROM_CACHE = re.compile(r"hit|stale|updating|cached", re.IGNORECASE)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"|\([^)]*\)')
_PROXY_STATUS_ERROR = re.compile(r";\s*error=([\w-]+)")


def is_from_cache(headers: Mapping[str, str]) -> bool:
    """Say whether a cache answered in the place of the site's own server."""
    # Varnish gives the ids of both this request and the one that filled the cache.
    if headers.get("age", "0") != "0" or " " in headers.get("x-varnish", ""):
        return True
    return any(
        _CACHE_HEADERS.fullmatch(name) and _FROM_CACHE.search(value)
        for name, value in headers.items()
    )


def nearest_proxys_error(headers: Mapping[str, str]) -> str | None:
    """Return the name of the error if the proxy nearest to the client made the response itself.

    Each proxy appends itself to Via and to Proxy-Status (RFC 9209). So an error that a second
    proxy has passed on comes from further away, as from a Squid in front of the site.
    """
    if statuses := _members(headers.get("proxy-status", "")):
        error = _PROXY_STATUS_ERROR.search(statuses[-1])
        is_nearest = len(_members(headers.get("via", ""))) <= len(statuses)
        if error and is_nearest:
            return error[1]
    if len(_members(headers.get("via", ""))) > 1:
        return None
    return headers.get("x-squid-error", "").partition(" ")[0] or None


def _members(value: str) -> list[str]:
    return [member for member in _QUOTED.sub("-", value).split(",") if member.strip()]
