"""What one server has lately served and refused, and what its control checks have found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.checks import control
from occam_crawler.policy.checks.control import Buster, Step, Symptom
from occam_crawler.policy.checks.findings import Finding
from occam_crawler.policy.checks.witnesses import Witness, Witnesses, may_repeat
from occam_crawler.policy.checks.wording import Wording
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import part_of
from occam_crawler.verdict.exchanges import REQUEST
from occam_crawler.verdict.outcomes import AccessOutcome

_MAX_FRUITLESS_REQUESTS = 30
"""For checks that find nothing wrong with a server. Every ten pages served earn one back."""
_EARNED_BY_A_PAGE = 0.1
_ENOUGH_FOR_ALL_STEPS = 22
"""With fewer requests left, a refusal of a known kind gets one control instead of three."""
_KEPT_FOR_WALLS = 15
"""A site's broken pages may not use up the checks that keep stealth out of a rate limit."""
_LONGEST_BAN = 3600.0
"""A server that last served us longer ago does not refuse for our pace. It has put up a wall."""
_RELAPSE_SECONDS = 60.0
_WAITS_TO_BE_AN_OUTAGE = 3
_OWN_TO_BE_WALLED = 3
_MAX_CLOSED_PARTS = 3
"""Each has been waited for in full, so with more the whole server is given up."""
_MAX_SUBJECTS = 200


@dataclass(frozen=True)
class Failure:
    """An attempt that a check is to explain."""

    url: str
    rung: Strategy
    session: str | None
    verdict: AccessOutcome
    seen_at: float
    """By `clock.steady`, as are this module's other times."""
    title: str | None = None

    @property
    def symptom(self) -> Symptom:
        symptom = control.symptom_of(self.verdict)
        assert symptom
        return symptom

    @property
    def kind(self) -> str:
        signed_in = f" as {self.session}" if self.session else ""
        status = None if self.symptom is Symptom.STAND_IN else self.verdict.http_status
        return f"{status or self.verdict.reason}{signed_in}"

    @property
    def is_of_pages_data(self) -> bool:
        """Whether a request of the page's scripts failed. Only a browser makes those."""
        return any(signal.startswith(REQUEST) for signal in self.verdict.signals)

    def could_be_explained_by(self, witness: Witness) -> bool:
        if self.symptom in control.WALLS and witness.served_at < self.seen_at - _LONGEST_BAN:
            return False
        if self.symptom is Symptom.STAND_IN:  # It must not be a dead link that was accepted.
            own = Wording(self.url, self.title or "", "").title_key
            return (
                witness.title is not None
                and Wording(witness.url, witness.title, "").title_key != own
            )
        return witness.rung.uses_browser or not self.is_of_pages_data

    def subject(self, witness: Witness) -> str:
        """Return a name for the failures that one check explains."""
        return f"{self.kind} beside {part_of(witness.url)}"


@dataclass
class Stoppage:
    """A rate limit or an outage that is being waited out."""

    finding: Finding
    witness: Witness
    failure: Failure
    since: float
    waits: int = 0


