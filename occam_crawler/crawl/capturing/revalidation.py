"""Conditional requests. A 304 says that the bytes are the same, but our rules may differ."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from scrapy.settings import BaseSettings

from occam_crawler.analysis.fingerprint import records_fingerprint
from occam_crawler.config.files import read_text
from occam_crawler.config.options import Options
from occam_crawler.crawl.capturing.reanalysis import (
    extracted_with,
    extraction_rules,
    rung_of,
    saved_response,
)
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.climb import LastCapture
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.attempts import outcome_from_json
from occam_crawler.policy.backoff import parse_date
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.store.captures import Capture
from occam_crawler.store.keys import digest
from occam_crawler.store.page_files import PageFiles
from occam_crawler.urls.scope import Scope

_VALIDATORS = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}


@dataclass(frozen=True)
class Rules:
    """Hashes of the configuration, as the fields of a `Capture` have them."""

    asked_with: str
    judged_with: str
    extracted_with: str


class Revalidation:
    def __init__(
        self,
        settings: BaseSettings,
        options: Options,
        scope: Scope,
        sessions: Sessions,
        files: PageFiles,
        *,
        is_full: bool,
    ) -> None:
        self._sessions = sessions
        self._files = files
        self._is_full = is_full
        self._needs_warc = options.warc
        headers = sorted(settings.getdict("DEFAULT_REQUEST_HEADERS").items())
        self._asking = repr((settings["USER_AGENT"], headers))
        self._judging = digest(repr((scope.rules, options.markers and read_text(options.markers))))

    def rules_for(self, plan: AccessPlan) -> Rules:
        session, own = self._sessions.get(plan.session), plan.settings
        headers = sorted(own.default_request_headers.items())
        if plan.extract and plan.extract.prefers_json:
            headers.append(("Accept", "JSON first"))
        extracting = extraction_rules(plan)
        following = plan.documents, plan.url_rules, plan.avoid_traps
        records_code = (records_fingerprint(), plan.currency) if plan.save_records else None
        saving = plan.save_main_html, plan.save_records, records_code
        judging = self._judging, extracting, plan.expect, plan.block_markers, following, saving
        return Rules(
            _hash(repr((self._asking, session and session.key, own.user_agent, headers))),
            _hash(repr(judging) + _schema_that_leads_on(plan)),
            extracted_with(plan),
        )

    def last_capture(self, capture: Capture, plan: AccessPlan) -> LastCapture:
        """Return the last capture, with validators only if a 304 would lose nothing."""
        verdict, rules = (
            outcome_from_json(capture.line.final_access_outcome),
            self.rules_for(plan),
        )
        unconditional = LastCapture(verdict, rung_of(capture), {})
        lacks_something = capture.is_lost or (self._needs_warc and not capture.has_warc)
        # Whether it is still only a view of other pages depends on them too.
        needs_body = self._is_full or lacks_something or capture.line.trap
        if needs_body or capture.asked_with != rules.asked_with:
            return unconditional
        conditions = _without_future_date(capture.conditions)
        if capture.judged_with == rules.judged_with:
            is_as_served = not (capture.is_behind or capture.is_edited)
            hashes = (capture.header_hash, capture.line.content_hash) if is_as_served else None
            return replace(unconditional, conditions=conditions, hashes=hashes)
        if not conditions:
            return unconditional
        saved = self._saved(capture)
        return (
            replace(unconditional, conditions=conditions, saved=saved) if saved else unconditional
        )

    def _saved(self, capture: Capture) -> RawResponse | None:
        """Return the saved page with the headers that a 304 may leave out, if it is up to date."""
        source = None if capture.is_behind else self._files.source_of(capture.line)
        if source is None:
            return None
        raw = saved_response(capture, source)
        headers = {_VALIDATORS[name]: value for name, value in capture.conditions.items()}
        headers["x-robots-tag"] = ", ".join((capture.line.usage or {}).get("directives", ()))
        return replace(raw, headers={**raw.headers, **headers})


def _schema_that_leads_on(plan: AccessPlan) -> str:
    """Return the plan's schema if it decides which URLs a page leads to."""
    schema = plan.extract
    return repr(schema) if schema and (schema.paging or schema.is_for_json) else ""


def conditions_in(headers: Mapping[str, str]) -> dict[str, str]:
    """Return the headers of a conditional request for what a response gave."""
    found = {name: headers.get(validator, "") for name, validator in _VALIDATORS.items()}
    modified, sent = parse_date(found["If-Modified-Since"]), parse_date(headers.get("date", ""))
    if modified and sent and modified >= sent:  # It can still change, and be no newer than that.
        del found["If-Modified-Since"]
    return {name: v for name, v in found.items() if v and v.isascii() and v.isprintable()}


def _without_future_date(conditions: Mapping[str, str]) -> Mapping[str, str]:
    """Drop a date from a server's clock that was fast, as no later edit would be newer."""
    if (parse_date(conditions.get("If-Modified-Since", "")) or 0) <= time.time():
        return conditions
    return {name: value for name, value in conditions.items() if name != "If-Modified-Since"}


_hash = lru_cache(maxsize=256)(digest)
