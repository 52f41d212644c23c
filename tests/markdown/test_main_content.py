"""What a page alone is there to say stays in its Markdown."""

import pytest

from occam_crawler import judge_page
from occam_crawler.markdown.extractor import Extractor
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.selectors import Selectors
from tests.support import templated
from tests.support.pages import anchors, document, prose

URL = "http://a.test/page"
TEXT = "".join(f"<p>{prose(n)}</p>" for n in range(4))


def markdown(body, head=""):
    return judge_page(document("Harbour", body, head), URL).markdown


def in_article(inside):
    return markdown(f"<main><h1>Harbour</h1><div>{TEXT}</div>{inside}<div>{TEXT}</div></main>")


@pytest.mark.parametrize("layout", templated.LAYOUTS)
@pytest.mark.parametrize("price", ["$45.00", "45,00 €", "1 299 Kč"])
def test_a_price_beside_the_description(layout, price):
    page = judge_page(templated.product(layout, price=price), URL)
    assert price in page.markdown
    assert "In stock" in page.markdown
    assert "Quay Stores" not in page.markdown


@pytest.mark.parametrize(
    "reply",
    [
        "<div class=post><a class=user href=/u/{0}>user{0}</a><div class=body>{1}</div></div>",
        "<form><div class=message><b class=author>user{0}</b><p>{1}</p></div>"
        "<button>Quote</button></form>",
        "<div class=reply><span>user{0}</span><p>{1}</p></div>",
    ],
)
def test_short_replies(reply):
    replies = ["Same here.", "Try a longer rope.", "Thanks, that worked!"]
    posts = "".join(reply.format(n, text) for n, text in enumerate([prose(1, 120), *replies]))
    text = markdown(f"<div><h1>Slipping knot</h1><div>{posts}</div></div>")
    assert [each for each in replies if each not in text] == []


def test_every_plan_of_a_pricing_page():
    features = {"Dinghy": "One berth", "Yacht": "Shore power", "Fleet": "A harbour pilot"}
    plans = "".join(
        f"<div class=plan><h2>{name}</h2><p>${n}9 a month</p><ul><li>{feature}<li>Fresh water</ul>"
        "<a href=/join>Choose</a></div>"
        for n, (name, feature) in enumerate(features.items(), 1)
    )
    text = markdown(f"<main><h1>Pricing</h1><div>{TEXT}</div><div class=plans>{plans}</div></main>")
    assert [each for each in (*features.values(), "$19", "$39") if each not in text] == []


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<dl><dt>Neap<dd>A small tide.<dt>Spring<dd>A large one.</dl>", "A small tide."),
        (
            "<div role=table><div role=rowgroup><div role=row><i role=columnheader>Berth</i>"
            "<i role=columnheader>Depth</i></div></div><div role=row><div role=cell>A</div>"
            "<div role=cell>3 m</div></div></div>",
            "| Berth | Depth |\n| --- | --- |\n| A | 3 m |",
        ),
        (
            "<table><tr><th>Plan<th>Power<th>Pilot<tr><td>Yacht<td><svg></svg>"
            "<span class=sr-only>Yes</span><td><svg aria-label=No></svg></table>",
            "| Yacht | Yes | No |",
        ),
        ("<table><tr><th>Berths<tr><td>A<td>3</table>", "| Berths |  |\n| --- | --- |\n| A | 3 |"),
        (
            "<div role=tablist><button role=tab aria-controls=a>Linux</button><button role=tab "
            "aria-controls=b>macOS</button></div><div id=a role=tabpanel><p>Use apt to add it."
            "</div><div id=b role=tabpanel hidden><p>Use brew to add it.</div>",
            "**Linux**\n\nUse apt to add it.\n\n**macOS**\n\nUse brew to add it.",
        ),
        (
            "<div class=tabs><button>Linux</button><button>macOS</button></div>"
            "<div><p>Use apt to add it.</div><div style='display:none'>"
            "<p>Use brew to add it.</div>",
            "**Linux**\n\nUse apt to add it.\n\n**macOS**\n\nUse brew to add it.",
        ),
    ],
)
def test_structures(html, expected):
    assert expected in in_article(html)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<span style='display:block'>heat 1</span>"
            "<span style='display:block'>25 November</span>",
            "heat 1 25 November",
        ),
        ("<span class=brand>Merrell</span><span class=name>Moab</span>", "Merrell Moab"),
        ("Only $19<sup>99</sup> today", "Only $19.99 today"),
        ("Nur 19<sup>99</sup> € heute", "Nur 19.99 € heute"),
        ("About 10<sup>12</sup> grains", "About 10^12 grains"),
        ("<del>$45</del> $39", "~~$45~~ $39"),
        ("<s>45 €</s>39 €", "~~45 €~~ 39 €"),
        ("<span style='text-decoration: line-through'>$45</span> $39", "~~$45~~ $39"),
        ("<span class=old-price>$45</span> $39", "~~$45~~ $39"),
        ("<span class=sr-only>Sold out</span><span aria-hidden=true>Sold out</span>", "Sold out"),
        ("<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>です", "漢字(かんじ)です"),
        ("<ruby>港<rt>みなと</rt></ruby>です", "港(みなと)です"),
        ("<strong>Note:</strong>tides turn", "**Note**:tides turn"),
        ("<ol type=a start=2><li>Rope<li>Lamp</ol>", "- (b) Rope\n- (c) Lamp"),
        ("<ol type=I start=4><li>Rope<li>Lamp</ol>", "- (IV) Rope\n- (V) Lamp"),
        ("<ol reversed><li>Rope<li>Lamp</ol>", "- (2) Rope\n- (1) Lamp"),
        ("<h2><span style='white-space: pre-wrap'>Berths  A</span></h2>", "## Berths A"),
        ("<ol start=7><li>Rope<li>Lamp</ol>", "7. Rope\n8. Lamp"),
        (
            "<div class=language-js><button class=copy></button><span class=lang>js</span>"
            "<pre><code><span class=line><span aria-hidden=true>+</span>moor()</span></code></pre>"
            "<div class=line-numbers-wrapper><span class=line-number>1</span><br></div></div>",
            "```js\nmoor()\n```",
        ),
        (
            "<div><span class=copybutton>&gt;&gt;&gt;</span><pre>moor()</pre></div>",
            "```\nmoor()\n```",
        ),
    ],
)
def test_text_reads_as_it_is_shown(html, expected):
    assert markdown(f"<main><h1>Harbour</h1><p>{prose(1)}</p>{html}</main>").split("\n\n", 2)[
        2
    ] == (f"{expected}\n")


