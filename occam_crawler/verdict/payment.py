"""The price that a site asks for a page: by Cloudflare's pay per crawl, or by x402."""

import json
from base64 import b64decode
from collections.abc import Iterable, Mapping
from contextlib import suppress

from occam_crawler.page.words import printable

_MARKER = "price:"
_MAX_CHARS = 120
_MAX_OFFER_BYTES = 2**16


def price_marker(headers: Mapping[str, str], body: bytes) -> str | None:
    """Return the marker for a refusal that names a price, such as `price:USD 0.01`."""
    price = headers.get("crawler-price", "").strip() or _x402_price(headers, body)
    return _MARKER + " ".join(printable(price[:_MAX_CHARS]).split()) if price else None


def price_in(markers: Iterable[str]) -> str | None:
    return next((m.removeprefix(_MARKER) for m in markers if m.startswith(_MARKER)), None)


def _x402_price(headers: Mapping[str, str], body: bytes) -> str | None:
    """Read the first offer. Version 2 has it in a header, and version 1 in the body."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        encoded = headers.get("payment-required")
        text = b64decode(f"{encoded}==") if encoded else body[:_MAX_OFFER_BYTES]
        offer = json.loads(text)["accepts"][0]
        amount = offer.get("amount") or offer["maxAmountRequired"]
        asset = (offer.get("extra") or {}).get("name") or offer["asset"]
        # How many of its smallest units make one token is not part of the offer.
        return f"{amount} base units of {asset} on {offer['network']}"
    return None
