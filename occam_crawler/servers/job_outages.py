"""Which of a job's tracked pages were lost in an outage, by the brake of a refresh."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from occam_crawler.corpus.brake import held_back
from occam_crawler.crawl.capturing.outages import suspect_of_lost_text, suspect_of_missing
from occam_crawler.markdown.comparison import difference
from occam_crawler.markdown.text_hashes import text_hash
from occam_crawler.servers.page_copies import PageCopy
from occam_crawler.store.captures import Suspect
from occam_crawler.store.lines import Loss, ManifestLine
from occam_crawler.store.suspects import SitePass
from occam_crawler.urls.parsing import host_of


@dataclass
class _Site:
    suspects: dict[str, Suspect] = field(default_factory=dict)
    """By URL."""
    sound_urls: dict[str, str] = field(default_factory=dict)
    """By the hash of the last copy's text, so that a page with several URLs counts once."""
    old_texts: set[str] = field(default_factory=set)


class JobOutages:
    def __init__(self) -> None:
        self._sites: dict[str, _Site] = defaultdict(_Site)

    def add(self, line: ManifestLine, earlier: PageCopy | None, copy: PageCopy | None) -> None:
        """Take a URL's last copy and its new one, which is None after a failure such as a wall."""
        if earlier is None or earlier.markdown is None or earlier.removed_at:
            return
        site, old_text = self._sites[host_of(line.url)], text_hash(earlier.markdown)
        site.old_texts.add(old_text)
        if copy is None:
            return
        if suspect := _suspect(line, old_text, earlier, copy):
            site.suspects[line.url] = suspect
        else:
            site.sound_urls[old_text] = line.url

    def held_urls(self) -> Iterator[str]:
        """A short notice is not among them: it is held back by itself, as in a scrape."""
        for host, site in self._sites.items():
            sound_urls, standing = list(site.sound_urls.values()), len(site.old_texts)
            found = SitePass(host, site.suspects, sound_urls, standing, set(), set())
            yield from (url for url in held_back(found) if not site.suspects[url].is_certain)


def _suspect(
    line: ManifestLine, old_text: str, earlier: PageCopy, copy: PageCopy
) -> Suspect | None:
    if copy.markdown is None:
        return suspect_of_missing(line, old_text)
    if copy.markdown == earlier.markdown:
        return None
    change = difference(earlier.markdown or "", copy.markdown, copy.url)
    redirected_to = copy.url if copy.url != earlier.url else None
    return suspect_of_lost_text(Suspect(line.url, Loss.SAME_TEXT, old_text), change, redirected_to)
