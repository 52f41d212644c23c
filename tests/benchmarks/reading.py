"""The benchmarks of `Reader`."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import mean, median

import psutil

from occam_crawler import Reader
from tests.benchmarks.running import ROUNDS, new_folder, python_of
from tests.benchmarks.sites import BroadSites, MixedSites, OpenSites, RealSites
from tests.support.releases import RELEASES, unpack

AT_ONCE = """
import sys, occam_crawler
from concurrent.futures import ThreadPoolExecutor
assert all(result.ok for result in ThreadPoolExecutor(20).map(occam_crawler.read, sys.argv[1:]))
"""


def settings(**more):
    return {"OCCAM_ALLOW_PRIVATE": "127.0.0.0/8", "OCCAM_STATE_DIR": str(new_folder()), **more}


def used_under(pid=None):
    """Return the MB and the descriptors of the processes under one."""
    memory = descriptors = 0
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            memory, descriptors = (
                memory + process.memory_info().rss,
                descriptors + process.num_fds(),
            )
    return memory / 2**20, descriptors


def in_turn(label, urls, browser=None):
    async def own():
        seconds, more = [], {"OCCAM_BROWSER_PATH": browser} if browser else {}
        async with Reader(settings(**more)) as reader:
            for url in urls:
                started = time.perf_counter()
                result = await reader.read(url, backend_policy=None if browser else "http")
                seconds.append(time.perf_counter() - started)
                assert not browser or "tok" in result.markdown
        return seconds[5:]

    def peer():
        (listed := new_folder()).write_text("\n".join(urls))
        script = Path(__file__).with_name("peers") / "reading_peer.py"
        command = [python_of("crawl4ai" if browser else "scrapy"), script, listed]
        env = os.environ | {
            "CRAWL4_AI_BASE_DIRECTORY": str(new_folder()),
            "CRAWL4AI_NO_CLOUD_NOTICE": "1",
        }
        output = subprocess.check_output(command + [browser] * bool(browser), env=env)
        return json.loads(output.splitlines()[-1])

    rounds = [(asyncio.run(own()), peer()) for _ in range(ROUNDS)]
    for name, runs in zip(("Reader", label), zip(*rounds, strict=True), strict=True):
        middle, average = (median(map(kind, runs)) * 1000 for kind in (median, mean))
        print(f"  {name:34}{middle:.0f} ms median, {average:.0f} ms mean", flush=True)


def warm_reads():
    """One read after another: 120 real pages, and 35 script-only ones"""
    if folder := os.environ.get("WCXB"):
        with closing(RealSites(Path(folder), 1000)) as sites:
            urls = [f"{seed}p/{n}" for n in range(0, 125, 8) for seed in sites.seeds][:125]
            in_turn("httpx with Trafilatura", urls)
    with closing(MixedSites()) as sites:
        urls = [sites.sites["script-only"].url(f"/p/{n % 19 + 1}") for n in range(40)]
        in_turn("Crawl4AI", urls, shutil.which("chromium"))


def reads_at_once():
    """Twenty calls of `read` at once, beside the first release's"""
    (folder := new_folder()).mkdir()
    with closing(OpenSites(1, 20, latency=1)) as site:
        urls = [site.seeds[0].removesuffix("0") + str(n) for n in range(20)]
        for name, release in (("today", {}), (RELEASES[0], unpack(RELEASES[0], folder))):
            env, peak = os.environ | settings() | release, 0
            process = subprocess.Popen([sys.executable, "-P", "-c", AT_ONCE, *urls], env=env)
            while process.poll() is None:
                peak = max(peak, used_under()[0])
                time.sleep(0.1)
            assert process.returncode == 0
            print(f"  {name:34}{peak:.0f} MB", flush=True)


def many_reads():
    """10,000 reads of 1,000 hosts"""

    async def read(urls):
        async with Reader(settings()) as reader:
            for reads in range(2000, 10_001, 2000):
                assert all([result.ok async for result in reader.read_many(urls * 2)])
                print("  {:>6,} reads: {:.0f} MB, {} descriptors".format(reads, *used_under()))

    with closing(BroadSites(1000)) as sites:
        asyncio.run(read(sites.seeds))
