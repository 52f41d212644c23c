"""Reads of a part of a page, and of files that are plain text."""

import json

import pytest

from occam_crawler import read
from tests.support import documents, pages
from tests.support.web import slow, text

MANUAL = pages.document(
    "Manual",
    f"<main><h1>Manual</h1><p>{pages.PROSE}</p>"
    f"<section id=tides><h2>Tides</h2><p>{pages.prose(1)}</p><h3>Neaps</h3><p>Small.</p></section>"
    f"<h2 id=café>Lunch</h2><p>Soup is served at noon.</p><h2>Other things</h2>"
    "<dl><dt id=zip>zip(*a)</dt><dd>Pairs them.</dd><dt id=sum>sum(a)</dt><dd>Adds them.</dd></dl>"
    + "".join(f"<h2>Part {n}</h2><p>{pages.prose(n, 200)}</p>" for n in range(30))
    + "<h2>Mooring</h2><p>Hang the <a href=/buoys>fenders</a> first.</p></main>",
)
FEED = (
    "<?xml version='1.0'?><rss version='2.0'><channel><title>Notices</title><item><title>Buoy moved"
    "</title><link>http://x.test/1</link></item></channel></rss>"
)


@pytest.fixture
def reading(web, place):
    def at(routes):
        site, settings = web(routes), place.settings({"OCCAM_ALLOW_PRIVATE": "127.0.0.1"})
        return lambda path, **options: read(site.url(path), settings=settings, **options)

    return at


def test_a_fragment_or_a_query_gives_only_its_part(reading):
    pdf = documents.drawn(*(documents.typed(f"Sheet {n} of the chart.") for n in (1, 2, 3)))
    get = reading({"/": MANUAL, "/chart.pdf": text(pdf, "application/pdf")})
    for path, inside, outside in (
        ("/#tides", "Small.", "Lunch"),
        ("/#caf%C3%A9", "Soup", "Other things"),
        ("/#zip", "Pairs them", "Adds them"),
        ("/#other-things", "Adds them", "Part 0"),
        ("/chart.pdf#page=2", "Sheet 2", "Sheet 3"),
    ):
        result = get(path)
        assert result.excerpt == "section" and inside in result.markdown, path
        assert outside not in result.markdown and "# Manual" not in result.markdown, path
    whole = get("/#nothing")
    assert whole.excerpt is None and whole.markdown == get("/").markdown
    answer = get("/", query="When do I hang (the) fenders?")
    assert answer.excerpt == "passages" and answer.markdown.startswith("## Mooring")
    assert f"[fenders]({answer.final_url}buoys)" in answer.markdown and not answer.warnings
    for query in ("zeppelin", "buoys"):  # The second is only in a link's URL.
        nothing = get("/", query=query)
        assert nothing.markdown == "" and "No passage" in nothing.warnings[0]
    assert whole.markdown[nothing.outline[-1]["offset"] :].startswith("## Mooring")
    assert "names no section" in whole.warnings[0]
    assert get("/#nothing", query="fenders").warnings == whole.warnings
    assert [each["text"] for each in get("/#tides", query="soup").outline] == ["Tides", "Neaps"]

    assert len(repr(whole)) < 200
    assert json.loads(json.dumps(whole.to_dict()))["markdown"] == whole.markdown


@pytest.mark.slow
def test_a_fragment_is_looked_for_within_what_a_selector_matches(web, place):
    offers = (
        "<h2 id=a>A</h2><p>Prose about roses.</p><p class=price>45 dollars</p>"
        "<h2 id=b>B</h2><p>Other prose.</p><p class=price>99 dollars</p>"
    )
    page = pages.distinct("Offers").replace("</body>", f"{offers}</body>")
    url, playbooks = web({"/": page}).url("/#b"), place.path / "playbooks.yaml"
    settings = place.settings({"OCCAM_ALLOW_PRIVATE": "127.0.0.1", "OCCAM_PLAYBOOKS": playbooks})

    def read_selected(selector):
        playbooks.write_text(json.dumps({"127.0.0.1": {"content_selector": selector}}))
        return read(url, settings=settings)

    prices = read_selected(".price")
    assert "99 dollars" in prices.markdown and "Other prose" not in prices.markdown
    assert prices.excerpt is None and "within what the selector matches" in prices.warnings[0]
    section = read_selected("h2, .price")
    assert section.markdown == "## B\n\n99 dollars\n" and not section.warnings


def test_feeds_and_code_are_read_as_text_and_a_read_has_a_timeout(reading):
    files = {
        "/feed": (FEED, "application/rss+xml", "Buoy moved"),
        "/a.yaml": ("berths:\n  - depth: 3\n", "application/yaml", "berths:\n  - depth: 3"),
        "/a.py": ("def moor():\n    return 1\n", "text/x-python", "def moor():\n    return 1"),
        "/a.js": ("const a = '<b>';\n", "text/javascript", "const a = '<b>';"),
    }
    get = reading({"/slow": slow(5, MANUAL)} | {p: text(*f[:2]) for p, f in files.items()})
    for path, (_, _, expected) in files.items():
        assert expected in get(path).markdown
    assert get("/slow", timeout=0.3).failure.outcome == "timeout"
