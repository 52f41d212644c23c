"""A crawl's entries together with its files."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from socket import gethostname

from occam_crawler.config.options import Options
from occam_crawler.errors import BadInput
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.counts import Counts
from occam_crawler.store.crawls import open_crawl_database
from occam_crawler.store.entries import Entries, FileOwners
from occam_crawler.store.extracted import Extractions
from occam_crawler.store.folder import DATABASE, CrawlFolder, read_about
from occam_crawler.store.history import History
from occam_crawler.store.lines import About
from occam_crawler.store.notes import Notes
from occam_crawler.store.outlines import Outlines
from occam_crawler.store.page_files import PageFiles
from occam_crawler.store.saved_extras import remove_old_extras
from occam_crawler.store.seeds import Seeds
from occam_crawler.store.sql.database import Database
from occam_crawler.store.sql.reading import BATCH
from occam_crawler.store.suspects import Suspects
from occam_crawler.store.texts import Texts
from occam_crawler.store.warc_table import WarcTable


class Corpus:
    def __init__(self, folder: CrawlFolder, database: Database, *, is_shared: bool) -> None:
        self.folder = folder
        self.files = PageFiles(folder)
        self.entries = Entries(database)
        self.file_owners = FileOwners(database)
        self.texts = Texts(database)
        self.outlines = Outlines(database)
        self.seeds = Seeds(database)
        self.notes = Notes(database)
        self.counts = Counts(database)
        self.warc = WarcTable(database)
        self.extractions = Extractions(database)
        self.history = History(database)
        self.worker = f"{gethostname()}:{folder.path}" if is_shared else None
        """This folder's name in a fleet."""
        self.database = database
        self.suspects = Suspects(database, self.worker)

    async def markdown(self, stored: StoredEntry) -> str | None:
        """Return the text of a URL's last capture, unless it is lost."""
        line = stored.entry.saved
        text = self.files.markdown_of(line)
        if text is None and self.worker:
            text = await self.entries.markdown(stored.key)
        return text

    async def rewrite_manifest(self) -> None:
        """Make the manifest and the saved files agree with the entries."""
        await self.folder.rewrite_manifest(stored.json async for stored in self.entries.all())
        await remove_old_extras(
            self.folder, (each.entry.saved async for each in self.entries.all())
        )
        # A process may have saved a page, and died before it could store its entry.
        saved = self.files.keys()
        while keys := list(islice(saved, BATCH)):
            for key in await self.file_owners.orphans(keys):
                self.files.remove(key)


def require_about(path: Path) -> About:
    about = read_about(path)
    if about is None:
        raise BadInput(f"{path} is not a crawl's output folder")
    return about


@contextmanager
def open_corpus(path: Path, options: Options) -> Iterator[Corpus]:
    """Lock and open a crawl's folder without crawling. Raise BadInput."""
    crawl_id = require_about(path)["arguments"].get("crawl_id")
    if crawl_id and not options.frontier_url:
        raise BadInput(f"{path} is part of a shared crawl, so OCCAM_FRONTIER_URL is needed")
    if not crawl_id and not (path / DATABASE).is_file():
        raise BadInput(f"{path} has no {DATABASE}")
    with (
        closing(CrawlFolder(path)) as folder,
        closing(open_crawl_database(folder.path, options, crawl_id)) as database,
    ):
        yield Corpus(folder, database, is_shared=bool(crawl_id))
