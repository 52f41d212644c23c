"""The formats in which a client can ask for a page."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from occam_crawler.servers.firecrawl.json_schemas import JsonSchema
from occam_crawler.servers.firecrawl.options import Options, as_object


class Format(StrEnum):
    MARKDOWN = "markdown"
    HTML = "html"
    RAW_HTML = "rawHtml"
    LINKS = "links"
    IMAGES = "images"
    SCREENSHOT = "screenshot"
    JSON = "json"
    CHANGE_TRACKING = "changeTracking"


OF_WEB_PAGES_ONLY = (Format.HTML, Format.RAW_HTML, Format.IMAGES, Format.JSON)
"""A file, such as a PDF, has none of these."""


NEEDS_A_MODEL = "needs a language model, and this server has none"
_WRITTEN_BY_A_MODEL = ("summary", "question", "query", "highlights")


class FormatOptions(Options):
    harmless = Options.harmless | {"quality"}
    fixed = {"fullPage": (True, False)}

    type: str
    json_schema: dict[str, Any] | None = Field(None, alias="schema")
    prompt: str | None = None
    modes: list[Literal["git-diff", "json"]] = []
    tag: str | None = Field(None, max_length=1000)

    @property
    def tracked_schema(self) -> JsonSchema | None:
        """The values that changeTracking compares, in its json mode."""
        return JsonSchema(self.json_schema) if "json" in self.modes and self.json_schema else None

    @property
    def why_lacking(self) -> str | None:
        """Why this format cannot be given, if it cannot."""
        if self.type in _WRITTEN_BY_A_MODEL:
            return f"the format {self.type} {NEEDS_A_MODEL}"
        if self.type not in list(Format):
            return f"the format {self.type[:100]} is not supported; use {', '.join(Format)}"
        if self.type == Format.JSON and (self.prompt or not self.json_schema):
            given = "with a prompt" if self.prompt else "with no schema"
            return f"the format json {given} {NEEDS_A_MODEL}; send only a schema"
        return None

    def own_warnings(self) -> Iterator[str]:
        if self.why_lacking:
            yield f"A format was left out: {self.why_lacking}."
        else:
            yield from super().own_warnings()
        if "json" in self.modes and (self.prompt or not self.json_schema):
            yield f"The json mode of changeTracking uses only a schema: a prompt {NEEDS_A_MODEL}."

    @model_validator(mode="after")
    def _check_schema(self) -> Self:
        is_json = self.type == Format.JSON and not self.why_lacking
        if is_json or ("json" in self.modes and self.json_schema):
            JsonSchema(self.json_schema or {})
        return self


def _some_given(formats: list[FormatOptions]) -> list[FormatOptions]:
    if formats and all(each.why_lacking for each in formats):
        raise ValueError(formats[0].why_lacking)
    return formats


Formats = Annotated[
    list[Annotated[FormatOptions, BeforeValidator(as_object)]],
    Field(max_length=50),
    AfterValidator(_some_given),
]
"""Formats of which at least one can be given."""
