"""`scrapy export`: write a crawl as rows for an index."""

import argparse
import asyncio
import sys
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from socket import gethostname
from typing import TYPE_CHECKING, Any

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.files import local_path
from occam_crawler.corpus.stored import Corpus, open_corpus
from occam_crawler.corpus.upkeep import make_ready
from occam_crawler.errors import BadInput
from occam_crawler.markdown.page_types import PageType
from occam_crawler.messages import plural
from occam_crawler.page.usage import PURPOSES
from occam_crawler.store import export_cursors
from occam_crawler.store.export_files import ExportFile
from occam_crawler.store.exports import Ledger
from occam_crawler.store.folder import is_own_file
from occam_crawler.store.history import PASSES_KEPT

if TYPE_CHECKING:
    from occam_crawler.corpus.rows import Row, RowOptions

_COUNTS = ("pages", "duplicates", "declined", "traps", "skipped", "untyped", "trimmed", "lost")
_NOTES = {
    "deletions": ("deletion", "The rows include {}."),
    "duplicates": ("duplicate", "Left out {}."),
    "declined": ("page", "Left out {} that the site does not allow for that purpose."),
    "traps": ("page", "Left out {} as copies of others, such as old revisions or sorted lists."),
    "skipped": ("page", "Left out {} by type."),
    "trimmed": (
        "page",
        "Trimmed {}, such as {trimmed_example}: passages that repeat other pages are exported "
        "from those pages.",
    ),
    "untyped": ("page", "Kept {} of unknown type. Run `scrapy rebuild` to give every page a type."),
}
"""For each count that the summary mentions: what it counts, and the sentence."""


class Command(OccamCommand):
    """Write a crawl's distinct pages, or their chunks, to a file that an index can load.

    Examples:
      scrapy export crawls/docs --to docs.jsonl
      scrapy export crawls/docs --to chunks.parquet --chunk-chars 2000 --no-links
      scrapy export crawls/docs --to tonight.jsonl --chunk-chars 2000 --changed
    """

    usage = (
        "DIR --to FILE [--chunk-chars N] [--no-links] [--changed | --since PASS] [--purpose P] "
        "[--skip-types TYPES]"
    )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--to", metavar="FILE", help="a .jsonl or .parquet file")
        parser.add_argument(
            "--chunk-chars", metavar="N", help="write chunks of at most N characters"
        )
        parser.add_argument("--no-links", action="store_true", help="leave out links' targets")
        parser.add_argument(
            "--changed",
            action="store_true",
            help="only the changes since the last export that you loaded and removed from FILE",
        )
        parser.add_argument("--since", metavar="PASS", help="only the changes made after this pass")
        parser.add_argument(
            "--purpose", help=f"leave out the pages that decline one of {', '.join(PURPOSES)}"
        )
        parser.add_argument(
            "--skip-types",
            metavar="TYPES",
            default="",
            help="page types to leave out, such as listing,forum",
        )

    def execute(self, args: list[str]) -> None:
        # Every command is imported at each start, and only this one needs the Markdown parser.
        from occam_crawler.corpus.rows import RowOptions
        from occam_crawler.corpus.writers import writer_for

        opts = self.opts
        if len(args) != 1 or not opts.to:
            raise BadInput("expected `export DIR --to FILE.jsonl`; see --help")
        if opts.purpose not in (None, *PURPOSES):
            raise BadInput(f"--purpose takes one of {', '.join(PURPOSES)}, not {opts.purpose!r}")
        folder, path = local_path(args[0]), local_path(opts.to)
        writer_for(path)
        if is_own_file(folder, path):
            raise BadInput(f"{path} is one of the crawl's own files; choose another name")
        size, since = (
            _number("--chunk-chars", opts.chunk_chars, 1),
            _number("--since", opts.since, 0),
        )
        options = RowOptions(size, not opts.no_links, opts.purpose, _page_types(opts.skip_types))
        with open_corpus(folder, self.options) as corpus:
            file = ExportFile(path, gethostname() if corpus.worker else None)
            with file.locked():
                result = asyncio.run(self._export(corpus, file, options, since))
        self.tell(result, _summary(result))
        if result["lost"]:
            self.exitcode = 1
            print(
                f"The export is incomplete: the text of {plural(result['lost'], 'page')} is "
                "missing or damaged. Run `scrapy refresh`, and export again.",
                file=sys.stderr,
            )

    async def _export(
        self, corpus: Corpus, file: ExportFile, options: "RowOptions", since: int | None
    ) -> dict[str, Any]:
        from occam_crawler.corpus.export import Export
        from occam_crawler.corpus.rows import Rows

        latest = await corpus.history.latest()
        if since and not latest.number - PASSES_KEPT <= since <= latest.number:
            raise BadInput(
                f"--since {since}: the latest pass is {latest.number}, and changes are kept for "
                f"{PASSES_KEPT}; export all the pages instead"
            )
        await make_ready(corpus)
        if (await corpus.counts.urls()).to_do:
            print("The latest pass has not ended, so more may follow.", file=sys.stderr)
        rows, database, only_changes = Rows(options), corpus.database, self.opts.changed
        export, includes_earlier = Export(corpus, rows), False
        if since is None:
            cursor = await export_cursors.begin(database, file, options.key)
            source = export.tracked(Ledger(database, cursor), only_changes=only_changes)
            written = await _write(source, file.path, options, has_ops=only_changes)
            await export_cursors.finish(
                database, cursor, is_complete=not export.omits_deletions, has_deletions=only_changes
            )
            includes_earlier = only_changes and cursor.has_unloaded_file
        else:
            await export_cursors.begin_untracked(database, file)
            written = await _write(export.since(since), file.path, options, has_ops=True)
        return {
            "file": str(file.path),
            "pass": latest.number,
            "rows": written.total(),
            "deletions": written["delete"],
            "includes_earlier_file": includes_earlier,
            "follows_upgrade": export.follows_upgrade,
            "trimmed_example": export.trimmed_example,
            **{name: rows.counts[name] for name in _COUNTS},
        }


