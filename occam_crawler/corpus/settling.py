"""Releasing or holding back each suspect result at the end of a pass."""

from collections.abc import AsyncIterator
from dataclasses import replace

from occam_crawler.corpus.brake import held_back
from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.sql.reading import BATCH
from occam_crawler.store.suspects import Decided


async def settle_suspects(corpus: Corpus) -> None:
    """Release or hold back every suspect result, once the pass has no URLs left."""
    if (await corpus.counts.urls()).to_do:
        return
    await corpus.suspects.decide(held_back)
    async for page in corpus.suspects.to_hold():
        decided = {each.key: each for each in page}
        entries = await corpus.entries.each(list(decided))
        await corpus.history.amend([_held(corpus, r, decided[r.key]) for r in entries])
    await corpus.suspects.release()
    await put_released_in_place(corpus)


async def put_released_in_place(corpus: Corpus) -> None:
    """Give released pages their files. A run can stop between a release and this."""
    async for keys in corpus.suspects.keys_in("released"):
        for stored in await corpus.entries.each(keys):
            if stored.entry.standing and stored.entry.saved.worker == corpus.worker:
                corpus.files.restore(stored.entry.saved)
        await corpus.suspects.mark_placed(keys)


async def settled_lines(corpus: Corpus) -> AsyncIterator[ManifestLine]:
    """Yield, once, the manifest lines of this worker's results that waited or were amended."""
    async for keys in corpus.suspects.keys_in("held", "placed"):
        for stored in await corpus.entries.each(keys):
            yield stored.entry.line
        await corpus.suspects.mark_delivered(keys)
    async for line in _amended_lines(corpus):
        yield line


async def _amended_lines(corpus: Corpus) -> AsyncIterator[ManifestLine]:
    sent = []
    async for stored in corpus.entries.unsent():
        if stored.entry.saved.worker == corpus.worker:
            yield stored.entry.line
            sent.append(Amendment(stored, stored.entry.with_capture(is_unsent=False)))
        if len(sent) >= BATCH:
            await corpus.history.amend(sent)
            sent = []
    await corpus.history.amend(sent)


def _held(corpus: Corpus, stored: StoredEntry, decided: Decided) -> Amendment:
    """Say why in the entry, and keep the page that was not believed as evidence."""
    line = replace(stored.entry.line, held_back=decided.loss)
    shown = decided.proposal.entry.line if decided.proposal else None
    if shown and shown.html_path and (html := corpus.files.source_of(shown)):
        *earlier, last = line.attempts
        path = corpus.folder.save_evidence(line.url, last["attempt_index"], True, html)
        line.attempts = [*earlier, {**last, "evidence_path": path}]
    return Amendment(stored, replace(stored.entry, line=line))
