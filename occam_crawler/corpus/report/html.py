"""report.html: one file that needs no network, and shows crawled pages only as text."""

from base64 import b64encode
from hashlib import sha256
from heapq import nsmallest
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from occam_crawler.corpus.report.metrics import Report, label
from occam_crawler.corpus.report.text import percent
from occam_crawler.messages import plural
from occam_crawler.page.page import Page
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.words import printable
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.evidence import as_served
from occam_crawler.store.lines import ManifestLine
from occam_crawler.verdict.outcomes import Outcome
from occam_crawler.verdict.reasons import next_step

_EXCERPT = 600
_EVIDENCE_BYTES = 2**20
_MAX_SITES = 50


def render_html(report: Report) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(percent=percent, label=label, plural=plural)
    resources = files(__package__)
    script = resources.joinpath("filter.js").read_text("utf-8")
    total = report.total
    rungs = [rung for rung in Strategy if total.rungs[rung]]
    sites = nsmallest(
        _MAX_SITES, report.sites.items(), key=lambda item: (-item[1].queued, -item[1].urls, item[0])
    )
    return environment.from_string(resources.joinpath("report.html").read_text("utf-8")).render(
        data=report.to_json(),
        sites=sites,
        site_count=len(report.sites),
        outcomes=[outcome for outcome in Outcome if total.outcomes[outcome]],
        rungs=[(rung, total.rungs[rung], total.backends[rung]) for rung in rungs],
        failures=[_failure(line, folder) for line, folder in report.failures],
        failure_count=total.urls - total.captured - total.files_left_out,
        held_back=list(report.held_back.sentences()),
        cuts=list(report.cuts.sentences()),
        urls_past_limits=report.cuts.urls_past_limits,
        changes=report.changes.shown,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _failure(line: ManifestLine, folder: Path) -> dict[str, Any]:
    verdict = line.final_access_outcome
    with_evidence = [attempt for attempt in line.attempts if attempt["evidence_path"]]
    deciding = [attempt for attempt in with_evidence if attempt["outcome"] == verdict]
    path = (deciding or with_evidence)[-1]["evidence_path"] if with_evidence else None
    return {
        "line": line,
        "verdict": verdict,
        "evidence_path": path,
        "excerpt": _excerpt(folder, path) if path else None,
        "next_step": next_step(
            line.url, verdict["outcome"], verdict["reason"], verdict["detected_markers"]
        ),
    }


def _excerpt(folder: Path, path: str) -> str | None:
    try:
        with (folder / path).open("rb") as file:
            body = as_served(file.read(_EVIDENCE_BYTES))
    except OSError:  # It is with another worker, or was deleted.
        return None
    page = Page(RawResponse("http://evidence.invalid/", body, headers=HTML_IN_UTF8))
    text = page.content.text.strip() or page.content.boilerplate_text
    return " ".join(printable(f"{page.markup.title} {text}").split())[:_EXCERPT]
