"""Questions about real manuals. questions.csv is model-labelled, and was written before tuning."""

import csv
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from occam_crawler import read
from tests.benchmarks.running import new_folder
from tests.support.crawling import Workplace
from tests.support.system import running
from tests.support.web import free_port

FIRST_CHARS = 4000
_MANUALS = {
    "python": "/usr/share/doc/python3.11/html",
    "postgresql": "/usr/share/doc/postgresql-doc-15/html",
    "mkdocs": "/usr/share/doc/mkdocs/html",
    "r": "/usr/share/R/doc/manual",
}


def _questions(manual):
    with Path(__file__).with_suffix(".csv").open() as file:
        wanted = manual, os.environ.get("QUESTIONS", "held out")
        return [row for row in csv.DictReader(file) if (row["manual"], row["set"]) == wanted]


@contextmanager
def _served(manual):
    port = free_port()
    with running(
        [sys.executable, "-m", "http.server", port, "-b", "127.0.0.1"], port, cwd=_MANUALS[manual]
    ):
        yield f"http://127.0.0.1:{port}/"


def _has(answer, markdown):
    return answer in " ".join(markdown.translate(dict.fromkeys(b"\\*`")).split())


def precise_reads():
    """Is the answer in the first 4,000 characters of a read with a query?"""
    settings = {"OCCAM_ALLOW_PRIVATE": "127.0.0.1", "OCCAM_STATE_DIR": new_folder()}
    found, without = [], []
    for manual in _MANUALS:
        with _served(manual) as root:
            for row in _questions(manual):
                url, answer = root + row["page"], row["answer"]
                whole = read(url, settings=settings).markdown
                assert _has(answer, whole), row
                part = read(url, settings=settings, query=row["question"]).markdown
                found.append(_has(answer, part[:FIRST_CHARS]))
                without.append(_has(answer, whole[:FIRST_CHARS]))
                if not found[-1]:
                    print(f"  missed: {row['question']}")
    print(f"  {sum(found)} of {len(found)}, and {sum(without)} without the query")


def guided_crawls():
    """The pages that a crawl fetches until it has the one that answers, with a query and without"""
    (folder := new_folder()).mkdir(exist_ok=True)
    place, pairs = Workplace(folder), []

    def order(root, **arguments):
        command, out = place.crawl_command(root, backend_policy="http", **arguments)
        place.scrapy(*command)
        return [line["url"] for line in sorted(out.lines, key=lambda line: line["fetched_at"])]

    for manual in ("python", "postgresql"):
        with _served(manual) as root:
            plain = order(root, max_pages=5000)
            for row in _questions(manual):
                url = root + row["page"]
                guided = order(root, query=row["question"], max_pages=100)
                own = guided.index(url) + 1 if url in guided else float("inf")
                pairs.append((own, plain.index(url) + 1))
                print(f"  {own:>4} of {pairs[-1][1]:>4}  {row['question']}", flush=True)
    shares = [own / plain for own, plain in pairs]
    within = sum(share <= 0.2 for share in shares)
    print(f"  {within} of {len(shares)} within a fifth; the median share is {median(shares):.2f}")
