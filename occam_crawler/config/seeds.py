"""A seed, from the URL or domain that a person typed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from occam_crawler.errors import BadInput
from occam_crawler.masking import mask
from occam_crawler.urls.hosts import is_address, is_localhost, is_valid
from occam_crawler.urls.parsing import Keep, host_of, normalise

SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?!\d+(/|$))", re.IGNORECASE)
INVISIBLE = re.compile(r"[\u200b-\u200f\u2060\ufeff]")


@dataclass(frozen=True)
class Seed:
    url: str
    bare: bool = False
    """It was typed without a scheme, so other spellings may be tried."""
    tier: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def fallbacks(self) -> list[str]:
        """The URLs to try in turn if this one cannot be reached: www., then http."""
        if not self.bare:
            return []
        rest, host = self.url.removeprefix("https://"), host_of(self.url)
        if host.startswith("www.") or is_address(host) or host == "localhost":
            return [f"http://{rest}"]
        return [f"https://www.{rest}", f"http://{rest}", f"http://www.{rest}"]


def parse_seed(text: str, place: str, keeps: Keep = Keep.SESSION_IDS) -> Seed:
    """Return a seed. It keeps what looks like a session id, which may name the page."""
    text = INVISIBLE.sub("", text).strip()
    scheme = SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise BadInput(f"{place}: {mask(text[:5000])[:100]!r} is not an http or https URL")
    authority = re.split(r"[/?#]", text[scheme.end() :].lstrip("/") if scheme else text)[0]
    if "@" in authority:
        raise BadInput(
            f"{place}: a seed for {authority.rpartition('@')[2]!r} holds a user name; give "
            "credentials as an Authorization header in the domain's playbook"
        )
    url = normalise(text if scheme else f"https://{text}", keeps=keeps)
    host = host_of(url) if url else ""
    is_lone_word = not (scheme or "." in authority or ":" in authority or is_localhost(host))
    if url is None or is_lone_word or not is_valid(host) or re.search(r"\shttps?://|\t", text):
        raise BadInput(f"{place}: {mask(text[:5000])[:100]!r} is neither a URL nor a domain")
    return Seed(url, bare=not scheme)
