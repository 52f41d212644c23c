"""The summary of each site, as in sites/HOST.json."""

from collections.abc import AsyncIterator, Container

from occam_crawler.corpus.report.metrics import Report, Tally, ratio
from occam_crawler.store.formats import SITE_SUMMARY
from occam_crawler.store.lines import SiteSummary
from occam_crawler.store.records import Backlog, Records
from occam_crawler.store.work import Limits, NoteKind


async def site_summaries(
    report: Report, records: Records, limits: Limits, blocked: Container[str]
) -> AsyncIterator[SiteSummary]:
    async for backlogs in records.backlogs():
        summaries = {
            b.site: _summary(b, report.sites.get(b.site) or Tally(), limits, b.site in blocked)
            for b in backlogs
        }
        for site, counts in (await records.filtered_counts(list(summaries))).items():
            summaries[site]["filtered_counts"] = counts
        for note in await records.notes(list(summaries)):
            if note.kind is NoteKind.RECON:
                summaries[note.site]["recon"] = note.value
            elif note.kind is NoteKind.LOGIN_RULE:
                summaries[note.site]["login_deny_rules"].append(note.name)
        for summary in summaries.values():
            yield summary


def _summary(backlog: Backlog, tally: Tally, limits: Limits, is_blocked: bool) -> SiteSummary:
    limit = None
    if backlog.kept_out and tally.urls + backlog.unfinished >= limits.max_pages:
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
        "filtered_counts": {},
        "login_deny_rules": [],
        "limit_reached": limit,
        "urls_not_admitted": backlog.kept_out,
        "urls_unfinished": backlog.unfinished,
        "files_left_out": tally.files_left_out,
    }
