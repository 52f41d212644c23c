"""A page is parsed once, whatever is asked of it."""

import json
from collections import Counter

import pytest
import turbohtml
from pytest_twisted import ensureDeferred

from occam_crawler.analysis.extras import WantedExtras
from occam_crawler.analysis.options import AnalysisOptions, Detail
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.config.schemas import load_schema
from occam_crawler.fetch.workers import child
from occam_crawler.page.large_trees import LARGE_PAGE
from occam_crawler.page.response import RawResponse
from occam_crawler.servers.firecrawl.documents import document_of
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.saved_pages import captured_in
from occam_crawler.store.lines import ManifestLine
from tests.support import pages, templated
from tests.support.serving import KETTLE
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


@pytest.mark.slow
@ensureDeferred
async def test_a_crawl_for_records_parses_each_page_once(web, place, parsed):
    site = web(routes())
    out = await place.crawl(site.url(), IN_THIS_PROCESS, extract="product", backend_policy="http")
    assert len(out.jsonl("records.jsonl")) == len(NAMES)
    # The answer to each check for a missing page is a response of its own.
    checks = out.crawler.stats.get_value("access/checks/missing_page")
    assert parsed.count(b"<h1>Not Found</h1>") == checks
    own = [body for body in parsed if body != b"<h1>Not Found</h1>"]
    assert len(own) == len(set(own)) == len(out.lines)

    parsed.clear()
    site.routes |= routes(changes={2: {"price": "19.99"}})
    await place.refresh(out, IN_THIS_PROCESS)
    assert "19.99" in [record["price"] for record in out.jsonl("records.jsonl")]
    assert parsed and len(parsed) == len(set(parsed))


def times(parsed, text):
    """Return how often each body that has a text was parsed."""
    return sorted(Counter(body for body in parsed if text.encode() in body).values())


@pytest.mark.slow
@pytest.mark.browser
@ensureDeferred
async def test_a_rendered_pages_records_need_no_parse_of_their_own(web, place, parsed):
    site = web({"/": KETTLE})
    out = await place.crawl(
        site.url(), IN_THIS_PROCESS, backend_policy="browser", extract="product"
    )
    assert [record["price"] for record in out.jsonl("records.jsonl")] == ["24.50"]
    assert times(parsed, "Kettle") == [1]


@pytest.mark.slow
@pytest.mark.browser
@ensureDeferred
async def test_a_worker_holds_a_rendered_page_for_its_records(web, place, monkeypatch):
    log = place.path / "parsed"
    counting = (
        "import turbohtml as t; parse = t.parse; t.parse = lambda body, **options: "
        f"print(body[:200], file=open({str(log)!r}, 'a'), flush=True) or parse(body, **options); "
    )
    monkeypatch.setattr(child, "_PROGRAM", counting + child._PROGRAM)
    site = web(routes())
    out = await place.crawl(
        site.url(), {"OCCAM_WORKERS": 2}, backend_policy="browser", extract="product"
    )
    assert len(out.jsonl("records.jsonl")) == len(NAMES)
    own = [body for body in log.read_text().splitlines() if "Not Found" not in body]
    assert set(Counter(own).values()) == {1}


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["http", pytest.param("browser", marks=pytest.mark.browser)])
@ensureDeferred
async def test_records_that_stall_cost_no_verdict_or_markdown(web, place, backend):
    site = web({"/": KETTLE.replace("Terms apply.", f"{'a' * 60} and then!")})
    schema = place.write("schema.yaml", {"fields": {"a": {"css": ".legal", "pattern": "(a+)+!"}}})
    settings = {"OCCAM_WORKERS": 1, "OCCAM_FETCH_TIMEOUT": 8}
    out = await place.crawl(site.url(), settings, extract=schema, backend_policy=backend)
    assert len(out.line(site.url())["attempts"]) == 1
    assert out.markdown(site.url()).startswith("# Kettle")
    assert out.jsonl("records.jsonl") == []


@ensureDeferred
async def test_a_very_large_page_is_parsed_once_for_its_records(web, place, parsed):
    site = web({"/": KETTLE.replace("<main>", f"<!--{'.' * LARGE_PAGE}--><main>")})
    out = await place.crawl(site.url(), IN_THIS_PROCESS, extract="product", backend_policy="http")
    assert [record["price"] for record in out.jsonl("records.jsonl")] == ["24.50"]
    assert times(parsed, "Kettle") == [1]


