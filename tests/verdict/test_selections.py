"""The verdict on a page of which a selector picks only a little."""

import pytest

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.selectors import Selectors
from tests.support import pages

SCRIPT = '<script src="/app.js"></script>'
FOOTER = "<footer><p>Harbour Ferries has sailed between the islands since 1921.</p></footer>"


def analysed(html, selector):
    response = RawResponse("http://x.test/a", html.encode(), headers=HTML_IN_UTF8)
    return analyse(response, AnalysisOptions(selectors=Selectors(selector)))


def article_with(part, head=""):
    return pages.document("Tides", f"<main>{pages.article_body('Tides')}{part}</main>", head)


@pytest.mark.parametrize("head", ["", SCRIPT])
@pytest.mark.parametrize(
    ("part", "selector", "text"),
    [
        ("", "h1", "# Tides"),
        ("<div class=price>€24.50</div>", ".price", "€24.50"),
        ("<h2>Access denied</h2>", "h2", "## Access denied"),
        ("<a class=next href=/b>Next</a>", ".next", "[Next](http://x.test/b)"),
        ("<img src=/a.png alt=Pier>", "img", "![Pier](http://x.test/a.png)"),
    ],
)
def test_a_short_selection_of_a_real_page_is_content(head, part, selector, text):
    found = analysed(article_with(part, head), selector)
    assert found.outcome.ok and found.markdown.strip() == text


@pytest.mark.parametrize("selector", ["h1", "p", "footer"])
@pytest.mark.parametrize("wall", [pages.LOGIN, pages.CAPTCHA, pages.SOFT_BLOCK], ids=range(3))
def test_no_selection_hides_a_wall(wall, selector):
    assert analysed(wall + FOOTER, selector).outcome.is_wall


@pytest.mark.parametrize("inside", ["", "Loading...", "<h2>Fares</h2><div id=list></div>"])
def test_a_selection_that_a_script_has_yet_to_fill_is_no_content(inside):
    html = article_with(f"<div id=app>{inside}</div>", SCRIPT)
    assert analysed(html, "#app").outcome.reason == "js_shell"


def test_the_heading_of_an_empty_app_is_no_content():
    html = pages.document("Shop", "<h1>Shop</h1><div id=root></div>", SCRIPT)
    assert analysed(html, "h1").outcome.reason == "js_shell"
