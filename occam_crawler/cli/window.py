"""Opening a window for a person, and keeping the session that they make in it."""

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.options import has_display
from occam_crawler.config.playbooks import Playbook
from occam_crawler.config.seeds import Seed
from occam_crawler.errors import BadInput
from occam_crawler.fetch.ladder.climb import Window
from occam_crawler.fetch.ladder.config import WINDOW_SECONDS
from occam_crawler.policy.plan import BackendPolicy, EscalationMode
from occam_crawler.policy.strategies import Strategy
from occam_crawler.reading.spider import ReadingSpider

_IN_A_WINDOW = Playbook(
    preferred_start_strategy=Strategy.VISIBLE,
    backend_policy=BackendPolicy.BROWSER,
    escalation_mode=EscalationMode.STATIC,
    documents=("all",),  # What lies behind the wall may be a file.
)


def require_display() -> None:
    if not has_display():
        raise BadInput(
            "there is no display to open a window on; sign in with your own browser, export its "
            "cookies, and run `scrapy session import NAME FILE`"
        )


async def hand_over(
    command: OccamCommand, url: str, name: str, *, awaits_wall: bool, adds: bool = False
) -> str | None:
    """Show a URL until it has real content. Return why no session was saved, or None if one was.

    With `adds`, the window starts with the session of that name, and so keeps what is in it.
    """
    command.warn(
        f"Opening {url} in a window. Sign in or pass the check there; the window closes by itself "
        f"once the page shows real content, or after {WINDOW_SECONDS / 60:.0f} minutes."
    )

    async def show(spider: ReadingSpider) -> str | None:
        climb = spider.new_climb(
            Seed(url), Playbook(session=name) if adds else None, window=Window(name, awaits_wall)
        )
        await spider.fetch(climb)
        if name in spider.sessions.saved:
            return None
        last = climb.attempts[-1]
        return last.capture_error or f"the page was still {last.outcome.label}"

    return await command.with_ladder(_IN_A_WINDOW, show)
