"""One attempt at a URL and the policy's decision about it, as objects and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NotRequired, TypedDict

from occam_crawler.policy.strategies import Strategy, climbs
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome


class Action(StrEnum):
    ACCEPT = "accept"
    RETRY = "retry"
    CLIMB = "climb"
    STOP = "stop"
    """The outcome is final in itself."""
    GIVE_UP = "give_up"
    """A budget or the ladder ran out."""


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action
    cause: str
    next_strategy: Strategy | None = None
    delay_seconds: float = 0.0


@dataclass(slots=True)
class AccessAttempt:
    """One try at a URL. `attempt_index` starts at 1, and `retry_after` is in seconds."""

    attempt_index: int
    strategy: Strategy
    started_at: str
    duration_ms: int
    outcome: AccessOutcome
    capture_error: str | None = None
    html_size_bytes: int = 0
    retry_after: float | None = None
    decision: Decision | None = None
    evidence_path: str | None = None
    source: str | None = None
    """The adapter, if the page came from a public source."""
    with_clearance: bool = False
    """A plain request carried the cookies and agent of a browser that had passed a check."""

    @property
    def backend(self) -> str:
        return self.source or self.strategy.value


class OutcomeJson(TypedDict):
    """The stored form of an AccessOutcome."""

    outcome: str
    reason: str | None
    http_status: int | None
    detected_markers: list[str]
    waf_hint: str | None
    challenge_detected: bool
    word_count_estimate: int
    link_density_estimate: float
    final_url: str | None
    confidence: NotRequired[float | None]
    signals: NotRequired[list[str]]


class DecisionJson(TypedDict):
    action: str
    cause: str
    next_strategy: str | None
    delay_seconds: float


class AttemptJson(TypedDict):
    attempt_index: int
    strategy: str
    started_at: str
    duration_ms: int
    outcome: OutcomeJson
    capture_error: str | None
    html_size_bytes: int
    retry_after: float | None
    decision: DecisionJson | None
    evidence_path: str | None
    source: str | None
    with_clearance: bool


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def escalations(attempts: Sequence[AccessAttempt]) -> int:
    """Count the times that a URL moved to a higher rung."""
    return climbs(attempt.strategy for attempt in attempts)


def _values(value: AccessOutcome | AccessAttempt | Decision) -> Any:
    return {name: getattr(value, name) for name in value.__slots__}


def outcome_to_json(outcome: AccessOutcome) -> OutcomeJson:
    # Enums become plain strings, which every feed exporter can write.
    data: OutcomeJson = _values(outcome)
    data["outcome"], data["reason"] = str(outcome.outcome), outcome.reason and str(outcome.reason)
    data["detected_markers"] = list(map(str, outcome.detected_markers))
    data["signals"] = list(outcome.signals)
    return data


def attempt_to_json(attempt: AccessAttempt) -> AttemptJson:
    data: AttemptJson = _values(attempt)
    data["strategy"], data["outcome"] = str(attempt.strategy), outcome_to_json(attempt.outcome)
    if step := attempt.decision:
        rung = step.next_strategy and str(step.next_strategy)
        data["decision"] = _values(step) | {"action": str(step.action), "next_strategy": rung}
    return data


def outcome_from_json(data: OutcomeJson) -> AccessOutcome:
    fields: dict[str, Any] = {
        **data,
        "outcome": Outcome(data["outcome"]),
        "detected_markers": tuple(data["detected_markers"]),
        "confidence": data.get("confidence"),
        "signals": tuple(data.get("signals", ())),
    }
    return AccessOutcome(**fields)


def attempt_from_json(data: AttemptJson) -> AccessAttempt:
    fields: dict[str, Any] = {
        **data,
        "strategy": Strategy(data["strategy"]),
        "outcome": outcome_from_json(data["outcome"]),
    }
    if step := data["decision"]:
        rung = Strategy(step["next_strategy"]) if step["next_strategy"] else None
        action = Action(step["action"])
        fields["decision"] = Decision(action, step["cause"], rung, step["delay_seconds"])
    return AccessAttempt(**fields)
