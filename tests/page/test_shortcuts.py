"""The shortcuts that make a page cheap to read give what the long way gives."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from occam_crawler import judge_page
from occam_crawler.page import large_trees, trees
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.urls.parsing import normalise, normalise_links
from occam_crawler.verdict.anchors import required_texts
from occam_crawler.verdict.classifier import Hints, classify
from occam_crawler.verdict.markers import Markers, bundled_markers
from tests.support.crawling import ROOT

QUICK = settings(max_examples=200, derandomize=True, deadline=None)
ATOMS = ("ab", "c", " ", "é", ".", r"\d", r"\.", r"\x41", "[)|a]", "[^]b]", "(?<!x)", "(?:)")
QUANTIFIERS = ("", "", "?", "*", "+", "{0,2}", "{2}", "*?")

patterns = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=3).map("".join)
        | st.builds("({}|{}){}".format, inner, inner, st.sampled_from(QUANTIFIERS))
        | st.builds("{}d{}".format, inner, st.sampled_from(QUANTIFIERS))
        | st.builds("{}|{}".format, inner, inner)
    ),
    max_leaves=6,
)


@QUICK
@given(patterns, st.data())
def test_every_match_of_a_pattern_holds_what_it_requires(pattern, data):
    text = data.draw(st.from_regex(pattern, fullmatch=True, alphabet="abcdAé .|)1"))
    assert all(any(each in text for each in texts) for texts in required_texts(pattern))


@pytest.mark.parametrize(
    ("pattern", "anchors"),
    [
        ("access (is )?denied", ("access ",)),
        ("(blocked|refused) ~ (you|ip)", ("blocked", "refused")),
        ("(?i:robots?)", ("",)),
    ],
)
def test_the_rarest_texts_are_chosen(pattern, anchors):
    assert required_texts(pattern)[0] == anchors


ANCHORS = sorted({anchor for phrase in bundled_markers().phrases for anchor in phrase.anchors})


@QUICK
@given(st.lists(st.sampled_from(ANCHORS) | st.text(max_size=3), max_size=5).map("".join))
def test_the_phrases_that_are_tried_are_those_with_an_anchor_in_the_text(text):
    markers = bundled_markers()
    slowly = [each for each in markers.phrases if any(anchor in text for anchor in each.anchors)]
    assert list(markers.phrases_in(text)) == slowly


CODE = "var a = 1;" * 20_000


@pytest.mark.parametrize(
    ("markup", "vendor"),
    [
        (f"<script>{CODE}</script><DIV id=px-captcha></div>", "human"),
        (f"<script>window._cf_chl_opt = 1; {CODE}</script>", "cloudflare"),
        (f"<script>{CODE} acme_check() {CODE}</script>", "acme"),
        (f"<script>{CODE} show('px-captcha') {CODE}</script>", None),
    ],
    ids=["in a tag", "as a script starts", "a user's, anywhere", "amid an app's code"],
)
def test_a_vendors_signature_on_a_large_page(markup, vendor):
    own = Markers.from_data({"vendors": {"acme": {"challenge": ["acme_check"]}}})
    page = Page(RawResponse("http://a.test/", f"<html><body>{markup}".encode()))
    verdict = classify(page, Hints(markers=own + bundled_markers()))
    assert (verdict.waf_hint, verdict.challenge_detected) == (vendor, vendor is not None)


PIECES = ("/", "/", "a", "B", ".", "..", "#", "!", "?", "%7e", "~", "-", "é", " ", "1", "\n", ":")
BASES = (
    "HTTP://user@Base.test.:80/x/y",
    "http://a.test/x/y;jsessionid=1?q=/1#/z",
    "https://a.test",
)
STARTS = (
    "",
    "/",
    "http://a.test",
    "https://xn--a.b",
    "http://A.test",
    "http://1.2",
    "http://a.0x",
    "http:",
    "http://-a-.b--c.test",
    "http://a.xn--.test",
    "#",
)


@settings(QUICK, max_examples=1000)
@given(
    st.sampled_from(BASES), st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=6)
)
def test_a_link_is_spelt_as_the_parser_would(base, start, pieces):
    href = start + "".join(pieces)
    assert normalise_links([href], base) == list(filter(None, [normalise(href, base)]))


ROW = "<tr><td>{0}<td>a|b <a href=/{0}>&lt;{0}&gt;</a>"
BULK = {
    "prose": "<div>Lead " + "<h2>Été</h2><p>One <b>two</b></p>three <i>four</i> " * 150 + "</div>",
    "code": "<section>" + "<pre>\n\n  x = 1\n</pre><ol><li>a<li>b</ol>" * 150,
    "table": "<table><caption>Catch</caption><thead><tr><th>n<th>name</thead><tbody>"
    + "".join(map(ROW.format, range(300))),
    "bare table": f"<table>{''.join(map(ROW.format, range(300)))}</table>After",
    "layout table": "<table>" + "<tr><td><h2>News</h2><p>Text" * 150,
    "split price": "<p>The tide turns at noon.</p>" * 150 + "<p>Now £19<small>99</small></p>",
    "list": "<ol>" + "<li><p>Item</p>" * 150,
}


@pytest.mark.parametrize("bulk", BULK)
def test_a_page_that_is_read_in_pieces_gives_the_same(monkeypatch, bulk):
    body = f"<nav>Menu</nav><main><h1>Log</h1><aside>Aside</aside><script>x</script>{BULK[bulk]}"
    whole = judge_page(body, "http://a.test/")
    monkeypatch.setattr(trees, "LARGE_PAGE", 0)
    monkeypatch.setattr(large_trees, "_SUBTREE_SIZE", 1000)
    in_pieces = judge_page(body, "http://a.test/")
    assert (in_pieces.markdown, in_pieces.links) == (whole.markdown, whole.links)
    root = Page(RawResponse("http://a.test/", body.encode())).content.root
    assert len(list(large_trees.split_if_bulky(root))) > 1 or bulk in ("layout table", "list")


_PEAK = """
from pathlib import Path
from occam_crawler import judge_page
from tests.benchmarks.large_pages import LARGE
for content in LARGE.values():
    assert judge_page(f"<main><h1>Large</h1>{content}</main>".encode(), "http://a.test/").markdown
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_no_step_reads_all_the_text_of_a_very_large_page_at_once():
    kilobytes = subprocess.check_output([sys.executable, "-c", _PEAK], cwd=ROOT)
    assert int(kilobytes) < 305_000
