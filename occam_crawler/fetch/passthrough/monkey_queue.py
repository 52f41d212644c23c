"""The monkey queue for someone else's spider. The `site` spider has a pipeline for it."""

import asyncio
import time
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from occam_crawler.config.options import Options
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.signals import climb_ended
from occam_crawler.fetch.passthrough.rules import LEFT_TO_SCRAPY
from occam_crawler.fetch.services import services_of
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.store.state.folder import save_screenshot
from occam_crawler.store.state.monkey import MonkeyQueue, queue_item
from occam_crawler.verdict.outcomes import Reason


class MonkeyQueueWriter:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        services = services_of(crawler)
        return cls(crawler, services.options, services.monkey)

    def __init__(self, crawler: Crawler, options: Options, monkey: MonkeyQueue) -> None:
        self._queue = monkey
        self._state_folder = options.state_dir
        self._updates: set[asyncio.Future[None]] = set()
        crawler.signals.connect(self._update, climb_ended)
        crawler.signals.connect(self._drain, signals.spider_closed)

    def _update(self, climb: Climb) -> None:
        verdict, decision = final_attempt(climb.attempts).outcome, climb.attempts[-1].decision
        is_scrapys = decision and decision.cause == LEFT_TO_SCRAPY
        is_walled = verdict.reason == Reason.SITE_BUDGET_EXHAUSTED or (
            verdict.is_wall and not is_scrapys
        )
        # A form's answer is not for a person to fetch again.
        if climb.original.method == "GET" and (is_walled or verdict.has_content):
            item = queue_item(climb.url, climb.site, climb.plan.tier, 0, climb.attempts)
            if item and (picture := climb.current.browser.screenshot):
                item["screenshot_path"] = save_screenshot(self._state_folder, climb.url, picture)
            update = asyncio.ensure_future(self._queue.settle(climb.url, item, None, time.time()))
            self._updates.add(update)
            update.add_done_callback(self._updates.discard)

    async def _drain(self) -> None:
        await asyncio.gather(*self._updates)
