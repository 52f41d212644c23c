"""Every benchmark, or those that are named: ./run python -m tests.benchmarks [NAME...]"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

from tests.benchmarks.frontier import BATCH, claim_cost
from tests.benchmarks.measure import measure, summary
from tests.benchmarks.sites import MixedSites, OpenSites
from tests.support import corpus
from tests.support.crawling import BIN, ROOT
from tests.support.postgres import postgres_server

CONCURRENCY, PER_HOST = 16, 8
ROUNDS = int(os.environ.get("ROUNDS", "3"))
PEER_SECONDS, PEER_TRIES = 90, 6
PEERS = {
    "scrapy": ["scrapy==2.19.*", "scrapy-playwright==0.0.48"],
    "scrapling": ["scrapling[fetchers]==0.5"],
}
SCRATCH = Path(tempfile.mkdtemp(prefix="occam-benchmarks-"))
_numbers = count()


def new_folder():
    return SCRATCH / f"run{next(_numbers)}"


def our_command(seeds, out, *extra, concurrency=CONCURRENCY):
    settings = {
        "CONCURRENT_REQUESTS": concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": PER_HOST,
        "DOWNLOAD_DELAY": 0,
        "OCCAM_STATE_DIR": out / "state",
    }
    arguments = [f"-aseeds={seeds}", f"-aout={out}", "-amax_pages=100000"]
    return [
        BIN / "occam",
        "crawl",
        "site",
        *arguments,
        *(f"-s{k}={v}" for k, v in settings.items()),
        *extra,
    ]


def ours(sites, *extra, seeds=None, out=None):
    out = out or new_folder()
    command = our_command(seeds or ",".join(sites.seeds), out, *extra)
    return measure([command], [out / "pages"], sites.tokens, SCRATCH)


def peer(name, sites, *extra):
    environment = ROOT / ".venv/peers" / name
    if not (environment / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", *PEERS[name]], check=True)
        (environment / "ready").touch()
    out, script = new_folder(), Path(__file__).with_name("peers") / f"{name}_peer.py"
    command = [
        environment / "bin/python",
        script,
        out,
        ",".join(sites.seeds),
        CONCURRENCY,
        PER_HOST,
        *extra,
    ]
    return measure([command], [out], sites.tokens, SCRATCH, PEER_SECONDS)


def until_it_ends(name, run):
    """scrapy-playwright often hangs on a page that navigates. Such a run is not counted."""
    for _ in range(PEER_TRIES):
        if finished := run():
            return finished
        print(f"  {name} hung, and is run again", flush=True)
    sys.exit(f"{name} hung {PEER_TRIES} times in a row")


def compare(contenders, rounds=ROUNDS):
    """Run each in turn for some rounds, and print and return each one's summary."""
    runs = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            runs[name].append(until_it_ends(name, run))
    summaries = {name: summary(own) for name, own in runs.items()}
    for name, own in runs.items():
        each = ", ".join(f"{run.cpu:.1f}" for run in own)
        print(f"  {name:34}{summaries[name]}; CPU by round: {each}", flush=True)
    return summaries.values()


def on_mixed_sites(crawl):
    def run():
        with closing(MixedSites()) as sites:
            return crawl(sites)

    return run


def accuracy():
    """The classifier on the labelled pages"""
    if not corpus.FOLDER.is_dir():
        print("  skipped: set LABELLED_PAGES")
        return
    for name, (pages, real, kept, false) in corpus.scores().items():
        print(f"  {name}: {pages} pages; {kept} of {real} real ones kept; {false} false successes")


def open_pages():
    """2,000 open pages on 8 hosts"""
    with closing(OpenSites(8, 250)) as sites:
        own, stock = compare(
            {"occam_crawler": lambda: ours(sites), "stock Scrapy": lambda: peer("scrapy", sites)}
        )
    print(f"  {stock.wall / own.wall:.2f} times the speed, at {own.cpu / stock.cpu:.2f} of the CPU")


def scale():
    """20,000 open pages beside 2,000"""
    with closing(OpenSites(8, 250)) as few, closing(OpenSites(8, 2500)) as many:
        small, large = compare({"2,000": lambda: ours(few), "20,000": lambda: ours(many)}, rounds=1)
    print(f"  {small.wall / 2:.2f} ms and {large.wall / 20:.2f} ms a page")


def mixed():
    """180 pages on nine sites, of which 156 can be had"""
    full, shell = shutil.which("chromium"), shutil.which("chromium-headless-shell")
    contenders = {
        "occam_crawler": lambda sites: ours(sites, f"-sOCCAM_BROWSER_PATH={full}"),
        "scrapy-playwright": lambda sites: peer("scrapy", sites, full),
        "Scrapling": lambda sites: peer("scrapling", sites, full),
        "occam_crawler, headless shell": lambda sites: ours(sites, f"-sOCCAM_BROWSER_PATH={shell}"),
        "scrapy-playwright, headless shell": lambda sites: peer("scrapy", sites, shell),
    }
    own, playwright, scrapling, *_ = compare({n: on_mixed_sites(c) for n, c in contenders.items()})
    for name, other in (("scrapy-playwright", playwright), ("Scrapling", scrapling)):
        print(
            f"  against {name}: {own.cpu / other.cpu:.3f} of the CPU, "
            f"{own.wall / other.wall:.2f} of the wall time"
        )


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


BENCHMARKS = {f.__name__: f for f in (accuracy, open_pages, scale, mixed, modes, fleet, claims)}

if __name__ == "__main__":
    try:
        if set(sys.argv[1:]) - BENCHMARKS.keys():
            sys.exit(f"The benchmarks are: {', '.join(BENCHMARKS)}")
        for name in sys.argv[1:] or BENCHMARKS:
            print(f"{name}: {BENCHMARKS[name].__doc__}", flush=True)
            BENCHMARKS[name]()
    finally:
        shutil.rmtree(SCRATCH)