class ServerHealth:
    def __init__(self) -> None:
        self.witnesses = Witnesses()
        self.stoppage: Stoppage | None = None
        self.closed_parts: dict[str, tuple[Finding, float]] = {}
        """The first directories that stayed limited or down by themselves, and until when."""
        self.buster = Buster.UNTRIED
        self.buster_served_in: str | None = None
        """The first directory in which that parameter was served."""
        self.has_served = False
        self.drops = 0
        """The connections that it has dropped in a row."""
        self._waits_named = 0
        self._failed_at = 0.0
        self._requests_left = float(_MAX_FRUITLESS_REQUESTS)
        self._own_refusals: dict[str, float] = {}
        """When each subject was last found to be some paths' own."""
        self._own_kinds: set[str] = set()
        self._own_in_a_row: dict[str, Counter[str]] = {}
        """By directory and kind, since the directory last served a page."""
        self._walls_in_a_row = 0
        self._control_due_at = _OWN_TO_BE_WALLED
        """So many walls in a row get a control, whatever is known and whatever is left."""
        self._cleared_walls: set[str] = set()
        """The labels of the walls that a browser passed, and was given a clearance for."""
        self._last_trouble: tuple[Finding, float] | None = None
        self._recovered_at: float | None = None

    def serve(self, witness: Witness, *, was_down: bool) -> None:
        """Take note of a page, which `was_down` if its last attempt got a 502, 503 or 504."""
        if not witness.rung.needs_person:
            self.witnesses.add(witness)
        self.has_served = True
        self._walls_in_a_row, self._control_due_at = 0, _OWN_TO_BE_WALLED
        self._own_in_a_row.pop(part_of(witness.url), None)
        self._requests_left = min(self._requests_left + _EARNED_BY_A_PAGE, _MAX_FRUITLESS_REQUESTS)
        if was_down:
            self._recovered_at = witness.served_at

    def cleared(self, earlier: Sequence[AccessAttempt]) -> None:
        """Take note of the walls that a URL met before a browser earned a clearance."""
        self._cleared_walls.update(each.outcome.label for each in earlier if each.outcome.row.wall)

    def count(self, symptom: Symptom | None, sent_at: float, now: float) -> None:
        """Count the failures in a row. An answer to an earlier request does not end the row."""
        is_later = sent_at > self._failed_at
        if symptom is Symptom.DROPPED:
            self.drops += 1
        elif is_later:
            self.drops = 0
        if is_later:
            names_wait = symptom is Symptom.NAMED_WAIT
            self._waits_named = self._waits_named + 1 if names_wait else 0
        self._walls_in_a_row += symptom in control.WALLS
        if symptom:
            self._failed_at = now

    @property
    def is_waited_for_in_vain(self) -> bool:
        """Whether its Retry-After was kept, and the next request got another."""
        return self._waits_named > 1

    def recover(self, now: float) -> None:
        if self.stoppage and self.stoppage.finding is Finding.OUTAGE:
            self._recovered_at = now
        self.stoppage, self.drops = None, 0

    def closure_of(self, url: str, now: float) -> Finding | None:
        """Return why a URL's first directory has been given up, if it has."""
        self.closed_parts = {part: x for part, x in self.closed_parts.items() if x[1] > now}
        closure = self.closed_parts.get(part_of(url))
        return closure[0] if closure else None

    def interpret(self, finding: Finding, now: float) -> Finding:
        """Take an outage that comes and goes for a rate limit, as nginx's `limit_req` is."""
        is_relapse = self._recovered_at is not None and now - self._recovered_at < _RELAPSE_SECONDS
        is_lasting = self.stoppage is not None and self.stoppage.waits >= _WAITS_TO_BE_AN_OUTAGE
        if finding is Finding.OUTAGE and is_relapse and not is_lasting:
            return Finding.RATE_LIMIT
        return finding

    def known_finding(self, failure: Failure) -> Finding | None:
        """Return the finding of a stoppage, or of a check that has ended since a failure."""
        if self.stoppage:
            return self.stoppage.finding
        if self._last_trouble and self._last_trouble[1] >= failure.seen_at:
            return self._last_trouble[0]
        witness = self.witness_for(failure)
        if witness and self._own_refusals.get(failure.subject(witness), 0.0) >= failure.seen_at:
            return Finding.OWN_REFUSAL
        return None

    def count_own(self, failure: Failure) -> None:
        self._own_in_a_row.setdefault(part_of(failure.url), Counter())[failure.kind] += 1
        if len(self._own_in_a_row) > _MAX_SUBJECTS:
            del self._own_in_a_row[next(iter(self._own_in_a_row))]

    def is_walled(self, failure: Failure) -> bool:
        """Say whether a directory refuses every URL so, and more checks would only add load."""
        if failure.symptom not in control.WALLS or self._is_control_overdue:
            return False
        own = self._own_in_a_row.get(part_of(failure.url), Counter())[failure.kind]
        return own >= _OWN_TO_BE_WALLED and not self.witnesses.has_sibling_of(failure.url)

    @property
    def _is_control_overdue(self) -> bool:
        """Whether the walls in a row have doubled since the last check, as they do in a ban."""
        return self._walls_in_a_row >= self._control_due_at

    def refuses_some(self, failure: Failure) -> bool:
        """Say whether such a failure has been found to be a path's own."""
        return failure.kind in self._own_kinds

    def witness_for(self, failure: Failure) -> Witness | None:
        """Return the URL to ask for, or None if none could show anything."""
        url, rung, session = failure.url, failure.rung, failure.session
        witness = self.witnesses.best_for(url, rung, session, failure.could_be_explained_by)
        if witness is None and failure.symptom is Symptom.STAND_IN and may_repeat(url):
            return Witness(url, rung, session, failure.seen_at)  # It is only asked for again.
        return None if witness and self._may_have_expired(witness, failure) else witness

    def witness_elsewhere(self, stoppage: Stoppage) -> Witness | None:
        """Return a URL that can show that a stoppage is only that of its own first directory."""
        failure, part = stoppage.failure, part_of(stoppage.failure.url)
        if part != part_of(stoppage.witness.url) or len(self.closed_parts) >= _MAX_CLOSED_PARTS:
            return None
        closed = {part, *self.closed_parts}
        return self.witnesses.best_for(
            failure.url, failure.rung, failure.session, lambda x: part_of(x.url) not in closed
        )

    def _may_have_expired(self, witness: Witness, failure: Failure) -> bool:
        """Say whether a wall may only mean that the clearance which a witness had has ended."""
        if failure.symptom is Symptom.CHALLENGE:
            return witness.had_clearance or witness.is_stored
        is_known_wall = failure.verdict.label in self._cleared_walls
        return witness.had_clearance and is_known_wall and not failure.rung.uses_browser

    def may_spend(self, failure: Failure) -> bool:
        needed = len(control.STEPS[failure.symptom])
        if failure.symptom in control.WALLS and self._is_control_overdue:
            return True
        may_lead_to_stealth = failure.symptom in (Symptom.REFUSAL, Symptom.CHALLENGE)
        return self._requests_left >= needed + (0 if may_lead_to_stealth else _KEPT_FOR_WALLS)

    def spend(self, requests: int) -> None:
        self._requests_left = max(self._requests_left - requests, 0)

    def steps_for(
        self, failure: Failure, witness: Witness, earlier: Sequence[AccessAttempt]
    ) -> Sequence[Step]:
        """Return a check's steps. One control does where the refusal is already well shown."""
        if failure.symptom is Symptom.STAND_IN and may_repeat(failure.url):
            is_alone = witness.url == failure.url or failure.rung.uses_browser
            return control.ONE_REPEAT if is_alone else control.STEPS[failure.symptom]
        has_met_wall = any(attempt.outcome.row.wall for attempt in earlier)
        is_costly = failure.rung.uses_browser or not may_repeat(failure.url)
        if has_met_wall or is_costly or self._is_known_to_refuse(failure, witness):
            return control.ONE_CONTROL
        if self._last_trouble and failure.symptom is Symptom.REFUSAL:
            return control.AFTER_A_LIMIT
        return control.STEPS[failure.symptom]

    def _is_known_to_refuse(self, failure: Failure, witness: Witness) -> bool:
        """Say whether a server that has never limited us is known to refuse such paths."""
        if self._last_trouble or not self.refuses_some(failure):
            return False
        has_no_open_sibling = part_of(witness.url) != part_of(failure.url)
        return has_no_open_sibling or self._requests_left < _ENOUGH_FOR_ALL_STEPS

    def conclude(self, failure: Failure, witness: Witness, finding: Finding, now: float) -> Finding:
        """Take in a check's finding, and return it in the light of the server's past."""
        finding = self.interpret(finding, now)
        self._control_due_at = max(2 * self._walls_in_a_row, _OWN_TO_BE_WALLED)
        if finding is Finding.OWN_REFUSAL:
            self._own_kinds.add(failure.kind)
            self._own_refusals[failure.subject(witness)] = now
            if len(self._own_refusals) > _MAX_SUBJECTS:
                del self._own_refusals[next(iter(self._own_refusals))]
        elif finding in control.REASONS:
            self._last_trouble = finding, now
            self._own_in_a_row.clear()
            self._requests_left += len(control.STEPS[failure.symptom])  # Waits bound these.
            self._requests_left = min(self._requests_left, _MAX_FRUITLESS_REQUESTS)
        return finding
