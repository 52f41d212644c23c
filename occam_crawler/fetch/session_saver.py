"""Saves the session that a person makes in the window, and says when one is refused."""

from dataclasses import replace
from typing import Self

from scrapy.crawler import Crawler

from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.signals import attempt_finished
from occam_crawler.fetch.services import services_of
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.store.state.sessions import Session, session_name
from occam_crawler.verdict.basic_auth import realm_in
from occam_crawler.verdict.outcomes import Reason


class SessionSaver:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, services_of(crawler).sessions)

    def __init__(self, crawler: Crawler, sessions: Sessions) -> None:
        self._sessions = sessions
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
