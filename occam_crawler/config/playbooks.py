"""Playbooks: the access keys for a domain."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationInfo,
    model_validator,
)

from occam_crawler.config.files import parse_yaml, read_text
from occam_crawler.config.validation import (
    Commas,
    Count,
    Duration,
    Expression,
    Many,
    Model,
    Parameter,
    PathPattern,
    Positive,
    Seconds,
    Selector,
    Text,
    Tier,
    by_domain,
    one_of,
    validate,
)
from occam_crawler.documents.types import BY_EXTENSION, CODE, DOCUMENT_TYPES
from occam_crawler.errors import BadInput
from occam_crawler.policy.plan import BackendPolicy, CaptureKind, EscalationMode, PageAction
from occam_crawler.policy.sources.adapters import Adapter
from occam_crawler.policy.strategies import Strategy
from occam_crawler.records.schema import Schema
from occam_crawler.urls.parsing import normalise

BUNDLED = "access_playbooks.yaml"
MAX_ACTIONS = 20
MAX_REPEATS = 50
MAX_WAIT_SECONDS = 30
"""Actions get three quarters of an attempt's 45 seconds."""

_OF_A_HOST = {
    "settings": "a host has one pace and one set of headers",
    "proxy": "all of a host's requests take one route",
    "session": "a host's pages share their cookies",
    "max_wait_seconds": "a host's rate limit holds for all of its pages",
    "part_budget": "a site's budgets count the blocks on all of its pages",
    "site_budget": "a site's budgets count the blocks on all of its pages",
    "allow": "it is matched against every link to the host",
    "deny": "it is matched against every link to the host",
    "drop_parameters": "it is applied to every link to the host",
    "paths": "each pattern is matched against the whole path",
}
"""The keys that cannot differ from path to path, each with the reason."""


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("not a header name")
    return name.title()


def _header_value(value: str) -> str:
    if not value.strip().isprintable():
        raise ValueError("a header's value must be one line of text")
    return value.strip()


def _base_url(text: str) -> str:
    url = normalise(text.removeprefix("sparse+"))
    if url is None:
        raise ValueError("expected an http or https URL")
    return url


def _proxy(value: Any) -> str:
    """Validate a proxy's URL without quoting it, since it may hold a password."""
    text = str(value).strip()
    if text.lower() in ("none", "false", "direct"):
        return ""
    url = text if "://" in text else f"http://{text}"
    if not re.fullmatch(r"http://(\S+@)?(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?/?", url, re.IGNORECASE):
        raise ValueError("expected http://HOST:PORT, http://USER:PASSWORD@HOST:PORT or `none`")
    if value is True:
        raise ValueError("expected the proxy's URL, not true")
    credentials, at, server = url[7:].rpartition("@")
    return f"http://{quote(credentials, safe=':%')}{at}{server.rstrip('/')}"


def _everywhere(value: Any) -> Any:
    return (["/**"] if value else []) if isinstance(value, bool) else value


def _all_or_none(value: Any) -> Any:
    word = str(value).strip().lower()
    return (
        "all"
        if word in ("1", "true", "yes")
        else ()
        if word in ("0", "false", "no", "none")
        else value
    )


def _document_types(names: tuple[str, ...]) -> tuple[str, ...]:
    given = [name.strip().lower().lstrip(".") for name in names]
    if unknown := [name for name in given if name not in (*BY_EXTENSION, "all")]:
        valid = ", ".join(DOCUMENT_TYPES)
        raise ValueError(f"unknown document type {unknown[0]!r}; use `all`, or some of {valid}")
    usual = [name for name in DOCUMENT_TYPES if name != CODE] if "all" in given else []
    return tuple(dict.fromkeys((*usual, *(BY_EXTENSION[n].name for n in given if n != "all"))))


def _until_done(value: Any) -> Any:
    if isinstance(value, bool):
        return MAX_REPEATS if value else 1
    return MAX_REPEATS if value == "bottom" else value


def _schema(value: Any, info: ValidationInfo) -> Schema:
    """A path is taken from the folder of the file that gives it."""
    from occam_crawler.config.schemas import load_schema  # Few crawls need its libraries.

    return load_schema(value, info.context.parent if isinstance(info.context, Path) else None)


def _schema_or_none(value: Any, info: ValidationInfo) -> Schema | None:
    is_off = value is False or str(value).strip().lower() == "none"
    return None if is_off else _schema(value, info)


def _currency(value: Any) -> str:
    code = str(value).strip().upper()
    if not (isinstance(value, str) and re.fullmatch("[A-Z]{3}", code)):
        raise ValueError(f"expected a code of three letters, as in USD or EUR, not {value!r}")
    return code


