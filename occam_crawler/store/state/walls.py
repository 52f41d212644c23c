"""Which of a site's queued URLs are behind the same wall, so that one solution serves them all."""

from collections.abc import Sequence
from dataclasses import dataclass

from occam_crawler.store.lines import ListedItem, QueueItem
from occam_crawler.urls.login import LoginRule
from occam_crawler.urls.parsing import part_of, server_of
from occam_crawler.verdict.basic_auth import realm_in
from occam_crawler.verdict.reasons import Reason, next_step, row_of


@dataclass(frozen=True)
class QueuedWall:
    name: str
    items: list[ListedItem]

    @property
    def remedy(self) -> str:
        return remedy_for(self.items[0])

    @property
    def screenshot_path(self) -> str | None:
        return next(filter(None, (item.get("screenshot_path") for item in self.items)), None)


def remedy_for(item: QueueItem) -> str:
    return next_step(item["url"], item["outcome"], item["reason"], item["detected_markers"])


def is_walled(item: QueueItem) -> bool:
    """Say whether a person in a window may get further. An outage or an empty page is no wall."""
    return row_of(item["outcome"], item["reason"]).wall or item["reason"] == Reason.PAYWALL


def wall_of(item: QueueItem) -> str:
    """Return a name that is the same for the URLs behind one wall."""
    label = "/".join(filter(None, (item["outcome"], item["reason"])))
    url, final_url = item["url"], item["final_url"] or item["url"]
    if (realm := realm_in(item["detected_markers"])) is not None:
        return f'{label} at {server_of(url)}, HTTP Basic "{realm}"'
    if item["reason"] == Reason.LOGIN_REQUIRED and final_url != url:
        return f"{label} at {LoginRule.for_page(final_url) or server_of(final_url)}"
    return f"{label} at {server_of(url)}"


def by_wall(items: Sequence[ListedItem]) -> list[QueuedWall]:
    """Group a site's items by wall. A skipped URL joins the wall of its directory."""
    walls: dict[str, QueuedWall] = {}
    by_part: dict[str, str] = {}
    for item in items:
        name, part = wall_of(item), part_of(item["url"])
        if item["reason"] == Reason.SITE_BUDGET_EXHAUSTED:
            name = by_part.get(part) or next(iter(by_part.values()), name)
        elif is_walled(item):
            by_part.setdefault(part, name)
        walls.setdefault(name, QueuedWall(name, [])).items.append(item)
    return list(walls.values())
