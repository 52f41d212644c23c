"""What more analysis workers cost on a folder of documents."""

import json
from contextlib import closing
from functools import partial

from tests.benchmarks.measure import measure
from tests.benchmarks.running import SCRATCH, compare, new_folder, our_command
from tests.support import documents, pages
from tests.support.crawling import Output
from tests.support.web import Site, text

_SIZES = 1, 1, 2, 2, 3, 5, 8, 12, 20, 60
"""Most files are small, and a few are large."""


def _paragraphs(name, count):
    return [pages.prose((name, n), 12) for n in range(count)]


def _rows(size):
    return [[n, f"Crate {size}", n + 0.5, "North quay"] for n in range(size)]


def _files(number, size):
    """Return a file of each of ten kinds, by its extension."""
    lines = partial(_paragraphs, number)
    csv = "\n".join(",".join(map(str, row)) for row in _rows(1500 * size))
    return {
        "pdf": documents.drawn(*(documents.typed(*lines(40)) for _ in range(size))),
        "long.pdf": documents.drawn(*(documents.typed(*lines(40)) for _ in range(3 * size))),
        "docx": documents.word_of(*map(documents.run, lines(40 * size))),
        "xlsx": documents.excel(_rows(200 * size)),
        "pptx": documents.slides(*lines(2 * size)),
        "csv": f"id,lot {number},price,place\n{csv}",
        "json": json.dumps({"lot": number, "rows": _rows(200 * size)}),
        "txt": "\n\n".join(lines(100 * size)),
        "md": "# Notes\n\n" + "\n\n".join(lines(100 * size)),
        "rtf": r"{\rtf1\ansi " + r"\par ".join(lines(40 * size)) + "}",
    }


def document_folder():
    """100 mixed documents with `documents=all`, by default and with one analysis worker"""
    routes = {
        f"/{number}.{extension}": text(body, "application/octet-stream")
        for number, size in enumerate(_SIZES)
        for extension, body in _files(number, size).items()
    }

    def crawl(*settings):
        out = new_folder()
        command = our_command(site.url(), out, "-adocuments=all", *settings)
        run = measure([command], [], set(), SCRATCH)
        run.real = sum(bool(x["document_path"] and x["markdown_path"]) for x in Output(out).lines)
        return run

    with closing(Site({"/": pages.article(links=routes), **routes})) as site:
        default, one = compare({"default": crawl, "one": partial(crawl, "-sOCCAM_WORKERS=1")})
    print(f"  {default.cpu / one.cpu:.2f} of the CPU, {default.wall / one.wall:.2f} of the time")
