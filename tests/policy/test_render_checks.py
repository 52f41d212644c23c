"""What makes a layout, and what counts as added by a browser. No browser is started here."""

import pytest

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.layouts import Doubt, Layout
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.policy.attempts import outcome_from_json
from occam_crawler.policy.checks.additions import additions
from occam_crawler.policy.checks.findings import Check, CheckKind, Finding
from occam_crawler.policy.checks.render import Handling, Layouts, subject_of
from occam_crawler.policy.checks.server_checks import ServerChecks
from tests.support.pages import anchors, document, prose

TEXT = "".join(f"<p>{prose(n)}</p>" for n in range(3))


def response(body, path="/", rendered=False):
    html = document("Tides", body).encode()
    return RawResponse(f"http://a.test{path}", html, 200, HTML_IN_UTF8, rendered=rendered)


def compared(before, after, seen=(), path="/"):
    options = AnalysisOptions(extras=WantedExtras(shown=True), is_trusted=True)
    plain, rendered = (
        analyse(response(f"<main><h1>Tides</h1>{part}{TEXT}</main>", path, is_rendered), options)
        for part, is_rendered in ((before, False), (after, True))
    )
    return additions(plain, rendered, seen)


def layout(body, scope="a.test"):
    return analyse(response(body), AnalysisOptions(layout_scope=scope)).layout


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<div id=ad-top></div>", "<div id=ad-top><p>Acme ropes hold. Only $19.99 today</p></div>"),
        ("", "<p>Buy Acme ropes today, and get 20% off your <a href=/acme>order now</a></p>"),
        ("", "<div role=dialog><p>We value your privacy.</p><a href=/privacy>Policy</a></div>"),
        ("", "<div class=chat-widget><p>Hello there</p><p>How can we help?</p></div>"),
        ("<p></p>", "<p>Sat Jan 02 2027 16:48:22 GMT+0000 (Coordinated Universal Time)</p>"),
        ("<p>Posted 2027-01-01</p>", "<p>Posted 3 hours ago</p>"),
        ("<p></p>", "<p>You are visitor number 1,234</p>"),
        ("<p>17 views</p>", "<p>18 views</p>"),
        ("<pre>a = 1</pre>", "<pre><b>a</b> = <i>1</i></pre><button>Copy</button>"),
        ("<h2>Ebb</h2>", "<ul><li><a href=#ebb>1. Ebb</a></ul><h2>Ebb</h2>"),
        ("<a href=/a>On</a>", "<a href=/a?from=tides>On</a>"),
    ],
)
def test_what_is_no_content(before, after):
    assert compared(before, after).finding is Finding.ADDS_NOTHING


@pytest.mark.parametrize(
    ("before", "after", "finding"),
    [
        ("", f"<p>{prose('more')}</p>", Finding.ADDS_CONTENT),
        ("", "<table><tr><td>Oban<td>4 m<tr><td>Dover<td>6 m</table>", Finding.ADDS_CONTENT),
        ("", "".join(f"<p class=ad>{prose(-n, 30)}</p>" for n in range(9)), Finding.ADDS_CONTENT),
        ("<p>$0.00</p>", "<p>$19.99</p>", Finding.ADDS_VALUE),
        ("<p class=promo-price></p>", "<p class=promo-price>Sale: $19</p>", Finding.ADDS_VALUE),
        ("<p>$10</p><p>$10</p><p>$15</p>", "<p>$15</p><p>$10</p><p>$15</p>", Finding.ADDS_VALUE),
        ("<p>In stock</p>", "<p>Sold out</p>", Finding.ADDS_VALUE),
    ],
)
def test_what_is_added(before, after, finding):
    assert compared(before, after).finding is finding


def test_a_second_page_tells_a_menu_from_links_of_a_pages_own():
    def menu(*links):
        return f"<nav><ul>{anchors(links)}</ul></nav>"

    first = compared("", menu("/b", "/c"), path="/a")
    assert first.finding is Finding.ADDS_A_LITTLE
    assert compared("", menu("/a", "/c"), first.seen, "/b").finding is Finding.ADDS_NOTHING
    assert compared("", menu("/b?page=2"), first.seen, "/b").finding is Finding.ADDS_LINKS


def test_a_second_page_tells_a_slogan_from_a_sentence_of_a_pages_own():
    slogan = "<p>Acme ropes have held fast since before your grandfather sailed.</p>"
    own = "<p>The next ferry leaves from the eastern berth at noon.</p>"
    first = compared("", slogan)
    assert first.finding is Finding.ADDS_A_LITTLE
    assert compared("", slogan, first.seen).finding is Finding.ADDS_NOTHING
    assert compared("", own, first.seen).finding is Finding.ADDS_CONTENT


