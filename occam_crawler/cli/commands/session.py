"""`scrapy session`: manage saved sign-ins."""

import argparse
import sys
import time
from collections.abc import Callable
from typing import Any

from occam_crawler.cli.base import OccamCommand
from occam_crawler.cli.window import hand_over, require_display
from occam_crawler.config.cookies import read_cookie_file
from occam_crawler.config.files import local_path
from occam_crawler.config.seeds import parse_seed
from occam_crawler.messages import plural
from occam_crawler.policy.attempts import timestamp
from occam_crawler.store.state.sessions import Session, SessionStore, session_name
from occam_crawler.urls.parsing import host_of


class Command(OccamCommand):
    """Sign in once, and crawl with that session.

    Examples:
      scrapy session login https://example.org/account --name example
      scrapy session import example cookies.txt
      scrapy session list
      scrapy session remove example
      scrapy crawl site -a seeds=https://example.org/account -a session=example
    """

    usage = "login URL [--name NAME] | import NAME FILE | list | remove NAME"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--name", help="the name to save a login under (the URL's host)")

    def execute(self, args: list[str]) -> None:
        self._store = SessionStore(self.options.state_dir)
        actions: dict[str, Callable[..., None]] = {
            "login URL": self._login,
            "import NAME FILE": self._import,
            "list": self._list,
            "remove NAME": self._remove,
        }
        self.dispatch(args, actions)

    def _login(self, text: str) -> None:
        url = parse_seed(text, "login").url
        name = self.opts.name or session_name(host_of(url))
        self._store.path(name)
        require_display()
        if problem := self.with_reactor(hand_over(self, url, name, awaits_wall=True)):
            self.fail(f"No session was saved: {problem}.")
        else:
            self._saved(self._store.load(name))

    def _import(self, name: str, file: str) -> None:
        session = Session(name, *read_cookie_file(local_path(file)))
        self._store.save(session)
        if session.has_expired(time.time()):
            print(
                f"Every cookie in {file} has expired; sign in and export them again.",
                file=sys.stderr,
            )
        self._saved(session)

    def _list(self) -> None:
        sessions = [_describe(self._store.load(name)) for name in self._store.names()]
        if self.opts.json:
            self.print_json(sessions)
        elif sessions:
            self.screen.table(
                ("Session", "Hosts", "Cookies", "Saved", "State"),
                (
                    (
                        s["name"],
                        "\n".join(s["hosts"]),
                        s["cookies"],
                        s["saved_at"][:10],
                        "expired" if s["expired"] else "ok",
                    )
                    for s in sessions
                ),
            )
        else:
            self.screen.say("No sessions. Make one with `scrapy session login URL`.")

    def _remove(self, name: str) -> None:
        self._store.remove(name)
        self.tell({"removed": name}, f"Removed {name}.")

    def _saved(self, session: Session) -> None:
        self.tell(
            _describe(session),
            f"Saved the session {session.name}: {plural(len(session.cookies), 'cookie')} for "
            f"{', '.join(session.hosts) or 'no host'}. Use it with -a session={session.name}",
        )


def _describe(session: Session) -> dict[str, Any]:
    return {
        "name": session.name,
        "hosts": session.hosts,
        "cookies": len(session.cookies),
        "saved_at": timestamp(session.saved_at),
        "expired": session.has_expired(time.time()),
    }
