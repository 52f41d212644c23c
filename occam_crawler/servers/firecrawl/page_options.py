"""What a client asks of each page, and the playbook keys that this amounts to."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.config.playbooks import MAX_ACTIONS
from occam_crawler.config.schemas import schema_data
from occam_crawler.config.validation import Selector
from occam_crawler.errors import BadInput
from occam_crawler.policy.visitor import Visitor, visitor_by_url
from occam_crawler.servers.firecrawl.actions import (
    Action,
    Step,
    WaitMilliseconds,
    steps_to_wait,
    warnings_about_wait,
)
from occam_crawler.servers.firecrawl.client_headers import (
    ClientHeaders,
    origins_of,
    sendable,
    warnings_about_headers,
)
from occam_crawler.servers.firecrawl.formats import Format, FormatOptions, Formats
from occam_crawler.servers.firecrawl.json_schemas import JsonSchema
from occam_crawler.servers.firecrawl.options import Milliseconds, Options, as_object, without_blanks
from occam_crawler.verdict.outcomes import Reason

Tags = Annotated[list[Selector], BeforeValidator(without_blanks)]


class Parser(Options):
    fixed = {"mode": ("auto", "fast")}

    type: Literal["pdf", "image"]


class PageOptions(Options):
    # Nothing is cached, so every answer is as fresh as any of these can ask.
    harmless = Options.harmless | {"maxAge", "storeInCache", "fastMode"}
    fixed = {"removeBase64Images": (True,), "blockAds": (True,), "proxy": ("auto", "basic")}

    formats: Formats = []
    only_main_content: bool = True
    include_tags: Tags = []
    exclude_tags: Tags = []
    parsers: list[Annotated[Parser, BeforeValidator(as_object)]] | None = None
    skip_tls_verification: bool = False
    """Never obeyed. It is mentioned only when a certificate fails."""
    timeout: Milliseconds | None = None
    wait_for: WaitMilliseconds = 0
    actions: list[Action] = Field(default=[], max_length=MAX_ACTIONS)
    headers: ClientHeaders = Field(default={}, exclude=True, repr=False)
    """No dump has them, so that they are never stored."""

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if len(self.steps) > MAX_ACTIONS:
            raise ValueError(
                f"waitFor and actions may take at most {MAX_ACTIONS} steps together, not "
                f"{len(self.steps)}. waitFor is one step. A scroll with a selector is two, and so "
                "is a wait with both a selector and milliseconds"
            )
        return self

    def own_warnings(self) -> Iterator[str]:
        yield from super().own_warnings()
        yield from warnings_about_wait(self.wait_for)
        yield from warnings_about_headers(self.headers)
        if self.wants(Format.CHANGE_TRACKING) and not self.change_tracking:
            yield "Changes are not tracked with headers or actions, as the page may be private."
        if self.parsers == []:
            yield "An empty list of parsers was ignored: a PDF is always given as text."

    def warnings_about(self, reason: str) -> list[str]:
        """Return what to add to the error of a page that failed for this reason."""
        if self.skip_tls_verification and reason == Reason.BAD_CERTIFICATE:
            return ["The option skipTlsVerification is ignored: only a playbook can turn this off."]
        return []

    @property
    def given_formats(self) -> list[FormatOptions]:
        return [each for each in self.formats if not each.why_lacking]

    def wants(self, name: Format) -> bool:
        return name in ([each.type for each in self.given_formats] or [Format.MARKDOWN])

    @property
    def change_tracking(self) -> FormatOptions | None:
        """None also for a visitor, whose pages may be private and so are never kept."""
        if self.visitor([]):
            return None
        return next((f for f in self.given_formats if f.type == Format.CHANGE_TRACKING), None)

    @property
    def extras(self) -> WantedExtras:
        """What the formats need of a page's analysis."""
        json_schema = self.json_schema
        schemas = json_schema.record_schemas() if json_schema else ()
        return WantedExtras(
            schemas, main_html=self.wants(Format.HTML), is_selected=bool(self.include_tags)
        )

    @property
    def json_schema(self) -> JsonSchema | None:
        schemas = (each.json_schema for each in self.given_formats if each.type == Format.JSON)
        return next((JsonSchema(schema) for schema in schemas if schema), None)

    @property
    def access(self) -> dict[str, Any]:
        """As a playbook's keys."""
        selector = ", ".join(self.include_tags) or (None if self.only_main_content else "body")
        keys = {
            "content_selector": selector,
            "more_skip_selectors": self.exclude_tags,
            "more_actions": self.steps,
        }
        return {name: value for name, value in keys.items() if value}

    @property
    def steps(self) -> list[Step]:
        """`waitFor` and then `actions`, as a playbook's actions."""
        of_actions = (step for action in self.actions for step in action.steps())
        return [*steps_to_wait(self.wait_for), *of_actions]

    def visitor(self, urls: Collection[str]) -> Visitor | None:
        """Return who asks for these URLs, if they, headers or actions may change what a site keeps.

        Raise BadInput.
        """
        headers = sendable(self.headers)
        if headers or any(action.type != "wait" for action in self.actions):
            return Visitor(headers, origins_of(urls))
        return visitor_by_url(urls)

    def warnings_about_visitor(self, visitor: Visitor | None) -> list[str]:
        if visitor and self.change_tracking:
            return ["Changes are not tracked for a URL with a credential, as it may be private."]
        return []

    def refuse_screenshot(self) -> None:
        if self.wants(Format.SCREENSHOT):
            raise BadInput("the format screenshot is supported only by /v2/scrape")

    def job_access(self) -> dict[str, Any]:
        if len(self.given_formats) == 1:  # Beside another format, it only gets a warning.
            self.refuse_screenshot()
        timeout = {"DOWNLOAD_TIMEOUT": self.timeout / 1000} if self.timeout else {}
        schemas = [each.built_in or schema_data(each) for each in self.extras.schemas]
        return self.access | {
            "settings": timeout or None,
            "save_main_html": self.wants(Format.HTML) or self.wants(Format.LINKS) or None,
            "save_records": schemas or None,
        }


class ScrapeRequest(PageOptions):
    url: str
