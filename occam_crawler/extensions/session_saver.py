"""Saves the session that a person makes in the window, and says when one is refused."""

from dataclasses import replace

from scrapy.crawler import Crawler

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.basic_auth import realm_in
from occam_crawler.access.outcomes import Reason
from occam_crawler.ladder.climb import Climb
from occam_crawler.ladder.signals import attempt_finished
from occam_crawler.ladder.wiring import sessions_of
from occam_crawler.middlewares.base import Component
from occam_crawler.store.sessions import Session, session_name


class SessionSaver(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._sessions = sessions_of(crawler)
        crawler.signals.connect(self._on_attempt, attempt_finished)

    def _on_attempt(self, climb: Climb, attempt: AccessAttempt) -> None:
        name, window, storage = (
            climb.plan.session,
            climb.target.window,
            climb.current.browser.storage,
        )
        if storage and attempt.outcome.has_content:
            name = window.session_name if window else name or session_name(climb.site)
            session = Session.from_browser(name, storage, climb.url)
            if earlier := self._sessions.get(climb.plan.session):
                credentials = earlier.credentials | session.credentials
                signs_in = earlier.signs_in or session.signs_in
                session = replace(session, credentials=credentials, signs_in=signs_in)
            self._sessions.store.save(session)
            self._sessions.saved.append(name)
        elif name and attempt.outcome.reason == Reason.LOGIN_REQUIRED and not window:
            is_basic = realm_in(attempt.outcome.detected_markers) is not None
            self._sessions.report_refused(name, climb.url, is_basic=is_basic)
