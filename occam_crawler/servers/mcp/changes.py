"""What a crawl's latest refresh found, a page of it at a time."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from occam_crawler.corpus.change_lists import read_changes
from occam_crawler.corpus.report.changes import ShownChange
from occam_crawler.corpus.report.held_back import WHAT_HAPPENED
from occam_crawler.errors import StorageError
from occam_crawler.messages import plural
from occam_crawler.servers.job_manifest import JobManifest
from occam_crawler.servers.mcp.answers import failure
from occam_crawler.servers.mcp.paging import fair_shares
from occam_crawler.store.lines import Change, ChangeLine, Loss, ManifestLine

_DIFF_HEADER_LINES = 2


class RefreshChanges:
    def __init__(self, folder: Path) -> None:
        """Read the list of a refresh that has finished. Raise StorageError."""
        self._folder = folder
        refreshed = (line for line in read_changes(folder) if line["pass"] > 1)
        self._lines = sorted(refreshed, key=lambda line: list(Change).index(Change(line["change"])))
        manifest = JobManifest(folder)
        self._failed = {entry.url: manifest.line(entry) for entry in manifest.failed}

    def _summary(self) -> dict[str, Any]:
        """Count the changes of each kind, and the pages that are held back for each cause."""
        held_back = _held_back(self._failed.values())
        return {
            "counts": dict(Counter(line["change"] for line in self._lines)),
            "held_back": dict(held_back),
            "warnings": _about_outage(held_back),
        }

    def page(self, offset: int, count: int, size: int) -> dict[str, Any]:
        """List some changes, whose diffs share `size` characters. Raise StorageError."""
        end, total = offset + count, len(self._lines)
        lines, data = self._lines[offset:end], self._summary()
        diffs = [self._diff(line, size + 1) for line in lines]
        shares = fair_shares(list(map(len, diffs)), size)
        changes = []
        for place, (line, diff, share) in enumerate(zip(lines, diffs, shares, strict=True), offset):
            change = {"offset": place, **self._described(line)}
            if diff:
                change |= {"diff": diff[:share], "diff_is_cut": share < len(diff)}
            changes.append(change)
        if any(change.get("diff_is_cut") for change in changes):
            data["warnings"].append(
                "Some diffs are cut. For more of one, give its `offset`, a `limit` of 1 and a "
                "higher `max_chars`, or `read` the page."
            )
        after = end if end < total else None
        return data | {"changes": changes, "total": total, "next_offset": after}

    def _described(self, line: ChangeLine) -> dict[str, Any]:
        change: dict[str, Any] = {
            "url": line["url"],
            "change": line["change"],
            "changed_at": line["changed_at"],
        }
        if line.get("fields"):
            change["fields"] = ShownChange(line, self._folder).fields()
        failed = self._failed.get(line["url"])
        if failed and failed.held_back:
            change["held_back"] = failed.held_back
        elif failed and line["change"] == Change.UNREACHABLE:
            verdict = failed.final_access_outcome
            change |= failure(verdict["outcome"], verdict["reason"])
        return change

    def _diff(self, line: ChangeLine, size: int) -> str:
        """Return the start of a page's diff, less the lines that name the page."""
        if not line["diff_path"]:
            return ""
        try:
            with (self._folder / line["diff_path"]).open(
                encoding="utf-8", errors="replace"
            ) as file:
                for _ in range(_DIFF_HEADER_LINES):
                    file.readline()
                return file.read(size)
        except OSError as error:
            raise StorageError(f"a diff cannot be read: {error.strerror}") from error


def _held_back(lines: Iterable[ManifestLine]) -> Counter[str]:
    return Counter(line.held_back for line in lines if line.held_back)


def _about_outage(held_back: Mapping[str, int]) -> list[str]:
    return [
        f"{plural(count, 'page')} held back as a likely outage: {WHAT_HAPPENED[Loss(loss)]}. The "
        "last good copies can still be searched. Refresh later, or start a new `crawl` if the loss "
        "is real."
        for loss, count in held_back.items()
        if loss != Loss.UNDECIDED
    ]
