"""The Markdown of documentation generators' own output, from Debian's packages."""

import pytest

from occam_crawler import judge_page
from tests.support.pages import document, prose
from tests.support.system import require_path


@pytest.mark.parametrize(
    ("package", "path", "kept", "dropped"),
    [
        (
            "python3.11-doc",
            "python3.11/html/library/json.html",
            ["`json.dumps(obj, *, skipkeys=False,", "```python3\n>>> import json"],
            ["Previous topic", "¶"],
        ),
        (
            "mkdocs-doc",
            "mkdocs/html/user-guide/configuration.html",
            ["# Configuration\n", "```yaml\nsite_name: Marshmallow Generator\n```"],
            ["Keyboard Shortcuts"],
        ),
        (
            "libjsoncpp-doc",
            "libjsoncpp-doc/forwards_8h_source.html",
            ["# forwards.h\n", "\n#ifndef JSON_FORWARDS_H_INCLUDED\n#define JSON_FORWARDS_H"],
            ["Main Page"],
        ),
        (
            "libjsoncpp-doc",
            "libjsoncpp-doc/class_json_1_1_value.html",
            ["# Json::Value Class Reference\n", "```\nbool Json::Value::isNull() const\n```"],
            ["Main Page", "◆", "[](http"],
        ),
        (
            "libjsoncpp-doc",
            "libjsoncpp-doc/class_json_1_1_styled_writer.html",
            ["Public Member Functions inherited from"],
            ["closed.png"],
        ),
        (
            "git-doc",
            "git-doc/git-init-db.html",
            ["Manual Page\n\n## NAME\n\ngit-init-db - Creates an empty Git repository\n"],
            ["Last updated", "---"],
        ),
        (
            "octave-doc",
            "octave/octave.html/Handling-Errors.html",
            ["An error is something that occurs"],
            ["Next: [", "---"],
        ),
        (
            "octave-doc",
            "octave/octave.html/Products-of-Polynomials.html",
            ["\n**conv** "],
            [": **conv**", "¶"],
        ),
        (
            "libcommons-lang3-java-doc",
            "libcommons-lang3-java/api/org/apache/commons/lang3/CharUtils.html",
            ["| Modifier and Type | Method | Description |", "```\npublic static boolean isAscii("],
            ["Skip navigation", "All Methods"],
        ),
        (
            "postgresql-doc-15",
            "postgresql-doc-15/html/sql-createindex.html",
            ["## CREATE INDEX\n", "```\nCREATE [ UNIQUE ] INDEX"],
            ["[Prev]"],
        ),
        (
            "r-doc-html",
            "../R/doc/manual/R-data.html",
            ["1.2 Export to text files\n", "There are a number of issues"],
            ["Next: ["],
        ),
    ],
)
def test_a_generated_page(package, path, kept, dropped):
    body = require_path(f"/usr/share/doc/{path}", package).read_bytes()
    markdown = judge_page(body, "http://a.test/").markdown
    assert [text for text in kept if text not in markdown] == []
    assert [text for text in dropped if text in markdown] == []


def test_rustdoc():
    row = "<div class=item-row><div><a href=Tide.html>Tide</a></div><div>A high water.</div></div>"
    body = (
        "<section id=main-content><h1>Crate tides<button>Copy item path</button></h1>"
        "<h2>Structs<a href=#structs class=anchor></a></h2>"
        f"<div class=item-table>{row * 2}</div></section>"
    )
    html = document("tides", body, "<meta name=generator content=rustdoc>")
    markdown = judge_page(html, "http://a.test/").markdown
    assert markdown.startswith("# Crate tides\n\n## Structs\n\n| Item | Summary |\n")
    assert markdown.count("| [Tide](http://a.test/Tide.html) | A high water. |") == 2


def test_haddock():
    body = (
        "<div id=content><div id=module-header><p class=caption>Data.Tide</p></div>"
        "<div id=interface><h1>Documentation</h1><p class=src><a class=def>height</a> :: Tide "
        f"-&gt; Double <a class=link href=s.html>Source</a></p><div class=doc><p>{prose(1)}"
    )
    html = document("Data.Tide", body, "<script src=haddock-bundle.min.js></script>")
    assert judge_page(html, "http://a.test/").markdown == (
        f"# Data.Tide\n\n## Documentation\n\n```\nheight :: Tide -> Double\n```\n\n{prose(1)}\n"
    )
