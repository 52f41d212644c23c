"""Deciding which of a pass's suspect results to hold back as an outage."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from occam_crawler.store.captures import Suspect
from occam_crawler.store.lines import Loss
from occam_crawler.store.suspects import SitePass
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
    """Return the keys of the suspect results to hold back, each with its `Loss`."""
    suspects = {
        key: suspect
        for key, suspect in _without_ends_of_lists(found.suspects).items()
        if not is_accepted(suspect.url, found.site, found.accepted_hosts)
    }
    known = {key: suspect for key, suspect in suspects.items() if suspect.old_text}
    held = _losses_to_hold(found, known)
    # The notice is no page at any other URL either, such as one that used to be a dead link.
    notices = {suspects[key].notice for key in held} - {None} | found.repeats
    for key, suspect in suspects.items():
        if suspect.is_certain or not notices.isdisjoint((suspect.notice, suspect.fingerprint)):
            held.setdefault(key, suspect.loss)
    return held


def _without_ends_of_lists(suspects: Mapping[str, Suspect]) -> Mapping[str, Suspect]:
    """An API's later pages are empty because its list is shorter, unless its first is empty too."""
    if any(suspect.is_empty_list and suspect.is_seed for suspect in suspects.values()):
        return suspects
    return {key: suspect for key, suspect in suspects.items() if not suspect.is_empty_list}


def _losses_to_hold(found: SitePass, known: Mapping[str, Suspect]) -> dict[str, str]:
    """Decide on the suspects that would each replace a saved page."""
    alike = _pages_alike(known.values())
    lost = [suspect for suspect in known.values() if _is_lost(suspect, alike[suspect.likeness])]
    is_down = _outages(found, known.values(), lost)
    is_signed_out = any(suspect.loss == Loss.SESSION for suspect in known.values())
    held: dict[str, str] = {}
    for key, suspect in known.items():
        pages_alike = alike[suspect.likeness]
        is_notice = suspect.loss == Loss.SAME_TEXT and pages_alike >= _PAGES_TO_PROVE_A_NOTICE
        if suspect.is_certain or is_notice or is_down(suspect):
            is_one_of_many = suspect.loss == Loss.SHRUNK and pages_alike > 1
            held[key] = Loss.SAME_TEXT if is_one_of_many else suspect.loss
        elif is_signed_out:
            held[key] = Loss.SESSION
    return held


def _is_lost(suspect: Suspect, pages_alike: int) -> bool:
    """Say whether a page is lost. The only one with its new text has just been rewritten."""
    return suspect.loss == Loss.GONE or suspect.is_certain or pages_alike > 1


def _pages_alike(suspects: Iterable[Suspect]) -> Counter[str | None]:
    """Count, for each likeness, the pages that had different texts and now share it."""
    pairs = {(suspect.likeness, suspect.old_text) for suspect in suspects if suspect.likeness}
    return Counter(likeness for likeness, _ in pairs)


def _outages(
    found: SitePass, suspects: Iterable[Suspect], lost: Collection[Suspect]
) -> Callable[[Suspect], bool]:
    """Return a test of whether a suspect result lies in a site or a directory that is down."""
    answered_urls = [*found.sound_urls, *_one_url_a_page(suspects)]
    lost_urls = _one_url_a_page(lost)
    is_whole_site = len(lost_urls) >= max(2, found.standing) or _shows_one_page(found, lost)
    if is_whole_site or len(lost_urls) >= max(_LEAST_OF_A_SITE, _NEARLY_ALL * len(answered_urls)):
        return lambda suspect: True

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
    lost_pages = {suspect.url for suspect in lost}
    return lambda suspect: (
        (is_site_down and suspect.url in lost_pages) or bool(down & _directories(suspect.url))
    )


def _shows_one_page(found: SitePass, lost: Collection[Suspect]) -> bool:
    """Say whether pages gave way to the site's answer to dead links, and next to none is left.

    The home page does not count against two of them, since it may be that very answer.
    """
    replaced = sum(suspect.loss == Loss.GONE and bool(suspect.likeness) for suspect in lost)
    return len(found.suspects) > 1 and len(found.sound_urls) < min(replaced, 2)


def _one_url_a_page(suspects: Iterable[Suspect]) -> list[str]:
    by_text: dict[str | None, list[str]] = defaultdict(list)
    for suspect in suspects:
        by_text[suspect.old_text].append(suspect.url)
    return [min(urls) for urls in by_text.values()]


def _directories(url: str) -> set[str]:
    """Return a URL's server and each directory above it. `/docs` counts as lying in `/docs/`."""
    server, segments = server_of(url), path_of(url).rstrip("/").split("/")[:_MAX_DEPTH]
    return {server + "/".join(segments[:depth]) for depth in range(1, len(segments) + 1)}
