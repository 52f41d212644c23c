"""Working through a stream of stored things, a few at a time."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


async def for_each(
    items: AsyncIterator[T], work: Callable[[T], Awaitable[None]], at_once: int
) -> None:
    """Await `work` for each item. After an error no more is begun, and what has begun ends."""
    taking, errors = asyncio.Lock(), list[Exception]()

    async def lane() -> None:
        try:
            while True:
                async with taking:
                    item = None if errors else await anext(items, None)
                if item is None:
                    return
                await work(item)
        except Exception as error:
            errors.append(error)

    async with asyncio.TaskGroup() as lanes:
        for _ in range(at_once):
            lanes.create_task(lane())
    if errors:
        raise errors[0]
