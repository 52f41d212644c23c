"""The ladder's configuration. It is read once, and nothing changes it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from occam_crawler.config.identity import key_path
from occam_crawler.config.layers import Plans
from occam_crawler.config.markers import load_own_markers
from occam_crawler.config.options import Options
from occam_crawler.config.playbooks import Playbook, check_headers, load_playbooks
from occam_crawler.documents.ocr import Ocr, find_ocr
from occam_crawler.errors import BadInput
from occam_crawler.fetch.signing.keys import load_key
from occam_crawler.fetch.signing.signatures import Signer
from occam_crawler.fetch.workers.pool import default_count
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.markers import Markers

WINDOW_SECONDS = 280.0


@dataclass(frozen=True)
class LadderConfig:
    options: Options
    plans: Plans
    own_markers: Markers
    signer: Signer | None
    ocr: Ocr | None

    @classmethod
    def read(cls, settings: Mapping[str, Any], overrides: Playbook | None = None) -> Self:
        """Read the settings, with `overrides` from our own spiders. Raise BadInput."""
        options = Options.read(settings, os.environ)
        if overrides is not None:
            check_headers(settings.get("DEFAULT_REQUEST_HEADERS"))
        plans = Plans(load_playbooks(options.playbooks), overrides)
        markers = load_own_markers(options.markers)
        ocr = find_ocr(options.ocr_languages, options.ocr_seconds) if options.ocr else None
        return cls(options, plans, markers, signer_for(options), ocr)

    def new_workers(self, spares: int = 0) -> Workers:
        options = self.options
        count = default_count() if options.workers is None else options.workers
        return Workers(count, self.own_markers, options.fetch_timeout, self.ocr, spares)

    def deadline(self, plan: AccessPlan, strategy: Strategy) -> float:
        """Return the seconds that one attempt may take.

        A set OCCAM_FETCH_TIMEOUT is never exceeded. Its default gives way to a playbook's timeout
        and to patience.
        """
        own, limit = plan.settings.download_timeout, self.options.fetch_timeout
        if strategy.needs_person:
            return WINDOW_SECONDS
        if self.has_set_timeout:
            return min(limit, own or limit)
        return own or limit * plan.patience(strategy)

    @property
    def has_set_timeout(self) -> bool:
        return "fetch_timeout" in self.options.model_fields_set


def signer_for(options: Options) -> Signer | None:
    """Return the signer that the settings ask for, if any. Raise BadInput."""
    if options.signing_key and options.signature_agent:
        key = load_key(key_path(options.signing_key), "OCCAM_SIGNING_KEY")
        as_dictionary = options.signature_format == "dictionary"
        return Signer(key, options.signature_agent, as_dictionary=as_dictionary)
    if options.signing_key or options.signature_agent:
        raise BadInput("to sign requests, set both OCCAM_SIGNING_KEY and OCCAM_SIGNATURE_AGENT")
    return None
