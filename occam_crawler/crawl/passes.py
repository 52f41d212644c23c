"""Starting a run: checking the folder and, for a refresh, beginning a pass."""

import logging
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace

from occam_crawler.corpus.brake import is_accepted
from occam_crawler.corpus.change_lists import list_name, write_changes
from occam_crawler.corpus.records import note_confirmations
from occam_crawler.corpus.stored import Corpus
from occam_crawler.corpus.upkeep import check_files, conclude
from occam_crawler.crawl.state import Crawl
from occam_crawler.errors import BadInput
from occam_crawler.messages import plural
from occam_crawler.store.entries import Entries
from occam_crawler.store.history import Pass
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.store.suspects import Suspects
from occam_crawler.urls.parsing import host_of, resolve
from occam_crawler.urls.scope import USERS_RULES, Scope

logger = logging.getLogger(__name__)

_FEW_SUSPECTS = 100


async def begin_run(crawl: Crawl) -> None:
    """Check the files, and begin a pass or continue an unfinished one."""
    corpus, frontier, this_pass = crawl.corpus, crawl.frontier, crawl.current_pass
    accepted = await _accepted_losses(this_pass.accept_loss, corpus, crawl.scope)
    lost = await check_files(corpus)
    if lost:
        logger.warning(
            "Fetching %s again: the saved files are missing or damaged", plural(len(lost), "page")
        )

    last = await corpus.history.latest()
    this_pass.is_later = this_pass.refresh_age is not None or last.number > 1
    # A refresh continues an unfinished refresh, but does not wait for the first crawl to finish.
    if this_pass.refresh_age is not None and (last.is_finished or last.number == 1):
        await _close_pass(corpus, last)
        await _begin_pass(crawl, last, this_pass.refresh_age)
    elif (await corpus.counts.urls()).to_do:
        await frontier.reopen(await _suspects_to_ask_again(corpus.suspects))

    await corpus.notes.store(accepted)
    for note in accepted:
        held = await corpus.suspects.held_urls(note.site)
        await frontier.reopen(url for url in held if is_accepted(url, note.site, [note.name]))
    await frontier.reopen([*lost, *this_pass.retry_urls])
    if this_pass.retry_urls:
        await frontier.forget(NoteKind.of_refusals())
    await corpus.rewrite_manifest()


async def _close_pass(corpus: Corpus, last: Pass) -> None:
    """Write the last pass's change list, and then let go of the files that it replaced."""
    if not last.is_finished:
        await conclude(corpus)
    # The first pass's list is long, and has no diffs that a power cut could have taken.
    listed = corpus.files.stat(list_name(last.number))
    can_stay = last.number == 1 and last.is_finished and listed and listed.st_size
    if not can_stay:
        await write_changes(corpus, last.number)
    corpus.files.forget_replaced()


async def _begin_pass(crawl: Crawl, last: Pass, refresh_age: float) -> None:
    await _drop_lapsed_aliases(crawl.corpus)
    if crawl.services.plans.extract_records:
        await note_confirmations(crawl.corpus)
    await crawl.corpus.history.begin_after(last, refresh_age)
    if refresh_age:  # Without an age, every URL has just been queued.
        await crawl.frontier.reopen(
            [url async for url in _newly_filtered(crawl.corpus.entries, crawl.scope)]
        )


async def _accepted_losses(given: Iterable[str], corpus: Corpus, scope: Scope) -> list[Note]:
    """Return a note for each host given to `--accept-loss`. Raise BadInput if one is unknown."""
    sites_by_host: dict[str, str] = {}
    for text in given:
        name = text.strip()
        if name.lower() == "all":
            sites_by_host |= {site: site async for site, _ in corpus.seeds.all()}
            continue
        url = resolve(name if "://" in name else f"http://{name}")
        site = await _site_of(url, corpus, scope) if url else None
        if not (url and site):
            raise BadInput(f"--accept-loss: {text!r} is not a host of this crawl")
        sites_by_host[host_of(url).removeprefix("www.")] = site
    return [Note(site, NoteKind.ACCEPTED_LOSS, host, True) for host, site in sites_by_host.items()]


async def _site_of(url: str, corpus: Corpus, scope: Scope) -> str | None:
    """Find a URL's site, also by the stored aliases, which the scope has yet to be told."""
    by_alias = [note.site for note in await _aliases(corpus) if note.name == host_of(url)]
    return scope.site_of(url) or next(iter(by_alias), None)


async def _aliases(corpus: Corpus) -> list[Note]:
    return [note for note in await corpus.notes.of_scope() if note.kind is NoteKind.ALIAS]


async def _suspects_to_ask_again(suspects: Suspects) -> list[str]:
    """Return suspect URLs to fetch again: an outage may have ended while the pass was stopped."""
    still_open = await suspects.still_open()
    are_few = len(still_open) <= _FEW_SUSPECTS
    return [suspect.url for suspect in still_open if suspect.old_text or are_few]


async def _drop_lapsed_aliases(corpus: Corpus) -> None:
    """Take out of the scope each host that a seed once redirected to, and no longer does."""
    for alias in await _aliases(corpus):
        seeds = [stored.entry for stored in await corpus.entries.of_seeds(alias.site)]
        hosts = {host_of(seed.saved.final_url or seed.saved.url) for seed in seeds}
        if all(seed.capture for seed in seeds) and alias.name not in hosts:
            await corpus.notes.store([replace(alias, value=None)])


async def _newly_filtered(entries: Entries, scope: Scope) -> AsyncIterator[str]:
    """Yield the captured URLs that the path rules now keep out. They go without a request."""
    async for stored in entries.all():
        line = stored.entry.line
        if scope.filter(line.url) in USERS_RULES and stored.entry.standing and line.depth:
            yield line.url
