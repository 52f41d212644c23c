"""Starting a run: checking the folder and, for a refresh, beginning a pass."""

import logging
from collections.abc import AsyncIterator
from dataclasses import replace

from occam_crawler.corpus.brake import is_accepted
from occam_crawler.corpus.change_lists import list_name, write_changes
from occam_crawler.corpus.upkeep import check_files, conclude
from occam_crawler.crawl.state import Crawl
from occam_crawler.errors import BadInput
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.parsing import host_of, resolve
from occam_crawler.urls.scope import USERS_RULES

logger = logging.getLogger(__name__)

_FEW_SUSPECTS = 100


async def begin_run(crawl: Crawl) -> None:
    """Check the files, and begin a pass or continue an unfinished one."""
    corpus = crawl.corpus
    accepted = await _accepted_losses(crawl)
    if lost := await check_files(corpus):
        logger.warning("%d saved page(s) are missing or damaged, and are fetched again", len(lost))
    last = await corpus.history.latest()
    if crawl.current_pass.refresh_age is not None and (last.is_finished or last.number == 1):
        if not last.is_finished:
            await conclude(corpus)
        # The first pass's list is long, and has no diffs that a power cut could have taken.
        listed = corpus.files.stat(list_name(last.number))
        if not (last == (1, True) and listed and listed.st_size):
            await write_changes(corpus, last.number)
        corpus.files.forget_replaced()
        await _drop_lapsed_aliases(crawl)
        await corpus.history.begin_after(last, crawl.current_pass.refresh_age)
        if crawl.current_pass.refresh_age:
            await crawl.frontier.reopen([url async for url in _newly_filtered(crawl)])
    elif (await corpus.counts.urls()).to_do:
        await crawl.frontier.reopen(await _suspects_to_ask_again(crawl))
    await crawl.frontier.commit([UnitOfWork(notes=accepted)])
    for note in accepted:
        held = await corpus.suspects.held_urls(note.site)
        await crawl.frontier.reopen(url for url in held if is_accepted(url, note.site, [note.name]))
    crawl.current_pass.is_later = crawl.current_pass.refresh_age is not None or last.number > 1
    await crawl.frontier.reopen([*lost, *crawl.current_pass.retry_urls])
    if crawl.current_pass.retry_urls:
        await crawl.frontier.forget(NoteKind.of_refusals())
    await corpus.rewrite_manifest()


async def _accepted_losses(crawl: Crawl) -> list[Note]:
    """Return a note for each host that `accept_loss` names. Raise BadInput if one is unknown."""
    hosts: dict[str, str] = {}
    for text in crawl.current_pass.accept_loss:
        if text.strip().lower() == "all":
            hosts |= {site: site async for site, _ in crawl.corpus.seeds.all()}
            continue
        url = resolve(text.strip() if "://" in text else f"http://{text.strip()}")
        aliases = (n for n in await crawl.corpus.notes.of_scope() if n.kind is NoteKind.ALIAS)
        site = url and (
            crawl.scope.site_of(url)
            or next((n.site for n in aliases if n.name == host_of(url)), None)
        )
        if not (url and site):
            raise BadInput(f"--accept-loss: {text!r} is not a host of this crawl")
        hosts[host_of(url).removeprefix("www.")] = site
    return [Note(site, NoteKind.ACCEPTED_LOSS, host, True) for host, site in hosts.items()]


async def _suspects_to_ask_again(crawl: Crawl) -> list[str]:
    """Return suspect URLs to fetch again: an outage may have ended while the pass was stopped."""
    suspects = await crawl.corpus.suspects.still_open()
    return [
        suspect.url for suspect in suspects if suspect.old_text or len(suspects) <= _FEW_SUSPECTS
    ]


async def _drop_lapsed_aliases(crawl: Crawl) -> None:
    """Take out of the scope each host that a seed once redirected to, and no longer does."""
    for note in await crawl.corpus.notes.of_scope():
        if note.kind is NoteKind.ALIAS:
            entries = [stored.entry for stored in await crawl.corpus.entries.of_seeds(note.site)]
            if all(
                r.capture and host_of(r.saved.final_url or r.saved.url) != note.name
                for r in entries
            ):
                await crawl.frontier.commit([UnitOfWork(notes=[replace(note, value=None)])])


async def _newly_filtered(crawl: Crawl) -> AsyncIterator[str]:
    """Yield the captured URLs that the path rules now keep out. They go without a request."""
    async for stored in crawl.corpus.entries.all():
        url = stored.entry.line.url
        is_filtered = crawl.scope.filter(url) in USERS_RULES
        if is_filtered and stored.entry.standing and stored.entry.line.depth:
            yield url
