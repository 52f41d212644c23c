"""The formats in which a client can ask for a page."""

from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    model_validator,
)

from occam_crawler.servers.firecrawl.json_schemas import JsonSchema
from occam_crawler.servers.firecrawl.options import Options


class Format(StrEnum):
    MARKDOWN = "markdown"
    HTML = "html"
    RAW_HTML = "rawHtml"
    LINKS = "links"
    SCREENSHOT = "screenshot"
    JSON = "json"


OF_WEB_PAGES_ONLY = (Format.HTML, Format.RAW_HTML, Format.JSON)
"""A file, such as a PDF, has none of these."""


def _format_name(name: str) -> str:
    if name not in list(Format):
        raise ValueError(f"the format {name[:100]} is not supported; use {', '.join(Format)}")
    return name


class FormatOptions(Options):
    fixed = {"fullPage": True}

    type: Annotated[str, AfterValidator(_format_name)]
    json_schema: dict[str, Any] | None = Field(None, alias="schema")

    @model_validator(mode="after")
    def _check_schema(self) -> Self:
        if self.type == Format.JSON:
            JsonSchema(self.json_schema or {})
        return self
