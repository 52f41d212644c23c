"""Host names: their spelling, and which domain covers which."""

import re
from collections.abc import Container
from functools import cache
from ipaddress import ip_address
from typing import TYPE_CHECKING

from occam_crawler.urls.parsing import host_of, resolve

if TYPE_CHECKING:
    from tldextract import TLDExtract

_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def is_localhost(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost")


def is_valid(host: str) -> bool:
    """Say whether an ASCII host could exist. Browsers parse many that cannot."""
    return (len(host) <= 253 and _NAME.fullmatch(host) is not None) or is_address(host)


def parse_host(text: str) -> str:
    """Return a typed host name as URLs spell it. Raise ValueError if it is more than a host."""
    text = text.strip()
    if is_address(text.strip("[]")):
        return str(ip_address(text.strip("[]")))
    url = None if re.search(r"[/:@?#\\]", text) else resolve(f"http://{text}")
    if url is None or not is_valid(host_of(url)):
        raise ValueError(
            f"{text!r} is not a host name; write it as in example.org, with no scheme, port, "
            "path or wildcard (it covers every port and subdomain)"
        )
    return host_of(url)


def covering_domain(host: str, domains: Container[str]) -> str | None:
    """Return the longest of `domains` that is `host` or one of its parents."""
    while host and host not in domains:
        host = host.partition(".")[2]
    return host or None


def same_site(url: str, other: str) -> bool:
    """Say whether one URL's host is the other's or lies under it, www. apart."""
    first, second = (host_of(each).removeprefix("www.") for each in (url, other))
    return bool(covering_domain(first, {second}) or covering_domain(second, {first}))


def same_owner(url: str, other: str) -> bool:
    """Say whether two hosts lie under one registered domain, as api.a.org and app.a.org do."""
    return same_site(url, other) or registered_domain(url) == registered_domain(other)


def registered_domain(url: str) -> str:
    parts = bundled_suffix_list()(host_of(url))
    return f"{parts.domain}.{parts.suffix}".rstrip(".")


@cache
def bundled_suffix_list() -> "TLDExtract":
    """Return a splitter of host names that never downloads the Public Suffix List."""
    from tldextract import TLDExtract  # It is slow to import.

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
