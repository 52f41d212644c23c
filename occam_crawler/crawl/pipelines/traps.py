"""What one page tells of its site's traps, and how its links are to be treated."""

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.standings import ORIGINS
from occam_crawler.page.usage import directives_in_headers, says_noindex
from occam_crawler.policy.traps.novelty import Finding, Novelty
from occam_crawler.policy.traps.trials import Trials, is_miss
from occam_crawler.policy.traps.views import disowned_by, lines_of
from occam_crawler.store.links import Origin
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.urls.traps import (
    Barren,
    Kind,
    Shape,
    choices_of,
    direct_shape,
    is_variant,
    run_shape,
)
from occam_crawler.urls.wikis import is_wiki_tool
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

_LOCKED = (Reason.LOGIN_REQUIRED, Reason.REFUSAL, Reason.BOILERPLATE_ONLY)


class PageTraps:
    def __init__(self, leased: LeasedUrl, page: PageAnalysis, trials: Trials) -> None:
        self._leased, self._page, self._trials = leased, page, trials
        self._link, self._unit = leased.lease.link, leased.unit
        self._shape = Shape.parse(self._link.shape) if self._link.shape else None
        self._url = page.outcome.final_url or self._link.url
        self._lines = lines_of(self._url, page)
        headers = leased.climb.current.raw.headers if leased.climb.current.raw else {}
        directives = {*page.directives, *directives_in_headers(headers)}
        if leased.climb.target.is_seed:
            self._note_blanket("noindex", says_noindex(directives))
            self._note_blanket("nofollow", page.is_nofollow)
        self._disowned_by = disowned_by(
            self._url, page, () if "noindex" in trials.blanket else directives
        )
        is_nofollow = page.is_nofollow and "nofollow" not in trials.blanket
        self._unfollowed = set(page.links if is_nofollow else page.unfollowed)
        is_thin = page.outcome.outcome is Outcome.THIN_CONTENT
        self._barren = self._as_barren(is_list=False) if is_thin else None

    def judge(self, novelty: Novelty) -> str | None:
        """Find out what a real page adds, before its links are placed. Return its `trap`."""
        finding = novelty.see(self._lines, self._link.url, self._link.referrer)
        # "Nothing matches" is new once, but further filters will match nothing either.
        if finding is not Finding.OWN or novelty.is_empty_list(self._lines):
            self._barren = self._as_barren(is_list=novelty.is_list(self._lines))
        is_copy = finding in (Finding.SAME, Finding.COPY)
        is_spent = self._link.is_in_run and finding is not Finding.OWN
        self._unit.is_barren = is_copy or is_spent or is_miss(self._shape, finding)
        old = self._leased.lease.capture
        if not old or old.line.text_hash != self._page.text_hash:
            self._count(finding)
        is_combination = self._shape is not None and self._shape.kind is Kind.COMBINATION
        may_be_view = self._link.depth > 0 and (is_combination or bool(choices_of(self._url)))
        return self._disowned_by if may_be_view and finding.is_view else None

    def count_failure(self, verdict: AccessOutcome) -> None:
        """Count a page with no text, or a locked action. A dead link says nothing of the rest."""
        shape, lease = self._shape, self._leased.lease
        is_empty = bool(shape and shape.kind.is_run and verdict.outcome is Outcome.THIN_CONTENT)
        is_locked = bool(shape and shape.has_verb and verdict.reason in _LOCKED)
        if (is_empty or is_locked) and not lease.capture:
            self._unit.is_barren = True
            if not lease.previous:
                self._count(Finding.COPY)

    def is_unfollowed(self, url: str) -> bool:
        """Say whether a link is `nofollow`. One that only turns the page is followed anyway."""
        if url not in self._unfollowed:
            return False
        turns_page = "?" in url and is_variant(url, self._url)
        return not turns_page or choices_of(url) not in ({}, choices_of(self._url))

    def place_of(self, url: str) -> tuple[Origin, str | None]:
        """Return where a link stands in the order of admission, with its shape if it has one."""
        may_have_shape = "?" in url or self._barren or self._page.wiki
        shape = self._shape_of(url) if may_have_shape else None
        if shape is None:
            return Origin.LINK, None
        is_facet = is_variant(url, self._url) and self._lines.has_facets
        may_hurry = not (is_facet or self._leased.lease.previous)
        if shape.kind.is_run and not (self._link.is_in_run or self._leased.lease.previous):
            self._trials.forget_restored(shape)
        standing, shape = self._trials.offer(shape, url, may_hurry=may_hurry)
        return ORIGINS[standing], str(shape)

    def _count(self, finding: Finding) -> None:
        link = self._link
        moved = self._trials.count(link.url, self._shape, finding, link.referrer)
        self._unit.moved_shapes += map(str, moved)
        if self._shape and self._shape.kind.is_run:
            tally = self._trials.dump(self._shape)
            self._unit.notes.append(Note(link.site, NoteKind.RUN, str(self._shape), tally))

    def _shape_of(self, url: str) -> Shape | None:
        if self._page.wiki and is_wiki_tool(url, self._page.wiki):
            return Shape(Kind.TOOL)
        shape = run_shape(url, self._barren) if self._barren else None
        return shape or direct_shape(url, self._url)

    def _as_barren(self, *, is_list: bool) -> Barren:
        return Barren(
            self._url,
            is_list=is_list,
            names_a_date=self._lines.names_a_date,
            has_facets=self._lines.has_facets,
            is_disowned=bool(self._disowned_by),
            kind=self._shape.kind if self._shape else None,
        )

    def _note_blanket(self, directive: str, is_given: bool) -> None:
        if is_given and directive not in self._trials.blanket:
            self._trials.blanket.add(directive)
            self._unit.notes.append(Note(self._link.site, NoteKind.BLANKET, directive, True))
