"""The main content of saved pages as HTML, with their links and `save_records`.

A file is named for the Markdown that says the same, so the two cannot get out of step.
"""

import json
from collections.abc import AsyncIterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.masking import mask_data, mask_urls
from occam_crawler.records.schema import Record, Schema
from occam_crawler.store.folder import CrawlFolder
from occam_crawler.store.formats import MAIN_HTML
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine, to_json

_FOLDER = "main"


@dataclass(frozen=True)
class MainHtml:
    url: str
    html: str
    links: list[str]
    records: Sequence[list[Record]] = ()
    """Those of each schema in turn."""
    records_failure: str | None = None


def save_main_html(
    folder: CrawlFolder, line: ManifestLine, analysis: PageAnalysis, schemas: Sequence[Schema]
) -> None:
    """Save what an analysis has, if the line's Markdown is that analysis's."""
    extras = analysis.extras
    if extras.main_html is not None and line.text_hash == analysis.text_hash:
        main = MainHtml(
            mask_urls(line.url),
            extras.main_html,
            list(map(mask_urls, analysis.links)),
            [mask_data(extras.records.get(schema, [])) for schema in schemas],
            extras.records_failure if schemas else None,
        )
        text = to_json(MAIN_HTML.stamp(vars(main)))
        folder.write(_path_of(line), text.encode(errors="replace"))


def read_main_html(folder: Path, line: ManifestLine) -> MainHtml | None:
    path = folder / _path_of(line)
    try:
        stored = json.loads(path.read_bytes())
    except (FileNotFoundError, json.JSONDecodeError):  # The saved page can give it again.
        return None
    return MainHtml(**MAIN_HTML.read(stored, path))


async def remove_old_main_html(folder: CrawlFolder, lines: AsyncIterable[ManifestLine]) -> None:
    """Delete the files that are of none of a crawl's saved Markdown."""
    old = set((folder.path / _FOLDER).glob("*.json"))
    if not old:
        return
    async for line in lines:
        old.discard(folder.path / _path_of(line))
    with folder.storing():
        for path in old:
            path.unlink(missing_ok=True)


def _path_of(line: ManifestLine) -> str:
    return f"{_FOLDER}/{digest(f'{line.html_path} {line.text_hash}')}.json"
