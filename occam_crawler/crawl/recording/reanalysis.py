"""What today's extractor and playbooks make of a saved page."""

from occam_crawler.access.documents.types import DOCUMENT_TYPES
from occam_crawler.access.judging import Detail
from occam_crawler.access.page import Page
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.policy.plan import AccessPlan
from occam_crawler.access.strategies import Strategy
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.workers.pool import AnalysisWorkers
from occam_crawler.fetch.workers.worker_process import AnalysisJob
from occam_crawler.masking import secrets_in
from occam_crawler.store.captures import Capture


def rung_of(capture: Capture) -> Strategy | None:
    """Return the rung that captured a page, or None if a public source did."""
    last = capture.line.attempts[-1]
    return None if last["source"] else Strategy(last["strategy"])


def saved_page(capture: Capture, source: bytes, plan: AccessPlan) -> Page:
    line, rung = capture.line, rung_of(capture)
    is_document = line.document_path is not None
    charset = capture.charset if is_document else "utf-8"
    return Page(
        line.final_url or line.url,
        source,
        headers={"content-type": f"{line.content_type}; charset={charset or ''}"},
        rendered=bool(rung and rung.uses_browser),
        content_selector=plan.content_selector if rung else None,
        skip_selectors=plan.skip_selectors if rung else (),
        documents=tuple(DOCUMENT_TYPES) if is_document else (),
        secrets=secrets_in(line.url, line.seed["url"]),
    )


async def reanalyse(
    workers: AnalysisWorkers, capture: Capture, source: bytes, plan: AccessPlan
) -> PageAnalysis | None:
    """Analyse a saved page, keeping its verdict. Return None if it gives no Markdown now."""
    page = saved_page(capture, source, plan)
    try:
        analysis = await workers.run(AnalysisJob(page, Detail.CONTENT, is_trusted=True))
    except Fault:
        return None
    return analysis if analysis.markdown and not analysis.markdown.isspace() else None