@pytest.mark.parametrize(
    ("shown", "more", "published"),
    [
        ("Tue, 04/05/2024", "<p>Last sailed on 03/27/2024.", "2024-04-05"),
        ("04/05/2024", "<p>Last sailed on 27/03/2024.", "2024-05-04"),
        ("Tue, 04/05/2024", "", None),
        ("04.05.2024", "", "2024-05-04"),
        ("Published March 9, 2026", "", "2026-03-09"),
    ],
)
def test_a_date_is_right_or_null(shown, more, published):
    body = f"<h1>Harbour</h1><span class=date>{shown}</span>{TEXT}{more}"
    assert judge_page(document("Harbour", body), URL).metadata["published"] == published


@pytest.mark.parametrize(
    ("title", "heading", "headline"),
    [
        ("Tides of the north | The Quay Times", "", "Tides of the north"),
        ("Quay Times - Tides of the north", "<h1>Tides of the north</h1>", "Tides of the north"),
        ("Tides - and how to read them - Quay", "<h1>Quay</h1>", "Tides - and how to read them"),
        ("港の潮汐について_港新聞", "", "港の潮汐について"),
    ],
)
def test_the_headline_is_the_title_without_the_sites_name(title, heading, headline):
    page = judge_page(document(title, heading + TEXT), "http://quay.test/tides")
    assert page.metadata["headline"] == headline


def test_page_types():
    teasers = "".join(
        f"<article><h2><a href=/{n}>Post {n}</a></h2><p>{prose(n)}</article>" for n in range(4)
    )
    pages = {
        "article": document("Tides", f"<article><h1>Tides</h1>{TEXT}</article>"),
        "listing": document("Tides", f"<main><h1>Tag: tides</h1>{teasers}</main>"),
        "product": document(
            "Rope", "<h1>Rope</h1><p>Ten metres, laid by hand.<p>$9<button>Buy</button>"
        ),
        "other": document("Contact", f"<h1>Contact</h1><p>{prose(1, 30)}<ul>{anchors(['/'])}</ul>"),
    }
    assert {name: judge_page(html, URL).metadata["page_type"] for name, html in pages.items()} == {
        name: name for name in pages
    }


def test_a_refresh_is_resolved_against_the_base():
    head = "<base href=/docs/v2/><meta http-equiv=refresh content='0; url=start.html'>"
    assert judge_page(document("", "", head), URL).forwards_to == "http://a.test/docs/v2/start.html"


def test_a_small_page_keeps_all_of_its_main_element():
    body = (
        "<p>Quay Stores</p><x-view role=main><img src=/a.png alt=Map> The way to the quay</x-view>"
    )
    assert "![Map](http://a.test/a.png) The way to the quay" in markdown(body)
    body = "<div><p>Quay Stores</p></div><main><p><img src=/a.png alt=Map><p>The way to the quay"
    assert "![Map](http://a.test/a.png)\n\nThe way to the quay" in markdown(body)


@pytest.mark.parametrize("selector", ["body", "html", "nav, body"])
def test_a_selector_for_the_body_keeps_the_whole_page(selector):
    html = f"<nav><a href=/>Start</a></nav>Loose words<main><p>{prose(1)}</p></main>"
    text = Extractor(
        Page(RawResponse("http://x.test/", html.encode()), Selectors(selector))
    ).markdown
    assert "Start" in text and "Loose words" in text and prose(1) in text


def test_a_short_paragraph_amid_an_articles_own_is_kept():
    story = templated.story(1, note="<p class=terms>Our terms apply to every berth.</p>")
    page = story.replace("</main>", "</main><aside><p>4 views</p></aside>")
    markdown = judge_page(page.encode(), "http://a.test/story/1").markdown
    assert "Our terms apply" in markdown and "4 views" not in markdown
