"""Every benchmark, or those that are named: ./run python -m tests.benchmarks [NAME...]"""

import json
import os
import shutil
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from tests.benchmarks.completeness import completeness
from tests.benchmarks.corpus import fleet_scale, refresh, scale
from tests.benchmarks.document_folder import document_folder
from tests.benchmarks.documents import office_files, pdf_tables, scans
from tests.benchmarks.frontier import BATCH, claim_cost
from tests.benchmarks.growth import growth, long_lists
from tests.benchmarks.large_pages import memory_around_large_pages
from tests.benchmarks.measure import measure
from tests.benchmarks.questions import guided_crawls, precise_reads
from tests.benchmarks.reading import many_reads, reads_at_once, warm_reads
from tests.benchmarks.records import learnt_records, records_cost
from tests.benchmarks.running import (
    SCRATCH,
    compare,
    new_folder,
    our_command,
    ours,
    peer,
    spider_rs,
)
from tests.benchmarks.serving import many_requests, serving
from tests.benchmarks.sites import BroadSites, MixedSites, OpenSites, RealSites, ScriptedSite
from tests.benchmarks.template_losses import template_losses
from tests.support import corpus
from tests.support.postgres import postgres_server

REAL_PAGES = os.environ.get("WCXB")


def on_mixed_sites(crawl):
    def run():
        with closing(MixedSites()) as sites:
            return crawl(sites)

    return run


def accuracy():
    """The classifier on the labelled pages"""
    if not corpus.FOLDER:
        print("  skipped: set LABELLED_PAGES")
        return
    pages, real, kept, false = corpus.scores()
    print(f"  {pages} pages; {kept} of {real} real ones kept; {false} false successes")


def open_pages():
    """2,000 open pages on 8 hosts"""
    with closing(OpenSites(8, 250)) as sites:
        own, stock = compare(
            {"occam_crawler": lambda: ours(sites), "stock Scrapy": lambda: peer("scrapy", sites)}
        )
    print(f"  {stock.wall / own.wall:.2f} times the speed, at {own.cpu / stock.cpu:.2f} of the CPU")


def real_pages():
    """1,000 real pages on 8 hosts, saved as HTML and as Markdown"""
    if not REAL_PAGES:
        print("  skipped: set WCXB")
        return
    with closing(RealSites(Path(REAL_PAGES), 1000)) as sites:
        own, *others = compare(
            {
                "occam_crawler": lambda: ours(sites, *sites.ARGUMENTS),
                "Scrapy with Trafilatura": lambda: peer("scrapy", sites, "markdown", limit=600),
                "Crawlee with html-to-markdown": lambda: peer("crawlee", sites, limit=600),
                "spider-rs with html-to-markdown": lambda: spider_rs(sites),
            }
        )
    for other in others:
        print(
            f"  {other.wall / own.wall:.2f} times the speed,"
            f" at {own.cpu / other.cpu:.2f} of the CPU"
        )


def checks():
    """A static site of 1,000 pages that have scripts, with checks and without"""
    requests = {}

    def crawl(allowed):
        site.page_requests = 0
        (config := new_folder().with_suffix(".yaml")).write_text(f"access: {{checks: {allowed}}}")
        run = ours(site, f"-aconfig={config}")
        requests[allowed] = max(requests.get(allowed, 0), site.page_requests)
        return run

    with closing(ScriptedSite(1000)) as site:
        on, off = compare({f"checks: {each}": partial(crawl, each) for each in ("true", "false")})
    print(
        f"  {requests['true']} requests for pages beside {requests['false']},"
        f" and {on.cpu / off.cpu - 1:.0%} more CPU"
    )


def start():
    """A crawl of one page"""
    with closing(OpenSites(1, 1)) as site:
        runs = {"occam_crawler": (), "with no workers": ("-sOCCAM_WORKERS=0",)}
        compare({name: partial(ours, site, *flags) for name, flags in runs.items()}, rounds=9)


def broad():
    """10,000 hosts of two pages beside 1,000, under `ulimit -n 512`"""

    def crawl(hosts):
        out, seeds = new_folder(), SCRATCH / "seeds.txt"
        with closing(BroadSites(hosts)) as sites:
            seeds.write_text("\n".join(sites.seeds))
            command = ["prlimit", "--nofile=512", *our_command(seeds, out)]
            return measure([command], [out / "pages"], sites.tokens, SCRATCH)

    few, many = compare({f"{n:,}": partial(crawl, n) for n in (1000, 10_000)}, rounds=1)
    print(f"  {many.peak_mb / few.peak_mb:.2f} times the memory")


