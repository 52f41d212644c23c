"""Discovery: the links of real and thin pages, filtered before any is queued."""

from collections.abc import Mapping, Sequence

from scrapy import Request

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.crawl.leased_urls import LEASED_URL, LeasedUrl
from occam_crawler.crawl.pipelines.base import Pipeline
from occam_crawler.crawl.pipelines.traps import PageTraps
from occam_crawler.crawl.seen_pages import SeenPages
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.ladder.judging import is_unmodified
from occam_crawler.fetch.ladder.signals import attempt_finished
from occam_crawler.page.link_scores import url_score
from occam_crawler.page.media_types import is_xml
from occam_crawler.page.queries import stems_of
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.store.cuts import CutKind, cut_note
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.links import Link, Origin
from occam_crawler.urls.parsing import normalise_links, origin_of
from occam_crawler.urls.scope import Filter
from occam_crawler.urls.sign_outs import as_one_sign_out
from occam_crawler.urls.sitemaps import read_sitemap
from occam_crawler.verdict.outcomes import Outcome, Reason


class DiscoveryPipeline(Pipeline):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl)
        self._seen = SeenPages(crawl.corpus)
        crawl.services.crawler.signals.connect(self._on_attempt, attempt_finished)

    async def process(self, leased: LeasedUrl, line: ManifestLine) -> None:
        verdict, traps = leased.climb.attempts[-1].outcome, self._traps(leased)
        if traps and verdict.ok and not is_unmodified(verdict):
            line.trap = traps.judge(await self._seen.before(leased.lease))
        elif traps and not verdict.ok:
            traps.count_failure(verdict)
        if verdict.ok:
            self._offer_links(leased, traps)
        elif verdict.reason == Reason.NOT_FOUND and not leased.lease.capture:
            leased.unit.is_barren = True

    def _traps(self, leased: LeasedUrl) -> PageTraps | None:
        site = self.crawl.services.sites.open.get(leased.climb.site)
        analysis = leased.climb.current.analysis or PageAnalysis(leased.climb.attempts[-1].outcome)
        if not (site and leased.climb.plan.avoid_traps) or _is_data(leased, analysis):
            return None
        return PageTraps(leased, analysis, site.trials)

    def _on_attempt(
        self, request: Request, attempt: AccessAttempt, raw: RawResponse | None
    ) -> None:
        """Take the links that reach no item: a thin page's before it climbs, and a sitemap's."""
        leased: LeasedUrl | None = request.meta.get(LEASED_URL)
        if leased is None:
            return
        target, outcome = leased.climb.target, attempt.outcome.outcome
        if raw is None or not 200 <= raw.status < 300:
            if target.is_sitemap:
                _note_sitemap(leased, _failure(attempt), is_there=bool(raw and raw.status >= 500))
        elif target.wants_file or (target.is_seed and is_xml(raw.media_type)):
            self._offer_sitemap(leased, raw)
        if raw and outcome is Outcome.THIN_CONTENT and not target.is_sitemap:
            self._offer_links(leased, self._traps(leased))

    def _offer_links(self, leased: LeasedUrl, traps: PageTraps | None) -> None:
        analysis, link = leased.climb.current.analysis, leased.lease.link
        if analysis is None or not self.crawl.goal.follows_links:
            return
        links, canonical = analysis.links, analysis.metadata["canonical"]
        # The page may be cited by its canonical URL, once that is seen to have the same text.
        has_query = link.depth > 0 and "?" in link.url and not self.crawl.one_per_path
        if has_query and canonical and origin_of(canonical) == origin_of(link.url):
            links = [canonical, *links]
        links = [*links, *_pages_of_items(analysis)]
        self._offer(leased, links, link.depth + 1, Origin.LINK, traps)
        if analysis.extras.records:
            self._offer_next_pages(leased, analysis.extras.next_pages)

    def _offer_next_pages(self, leased: LeasedUrl, urls: Sequence[str]) -> None:
        """Queue the rest of a list, or note why not. The user has asked for it, so it is no trap.

        It is as deep as the list's first page, or 1 deep, since only seeds are exempt from limits.
        """
        scope, source, unit = self.crawl.scope, leased.lease.link, leased.unit
        action_in, refused = self.crawl.actions.for_links_of(leased.climb), ""
        for url in map(scope.without_dropped_parameters, urls):
            if why := scope.filter(url) or action_in(url):
                unit.filtered.append((source.site, url, why.value))
                refused = f"{why}: {url}"
            elif site := scope.site_of(url):
                depth = max(source.depth, 1)
                unit.links.append(Link(url, site, source.seed, depth, Origin.LINK, source.url))
        if refused or leased.lease.previous:
            count = int(bool(refused))
            unit.notes.append(cut_note(source.site, CutKind.NEXT_PAGE, source.url, count, refused))

    def _offer_sitemap(self, leased: LeasedUrl, raw: RawResponse) -> None:
        sitemap, link, scope = read_sitemap(raw.body), leased.lease.link, self.crawl.scope
        if sitemap.is_other_file and leased.climb.target.is_sitemap:
            _note_sitemap(leased, "it is not a sitemap", is_there=False)
        else:
            _note_sitemap(leased, sitemap.problem, is_there=True)
        self._offer(leased, normalise_links(sitemap.pages, raw.url), 1, Origin.LISTED)
        leased.unit.links += [
            Link(url, link.site, link.seed, link.depth + 1, Origin.SITEMAP, link.url)
            for url in normalise_links(sitemap.sitemaps, raw.url)
            if not scope.forbids(url)
        ]

    def _offer(
        self,
        leased: LeasedUrl,
        links: Sequence[str],
        depth: int,
        origin: Origin,
        traps: PageTraps | None = None,
    ) -> None:
        """Add to the unit each link that is not stored yet, as one to follow or as filtered."""
        crawl, source, unit = self.crawl, leased.lease.link, leased.unit
        scope, scores = crawl.scope, self._scores(leased, links, origin) if crawl.goal.query else {}
        urls = [scope.without_dropped_parameters(x) if "?" in x else x for x in links]
        new, filtered = set(crawl.stored_links.others(urls, depth)), []
        action_in = crawl.actions.for_links_of(leased.climb)
        self._prefer_plain(urls)
        for link, url in zip(links, urls, strict=True):
            if url not in new and link not in scores:
                continue
            why = scope.filter(url) or action_in(url) or _nofollow(traps, link, url, source)
            why = self._or_same_path(why, url)
            if why:
                named = as_one_sign_out(url) if why is Filter.SIGN_OUT else url
                filtered.append((source.site, named, why.value))
            elif site := scope.site_of(url):
                place, shape = origin, None
                if traps and site == source.site:
                    place, shape = traps.place_of(url)
                score = scores.get(link, 0.0)
                unit.links.append(
                    Link(url, site, source.seed, depth, place, source.url, shape, score)
                )
        unit.filtered += crawl.stored_links.others(filtered)

    def _prefer_plain(self, urls: Sequence[str]) -> None:
        paths, scope = self.crawl.one_per_path, self.crawl.scope
        if paths:
            paths.prefer_plain(url for url in urls if not scope.filter(url))

    def _or_same_path(self, why: Filter | None, url: str) -> Filter | None:
        """Apply `ignore_queries` last: only a link that is followed may stand for its path."""
        paths = self.crawl.one_per_path
        if why or paths is None or paths.keeps(url):
            return why
        return Filter.SAME_PATH

    def _scores(
        self, leased: LeasedUrl, urls: Sequence[str], origin: Origin
    ) -> Mapping[str, float]:
        analysis, wanted = leased.climb.current.analysis, stems_of(self.crawl.goal.query)
        if origin is Origin.LINK and analysis:
            return analysis.link_scores
        return {url: score for url in urls if (score := url_score(url, wanted))}


