"""A client's `actions` as a playbook's, and their results as the client reads them."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from occam_crawler.config.playbooks import MAX_WAIT_SECONDS
from occam_crawler.config.validation import Selector
from occam_crawler.masking import mask_urls
from occam_crawler.policy.plan import CaptureKind
from occam_crawler.policy.results import PageCapture
from occam_crawler.servers.firecrawl.options import Options

Step = dict[str, Any]
"""One of a playbook's actions."""
WaitMilliseconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_NO_TYPING = (
    "the crawler fills in and sends no form. Put a query in the URL, or a cookie in headers"
)
_REFUSED = {
    "executeJavascript": "this server runs no script that a client sends",
    "write": _NO_TYPING,
    "press": _NO_TYPING,
}
"""Without one of these, the page would not be the one that was asked for."""


class Action(Options):
    harmless = Options.harmless | {"quality"}
    fixed = {"format": ("png",)}

    type: Literal["wait", "click", "scroll", "screenshot", "scrape", "pdf"]
    milliseconds: WaitMilliseconds | None = None
    selector: Selector | None = None
    all: bool = False
    direction: Literal["down", "up"] = "down"
    full_page: bool = False

    @model_validator(mode="before")
    @classmethod
    def _refuse_unsafe(cls, data: Any) -> Any:
        kind = str(data.get("type")) if isinstance(data, dict) else ""
        if kind in _REFUSED:
            raise ValueError(f"the action {kind} is not supported: {_REFUSED[kind]}")
        return data

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        if self.type == "click" and not self.selector:
            raise ValueError("the action click needs a selector")
        if self.type == "wait" and not self.selector and self.milliseconds is None:
            raise ValueError("the action wait needs milliseconds or a selector")
        return self

    def own_warnings(self) -> Iterator[str]:
        yield from super().own_warnings()
        yield from warnings_about_wait(self.milliseconds or 0)
        if self.type == "pdf":
            yield "The action pdf is not supported, and was left out."
        if self.type == "scroll" and self.direction == "up":
            yield "Scrolling up was left out: the rows that scrolling down passes are kept."
        if self.type == "screenshot" and self.selector:
            yield "The screenshot shows the page, and not only its selector."

    @property
    def captures(self) -> bool:
        return self.type in ("screenshot", "scrape")

    def steps(self) -> list[Step]:
        finding: list[Step] = [{"wait_for": self.selector}] if self.selector else []
        picture = CaptureKind.FULL_SCREENSHOT if self.full_page else CaptureKind.SCREENSHOT
        by_type: dict[str, list[Step]] = {
            "wait": [*finding, *steps_to_wait(self.milliseconds or 0)],
            "click": [{"click": self.selector, "all": self.all}],
            # A playbook's scroll moves every pane, so a selector only has to be there.
            "scroll": [*finding, {"scroll": 1}] if self.direction == "down" else [],
            "screenshot": [{"capture": picture.value}],
            "scrape": [{"capture": CaptureKind.HTML.value}],
            "pdf": [],
        }
        return by_type[self.type]


def steps_to_wait(milliseconds: float) -> list[Step]:
    return [{"wait": min(milliseconds / 1000, MAX_WAIT_SECONDS)}] if milliseconds else []


def warnings_about_wait(milliseconds: float) -> Iterator[str]:
    if milliseconds > MAX_WAIT_SECONDS * 1000:
        yield f"A wait was cut to the limit of {MAX_WAIT_SECONDS} seconds."


def results_of(captures: Sequence[PageCapture]) -> dict[str, list[Any]]:
    """Return a document's `actions`."""
    return {
        "screenshots": [as_data_url(each.screenshot) for each in captures if each.screenshot],
        "scrapes": [{"url": mask_urls(x.url), "html": x.html} for x in captures if x.html],
        "javascriptReturns": [],
        "pdfs": [],
    }


def as_data_url(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"
