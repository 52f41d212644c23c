"""Tracing a frame to its tab, when its request comes before its announcement."""

import asyncio

import pytest

from occam_crawler.fetch.browser.tab_frames import TabFrames, tab_of
from tests.support.system import run


class BusySession:
    """A tab's DevTools session, which answers for its frames only when it is told to."""

    def __init__(self):
        self.is_asked, self.may_answer = asyncio.Event(), asyncio.Event()

    def on(self, event, listener):
        self.announce = listener

    async def send(self, method):
        if method == "Page.getFrameTree":
            self.is_asked.set()
            await self.may_answer.wait()


@pytest.mark.parametrize("owner", ["candidate", "other", None])
def test_a_busy_tab_is_waited_for_until_it_answers_or_some_tab_has_the_frame(owner):
    async def trial():
        sessions = {"candidate": BusySession(), "other": BusySession()}
        tabs = {name: TabFrames(session) for name, session in sessions.items()}
        for tab in tabs.values():
            await tab.start()
        tracing = asyncio.create_task(tab_of("F", tabs.values(), [tabs["candidate"]]))
        await sessions["candidate"].is_asked.wait()
        sessions["candidate"].announce({"frameId": "another"})
        if owner:
            sessions[owner].announce({"frameId": "F"})
        else:
            sessions["candidate"].may_answer.set()
        assert await tracing is tabs.get(owner)

    run(trial())
