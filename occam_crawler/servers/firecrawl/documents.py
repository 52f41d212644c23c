"""A page that was captured, as the document that a client expects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from occam_crawler.analysis.extras import NO_EXTRAS, Extras
from occam_crawler.masking import mask_urls
from occam_crawler.page.tags import images_in
from occam_crawler.policy.results import PageCapture, PageResult
from occam_crawler.policy.strategies import Strategy
from occam_crawler.servers.firecrawl.actions import results_of
from occam_crawler.servers.firecrawl.formats import OF_WEB_PAGES_ONLY, Format
from occam_crawler.servers.firecrawl.options import warning_field
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.page_tags import declared_in
from occam_crawler.urls.parsing import is_at_origin, origin_of
from occam_crawler.verdict.outcomes import Outcome

Document = dict[str, Any]


@dataclass(frozen=True)
class Captured:
    """What a document is made of."""

    result: PageResult
    url: str
    """As the client gave it."""
    status: int | None
    markdown: str
    is_web_page: bool
    raw_html: str | None = None
    links: Sequence[str] = ()
    extras: Extras = NO_EXTRAS
    failed_actions: Sequence[str] = ()
    captures: Sequence[PageCapture] | None = None
    """None in a job, which keeps none."""
    origins_with_headers: Sequence[str] = ()
    """Those that were sent the client's headers, if it gave any."""

    @property
    def final_url(self) -> str:
        return self.result.final_url or self.url


def document_of(options: PageOptions, captured: Captured) -> Document:
    """Return the formats that were asked for. A file has no HTML, and gives only its text."""
    values: dict[Format, Any] = {
        Format.MARKDOWN: captured.markdown,
        Format.LINKS: list(map(mask_urls, captured.links)) if options.wants(Format.LINKS) else [],
    }
    if captured.is_web_page:
        values |= {Format.RAW_HTML: captured.raw_html, Format.HTML: captured.extras.main_html}
    if captured.raw_html is not None and options.wants(Format.IMAGES):
        images = images_in(captured.raw_html, captured.final_url)
        values[Format.IMAGES] = list(map(mask_urls, images))
    document: Document = {"metadata": _metadata(captured)}
    document |= {name.value: value for name, value in values.items() if options.wants(name)}
    if captured.is_web_page:
        _add_json(document, options, captured)
    elif lacking := list(filter(options.wants, OF_WEB_PAGES_ONLY)):
        document["warning"] = f"This is a file, not a web page, so it has no {', '.join(lacking)}."
    if options.actions:
        document["actions"] = results_of(captured.captures or ())
    said = [document.get("warning"), *_about_the_visit(options, captured)]
    if options.include_tags and not captured.extras.is_selected:
        said.append("includeTags matches nothing visible, so it was ignored.")
    return document | warning_field(said)


def _about_the_visit(options: PageOptions, captured: Captured) -> Iterator[str]:
    """Say what was asked of the browser, or of the request, and was not done."""
    final_url, origins = captured.result.final_url, captured.origins_with_headers
    if final_url and origins and not is_at_origin(final_url, origins):
        yield f"The page came from {origin_of(final_url)}, which was not sent the headers."
    if not options.steps:
        return
    in_browser = captured.result.backend in [rung for rung in Strategy if rung.uses_browser]
    if not (in_browser and captured.is_web_page):
        yield "waitFor and actions were left out, since this was not shown in a browser."
    for failure in captured.failed_actions:
        yield f"An action failed: {failure}."
    if captured.captures is None and any(action.captures for action in options.actions):
        yield "The actions screenshot and scrape were left out: a crawl or a batch keeps neither."


def _metadata(captured: Captured) -> dict[str, Any]:
    result = captured.result
    about: dict[str, Any] = dict(result.metadata or {})
    metadata = {
        "title": result.title,
        "description": about.get("description"),
        "language": about.get("language"),
        "author": about.get("author"),
        "publishedTime": about.get("published"),
        "modifiedTime": about.get("modified"),
        "ogSiteName": about.get("site_name"),
        **(declared_in(captured.raw_html, captured.final_url) if captured.raw_html else {}),
        "sourceURL": mask_urls(captured.url),
        "url": mask_urls(captured.final_url),
        "statusCode": captured.status,
        "contentType": result.content_type,
        "numPages": result.page_count,
        "outcome": Outcome.SUCCESS.value,
        "backend": result.backend,
    }
    return {name: value for name, value in metadata.items() if value is not None}


def _add_json(document: Document, options: PageOptions, captured: Captured) -> None:
    schema, result = options.json_schema, captured.result
    if schema is None:
        return
    url = captured.final_url
    values, evidence = schema.fill(captured.extras.records, result.metadata or {}, url)
    document["json"], document["metadata"]["jsonEvidence"] = values, evidence
    if failure := captured.extras.records_failure:
        document["warning"] = f"The page gave no records: {failure}."
    elif unknown := [name for name, value in values.items() if value in (None, [])]:
        document["warning"] = f"No value was found for {', '.join(unknown)}."
