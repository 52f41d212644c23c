"""A crawl's scope: the site that each URL belongs to, and why one may not be asked for."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from occam_crawler.urls.folders import Folders
from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.login import LoginRule
from occam_crawler.urls.parsing import host_of, path_of
from occam_crawler.urls.paths import PathRules
from occam_crawler.urls.rules import UrlRules

MAX_URL_LENGTH = 8192
_NO_RULES = UrlRules()


class Filter(StrEnum):
    """Why a URL is kept out of a crawl."""

    OFFSITE = "offsite"
    DENIED = "deny_paths"
    NOT_ALLOWED = "allow_paths"
    DENY = "deny"
    ALLOW = "allow"
    NOT_BELOW = "stay_below"
    SAME_PATH = "ignore_queries"
    NOFOLLOW = "nofollow"
    TRAP = "trap"
    LOGIN_TRAP = "login_trap"
    SIGN_OUT = "sign_out"
    ACTION = "action"
    TOO_LONG = "url_too_long"


USERS_RULES = (Filter.DENIED, Filter.NOT_ALLOWED, Filter.DENY, Filter.ALLOW)


class Scope:
    """The `allowed_domains` with their rules or, with none, the seeds' hosts under `rules`."""

    def __init__(
        self,
        domains: Mapping[str, PathRules],
        rules: PathRules,
        max_url_length: int = MAX_URL_LENGTH,
        *,
        stays_below: bool = False,
        has_subdomains: bool = False,
    ) -> None:
        self.stays_below = stays_below
        """Only what lies below a seed, or below the page that it led to, is in scope."""
        self._has_subdomains = has_subdomains
        self._folders = Folders()
        self._domains = domains
        self._rules = rules
        self._max_url_length = max_url_length
        self._seed_sites: dict[str, str] = {}
        self.url_rules: Callable[[str], UrlRules] = lambda host: _NO_RULES
        """Returns those that the playbooks and the run's config have for a host."""
        self._login_rules: dict[str, set[LoginRule]] = {}

    @property
    def follows_seeds(self) -> bool:
        """Whether the seeds, and the hosts that they redirect to, make the scope."""
        return not self._domains

    @property
    def rules(self) -> object:
        """All that the user has configured, as plain data."""
        domains = sorted((domain, rules.patterns) for domain, rules in self._domains.items())
        return domains, self._rules.patterns, self._max_url_length

    def add_seed(self, url: str, site: str | None = None) -> str:
        """Take in a seed's host, or with `site` the host that it led to. Return the site."""
        host = host_of(url)
        if self.stays_below:
            self._folders.add(url)
        domain = covering_domain(host, self._domains)
        return domain or self._seed_sites.setdefault(host.removeprefix("www."), site or host)

    def add_login_rule(self, rule: LoginRule) -> None:
        self._login_rules.setdefault(rule.host, set()).add(rule)

    def site_of(self, url: str) -> str | None:
        return self._site_of_host(host_of(url))

    def filter(self, url: str) -> Filter | None:
        """Return why a link may not be followed, or None if it may."""
        host = host_of(url)
        site = self._site_of_host(host)
        if refusal := self._forbids(url, host, site):
            return refusal
        if site is None:
            return Filter.OFFSITE
        if not self.url_rules(host).allows(url):
            return Filter.ALLOW
        if self.stays_below and not self._folders.hold(url):
            return Filter.NOT_BELOW
        rules = self._domains.get(site, self._rules)
        return None if rules.is_empty or rules.allows(path_of(url)) else Filter.NOT_ALLOWED

    def without_dropped_parameters(self, url: str) -> str:
        rules = self.url_rules(host_of(url))
        return rules.without_dropped_parameters(url) if rules.drop_parameters else url

    def exact_paths(self) -> list[str]:
        """Return the `allow_paths` that have no wildcard, and so match one page each."""
        rules = (self._rules, *self._domains.values())
        return sorted({path for each in rules for path in each.patterns[0] if "*" not in path})

    def filter_seed_hop(self, url: str, *, may_leave: bool = True) -> Filter | None:
        """Return why a seed's redirect may not be followed. Allow lists do not bind a seed."""
        known = self.site_of(url) or host_of(url).removeprefix("www.") in self._seed_sites
        if not known and not (self.follows_seeds and may_leave):
            return Filter.OFFSITE
        return self.forbids(url) or (Filter.DENIED if self._rules.denies(path_of(url)) else None)

    def forbids(self, url: str) -> Filter | None:
        """Return the rule that names this URL as one never to ask for, even in a frame."""
        return self._forbids(url, host_of(url), self.site_of(url))

    def _site_of_host(self, host: str) -> str | None:
        if self._domains:
            return covering_domain(host, self._domains)
        if self._has_subdomains:
            host = covering_domain(host, self._seed_sites) or host
        return self._seed_sites.get(host.removeprefix("www."))

    def _forbids(self, url: str, host: str, site: str | None) -> Filter | None:
        if 0 < self._max_url_length < len(url):
            return Filter.TOO_LONG
        if host in self._login_rules and any(rule.covers(url) for rule in self._login_rules[host]):
            return Filter.LOGIN_TRAP
        if site and (own := self.url_rules(host)).deny and own.denies(url):
            return Filter.DENY
        if not site or (rules := self._domains.get(site, self._rules)).is_empty:
            return None
        return Filter.DENIED if rules.denies(path_of(url)) else None
