"""`scrapy monkey`: work through the URLs that need a person."""

import argparse
import asyncio
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, redirect_stdout
from pathlib import Path

from occam_crawler.cli.base import OccamCommand
from occam_crawler.cli.other_projects import OF_FETCHING
from occam_crawler.cli.retry import retry_items
from occam_crawler.cli.window import hand_over, require_display
from occam_crawler.config.seeds import parse_seed
from occam_crawler.corpus.report.metrics import label
from occam_crawler.corpus.report.text import counts, show_attempts
from occam_crawler.errors import BadInput
from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.policy.attempts import AccessAttempt, Action, Decision, timestamp
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.folder import read_about
from occam_crawler.store.lines import ListedItem
from occam_crawler.store.state.folder import open_state
from occam_crawler.store.state.monkey import MonkeyQueue, QueuedSite, queue_item
from occam_crawler.store.state.sessions import SessionStore, session_name
from occam_crawler.store.state.walls import QueuedWall, is_walled
from occam_crawler.urls.parsing import Keep, host_of, normalise, server_of
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

_URLS_SHOWN = 5

_EMPTY = "The monkey queue is empty."


class Command(OccamCommand):
    """See what the ladder gave up on, get past it, and fetch it again.

    WHICH is an item's id, its URL, or a site. Without it, show and solve take the
    head of the queue, and list and retry take all of it.

    Examples:
      scrapy monkey list
      scrapy monkey next
      scrapy monkey show https://example.org/pricing
      scrapy monkey solve example.org
      scrapy monkey retry example.org --session example
      scrapy monkey add https://example.org/members --tier 1
      scrapy monkey dismiss example.org
    """

    usage = "list|next|show|add|solve|retry|dismiss [WHICH] [--session NAME] [--json]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--session", metavar="NAME", help="the session to retry with, or to save"
        )
        parser.add_argument("--tier", type=int, choices=(1, 2, 3), default=2, help="for add (2)")

    def execute(self, args: list[str]) -> None:
        actions = {
            "list [WHICH]": self._list,
            "next": self._show,
            "show [WHICH]": self._show,
            "add URL": self._add,
            "solve [WHICH]": self._solve,
            "retry [WHICH]": self._retry,
            "dismiss WHICH": self._dismiss,
        }
        with closing(open_state(self.options)) as database:
            self._queue = MonkeyQueue(database)
            self._sites = asyncio.run(self._queue.sites())
            self.dispatch(args, actions)

    def _list(self, which: str | None = None) -> None:
        items = self._find(which)
        if self.opts.json:
            self.print_json(items)
        elif not items:
            self.screen.say(_EMPTY)
        else:
            for site in self._sites:
                if walls := _walls_with(site, items):
                    self._list_site(site, walls, len(items) if which else _URLS_SHOWN)
            self.screen.say(
                "Run `scrapy monkey next` to see the first item, "
                "or `scrapy monkey solve` to open it."
            )

    def _list_site(self, site: QueuedSite, walls: Sequence[QueuedWall], shown: int) -> None:
        say, state = self.screen.say, ", blocked as a whole" if site.blocked else ""
        several = sum(is_walled(wall.items[0]) for wall in site.walls)
        say(
            f"{site.site} (tier {site.tier}{f', {several} walls' if several > 1 else state})",
            "bold",
        )
        for wall in walls:
            labels = Counter(map(label, wall.items))
            detail = f" ({counts(labels, ', ')})" if len(labels) > 1 else ""
            say(f"  {wall.name}: {plural(len(wall.items), 'URL')}{detail}")
            for item in wall.items[:shown]:
                say(f"    {item['id']}  {item['url']}")
            if len(wall.items) > shown:
                say(f"    and {len(wall.items) - shown} more: scrapy monkey list {site.site}")
            if wall.screenshot_path:
                say(f"    Screenshot: {wall.screenshot_path}")
            say(f"    {wall.remedy}")
        say()

    def _show(self, which: str | None = None) -> None:
        item = next(iter(self._find(which)), None)
        if self.opts.json:
            self.print_json(item)
            return
        if item is None:
            self.screen.say(_EMPTY)
            return
        self.screen.say(item["url"], "bold")
        facts = {
            "Id": item["id"],
            "Outcome": label(item),
            "Wall": item["wall"],
            "Vendor": item["waf_hint"],
            "Markers": "; ".join(item["detected_markers"]),
            "Evidence": item["evidence_path"],
            "Screenshot": item["screenshot_path"],
            "Crawl": item["crawl"],
        }
        for name, fact in facts.items():
            if fact:
                self.screen.say(f"{name}: {fact}")
        self.screen.say("Attempts:")
        show_attempts(self.screen, item["attempts"])
        self.screen.say(f"Try next: {item['next_step']}")

    def _add(self, text: str) -> None:
        url = parse_seed(text, "add").url
        if not any(item["url"] == url for item in self._find(None)):
            verdict = AccessOutcome(Outcome.UNKNOWN_FAILURE, Reason.MANUAL, final_url=url)
            attempt = AccessAttempt(1, Strategy.VISIBLE, timestamp(time.time()), 0, verdict)
            attempt.decision = Decision(Action.STOP, "added by hand")
            item = queue_item(url, host_of(url), self.opts.tier, 0, [attempt])
            asyncio.run(self._queue.settle(url, item, None, time.time()))
        self.tell({"added": url}, f"Queued {url}")

    def _dismiss(self, which: str) -> None:
        urls = [item["url"] for item in self._find(which)]
        asyncio.run(self._queue.remove(urls))
        self.tell({"dismissed": urls}, f"Dismissed {plural(len(urls), 'URL')}.")

    def _solve(self, which: str | None = None) -> None:
        require_display()
        named = self._find(which)
        if not named:
            raise BadInput("the monkey queue is empty; add a URL with `scrapy monkey add URL`")
        first = named[0]
        name = self.opts.session or session_name(first["site"])
        SessionStore(self.options.state_dir).path(name)
        if self.settings and first["crawl"] and (about := read_about(Path(first["crawl"]))):
            # The window needs the crawl's playbooks, browser and private hosts as well.
            remembered = about["weak_settings"] | about["settings"]
            self.settings.setdict(
                {k: v for k, v in remembered.items() if k.startswith(OF_FETCHING)}, "command"
            )

        site = next(site for site in self._sites if site.site == first["site"])
        self.with_reactor(self._solve_walls(site, _walls_with(site, named), name))

    async def _solve_walls(self, site: QueuedSite, walls: Sequence[QueuedWall], name: str) -> None:
        """Open each wall in turn, and after each fetch what is queued, which may lift the next."""
        left, folders, problems = site.items, dict[str, None](), []
        for wall in walls:
            queued = {item["url"] for item in left}
            item = next((item for item in wall.items if item["url"] in queued), None)
            if item is None or not (wall is walls[0] or is_walled(item)):
                continue
            self.warn(f"The wall is {wall.name}.")
            adds = name in SessionStore(self.options.state_dir).names()
            if problem := await hand_over(self, item["url"], name, awaits_wall=False, adds=adds):
                problems.append(f"Not solved: {item['url']}: {problem}.")
                continue
            print(f"Saved the session {name}.", file=sys.stderr)
            written, left = await self._fetch(left, name)
            folders |= dict.fromkeys(written)
        if not folders:
            self.fail("\n".join(problems))
            return
        self._tell_of(site.items, left, name, list(folders))
        if not site.items[0]["crawl"]:
            print(
                f"To use it in your own spider, put `session: {name}` in a playbook.",
                file=sys.stderr,
            )
        for problem in problems:
            self.exitcode = 1
            self.warn(problem)

    def _retry(self, which: str | None = None) -> None:
        items, session = self._find(which), self.opts.session
        folders, left = self.with_reactor(self._fetch(items, session))
        self._tell_of(items, left, session, folders)

    async def _fetch(
        self, items: Sequence[ListedItem], session: str | None
    ) -> tuple[list[str], list[ListedItem]]:
        """Return the folders that were written, and the items that are still queued."""
        with redirect_stdout(sys.stderr if self.opts.json else sys.stdout):
            folders = await retry_items(self, items, session)
        queued = {item["url"] for site in await self._queue.sites() for item in site.items}
        return folders, [item for item in items if item["url"] in queued]

    def _tell_of(
        self,
        items: Sequence[ListedItem],
        left: Sequence[ListedItem],
        session: str | None,
        folders: list[str],
    ) -> None:
        urls = [item["url"] for item in left]
        result = {
            "retried": len(items),
            "still_queued": urls,
            "session": session,
            "crawls": folders,
        }
        self.tell(
            result, f"{len(items) - len(left)} of {plural(len(items), 'URL')} left the queue."
        )

    def _find(self, which: str | None) -> list[ListedItem]:
        """Return the items that an id, a URL or a site names, in the queue's order."""
        items = [item for site in self._sites for item in site.items]
        if which is None:
            return items
        urls = (
            normalise(url, keeps=Keep.SESSION_IDS)
            for url in ([which] if "://" in which else [f"https://{which}", f"http://{which}"])
        )
        spellings = set(urls)  # A URL may have been copied from a list, where it is masked.
        found = [item for item in items if which.lower() in (item["id"], item["site"])]
        found = found or [i for i in items if spellings & {i["url"], mask_urls(i["url"])}]
        found = found or [
            item
            for item in items
            if which.lower() in (host_of(item["url"]), server_of(item["url"]))
        ]
        if not found:
            raise BadInput(
                f"nothing in the monkey queue matches {which!r}; see `scrapy monkey list`"
            )
        return found


def _walls_with(site: QueuedSite, items: Sequence[ListedItem]) -> list[QueuedWall]:
    """Return the site's walls, narrowed to some items."""
    urls = {item["url"] for item in items}
    walls = (QueuedWall(w.name, [i for i in w.items if i["url"] in urls]) for w in site.walls)
    return [wall for wall in walls if wall.items]
