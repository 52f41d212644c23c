"""What a job left out, with the remedies that a client has."""

from collections.abc import Mapping
from typing import Any

from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.messages import plural
from occam_crawler.store.cuts import CutKind

_MAX_WARNINGS = 20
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


def warnings_of(cuts: Cuts, arguments: Mapping[str, Any]) -> list[str]:
    """Word a job's cuts. `arguments` are those of its spider."""
    said = []
    for site, cut in cuts.kept:
        is_asked_for = cut["kind"] == CutKind.MAX_DEPTH and not arguments.get("max_depth")
        if not is_asked_for:  # A batch follows no link.
            remedy = _CLIENTS_REMEDIES.get(cut["kind"], "")
            said.append(f"{site}: {cut['message']} {remedy}".rstrip())
    more = len(said) - _MAX_WARNINGS
    if more > 0:
        said[_MAX_WARNINGS:] = [f"Other sites have {plural(more, 'more such warning')}."]
    return said
