"""The summary of each site, as in sites/HOST.json."""

from collections.abc import AsyncIterator, Container, Sequence

from occam_crawler.corpus.report.cuts import cuts_of_failures, cuts_of_links
from occam_crawler.corpus.report.metrics import Report, Tally, ratio
from occam_crawler.masking import mask_urls
from occam_crawler.policy.checks.findings import Check
from occam_crawler.store.counts import Backlog, Counts
from occam_crawler.store.cuts import CutKind, cut_of, cuts_in
from occam_crawler.store.formats import SITE_SUMMARY
from occam_crawler.store.lines import CheckSummary, Cut, SiteSummary
from occam_crawler.store.links import Limits
from occam_crawler.store.notes import Note, NoteKind, Notes


async def site_summaries(
    report: Report, counts: Counts, site_notes: Notes, limits: Limits, blocked: Container[str]
) -> AsyncIterator[SiteSummary]:
    async for backlog, filtered, notes in stored_sites(counts, site_notes):
        site = backlog.site
        summary = _summary(backlog, report.sites.get(site) or Tally(), limits, site in blocked)
        summary["filtered_counts"] = filtered
        _add_notes(summary, notes)
        summary["cuts"] = _cuts(summary, backlog, notes, limits)
        summary["cuts"] += cuts_of_failures(summary, report.prices.get(site))
        summary["cuts"] += report.line_cuts.of(site)
        yield summary


async def stored_sites(
    counts: Counts, site_notes: Notes
) -> AsyncIterator[tuple[Backlog, dict[str, int], list[Note]]]:
    """Yield each site's backlog, its counts of filtered links, and its notes."""
    async for backlogs in counts.backlogs():
        sites = [backlog.site for backlog in backlogs]
        filtered = await counts.filtered(sites)
        notes: dict[str, list[Note]] = {site: [] for site in sites}
        for note in await site_notes.of_sites(sites):
            notes[note.site].append(note)
        for backlog in backlogs:
            yield backlog, filtered.get(backlog.site, {}), notes[backlog.site]


def checks_in(notes: Sequence[Note]) -> list[CheckSummary]:
    checks = (Check.from_json(note.value) for note in notes if note.kind is NoteKind.CHECK)
    return [
        {"kind": check.kind.value, "url": mask_urls(check.url), "finding": check.finding.value}
        for check in sorted(checks, key=lambda check: check.checked_at)
    ]


def names_of(kind: NoteKind, notes: Sequence[Note]) -> list[str]:
    return [note.name for note in notes if note.kind is kind]


def _add_notes(summary: SiteSummary, notes: Sequence[Note]) -> None:
    summary["recon"] = next((note.value for note in notes if note.kind is NoteKind.RECON), None)
    summary["login_deny_rules"] = names_of(NoteKind.LOGIN_RULE, notes)
    summary["checks"] = checks_in(notes)
    summary["checks_allowed"] = names_of(NoteKind.CHECKS_ALLOWED, notes)


def _cuts(
    summary: SiteSummary, backlog: Backlog, notes: Sequence[Note], limits: Limits
) -> list[Cut]:
    cuts = cuts_of_links(summary) + cuts_in(note for note in notes if note.kind is NoteKind.CUT)
    if backlog.sitemaps and not backlog.unfinished and limits.max_depth != 0:
        cuts.append(cut_of(CutKind.SITEMAP_LIMIT, backlog.sitemaps))
    return cuts


def _summary(backlog: Backlog, tally: Tally, limits: Limits, is_blocked: bool) -> SiteSummary:
    limit = None
    admitted = tally.urls + backlog.unfinished
    # Links in a run get no refunded room, so only max_depth can explain what is left otherwise.
    counted = admitted if limits.max_depth is None else admitted - backlog.refunded
    if backlog.kept_out and counted >= limits.max_pages:
        limit = "max_pages"
    elif backlog.kept_out and limits.max_depth is not None and not backlog.unfinished:
        limit = "max_depth"
    return {
        "version": SITE_SUMMARY.version,
        "site": backlog.site,
        "urls": tally.urls,
        "captured": tally.captured,
        "outcome_counts": dict(tally.outcomes.most_common()),
        "failure_counts": dict(tally.failures.most_common()),
        "backend_counts": dict(tally.backends),
        "rung_counts": dict(sorted(tally.rungs.items())),
        "escalations_used": tally.escalations,
        "effective_success_rate": ratio(tally.captured, tally.counted),
        "average_attempts_per_url": ratio(tally.attempts, tally.urls),
        "queued": tally.queued,
        "blocked": is_blocked,
        "recon": None,
        "checks": [],
        "checks_allowed": [],
        "filtered_counts": {},
        "login_deny_rules": [],
        "limit_reached": limit,
        "urls_not_admitted": backlog.kept_out,
        "urls_unfinished": backlog.unfinished,
        "files_left_out": tally.files_left_out,
        "cuts": [],
        "records": 0,
        "fill_rates": {},
    }
