"""The four layers, weakest first: defaults, domain playbook, run config, command line."""

from collections.abc import Mapping
from dataclasses import fields, replace

from occam_crawler.config.playbooks import Playbook
from occam_crawler.masking import remember_secret_headers
from occam_crawler.policy.plan import AccessPlan, HostSettings, PublicSource
from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of, path_of
from occam_crawler.urls.paths import PathPatterns
from occam_crawler.urls.rules import UrlRules


class Plans:
    """Resolves the plan for any URL. `overrides` holds the two strongest layers."""

    def __init__(
        self, playbooks: Mapping[str, Playbook], overrides: Playbook | None = None
    ) -> None:
        self._playbooks = playbooks
        self._overrides = overrides or Playbook()
        self._resolved: dict[str | None, tuple[AccessPlan, PathPatterns]] = {}

    def under(self, stronger: Playbook) -> "Plans":
        return Plans(self._playbooks, stronger.over(self._overrides))

    def add_domains(self, keys: Mapping[str, Playbook]) -> None:
        """Lay a run's keys for some domains over their playbooks, and their subdomains'."""
        books = dict(self._playbooks)
        for domain, own in keys.items():
            if own.given():
                books.setdefault(
                    domain, books.get(covering_domain(domain, books) or "", Playbook())
                )
                books |= {
                    name: own.over(book)
                    for name, book in books.items()
                    if covering_domain(name, [domain])
                }
        self._playbooks, self._resolved = books, {}

    @property
    def extract_records(self) -> bool:
        return any(each.extract for each in (self._overrides, *self._playbooks.values()))

    def for_url(self, url: str) -> AccessPlan:
        plan, public = self._resolve(host_of(url))
        is_public = public.match_every_reading(path_of(url))
        return replace(plan, public_reference=True) if is_public else plan

    def for_host(self, host: str) -> AccessPlan:
        return self._resolve(host)[0]

    def _resolve(self, host: str) -> tuple[AccessPlan, PathPatterns]:
        domain = covering_domain(host, self._playbooks)
        if domain not in self._resolved:
            keys = self._overrides.over(self._playbooks[domain] if domain else Playbook()).given()
            public = PathPatterns(keys.pop("public_reference", ()))
            # A wall has not asked for a wait, so there is one only where the user has.
            keys.setdefault("backoff_before_climb", "delay_seconds" in keys)
            if "settings" in keys:
                keys["settings"] = HostSettings(**keys["settings"].given())
                remember_secret_headers(keys["settings"].default_request_headers)
            keys["actions"] = tuple(step.action() for step in keys.get("actions", ()))
            keys["url_rules"] = UrlRules(*(keys.pop(each.name, ()) for each in fields(UrlRules)))
            if "source" in keys:
                keys["source"] = PublicSource(**keys["source"].given())
            self._resolved[domain] = AccessPlan(**keys), public
        return self._resolved[domain]
