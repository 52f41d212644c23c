"""The benchmarks of refreshing, and of crawling and exporting a large corpus."""

import json
from contextlib import closing
from pathlib import Path

from tests.benchmarks.measure import measure, ranges, summary
from tests.benchmarks.running import (
    CONCURRENCY,
    PER_HOST,
    ROUNDS,
    SCRATCH,
    new_folder,
    ours,
    python_of,
)
from tests.benchmarks.sites import OpenSites
from tests.support.crawling import BIN, Output
from tests.support.postgres import postgres_server


def command(*arguments):
    return measure([[BIN / "occam", *arguments]], [], set(), SCRATCH)


def _requests_alone(out):
    lines = Output(out).lines
    etags = {line["url"]: f'"{(out / line["html_path"]).stat().st_size}"' for line in lines}
    (file := out / "etags.json").write_text(json.dumps(etags))
    script = Path(__file__).with_name("peers") / "conditional_peer.py"
    return measure([[python_of("scrapy"), script, file, CONCURRENCY, PER_HOST]], [], set(), SCRATCH)


def refresh():
    """2,000 unchanged pages that have ETags, beside their first crawl"""
    runs, sent = {"crawl": [], "refresh": [], "the requests alone": [], "rebuild": []}, {}
    for _ in range(ROUNDS):
        with closing(OpenSites(8, 250)) as sites:
            runs["crawl"].append(ours(sites, out=(out := new_folder())))
            sent["crawl"] = sites.bytes_sent
            runs["refresh"].append(command("refresh", out, f"-sOCCAM_STATE_DIR={out}/state"))
            sent["refresh"] = sites.bytes_sent - sent["crawl"]
            runs["the requests alone"].append(_requests_alone(out))
        assert (out / "passes/0002.jsonl").read_text() == ""
        runs["rebuild"].append(command("rebuild", out))
    for name, own in runs.items():
        print(f"  {name:34}{summary(own)}; {ranges(own)}")
    cpu = summary(runs["refresh"]).cpu / summary(runs["crawl"]).cpu
    print(f"  {cpu:.2f} of the CPU, and {sent['refresh'] / sent['crawl']:.1%} of the bytes")


def _small_and_large(*options):
    """Crawl 20,000 pages and then 200,000, and yield each one's folder."""
    for pages in (20_000, 200_000):
        with closing(OpenSites(8, pages // 8, paragraphs=4)) as sites:
            own = [option.format(pages=pages) for option in options]
            run = ours(sites, *own, out=(out := new_folder()))
        print(
            f"  {pages:>7,} pages {run}; {1000 * run.cpu / pages:.2f} ms of CPU a page", flush=True
        )
        yield out


def scale():
    """Crawling and exporting 200,000 open pages of 5 KB beside 20,000"""
    for out in _small_and_large():
        for name, *options in (["pages.jsonl"], ["chunks.parquet", "--chunk-chars=2000"]):
            run = command("export", out, "--to", out / name, *options)
            print(f"    {' '.join((name, *options)):36}{run}", flush=True)


def fleet_scale():
    """The same crawls, by one worker of a fleet"""
    with postgres_server() as server:
        list(_small_and_large(f"-sOCCAM_FRONTIER_URL={server.url}", "-acrawl_id={pages}"))
