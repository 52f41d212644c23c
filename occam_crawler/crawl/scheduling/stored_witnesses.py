"""The pages that earlier runs captured, for a control check in a run that was served none."""

from datetime import datetime

from occam_crawler import clock
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.policy.checks.witnesses import Witness
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.captures import Entry
from occam_crawler.store.entries import Entries
from occam_crawler.urls.parsing import server_of

_MOST = 50


async def stored_witnesses(entries: Entries, climb: Climb) -> list[Witness]:
    """Return some other pages of a URL's server that had real content."""
    witnesses = []
    for stored in await entries.fruitful(climb.site, _MOST):
        line = stored.entry.saved
        url, last = line.final_url or line.url, line.attempts[-1]
        rung = Strategy(last["strategy"])
        is_page = line.html_path and not (last["source"] or rung.needs_person)
        if is_page and url != climb.url and server_of(url) == server_of(climb.url):
            session, served_at = climb.plan.session, _last_served_at(stored.entry)
            witnesses.append(
                Witness(url, rung, session, served_at, is_seed=line.depth == 0, is_stored=True)
            )
    return witnesses


def _last_served_at(entry: Entry) -> float:
    line = entry.line if entry.line.is_captured else entry.saved
    return clock.as_steady(datetime.fromisoformat(line.fetched_at).timestamp())
