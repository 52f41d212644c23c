"""The pass that this run begins or continues: the first crawl, or a refresh of it."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field

from occam_crawler.corpus.brake import is_accepted
from occam_crawler.store.links import Link


@dataclass
class CurrentPass:
    refresh_age: float | None
    """For a refresh, the seconds that must have passed since a URL was last fetched."""
    accept_loss: Collection[str]
    """The hosts that this run was given with `--accept-loss`, as they were typed."""
    retry_urls: Collection[str] = ()
    is_later: bool = False
    """An earlier pass may have saved the same pages."""
    accepted_hosts: set[str] = field(default_factory=set)
    """The hosts whose losses count in this pass, whichever worker was told so."""
    is_drained: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once nothing is left to fetch, and the pass's suspect results are settled."""

    def accepts_loss(self, link: Link) -> bool:
        return is_accepted(link.url, link.site, self.accepted_hosts)