def large_pages():
    """One very large page, and then small ones"""
    for name, (peak, after) in memory_around_large_pages(our_command, new_folder):
        print(f"  {name:34}{peak:4.0f} MB at the peak, {after:4.0f} MB afterwards", flush=True)


def mixed(program="chromium", other="scrapy"):
    """180 pages on nine sites, of which 156 can be had, beside scrapy-playwright"""
    browser = shutil.which(program)
    contenders = {
        "occam_crawler": lambda sites: ours(sites, f"-sOCCAM_BROWSER_PATH={browser}"),
        other: lambda sites: peer(other, sites, browser),
    }
    own, theirs = compare({name: on_mixed_sites(crawl) for name, crawl in contenders.items()})
    print(f"  {own.cpu / theirs.cpu:.3f} of the CPU, {own.wall / theirs.wall:.2f} of the wall time")


def mixed_in_shell():
    """The same, with Chromium's headless shell"""
    mixed("chromium-headless-shell")


def mixed_scrapling():
    """The same, beside Scrapling"""
    mixed(other="scrapling")


def modes():
    """The same sites, static beside adaptive. Tier 1 is the first five kinds."""
    for mode in ("static", "adaptive"):
        out, seeds = new_folder(), SCRATCH / "seeds.csv"
        with closing(MixedSites()) as sites:
            rows = (f"{url},{1 if n < 5 else 2}\n" for n, url in enumerate(sites.seeds))
            seeds.write_text("url,tier\n" + "".join(rows))
            run = ours(sites, f"-aaccess_escalation_mode={mode}", seeds=seeds, out=out)
        report = json.loads((out / "report.json").read_text())
        rates = (
            report["access_effective_success_rate"],
            report["access_effective_success_rate_by_tier"]["1"],
        )
        print(
            f"  {mode:10}{run}; of {report['counted_urls']} URLs {rates[0]:.1%}, tier "
            f"1 {rates[1]:.1%}"
        )


def fleet():
    """One worker beside two: 800 pages on 8 hosts that take 0.5 s each, 8 at a time for a worker"""

    def crawl(workers):
        outs = [new_folder() for _ in range(workers)]
        shared = [f"-sOCCAM_FRONTIER_URL={server.url}", f"-acrawl_id={outs[0].name}"]
        commands = [our_command(",".join(sites.seeds), out, *shared, concurrency=8) for out in outs]
        return measure(commands, [out / "pages" for out in outs], sites.tokens, SCRATCH)

    with postgres_server() as server, closing(OpenSites(8, 100, latency=0.5)) as sites:
        one, two = compare(
            {"one worker": lambda: crawl(1), "two workers": lambda: crawl(2)}, rounds=1
        )
    print(f"  {one.wall / two.wall:.2f} times as fast")


def claims():
    """The cost of a claim, by the length of the queue"""
    with postgres_server() as server:
        for name, url in (("SQLite", ""), ("PostgreSQL", server.url)):
            for queued in (10_000, 1_000_000):
                claim, commit = claim_cost(new_folder(), url, queued)
                print(
                    f"  {name:11}{queued:>10,} queued: {claim:.2f} ms to claim "
                    f"{BATCH}, {commit:.2f} ms to finish them",
                    flush=True,
                )


BENCHMARKS = {
    f.__name__: f
    for f in (
        accuracy,
        completeness,
        template_losses,
        start,
        real_pages,
        open_pages,
        checks,
        mixed,
        mixed_in_shell,
        mixed_scrapling,
        modes,
        large_pages,
        growth,
        long_lists,
        broad,
        scale,
        fleet_scale,
        fleet,
        claims,
        refresh,
        pdf_tables,
        scans,
        office_files,
        document_folder,
        learnt_records,
        records_cost,
        precise_reads,
        guided_crawls,
        warm_reads,
        reads_at_once,
        many_reads,
        serving,
        many_requests,
    )
}

if __name__ == "__main__":
    try:
        if set(sys.argv[1:]) - BENCHMARKS.keys():
            sys.exit(f"The benchmarks are: {', '.join(BENCHMARKS)}")
        for name in sys.argv[1:] or BENCHMARKS:
            print(f"{name}: {BENCHMARKS[name].__doc__}", flush=True)
            BENCHMARKS[name]()
    finally:
        shutil.rmtree(SCRATCH)
