"""The main content of saved pages as HTML, with their links, for `save_main_html`.

A file is named for the Markdown that says the same, so the two cannot get out of step.
"""

import json
from collections.abc import AsyncIterable
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.masking import mask_urls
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


def save_main_html(folder: CrawlFolder, line: ManifestLine, analysis: PageAnalysis) -> None:
    """Save what an analysis has, if the line's Markdown is that analysis's."""
    html = analysis.extras.main_html
    if html is not None and line.text_hash == analysis.text_hash:
        main = MainHtml(mask_urls(line.url), html, list(map(mask_urls, analysis.links)))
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
