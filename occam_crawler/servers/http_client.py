"""The HTTP client for a server's own requests, which fetch no page and so climb no ladder."""

import logging
import ssl
from functools import cache

import httpx2

from occam_crawler.about import NAME, VERSION

for _name in ("httpx2", "httpcore2"):  # They log whole URLs and headers, which may be secrets.
    logging.getLogger(_name).setLevel(logging.WARNING)


def new_client() -> httpx2.AsyncClient:
    """Return a client that follows no redirect and uses no proxy. The caller keeps the time."""
    return httpx2.AsyncClient(
        headers={"User-Agent": f"{NAME}/{VERSION}"}, verify=_tls(), trust_env=False, timeout=None
    )


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
