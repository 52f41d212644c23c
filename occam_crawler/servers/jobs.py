"""The crawls that agents have started, each in a process and a folder of its own."""

import json
import secrets
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from occam_crawler.access.reasons import next_step, row_of
from occam_crawler.config.run import DomainRules
from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.reading.process import ScrapyProcess
from occam_crawler.servers.mcp.search import SearchIndex
from occam_crawler.store.crawls import manifest_lines
from occam_crawler.store.lines import ManifestLine
from occam_crawler.urls.parsing import host_of

MAX_KEPT = 20
MAX_SECONDS = 1800
_FAILURES_SHOWN = 20


class AgentCrawl:
    def __init__(
        self, folder: Path, settings: Mapping[str, Any], arguments: dict[str, Any]
    ) -> None:
        self.folder = folder
        self.index = SearchIndex(folder)
        self.is_running = True
        self._error: str | None = None
        own = {
            "OCCAM_TRUST_SEEDS": False,
            "OCCAM_FRONTIER_URL": "",
            "CLOSESPIDER_TIMEOUT": MAX_SECONDS,
        }
        self.process = ScrapyProcess(
            {**settings, **own}, arguments | {"out": str(folder)}, self._on_error, self._on_end
        )

    def lines(self) -> list[ManifestLine]:
        with suppress(BadInput):  # It has no manifest yet.
            return list(manifest_lines(self.folder))
        return []

    def status(self) -> dict[str, Any]:
        state = "running" if self.is_running else "failed" if self._error else "finished"
        lines = self.lines()
        failed = [line for line in lines if not line.is_captured]
        failures = sorted(
            map(_failure, failed), key=lambda f: not row_of(f["outcome"], f["reason"]).counts
        )
        return {
            "id": self.folder.name,
            "state": state,
            "error": self._error,
            "captured": len(lines) - len(failed),
            "not_captured": dict(Counter(f"{f['outcome']}/{f['reason']}" for f in failures)),
            "failures": failures[:_FAILURES_SHOWN],
            "urls_left_out": self._left_out(),
        }

    def _left_out(self) -> int:
        """Count the URLs that the page and time limits excluded."""
        with suppress(OSError, ValueError):
            summaries = (json.loads(path.read_bytes()) for path in self.folder.glob("sites/*.json"))
            return sum(each["urls_not_admitted"] + each["urls_unfinished"] for each in summaries)
        return 0

    def _on_error(self, number: int, error: Exception) -> None:
        self._error = str(error)

    def _on_end(self, process: ScrapyProcess, cause: str) -> None:
        self._error = self._error or ("the crawler's process died" if cause else None)
        self.is_running = False


class AgentCrawls:
    def __init__(
        self, parent: Path, settings: Mapping[str, Any], session: str | None, at_once: int
    ) -> None:
        self._parent = parent
        self._settings = settings
        self._session = session
        self._at_once = at_once
        self._crawls: dict[str, AgentCrawl] = {}

    def start(self, seeds: Sequence[str], allow_paths: Sequence[str], max_pages: int) -> str:
        """Start a crawl, and return its id. Raise BadInput."""
        # With a scheme, none can be taken for a file's name.
        urls = list(dict.fromkeys(parse_seed(seed, "seeds").url for seed in seeds))
        DomainRules.parse({"allow_paths": allow_paths}, "crawl")
        if len(urls) > max_pages:
            raise BadInput(f"there are more seeds than max_pages ({max_pages})")
        if len(running := [i for i, c in self._crawls.items() if c.is_running]) >= self._at_once:
            raise BadInput(f"no more crawls may run at once; wait for {', '.join(running)} to end")
        ended = [name for name, crawl in self._crawls.items() if not crawl.is_running]
        for name in ended[: max(0, len(self._crawls) + 1 - MAX_KEPT)]:
            shutil.rmtree(self._crawls.pop(name).folder, ignore_errors=True)
        # The spider's limit is for each site, and lets every seed in.
        sites = len({host_of(url).removeprefix("www.") for url in urls})
        each = max_pages if sites == 1 else (max_pages - len(urls)) // sites + 1
        arguments = {"seeds": urls, "allow_paths": list(allow_paths), "max_pages": each}
        name, own = secrets.token_hex(6), {"documents": "all", "session": self._session}
        self._crawls[name] = AgentCrawl(self._parent / name, self._settings, arguments | own)
        return name

    def get(self, name: str) -> AgentCrawl:
        if name not in self._crawls:
            raise BadInput(f"no crawl has the id {name[:40]!r}; `crawl` returns one")
        return self._crawls[name]

    def close(self) -> None:
        for crawl in self._crawls.values():
            crawl.process.send(None)
        for crawl in self._crawls.values():
            crawl.process.stop()


def _failure(line: ManifestLine) -> dict[str, Any]:
    verdict, url = line.final_access_outcome, line.url[:500]
    outcome, reason = verdict["outcome"], verdict["reason"]
    return {
        "url": url,
        "outcome": outcome,
        "reason": reason,
        "remedy": next_step(url, outcome, reason, verdict["detected_markers"]),
    }