async def _write(
    rows: AsyncIterator["Row"], path: Path, options: "RowOptions", *, has_ops: bool
) -> Counter[str]:
    """Write the file, and return how many rows it has of each `op`."""
    from occam_crawler.corpus.writers import write_rows

    written = Counter[str]()

    async def counted() -> AsyncIterator["Row"]:
        async for row in rows:
            written[row.get("op", "upsert")] += 1
            yield row

    columns = ["op"] if has_ops else []
    columns += ["id", "url", "title", "markdown", "metadata", "content_type"]
    columns += (
        ["page_id", "chunk_index", "headings", "anchor", "page"] if options.chunk_chars else []
    )
    await write_rows(counted(), path, columns)
    return written


def _page_types(text: str) -> tuple[str, ...]:
    names = sorted(set(text.lower().replace(",", " ").split()))
    if unknown := [name for name in names if name not in tuple(PageType)]:
        raise BadInput(f"--skip-types takes some of {', '.join(PageType)}, not {unknown[0]!r}")
    return tuple(names)


def _number(option: str, text: str | None, least: int) -> int | None:
    if text is not None and not (text.isdecimal() and len(text) < 19 and int(text) >= least):
        raise BadInput(f"{option} takes a whole number of at least {least}, not {text!r}")
    return None if text is None else int(text)


def _summary(result: dict[str, Any]) -> str:
    rows, pages = plural(result["rows"], "row"), plural(result["pages"], "page")
    sentences = [f"Wrote {rows} for {pages}, as of pass {result['pass']}, to {result['file']}."]
    if result["includes_earlier_file"]:
        sentences.append(
            "The last export's file was still there, so its rows are included again. "
            "Delete or move each file once it is loaded."
        )
    if result["follows_upgrade"]:
        sentences.append("Another release may have exported that pass, so every row is included.")
    for name, (noun, note) in _NOTES.items():
        if result[name]:
            sentences.append(note.format(plural(result[name], noun), **result))
    return " ".join(sentences)
