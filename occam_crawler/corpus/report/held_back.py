"""What a refresh has held back as a likely outage, in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from occam_crawler.store.lines import Loss, ManifestLine

_SITES_SHOWN = 20
_WHAT_HAPPENED = {
    Loss.GONE: "are not found, or are disallowed",
    Loss.SAME_TEXT: "show one and the same text",
    Loss.REDIRECT: "redirect elsewhere",
    Loss.SHRUNK: "have turned into a notice",
    Loss.REQUEST_FAILED: "could not load their data",
    Loss.SESSION: "may need the session to be renewed",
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
            what = "; ".join(
                f"{n} {_WHAT_HAPPENED[Loss(loss)]}" for loss, n in counts.most_common()
            )
            yield (
                f"{site}: {counts.total()} page(s) are held back as a likely outage: {what}. Their "
                "last good copies are kept, and no export deletes them. If the loss is real, run "
                f"`scrapy refresh {quote(str(self._folders[site]))} --accept-loss {site}`."
            )
        if len(largest) > _SITES_SHOWN:
            yield f"So are pages of {len(largest) - _SITES_SHOWN} more sites: see report.json."
