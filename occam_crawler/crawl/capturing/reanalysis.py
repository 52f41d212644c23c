"""What today's extractor and playbooks make of a saved page."""

from dataclasses import replace
from typing import Any

from occam_crawler.analysis.extras import NOTHING_WANTED, WantedExtras
from occam_crawler.analysis.fingerprint import extractor_fingerprint
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.left_out import dump_left_out, left_out_hash
from occam_crawler.documents.types import DOCUMENT_TYPES
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.workers.worker_process import AnalysisJob
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.masking import secrets_in, secrets_in_links
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.strategies import Strategy
from occam_crawler.records.schema import Schema
from occam_crawler.store.captures import Capture, Earlier, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.keys import digest
from occam_crawler.store.saved_extras import save_extras


def rung_of(capture: Capture) -> Strategy | None:
    """Return the rung that captured a page, or None if a public source did."""
    last = capture.line.attempts[-1]
    return None if last["source"] else Strategy(last["strategy"])


def saved_response(capture: Capture, source: bytes) -> RawResponse:
    line, rung = capture.line, rung_of(capture)
    charset = capture.charset if line.document_path else "utf-8"
    return RawResponse(
        line.final_url or line.url,
        source,
        headers={"content-type": f"{line.content_type}; charset={charset or ''}"},
        rendered=bool(rung and rung.uses_browser),
        secrets=(*secrets_in(line.seed["url"]), *secrets_in_links(line.url)),
    )


async def reanalyse(
    workers: Workers,
    capture: Capture,
    source: bytes,
    plan: AccessPlan,
    template: str,
    extras: WantedExtras = NOTHING_WANTED,
) -> PageAnalysis | None:
    """Analyse a saved page, keeping its verdict. Return None if it gives no Markdown now."""
    raw = saved_response(capture, source)
    documents = tuple(DOCUMENT_TYPES) if capture.line.document_path else ()
    options = AnalysisOptions(documents=documents, extras=extras, is_trusted=True)
    if rung_of(capture):  # A public source's page is not of the site's design.
        options = replace(options, selectors=plan.selectors, template=template)
    try:
        analysis = await workers.analyse(AnalysisJob(raw, options))
        if workers.can_improve(analysis):
            analysis = await workers.with_ocr(raw, options, analysis)
    except Fault:
        return None
    return analysis if analysis.markdown and not analysis.markdown.isspace() else None


def extras_to_save(plan: AccessPlan, *schemas: Schema) -> WantedExtras:
    """Return what a plan saves beside a page's Markdown, and the records of some more schemas."""
    has_main_file = plan.save_main_html or bool(plan.save_records)
    return WantedExtras(tuple(dict.fromkeys((*schemas, *plan.save_records))), has_main_file)


def extraction_fields(analysis: PageAnalysis) -> dict[str, Any]:
    """Return what a capture keeps of how its Markdown was made."""
    return {
        "outline": analysis.outline,
        "heading_ids": analysis.heading_ids,
        "edits": analysis.edits,
        "left_out_hash": left_out_hash(analysis),
        "left_out": dump_left_out(analysis.left_out),
    }


def extracted_with(plan: AccessPlan) -> str:
    """Return a hash of the rules by which a page's Markdown is made, but for the template."""
    return digest(repr(extraction_rules(plan)))


def extraction_rules(plan: AccessPlan) -> tuple[object, ...]:
    return extractor_fingerprint(), plan.content_selector, plan.skip_selectors


async def rewritten(
    corpus: Corpus, stored: StoredEntry, new: PageAnalysis, plan: AccessPlan
) -> Amendment:
    """Write a saved page's new Markdown, and return the change to its entry."""
    old = stored.entry
    assert old.capture
    assert old.saved.markdown_path
    assert new.markdown
    line, is_same = old.saved, new.text_hash == old.saved.text_hash
    before = None if is_same else await corpus.markdown(stored)
    if not is_same or old.capture.is_lost:
        corpus.files.replace_markdown(old.saved.markdown_path, new.markdown)
    entry = old.with_saved(
        text_hash=new.text_hash, title=new.title, metadata=new.metadata, page_count=new.page_count
    )
    entry = entry.with_capture(
        text_key=new.text_key,
        size=corpus.files.size_of(line),
        equal_hash=None,
        is_lost=False,
        is_edited=False,
        extracted_with=extracted_with(plan),
        **extraction_fields(new),
    )
    save_extras(corpus.folder, entry.saved, new, plan)
    is_news = not is_same or (new.title, new.metadata) != (line.title, line.metadata)
    earlier = Earlier(old, before) if is_news else None
    return Amendment(stored, entry, corpus.worker and new.markdown, earlier)
