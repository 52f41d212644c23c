"""Where the ladder meets a person: a guest spider's monkey queue, and the window's sessions."""

import asyncio
import time

from scrapy import signals
from scrapy.crawler import Crawler

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.outcomes import Reason
from occam_crawler.ladder.climb import Climb
from occam_crawler.ladder.signals import attempt_finished, climb_ended
from occam_crawler.middlewares.base import Component
from occam_crawler.store.monkey import queue_item
from occam_crawler.store.sessions import Session, session_name


class Handover(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._updates: set[asyncio.Future[None]] = set()
        crawler.signals.connect(self._tend_session, attempt_finished)
        if self.runtime.is_guest:
            crawler.signals.connect(self._queue, climb_ended)
            crawler.signals.connect(self._drain, signals.spider_closed)

    def _tend_session(self, climb: Climb, attempt: AccessAttempt) -> None:
        sessions, name = self.runtime.sessions, climb.plan.session
        if climb.current.storage and attempt.outcome.ok:
            name = climb.save_session_as or name or session_name(climb.site)
            sessions.store.save(Session.from_browser(name, climb.current.storage, climb.url))
            sessions.saved.append(name)
        elif name and attempt.outcome.reason == Reason.LOGIN_REQUIRED and not climb.in_window:
            sessions.report_refused(name, climb.url)

    def _queue(self, climb: Climb) -> None:
        # A form's answer is not for a person to fetch again.
        if climb.method == "GET":
            item = queue_item(climb.url, climb.site, climb.plan.tier, 0, climb.attempts)
            update = asyncio.ensure_future(
                self.runtime.monkey.settle(climb.url, item, None, time.time())
            )
            self._updates.add(update)
            update.add_done_callback(self._updates.discard)

    async def _drain(self) -> None:
        await asyncio.gather(*self._updates)