def _is_data(leased: LeasedUrl, analysis: PageAnalysis) -> bool:
    """Say whether it is an API's response, whose pages all look alike to the trap rules."""
    return analysis.is_json and leased.climb.plan.extract is not None


def _pages_of_items(analysis: PageAnalysis) -> list[str]:
    """Return the `url` of each item of JSON, if a `key` can join that page's record to the item."""
    found = analysis.extras.records.items()
    items = (item for schema, items in found if schema.key and schema.each_paths for item in items)
    urls = [item["url"] for item in items if "url" in item["evidence"]]
    return normalise_links(urls, analysis.outcome.final_url or "") if urls else []


def _nofollow(traps: PageTraps | None, link: str, url: str, source: Link) -> Filter | None:
    return Filter.NOFOLLOW if traps and traps.is_unfollowed(link) and url != source.url else None


def _note_sitemap(leased: LeasedUrl, problem: str | None, *, is_there: bool) -> None:
    """Note why a sitemap was not read whole, or clear the note. A wrong guess is no loss."""
    link = leased.lease.link
    is_lost = problem is not None and (is_there or bool(link.referrer))
    note = cut_note(link.site, CutKind.SITEMAP_UNREAD, link.url, int(is_lost), problem or "")
    leased.unit.notes.append(note)


def _failure(attempt: AccessAttempt) -> str:
    verdict = attempt.outcome
    return f"status {verdict.http_status}" if verdict.http_status else str(verdict.reason)
