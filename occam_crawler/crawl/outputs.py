"""The files that are made from a crawl's entries, which are read a batch at a time."""

import json
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from occam_crawler.corpus.change_lists import write_changes
from occam_crawler.corpus.records import WrittenRecords, write_records
from occam_crawler.corpus.report.html import render_html
from occam_crawler.corpus.report.metrics import Report
from occam_crawler.corpus.report.sites import site_summaries
from occam_crawler.corpus.stored import Corpus
from occam_crawler.corpus.upkeep import conclude
from occam_crawler.corpus.warc_file import write_warc
from occam_crawler.crawl.state import Crawl
from occam_crawler.crawl.totals import Totals
from occam_crawler.masking import mask_data
from occam_crawler.store.counts import Counts
from occam_crawler.store.folder import FILTERED, QUEUE, CrawlFolder
from occam_crawler.store.lines import SiteSummary, to_json
from occam_crawler.store.names import host_name
from occam_crawler.store.sql.scratch import ScratchTable
from occam_crawler.store.state.monkey import is_wholly_blocked
from occam_crawler.store.state.walls import is_walled, wall_of

_A_LONG_LIST = 50


async def write_outputs(crawl: Crawl) -> Totals:
    """Write all that waits for a crawl's end."""
    corpus, folder, this_pass = crawl.corpus, crawl.corpus.folder, crawl.current_pass
    report = Report()
    totals = Totals(
        changes=report.changes,
        held_back=report.held_back,
        cuts=report.cuts,
        checks=report.checks,
        filtered=report.filtered,
    )
    if not this_pass.is_drained.is_set():
        await conclude(corpus)
    if (
        corpus.history.has_amended
        or folder.is_manifest_stale
        or this_pass.is_later
        or corpus.worker
    ):
        await corpus.rewrite_manifest()
    totals.pass_number = (await corpus.history.latest()).number
    totals.unchanged = await corpus.counts.unchanged(totals.pass_number)
    await write_changes(corpus, totals.pass_number)
    records = WrittenRecords()
    if crawl.services.plans.extract_records:
        records = await write_records(corpus, crawl.services.plans)
        totals.fill_rates = report.fill_rates = records.in_all
    report.changes.add(folder.path)
    async for _, seed in corpus.seeds.all():
        report.origins.add_seed(seed.url)
    with closing(ScratchTable("tier, site, depth, item, wall")) as queue:
        await _read_entries(corpus, report, queue)
        blocked = _wholly_blocked(report, queue)
        await crawl.services.monkey.flag(report.sites.keys(), blocked)
        _write_queue(folder, queue, blocked)

    await _write_sites(crawl, report, totals, records, blocked)
    data = report.to_json()
    _write_json(folder, "report.json", data)
    folder.write_text("report.html", [render_html(report, data, folder.path)])
    if crawl.services.options.warc:
        await write_warc(corpus)
    if not totals.unfinished:
        await corpus.history.finish(totals.pass_number)
    return totals


async def _read_entries(corpus: Corpus, report: Report, queue: ScratchTable) -> None:
    """Add every entry to the report, and those that wait for a person to the queue."""
    async for stored in corpus.entries.all():
        report.add(stored.entry.line, corpus.folder.path)
        item = stored.entry.monkey
        if item:
            wall = wall_of(item) if is_walled(item) else None
            row = [item["tier"], item["site"], item["depth"], stored.monkey_json, wall]
            queue.run("INSERT INTO scratch VALUES (?, ?, ?, ?, ?)", row)


def _wholly_blocked(report: Report, queue: ScratchTable) -> set[str]:
    sql = "SELECT site FROM scratch GROUP BY site HAVING count(DISTINCT wall) > 1"
    several = {site for (site,) in queue.run(sql)}
    return {
        site
        for site, tally in report.sites.items()
        if is_wholly_blocked(tally.queued, tally.counted, has_several_walls=site in several)
    }


async def _write_sites(
    crawl: Crawl, report: Report, totals: Totals, records: WrittenRecords, blocked: set[str]
) -> None:
    """Write each site's summary and its sample of filtered links, and add it to the totals."""
    corpus = crawl.corpus
    summaries = site_summaries(report, corpus.counts, corpus.notes, crawl.goal.limits, blocked)
    with closing(ScratchTable("line")) as samples:
        async for summary in summaries:
            _add_records(summary, records)
            _write_json(corpus.folder, f"sites/{host_name(summary['site'])}.json", summary)
            totals.add(summary)
            report.add_summary(summary)
            report.cuts.add(summary)
            await _add_samples(corpus.counts, summary, samples)
        lines = samples.run("SELECT line FROM scratch ORDER BY rowid")
        corpus.folder.write_text(FILTERED, (f"{line}\n" for (line,) in lines))


def _add_records(summary: SiteSummary, records: WrittenRecords) -> None:
    site = summary["site"]
    summary["cuts"] += records.cuts.of(site)
    if own := records.by_site.get(site):
        summary["records"], summary["fill_rates"] = own.records, own.to_json()


async def _add_samples(counts: Counts, summary: SiteSummary, samples: ScratchTable) -> None:
    for rule in summary["filtered_counts"]:
        for line in await counts.filtered_sample(summary["site"], rule):
            samples.run("INSERT INTO scratch VALUES (?)", [to_json(mask_data(line))])


def _write_queue(folder: CrawlFolder, queue: ScratchTable, blocked: set[str]) -> None:
    queue.run("CREATE TABLE blocked (site PRIMARY KEY)")
    for site in blocked:
        queue.run("INSERT INTO blocked VALUES (?)", [site])
    rows = queue.run(
        "SELECT item, site FROM scratch ORDER BY site NOT IN blocked, tier, site, depth, rowid"
    )
    items = (json.loads(item) | {"site_blocked": site in blocked} for item, site in rows)
    folder.write_text(QUEUE, (f"{to_json(item)}\n" for item in items))


def _write_json(folder: CrawlFolder, name: str, data: Mapping[str, Any]) -> None:
    folder.write_text(name, [_indented(data), "\n"])


def _indented(data: Mapping[str, Any]) -> str:
    """Indent an object, but give each item of a long list one line, which is far faster."""
    members = []
    for key, value in data.items():
        if isinstance(value, list) and len(value) > _A_LONG_LIST:
            text = "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n]"
        else:
            text = json.dumps(value, indent=2)
        members.append(f"{json.dumps(key)}: {text}")
    return "{\n  " + ",\n".join(members).replace("\n", "\n  ") + "\n}"
