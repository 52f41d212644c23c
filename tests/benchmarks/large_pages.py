"""The memory that one very large page takes, and what is left of it afterwards."""

import subprocess
import time
from contextlib import closing, suppress

import psutil

from tests.benchmarks.measure import crawler_memory
from tests.support import pages
from tests.support.web import Site, slow

_ROW = "<tr><td>{0}</td><td>Crate of herring</td><td>{0}.50</td><td>North quay</td></tr>"
LARGE = {
    "30 MB of prose": f"<p>{pages.PROSE}</p>" * (30 * 10**6 // (len(pages.PROSE) + 7)),
    "a table of 150,000 rows": f"<table>{''.join(map(_ROW.format, range(150_000)))}</table>",
}


def memory_around_large_pages(our_command, new_folder):
    """Yield each page's name, with the crawl's MB at its peak and two pages later."""
    for name, content in LARGE.items():
        routes = {
            "/": pages.document(
                "Large", f"<main><h1>Large</h1>{content}<a href=/next>On</a></main>"
            ),
            "/next": pages.article("Next", ["/last"]),
            "/last": slow(1, pages.article("Last")),
        }
        with closing(Site(routes)) as site:
            command = list(map(str, our_command(site.url(), new_folder())))
            process, peak, after = subprocess.Popen(command, stdout=subprocess.DEVNULL), 0, 0
            while process.poll() is None:
                with suppress(psutil.Error, OSError):
                    now = crawler_memory(process.pid)
                    peak, after = max(peak, now), max(after, now * len(site.hits("/last")))
                time.sleep(0.002)
        yield name, (peak / 2**20, after / 2**20)
