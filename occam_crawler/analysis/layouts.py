"""A page's layout, with the reasons that the page gives for comparing it with a browser's."""

from dataclasses import dataclass
from enum import Enum, auto
from hashlib import blake2b

from occam_crawler.analysis.extras import Extras
from occam_crawler.page.page import Page
from occam_crawler.verdict import unfilled
from occam_crawler.verdict.outcomes import AccessOutcome


class Doubt(Enum):
    """Why a page that came over http may not be all that a browser shows. The gravest is first."""

    UNFINISHED = auto()
    """It was called a shell or partial, but has something to show."""
    LACKS_FIELD = auto()
    SHORT = auto()
    WRITTEN_TO = auto()
    """It shows that a script or a frame supplies a part of it."""
    HAS_RECORDS = auto()
    """They become items at once, and an item cannot be taken back."""
    EMPTY_BOX = auto()
    SCRIPTS = auto()
    """It has scripts, and nothing else speaks against it."""


@dataclass(frozen=True)
class Layout:
    key: str
    """The same for pages of like structure that were asked for in the same way."""
    doubt: Doubt


def layout_key(page: Page, scope: str) -> str | None:
    """Return the key of a page's layout, or None if a browser could add nothing to the page."""
    if not (page.markup.scripts or unfilled.has_own_frame(page)):
        return None
    features = "\n".join((scope, *page.structure()))
    return blake2b(features.encode(errors="replace"), digest_size=8).hexdigest()


def doubt_about(
    page: Page, verdict: AccessOutcome, extras: Extras, *, is_settled: bool
) -> Doubt | None:
    """Return the gravest doubt, or None for a page that no render check could make a success."""
    if not verdict.ok:
        return Doubt.UNFINISHED if unfilled.may_be_whole(page, verdict) else None
    if any(schema.lacks_required(records) for schema, records in extras.records.items()):
        return Doubt.LACKS_FIELD
    if is_settled:
        return Doubt.SCRIPTS
    if unfilled.is_short(page):
        return Doubt.SHORT
    if unfilled.is_written_to(page):
        return Doubt.WRITTEN_TO
    if extras.records:
        return Doubt.HAS_RECORDS
    return Doubt.EMPTY_BOX if unfilled.has_empty_box(page) else Doubt.SCRIPTS
