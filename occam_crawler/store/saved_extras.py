"""What `save_main_html` and `save_records` keep of each page, in main/.

A file is named for the Markdown that says the same, so the two cannot get out of step.
"""

import json
from collections.abc import AsyncIterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.analysis.extras import with_currencies
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.masking import mask_data, mask_urls
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.records.schema import Record, Schema
from occam_crawler.records.stamps import with_fetch_time
from occam_crawler.store.folder import CrawlFolder
from occam_crawler.store.formats import SAVED_EXTRAS
from occam_crawler.store.keys import digest, schema_key
from occam_crawler.store.lines import ManifestLine, to_json

_FOLDER = "main"


@dataclass(frozen=True)
class SavedExtras:
    url: str
    html: str
    """The content of the Markdown, as HTML."""
    links: list[str]
    records: Mapping[str, list[Record]]
    """By the key of their schema."""
    records_failure: str | None

    def records_for(self, schemas: Sequence[Schema]) -> dict[Schema, list[Record]] | None:
        """Return each schema's records, or None if those of any were not saved."""
        if any(schema_key(schema) not in self.records for schema in schemas):
            return None
        return {schema: self.records[schema_key(schema)] for schema in schemas}


def save_extras(
    folder: CrawlFolder, line: ManifestLine, analysis: PageAnalysis, plan: AccessPlan
) -> None:
    """Save what an analysis has, if the line's Markdown is that analysis's."""
    extras, schemas = with_currencies(analysis.extras, plan.currency), plan.save_records
    if extras.main_html is not None and line.text_hash == analysis.text_hash:
        saved = SavedExtras(
            mask_urls(line.url),
            extras.main_html,
            list(map(mask_urls, analysis.links)),
            {schema_key(each): _handed_out(extras.records.get(each, []), line) for each in schemas},
            extras.records_failure if schemas else None,
        )
        text = to_json(SAVED_EXTRAS.stamp(vars(saved)))
        folder.write(_path_of(line), text.encode(errors="replace"))


def _handed_out(records: list[Record], line: ManifestLine) -> list[Record]:
    return [mask_data(with_fetch_time(record, line.fetched_at)) for record in records]


def read_extras(folder: Path, line: ManifestLine) -> SavedExtras | None:
    path = folder / _path_of(line)
    try:
        stored = json.loads(path.read_bytes())
    except (FileNotFoundError, json.JSONDecodeError):  # The saved page can give it again.
        return None
    return SavedExtras(**SAVED_EXTRAS.read(stored, path))


async def remove_old_extras(folder: CrawlFolder, lines: AsyncIterable[ManifestLine]) -> None:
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
