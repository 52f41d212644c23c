"""What follows each verdict, by its outcome and its reason."""

from occam_crawler.access.outcomes import AccessOutcome
from occam_crawler.access.reasons import Outcome, Reason, Row

# A reason of None stands for every reason that has no row of its own.
TABLE: dict[tuple[Outcome, str | None], Row] = {
    **{(outcome, None): outcome.row for outcome in Outcome},
    **{(reason.outcome, reason): reason.row for reason in Reason if reason.row},
}


def row_for(outcome: AccessOutcome) -> Row:
    return row_of(outcome.outcome, outcome.reason)


def row_of(outcome: str, reason: str | None) -> Row:
    """Take an outcome as it is stored, too."""
    outcome = Outcome(outcome)
    return TABLE.get((outcome, reason)) or TABLE[outcome, None]
