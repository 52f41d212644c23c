"""The benchmarks of `occam serve`."""

import asyncio
import os
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles
from threading import Event

import psutil

from occam_crawler import Reader
from occam_crawler.urls.parsing import host_of
from tests.benchmarks.reading import settings
from tests.benchmarks.running import ROUNDS, new_folder
from tests.benchmarks.sites import RealSites
from tests.support import documents, pages
from tests.support import serving as support
from tests.support.crawling import Workplace
from tests.support.system import descendants, wait_until
from tests.support.web import Reply, Site

REQUESTS = int(os.environ.get("REQUESTS", "5000"))
_BATCH, _CLIENTS = 500, 8
_WARM_UP = 16
_REFRESH = re.compile(rb"(?i)http-equiv\s*=\s*.?refresh")
"""A page that has this may lead on to its own host."""
_SECONDS_TO_HANG = 2
_HOSTS = [f"127.0.3.{n + 1}" for n in range(11)]
_PROGRAMS = {"scrapy_process": "reader", "worker_process": "workers"}


@contextmanager
def _server(hosts, playbook):
    """Yield a server, and the settings for a Reader that reads as it does."""
    (folder := new_folder()).mkdir()
    place, playbooks = Workplace(folder), {host: dict(playbook) for host in hosts}
    own = {"OCCAM_PLAYBOOKS": place.write("playbooks.yaml", playbooks)}
    flags = f"-sOCCAM_PLAYBOOKS={own['OCCAM_PLAYBOOKS']}", "-sOCCAM_ALLOW_PRIVATE=127.0.0.0/8"
    with support.serving(place, *flags) as server:
        yield server, settings(**own)


def _load():
    return f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"


async def _pairs(server, reader, urls):
    """Return the ms of a read and of a scrape, for each page. They take turns to go first."""

    async def read(url):
        result = await reader.read(url)
        assert result.backend == "http"
        return result.ok

    async def scrape(url):
        return server.post("/v2/scrape", json={"url": url}).json()["success"]

    pairs = []
    for number, url in enumerate(urls):
        taken, succeeded = {}, []
        for way in (read, scrape) if number % 2 else (scrape, read):
            started = time.perf_counter()
            succeeded.append(await way(url))
            taken[way] = (time.perf_counter() - started) * 1000
        if all(succeeded):
            pairs.append((taken[read], taken[scrape]))
    return pairs


