"""What a job left out, with the remedies that a client has."""

from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.messages import plural
from occam_crawler.servers.job_info import JobInfo
from occam_crawler.store.cuts import CutKind

_MAX_WARNINGS = 20
_CANCELLED = "The job was cancelled, so it has only the pages that were fetched until then."
_BY_A_PLAYBOOK = "To follow them, set `avoid_traps: false` in the server's playbook."
_CLIENTS_REMEDIES: dict[str, str] = {
    CutKind.MAX_PAGES: "Ask for a higher limit, up to the server's --max-pages.",
    CutKind.MAX_DEPTH: "Ask for a greater depth.",
    CutKind.SITEMAP_LIMIT: "Ask for a higher limit, or start from those sitemaps.",
    CutKind.TRAP: _BY_A_PLAYBOOK,
    CutKind.NOFOLLOW: _BY_A_PLAYBOOK,
    CutKind.ACTION: "If a link is safe to follow, request its URL directly.",
    CutKind.SIGN_OUT: "If a link is safe to follow, request its URL directly.",
    CutKind.URL_TOO_LONG: "Raise the server's URLLENGTH_LIMIT setting.",
}


def warnings_of(cuts: Cuts, info: JobInfo) -> list[str]:
    said = [_CANCELLED] if info.state == "cancelled" else []
    unsaid = _beside_the_point(cuts, info)
    for site, cut in cuts.kept:
        if cut["kind"] not in unsaid:
            remedy = _CLIENTS_REMEDIES.get(cut["kind"], "")
            said.append(f"{site}: {cut['message']} {remedy}".rstrip())
    more = len(said) - _MAX_WARNINGS
    if more > 0:
        said[_MAX_WARNINGS:] = [f"Other sites have {plural(more, 'more such warning')}."]
    return said


def _beside_the_point(cuts: Cuts, info: JobInfo) -> set[CutKind]:
    """Return the kinds of cut that would mislead: a job that was stopped met no limit."""
    if info.state != "finished" or cuts.counts[CutKind.UNFINISHED]:
        return {CutKind.MAX_PAGES, CutKind.MAX_DEPTH, CutKind.SITEMAP_LIMIT}
    is_batch = info.arguments.get("max_depth") == 0
    return {CutKind.MAX_PAGES, CutKind.MAX_DEPTH} if is_batch else set()