@ensureDeferred
async def test_a_template_costs_one_parse_of_each_page_that_it_changes(web, place, parsed):
    dated = '<meta property=og:type content=article><meta name=date content="2024-05-01"><title>'
    site = web({path: h.replace("<title>", dated) for path, h in templated.stories(4).items()})
    out = await place.crawl(site.url(), IN_THIS_PROCESS, extract="article", backend_policy="http")
    bodies = [record["articleBody"] for record in out.jsonl("records.jsonl")]
    assert len(bodies) == 5 and not any(templated.PROMO in body for body in bodies)
    assert times(parsed, "Story") == [2] * 5

    parsed.clear()
    await place.refresh(out, IN_THIS_PROCESS)
    assert times(parsed, "Story") == []


def beside(*lines, note=""):
    """Return a site, one of whose stories has a sidebar."""
    sidebar = f"</main><aside>{''.join(f'<p>{line}</p>' for line in lines)}</aside>"
    story = templated.story(1, note=note).replace("</main>", sidebar)
    return templated.stories(3) | {"/story/1": story}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("after", "in_diff"),
    [
        (beside("Open daily", "3 views", note="<p>The quay is shut.</p>"), "+The quay is shut."),
        (beside("Closed", "3 views"), "-Open daily"),
        (beside("Open daily", "4 views"), None),
    ],
    ids=["content", "text outside the content", "a counter"],
)
@ensureDeferred
async def test_a_refresh_parses_no_saved_page(web, place, parsed, after, in_diff):
    site = web(beside("Open daily", "3 views"))
    out = await place.crawl(site.url(), IN_THIS_PROCESS, backend_policy="http")
    parsed.clear()
    site.routes |= after
    await place.refresh(out, IN_THIS_PROCESS)
    assert out.changes == ({"/story/1": "changed"} if in_diff else {})
    assert not in_diff or in_diff in out.diff(site.url("/story/1"))
    assert times(parsed, "Story") == [1]


@pytest.mark.slow
@pytest.mark.parametrize("is_rebuilt_and_undone", [False, True])
@ensureDeferred
async def test_what_other_rules_kept_is_no_change(web, place, is_rebuilt_and_undone):
    site = web(beside("3 views", note="<p class=terms>Our terms apply to every berth.</p>"))
    skipping = {site.host: {"skip_selectors": [".terms"]}}
    playbooks = place.write("rules.yaml", {})
    settings = IN_THIS_PROCESS | {"OCCAM_PLAYBOOKS": str(playbooks)}
    out = await place.crawl(site.url(), settings, backend_policy="http")
    place.write("rules.yaml", skipping)
    if is_rebuilt_and_undone:
        place.scrapy("rebuild", out.path)
        assert "Our terms" not in out.markdown(site.url("/story/1"))
        place.write("rules.yaml", {})
    site.routes["/story/1"] = site.routes["/story/1"].replace("3 views", "4 views")
    await place.refresh(out, settings)
    assert out.changes == {}
    assert ("Our terms" in out.markdown(site.url("/story/1"))) == is_rebuilt_and_undone


@ensureDeferred
async def test_a_jobs_json_comes_from_the_parse_that_judged_the_page(web, place, parsed):
    properties = {"price": {"type": "number"}, "cordLength": {"type": "string"}, " ": {}}
    formats = [{"type": "json", "schema": {"properties": properties}}]
    site, options = web({"/": KETTLE}), PageOptions.parse({"formats": formats})
    access = options.job_access()
    out = await place.crawl(site.url(), IN_THIS_PROCESS, access=access, backend_policy="http")
    captured = captured_in(out.path, ManifestLine.load(out.line(site.url())), site.url(), options)
    assert document_of(options, captured)["json"] == {
        "price": 24.5,
        "cordLength": "1.5 m",
        " ": None,
    }
    assert times(parsed, "Kettle") == [1]

    # A job of an earlier version saved no records.
    (path,) = (out.path / "main").iterdir()
    path.write_text(json.dumps({"version": 1, "url": site.url(), "html": "", "links": []}))
    again = captured_in(out.path, captured.result, site.url(), options)
    assert document_of(options, again) == document_of(options, captured)
