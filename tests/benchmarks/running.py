"""Running our crawler and its peers, in turn."""

import os
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from tests.benchmarks.measure import measure, ranges, summary
from tests.support.crawling import BIN, ROOT

CONCURRENCY, PER_HOST = 16, 8
ROUNDS = int(os.environ.get("ROUNDS", "5"))
PEER_SECONDS, PEER_TRIES = 90, 6
PEERS = {
    "scrapy": ["scrapy==2.19.*", "scrapy-playwright==0.0.48", "trafilatura==2.4.0", "httpx"],
    "crawl4ai": ["crawl4ai"],
    "crawlee": ["crawlee[parsel]==1.11.*", "html-to-markdown"],
    "scrapling": ["scrapling[fetchers]==0.5"],
}
_SPIDER_RS = "@spider-rs/spider-rs@0.0.157", "html-to-markdown-node"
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


def python_of(name):
    """Return the interpreter of a peer's own environment."""
    environment = ROOT / ".venv/peers" / name
    ready = environment / "ready"
    if not ready.exists() or ready.read_text() != str(PEERS[name]):
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "-q", *PEERS[name]], check=True)
        ready.write_text(str(PEERS[name]))
    return environment / "bin/python"


def peer(name, sites, *extra, limit=PEER_SECONDS):
    out, script = new_folder(), Path(__file__).with_name("peers") / f"{name}_peer.py"
    command = [
        python_of(name),
        script,
        out,
        ",".join(sites.seeds),
        CONCURRENCY,
        PER_HOST,
        *extra,
    ]
    return measure([command], [out], sites.tokens, SCRATCH, limit)


def spider_rs(sites):
    """Its package on PyPI is source alone, so this takes the last build that npm has."""
    out, folder = new_folder(), ROOT / ".venv/peers/spider"
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, *_SPIDER_RS], check=True)
    script = Path(__file__).with_name("peers") / "spider_peer.cjs"
    command = [
        "env",
        f"NODE_PATH={folder}/node_modules",
        "node",
        script,
        out,
        ",".join(sites.seeds),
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
        print(f"  {name:34}{summaries[name]}; {ranges(own)}", flush=True)
    return summaries.values()
