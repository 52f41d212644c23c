"""The files that are made from a crawl's records."""

import json
from collections.abc import AsyncIterator
from typing import Any

from occam_crawler.crawl.state import Crawl
from occam_crawler.report.html import render_html
from occam_crawler.report.metrics import Report
from occam_crawler.report.sites import site_summaries
from occam_crawler.store.monkey import is_wholly_blocked
from occam_crawler.store.names import host_name
from occam_crawler.store.work import to_json

WARC = "pages.warc.gz"


async def rebuild_manifest(crawl: Crawl) -> None:
    """Make the manifest and pages/ agree with the records."""
    saved: set[str] = set()

    async def lines() -> AsyncIterator[str]:
        async for record in crawl.records.all():
            saved.add(record.html_path or "")
            yield record.json

    await crawl.folder.rewrite_manifest(lines())
    crawl.folder.remove_pages_except(saved)
    crawl.manifest_is_stale = False


async def write_outputs(crawl: Crawl) -> dict[str, dict[str, Any]]:
    """Write all that waits for a crawl's end, and return each site's summary."""
    folder = crawl.folder
    if crawl.manifest_is_stale or crawl.worker:
        await rebuild_manifest(crawl)
    report, items = Report(), []
    async for record in crawl.records.all():
        report.add(json.loads(record.json), folder.path)
        if record.monkey:
            items.append(json.loads(record.monkey))
    blocked = {site for site, t in report.sites.items() if is_wholly_blocked(t.queued, t.counted)}
    await crawl.runtime.monkey.flag(report.sites, blocked)
    items.sort(key=lambda i: (i["site"] not in blocked, i["tier"], i["site"], i["depth"]))
    queue = (to_json(item | {"site_blocked": item["site"] in blocked}) for item in items)
    folder.write("monkey.jsonl", "".join(f"{line}\n" for line in queue).encode())

    summaries = await site_summaries(report, crawl.records, crawl.limits, blocked)
    for site, summary in summaries.items():
        folder.write(f"sites/{host_name(site)}.json", _pretty(summary))
    folder.write("report.json", _pretty(report.to_json()))
    folder.write("report.html", render_html(report).encode(errors="replace"))
    if crawl.runtime.options.warc:
        from occam_crawler.store.warc import warcinfo

        folder.join_warc(WARC, warcinfo(WARC))
    return summaries


def _pretty(data: Any) -> bytes:
    return (json.dumps(data, indent=2) + "\n").encode()
