"""The classifier on real captured pages."""

import pytest

from tests.support import corpus


@pytest.mark.skipif(
    not corpus.FOLDER, reason="LABELLED_PAGES names no folder of the captured pages"
)
def test_few_successes_are_false_and_real_pages_are_kept():
    _, real, kept, false = corpus.scores()
    assert false / (kept + false) < 0.05
    assert kept / real >= 0.97
