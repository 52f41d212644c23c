"""The ladder's counters, for Prometheus. They are read from a crawler's Scrapy stats."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from occam_crawler.policy.checks.findings import CheckKind
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import Outcome


class _Counter(NamedTuple):
    name: str
    meaning: str
    label: str
    prefix: str
    """Of its stats. What follows is the label's value, which never names a URL or a host."""
    values: Iterable[str]
    """These are given from the start, since Prometheus sees no rise to a series' first sample."""


_COUNTERS = (
    _Counter("occam_outcomes", "Attempts, by outcome.", "outcome", "access/outcome/", Outcome),
    _Counter("occam_rungs", "Attempts, by rung or source.", "rung", "access/rung/", Strategy),
    _Counter("occam_checks", "Requests that checks made.", "kind", "access/checks/", CheckKind),
)


class LadderMetrics(Collector):
    """For example, `registry.register(LadderMetrics(crawler.stats.get_stats))`."""

    def __init__(self, stats: Callable[[], Mapping[str, Any]]) -> None:
        self._stats = stats

    def collect(self) -> Iterator[CounterMetricFamily]:
        stats = dict(self._stats())
        for counter in _COUNTERS:
            counts = dict.fromkeys(map(str, counter.values), 0)
            for key, count in stats.items():
                if key.startswith(counter.prefix):
                    counts[key.removeprefix(counter.prefix)] = count
            family = CounterMetricFamily(counter.name, counter.meaning, labels=[counter.label])
            for value, count in counts.items():
                family.add_metric([value], count)
            yield family
