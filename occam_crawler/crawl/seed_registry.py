"""Keeps the scope in step with the stored seeds, and finds the seed that led to a URL."""

from collections.abc import Callable, Sequence

from occam_crawler.config.seeds import Seed
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.seeds import Seeds
from occam_crawler.urls.scope import Scope

_SEEDS_HELD = 1000


class SeedRegistry:
    def __init__(
        self, new: Sequence[Seed], stored: Seeds, scope: Scope, trust: Callable[[str], None] | None
    ) -> None:
        """`new` are this run's seeds. `trust` is told each seed's URL, to allow its address."""
        self._new, self._stored, self._scope, self._trust = new, stored, scope, trust
        self._recent: dict[str, Seed] = {}
        self._in_scope = 0

    async def add_new(self, frontier: Frontier) -> None:
        """Store this run's seeds."""
        await self.load()  # A host keeps the site that an earlier run gave it.
        seeds, self._new = self._new, []
        await frontier.add_seeds([(self._scope.add_seed(seed.url), seed) for seed in seeds])
        await self.load()

    async def load(self) -> None:
        """Take the hosts of all the seeds into the scope, also those that other workers brought."""
        count = await self._stored.count()
        if count > self._in_scope:
            self._in_scope = count
            async for site, seed in self._stored.all():
                self._take_in(site, seed)

    async def get(self, key: str) -> Seed:
        if key not in self._recent:
            site, seed = await self._stored.get(key)
            self._take_in(site, seed)
            if len(self._recent) >= _SEEDS_HELD:
                del self._recent[next(iter(self._recent))]
            self._recent[key] = seed
        return self._recent[key]

    def _take_in(self, site: str, seed: Seed) -> None:
        self._scope.add_seed(seed.url, site)
        if self._trust:
            self._trust(seed.url)
