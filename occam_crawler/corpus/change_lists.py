"""A pass's list of changes, with its diffs. Both are made from the entries, as often as need be."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from shutil import copyfileobj

from occam_crawler.corpus.stored import Corpus
from occam_crawler.masking import mask_saved_text, mask_urls
from occam_crawler.store.atomic import Sync
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.folder import CHANGES, PASSES
from occam_crawler.store.lines import Change, ChangeLine, to_json
from occam_crawler.store.names import page_stem


def list_name(number: int) -> str:
    return f"{PASSES}/{number:04}.jsonl"


async def write_changes(corpus: Corpus, number: int) -> None:
    """Write the change lists up to the latest pass, which is `number`."""
    folder, name = corpus.folder, list_name(number)
    has_records = await corpus.extractions.are_any()
    with folder.replacing(name, sync=Sync.FILE_AND_FOLDER) as file:
        async for stored in corpus.entries.changes(number):
            if stored.entry.line.change:
                line = await _entry(corpus, stored, number)
                if has_records and number > 1:
                    await _add_fields(corpus, stored.key, line)
                file.write(f"{mask_urls(to_json(line))}\n".encode())
    with folder.replacing(CHANGES) as file, (folder.path / name).open("rb") as written:
        copyfileobj(written, file)


def read_changes(folder: Path) -> Iterator[ChangeLine]:
    with suppress(OSError, ValueError), (folder / CHANGES).open("rb") as file:
        yield from map(json.loads, file)


async def _add_fields(corpus: Corpus, key: str, line: ChangeLine) -> None:
    """Add the values that changed on a page, which is `new` if it was gone in between."""
    if line["change"] not in (Change.CHANGED, Change.NEW):
        return
    for extraction in (await corpus.extractions.of([key])).values():
        fields = extraction.changes(line["pass"])
        if fields or line["change"] == Change.CHANGED:
            line["fields"] = fields


async def _entry(corpus: Corpus, stored: StoredEntry, number: int) -> ChangeLine:
    line, path = stored.entry.line, None
    if line.change == Change.CHANGED and (diff := await corpus.history.diff(stored.key)):
        path = f"{PASSES}/{number:04}/{page_stem(line.url)}.diff"
        diff = mask_saved_text(diff.replace(line.url, mask_urls(line.url), 2), line.title, line.url)
        corpus.folder.write(path, diff.encode(errors="replace"))
    return {
        "url": line.url,
        "change": str(line.change),
        "markdown_path": line.markdown_path,
        "diff_path": path,
        "changed_at": line.changed_at,
        "pass": number,
    }
