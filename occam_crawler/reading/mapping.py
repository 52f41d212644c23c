"""Listing a site's URLs from its sitemaps, its llms.txt and the links of its pages."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator
from contextlib import aclosing
from functools import partial
from heapq import nlargest, nsmallest
from mimetypes import MimeTypes

from occam_crawler.config.playbooks import Playbook
from occam_crawler.config.seeds import Seed, parse_seed
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.page.link_scores import url_score
from occam_crawler.page.queries import stems_of
from occam_crawler.page.words import printable
from occam_crawler.policy.robots import RobotsRules
from occam_crawler.reading.results import MapJob, MappedUrl
from occam_crawler.reading.spider import ReadingSpider
from occam_crawler.store.admission import MAX_SITEMAPS
from occam_crawler.store.cuts import CutKind, cut_of
from occam_crawler.urls.actions import acts
from occam_crawler.urls.folders import Folders
from occam_crawler.urls.parsing import (
    is_named_like_media,
    normalise,
    normalise_links,
    origin_of,
    path_of,
    server_of,
)
from occam_crawler.urls.queries import OneQueryPerPath
from occam_crawler.urls.sign_outs import signs_out
from occam_crawler.urls.sitemaps import Sitemap, is_named_like_sitemap, read_sitemap
from occam_crawler.verdict.outcomes import Reason

MAX_URLS = 2_000_000
_MORE_PAGES, _AT_ONCE = 4, 4
_PAGES_WITHOUT_SITEMAP, _SECONDS_WITHOUT_SITEMAP = 100, 20
"""A map is for someone who waits. Past these, a crawl is the tool."""
_FILE_TYPES = MimeTypes()
_IN_LLMS_TXT = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?([^\s()<>]+)")

_LONGEST_LABEL = 200

Link = tuple[str | None, str | None]
"""A URL, or None if it is not valid, and its label."""


class SiteMap:
    def __init__(self, spider: ReadingSpider, job: MapJob) -> None:
        """Raise BadInput for a URL that cannot be used."""
        self._spider, self._job = spider, job
        self.seed = parse_seed(job.url, "map")
        self.first: Climb | None = None
        """The request for the URL itself, which tells why a map is empty."""
        access = Playbook.parse({"session": job.session}, "map")
        self._get = partial(spider.get, access=access, visitor=job.visitor)
        self._seen: set[int] = set()
        self._servers = {server_of(self.seed.url).removeprefix("www.")}
        self._robots: RobotsRules | None = None
        self._is_at_limit = False
        self._folders = Folders()
        self._folders.add(self.seed.url)
        self._one_per_path = OneQueryPerPath()
        self._same_paths = 0
        """The URLs that were left out for differing from another only in their queries."""
        self._elsewhere = 0
        """The site's URLs that lie outside the folders."""
        self._listed_urls = 0
        self._unread: list[str] = []
        """Sitemaps, each with the cause."""
        self._sitemaps_left = 0
        self._has_sitemap = False
        """Whether a sitemap has listed a URL that belongs in the map."""
        self._linked: list[str] = []
        """The listed pages that links led to."""
        self._read = {self.seed.url}
        self._refused: set[str] = set()
        """The pages that were asked for, and whose links a wall or a fault hid."""
        self._acting: set[str] = set()
        """The links that would change something in the user's name."""

    def warnings(self) -> list[str]:
        """Say what the URLs that were yielded leave out."""
        said = []
        if self._is_at_limit and self._job.limit < MAX_URLS:
            limit = self._job.limit
            said.append(f"There are more URLs than the limit of {limit:,}. Raise it, or search.")
        elif self._is_at_limit:
            said.append(f"A map has at most {MAX_URLS:,} URLs. Map each sitemap by itself.")
        if self._unread:
            cut = cut_of(CutKind.SITEMAP_UNREAD, len(self._unread), mask_urls(self._unread[0]))
            said.append(cut["message"])
        if self._sitemaps_left:
            cut = cut_of(CutKind.SITEMAP_LIMIT, self._sitemaps_left)
            said.append(f"{cut['message']} Map each of those sitemaps separately.")
        is_full = self._is_at_limit and not self._job.search
        unread = len(self._pages_to_read()) + len(self._refused)
        if unread and not (self._has_sitemap or is_full):
            said.append(
                f"URLs may be missing, because no sitemap was used and {plural(unread, 'page')} "
                "went unread. Crawl the site to find the rest."
            )
        if self._same_paths:
            said.append(
                f"ignoreQueryParameters left out {plural(self._same_paths, 'URL')} with the path "
                "of another. Set it to false to list them."
            )
        if self._elsewhere and self._listed_urls <= 1:
            said.append(
                f"The site has {plural(self._elsewhere, 'URL')} outside this URL's folder. "
                "Map a URL higher up to list them."
            )
        return said

    async def urls(self) -> AsyncIterator[MappedUrl]:
        """Yield URLs as they are found or, for a search, the best first once all are known."""
        wanted, left = stems_of(self._job.search), min(self._job.limit, MAX_URLS)
        matches = []
        async with aclosing(self._found()) as found:
            async for each in found:
                if self._job.search:
                    if score := url_score(each["url"], wanted, each["title"] or ""):
                        matches.append((score, each))
                elif left:
                    yield each
                    left -= 1
                else:
                    self._is_at_limit = True
                    return
        self._is_at_limit = len(matches) > left
        for _, each in nlargest(left, matches, key=lambda pair: (pair[0], -len(pair[1]["url"]))):
            yield each

    async def _found(self) -> AsyncGenerator[MappedUrl, None]:
        """Yield the URLs of the first page's links, the sitemaps, llms.txt and more pages."""
        self.first = first = await self._get(self.seed, as_file=self._is_sitemap)
        final = first.attempts[-1].outcome
        if not (final.http_status or final.is_wall or final.reason == Reason.DISALLOWED):
            return
        origin = origin_of(final.final_url or first.fetch_url)
        self._servers.add(server_of(origin).removeprefix("www."))
        self._folders.add(_root_of(first, origin))
        robots = self._spider.robots_rules(await self._body(f"{origin}/robots.txt"), origin)
        self._robots = robots
        async with aclosing(self._sources(first, origin, robots)) as sources:
            async for source, links in sources:
                for each in self._new(links, source):
                    yield each

    async def _sources(
        self, first: Climb, origin: str, robots: RobotsRules
    ) -> AsyncGenerator[tuple[str, Iterable[Link]], None]:
        """Yield the name of each source with its links. None is fetched before it is needed."""
        use, links = self._job.sitemap, self._links(first)
        if use != "only":
            yield "link", links
        if use != "skip":
            named = (
                [self.seed.url] if self._is_sitemap else normalise_links(robots.sitemaps, origin)
            )
            async with aclosing(self._listed(named, f"{origin}/sitemap.xml")) as listed:
                async for urls in listed:
                    self._has_sitemap = self._has_sitemap or any(map(self._belongs, urls))
                    yield "sitemap", ((url, None) for url in urls)
        if use != "only":
            yield "llms.txt", await self._in_llms_txt(origin)
            own = (url for url, _ in links[1:] if url and self._is_own(url))
            for url in self._likely_indexes(own, _MORE_PAGES):
                yield "link", await self._links_at(url)
            async with aclosing(self._further_links()) as further:
                async for links in further:
                    yield "link", links

    async def _further_links(self) -> AsyncGenerator[list[Link], None]:
        """Without a sitemap, yield the links of the listed pages, and leave time to answer."""
        end = time.time() + _SECONDS_WITHOUT_SITEMAP
        if self._job.deadline:
            end = min(end, (time.time() + self._job.deadline) / 2)
        left = 0 if self._has_sitemap else _PAGES_WITHOUT_SITEMAP
        while some := self._likely_indexes(self._pages_to_read(), min(left, _AT_ONCE)):
            left -= len(some)
            try:
                async with asyncio.timeout(end - time.time()):
                    found = await asyncio.gather(*map(self._links_at, some))
            except TimeoutError:
                self._read.difference_update(some)
                self._refused.difference_update(some)
                return
            for links in found:
                yield links

    def _pages_to_read(self) -> list[str]:
        return [url for url in self._linked if url not in self._read and url not in self._acting]

    async def _links_at(self, url: str) -> list[Link]:
        climb = await self._get(Seed(url))
        self._read.add(url)
        final = climb.attempts[-1].outcome
        if final.is_wall or not final.http_status or final.http_status >= 429:
            self._refused.add(url)
        return self._links(climb)

    @property
    def _is_sitemap(self) -> bool:
        return is_named_like_sitemap(self.seed.url)

    async def _in_llms_txt(self, origin: str) -> list[Link]:
        text = (await self._body(f"{origin}/llms.txt")).decode(errors="replace")
        if "<html" in text[:500].lower():
            return []
        return [(normalise(href, origin), label) for label, href in _IN_LLMS_TXT.findall(text)]

    def _likely_indexes(self, urls: Iterable[str], most: int) -> list[str]:
        """Return the few pages that are worth fetching for more links: those with short paths."""
        harmless = dict.fromkeys(url for url in urls if "?" not in url and url not in self._acting)
        return nsmallest(most, harmless, key=lambda url: (url[-1] != "/", len(url)))

    def _would_act(self, url: str, climb: Climb) -> bool:
        """Say whether fetching a link of a page would change something in the user's name."""
        analysis = climb.current.analysis
        if not (analysis and self._spider.sessions.is_signed_in(climb.plan, climb.target.secrets)):
            return False
        is_marked = url in analysis.sign_out_links or url in analysis.action_links
        return is_marked or signs_out(url) or acts(url)

    async def _listed(self, named: list[str], guess: str) -> AsyncGenerator[list[str], None]:
        """Yield each sitemap's pages. `guess` is tried if none is named, and may be missing."""
        sitemaps = named or [guess]
        known = set(sitemaps)
        while sitemaps and len(self._seen) < MAX_URLS:
            some, sitemaps = sitemaps[:_AT_ONCE], sitemaps[_AT_ONCE:]
            reading = (self._sitemap(url, is_guess=not named and url == guess) for url in some)
            for url, sitemap in zip(some, await asyncio.gather(*reading), strict=True):
                more = [x for x in normalise_links(sitemap.sitemaps, url) if x not in known]
                room = max(0, MAX_SITEMAPS - len(known))
                sitemaps += more[:room]
                self._sitemaps_left += len(more[room:])
                known.update(more)
                yield normalise_links(sitemap.pages, url)
        self._sitemaps_left += len(sitemaps)

    async def _sitemap(self, url: str, *, is_guess: bool) -> Sitemap:
        climb = await self._get(Seed(url), as_file=True)
        raw, verdict = climb.current.raw, climb.attempts[-1].outcome
        if not (raw and raw.status == 200):
            cause = f"status {verdict.http_status}" if verdict.http_status else verdict.reason
            self._unread += [] if is_guess else [f"{url} ({cause})"]
            return read_sitemap(b"")
        sitemap = await asyncio.to_thread(read_sitemap, raw.body)
        if sitemap.is_other_file:
            self._unread += [] if is_guess else [f"{url} (it is not a sitemap)"]
        elif sitemap.problem:
            self._unread.append(f"{url} ({sitemap.problem})")
        return sitemap

    async def _body(self, url: str) -> bytes:
        raw = (await self._get(Seed(url), as_file=True)).current.raw
        return raw.body if raw and raw.status == 200 else b""

    def _links(self, climb: Climb) -> list[Link]:
        raw, analysis = climb.current.raw, climb.current.analysis
        if not (raw and analysis and analysis.outcome.has_links_to_follow):
            return []
        labels = analysis.extras.link_labels
        links = [(url, labels.get(url, "")[:_LONGEST_LABEL] or None) for url in analysis.links]
        landing = normalise(raw.url) or raw.url
        self._read.add(landing)
        self._acting.update(url for url in analysis.links if self._would_act(url, climb))
        return [(landing, analysis.title), *links]

    def _new(self, links: Iterable[Link], source: str) -> Iterator[MappedUrl]:
        new = ((url, title) for url, title in links if url and hash(url) not in self._seen)
        own = [(url, title) for url, title in new if self._is_own(url)]
        if not self._job.keeps_queries:
            self._one_per_path.prefer_plain(url for url, _ in own)
        for url, title in own:
            if hash(url) in self._seen:
                continue
            self._seen.add(hash(url))
            if not self._is_in_folder(url):
                self._elsewhere += 1
            elif self._job.keeps_queries or self._one_per_path.keeps(url):
                self._listed_urls += 1
                if source == "link" and _is_named_like_page(url):
                    self._linked.append(url)
                yield MappedUrl(url=mask_urls(url), title=title and printable(title), source=source)
            else:
                self._same_paths += 1

    def _belongs(self, url: str) -> bool:
        return self._is_own(url) and self._is_in_folder(url)

    def _is_in_folder(self, url: str) -> bool:
        return not self._job.stays_below or self._folders.hold(url)

    def _is_own(self, url: str) -> bool:
        server = server_of(url).removeprefix("www.")
        if server not in self._servers:
            return self._job.subdomains and server.endswith(tuple(f".{s}" for s in self._servers))
        obeys = self._spider.settings.getbool("ROBOTSTXT_OBEY") and self._robots
        return not is_named_like_media(url) and (not obeys or obeys.allows(url))


def _is_named_like_page(url: str) -> bool:
    kind, compression = _FILE_TYPES.guess_type(path_of(url))
    return not compression and (kind is None or "html" in kind)


def _root_of(first: Climb, origin: str) -> str:
    """Return where a map's URL landed. Of a sign-in page or an error, only the host counts."""
    final = first.attempts[-1].outcome
    if final.has_links_to_follow and final.final_url:
        return final.final_url
    return origin + path_of(first.url)
