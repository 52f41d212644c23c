"""What a reader can see or unfold is in the Markdown, once, and says what the page says."""

import random

import pytest

from occam_crawler import judge_page
from tests.markdown.test_markdown import markdown
from tests.support import pages
from tests.support.pages import PROSE, document

LONG = (
    "The tide tables for the coming year are printed in November and sold at the harbour office"
    " for a small sum."
)
KATEX = (
    "<span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation "
    'encoding="application/x-tex">x_1^2</annotation></semantics></math></span>'
    "<span class=katex-html aria-hidden=true>x12</span></span>"
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>10<sup>6</sup> m<sup>-2</sup>, H<sub>2</sub>O</p>", "10^6 m^-2, H_2O"),
        ("<p>2<sup>n+1</sup> on the 3<sup>rd</sup></p>", "2^(n+1) on the 3rd"),
        ("<p>Tides<sup><a href=#n>1</a></sup></p>", "Tides[1](http://a.test/dir/page#n)"),
        (f"<p>Let {KATEX} be</p>", "Let $x_1^2$ be"),
        (f"<span class=katex-display>{KATEX}</span>", "$$x_1^2$$"),
        (
            "<math><mfrac><msup><mi>a</mi><mn>2</mn></msup><msqrt><mi>b</mi></msqrt></mfrac></math>",
            r"$\frac{a^{2}}{\sqrt{b}}$",
        ),
        ('<p><span class=MathJax_Preview>ab</span><script type="math/tex">a*b</script>', "$a*b$"),
        (r"<p><span class='math notranslate'>\(a_i\)</span></p>", "$a_i$"),
        ("<p>A&nbsp;B&nbsp;</p><p>&nbsp;</p><pre>a&nbsp;b</pre>", "A B\n\n```\na b\n```"),
        (
            "<pre><span class=ln>1</span>x = <span class=num>7</span>\n"
            "<span class=ln>2</span>y</pre>",
            "```\nx = 7\ny\n```",
        ),
        ("<pre><span class=linenos>9</span>go()</pre>", "```\ngo()\n```"),
        ("<pre><div>a</div><div>b</div></pre>", "```\na\nb\n```"),
        (
            '<p><a href="/cdn-cgi/l/email-protection" data-cfemail="422302206c2d3025">[email]</a>',
            "a@b.org",
        ),
        (
            "<table><tr><th>A<th>B<tr><td><p>One</p><p>Two</p><td>x<br>y</table>",
            "| A | B |\n| --- | --- |\n| One<br>Two | x<br>y |",
        ),
        (
            "<table><tr><th colspan=2>A<th>C<tr><td rowspan=2>r<td>1<td>2<tr><td>3<td>4</table>",
            "| A |  | C |\n| --- | --- | --- |\n| r | 1 | 2 |\n| r | 3 | 4 |",
        ),
        (
            "<div role=table><div role=row><b role=columnheader>A</b>"
            "<b role=columnheader>B</b></div>"
            "<div role=row><i role=cell>1</i><i role=cell>2</i></div></div>",
            "| A | B |\n| --- | --- |\n| 1 | 2 |",
        ),
        ("<p>Text<a href=#x></a></p>", "Text"),
        (
            "<x-a><template shadowrootmode=open><h2><slot name=t>None</slot></h2><slot></slot>"
            "</template><p>Body</p><span slot=t>Top</span><p slot=no>Unseen</p></x-a>",
            "## Top\n\nBody",
        ),
        (
            "<p>A</p><!--$?--><template id='B:0'></template><p>Loading</p><!--/$--><p>C</p>"
            "<div hidden id='S:0'><p>B</p></div>",
            "A\n\nB\n\nC",
        ),
        ("<p>A</p><iframe srcdoc='<p>B</p>'></iframe>", "A\n\nB"),
        ("<p>A</p><iframe class=d-none srcdoc='<p>B</p>'></iframe>", "A"),
        ("<button aria-controls=a>Q</button><div id=a hidden>Answer</div>", "Q\n\nAnswer"),
        ("<p>A</p><div class=modal-tab hidden>No</div><p class=paywall hidden>No</p>", "A"),
        (f"<p>{LONG}</p><div class=accordion-body hidden>{LONG}</div>", LONG),
    ],
)
def test_markdown(body, expected):
    assert markdown(body) == f"{expected}\n"


def judge(body, **options):
    return judge_page(document("Harbour", body), "http://a.test/page", **options)


def test_posts_in_noscript_are_read_without_a_browser():
    posts = f"<div class=post><b>ann</b><p>{PROSE}</p></div>" * 2
    page = judge(f"<div id=app></div><noscript>{posts}</noscript><script src=/a.js></script>")
    assert page.markdown.count("The harbour keeps") == 2


@pytest.mark.parametrize(
    "body",
    [
        f"<textarea>{PROSE * 4}</textarea>",
        "<select><option>One<option>Two</select>",
        "<img src='data:image/png;base64,AAAA'>",
    ],
)
def test_a_success_is_never_empty(body):
    assert judge(body).outcome.outcome == "thin_content"


@pytest.mark.parametrize(
    ("body", "options"),
    [
        (random.Random(0).randbytes(3000), {}),
        (pages.article().encode(), {"headers": {"Content-Type": "text/html; charset=utf-16"}}),
        (pages.article().encode(), {"status": 206, "headers": {"Content-Range": "bytes 0-9/99"}}),
    ],
)
def test_a_damaged_body_is_no_success(body, options):
    options = {"headers": {"Content-Type": "text/html"}} | options
    verdict = judge_page(body, "http://a.test/", **options).outcome
    assert verdict.label == "network_error/bad_response"


def test_the_model_drops_boilerplate_that_no_rule_knows_and_keeps_structure():
    rows = "".join(f"<tr><td><a href=/{n}>Port {n}</a><td>{n} m" for n in range(6))
    cards = "".join(
        f"<div class=card><img src={n}.jpg><h4><a href=/s{n}>Another story {n}</a></h4></div>"
        for n in range(6)
    )
    text = judge(
        f"<div class=post><h1>Tides</h1><p>{PROSE}</p><p>{PROSE * 2}</p><h2>Ranges</h2>"
        f"<table><tr><th>Port<th>Range{rows}</table><pre>tide --all</pre><p>{PROSE * 3}</p></div>"
        f"<div class=related-posts><h3>You may also like</h3>{cards}</div>"
    ).markdown
    assert text.startswith("# Tides") and "## Ranges" in text and "tide --all" in text
    assert text.count("| [Port") == 6 and text.count("The harbour keeps") == 6
    assert "Another story" not in text and "also like" not in text


@pytest.mark.parametrize(
    "byline",
    [
        "<p class=byline>By Ana Ruiz | <span class=date>4 March 2021</span></p>",
        "<div>By <b>Ana Ruiz</b></div><div>Posted on March 4, 2021</div>",
    ],
)
def test_a_byline_and_a_date_that_are_only_shown(byline):
    metadata = judge(f"<h1>Tides</h1>{byline}{PROSE}").metadata
    assert (metadata["author"], metadata["published"]) == ("Ana Ruiz", "2021-03-04")
