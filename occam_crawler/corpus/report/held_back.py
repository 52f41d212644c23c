"""What a refresh has held back as a likely outage, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from occam_crawler.messages import plural
from occam_crawler.store.lines import Loss, ManifestLine

_SITES_SHOWN = 20
WHAT_HAPPENED = {
    Loss.GONE: "not found or disallowed",
    Loss.SAME_TEXT: "showing the same text",
    Loss.REDIRECT: "redirected elsewhere",
    Loss.SHRUNK: "replaced by a notice",
    Loss.REQUEST_FAILED: "with data that failed to load",
    Loss.SESSION: "fetched after the session ran out",
}


class HeldBack:
    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        """By site, and then by `Loss`."""
        self._folders: dict[str, Path] = {}

    def add(self, line: ManifestLine, folder: Path) -> None:
        if line.held_back and line.held_back != Loss.UNDECIDED:
            self.counts[line.site][line.held_back] += 1
            self._folders[line.site] = folder

    def sentences(self) -> Iterator[str]:
        largest = sorted(self.counts.items(), key=lambda item: (-item[1].total(), item[0]))
        for site, counts in largest[:_SITES_SHOWN]:
            what = "; ".join(f"{n} {WHAT_HAPPENED[Loss(loss)]}" for loss, n in counts.most_common())
            yield (
                f"{site}: {plural(counts.total(), 'page')} held back as a likely outage ({what}). "
                "The last good copies are kept, and no export deletes them. If the loss is real, "
                f"run `scrapy refresh {quote(str(self._folders[site]))} --accept-loss {site}`."
            )
        if len(largest) > _SITES_SHOWN:
            more = plural(len(largest) - _SITES_SHOWN, "more site")
            yield f"Pages are also held back on {more}: see report.json."
