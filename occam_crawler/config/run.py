"""One crawl's configuration: the spider's arguments laid over the run config."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from occam_crawler.config.files import parse_yaml, read_text
from occam_crawler.config.playbooks import Backend, Documents, Extract, Mode, Playbook, UrlKeys
from occam_crawler.config.seed_lists import read_seeds
from occam_crawler.config.seeds import Seed
from occam_crawler.config.validation import (
    Age,
    Commas,
    Count,
    LocalPath,
    Many,
    PathPattern,
    Positive,
    Seconds,
    Text,
    by_domain,
)
from occam_crawler.errors import BadInput
from occam_crawler.urls.parsing import Keep
from occam_crawler.urls.paths import PathRules
from occam_crawler.urls.scope import Scope

DEFAULT_MAX_PAGES = 1000
OF_A_REFRESH = ("older_than", "full", "accept_loss")


class DomainRules(UrlKeys):
    allow_paths: Commas[PathPattern] = ()
    deny_paths: Commas[PathPattern] = ()


def _domains(data: Any) -> Any:
    if isinstance(data, list | str):
        names = (
            [name for name in data if isinstance(name, str)] if isinstance(data, list) else [data]
        )
        example = ", ".join(f"{name}: {{}}" for name in names[:3] or ["example.org"])
        raise ValueError(
            f"expected a mapping, not a list; write `allowed_domains: {{{example}}}`, with any "
            "allow_paths and deny_paths inside a domain's braces"
        )
    return by_domain(data)


class RunFile(UrlKeys):
    seeds: Many[Text] = ()
    allowed_domains: Annotated[dict[str, DomainRules], BeforeValidator(_domains)] = Field(
        default_factory=dict
    )
    max_pages: Positive = DEFAULT_MAX_PAGES
    max_depth: Count | None = None
    access: Playbook | None = None


class Arguments(DomainRules):
    key_noun = "argument"

    seeds: Any = None
    exact_seeds: bool = False
    config: LocalPath | None = None
    out: LocalPath | None = None
    max_pages: Positive | None = None
    max_depth: Count | None = None
    backend_policy: Backend | None = None
    session: Text | None = None
    crawl_id: Text | None = None
    access_max_attempts: Positive | None = None
    access_escalation_mode: Mode | None = None
    documents: Documents | None = None
    extract: Extract | None = None
    query: Text | None = None
    sitemaps: bool | Literal["only"] = True
    stay_below: bool = False
    subdomains: bool = False
    ignore_queries: bool = False
    spare_pages: Count = 0
    min_delay: Seconds = 0.0
    max_concurrency: Positive | None = None
    refresh: bool = False
    older_than: Age | None = None
    full: bool = False
    accept_loss: Commas[Text] = ()

    def access(self) -> Playbook:
        keys = {name.removeprefix("access_"): value for name, value in self.given().items()}
        return Playbook(**{name: keys[name] for name in keys.keys() & Playbook.model_fields.keys()})


@dataclass(frozen=True)
class RunConfig:
    seeds: list[Seed]
    domains: Mapping[str, PathRules]
    rules: PathRules
    max_pages: int
    max_depth: int | None
    access: Playbook
    domain_keys: Mapping[str, Playbook]
    """The `allow`, `deny` and the like of each of the `allowed_domains`."""
    out: Path | None
    crawl_id: str | None
    refresh: bool = False
    older_than: float = 0.0
    full: bool = False
    accept_loss: tuple[str, ...] = ()
    query: str = ""
    sitemaps: bool | Literal["only"] = True
    stay_below: bool = False
    subdomains: bool = False
    ignore_queries: bool = False
    spare_pages: int = 0
    min_delay: float = 0.0
    max_concurrency: int | None = None

    def scope(self, max_url_length: int) -> Scope:
        return Scope(
            self.domains,
            self.rules,
            max_url_length,
            stays_below=self.stay_below,
            has_subdomains=self.subdomains,
        )


def is_refresh(arguments: Mapping[str, Any]) -> bool:
    return Arguments.parse({"refresh": arguments.get("refresh") or None}, "-a").refresh


def load_run(arguments: Mapping[str, Any], *, has_seeds: bool = False) -> RunConfig:
    """Check the spider's arguments and all that they name. Raise BadInput for the first fault.

    `has_seeds` says that the crawl exists already, and needs no more.
    """
    given = _read_arguments(arguments)
    file = _read_run_file(given.config)
    seeds = _seeds_in_argument(given)
    if not (seeds or has_seeds):
        seeds = _seeds_in_file(file, given.config)
    if not (seeds or has_seeds or given.crawl_id):
        if given.refresh:
            raise BadInput("there is no crawl to refresh; name its folder with -a out=DIR")
        raise BadInput("no seeds; give -a seeds=URL[,URL...] or a file, or list seeds in a config")
    return RunConfig(
        seeds=seeds,
        domains=_paths_by_domain(given, file),
        rules=PathRules(given.allow_paths, given.deny_paths),
        max_pages=given.max_pages or file.max_pages,
        max_depth=file.max_depth if given.max_depth is None else given.max_depth,
        access=given.access().over(file.url_keys().over(file.access or Playbook())),
        domain_keys={name: rules.url_keys() for name, rules in file.allowed_domains.items()},
        out=given.out,
        crawl_id=given.crawl_id,
        refresh=given.refresh,
        older_than=given.older_than or 0.0,
        full=given.full,
        accept_loss=given.accept_loss,
        query=given.query or "",
        sitemaps=given.sitemaps,
        stay_below=given.stay_below,
        subdomains=given.subdomains,
        ignore_queries=given.ignore_queries,
        spare_pages=given.spare_pages,
        min_delay=given.min_delay,
        max_concurrency=given.max_concurrency,
    )


def _read_arguments(arguments: Mapping[str, Any]) -> Arguments:
    given = Arguments.parse({name: value for name, value in arguments.items() if value != ""}, "-a")
    for name in OF_A_REFRESH:
        if name in given.given() and not given.refresh:
            raise BadInput(f"{name} applies only to a refresh; add -a refresh=1")
    return given


def _read_run_file(path: Path | None) -> RunFile:
    if path is None:
        return RunFile()
    return RunFile.parse(parse_yaml(read_text(path), path), path)


def _seeds_in_argument(given: Arguments) -> list[Seed]:
    if isinstance(given.seeds, Path):
        return read_seeds(str(given.seeds))
    keeps = Keep.EVERY_PARAMETER if given.exact_seeds else Keep.SESSION_IDS
    return read_seeds(given.seeds or (), keeps=keeps)


def _seeds_in_file(file: RunFile, path: Path | None) -> list[Seed]:
    """Return a run config's seeds. A file of seeds that it names is looked for beside it."""
    if path is None:
        return []
    try:
        return read_seeds(file.seeds, path.parent)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error


def _paths_by_domain(given: Arguments, file: RunFile) -> dict[str, PathRules]:
    """Let the arguments replace each domain's allowed paths, and add to its denied ones."""
    return {
        domain: PathRules(
            given.allow_paths or rules.allow_paths, given.deny_paths + rules.deny_paths
        )
        for domain, rules in file.allowed_domains.items()
    }
