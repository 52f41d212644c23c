"""A labelled folder of real pages, which is not part of the project."""

import os
from pathlib import Path

from occam_crawler.verdict.classifier import classify
from tests.support.crawling import ROOT
from training.labelled import labelled_pages

FOLDER = Path(os.environ.get("LABELLED_PAGES", ROOT.parent / "shared/pages"))


def scores():
    """Return the number of pages, of real ones, of those that are kept, and of false successes."""
    pairs = [(each.kind is None, classify(each.page()).ok) for each in labelled_pages([FOLDER])]
    real = sum(is_real for is_real, _ in pairs)
    return len(pairs), real, pairs.count((True, True)), pairs.count((False, True))
