"""Every request that the browser makes, stopped and checked: each redirect hop, frame and worker.

It listens on the browser's own DevTools session, because a page's route misses redirect hops.
"""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession

from occam_crawler.fetch.browser.basic_auth import FORM_URL
from occam_crawler.fetch.browser.files import is_wanted_file, take_file
from occam_crawler.fetch.browser.tab_frames import tab_of
from occam_crawler.fetch.browser.visit import MAX_LOADS, Visit
from occam_crawler.fetch.download.address_guard import AddressGuard
from occam_crawler.fetch.ladder.exceptions import Fault, NotYet
from occam_crawler.fetch.ladder.faults import describe
from occam_crawler.fetch.ladder.load_rules import Load, LoadRule
from occam_crawler.fetch.signing.signatures import Signer
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import is_at_origin, is_web, origin_of, server_of
from occam_crawler.urls.scope import Scope
from occam_crawler.verdict.basic_auth import authorization_for
from occam_crawler.verdict.outcomes import Reason

logger = logging.getLogger(__name__)

_ASSETS = frozenset({"Image", "Media", "Font"})
_NEVER_NEEDED = frozenset({"Prefetch", "Ping", "Manifest", "CSPViolationReport", "TextTrack"})
# The browser sets these itself, and would give itself away with Scrapy's.
_BROWSERS_OWN = frozenset(
    {"accept", "accept-encoding", "accept-language", "cookie", "proxy-authorization", "user-agent"}
)

Answer = tuple[str, Mapping[str, Any]]
"""A DevTools method, and its parameters."""

_CONTINUE, _FULFIL = "Fetch.continueRequest", "Fetch.fulfillRequest"
# Unlike any other reason, this one leaves the current document in place.
_REFUSE: Answer = ("Fetch.failRequest", {"errorReason": "Aborted"})
# Chromium remembers an icon that is not found, and asks again at every page for one that failed.
_NOT_FOUND: Answer = (_FULFIL, {"responseCode": 404, "body": ""})


