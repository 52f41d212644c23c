"""Which of a product's variants a page's URL asks for."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

_A_CODE = 3
"""A shorter value in a query, as in `?page=2`, is too likely to equal a code by chance."""


class VariantAddress(NamedTuple):
    urls: Iterable[str]
    codes: Collection[str]
    """Such as its SKU, which a query may have as a value."""


def asked_for(page_url: str, variants: Sequence[VariantAddress]) -> list[bool]:
    """Say of each variant whether the URL names it. A URL that fits them all alike names none."""
    page = _Address.of(page_url)
    values = {value for _, value in page.query if len(value) >= _A_CODE}
    fits = [
        (not values.isdisjoint(each.codes), max(map(page.fit, each.urls), default=0))
        for each in variants
    ]
    best, worst = max(fits, default=None), min(fits, default=None)
    return [fit == best != worst for fit in fits]


class _Address(NamedTuple):
    steps: list[str]
    query: set[tuple[str, str]]

    @classmethod
    def of(cls, url: str) -> "_Address":
        parts = urlsplit(url)
        query = set(parse_qsl(parts.query))
        if parts.fragment:
            query.add(("#", parts.fragment))
        return cls(unquote(parts.path).strip("/").split("/"), query)

    def fit(self, variant_url: str) -> int:
        """Return 0 if a variant's URL is another page's, and more the more of this one it has.

        This URL may add to the path and the query: `/sale/p/tee?size=m&utm_source=mail` is the
        page of `/p/tee?size=m`.
        """
        variant = self.of(variant_url)
        is_here = self.steps[-len(variant.steps) :] == variant.steps
        return 1 + len(variant.query) if is_here and variant.query <= self.query else 0
