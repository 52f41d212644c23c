"""A case of the lab, a crawl of it with the default settings, and what that crawl got wrong."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain

from tests.lab.content import token
from tests.lab.servers import Request, Server
from tests.support.crawling import OK, Output, label

_FOR_A_PERSON = ("captcha", "login_required", "outage")


@dataclass(frozen=True)
class Case:
    name: str
    programs: tuple[str, ...]
    """Packages of Debian, npm or PyPI."""
    description: str
    start: Callable[[], AbstractContextManager[Server]]
    verdicts: dict[str, str]
    """The right one for each path."""

    is_rate_limit: bool = False
    allows_stealth: bool = True
    not_content: tuple[str, ...] = ()
    """Phrases that no saved page may have."""
    finding: str | None = None
    """What a check must have found."""


@dataclass(frozen=True)
class Trial:
    case: Case
    server: Server
    out: Output
    requests: list[Request]

    @property
    def lines(self):
        """The manifest's, by path."""
        return {line["url"].removeprefix(self.server.url("")): line for line in self.out.lines}

    @property
    def checks(self):
        return self.out.site("127.0.0.1")["checks"]

    def mistakes(self):
        results = self._wrong_verdicts(), self._wrong_pages(), self._unqueued()
        return list(chain(*results, self._missing_finding(), self._bad_manners()))

    def _missing_finding(self):
        if self.case.finding and self.case.finding not in [x["finding"] for x in self.checks]:
            yield f"no check found {self.case.finding}"

    def _wrong_verdicts(self):
        found = {path: label(line) for path, line in self.lines.items()}
        for path, right in self.case.verdicts.items():
            if found.get(path) != right:
                yield f"{path} is {found.get(path, 'missed')}, and should be {right}"
        for path in found.keys() - self.case.verdicts.keys():
            if found[path] == OK:
                yield f"{path} is a success, and is no page of the site"

    def _wrong_pages(self):
        for path, line in self.lines.items():
            if label(line) != OK:
                continue
            markdown = self.out.markdown(line["url"])
            if token(path) not in markdown:
                yield f"{path} was saved without its text: {markdown[:200]!r}"
            for phrase in self.case.not_content:
                if phrase in markdown:
                    yield f"{path} was saved with {phrase!r}"

    def _unqueued(self):
        queued = {item["url"] for item in self.out.monkey}
        for path, line in self.lines.items():
            if (
                line["final_access_outcome"]["reason"] in _FOR_A_PERSON
                and line["url"] not in queued
            ):
                yield f"{path} is not in the monkey queue"

    def _bad_manners(self):
        disguised = [request.path for request in self.requests if request.is_disguised]
        refused = [request for request in self.requests if request.status in (403, 429, 503)]
        if disguised and (self.case.is_rate_limit or not self.case.allows_stealth):
            yield f"the server's log has requests from `stealth`, for {disguised}"
        if self.case.is_rate_limit and not refused:
            yield "the rate limit was never reached, so the case shows nothing"
        if self.case.is_rate_limit and len(refused) > len(self.case.verdicts):
            yield f"{len(refused)} requests were refused, which is more than the site has pages"


def crawl(case, place):
    """Run the real command against the case's programs."""
    out = Output(place.path / "out")
    no_proxies = {name: None for name in os.environ if name.lower().endswith("_proxy")}
    with case.start() as server:
        proxy = {"http_proxy": server.proxy} if server.proxy else {}
        arguments = [f"-aseeds={server.url()}", f"-aout={out.path}"]
        place.scrapy("crawl", "site", *arguments, env=no_proxies | proxy)
        return Trial(case, server, out, server.requests())
