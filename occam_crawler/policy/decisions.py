"""The next step for a URL: the move in its last verdict's row, within its plan and its budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from occam_crawler.policy.attempts import AccessAttempt, Action, Decision, escalations
from occam_crawler.policy.backoff import backoff
from occam_crawler.policy.checks.control import most_waits
from occam_crawler.policy.checks.findings import Finding
from occam_crawler.policy.plan import AccessPlan, EscalationMode
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Outcome, Reason
from occam_crawler.verdict.reasons import Move


@dataclass(frozen=True)
class Budget:
    """The state of a URL's site and host that affects its next step."""

    spent: bool = False
    """The URL's part of the site has no budget left."""
    known_wall: bool = False
    """A sibling met the last attempt's wall, and no rung got past it."""
    known_rung: Strategy = Strategy.HTTP
    """The rung that the URL's siblings have needed."""
    clearance: bool = False
    """Since the last attempt, a browser has got past its wall, and left cookies to try."""
    display: bool = False
    jitter: float = 0.0
    """A random number from 0 to 1."""


def decide(attempts: Sequence[AccessAttempt], plan: AccessPlan, budget: Budget) -> Decision:
    """Return what follows the last of a URL's attempts.

    The next rung is never a lower one, unless there is no browser and the plan can do without. A
    URL gets at most `max_attempts` attempts, plus those that it waits out, plus one in a window.
    """
    last = attempts[-1]
    if last.outcome.ok:
        return Decision(Action.ACCEPT, "real content")
    decision = _step(attempts, plan, budget)
    if decision.next_strategy is None and _window_may_help(last, plan, budget):
        return Decision(Action.CLIMB, f"{decision.cause}; asking a person", Strategy.VISIBLE)
    return decision


def _step(attempts: Sequence[AccessAttempt], plan: AccessPlan, budget: Budget) -> Decision:
    """Decide what follows a failure, short of asking a person. The first rule to apply wins."""
    last, move = attempts[-1], _move(attempts)
    if budget.clearance and _may_repeat_http(attempts, plan):
        return Decision(Action.RETRY, "a browser has got past the site's wall", Strategy.HTTP)
    if _may_go_without_browser(attempts, plan):
        return Decision(Action.RETRY, "there is no browser to wait in", Strategy.HTTP)
    if move is Move.FINAL:
        return Decision(Action.STOP, f"{last.outcome.label} is final")
    if plan.escalation_mode is EscalationMode.STATIC:
        return _give_up("static mode makes one attempt")
    if last.strategy is Strategy.VISIBLE:
        return _give_up("the window was the last rung")
    if move is Move.WAIT:
        return _wait(attempts, plan, budget)
    if budget.spent:
        return _give_up("the site's budget is spent")
    if budget.known_wall:
        return _give_up("a sibling met the same wall, and no rung got past it")
    return _repeat_or_climb(move, attempts, plan, budget)


def _repeat_or_climb(
    move: Move, attempts: Sequence[AccessAttempt], plan: AccessPlan, budget: Budget
) -> Decision:
    """Spend one more of `max_attempts`, on the same rung or a higher one, if the plan allows."""
    last, ceiling = attempts[-1], _ceiling(attempts, plan)
    left = plan.max_attempts - sum(not _is_waited_out(attempt) for attempt in attempts)
    if left <= 0:
        cause = f"max_attempts ({plan.max_attempts}) reached"
        return Decision(Action.STOP, cause) if _is_lost(last) else _give_up(cause)
    if left == 1 and _lost_a_rung(attempts) and not ceiling:
        move = Move.LEAP
    if move is Move.REPEAT:
        return _try_on(last.strategy, attempts, plan, budget)
    if ceiling:
        return _give_up(ceiling)
    return _try_on(_rung_above(last.strategy, move, plan, budget), attempts, plan, budget)


def _rung_above(failed: Strategy, move: Move, plan: AccessPlan, budget: Budget) -> Strategy:
    """Return the next rung up, passing over those that a leap or the URL's siblings rule out."""
    above = [rung for rung in plan.rungs if rung.height > failed.height]
    if move is Move.LEAP and plan.skip_playwright_on_block:
        above = [rung for rung in above if rung.is_stealth] or above
    return next((rung for rung in above if rung.height >= budget.known_rung.height), above[0])


def _move(attempts: Sequence[AccessAttempt]) -> Move:
    """Narrow the last attempt's row to the move that it asks for this time."""
    last = attempts[-1]
    move, flags = last.outcome.row.move, last.outcome.detected_markers
    if Flag.HOST_CLOSED in flags or Flag.DATA in flags:
        return Move.FINAL
    if move is Move.WAIT and Flag.ROBOTS_TXT in flags:
        return Move.FINAL  # The URL has already waited for the file.
    if move is Move.RENDER and last.strategy is not Strategy.HTTP:
        return move if Flag.REQUEST_REFUSED in flags else Move.FINAL
    if move not in (Move.REPEAT_THEN_CLIMB, Move.REPEAT_THEN_FINAL):
        return move
    repeated = any(
        earlier.strategy is last.strategy
        and earlier.outcome.row.move in (Move.REPEAT_THEN_CLIMB, Move.REPEAT_THEN_FINAL)
        for earlier in attempts[:-1]
    )
    return _move_after_retry(last.outcome) if repeated else Move.REPEAT


