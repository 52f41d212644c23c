"""Keeping a crawl out of traps: `nofollow` links, and parameters that lead to nothing new."""

from collections.abc import Collection
from functools import cached_property

from occam_crawler.access.outcomes import AccessOutcome, Reason
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.sites.parameters import Find, ParameterTrials, Standing
from occam_crawler.access.usage import directives_in_headers
from occam_crawler.crawl.state import LeasedUrl
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.work import Note, NoteKind, Origin
from occam_crawler.urls.traps import Shape, has_facets, is_variant, shape_of

_ORIGINS = {Standing.FOLLOW: Origin.LINK, Standing.WAIT: Origin.VARIANT, Standing.DROP: Origin.TRAP}

_LOCKED = (Reason.LOGIN_REQUIRED, Reason.REFUSAL, Reason.BOILERPLATE_ONLY)


class PageTraps:
    """What one page tells of its site's traps, and how its links are to be treated."""

    def __init__(self, leased: LeasedUrl, page: PageAnalysis, trials: ParameterTrials) -> None:
        self._leased, self._page, self._trials = leased, page, trials
        self._link, self._unit = leased.lease.link, leased.unit
        self._url = page.outcome.final_url or self._link.url
        headers = leased.climb.current.page.headers if leased.climb.current.page else {}
        said = {*page.directives, *directives_in_headers(headers)}
        self._is_noindex = not said.isdisjoint(("noindex", "none"))
        if leased.climb.target.is_seed:
            self._note_blanket("noindex", self._is_noindex)
            self._note_blanket("nofollow", page.is_nofollow)
        is_nofollow = page.is_nofollow and "nofollow" not in trials.blanket
        self._unfollowed = set(page.links if is_nofollow else page.unfollowed)

    def is_unfollowed(self, url: str) -> bool:
        """Say whether a link is `nofollow`. One that only turns the page is followed anyway."""
        if url not in self._unfollowed:
            return False
        return "?" not in url or not is_variant(url, self._url) or shape_of(url, "") is not None

    def origin_of(self, url: str) -> tuple[Origin, str | None]:
        """Return where a link stands in the order of admission, with its shape if it has one."""
        if (shape := shape_of(url, self._url)) is None:
            return Origin.LINK, None
        is_facet = is_variant(url, self._url) and self._has_facets
        standing, has_changed = self._trials.offer(shape, url, is_facet=is_facet)
        if has_changed:
            self._note(shape)
        return _ORIGINS[standing], str(shape)

    def judge(self, line: ManifestLine, new_links: Collection[str]) -> None:
        """Count what a real page has led to. Mark its line if it is only a view of another."""
        trials, page, url = self._trials, self._page, self._url
        if self._link.shape:
            shape = Shape.parse(self._link.shape)
            if self._is_noindex and trials.is_disowned(url, shape, page):
                find, line.trap = Find.NOTHING, "noindex"
            else:
                find = trials.find_in(url, page, new_links)
            if capture := self._leased.lease.capture:
                line.trap = line.trap or (capture.line.trap if page.metadata["canonical"] else None)
            else:
                is_copy = find is Find.NOTHING and page.metadata["canonical"] not in (None, url)
                line.trap = line.trap or ("canonical" if is_copy else None)
                self._count(shape, find)
        if self._link.shape or any("?" in link and is_variant(link, url) for link in page.links):
            trials.remember(page)

    def count_failure(self, verdict: AccessOutcome) -> None:
        """Count an action that is locked or leads nowhere. A dead link says nothing of the rest."""
        shape = Shape.parse(self._link.shape) if self._link.shape else None
        is_action = shape and any("=" in name or ":" in name for name in shape.names)
        is_locked = verdict.reason in _LOCKED
        if shape and is_action and is_locked and not self._leased.lease.previous:
            self._count(shape, Find.NOTHING)

    def _count(self, shape: Shape, find: Find) -> None:
        trials = self._trials
        if shape not in trials.tallies:
            return
        kin = [each for each in trials.tallies if each.path == shape.path]
        before = list(map(trials.standing, kin))
        trials.count(shape, find)
        self._note(shape)
        self._unit.shapes += [
            (self._link.site, str(each), _ORIGINS[now])
            for each, was in zip(kin, before, strict=True)
            if (now := trials.standing(each)) is not was
        ]

    @cached_property
    def _has_facets(self) -> bool:
        return has_facets(self._url, self._page.links)

    def _note(self, shape: Shape) -> None:
        tally = self._trials.tallies[shape].to_json()
        self._unit.notes.append(Note(self._link.site, NoteKind.PARAMETERS, str(shape), tally))

    def _note_blanket(self, directive: str, is_given: bool) -> None:
        if is_given and directive not in self._trials.blanket:
            self._trials.blanket.add(directive)
            self._unit.notes.append(Note(self._link.site, NoteKind.BLANKET, directive, True))
