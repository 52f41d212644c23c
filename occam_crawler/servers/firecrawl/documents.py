"""A page that was captured, as the document that a client expects."""

from typing import Any

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.markdown.extractor import Extractor
from occam_crawler.masking import mask_urls
from occam_crawler.page.metadata import no_metadata
from occam_crawler.page.page import Page
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.selectors import Selectors
from occam_crawler.policy.results import PageResult
from occam_crawler.servers.firecrawl.options import PageOptions
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome

Document = dict[str, Any]


def document_of(
    options: PageOptions,
    result: PageResult,
    url: str,
    status: int | None,
    markdown: str,
    html: str | None,
    links: list[str] | None = None,
) -> Document:
    """Return the formats that were asked for. A file has no HTML, and gives only its text."""
    about: dict[str, Any] = dict(result.metadata or {})
    metadata = {
        "title": result.title,
        "description": about.get("description"),
        "language": about.get("language"),
        "author": about.get("author"),
        "publishedTime": about.get("published"),
        "modifiedTime": about.get("modified"),
        "ogSiteName": about.get("site_name"),
        "sourceURL": mask_urls(url),
        "url": mask_urls(result.final_url or url),
        "statusCode": status,
        "contentType": result.content_type,
        "numPages": result.page_count,
        "outcome": Outcome.SUCCESS.value,
        "backend": result.backend,
    }
    document: Document = {"metadata": {k: v for k, v in metadata.items() if v is not None}}
    if options.wants("markdown"):
        document["markdown"] = markdown
    if html is None:
        if lacking := [name for name in ("html", "rawHtml", "json") if options.wants(name)]:
            document["warning"] = (
                f"It is a file and no web page, so it has no {', '.join(lacking)}."
            )
        return document | ({"links": links or []} if options.wants("links") else {})
    raw = RawResponse(result.final_url or url, html.encode(errors="replace"), headers=HTML_IN_UTF8)
    page = Page(
        raw,
        Selectors(options.access.get("content_selector"), options.access.get("skip_selectors", ())),
    )
    if options.wants("rawHtml"):
        document["rawHtml"] = html
    if options.wants("html"):
        document["html"] = Extractor(page).html()
    if options.wants("links"):
        document["links"] = list(map(mask_urls, page.links() if links is None else links))
    if schema := options.json_schema:
        seen = AccessOutcome(Outcome.SUCCESS, None, status)
        known = PageAnalysis(seen, markdown=markdown, metadata=result.metadata or no_metadata())
        document["json"], document["metadata"]["jsonEvidence"] = schema.fill(page, known)
        if unknown := [name for name, value in document["json"].items() if value in (None, [])]:
            document["warning"] = f"No value was found for {', '.join(unknown)}."
    return document