def _move_after_retry(verdict: AccessOutcome) -> Move:
    """Return what follows an error that a retry on the same rung did not mend."""
    # Every rung needs robots.txt first, so none can get past its failure, nor mend a body.
    is_same_on_every_rung = {Flag.ROBOTS_TXT, Flag.DAMAGED} & set(verdict.detected_markers)
    if verdict.row.move is Move.REPEAT_THEN_FINAL or is_same_on_every_rung:
        return Move.FINAL
    # "Unavailable" asks for time, and a browser would only add to the load.
    return Move.REPEAT if verdict.http_status == 503 else Move.CLIMB


def _ceiling(attempts: Sequence[AccessAttempt], plan: AccessPlan) -> str | None:
    """Return why the URL may not climb, or None if it may."""
    last = attempts[-1]
    if plan.public_reference and last.strategy is Strategy.HTTP:
        return "a public reference opens no browser"
    if last.strategy.height >= plan.rungs[-1].height:
        return f"no rung above {last.strategy} is permitted"
    if escalations(attempts) >= plan.max_escalations:
        return f"max_escalations ({plan.max_escalations}) reached"
    return None


def _wait(attempts: Sequence[AccessAttempt], plan: AccessPlan, budget: Budget) -> Decision:
    """Sit out a rate limit or an outage on the same rung, if the plan allows the wait."""
    last = attempts[-1]
    # Where the whole host was waited for, a URL is often the first to meet each slower pace.
    is_hosts = Flag.WHOLE_HOST in last.outcome.detected_markers
    most = most_waits(Finding.RATE_LIMIT, plan) if is_hosts else plan.max_rate_limit_waits
    if sum(map(_is_waited_out, attempts)) > most:
        return _give_up(f"max_rate_limit_waits ({plan.max_rate_limit_waits}) reached")
    if last.retry_after is None and is_hosts:  # The host's own pause holds the URL back.
        delay = backoff(plan.delay_seconds, failures=1)
        return Decision(Action.RETRY, last.outcome.label, last.strategy, delay)
    if last.retry_after is None:
        return _try_on(last.strategy, attempts, plan, budget)
    if last.retry_after > plan.max_wait_seconds:
        return _give_up(f"Retry-After is beyond max_wait_seconds ({plan.max_wait_seconds:g})")
    return Decision(Action.RETRY, last.outcome.label, last.strategy, last.retry_after)


def _try_on(
    rung: Strategy, attempts: Sequence[AccessAttempt], plan: AccessPlan, budget: Budget
) -> Decision:
    """Plan an attempt on a rung, after a backoff unless the page was thin or a wall is climbed."""
    last = attempts[-1]
    delay = 0.0
    passes_wall = rung is not last.strategy and last.outcome.row.wall
    is_at_once = passes_wall and not (plan.backoff_before_climb or plan.patience(rung) > 1)
    if last.outcome.outcome is not Outcome.THIN_CONTENT and not is_at_once:
        failures = sum(attempt.outcome.outcome is not Outcome.THIN_CONTENT for attempt in attempts)
        delay = backoff(plan.delay_seconds * plan.patience(rung), failures, budget.jitter)
    action = Action.RETRY if rung is last.strategy else Action.CLIMB
    return Decision(action, last.outcome.label, rung, delay)


def _window_may_help(last: AccessAttempt, plan: AccessPlan, budget: Budget) -> bool:
    """Say whether a person may be asked, and could pass the wall that ended the climb."""
    return (
        plan.allow_visible
        and budget.display
        and not (budget.spent or budget.known_wall)
        and last.outcome.row.wall
        and last.outcome.is_wall
        and last.strategy is not Strategy.VISIBLE
        and plan.max_strategy is Strategy.VISIBLE
        and plan.rungs != [Strategy.HTTP]
        and plan.escalation_mode is EscalationMode.ADAPTIVE
        and not plan.public_reference
    )


def _may_repeat_http(attempts: Sequence[AccessAttempt], plan: AccessPlan) -> bool:
    """Say whether a second try on http would still leave an attempt for the browser."""
    is_first = len(attempts) == 1 and attempts[0].strategy is Strategy.HTTP
    return is_first and plan.max_attempts > 2 and plan.escalation_mode is EscalationMode.ADAPTIVE


def _may_go_without_browser(attempts: Sequence[AccessAttempt], plan: AccessPlan) -> bool:
    """Say whether a URL began in a browser only in order to wait there, and found none."""
    has_none = len(attempts) == 1 and attempts[0].outcome.reason == Reason.BROWSER_UNAVAILABLE
    return has_none and plan.only_waits and Strategy.HTTP in plan.rungs


def _lost_a_rung(attempts: Sequence[AccessAttempt]) -> bool:
    """Say whether a lost attempt was one that a climb past a wall needs."""
    seen = [attempt for attempt in attempts if not _is_lost(attempt)]
    climbing = bool(seen) and seen[-1].outcome.row.move is Move.CLIMB
    return climbing and len(seen) < len(attempts) and not attempts[-1].strategy.is_stealth


def _is_lost(attempt: AccessAttempt) -> bool:
    """Say whether it was the crawler that failed, so that the attempt says nothing of the site."""
    return attempt.outcome.row.move is Move.REPEAT


def _is_waited_out(attempt: AccessAttempt) -> bool:
    return attempt.outcome.row.move is Move.WAIT


def _give_up(cause: str) -> Decision:
    return Decision(Action.GIVE_UP, cause)
