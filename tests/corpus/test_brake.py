"""The brake's thresholds, on sites of every size."""

import pytest

from occam_crawler.corpus.brake import held_back
from occam_crawler.store.captures import Suspect
from occam_crawler.store.suspects import SitePass


def held(sound, gone=(), replaced=(), standing=None):
    """`replaced` has pairs of a path and its new text."""
    suspects = {path: Suspect(f"http://a.test{path}", "gone", path) for path in gone}
    suspects |= {
        p: Suspect(f"http://a.test{p}", "same_text", p, text, text) for p, text in replaced
    }
    urls = [f"http://a.test{path}" for path in sound]
    standing = standing or len(urls) + len(suspects)
    return set(held_back(SitePass("a.test", suspects, urls, standing, set(), set())))


def paths(count, directory="/p", start=0):
    return [f"{directory}{n}" for n in range(start, start + count)]


@pytest.mark.parametrize(
    ("pages", "most_gone_at_once"), [(2, 1), (8, 3), (20, 6), (100, 14), (100_000, 10_004)]
)
def test_a_few_deletions_pass_and_one_more_is_an_outage(pages, most_gone_at_once):
    for count, expected in ((most_gone_at_once, 0), (most_gone_at_once + 1, most_gone_at_once + 1)):
        assert len(held(paths(pages - count, start=count), paths(count))) == expected


def test_a_directorys_outage_is_held_and_a_deletion_elsewhere_is_not():
    down = paths(12, "/docs/api/")
    assert held([*paths(50_000), *paths(40, "/docs/")], [*down, "/old"]) == set(down)


def test_only_the_pages_that_were_asked_for_count():
    assert len(held([], paths(20), standing=100_000)) == 20
    assert held([], paths(2), standing=100_000) == set()


def test_one_text_at_three_urls_is_a_notice_and_rewritten_pages_are_not():
    notices = [(path, "notice") for path in paths(3, "/n")]
    rewritten = [(path, path) for path in paths(900, "/r")]
    assert held(paths(100), replaced=notices + rewritten) == set(paths(3, "/n"))
