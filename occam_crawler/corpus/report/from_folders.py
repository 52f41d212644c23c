"""The report of crawls that are stored, whether they have ended or not."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from occam_crawler.config.options import Options
from occam_crawler.corpus.report.cuts import stored_summaries
from occam_crawler.corpus.report.line_cuts import LINE_CUTS
from occam_crawler.corpus.report.metrics import Report
from occam_crawler.corpus.report.sites import checks_in, names_of, stored_sites
from occam_crawler.store.counts import Counts
from occam_crawler.store.crawls import (
    has_database,
    one_of_each_crawl,
    stored_database,
    stored_lines,
)
from occam_crawler.store.notes import NoteKind, Notes
from occam_crawler.store.seeds import Seeds
from occam_crawler.store.sql.database import Database


async def report_of(folders: Sequence[Path], options: Options) -> Report:
    """Read each crawl's database or, failing that, its manifests and its sites' summaries."""
    report = Report()
    with_database = {folder.resolve() for folder in folders if has_database(folder, options)}
    async for line, folder in stored_lines(folders, options):
        report.add(line, folder)
        if line.url == line.seed["url"] and folder not in with_database:
            report.origins.add_seed(line.url)
    for folder in one_of_each_crawl(folders):
        report.changes.add(folder)
        report.fill_rates.add_folder(folder)
        if folder in with_database:
            with closing(stored_database(folder, options)) as database:
                await _add_database(report, database)
        for summary in stored_summaries(folder):
            report.cuts.add(summary, but=LINE_CUTS)  # A rebuild may have changed those.
            if folder not in with_database:
                report.add_summary(summary)
    for site, cut in report.line_cuts:
        report.cuts.add_cut(site, cut)
    return report


async def _add_database(report: Report, database: Database) -> None:
    async for _, seed in Seeds(database).all():
        report.origins.add_seed(seed.url)
    async for backlog, filtered, notes in stored_sites(Counts(database), Notes(database)):
        allowed = names_of(NoteKind.CHECKS_ALLOWED, notes)
        report.add_site(backlog.site, checks_in(notes), allowed, filtered)