class RequestGuard:
    def __init__(
        self,
        addresses: AddressGuard,
        load_rules: Sequence[LoadRule],
        signer: Signer | None,
        scope: Scope | None,
        session: CDPSession,
    ) -> None:
        self._scope = scope
        self._signer = signer
        self._addresses = addresses
        self._load_rules = load_rules
        self._session = session
        self._tasks: set[asyncio.Task[None]] = set()
        self.tabs: dict[str, Visit | None] = {}
        """The visit in each tab, by the id of its main frame. None while the tab is idle."""

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._on_paused)
        await self._session.send("Fetch.enable")

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _on_paused(self, event: dict[str, Any]) -> None:
        task = asyncio.create_task(self._answer(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, event: dict[str, Any]) -> None:
        method, parameters = await self._decide(event)
        with suppress(Exception):  # The page, the browser or its driver has gone in the meantime.
            await self._session.send(method, {"requestId": event["requestId"], **parameters})

    async def _decide(self, event: Mapping[str, Any]) -> Answer:
        """Decide whether a paused request goes on, is refused, or is answered from here."""
        if "responseStatusCode" in event or "responseErrorReason" in event:
            return await self._decide_on_response(event)
        request = event["request"]
        if event["resourceType"] == "Other" and request["url"].endswith("/favicon.ico"):
            return _NOT_FOUND
        owner = await self._owner_of(event)
        visit = owner or self._likely_visit(event)
        if visit is None:
            return _REFUSE
        if visit.is_watched and request["url"] == FORM_URL:
            return _FULFIL, visit.prompt.answer(request)
        if not await self._permits(visit, event):
            return _REFUSE
        changes: dict[str, Any] = {"interceptResponse": self._needs_response(visit, event)}
        if extra := self._extra_headers(visit, event, is_its_own=owner is not None):
            headers = {name.title(): v for name, v in (request["headers"] | extra).items()}
            changes["headers"] = [{"name": name, "value": v} for name, v in headers.items()]
        return _CONTINUE, changes

    def _needs_response(self, visit: Visit, event: Mapping[str, Any]) -> bool:
        """Say whether the response may be speculation rules, a password prompt or a wanted file."""
        kind = event["resourceType"]
        may_prompt = visit.is_watched and kind == "Document"
        return kind == "Other" or may_prompt or self._seeks_file(event)

    def _extra_headers(
        self, visit: Visit, event: Mapping[str, Any], *, is_its_own: bool
    ) -> dict[str, str]:
        """Return the headers to add. A visitor's go only with a request that is surely its own."""
        url = event["request"]["url"]
        extra = _own_headers(visit, url) | authorization_for(visit.prompt.credentials, url)
        if is_its_own and (visitor := visit.climb.plan.visitor):
            extra |= visitor.headers_for(url, event["request"]["headers"].get("Cookie", ""))
        if self._signer and self._is_ours(visit, event):
            extra |= self._signer.request_headers(url)
        return extra

    def _is_ours(self, visit: Visit, event: Mapping[str, Any]) -> bool:
        """Say whether to sign a request. A page must not send what it likes in our name."""
        url, method = event["request"]["url"], event["request"]["method"]
        pages = (visit.request.url, visit.document.url if visit.document else visit.request.url)
        if method not in ("GET", "HEAD"):
            return server_of(url) == server_of(pages[-1])
        is_navigation = event["resourceType"] == "Document" and event["frameId"] in self.tabs
        is_in_scope = self._scope is not None and self._scope.site_of(url) is not None
        return is_navigation or is_in_scope or any(same_site(url, page) for page in pages)

    async def _decide_on_response(self, event: Mapping[str, Any]) -> Answer:
        visit = self.tabs.get(event["frameId"])
        if (
            visit
            and visit.is_watched
            and event["resourceType"] == "Document"
            and (form := visit.prompt.form_for(event))
        ):
            return _FULFIL, form
        if not (visit and self._seeks_file(event) and is_wanted_file(visit, event)):
            return _REFUSE if _holds_speculation_rules(event) else (_CONTINUE, {})
        try:
            if page := await take_file(self._session, visit, event):
                return _FULFIL, page
        except Fault as fault:
            visit.interrupt(fault)
        except Exception as error:  # A dead driver raises a bare Exception.
            visit.interrupt(
                Fault(Reason.CONNECTION_RESET, f"the download failed: {describe(error)}")
            )
        return _REFUSE

    def _seeks_file(self, event: Mapping[str, Any]) -> bool:
        visit = self.tabs.get(event["frameId"])
        return bool(visit and visit.takes_files) and event["resourceType"] == "Document"

    async def _owner_of(self, event: Mapping[str, Any]) -> Visit | None:
        """Return the visit whose tab made a request. A frame is traced only for its headers."""
        frame_id, url = event["frameId"], event["request"]["url"]
        if frame_id in self.tabs:
            return self.tabs[frame_id]
        visits = {visit.frames: visit for visit in self.tabs.values() if visit and visit.frames}
        candidates = [tab for tab, visit in visits.items() if _has_visitors_headers(visit, url)]
        if not candidates:
            return None
        tab = await tab_of(frame_id, visits, candidates)
        return visits[tab] if tab else None

    def _likely_visit(self, event: Mapping[str, Any]) -> Visit | None:
        """Return the visit that a frame or worker seems to serve, by its referrer."""
        if event["frameId"] in self.tabs:
            return None
        visits = [visit for visit in self.tabs.values() if visit]
        referrer = event["request"]["headers"].get("Referer", "")
        near = [visit for visit in visits if referrer.startswith(origin_of(visit.request.url))]
        return next(iter(near or visits), None)

    async def _permits(self, visit: Visit, event: Mapping[str, Any]) -> bool:
        request, kind = event["request"], event["resourceType"]
        url = request["url"] + request.get("urlFragment", "")
        if not is_web(url):
            return False
        load = Load.RESOURCE
        if kind == "Document":
            load = Load.PAGE if event["frameId"] in self.tabs else Load.FRAME
        if not visit.is_watched and not await _is_needed(visit, event, load):
            return False
        try:
            if visit.request.meta.get("proxy"):
                await self._addresses.check_url(url)
            await self._check(visit, url, load)
        except (Fault, NotYet) as refusal:
            logger.debug("The browser may not load %s: %s", url, refusal)
            if load is Load.PAGE:
                visit.interrupt(refusal)
            elif isinstance(refusal, Fault):
                visit.log.on_forbidden(request["url"])
            return False
        if load is Load.PAGE:
            visit.on_sent()
        return True

    async def _check(self, visit: Visit, url: str, load: Load) -> None:
        if visit.is_watched:
            return  # Where a person goes is their own affair.
        try:
            for rule in self._load_rules:
                await rule(visit.climb, url, load)
        except (Fault, NotYet):
            if load is not Load.RESOURCE or not await visit.is_challenge():
                raise
            await self._check(visit, url, Load.PART_OF_CHALLENGE)


async def _is_needed(visit: Visit, event: Mapping[str, Any], load: Load) -> bool:
    request, kind = event["request"], event["resourceType"]
    is_speculative = any(name.lower().endswith("purpose") for name in request["headers"])
    if kind in _NEVER_NEEDED or is_speculative:
        return False
    if load is Load.PAGE and "redirectedRequestId" not in event:
        visit.loads += 1
        return visit.loads <= MAX_LOADS
    return kind not in _ASSETS or await visit.needs_assets()


def _holds_speculation_rules(response: Mapping[str, Any]) -> bool:
    """Say whether a response has speculation rules, whose URLs Chromium fetches unchecked."""
    return any(
        header["name"].lower() == "content-type" and "speculationrules" in header["value"].lower()
        for header in response.get("responseHeaders", ())
    )


def _has_visitors_headers(visit: Visit, url: str) -> bool:
    visitor = visit.climb.plan.visitor
    return bool(visitor and visitor.headers_for(url))


def _own_headers(visit: Visit, url: str) -> dict[str, str]:
    """Return the Scrapy request's headers, which may be secrets, for its own origin alone."""
    own = visit.request
    if not is_at_origin(url, [origin_of(own.url)]):
        return {}
    named = {name.lower() for name in visit.climb.plan.settings.default_request_headers}
    return {
        str(name): value
        for name, value in own.headers.to_unicode_dict().items()
        if name.lower() not in _BROWSERS_OWN | {"referer"} or name.lower() in named - {"user-agent"}
    }