@pytest.mark.parametrize(
    "sentence",
    [
        "Birch has been withdrawn from sale and can no longer be ordered.",
        "The sale of plot 4 was completed in March.",
        "These cookies keep for a week in a tin.",
        "The council agreed to buy the quay, in a deal worth millions.",
    ],
)
def test_prose_with_an_adverts_word_is_no_advert(sentence):
    assert compared("", f"<p>{sentence}</p>").finding is Finding.ADDS_A_LITTLE


@pytest.mark.parametrize("blank", ["<p>Price: {{ price }}</p>", "<section x-html=h></section>"])
def test_a_templates_blank_is_a_reason_for_a_check(blank):
    assert layout(post(1, TEXT + blank)).doubt is Doubt.WRITTEN_TO


def post(number, text=TEXT, kind="post", script="/app.js", box=""):
    data = f'<script>var page = {{"id": {number}, "title": "{prose(number, number)}"}}</script>'
    article = f'<article class="{kind} post-{number}"><h1>Tides</h1>{text}{box}</article>'
    return f"<div id=page><main>{article}</main></div>{data}<script src={script}></script>"


def test_a_layout_is_the_same_whatever_the_text():
    texts = (TEXT, f"<p>{prose(1)}</p>", f"{TEXT}<div class=note><p>Mind it</p></div><pre>a</pre>")
    assert len({layout(post(9 * n + 1, text)).key for n, text in enumerate(texts)}) == 1


def test_what_keeps_layouts_apart():
    others = (post(1, kind="recipe"), post(1, script="/shop.js"), post(1, box="<div id=b></div>"))
    keys = {layout(each).key for each in (post(1), *others)} | {layout(post(1), "signed in").key}
    assert len(keys) == 5
    assert layout(f"<h1>Tides</h1>{TEXT}") is None


def test_an_attempt_that_an_earlier_release_stored_as_a_probe_still_needs_a_browser():
    stored = {
        "outcome": "thin_content",
        "reason": "partial",
        "http_status": 200,
        "detected_markers": ["unfilled:empty #list", "fetch:probe"],
        "waf_hint": None,
        "challenge_detected": False,
        "word_count_estimate": 300,
        "link_density_estimate": 0.0,
        "final_url": "http://a.test/",
    }
    assert outcome_from_json(stored).needs_rendering


def handlings(pages, finding, *, is_read_alone=False):
    """Return what first becomes of each page, where every check has one finding."""
    checks = ServerChecks()
    layouts, decided = Layouts(checks), []
    for number, page in enumerate(pages):
        layouts.count_page(page)
        decided.append(layouts.handling_of(page, f"/{number}", is_read_alone=is_read_alone))
        if decided[-1] is Handling.CHECK:
            checks.requests[CheckKind.RENDER] += 1
            subject = subject_of(page)
            checks.add(Check(CheckKind.RENDER, f"/{number}", finding, subject, 0, {"agreeing": 1}))
            layouts.count_check(page, finding)
    return decided


@pytest.mark.parametrize(
    ("doubt", "finding", "is_read_alone", "expected"),
    [
        (Doubt.SHORT, Finding.ADDS_NOTHING, False, "CHECK BELIEVE BELIEVE"),
        (Doubt.SHORT, Finding.ADDS_CONTENT, True, "CHECK RENDER RENDER"),
        (Doubt.SHORT, Finding.INCONCLUSIVE, False, "CHECK CHECK LEAVE"),
        (Doubt.HAS_RECORDS, Finding.ADDS_VALUE, True, "LEAVE LEAVE"),
        (Doubt.SCRIPTS, Finding.ADDS_LINKS, False, "LEAVE LEAVE LEAVE LEAVE CHECK RENDER"),
    ],
)
def test_what_becomes_of_a_layouts_pages(doubt, finding, is_read_alone, expected):
    pages = [Layout("a", doubt)] * len(expected.split())
    decided = handlings(pages, finding, is_read_alone=is_read_alone)
    assert [each.name for each in decided] == expected.split()


@pytest.mark.parametrize("pages_of_each", [1, 5, 40, 80])
def test_a_large_site_of_any_layouts_gets_checks_for_at_most_three_pages_in_a_hundred(
    pages_of_each,
):
    pages = [Layout(str(n // pages_of_each), Doubt.SHORT) for n in range(2000)]
    assert 25 <= handlings(pages, Finding.ADDS_NOTHING).count(Handling.CHECK) <= 60


def test_small_layouts_leave_room_for_a_large_one():
    pages = [Layout(str(n), Doubt.SHORT) for n in range(30)] + [Layout("a", Doubt.SCRIPTS)] * 40
    assert handlings(pages, Finding.ADDS_NOTHING)[-1] is Handling.CHECK
