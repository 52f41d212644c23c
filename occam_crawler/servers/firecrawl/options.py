"""The requests' bodies. An option that is not listed here is refused, unless it is off."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.config.schemas import schema_data
from occam_crawler.config.validation import Expression, Selector
from occam_crawler.errors import BadInput
from occam_crawler.servers.firecrawl.formats import Format
from occam_crawler.servers.firecrawl.json_schemas import JsonSchema
from occam_crawler.urls.parsing import host_of, path_of

_ANCHORS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|[$^]")
_IN_A_PATH = {"^": "(?(passed)(?!))", "$": "(?=[?#]|$)"}

Milliseconds = Annotated[int, Field(gt=0, le=300_000)]


class Options(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)

    harmless: ClassVar[set[str]] = {"origin", "integration"}
    """Whatever their values, the result is one that the client asked for."""
    fixed: ClassVar[dict[str, Any]] = {}
    """What is always done."""

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(str(step)[:100] for step in first["loc"] if isinstance(step, str))
            message = first["msg"].removeprefix("Value error, ")
            raise BadInput(f"{place}: {message}" if place else message) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_others(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise ValueError("expected a JSON object")
        known = {field.alias for field in cls.model_fields.values()} | cls.harmless
        given = {name: value for name, value in data.items() if value is not None}
        for name, value in given.items():
            if name in cls.fixed and value != cls.fixed[name]:
                raise ValueError(f"the option {name}={value!r:.100} is not supported")
            if value and name not in known and name not in cls.fixed:
                raise ValueError(f"the option {name[:100]} is not supported")
        return given


def _format_name(name: str) -> str:
    if name not in list(Format):
        raise ValueError(f"the format {name[:100]} is not supported; use {', '.join(Format)}")
    return name


def _named(value: Any) -> Any:
    return {"type": value} if isinstance(value, str) else value


class FormatOptions(Options):
    fixed = {"fullPage": True}

    type: Annotated[str, AfterValidator(_format_name)]
    json_schema: dict[str, Any] | None = Field(None, alias="schema")

    @model_validator(mode="after")
    def _check_schema(self) -> Self:
        if self.type == Format.JSON:
            JsonSchema(self.json_schema or {})
        return self


class Parser(Options):
    fixed = {"mode": "auto"}

    type: Literal["pdf"]


class PageOptions(Options):
    # Nothing is cached, so every answer is as fresh as any of these can ask.
    harmless = Options.harmless | {"maxAge", "storeInCache", "fastMode"}
    fixed = {"removeBase64Images": True, "blockAds": True}

    formats: list[Annotated[FormatOptions, BeforeValidator(_named)]] = []
    only_main_content: bool = True
    include_tags: list[Selector] = []
    exclude_tags: list[Selector] = []
    parsers: list[Annotated[Parser, BeforeValidator(_named)]] | None = Field(
        default=None, min_length=1
    )
    timeout: Milliseconds | None = None

    def wants(self, name: Format) -> bool:
        return name in ([each.type for each in self.formats] or [Format.MARKDOWN])

    @property
    def extras(self) -> WantedExtras:
        """What the formats need of a page's analysis."""
        json_schema = self.json_schema
        schemas = json_schema.record_schemas() if json_schema else ()
        return WantedExtras(schemas, main_html=self.wants(Format.HTML))

    @property
    def json_schema(self) -> JsonSchema | None:
        schemas = (each.json_schema for each in self.formats if each.type == Format.JSON)
        return next((JsonSchema(schema) for schema in schemas if schema), None)

    @property
    def access(self) -> dict[str, Any]:
        """As a playbook's keys."""
        selector = ", ".join(self.include_tags) or (None if self.only_main_content else "body")
        keys = {"content_selector": selector, "skip_selectors": self.exclude_tags}
        return {name: value for name, value in keys.items() if value}

    def refuse_screenshot(self) -> None:
        if self.wants(Format.SCREENSHOT):
            raise BadInput("the format screenshot is supported only by /v2/scrape")

    def job_access(self, delay: float | None = None) -> dict[str, Any]:
        self.refuse_screenshot()
        timeout = {"DOWNLOAD_TIMEOUT": self.timeout / 1000} if self.timeout else {}
        schemas = [each.built_in or schema_data(each) for each in self.extras.schemas]
        return self.access | {
            "settings": timeout or None,
            "delay_seconds": delay or None,
            "save_main_html": self.wants(Format.HTML) or self.wants(Format.LINKS) or None,
            "save_records": schemas or None,
        }


class ScrapeRequest(PageOptions):
    url: str


class BatchRequest(PageOptions):
    urls: list[str] = Field(min_length=1)
    ignore_invalid_urls: bool = Field(True, alias="ignoreInvalidURLs")


class MapRequest(Options):
    harmless = Options.harmless | {"ignoreCache"}

    url: str
    search: str = Field("", max_length=1000)
    limit: int = Field(5000, ge=1, le=100_000)
    sitemap: Literal["include", "skip", "only"] = "include"
    include_subdomains: bool = True
    ignore_query_parameters: bool = True
    timeout: Milliseconds | None = None


class CrawlRequest(Options):
    harmless = Options.harmless | {"deduplicateSimilarURLs"}

    url: str
    limit: int | None = Field(None, ge=1)
    include_paths: list[Expression] = []
    exclude_paths: list[Expression] = []
    regex_on_full_url: bool = Field(False, alias="regexOnFullURL")
    max_discovery_depth: int | None = Field(None, ge=0)
    sitemap: Literal["include", "skip"] = "include"
    ignore_query_parameters: bool = False
    crawl_entire_domain: bool = False
    allow_subdomains: bool = False
    delay: float | None = Field(None, ge=0, le=3600)
    scrape_options: PageOptions = PageOptions()

    def arguments(self, url: str) -> dict[str, Any]:
        """Return the spider's arguments, for the URL as it was normalised."""
        below = "" if self.crawl_entire_domain else folder_of(url)
        return {
            "allow_paths": [f"{below}/**"] if below else [],
            "max_depth": self.max_discovery_depth,
            "sitemaps": self.sitemap == "include",
        }

    def config(self, url: str) -> dict[str, Any]:
        of_url = str if self.regex_on_full_url else _on_the_path
        domains = [host_of(url).removeprefix("www.")] if self.allow_subdomains else []
        return {
            "allowed_domains": {name: {} for name in domains},
            "allow": list(map(of_url, self.include_paths)) or None,
            "deny": list(map(of_url, self.exclude_paths)) or None,
            "drop_parameters": ["*"] if self.ignore_query_parameters else None,
            "access": self.scrape_options.job_access(self.delay),
        }


def folder_of(url: str) -> str:
    """Return the path that the pages below a URL start with, with no slash at its end."""
    parent, _, name = (path := path_of(url)).rpartition("/")
    return parent if re.search(r"\.[a-z]{2,5}$", name, re.IGNORECASE) else path.rstrip("/")


def _on_the_path(pattern: str) -> str:
    """Turn an expression for a path into one for its whole URL."""
    inner = _ANCHORS.sub(lambda found: _IN_A_PATH.get(found[0], found[0]), pattern)
    return f"^[^/]*//[^/]*(?=/)(?P<passed>[^?#]+?)??(?:{inner})"