def serving():
    """A warm scrape through the server beside a warm `Reader.read`, on 200 real pages"""
    if not (folder := os.environ.get("WCXB")):
        print("  skipped: set WCXB")
        return

    async def measure(server, own, urls):
        async with Reader(own) as reader:
            await _pairs(server, reader, urls[:_WARM_UP])
            return await _pairs(server, reader, urls[_WARM_UP:] * ROUNDS)

    # No browser, since these pages would call their own hosts.
    playbook = {"backend_policy": "http", "max_attempts": 1}
    count = 200 + _WARM_UP
    with (
        closing(RealSites(Path(folder), count)) as sites,
        _server(map(host_of, sites.seeds), playbook) as (server, own),
    ):
        urls = [f"{seed}p/{n}" for n in range(count // 8) for seed in sites.seeds]
        staying = [url for url in urls if not _REFRESH.search(server.get(url).content)]
        pairs = asyncio.run(measure(server, own, staying))
    reads, scrapes = zip(*pairs, strict=True)
    for name, times in (("Reader.read", reads), ("POST /v2/scrape", scrapes)):
        print(f"  {name:34}{median(times):.1f} ms median, {quantiles(times, n=10)[-1]:.1f} ms p90")
    added = median(scrape - read for read, scrape in pairs)
    print(f"  the server adds {added:.1f} ms at the median of {len(pairs)} pairs; {_load()}")


class _Mix:
    """Each kind of request, as a method that takes a number and checks the answer."""

    def __init__(self, server, stack):
        self._server, self._pdf = server, documents.pdf("Dogs travel on deck.")
        self._reached = {}
        self._open = [self._site(stack, n, self._page) for n in range(1, 9)]
        self._walled = self._site(stack, 9, lambda hit: Reply(pages.LOGIN, 401))
        self._scripted = self._site(stack, 10, lambda hit: pages.shell(hit.path))
        self._hanging = self._site(stack, 11, self._hang)

    def batch(self):
        shares = {self.wall: 50, self.bad: 50, self.parse: 40, self.disconnect: 40}
        shares |= {self.own_options: 60, self.map: 16, self.browser_page: 4, self.job: 1}
        shares[self.scrape] = _BATCH - sum(shares.values())
        return list(Counter(shares).elements())

    def scrape(self, n):
        formats = ["markdown", "html", "links"][: n % 3 + 1]
        self._server.good("scrape", url=self._open[n % 8].url(f"/{n}"), formats=formats)

    def own_options(self, n):
        options = {"headers": {"Cookie": f"client={n}"}, "excludeTags": [f".c{n}"]}
        self._server.good("scrape", url=self._open[n % 8].url(f"/{n}"), **options)

    def wall(self, n):
        assert self._server.post("/v2/scrape", json={"url": self._walled.url(f"/{n}")}).is_error

    def bad(self, n):
        path, body = [("/v2/scrape", "{"), ("/v2/map", f'{{"url": {n}}}'), (f"/{n}", "")][n % 3]
        assert self._server.post(path, content=body).is_client_error

    def parse(self, n):
        file = (f"{n}.pdf", self._pdf) if n % 2 else (f"{n}.html", pages.distinct(str(n)))
        assert self._server.post("/v2/parse", files={"file": file}).is_success

    def disconnect(self, n):
        reached = self._reached[f"/{n}"] = Event()
        with self._server.abandonable("/v2/scrape", {"url": self._hanging.url(f"/{n}")}):
            assert reached.wait(60)

    def map(self, n):
        assert self._server.good("map", url=self._open[n % 8].url())["links"]

    def browser_page(self, n):
        options = {"headers": {"Cookie": f"client={n}"}} if n % 2 else {}
        self._server.good("scrape", url=self._scripted.url(f"/{n}"), **options)

    def job(self, n):
        job = self._server.good("crawl", url=self._open[n % 8].url(), limit=3)
        assert self._server.ended(job)["data"]

    def _site(self, stack, number, answer):
        return stack.enter_context(closing(Site({"*": answer}, _HOSTS[number - 1])))

    def _page(self, hit):
        return pages.distinct(hit.path, links=["/a", "/b"])

    def _hang(self, hit):
        self._reached.pop(hit.path).set()
        time.sleep(_SECONDS_TO_HANG)
        return pages.article()


def _used_by(pid):
    """Return the MB and the descriptors of each part of a server's process tree."""
    memory, descriptors = Counter(), Counter()
    for each, line in {pid: "", **descendants(pid)}.items():
        named = (part for module, part in _PROGRAMS.items() if module in line)
        part = "server" if each == pid else next(named, "browser")
        with suppress(psutil.Error):
            process = psutil.Process(each)
            memory[part] += process.memory_info().rss / 2**20
            descriptors[part] += process.num_fds()
    return memory, descriptors


def many_requests():
    """5,000 mixed requests, 8 at once: MB and descriptors of the server's processes"""
    chance, parts = random.Random(0), ("server", "reader", "workers", "browser")
    print(f"  {'requests':>8}" + "".join(f"{part:>14}" for part in (*parts, "all")))
    with ExitStack() as stack:
        server, _ = stack.enter_context(_server(_HOSTS, {"delay_seconds": 0.05}))
        mix, clients = _Mix(server, stack), stack.enter_context(ThreadPoolExecutor(_CLIENTS))
        for done in range(0, REQUESTS, _BATCH):
            batch = chance.sample(mix.batch(), _BATCH)
            for sent in [clients.submit(send, n) for n, send in enumerate(batch, done)]:
                sent.result()
            wait_until(lambda: not server.metric("occam_reads_in_progress"))
            memory, descriptors = _used_by(server.process.pid)
            cells = [(memory[part], descriptors[part]) for part in parts]
            cells.append((memory.total(), descriptors.total()))
            row = "".join(f"{megabytes:9.1f}{count:5}" for megabytes, count in cells)
            print(f"  {done + _BATCH:>8,}{row}", flush=True)
    print(f"  {_load()}")
