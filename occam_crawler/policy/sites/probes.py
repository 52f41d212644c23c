"""Learning which signs of a partial page are worth a browser, on one server."""

from collections.abc import Iterable, Sequence

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.urls.hosts import same_site
from occam_crawler.verdict.outcomes import AccessOutcome, Flag
from occam_crawler.verdict.unfilled import SIGN

MAX_SIGNS = 200

_IDLE_PROBES = 2
"""After so many in a row that added nothing, weak signs are no longer looked into."""
_MAX_WAITING = 64
_MAX_LINKS = 5000
_TURN_SECONDS = 60


def signs_of(verdict: AccessOutcome) -> set[str]:
    return {marker for marker in verdict.detected_markers if marker.startswith(SIGN)}


class Probes:
    def __init__(self, idle: Iterable[str] = ()) -> None:
        self.idle = frozenset(idle)
        """The signs of pages to which a browser added nothing."""
        self._idle_in_a_row = len(self.idle)
        self._useful: set[str] = set()
        self._links_over_http: dict[str, frozenset[int]] = {}
        self._script_links: set[int] = set()
        self._turn: tuple[str, float] = ("", 0.0)

    @property
    def wants_weak_signs(self) -> bool:
        return self._idle_in_a_row < _IDLE_PROBES

    def is_idle(self, verdict: AccessOutcome) -> bool:
        """Say whether a page that was judged partial would by now be taken as it is."""
        is_unwanted = Flag.PROBE in verdict.detected_markers and not self.wants_weak_signs
        return verdict.is_unfilled and (is_unwanted or signs_of(verdict) <= self.idle)

    def is_useful(self, verdict: AccessOutcome) -> bool:
        """Say whether a browser has added text to a page with this one's signs."""
        return not self._useful.isdisjoint(signs_of(verdict))

    def take_turn(self, url: str, verdict: AccessOutcome, now: float) -> bool:
        """Say whether a page may be probed now. One page at a time tests a sign."""
        if self.is_useful(verdict):
            return True
        if self._turn[0] != url and now < self._turn[1]:
            return False
        self._turn = url, now + _TURN_SECONDS
        return True

    def end_turn(self, url: str) -> None:
        self._links_over_http.pop(url, None)
        if self._turn[0] == url:
            self._turn = "", 0.0

    def saw_partial(self, url: str, links: Sequence[str]) -> None:
        if len(self._links_over_http) < _MAX_WAITING:
            self._links_over_http[url] = frozenset(map(hash, links[:_MAX_LINKS]))

    def saw_rendered(
        self, url: str, plain: AccessAttempt, rendered: AccessOutcome, page: PageAnalysis | None
    ) -> bool:
        """Compare a partial page with the browser's. Return whether that has more text."""
        signs, is_probe = signs_of(plain.outcome), Flag.PROBE in plain.outcome.detected_markers
        if not (rendered.ok or is_probe):
            return False
        has_more = rendered.ok and _has_more_text(plain.outcome, rendered, page)
        if has_more:
            self._idle_in_a_row = 0
            self._useful = self._useful | signs if len(self._useful) < MAX_SIGNS else signs
        elif not (page and rendered.ok and self._has_new_links(url, page.links)):
            self._idle_in_a_row += 1
            if len(self.idle) < MAX_SIGNS:
                self.idle |= signs - self._useful
        self.end_turn(url)
        return has_more

    def _has_new_links(self, url: str, links: Sequence[str]) -> bool:
        """Say whether the browser found links that no earlier probe had found."""
        if url not in self._links_over_http or len(self._script_links) > _MAX_LINKS:
            return False
        own = {hash(link) for link in links[:_MAX_LINKS] if same_site(link, url)}
        new = own - self._links_over_http[url] - self._script_links
        self._script_links |= new
        return bool(new)


def _has_more_text(
    plain: AccessOutcome, rendered: AccessOutcome, page: PageAnalysis | None
) -> bool:
    before, after = plain.word_count_estimate, rendered.word_count_estimate
    had_placeholder = Flag.PROBE not in plain.detected_markers and any(
        sign.startswith((f"{SIGN}placeholder", f"{SIGN}empty")) for sign in signs_of(plain)
    )
    is_filled = had_placeholder and page is not None and not page.is_loading and after >= before
    has_moved = (rendered.final_url or "").partition("#")[0] != plain.final_url
    return is_filled or has_moved or after - before > min(12, max(2, 0.03 * before))
