"""Reading the seeds that a crawl has been given, by any run or worker."""

import json
from collections.abc import AsyncIterator

from occam_crawler.config.seeds import Seed
from occam_crawler.store.sql.database import Database
from occam_crawler.store.sql.reading import in_stored_order, select


class Seeds:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> AsyncIterator[tuple[str, Seed]]:
        """Yield every seed with its site."""
        async for site, seed in in_stored_order(self._database, "seeds", "site, seed"):
            yield site, Seed(**json.loads(seed))

    async def count(self) -> int:
        ((count,),) = await select(self._database, "SELECT count(*) FROM seeds")
        return int(count)

    async def get(self, key: str) -> tuple[str, Seed]:
        sql = "SELECT site, seed FROM seeds WHERE key = ?"
        ((site, seed),) = await select(self._database, sql, [key])
        return site, Seed(**json.loads(seed))
