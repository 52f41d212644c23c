"""Links, code and stress are written so that they read as they do on the page."""

import random
import re

import pytest
import turbohtml

from occam_crawler.markdown.rendering import to_markdown
from occam_crawler.markdown.sections import section_at


def written(html):
    return to_markdown(turbohtml.parse(html).select_one("body"), "http://a.test/").strip()


@pytest.mark.parametrize(
    "link",
    [
        "<div class=top><a href=#page-header><img alt=top src=up.gif></a></div>",
        "<p><a href=#><img title='Back to top' src=up.gif></a></p>",
        "<p><a href=#top>Top</a></p>",
        "<a href=#>↑ Back to top</a>",
        "<ul><li><a href=#main>Return to the top of the page</a></ul>",
        "<p><a href=#seite>Nach oben</a></p>",
    ],
)
def test_a_link_back_to_the_top_is_left_out(link):
    assert written(f"<p>Ebb.</p>{link}<h2>Flood</h2>") == "Ebb.\n\n## Flood"


@pytest.mark.parametrize(
    "html",
    [
        "<p>Run <a href=#top>top</a> to see the load.",
        "<ul><li><a href=#ps>ps</a><li><a href=#top>top</a></ul>",
        "<h2><a href=#top>top</a></h2>",
        "<p><a href=#top><code>top</code></a></p>",
        "<p><a href=/top.html>top</a>",
        "<p><a href=#picks>Our top picks</a>",
        "<p><a href=#zoom><img src=a.png alt='The top of the mast'></a>",
    ],
)
def test_other_links_that_say_top_stay(html):
    assert "top" in written(html)


@pytest.mark.parametrize(
    "label",
    ["<span class=icondoc></span>", "&#160;", "&#x200b;", "<i>&#xf099;</i>", "<img src=data:,>"],
)
def test_a_link_with_no_label_is_left_out(label):
    assert "a.test" not in written(f"<p><a href=x>{label}</a>Ebb")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<code><a href=x>moor</a></code>", "[`moor`](http://a.test/x)"),
        ("<code><a href=x>moor</a>(4)</code>", "`moor(4)`"),
        ("<code><a href=javascript:go()>moor</a></code>", "`moor`"),
        ("<pre><code><a href=x>moor</a></code></pre>", "```\nmoor\n```"),
        ("<p><code>\n  a: 1<br>\n  <br>&nbsp;&nbsp;b<br>\n</code></p>", "```\na: 1\n\n  b\n```"),
        ("<p>Say <code>ebb<br>flood</code> twice", "Say `ebb`  \n`flood` twice"),
        ("<table><tr><th>A<tr><td><code>b<br>c</code></table>", "| A |\n| --- |\n| `b`<br>`c` |"),
        ("<p>Say <code>a<code>b<br>c</code></code>", "Say `ab`  \n`c`"),
        ("<b>注意：</b>潮が変わる", "**注意**：潮が変わる"),
        ("the<i>(old)</i>quay", "the(*old*)quay"),
        ("<i>Tern</i>'s mast, <b>Size:</b>9", "*Tern*'s mast, **Size**:9"),
        ("<b><a href=x>Tern</a>.</b>Next", "[Tern](http://a.test/x).Next"),
        ("a<b>:</b>b", "a:b"),
        ("<h2>Ebb&#8201;—&#8201;flood</h2>", "## Ebb\u2009—\u2009flood"),
        ("<p>潮</p><p>&#12288;港</p>", "潮\n\n\u3000港"),
        ("<p>Write <code>&amp;#8201;</code>", "Write `&#8201;`"),
    ],
)
def test_how_it_is_written(html, expected):
    assert written(html) == expected


def test_tangled_markup_loses_no_word():
    tags = ["code", "pre", "p", "b", "i", "del", "li", "h2", "dt", "td", "table", "div", "sup"]
    parts = [f"<{slash}{tag}>" for tag in (*tags, "a") for slash in ("", "/")]
    parts += ["<a href=x>", "<a href=#>Back to top</a>", "<a name=x></a>", "<br>", "<hr>", ":", " "]
    chance = random.Random(0)
    for _ in range(500):
        words = [f"w{number}w" for number in range(6)]
        html = "".join("".join(chance.choices(parts, k=3)) + word for word in words)
        body = turbohtml.parse(html).select_one("body")
        for root in (body, *body.select("*")[:1]):
            section_at(root, "x")
            markdown = to_markdown(root, "http://a.test/")
            assert set(re.findall(r"w\dw", markdown)) == set(re.findall(r"w\dw", root.text)), html
