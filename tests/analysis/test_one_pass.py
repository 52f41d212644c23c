"""A page is parsed once, whatever is asked of it."""

import pytest
import turbohtml
from pytest_twisted import ensureDeferred

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.options import AnalysisOptions, Detail
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.config.schemas import load_schema
from occam_crawler.page.response import RawResponse
from tests.support import pages
from tests.support.store import NAMES, routes

URL = "http://a.test/kettle"
IN_THIS_PROCESS = {"OCCAM_WORKERS": 0}


@pytest.fixture
def parsed(monkeypatch):
    """The bodies that have been given to the parser."""
    bodies, parse = [], turbohtml.parse

    def counted(body, **options):
        bodies.append(body)
        return parse(body, **options)

    monkeypatch.setattr(turbohtml, "parse", counted)
    return bodies


def analysed(body, **wanted):
    response = RawResponse(URL, pages.document("Kettle", body).encode())
    options = AnalysisOptions(Detail.ACTION_LINKS, query="lid", extras=WantedExtras(**wanted))
    return analyse(response, options)


def test_one_parse_gives_every_result(parsed):
    body = f"""<nav><a href=/lids>Spare lids</a></nav><main><h1>Kettle</h1>
        <p class=price>£24.50</p><button>Add to basket</button><p hidden id=code>K-7</p>
        <p>{pages.PROSE}</p><h2 id=care>Care</h2><p>Descale it monthly.</p></main>"""
    product, own = load_schema("product"), load_schema({"fields": {"code": "#code"}})
    analysis = analysed(
        body, schemas=(product, own), main_html=True, fragment="care", link_labels=True
    )
    extras = analysis.extras
    assert len(parsed) == 1
    assert [record["price"] for record in extras.records[product]] == ["24.50"]
    assert [record["code"] for record in extras.records[own]] == ["K-7"]
    assert extras.section == "## Care\n\nDescale it monthly.\n"
    assert extras.link_labels == {"http://a.test/lids": "Spare lids"}
    assert list(analysis.link_scores) == analysis.links == ["http://a.test/lids"]
    assert "<h1>Kettle</h1>" in extras.main_html
    assert analysis.markdown == analysed(body).markdown


@pytest.mark.parametrize(
    ("markup", "shown", "left_out"),
    [
        ("<p>£19<sup>99</sup></p>", "£19.99", "<sup>"),
        (
            "<pre><span class=lineno>1</span>x = 5</pre><button class=copy>Copy</button>",
            "x = 5",
            "Copy",
        ),
        (
            "<select name=size><option>S<option>M</select><textarea>Your note</textarea>",
            "S; M",
            "note",
        ),
        ("<p><math><mi>x</mi></math></p>", "$x$", "occam"),
        ("<table><tr><th>a<th>b<tr><td>one<br>two<td><p>three</table>", "one<br>two", "\ufdd0"),
        (
            "<p><a href='javascript:go()'>Go</a><img data-src=/k.png></p>",
            "a.test/k.png",
            "javascript",
        ),
    ],
)
def test_the_html_and_the_markdown_have_the_same_content(markup, shown, left_out):
    body = f"<nav>Menu</nav><main><h1>Kettle</h1><p>{pages.PROSE}</p>{markup}</main>"
    analysis = analysed(body, main_html=True)
    for text in (analysis.markdown, analysis.extras.main_html):
        assert shown in text
        assert left_out not in text
        assert "Menu" not in text


@ensureDeferred
async def test_a_crawl_for_records_parses_each_page_once(web, place, parsed):
    site = web(routes())
    out = await place.crawl(site.url(), IN_THIS_PROCESS, extract="product", backend_policy="http")
    assert len(out.jsonl("records.jsonl")) == len(NAMES)
    assert len(parsed) == len(set(parsed)) == len(out.lines)

    parsed.clear()
    site.routes |= routes(changes={2: {"price": "19.99"}})
    await place.refresh(out, IN_THIS_PROCESS)
    assert "19.99" in [record["price"] for record in out.jsonl("records.jsonl")]
    assert parsed and len(parsed) == len(set(parsed))
