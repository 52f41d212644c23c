"""All that is learnt from one response, as plain data that can pass between processes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from occam_crawler.analysis.extras import NO_EXTRAS, Extras
from occam_crawler.analysis.layouts import Layout
from occam_crawler.markdown.comparison import PageText
from occam_crawler.page.metadata import Metadata, no_metadata
from occam_crawler.verdict.outcomes import AccessOutcome


class ShortText(NamedTuple):
    """The fingerprint by which one short text is recognised at many URLs."""

    fingerprint: str
    alias_group: str


@dataclass(frozen=True)
class PageAnalysis:
    outcome: AccessOutcome
    title: str | None = None
    markdown: str | None = field(default=None, repr=False)
    """None unless the page is real content, or a document that was read in part."""
    links: list[str] = field(default_factory=list, repr=False)
    """Absolute and normalised. A wall has none, since its links lead into the wall."""
    metadata: Metadata = field(default_factory=no_metadata)
    text_hash: str | None = None
    """The SHA-256 of the Markdown in UTF-8."""
    content_type: str | None = None
    """The media type that the body really has."""
    page_count: int | None = None
    """Of a PDF."""

    # The rest is what a crawl goes by.
    encoding: str | None = None
    """None if the body was not read: it is a file, or is past a limit."""
    has_scripts: bool = False
    refresh_seconds: float | None = None
    forwards_to: str | None = None
    """The URL that the page is only a signpost to."""
    is_loading: bool = False
    """A browser's page that has content, and also a part that its scripts have yet to fill."""
    has_consent_dialog: bool = False
    has_sign_in_box: bool = False
    """It offers a sign-in, but its title and its first heading name something else."""
    layout: Layout | None = None
    """Of a page that came over http, if a render check could tell something about it."""
    short_text: ShortText | None = None
    sign_out_links: Sequence[str] = ()
    action_links: Sequence[str] = ()
    """Those that its markup or its labels show to change something, if the crawl is signed in."""
    article_links: Sequence[str] = ()
    """A wiki's articles whose URLs look as if they would change something."""
    document_type: str | None = None
    """Set for a file that is to be kept, also if it gave no text."""
    text_key: str | None = None
    """The same at each of a page's URLs."""
    directives: Sequence[str] = ()
    """Those of its <meta> tags that limit its use."""
    unfollowed: Sequence[str] = field(default=(), repr=False)
    """Those of its links that are marked `nofollow` wherever it has them."""
    link_scores: Mapping[str, float] = field(default_factory=dict, repr=False)
    is_nofollow: bool = False
    wiki: str | None = None
    """The wiki program that says that it made the page: `mediawiki` or `dokuwiki`."""
    outline: str | None = field(default=None, repr=False)
    """What its site's template is learnt from."""
    heading_ids: str | None = field(default=None, repr=False)
    """The dumped `HeadingIds` of the headings in its Markdown."""
    edits: int = 0
    """A checksum of what the template has changed in its Markdown."""
    left_out: Sequence[str] = field(default=(), repr=False)
    """The visible texts that are not in its Markdown, and are not links."""
    extras: Extras = field(default=NO_EXTRAS, repr=False)
    notice: AccessOutcome | None = None
    """For a saved page: the wall that it turns out to be, once its template is taken away."""

    @property
    def text(self) -> PageText:
        return PageText(self.markdown or "", self.left_out)

    @property
    def is_json(self) -> bool:
        """Whether it is a JSON response that is kept, and so can have records."""
        return self.document_type == "json"
