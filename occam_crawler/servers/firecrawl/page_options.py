"""What a client asks of each page, and the playbook keys that this amounts to."""

from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
)

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.config.schemas import schema_data
from occam_crawler.config.validation import Selector
from occam_crawler.errors import BadInput
from occam_crawler.servers.firecrawl.formats import Format, FormatOptions
from occam_crawler.servers.firecrawl.json_schemas import JsonSchema
from occam_crawler.servers.firecrawl.options import Milliseconds, Options, as_object


class Parser(Options):
    fixed = {"mode": "auto"}

    type: Literal["pdf"]


class PageOptions(Options):
    # Nothing is cached, so every answer is as fresh as any of these can ask.
    harmless = Options.harmless | {"maxAge", "storeInCache", "fastMode"}
    fixed = {"removeBase64Images": True, "blockAds": True}

    formats: list[Annotated[FormatOptions, BeforeValidator(as_object)]] = []
    only_main_content: bool = True
    include_tags: list[Selector] = []
    exclude_tags: list[Selector] = []
    parsers: list[Annotated[Parser, BeforeValidator(as_object)]] | None = Field(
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
