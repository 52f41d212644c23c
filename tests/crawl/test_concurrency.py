"""Working through a stream, a few items at a time."""

import asyncio

import pytest

from occam_crawler.crawl.concurrency import for_each
from tests.support.system import run


async def numbers(count):
    for number in range(count):
        await asyncio.sleep(0)
        yield number


def test_each_item_is_worked_on_once_and_only_so_many_at_a_time():
    begun, ended, loads = [], [], []

    async def work(number):
        begun.append(number)
        loads.append(len(begun) - len(ended))
        for _ in range(20):
            await asyncio.sleep(0)
        ended.append(number)

    run(for_each(numbers(20), work, 3))
    assert sorted(ended) == list(range(20)) and max(loads) == 3


def test_an_error_lets_the_work_under_way_end_and_begins_no_more():
    ended = []

    async def work(number):
        if number == 2:
            raise OSError("no space left")
        for _ in range(20):
            await asyncio.sleep(0)
        ended.append(number)

    with pytest.raises(OSError, match="no space left"):
        run(for_each(numbers(20), work, 3))
    assert ended == [0, 1]
