"""The playbook lines that would have saved attempts."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import yaml

from occam_crawler.messages import plural
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.lines import ManifestLine
from occam_crawler.urls.parsing import host_of
from occam_crawler.verdict.outcomes import Outcome, Reason


@dataclass(slots=True)
class _Host:
    captured: Counter[Strategy] = field(default_factory=Counter)
    failed_below: Counter[Strategy] = field(default_factory=Counter)
    """Attempts on each rung that a captured URL had to climb from."""
    rate_limits: int = 0
    longest_wait: float = 0.0
    hopeless: int = 0
    """Attempts after the first at URLs that stayed behind a CAPTCHA."""


class Advice:
    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = defaultdict(_Host)
        self._at_once: Counter[str] = Counter()
        """Pages that one plain request got. Most hosts need no more than this number."""

    def add(self, line: ManifestLine) -> None:
        name, attempts = host_of(line.url), line.attempts
        verdict, last = line.final_access_outcome, Strategy(attempts[-1]["strategy"])
        if (
            len(attempts) == 1
            and last is Strategy.HTTP
            and verdict["reason"] != Reason.RATE_LIMITED
        ):
            if verdict["outcome"] == Outcome.SUCCESS:
                self._at_once[name] += 1
            return
        host = self._hosts[name]
        if verdict["outcome"] == Outcome.SUCCESS:
            host.captured[last] += 1
        elif verdict["reason"] == Reason.CAPTCHA:
            host.hopeless += len(attempts) - 1
        for attempt in attempts:
            seen = attempt["outcome"]
            if seen["reason"] == Reason.RATE_LIMITED and seen["http_status"]:
                host.rate_limits += 1
                host.longest_wait = max(host.longest_wait, attempt["retry_after"] or 0)
            elif verdict["outcome"] == Outcome.SUCCESS and attempt["strategy"] != last:
                host.failed_below[Strategy(attempt["strategy"])] += 1

    def to_yaml(self) -> str:
        """Return playbooks that can be pasted into the file that OCCAM_PLAYBOOKS names."""
        blocks = (
            (name, _lines(host, self._at_once[name])) for name, host in sorted(self._hosts.items())
        )
        return "".join(
            yaml.safe_dump({name: None}).replace(" null", "") + "".join(f"  {x}\n" for x in lines)
            for name, lines in blocks
            if lines
        )


def _lines(host: _Host, at_once: int) -> list[str]:
    lines, captured = [], Counter({Strategy.HTTP: at_once}) + host.captured
    rung, pages = next(iter(captured.most_common(1)), (Strategy.HTTP, 0))
    saved = sum(n for below, n in host.failed_below.items() if below.height < rung.height)
    if saved and 2 * pages > captured.total() and rung is not Strategy.VISIBLE:
        lines.append(f"preferred_start_strategy: {rung}  # saves {plural(saved, 'failed attempt')}")
    if host.hopeless and not host.captured.keys() - {Strategy.HTTP}:
        lines.append(f"max_strategy: http  # saves {plural(host.hopeless, 'attempt')} at a CAPTCHA")
    if host.rate_limits:
        delay = min(max(host.longest_wait, 1), 10)
        lines.append(
            f"settings: {{DOWNLOAD_DELAY: {delay:g}, CONCURRENT_REQUESTS_PER_DOMAIN: 1}}"
            f"  # {plural(host.rate_limits, 'attempt')} hit a rate limit"
        )
    return lines
