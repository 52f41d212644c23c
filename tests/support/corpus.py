"""A labelled folder of real pages, which is not part of the project."""

import csv
import os
from pathlib import Path

from occam_crawler.access.classifier import classify
from occam_crawler.access.page import Page
from tests.support.crawling import ROOT

FOLDER = Path(os.environ.get("LABELLED_PAGES", ROOT.parent / "shared/pages"))


def scores():
    """Return, for the tuning set and the held-out third: (pages, real, real kept, false successes).

    Every third file by name is held out.
    """
    with (FOLDER / "labels.tsv").open() as labels:
        rows = sorted(csv.DictReader(labels, delimiter="\t"), key=lambda row: row["file"])
    judged = {"tuning": [], "held out": []}
    for index, row in enumerate(rows):
        page = Page(
            "http://saved.invalid/",
            (FOLDER / row["file"]).read_bytes(),
            headers={"content-type": "text/html"},
        )
        judged["held out" if index % 3 == 2 else "tuning"].append(
            (row["label"] == "content", classify(page).ok)
        )
    return {
        name: (
            len(pairs),
            sum(real for real, _ in pairs),
            pairs.count((True, True)),
            pairs.count((False, True)),
        )
        for name, pairs in judged.items()
    }
