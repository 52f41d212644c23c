"""The main content as Markdown."""

import pytest

from occam_crawler.markdown.extractor import Extractor
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from tests.support import pages


def markdown(body, head=""):
    response = RawResponse("http://a.test/dir/page", pages.document("T", body, head).encode())
    return Extractor(Page(response)).markdown


def test_structure_is_kept_and_boilerplate_is_not():
    body = """<header><a href=/>Logo</a></header><nav><a href=/x>Menu</a></nav>
        <div id=cookie-banner>We use cookies</div>
        <main><h1>Tides<a class=headerlink href=#t>¶</a></h1>
        <p>See <a href="../map?x=1">the map</a>. <img src=data:, data-src=chart.png alt=Chart></p>
        <ol><li>Ebb<ul><li>Slack</li></ul></li></ol>
        <table><tr><th>Port</th><th>Range</th></tr><tr><td>A | B</td><td>4 m</td></tr></table>
        <div class=highlight-python><div><pre>if tide &lt; 2:\n    wait()</pre></div></div>
        <p hidden>Unseen</p></main><footer>All rights reserved</footer>"""
    assert markdown(body) == (
        "# Tides\n\n"
        "See [the map](http://a.test/map?x=1). ![Chart](http://a.test/dir/chart.png)\n\n"
        "1. Ebb\n   - Slack\n\n"
        "| Port | Range |\n| --- | --- |\n| A \\| B | 4 m |\n\n"
        "```python\nif tide < 2:\n    wait()\n```\n"
    )


@pytest.mark.parametrize(
    ("body", "head", "expected"),
    [
        ("<a href=x>Go</a>", "<base href=//b.test/base/>", "[Go](http://b.test/base/x)"),
        ('<a href=" java\nscript:x()">Go</a> &lt;script>', "", "Go \\<script>"),
        (
            "<table><tr><td><h2>Left</h2><p>Text</p></td><td>Right</td></tr></table>",
            "",
            "## Left\n\nText\n\nRight",
        ),
        ("<a href=/c><h2>Card</h2><p>Blurb</p></a>", "", "## [Card](http://a.test/c)\n\nBlurb"),
        ("<header><h1>Title</h1><nav>Menu</nav></header><p>Text</p>", "", "# Title\n\nText"),
        ("<article><p>One</p></article><article><p>Two</p></article>", "", "One\n\nTwo"),
        ("<p>Text</p><div role=tabpanel hidden>Second tab</div>", "", "Text\n\nSecond tab"),
    ],
)
def test_what_pages_really_do(body, head, expected):
    assert markdown(body, head) == f"{expected}\n"
