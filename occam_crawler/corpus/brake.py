"""Deciding which of a pass's suspect results to hold back as an outage."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

from occam_crawler.store.captures import Doubt
from occam_crawler.store.doubts import SitePass
from occam_crawler.store.lines import Loss
from occam_crawler.urls.hosts import covering_domain
from occam_crawler.urls.parsing import host_of, path_of, server_of

_NEARLY_ALL = 0.75
_LEAST_OF_A_SITE = 3
_LEAST_OF_A_DIRECTORY = 5
_PAGES_TO_PROVE_A_NOTICE = 3
_MAX_DEPTH = 8


def is_mass_loss(lost: int, answered: int) -> bool:
    """Say whether so many of a site's pages are too many to have been deleted one by one.

    That is 4 of 8, 7 of 20, 15 of 100 and 10,005 of 100,000.
    """
    return lost >= max(4, min(answered / 2, 5 + answered / 10))


def is_accepted(url: str, site: str, hosts: Collection[str]) -> bool:
    return site in hosts or covering_domain(host_of(url), hosts) is not None


def held_back(found: SitePass) -> dict[str, str]:
    """Return the keys of the doubts to hold back, each with its `Loss`."""
    doubts = {
        key: doubt
        for key, doubt in found.doubts.items()
        if not is_accepted(doubt.url, found.site, found.accepted_hosts)
    }
    known = {key: doubt for key, doubt in doubts.items() if doubt.old_text}
    alike = _pages_alike(known.values())
    # A page that is the only one with its new text has been rewritten, and is not lost.
    lost = [
        d for d in known.values() if d.loss == Loss.GONE or d.is_certain or alike[d.likeness] > 1
    ]
    is_down = _outages(found, known.values(), lost)
    is_signed_out = any(doubt.loss == Loss.SESSION for doubt in known.values())

    held = {}
    for key, doubt in known.items():
        is_notice = (
            doubt.loss == Loss.SAME_TEXT and alike[doubt.likeness] >= _PAGES_TO_PROVE_A_NOTICE
        )
        if doubt.is_certain or is_notice or is_down(doubt):
            is_one_of_many = doubt.loss == Loss.SHRUNK and alike[doubt.likeness] > 1
            held[key] = Loss.SAME_TEXT if is_one_of_many else doubt.loss
        elif is_signed_out:
            held[key] = Loss.SESSION
    # The notice is no page at any other URL either, such as one that used to be a dead link.
    notices = {doubts[key].notice for key in held} - {None} | found.repeats
    for key, doubt in doubts.items():
        if doubt.is_certain or not notices.isdisjoint((doubt.notice, doubt.fingerprint)):
            held.setdefault(key, doubt.loss)
    return held


def _pages_alike(doubts: Iterable[Doubt]) -> Counter[str | None]:
    """Count, for each likeness, the pages that had different texts and now share it."""
    pairs = {(doubt.likeness, doubt.old_text) for doubt in doubts if doubt.likeness}
    return Counter(likeness for likeness, _ in pairs)


def _outages(
    found: SitePass, doubts: Iterable[Doubt], lost: Collection[Doubt]
) -> Callable[[Doubt], bool]:
    """Return a test of whether a doubt lies in a site or a directory that is down."""
    answered_urls = [*found.sound_urls, *_one_url_a_page(doubts)]
    lost_urls = _one_url_a_page(lost)
    is_whole_site = len(lost_urls) >= max(2, found.standing)
    if is_whole_site or len(lost_urls) >= max(_LEAST_OF_A_SITE, _NEARLY_ALL * len(answered_urls)):
        return lambda doubt: True

    losses = Counter(each for url in lost_urls for each in _directories(url))
    large = {each for each, count in losses.items() if count >= _LEAST_OF_A_DIRECTORY}
    sizes = Counter(each for url in answered_urls for each in _directories(url) & large)
    down = {each for each in large if losses[each] >= _NEARLY_ALL * sizes[each]}
    # The rest is judged by itself, so that an outage hides no page that was really deleted.
    rest = (
        sum(down.isdisjoint(_directories(url)) for url in urls)
        for urls in (lost_urls, answered_urls)
    )
    is_site_down = is_mass_loss(*rest)
    lost_pages = {doubt.url for doubt in lost}
    return lambda doubt: (
        (is_site_down and doubt.url in lost_pages) or bool(down & _directories(doubt.url))
    )


def _one_url_a_page(doubts: Iterable[Doubt]) -> list[str]:
    by_text: dict[str | None, list[str]] = defaultdict(list)
    for doubt in doubts:
        by_text[doubt.old_text].append(doubt.url)
    return [min(urls) for urls in by_text.values()]


def _directories(url: str) -> set[str]:
    """Return a URL's server and each directory above it. `/docs` counts as lying in `/docs/`."""
    server, segments = server_of(url), path_of(url).rstrip("/").split("/")[:_MAX_DEPTH]
    return {server + "/".join(segments[:depth]) for depth in range(1, len(segments) + 1)}
