"""The public source adapters. A new one is a module, and a row here."""

from enum import StrEnum

from occam_crawler.policy.sources import crates, npm, npm_registry
from occam_crawler.policy.sources.base import SourceAdapter

ADAPTERS = {
    # npm's page is of our own making, and a package may well be called "not-found".
    "npm": SourceAdapter(npm.name_in, npm.fetch, npm_registry.public_registry, is_judged=False),
    # One request a second is what the registry asks of crawlers.
    "crates": SourceAdapter(crates.name_in, crates.fetch, lambda: crates.PUBLIC_INDEX, delay=1),
}

Adapter = StrEnum("Adapter", {name.upper(): name for name in ADAPTERS})  # type: ignore[misc]
