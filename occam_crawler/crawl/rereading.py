"""Analysing a saved page again, with today's playbook."""

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.layers import Plans
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.reanalysis import extras_to_save, reanalyse
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.store.captures import Capture


async def analyse_saved_page(
    corpus: Corpus,
    plans: Plans,
    workers: Workers,
    capture: Capture,
    template: str | None = None,
    *,
    with_records: bool = False,
) -> PageAnalysis | None:
    """Return a saved page's analysis, or None if its file is lost or gives no Markdown.

    `template` defaults to its site's. `with_records` asks for the records too, if they quote the
    Markdown and so change with it.
    """
    line = capture.line
    source = corpus.files.source_of(line)
    if not source:
        return None
    if template is None:
        template = await corpus.notes.template(line.site)
    plan = plans.for_url(line.url)
    extras = extras_to_save(plan)
    if with_records and plan.extract and plan.extract.needs_markdown:
        extras = extras_to_save(plan, plan.extract)
    return await reanalyse(workers, capture, source, plan, template, extras)
