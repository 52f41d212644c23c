"""The benchmarks of refreshing and exporting."""

from contextlib import closing

from tests.benchmarks.measure import measure, ranges, summary
from tests.benchmarks.running import ROUNDS, SCRATCH, new_folder, ours
from tests.benchmarks.sites import OpenSites
from tests.support.crawling import BIN


def command(*arguments):
    return measure([[BIN / "occam", *arguments]], [], set(), SCRATCH)


def refresh():
    """2,000 unchanged pages that have ETags, beside their first crawl"""
    runs, sent = {"crawl": [], "refresh": [], "rebuild": []}, {}
    for _ in range(ROUNDS):
        with closing(OpenSites(8, 250)) as sites:
            runs["crawl"].append(ours(sites, out=(out := new_folder())))
            sent["crawl"] = sites.bytes_sent
            runs["refresh"].append(command("refresh", out, f"-sOCCAM_STATE_DIR={out}/state"))
            sent["refresh"] = sites.bytes_sent - sent["crawl"]
        assert (out / "passes/0002.jsonl").read_text() == ""
        runs["rebuild"].append(command("rebuild", out))
    for name, own in runs.items():
        print(f"  {name:34}{summary(own)}; {ranges(own)}")
    cpu = summary(runs["refresh"]).cpu / summary(runs["crawl"]).cpu
    print(f"  {cpu:.2f} of the CPU, and {sent['refresh'] / sent['crawl']:.1%} of the bytes")


def export():
    """Exporting 200,000 pages of 5 KB beside 20,000"""
    for pages_each in (2500, 25_000):
        with closing(OpenSites(8, pages_each, paragraphs=4)) as sites:
            crawl = ours(sites, out=(out := new_folder()))
        print(f"  {8 * pages_each:>7,} {'the crawl':36}{crawl}", flush=True)
        for name, *options in (["pages.jsonl"], ["chunks.parquet", "--chunk-chars=2000"]):
            run = command("export", out, "--to", out / name, *options)
            print(f"  {8 * pages_each:>7,} {' '.join((name, *options)):36}{run}", flush=True)
