"""pages.warc.gz, which is made from the pieces that the database holds."""

import gzip
import shutil
import zlib

from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.history import Amendment
from occam_crawler.store.names import files_key

WARC = "pages.warc.gz"
_OLD_PIECES = ".warc"


async def write_warc(corpus: Corpus) -> None:
    from occam_crawler.store.warc import warcinfo  # warcio is slow to import.

    with corpus.folder.replacing(WARC) as file:
        file.write(warcinfo(WARC))
        async for piece in corpus.warc.all():
            file.write(piece)


async def import_warc_pieces(corpus: Corpus) -> None:
    """Move into the database the pieces that a crawl.db of version 3 or less kept as files."""
    folder = corpus.folder.path / _OLD_PIECES
    if not folder.is_dir():
        return
    from occam_crawler.store.warc import upgraded

    async for stored in corpus.entries.all():
        entry, key = stored.entry, files_key(stored.entry.saved)
        if not key or (await corpus.file_owners.of(key))[0].key != stored.key:
            continue
        try:
            piece = (folder / key.removeprefix("pages/")).with_suffix(".gz").read_bytes()
            is_whole = bool(gzip.decompress(piece))
        except (OSError, EOFError, zlib.error):
            is_whole = False
        if is_whole:
            await corpus.warc.add(stored, upgraded(piece))
        elif entry.capture and entry.saved.worker == corpus.worker:
            await corpus.history.amend([Amendment(stored, entry.with_capture(has_warc=False))])
    shutil.rmtree(folder, ignore_errors=True)
