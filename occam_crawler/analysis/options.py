"""What an analysis is asked for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

from occam_crawler.analysis.extras import NOTHING_WANTED, WantedExtras
from occam_crawler.documents.ocr import Ocr
from occam_crawler.page.more_items import MoreKind
from occam_crawler.page.selectors import NO_SELECTORS, Selectors


class Detail(IntEnum):
    """How much of a page is wanted. Each has all that the one before has."""

    VERDICT = 1
    CONTENT = 2
    ACTION_LINKS = 3


@dataclass(frozen=True)
class AnalysisOptions:
    detail: Detail = Detail.CONTENT
    selectors: Selectors = NO_SELECTORS
    documents: Sequence[str] = ()
    """The names of the types of document that are to be kept."""
    ocr: Ocr | None = None
    query: str = ""
    """What a guided crawl is looking for."""
    template: str = ""
    """The site's, as `Template.dump` gives it."""
    extras: WantedExtras = NOTHING_WANTED
    is_trusted: bool = False
    """The response is ours, as a saved page is, and so always content."""
    layout_scope: str | None = None
    """If its layout is wanted: what else, such as a session, keeps two layouts apart."""
    settled_layouts: Collection[str] = ()
    """The keys of those that have a finding, whose pages need not be searched for hints."""
    is_whole: bool = False
    """A browser adds nothing to such a page, so it is no shell and is not partial."""
    more_kinds: Collection[MoreKind] = ()
    """The ways to continue a list that the verdict's signals are to name."""

    @property
    def needs_document(self) -> bool:
        """Whether the whole tree is wanted too, once the content has been cut out of it."""
        reads_links = self.query or self.extras.link_labels or self.detail is Detail.ACTION_LINKS
        return bool(reads_links or self.extras.schemas or self.extras.shown)

    @property
    def needs_visible(self) -> bool:
        """Whether all that a reader sees is wanted too, as the built-in schemas read it."""
        return any(schema.built_in for schema in self.extras.schemas)

    def without_records(self) -> Self:
        return replace(self, extras=replace(self.extras, schemas=()))
