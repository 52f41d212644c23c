"""The text that the Markdown lacks, on real sites whose main element is known."""

import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.running import new_folder
from tests.support.completeness import lost_text
from tests.support.crawling import ROOT, Workplace, label
from tests.support.manuals import DOCUSAURUS_CONTROLS, MANUALS
from tests.support.site_generators import docusaurus, mdbook
from tests.support.system import running
from tests.support.web import free_port
from tests.support.wikis import dokuwiki, mediawiki

PAGES = 60
_DOCS = Path("/usr/share/doc")
_TOOLS = ROOT / ".venv/sites"
_API = """{
"openapi": "3.0.0", "info": {"title": "Harbour API", "version": "1",
"description": "Lists the boats that are in the harbour, and books a berth for one."},
"paths": {"/boats": {"get": {"summary": "List boats", "parameters": [{"name": "limit",
"in": "query", "description": "The most boats to give.", "schema": {"type": "integer"}}],
"responses": {"200": {"description": "The boats"}}}}, "/berths/{berth}": {"put": {"summary":
"Book a berth", "responses": {"204": {"description": "Booked"},
"409": {"description": "Taken"}}}}}}"""
_GUIDE = """# Mooring {0}
Tie up fore and aft, and leave slack for the tide. Berth {0} dries at low water.
::: tip Fenders
Hang them first.
:::
```js:line-numbers {{2}}
const berth = {0}
moor(berth) // [!code --]
moor(berth, 'aft') // [!code ++]
```
::: code-group
```sh [npm]
npm add rope
```
```sh [yarn]
yarn add rope
```
:::
| Berth | Depth |
|---|---|
| {0} | 3 m |

[Next](./{1}.md)
"""


class Site(NamedTuple):
    serve: object
    """A context manager that takes a scratch folder, and gives the seed."""
    main: str
    controls: str = ""


def files(root, start="index.html"):
    @contextmanager
    def serve(folder):
        path = root(folder) if callable(root) else root
        server = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", port := free_port()]
        with running(server, port, cwd=path):
            yield f"http://127.0.0.1:{port}/{start}"

    return serve


def from_npm(package):
    if not (_TOOLS / "node_modules" / package.partition("@")[0]).exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", _TOOLS, package], check=True)
    return _TOOLS / "node_modules" / package.partition("@")[0]


def vitepress(folder):
    from_npm("vitepress@1")
    source = _TOOLS / "guide"
    source.mkdir(exist_ok=True)
    for name, after in (("index", "1"), ("1", "2"), ("2", "3"), ("3", "index")):
        (source / f"{name}.md").write_text(_GUIDE.format(name.replace("index", "0"), after))
    build = [_TOOLS / "node_modules/.bin/vitepress", "build", source, "--outDir", folder / "dist"]
    subprocess.run(build, check=True, capture_output=True)
    return folder / "dist"


def redoc(folder):
    shutil.copy(from_npm("redoc@2") / "bundles/redoc.standalone.js", folder)
    (folder / "api.json").write_text(_API)
    (folder / "index.html").write_text(
        "<!doctype html><meta charset=utf-8><title>Harbour API</title>"
        "<meta http-equiv=Content-Security-Policy "
        """content="img-src data:"><redoc spec-url=api.json></redoc>"""
        "<script src=redoc.standalone.js></script>"
    )
    return folder


def django_app(kind, start):
    @contextmanager
    def serve(folder):
        python = _TOOLS / "django/bin/python"
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", _TOOLS / "django"], check=True)
            packages = ["django-machina==1.3.1", "django-oscar[sorl-thumbnail]==4.2.1", "whoosh"]
            subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        script, port = Path(__file__).parent / "peers/django_apps.py", free_port()
        with running([python, script, kind, folder, port], port):
            yield f"http://127.0.0.1:{port}/{start}"

    return serve


SITES = {
    "Sphinx": Site(files(_DOCS / "python3.11/html", "library/"), "div.body", ".headerlink"),
    "MkDocs": Site(files(_DOCS / "mkdocs/html"), "div[role=main]", ".headerlink"),
    "Doxygen": Site(
        files(_DOCS / "libjsoncpp-doc", "annotated.html"),
        "div.contents",
        ".lineno, .ttc, .levels, .icona",
    ),
    "Javadoc": Site(files(_DOCS / "libcommons-lang3-java/api"), "main", ".table-tabs"),
    "DocBook": Site(files(_DOCS / "postgresql-doc-15/html"), "body", ".navheader, .navfooter"),
    "Texinfo": Site(files(Path("/usr/share/R/doc/manual"), ""), "body", ".header, .nav-panel"),
    "Haddock": Site(
        files(_DOCS / "ghc-doc/html/libraries/base-4.15.1.0"),
        "#content",
        ".link, #synopsis, summary",
    ),
    **{name: Site(files(folder), *where) for name, (folder, *where) in MANUALS.items()},
    "mdBook": Site(files(mdbook, "toc.html"), "main"),
    "Docusaurus": Site(files(docusaurus, ""), "main", DOCUSAURUS_CONTROLS),
    "VitePress": Site(files(vitepress), ".vp-doc", ".lang"),
    "Redoc": Site(files(redoc), ".api-content", "a[download], [role=button]"),
    "DokuWiki": Site(lambda folder: dokuwiki(folder, "abcdefg"), "div.page", "form, #dw__toc"),
    "MediaWiki": Site(
        lambda folder: mediawiki(folder, ("Tides", "Ferries", "Nets")),
        "#firstHeading, .mw-parser-output",
        ".mw-editsection, #toc",
    ),
    "django-machina": Site(django_app("forum", ""), "h1, .post-content"),
    "django-oscar": Site(
        django_app("shop", "catalogue/"),
        "article.product_page",
        "form, button, .btn, #reviews, #product_gallery, .product_pod",
    ),
}


def completeness(names=SITES):
    """The text in each page's main element that is not in its Markdown"""
    for name in names:
        site, place = SITES[name], Workplace(new_folder())
        place.path.mkdir(parents=True, exist_ok=True)
        with site.serve(place.path) as seed:
            command, out = place.crawl_command(seed, max_pages=PAGES)
            place.scrapy(*command)
        lost, runs, pages = Counter(), 0, 0
        for line in (line for line in out.lines if line["html_path"] and not line["trap"]):
            html, markdown = (out.path / line["html_path"]).read_bytes(), out.markdown(line["url"])
            missing, count = lost_text(html, markdown, site.main, site.controls)
            lost.update(missing)
            runs, pages = runs + count, pages + bool(count)
        print(f"  {name:15}{pages:4} pages{runs:8} runs of text{lost.total():6} lost", flush=True)
        unsaved = Counter(label(line) for line in out.lines if not line["html_path"])
        for outcome, times in unsaved.items():
            print(f"{times:24} not saved: {outcome}")
        for text, times in lost.most_common(8):
            print(f"{times:24} x {text[:70]}")
