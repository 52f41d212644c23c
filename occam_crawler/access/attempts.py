"""The record of one attempt, and of what the policy made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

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


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def escalations(attempts: Sequence[AccessAttempt]) -> int:
    return climbs(attempt.strategy for attempt in attempts)


def outcome_to_json(outcome: AccessOutcome) -> dict[str, Any]:
    return _fields(outcome) | {"detected_markers": list(map(str, outcome.detected_markers))}


def attempt_to_json(attempt: AccessAttempt) -> dict[str, Any]:
    return _fields(attempt) | {
        "outcome": outcome_to_json(attempt.outcome),
        "decision": attempt.decision and _fields(attempt.decision),
    }


def attempt_from_json(data: Mapping[str, Any]) -> AccessAttempt:
    attempt = AccessAttempt(**data)
    attempt.strategy = Strategy(data["strategy"])
    outcome, decision = data["outcome"], data["decision"]
    attempt.outcome = AccessOutcome(
        **outcome
        | {
            "outcome": Outcome(outcome["outcome"]),
            "detected_markers": tuple(outcome["detected_markers"]),
        }
    )
    if decision:
        rung = decision["next_strategy"] and Strategy(decision["next_strategy"])
        action = Action(decision["action"])
        attempt.decision = Decision(action, decision["cause"], rung, decision["delay_seconds"])
    return attempt


def _fields(record: AccessOutcome | AccessAttempt | Decision) -> dict[str, Any]:
    # Enums become plain strings, which every feed exporter can write.
    values = ((name, getattr(record, name)) for name in record.__slots__)
    return {name: value.value if isinstance(value, StrEnum) else value for name, value in values}
