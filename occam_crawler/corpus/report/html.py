"""report.html: one file that needs no network, and shows crawled pages only as text."""

import os
from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache, partial
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined

from occam_crawler.corpus.report.metrics import Report, label
from occam_crawler.corpus.report.pages import SavedMarkdown
from occam_crawler.corpus.report.remedies import remedy_for
from occam_crawler.corpus.report.text import PLAYBOOK_LINES, as_confidence, as_share, percent
from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.page.page import Page
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.words import printable
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.evidence import as_served
from occam_crawler.store.lines import ManifestLine
from occam_crawler.verdict.outcomes import Outcome

_EXCERPT = 600
_MAX_EXCERPTS = 200
"""Each takes a parse of its page."""
_EVIDENCE_BYTES = 2**20
_MAX_SITES = 50
_URL_LENGTH = 300


def render_html(report: Report, data: Mapping[str, Any], home: Path) -> str:
    """Return the page, with links that work from the folder `home`. `data` is the report's JSON."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    way_to = lru_cache(maxsize=None)(partial(_way, home))
    environment.filters.update(
        percent=percent,
        share=as_share,
        label=label,
        plural=plural,
        confidence=as_confidence,
        number="{:,}".format,
        url=_shown_url,
        href=lambda path, folder: way_to(folder) + quote(path),
    )
    resources = files(__package__)
    script = resources.joinpath("lists.js").read_text("utf-8")
    total = report.total
    return environment.from_string(resources.joinpath("report.html").read_text("utf-8")).render(
        report=report,
        data=data,
        total=total,
        sites=report.worst_sites(_MAX_SITES),
        outcomes=[outcome for outcome in Outcome if total.outcomes[outcome]],
        rungs=[rung for rung in Strategy if total.rungs[rung]],
        failures=[
            _failure(line, folder, with_excerpt=index < _MAX_EXCERPTS)
            for index, (line, folder) in enumerate(report.failures)
        ],
        failure_count=total.urls - total.captured - total.files_left_out,
        playbook_lines=PLAYBOOK_LINES,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _way(home: Path, folder: Path) -> str:
    """Return a link to a folder. It is relative, so that it holds when the two move together."""
    try:
        way = Path(os.path.relpath(folder.resolve(), home.resolve()))
    except ValueError:  # They are on different drives.
        return f"{folder.resolve().as_uri()}/"
    return f"{quote(os.fsencode(way.as_posix()))}/" if way.parts else ""


def _shown_url(url: str) -> str:
    masked = mask_urls(url)
    return masked if len(masked) <= _URL_LENGTH else f"{masked[:_URL_LENGTH]}…"


def _failure(line: ManifestLine, folder: Path, *, with_excerpt: bool) -> dict[str, Any]:
    verdict = line.final_access_outcome
    with_evidence = [attempt for attempt in line.attempts if attempt["evidence_path"]]
    deciding = [attempt for attempt in with_evidence if attempt["outcome"] == verdict]
    path = (deciding or with_evidence)[-1]["evidence_path"] if with_evidence else None
    return {
        "line": line,
        "verdict": verdict,
        "markdown": SavedMarkdown.of(line, folder),
        "evidence_path": path,
        "evidence_folder": folder if path and (folder / path).is_file() else None,
        "excerpt": _excerpt(folder, path) if path and with_excerpt else None,
        "remedy": remedy_for(line, mask_urls(line.url)),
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