def _keys_of_a_path(keys: Any) -> Any:
    for name in keys if isinstance(keys, Mapping) else ():
        if name in _OF_A_HOST:
            raise ValueError(
                f"`{name}` cannot be under `paths`, because {_OF_A_HOST[name]}; "
                "move it up, beside `paths`"
            )
    return keys


def _path_entries(value: Any) -> Any:
    if not isinstance(value, Mapping):
        raise ValueError("expected path patterns as its keys, as in `/blog/**: {extract: article}`")
    return value


def _shortest_first(paths: Mapping[str, "Playbook"]) -> "tuple[tuple[str, Playbook], ...]":
    """Order the patterns so that the one that says most is laid on last: `/**`, `/a/*`, `/a/b`."""

    def exactness(pattern: str) -> tuple[int, int]:
        return len(pattern.replace("*", "").rstrip("/")), -pattern.count("*")

    return tuple((pattern, paths[pattern]) for pattern in sorted(paths, key=exactness))


def _paths(value: Any, info: ValidationInfo) -> "tuple[tuple[str, Playbook], ...]":
    return _shortest_first(_PATHS.validate_python(_path_entries(value), context=info.context))


Extract = Annotated[Schema, PlainValidator(_schema)]
Documents = Annotated[Commas[str], BeforeValidator(_all_or_none), AfterValidator(_document_types)]
Times = Annotated[int, Field(ge=1, le=MAX_REPEATS), BeforeValidator(_until_done)]
HeaderName = Annotated[str, AfterValidator(_header_name)]
HeaderValue = Annotated[str, AfterValidator(_header_value)]
Rung = Annotated[Strategy, BeforeValidator(lambda name: Strategy.parse(str(name)))]
Backend = Annotated[BackendPolicy, one_of(BackendPolicy)]
Mode = Annotated[EscalationMode, one_of(EscalationMode)]


class ScrapySettings(Model):
    """The Scrapy settings that can differ from domain to domain."""

    model_config = ConfigDict(alias_generator=str.upper, coerce_numbers_to_str=True)
    key_noun = "per-domain setting"

    download_delay: Seconds | None = None
    download_delay_jitter: Seconds | None = None
    concurrent_requests_per_domain: Positive | None = None
    user_agent: HeaderValue | None = None
    default_request_headers: dict[HeaderName, HeaderValue] | None = None
    download_timeout: Duration | None = None
    download_verify_certificates: bool | None = None


class SourceKeys(Model):
    adapter: Annotated[Adapter, one_of(Adapter)]
    base_url: Annotated[str, AfterValidator(_base_url)] | None = None


class ActionKeys(Model):
    click: Selector | None = None
    scroll: Times | None = None
    wait_for: Selector | None = None
    wait: Annotated[Duration, Field(le=MAX_WAIT_SECONDS)] | None = None
    capture: Annotated[CaptureKind, one_of(CaptureKind)] | None = None
    repeat: Times | None = None
    all: bool = False

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if len(self.given().keys() - {"repeat", "all"}) != 1:
            raise ValueError(
                "each action needs exactly one of `click`, `scroll`, `wait_for`, `wait` and "
                "`capture`"
            )
        if self.repeat and not (self.click or self.scroll):
            raise ValueError("`repeat` works only with `click` or `scroll`")
        if self.all and (self.repeat or not self.click):
            raise ValueError("`all` works only with `click`, and without `repeat`")
        return self

    def action(self) -> PageAction:
        scroll = self.scroll and (self.repeat or self.scroll)
        return PageAction(
            click=self.click,
            scroll=scroll or 0,
            wait_for=self.wait_for,
            wait=self.wait or 0.0,
            capture=self.capture,
            repeat=self.repeat or 1,
            clicks_all=self.all,
        )


def _actions(value: Any) -> Any:
    steps = value if isinstance(value, list) else [value]
    if len(steps) > MAX_ACTIONS:
        raise ValueError(f"at most {MAX_ACTIONS} actions are allowed, not {len(steps)}")
    return [{"scroll": True} if step in ("scroll", {"scroll": None}) else step for step in steps]


Actions = Annotated[tuple[ActionKeys, ...], BeforeValidator(_actions)]


class UrlKeys(Model):
    allow: Many[Expression] | None = None
    deny: Many[Expression] | None = None
    drop_parameters: Commas[Parameter] | None = None
    avoid_traps: bool | None = None
    save_main_html: bool | None = None

    def url_keys(self) -> "Playbook":
        """Return these keys alone, as a layer."""
        own = {name: value for name, value in self.given().items() if name in UrlKeys.model_fields}
        return Playbook().model_copy(update=own)


