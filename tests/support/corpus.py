"""The captured pages that training/labels/captured.tsv labels. They are not in the repository."""

import os
from pathlib import Path

from occam_crawler.verdict.classifier import classify
from training.labelled import CAPTURED, labelled_pages

FOLDER = os.environ.get("LABELLED_PAGES")


def scores():
    """Return the number of pages, of real ones, of those that are kept, and of false successes."""
    pages = labelled_pages(CAPTURED, [Path(FOLDER)])
    assert pages, f"{FOLDER} has none of the pages of {CAPTURED.name}"
    pairs = [(each.kind is None, classify(each.page()).ok) for each in pages]
    real = sum(is_real for is_real, _ in pairs)
    return len(pairs), real, pairs.count((True, True)), pairs.count((False, True))
