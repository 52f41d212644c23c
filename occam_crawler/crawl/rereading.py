"""Analysing a saved page again, with today's playbook."""

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.layers import Plans
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.reanalysis import reanalyse
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.store.captures import Capture


async def reread(
    corpus: Corpus, plans: Plans, workers: Workers, capture: Capture, template: str | None = None
) -> PageAnalysis | None:
    """Return None if its file is lost or gives no Markdown. `template` defaults to its site's."""
    line = capture.line
    source = corpus.files.source_of(line)
    if not source:
        return None
    if template is None:
        template = await corpus.notes.template(line.site)
    return await reanalyse(workers, capture, source, plans.for_url(line.url), template)