class Playbook(UrlKeys):
    """One layer of access keys. Their defaults and meanings are AccessPlan's."""

    preferred_start_strategy: Rung | None = None
    max_strategy: Rung | None = None
    max_attempts: Positive | None = None
    max_escalations: Count | None = None
    delay_seconds: Seconds | None = None
    backoff_before_climb: bool | None = None
    backend_policy: Backend | None = None
    escalation_mode: Mode | None = None
    patient_mode: bool | None = None
    patient_on_block: bool | None = None
    allow_stealth: bool | None = None
    allow_visible: bool | None = None
    skip_playwright_on_block: bool | None = None
    public_reference: Annotated[Commas[PathPattern], BeforeValidator(_everywhere)] | None = None
    max_rate_limit_waits: Count | None = None
    max_wait_seconds: Seconds | None = None
    checks: bool | None = None
    part_budget: Positive | None = None
    site_budget: Positive | None = None
    tier: Tier | None = None
    wait_for: Selector | None = None
    expect: Selector | None = None
    actions: Actions | None = None
    more_actions: Actions | None = None
    """They follow `actions`, so a stronger layer can add steps to a weaker one's."""
    content_selector: Selector | None = None
    skip_selectors: Many[Selector] | None = None
    more_skip_selectors: Many[Selector] | None = None
    block_markers: Many[Text] | None = None
    documents: Documents | None = None
    extract: Annotated[Schema | None, PlainValidator(_schema_or_none)] = None
    currency: Annotated[str, PlainValidator(_currency)] | None = None
    save_records: Many[Extract] | None = None
    session: Text | None = None
    proxy: Annotated[str, BeforeValidator(_proxy)] | None = Field(default=None, repr=False)
    source: SourceKeys | None = None
    settings: ScrapySettings | None = None
    paths: Annotated[tuple[tuple[str, "Playbook"], ...], PlainValidator(_paths)] = ()
    """Path patterns with their keys, weakest first."""

    @property
    def all_skip_selectors(self) -> tuple[str, ...]:
        return (*(self.skip_selectors or ()), *(self.more_skip_selectors or ()))

    def over(self, weaker: "Playbook") -> "Playbook":
        """Lay this layer over a weaker one, key by key, also within settings and headers."""
        keys = weaker.given()
        if self.backend_policy is BackendPolicy.BROWSER and weaker.max_strategy is Strategy.HTTP:
            del keys["max_strategy"]
        keys |= self.given()
        for name in ("deny", "drop_parameters"):  # What one layer keeps out stays out.
            if getattr(self, name) and getattr(weaker, name):
                keys[name] = getattr(weaker, name) + getattr(self, name)
        if self.settings and weaker.settings:
            settings = weaker.settings.given() | self.settings.given()
            settings["default_request_headers"] = (
                weaker.settings.default_request_headers or {}
            ) | (self.settings.default_request_headers or {})
            keys["settings"] = ScrapySettings().model_copy(update=settings)
        if weaker.paths:
            keys["paths"] = self._over_paths_of(weaker) + self.paths
        return Playbook().model_copy(update=keys)

    def _over_paths_of(self, weaker: "Playbook") -> "tuple[tuple[str, Playbook], ...]":
        """A key that this layer gives for every path also beats the weaker one's `paths`."""
        own = {name: value for name, value in self.given().items() if name not in _OF_A_HOST}
        everywhere = Playbook().model_copy(update=own)
        return tuple((pattern, everywhere.over(keys)) for pattern, keys in weaker.paths)


_PATHS: TypeAdapter[dict[str, Playbook]] = TypeAdapter(
    dict[PathPattern, Annotated[Playbook, BeforeValidator(_keys_of_a_path)]],
    config=ConfigDict(defer_build=True),
)
_FILE: TypeAdapter[dict[str, Playbook]] = TypeAdapter(
    Annotated[dict[str, Playbook], BeforeValidator(by_domain)]
)


def load_playbooks(overlay: Path | None = None) -> Mapping[str, Playbook]:
    """Return the bundled playbooks by domain, with a user's file laid over them."""
    bundled = files("occam_crawler.profiles").joinpath(BUNDLED).read_text("utf-8-sig")
    playbooks = validate(_FILE, parse_yaml(bundled, BUNDLED), BUNDLED)
    if overlay:
        own = validate(_FILE, parse_yaml(read_text(overlay), overlay), overlay)
        for domain, playbook in own.items():
            playbooks[domain] = playbook.over(playbooks.get(domain, Playbook()))
    return playbooks


def check_headers(headers: Any) -> None:
    """Raise BadInput for crawl-wide headers that cannot be sent. The message quotes none."""
    try:
        names = list(json.loads(headers or "{}") if isinstance(headers, str) else headers or {})
        for name in names:
            _header_name(name.decode() if isinstance(name, bytes) else name)
    except (ValueError, TypeError):
        raise BadInput(
            'DEFAULT_REQUEST_HEADERS: expected JSON, as in {"Accept-Language": "de"}'
        ) from None
