"""The units of work that wait for the scheduler to store them."""

import asyncio

from occam_crawler.store.unit_of_work import UnitOfWork


class CommitQueue:
    def __init__(self) -> None:
        self.pending: list[tuple[UnitOfWork, asyncio.Future[bool]]] = []
        self.wake = asyncio.Event()
        """Set when the scheduler has something to do."""
        self.failure: Exception | None = None

    def add(self, unit: UnitOfWork) -> asyncio.Future[bool]:
        """Store a unit of work with the next batch. The future says whether it was accepted."""
        stored: asyncio.Future[bool] = asyncio.get_event_loop().create_future()
        if self.failure:
            stored.set_result(False)
        else:
            self.pending.append((unit, stored))
            self.wake.set()
        return stored

    def fail(self, error: Exception) -> None:
        """Stop the crawl, leaving the store as its last commit left it."""
        if self.failure is None:
            self.failure = error
            self.wake.set()
        while self.pending:
            if not (stored := self.pending.pop()[1]).done():
                stored.set_result(False)
