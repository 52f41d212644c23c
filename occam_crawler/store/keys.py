"""The keys of the store's rows."""

from hashlib import blake2b

from occam_crawler.records.schema import Schema
from occam_crawler.urls.parsing import identity


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def schema_key(schema: Schema) -> str:
    return digest(repr(schema))


def url_key(url: str) -> str:
    """Return a URL's key, which unlike a URL fits any index."""
    return digest(identity(url))
