"""One short text at many URLs."""

import pytest

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.short_texts import alias_group, fingerprint
from occam_crawler.policy.sites.repeats import COPIES, MAX_TEXTS, RepeatedTexts
from tests.support import pages


def text_of(body, path="/a"):
    return fingerprint(Page(RawResponse(f"http://a.test{path}", f"<h1>Notice</h1>{body}".encode())))


def test_what_changes_from_one_showing_to_the_next_is_ignored():
    first = text_of("<p>Not today: /a. Reference: 7f3a21 from 10.0.0.1 at 10:00:01", "/a")
    assert first == text_of("<p>Not today: /b. Reference: 99c0de from 10.9.9.9 at 23:59:59", "/b")


@pytest.mark.parametrize("body", ["<p>Item {}", "<img src=/{}.jpg>", "<a href=/{}>Next</a>"])
def test_a_number_a_picture_or_a_link_tells_pages_apart(body):
    assert text_of(body.format(1)) != text_of(body.format(2))


def test_a_long_page_has_no_fingerprint():
    assert text_of(pages.PROSE * 3) is None


def test_the_spellings_of_one_page_are_one_place():
    paths = ("/Docs/", "/docs/index.html", "/docs?sort=1", "/docs;s=1")
    assert {alias_group(f"http://a.test{path}") for path in paths} == {"/docs"}
    assert alias_group("http://a.test/copy", "http://a.test/docs") == "/docs"
    assert alias_group("http://a.test/#/one") != alias_group("http://a.test/#/two")


def test_a_text_is_a_repeat_from_its_fifth_place_on():
    repeats = RepeatedTexts()
    assert not any(repeats.see("text", "/same") for _ in range(9))
    seen = [repeats.see("text", f"/{n}") for n in range(COPIES)]
    assert seen == [False] * (COPIES - 2) + [True] * 2
    assert not repeats.see("other", "/1")


def test_it_says_when_it_has_forgotten_texts():
    repeats = RepeatedTexts()
    for n in range(MAX_TEXTS + 1):
        assert repeats.is_complete
        repeats.see(str(n), "/")
    assert not repeats.is_complete
