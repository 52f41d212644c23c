"""What a job has saved of a page, for the formats that its client asked for."""

from dataclasses import replace
from pathlib import Path

from occam_crawler.analysis.extras import Extras, WantedExtras
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.playbooks import Playbook
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.selectors import Selectors, is_in_html
from occam_crawler.servers.firecrawl.documents import Captured
from occam_crawler.servers.firecrawl.formats import Format
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.saved_extras import SavedExtras, read_extras
from occam_crawler.verdict.shortfalls import failed_actions


def captured_in(folder: Path, line: ManifestLine, url: str, options: PageOptions) -> Captured:
    """Read only the files that the formats need. Raise FileNotFoundError."""
    status = line.final_access_outcome["http_status"]
    failed = failed_actions(line.final_access_outcome.get("signals", ()))
    markdown = text_of(folder / str(line.markdown_path))
    captured = Captured(
        line, url, status, markdown, is_web_page=bool(line.html_path), failed_actions=failed
    )
    if not line.html_path:
        return captured
    path = folder / line.html_path
    html = text_of(path)
    is_selected = bool(options.include_tags) and is_in_html(", ".join(options.include_tags), html)
    captured = replace(captured, raw_html=html, extras=Extras(is_selected=is_selected))
    schemas = options.extras.schemas
    if not (options.wants(Format.HTML) or options.wants(Format.LINKS) or schemas):
        return captured
    kept = read_extras(folder, line)
    records = kept.records_for(schemas) if kept else None
    if kept is None or records is None:
        return _made_again(captured, _response(path, line), options, kept)
    extras = Extras(records, kept.records_failure, kept.html, is_selected=is_selected)
    return replace(captured, links=kept.links, extras=extras)


def _made_again(
    captured: Captured, saved: RawResponse, options: PageOptions, kept: SavedExtras | None
) -> Captured:
    """Analyse a page whose job, as one from an earlier version, did not save all that is wanted."""
    analysis = _analysis_of(saved, options, replace(options.extras, main_html=True))
    extras = replace(analysis.extras, main_html=kept.html) if kept else analysis.extras
    return replace(captured, links=analysis.links, extras=extras)


def _analysis_of(saved: RawResponse, options: PageOptions, wanted: WantedExtras) -> PageAnalysis:
    """Analyse a page that has been accepted, under a client's options."""
    keys = Playbook.parse(options.access, "options")
    asked = AnalysisOptions(
        selectors=Selectors(keys.content_selector, keys.all_skip_selectors),
        extras=wanted,
        is_trusted=True,
    )
    return analyse(saved, asked)


def _response(path: Path, line: ManifestLine) -> RawResponse:
    return RawResponse(line.final_url or line.url, path.read_bytes(), headers=HTML_IN_UTF8)


def text_of(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", "replace")
