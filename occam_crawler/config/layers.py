"""The four layers, weakest first: defaults, domain playbook, run config, command line."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from occam_crawler.config.playbooks import Playbook
from occam_crawler.masking import remember, remember_secret_headers
from occam_crawler.policy.plan import AccessPlan, HostSettings, PublicSource
from occam_crawler.policy.visitor import Visitor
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
        self._resolved: dict[str | None, _DomainPlans] = {}
        self.sole_visitor: Visitor | None = None

    def visit_as(self, visitor: Visitor) -> None:
        """Make every plan a visitor's, in a process that serves nobody else."""
        remember(visitor.secrets)
        self.sole_visitor, self._resolved = visitor, {}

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
        layers = (self._overrides, *self._playbooks.values())
        of_paths = (keys for layer in layers for _, keys in layer.paths)
        return any(each.extract for each in (*layers, *of_paths))

    def for_url(self, url: str, final_url: str | None = None) -> AccessPlan:
        """Return a URL's plan. If it has redirected, the `paths` of its `final_url` apply too."""
        plans, paths = self._of_host(host_of(url)), [path_of(url)]
        if final_url and plans.has_paths and self._of_host(host_of(final_url)) is plans:
            paths.append(path_of(final_url))
        plan, public = plans.resolve(paths)
        is_public = public.match_every_reading(paths[0])
        return replace(plan, public_reference=True) if is_public else plan

    def for_host(self, host: str) -> AccessPlan:
        return self._of_host(host).resolve([])[0]

    def _of_host(self, host: str) -> "_DomainPlans":
        domain = covering_domain(host, self._playbooks)
        if domain not in self._resolved:
            own = self._playbooks[domain] if domain else Playbook()
            self._resolved[domain] = _DomainPlans(self._overrides.over(own), self.sole_visitor)
        return self._resolved[domain]


class _DomainPlans:
    """One domain's plans: one for each set of its `paths` that some URL matches."""

    def __init__(self, playbook: Playbook, visitor: Visitor | None) -> None:
        self._playbook = playbook
        self._visitor = visitor
        self._patterns = [PathPatterns([pattern]) for pattern, _ in playbook.paths]
        self._resolved: dict[tuple[int, ...], tuple[AccessPlan, PathPatterns]] = {}
        self.has_paths = bool(self._patterns)

    def resolve(self, paths: Sequence[str]) -> tuple[AccessPlan, PathPatterns]:
        """Return the plan of a URL that has had these paths in turn, and its `public_reference`."""
        matching = tuple(
            place
            for path in paths
            for place, pattern in enumerate(self._patterns)
            if pattern.match_every_reading(path)
        )
        if matching not in self._resolved:
            playbook = self._playbook
            for place in matching:
                playbook = self._playbook.paths[place][1].over(playbook)
            plan, public = _plan_of(playbook)
            self._resolved[matching] = plan.for_visitor(self._visitor), public
        return self._resolved[matching]


def _plan_of(playbook: Playbook) -> tuple[AccessPlan, PathPatterns]:
    keys = playbook.given()
    keys.pop("paths", None)
    public = PathPatterns(keys.pop("public_reference", ()))
    # A wall has not asked for a wait, so there is one only where the user has.
    keys.setdefault("backoff_before_climb", "delay_seconds" in keys)
    if "settings" in keys:
        keys["settings"] = HostSettings(**keys["settings"].given())
        remember_secret_headers(keys["settings"].default_request_headers)
    keys.pop("more_skip_selectors", None)
    keys["skip_selectors"] = playbook.all_skip_selectors
    steps = (*keys.get("actions", ()), *keys.pop("more_actions", ()))
    keys["actions"] = tuple(step.action() for step in steps)
    keys["url_rules"] = UrlRules(*(keys.pop(each.name, ()) for each in fields(UrlRules)))
    if "source" in keys:
        keys["source"] = PublicSource(**keys["source"].given())
    return AccessPlan(**keys), public
