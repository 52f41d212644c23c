"""What is hidden is in neither the Markdown nor the record, and what a reader can open is kept."""

import pytest

from occam_crawler import judge_page
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.selectors import Selectors
from tests.support.pages import PROSE, document, prose

URL = "http://a.test/page"


def html(body, head=""):
    text = f"<main><h1>Tides</h1><p>{PROSE}</p><div>{body}</div><p>{prose(1)}</p></main>"
    return document("Tides", text, head).encode()


def places(word, body, head=""):
    """Whether a word is in the content that the Markdown is made of, and in the records' view."""
    page = Page(RawResponse(URL, html(body, head)), keeps_document=True)
    return word in page.content.text, word in page.visible.text


@pytest.mark.parametrize(
    "body",
    [
        "<p class=d-none>Kelp</p>",
        "<p class='note hidden'>Kelp</p>",
        "<p class=hide>Kelp</p>",
        "<p>Rope <span class=is-hidden>Kelp</span></p>",
        "<p class='hidden md:w-4 lg:hidden'>Kelp</p>",
        "<p class='d-none d-md-none'>Kelp</p>",
        "<p hidden>Kelp</p>",
        "<p class=no-display>Kelp</p>",
        "<p class=w-condition-invisible>Kelp</p>",
        "<p class='flex !hidden'>Kelp</p>",
        "<p class=d-none style='display:block'>Kelp</p>",
        "<p x-show=open style='display:none'>Kelp is sold out</p>",
        "<p x-show=showError style='display:none'>Kelp</p>",
        "<div x-show=open class='fixed inset-0' style='display:none'>Kelp</div>",
        "<h2>Rope</h2><p class=hidden>Kelp</p><p>Hemp</p>",
        "<button onclick=add()>Add to cart</button><p class=d-none>Kelp is sold out</p>",
        "<button onclick=add()>Add to cart</button><p hidden>Kelp is sold out</p>",
        "<div class=tabs><p class=d-none>Kelp: out of stock</p></div>",
        "<h2>Price</h2><p class=hidden>Kelp £12</p>",
        f"<div class='modal hide'><p>Kelp {PROSE}</p></div>",
        f"<div class='paywall hidden'><p>Kelp {PROSE}</p></div>",
        "<table><tr><td><span class=d-none>Kelp</span>1 May</td></tr></table>",
        "<p>Rope</p><pre hidden>Kelp</pre>",
    ],
)
def test_what_is_hidden_is_left_out(body):
    assert places("Kelp", body) == (False, False)


@pytest.mark.parametrize(
    "body",
    [
        "<p class='hidden md:block'>Kelp</p>",
        "<p class='hidden 2xl:!flex'>Kelp is in stock</p>",
        "<p class='hidden min-[900px]:inline'>Kelp is in stock</p>",
        "<p class='d-none d-md-block'>Kelp is in stock</p>",
        "<p class='d-none d-xxl-inline'>Kelp</p>",
        "<p class='is-hidden is-block-desktop'>Kelp</p>",
        "<p class='hidden-xs is-hidden-mobile md:hidden'>Kelp</p>",
        "<p class=overflow-hidden>Kelp</p>",
        "<p class='hidden md:line-clamp-2'>Kelp</p>",
        "<p class=hidden style='display: block'>Kelp</p>",
        "<button @click='open = !open'>Care</button><p x-show=open style='display:none'>Kelp</p>",
        "<div v-show='faq === 2' style='display: none;'>Kelp</div>",
        "<p class='d-print-none hidden-print'>Kelp</p>",
        "<p class='d-none d-print-block'>Kelp</p>",
        "<p class='hidden print:block'>Kelp</p>",
        "<p class='hidden peer-checked:block'>Kelp</p>",
        "<div class='tab-pane d-none'>Kelp</div>",
        "<div role=tabpanel class=hidden>Kelp £12</div>",
        "<div class=tab-content><div>Rope</div><div class=hidden>Kelp</div></div>",
        "<div data-tab-panel=2 class=hidden>Kelp</div>",
        "<a href=#k>Open</a><p>Rope</p><p id=k class=hide>Kelp</p>",
        "<button aria-expanded=false>Weed</button><p class=hidden>Kelp</p><p>Rope</p>",
        "<h3>Weed</h3><p class=hidden>Kelp</p><h3>Rope</h3><p class=hidden>Hemp</p>",
        "<div>What grows here?</div><div class=d-none>Kelp</div>",
        "<p>Rope <span class=d-none>and Kelp</span> <a href=#>Read more</a></p>",
        "<ul><li>Rope<li class=hidden>Kelp<li class=hidden>Hemp</ul><button>Show all</button>",
        f"<div class=hidden><p>Kelp {PROSE}</p></div>",
        "<ul><li class=item><a href=/r>Rope</a><li class='item hidden'><a href=/k>Kelp £3</a></ul>",
        "<pre>Rope()</pre><pre class=hidden>Kelp()</pre>",
        "<pre>Rope()</pre><pre hidden>Kelp()</pre>",
        "<pre><code>Rope()</code><code hidden>Kelp()</code></pre>",
        "<div><pre>Rope()</pre></div><div style='display:none'><pre>Kelp()</pre></div>",
        "<table><tr><td>Rope</td><td><span class=hidden>Kelp</span></td></tr></table>",
    ],
)
def test_what_some_reader_sees_or_can_open_is_kept(body):
    assert places("Kelp", body) == (True, True)


