"""A fragment gives the section that a browser would scroll to, whole."""

import re

import pytest

from occam_crawler.markdown.extractor import Extractor
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from tests.support.completeness import lost_text
from tests.support.system import require_path


def extractor(html):
    return Extractor(Page(RawResponse("http://a.test/", html)))


@pytest.mark.parametrize(
    "html",
    [
        "<p>No.<a name=x></a><hr><p>Ebb<p>Flood<a name=y></a><hr><p>No.",
        "<p>No.<a name=x></a><a name=alias></a><hr><p>Ebb\n<a name=y></a><p>Flood<hr><p>No.",
        "<p>No.\n<a name=x></a>\n<p><b>Ebb</b><p>Flood\n<a name=y></a><p>No.",
        "<p>No.<a name=x></a><h2>Ebb</h2><p>Flood<h2>No.</h2>",
        "<ul><li>No.<a name=x></a></ul><h2>Ebb</h2><p>Flood<h2>No.</h2>",
        "<p>No.<p><a name=x></a></p><div><h2>Ebb</h2></div><p>Flood<h1>No.</h1>",
        "<p>No.</p><a name=x><h2>Ebb</h2></a><p>Flood<h2>No.</h2>",
        "<p>No.</p><span id=x></span><p>Ebb</p><p>Flood</p><h3>No.</h3>",
        "<p>No.<span id=x></span><dl><dt>Ebb<dd>Flood<dt>No.<dd>No.</dl>",
        "<dl><dt>No.<dd>No.<a name=x></a><dt>Ebb<dd>Flood<dt>No.<dd>No.</dl>",
        "No.<hr><a name=x></a><b>Ebb</b> <br>Flood<hr>No.",
        "<p>No.</p>Ebb <a name=x></a><b> </b><a name=y></a> Flood<hr>No.",
        "<p>No.<p><a name=x></a>Ebb Flood<p>No.",
        "<p>No.<p>Ebb <a name=x></a>Flood<p>No.",
        "<p>No.<p>Ebb Flood<a name=x></a></p><p>No.",
        "<ul><li>No.<li>Ebb Flood<span id=x></span><li>No.</ul>",
        "<table><tr><td>No.<td>No.<tr><td><a name=x></a><td>Ebb Flood<tr><td>No.<td>No.</table>",
    ],
)
def test_an_empty_anchor_gives_what_it_marks(html):
    section = extractor(html.encode()).section("x")
    assert re.findall(r"\w+", section) == ["Ebb", "Flood"]


def test_every_pragma_of_sqlite_is_given_whole_and_alone():
    html = require_path("/usr/share/doc/sqlite3/pragma.html", "sqlite3-doc").read_text()
    page = extractor(html.encode())
    hidden_title = r"<h _id=(\w+) [^>]*>[^<]*</h><hr>"
    sections = re.findall(rf"{hidden_title}(.*?)(?=<h _id|<hr>)", html, re.DOTALL)
    assert len(sections) > 60
    for name, source in sections:
        markdown = page.section(name)
        assert lost_text(source.encode(), markdown, "body")[0] == [], name
        shown = re.sub(r"\]\([^)]*\)|<br>", "", markdown)
        assert len(re.findall("[a-z]", shown)) <= len(
            re.findall("[a-z]", re.sub("<[a-z/][^>]*>", "", source))
        ), name
