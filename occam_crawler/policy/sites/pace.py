"""The pace that one host has asked for."""

from dataclasses import dataclass

_FIRST_SLOWDOWN = 0.2
_MAX_SLOWDOWN = 8.0
_ANSWERS_TO_SPEED_UP = 10
_GIVEN_UP_TO_CLOSE = 2
_MAX_FOR_FIRST_FAILURES = 0.4
_EASED_BY_AN_ANSWER = 0.9
_FIRST_AFTER_BAN = 0.5
"""Twice the default DOWNLOAD_DELAY."""
_ANSWERS_TO_EASE_AFTER_BAN = 100
_ANSWERS_BETWEEN_FLUKES = 20


@dataclass
class Pace:
    """A host's delay and pauses. Times are by `clock.steady`."""

    max_wait: float
    crawl_delay: float = 0.0
    slowdown: float = 0.0
    """Seconds between requests: doubled by each rate limit, and eased by good answers."""
    trouble: float = 0.0
    """The same for a 503 that names no wait. Every good answer eases it."""
    after_ban: float = 0.0
    """The same for a rate limit that a check found. A ban costs minutes, so it eases slowly."""
    is_down: bool = False
    """The present pause or closure is for an outage."""
    paused_until: float = 0.0
    closed_until: float = 0.0
    """Until then the host's URLs end without a request."""
    _slowed_at: float = 0.0
    _limited_since: float | None = None
    _answers: int = 0
    _given_up: int = 0
    _fails_again: bool = False

    @property
    def delay(self) -> float:
        asked = self.crawl_delay if self.crawl_delay <= self.max_wait else 0.0
        return max(self.slowdown, self.trouble, self.after_ban, asked)

    def is_closed(self, now: float) -> bool:
        return now < self.closed_until or self.crawl_delay > self.max_wait

    def is_holding(self, now: float) -> bool:
        """Say whether a wait that the host asked for is still running."""
        return now < max(self.paused_until, self.closed_until)

    def slow_down(self, sent_at: float, now: float) -> None:
        """Lengthen the delay, once for all the requests that were in flight together."""
        if sent_at >= self._slowed_at:
            self.slowdown = min(max(_FIRST_SLOWDOWN, 2 * self.slowdown), _MAX_SLOWDOWN)
            self._slowed_at = now
        self._answers = 0

    def stay_slower(self, present_delay: float, *, is_sure: bool) -> None:
        """Halve the pace. A lone refusal after many good answers may be a fluke, and does not."""
        if is_sure or not self.after_ban or self._answers < _ANSWERS_BETWEEN_FLUKES:
            doubled = min(2 * max(present_delay, self.after_ban), _MAX_SLOWDOWN)
            self.after_ban = max(doubled, _FIRST_AFTER_BAN)
        self._answers = 0

    def forgive(self) -> None:
        """Take back the slowdown for refusals that have proved to be no rate limit."""
        self.slowdown, self._limited_since, self._given_up = 0.0, None, 0

    def failed(self, sent_at: float, now: float, *, is_retry: bool) -> None:
        """Slow down for a 503. While retries succeed the pace is not the cause, so only a bit."""
        self._fails_again |= is_retry
        if sent_at >= self._slowed_at:
            most = _MAX_SLOWDOWN if self._fails_again else _MAX_FOR_FIRST_FAILURES
            self.trouble = min(max(_FIRST_SLOWDOWN, 2 * self.trouble), most)
            self._slowed_at = now

    def pause(self, wait: float, now: float, *, fresh_url: bool) -> None:
        """Pause for a rate limit, or close the host if waiting has stopped being worth it.

        That is when the wait passes `max_wait`, alone or with those since the last good answer, or
        when URLs have used up their waits and a `fresh_url` fares no better.
        """
        if self._limited_since is None:
            self._limited_since = now
        too_long = now + wait - self._limited_since > self.max_wait
        if too_long or (fresh_url and self._given_up >= _GIVEN_UP_TO_CLOSE):
            self.close(now, wait)
        else:
            self.paused_until = max(self.paused_until, now + wait)

    def close(self, now: float, wait: float = 0.0) -> None:
        self.closed_until = max(self.closed_until, now + max(wait, self.max_wait))
        self._limited_since, self._given_up = None, 0

    def gave_up(self) -> None:
        """Take note of a URL that was still rate-limited after all its waits."""
        self._given_up += 1

    def answered(self) -> None:
        self._limited_since, self._given_up = None, 0
        self._answers += 1
        if self._answers % _ANSWERS_TO_EASE_AFTER_BAN == 0:
            self.after_ban *= _EASED_BY_AN_ANSWER
        self.trouble *= _EASED_BY_AN_ANSWER
        if self.trouble < _FIRST_SLOWDOWN / 4:
            self.trouble, self._fails_again = 0.0, False
        if self.slowdown and self._answers % _ANSWERS_TO_SPEED_UP == 0:
            self.slowdown = self.slowdown * 0.7 if self.slowdown > _FIRST_SLOWDOWN / 4 else 0.0