@pytest.mark.parametrize(
    ("css", "is_shown"),
    [
        (".hidden { display: block }", True),
        (".hidden{display:none} @media (min-width:40em){ p.hidden{display:inline} }", True),
        (".hidden { opacity: 0; transition: all 1s }", True),
        ("/* off */ .hidden { display: none !important }", False),
        (".hidden { display: none; transition: all 1s }", False),
        ("p:not(.hidden), nav .hidden { display: block }", False),
        (".hidden-xs { display: block } .hidden::bad( { display: block }", False),
    ],
)
def test_the_pages_own_styles_can_show_a_class(css, is_shown):
    found = places("Kelp", "<p class=hidden>Kelp</p>", f"<style>{css}</style>")
    assert found == (is_shown, is_shown)


@pytest.mark.parametrize("hiding", ["class=d-none", "style='display:none'", "hidden"])
@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ("A B C / a -b c / d e f", "A B C / a _ c / d e f"),
        ("A -B C / a -b c / d -e f", "A C / a c / d f"),
        ("A -B C D / a -b -c d / e -f g h", "A C D / a _ d / e g h"),
        ("A -B C / a b c / d e f", "A _ C / a b c / d e f"),
        ("A B C / a -x b c / d e f", "A B C / a b c / d e f"),
    ],
)
def test_a_hidden_cell_leaves_the_others_under_their_headings(hiding, rows, shown):
    def cell(text):
        return f"<td {hiding}>{text[1:]}" if text[0] == "-" else f"<td>{text}"

    table = "".join(f"<tr>{''.join(map(cell, row.split()))}" for row in rows.split("/"))
    markdown = judge_page(html(f"<table>{table}</table>"), URL).markdown
    lines = [line.split("|")[1:-1] for line in markdown.splitlines() if "--" not in line]
    found = [" ".join(text.strip() or "_" for text in line) for line in lines]
    assert " / ".join(row for row in found if row.strip("_ ")) == shown


def test_a_hidden_copy_of_a_code_sample_is_left_out():
    analysis = judge_page(html("<pre>Kelp()</pre><pre hidden>Kelp()</pre>"), URL)
    assert analysis.markdown.count("Kelp") == 1


@pytest.mark.parametrize("top", ["<h1>Tides</h1>", "<h2>Tides</h2>"])
def test_a_page_that_a_class_hides_until_scripts_run_is_read(top):
    body = f"<div id=app class=d-none>{top}{f'<p>{PROSE}</p>' * 3}<form></form></div>"
    assert "The harbour keeps" in judge_page(document("Tides", body).encode(), URL).markdown


def test_links_and_frames_are_hidden_by_the_same_rule():
    body = "".join(
        f"<p class='{names}'><a rel=nofollow href=/{path}>Go</a><iframe src=/{path}></iframe></p>"
        for names, path in [("d-none", "bait"), ("d-none d-md-block", "wide")]
    )
    page = Page(RawResponse(URL, html(body)))
    assert (page.links(), page.markup.frames) == (["http://a.test/wide"], ["/wide"])


def test_a_nofollow_link_in_a_closed_menu_is_no_bait():
    body = "<ul class=hidden><li><a rel=nofollow href=/orders>Orders</a></ul>"
    assert Page(RawResponse(URL, html(body))).links() == ["http://a.test/orders"]


@pytest.mark.parametrize("selectors", [Selectors(skip=(".weed",)), Selectors(content="h1")])
def test_the_visible_view_ignores_selectors_and_leaves_the_document_whole(selectors):
    body = html("<p class=weed>Kelp</p><p class=d-none>Hemp</p>")
    page = Page(RawResponse(URL, body), selectors, keeps_document=True)
    assert "Kelp" not in page.content.text
    assert "Kelp" in page.visible.text
    assert "Hemp" in page.document.text
