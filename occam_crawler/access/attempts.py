"""The record of one attempt, and of what the policy made of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NotRequired, TypedDict

from occam_crawler.access.outcomes import AccessOutcome, Outcome
from occam_crawler.access.strategies import Strategy, climbs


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
    """`attempt_index` counts from 1, `started_at` is ISO 8601 and `retry_after` is in seconds."""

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


class OutcomeRecord(TypedDict):
    """An AccessOutcome as it is stored. So too the next two, for a Decision and an attempt."""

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


class DecisionRecord(TypedDict):
    action: str
    cause: str
    next_strategy: str | None
    delay_seconds: float


class AttemptRecord(TypedDict):
    attempt_index: int
    strategy: str
    started_at: str
    duration_ms: int
    outcome: OutcomeRecord
    capture_error: str | None
    html_size_bytes: int
    retry_after: float | None
    decision: DecisionRecord | None
    evidence_path: str | None
    source: str | None
    with_clearance: bool


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def escalations(attempts: Sequence[AccessAttempt]) -> int:
    return climbs(attempt.strategy for attempt in attempts)


def outcome_to_json(outcome: AccessOutcome) -> OutcomeRecord:
    # Enums become plain strings, which every feed exporter can write.
    return {
        "outcome": str(outcome.outcome),
        "reason": outcome.reason and str(outcome.reason),
        "http_status": outcome.http_status,
        "detected_markers": list(map(str, outcome.detected_markers)),
        "waf_hint": outcome.waf_hint,
        "challenge_detected": outcome.challenge_detected,
        "word_count_estimate": outcome.word_count_estimate,
        "link_density_estimate": outcome.link_density_estimate,
        "final_url": outcome.final_url,
        "confidence": outcome.confidence,
        "signals": list(outcome.signals),
    }


def attempt_to_json(attempt: AccessAttempt) -> AttemptRecord:
    return {
        "attempt_index": attempt.attempt_index,
        "strategy": str(attempt.strategy),
        "started_at": attempt.started_at,
        "duration_ms": attempt.duration_ms,
        "outcome": outcome_to_json(attempt.outcome),
        "capture_error": attempt.capture_error,
        "html_size_bytes": attempt.html_size_bytes,
        "retry_after": attempt.retry_after,
        "decision": _decision_to_json(attempt.decision) if attempt.decision else None,
        "evidence_path": attempt.evidence_path,
        "source": attempt.source,
        "with_clearance": attempt.with_clearance,
    }


def outcome_from_json(data: OutcomeRecord) -> AccessOutcome:
    fields: dict[str, Any] = {
        **data,
        "outcome": Outcome(data["outcome"]),
        "detected_markers": tuple(data["detected_markers"]),
        "confidence": data.get("confidence"),
        "signals": tuple(data.get("signals", ())),
    }
    return AccessOutcome(**fields)


def attempt_from_json(data: AttemptRecord) -> AccessAttempt:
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


def _decision_to_json(decision: Decision) -> DecisionRecord:
    return {
        "action": str(decision.action),
        "cause": decision.cause,
        "next_strategy": str(decision.next_strategy) if decision.next_strategy else None,
        "delay_seconds": decision.delay_seconds,
    }
