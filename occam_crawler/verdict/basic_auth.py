"""HTTP Basic authentication: the marker on a verdict that asks for it, and what to answer."""

import re
from collections.abc import Iterable, Mapping

from occam_crawler.page.words import printable
from occam_crawler.urls.parsing import origin_of

_MARKER = "auth:basic:"
_CHALLENGE = re.compile(r"""(?:^|[,\n])\s*basic\b(?:.*?\brealm="?([^",]{0,60}))?""", re.IGNORECASE)


def basic_auth_marker(headers: Mapping[str, str]) -> str | None:
    found = _CHALLENGE.search(headers.get("www-authenticate", "")[:2000])
    return _MARKER + printable(found[1] or "") if found else None


def authorization_for(credentials: Mapping[str, str], url: str) -> dict[str, str]:
    """Return the header of the nearest directory above a URL, or else of any on its origin."""
    own = [place for place in credentials if origin_of(place) == origin_of(url)]
    above = [place for place in own if url.startswith(place)]
    nearest = max(above, key=len, default=next(iter(own), None))
    return {"Authorization": credentials[nearest]} if nearest else {}


def realm_in(markers: Iterable[str]) -> str | None:
    """Return the realm, which may be empty, or None if Basic authentication was not asked for."""
    return next((m.removeprefix(_MARKER) for m in markers if m.startswith(_MARKER)), None)
