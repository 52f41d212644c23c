"""The ids that lead to headings, as one analysis gathers them."""

import pytest

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.corpus.chunks import chunks_of
from occam_crawler.page.heading_ids import HeadingIds
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from tests.support import pages


def page_with(markup):
    body = f"<h1>Boats</h1><p>{pages.prose(1)}</p>{markup}<p>{pages.prose(2)}</p>"
    menu = "<nav><h2 id=menu>Care</h2><a href=/>Home</a></nav>"
    return pages.document("Boats", f"{menu}<main>{body}</main>").encode()


def analysed(html):
    response = RawResponse("http://boats.example/", html, headers=HTML_IN_UTF8)
    return analyse(response, AnalysisOptions(is_trusted=True))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h2 id=x>Care</h2>", "x"),
        ("<h2><a name=x></a>Care</h2>", "x"),
        ("<section id=x><span id=old></span><h2>Care<a class=headerlink>link</a></h2>", "x"),
        ("<span id=x></span><h2>Care</h2>", "x"),
        ("<a name=x></a>\n<h2>Care</h2>", "x"),
        ("<div id=box><a name=x></a><h2>Care</h2></div>", "x"),
        ("<a name=x></a><div><h2>Care</h2></div>", "x"),
        ("<p>Rinse the hull after each trip.\n<a name=x></a>\n<h2>Care</h2>", "x"),
        ("<p><a name=x></a></p><hr><h2>Care</h2>", "x"),
        ("<p><a name=x></a>Rinse the hull after each trip.</p><h2>Care</h2>", None),
        ("<a name=x></a>Rinse the hull after each trip.<h2>Care</h2>", None),
        ("<p>See <a name=x>the hull</a></p><h2>Care</h2>", None),
        ("<section id=x><p>Rinse the hull after each trip.</p><h2>Care</h2></section>", None),
    ],
)
def test_a_heading_has_the_id_that_leads_to_it(markup, expected):
    html = page_with(markup)
    assert HeadingIds.load(analysed(html).heading_ids).of("Care") == expected
    assert HeadingIds.in_saved_page(html).of("Care") == expected


def test_headings_with_one_text_each_get_their_own_id():
    text = f"<p>{pages.prose(3)}</p>"
    analysis = analysed(
        page_with(
            f"<h2 id=hidden hidden>Care</h2><h2 id=bare>Care</h2><h3 id=oars>Oars</h3>{text}"
            f"<blockquote><h2 id=quoted>Care</h2>{text}</blockquote><h2 id=last>Care</h2>"
        )
    )
    ids, chunks = HeadingIds.load(analysis.heading_ids), chunks_of(analysis.markdown, 5000)
    assert [ids.of(c.headings[-1], c.namesakes) for c in chunks] == [None, "oars", "last"]
