"""The summary of each site, as in sites/HOST.json."""

from collections.abc import Container
from typing import Any

from occam_crawler.report.metrics import VERSION, Report, Tally, ratio
from occam_crawler.store.records import Records
from occam_crawler.store.work import Limits, NoteKind


async def site_summaries(
    report: Report, records: Records, limits: Limits, blocked: Container[str]
) -> dict[str, dict[str, Any]]:
    filtered = await records.filtered_counts()
    summaries: dict[str, dict[str, Any]] = {}
    for site, backlog in sorted((await records.backlog()).items()):
        tally = report.sites.get(site) or Tally()
        limit = None
        if backlog.kept_out and tally.urls + backlog.unfinished >= limits.max_pages:
            limit = "max_pages"
        elif backlog.kept_out and limits.max_depth is not None and not backlog.unfinished:
            limit = "max_depth"
        summaries[site] = {
            "version": VERSION,
            "site": site,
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
            "blocked": site in blocked,
            "recon": None,
            "filtered_counts": filtered.get(site, {}),
            "login_deny_rules": [],
            "limit_reached": limit,
            "urls_not_admitted": backlog.kept_out,
            "urls_unfinished": backlog.unfinished,
        }
    for note in await records.notes():
        if note.kind is NoteKind.RECON:
            summaries[note.site]["recon"] = note.value
        elif note.kind is NoteKind.LOGIN_RULE:
            summaries[note.site]["login_deny_rules"].append(note.name)
    return summaries
