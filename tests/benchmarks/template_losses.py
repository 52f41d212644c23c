"""The lines that a crawl's Markdown lacks, and that each page keeps when it is read alone."""

from collections import Counter
from pathlib import Path

from occam_crawler import judge_page
from tests.benchmarks.completeness import files
from tests.benchmarks.running import new_folder
from tests.support.crawling import Workplace

_DOCS = Path("/usr/share/doc")
_HTML = {"content-type": "text/html; charset=utf-8"}
MANUALS = {
    "git-doc": (_DOCS / "git-doc", "git.html", "/**"),
    "apache2-doc, en": (_DOCS / "apache2-doc/manual", "en/index.html", "/en/**"),
    "apache2-doc, fr": (_DOCS / "apache2-doc/manual", "fr/index.html", "/fr/**"),
    "sqlite3-doc": (_DOCS / "sqlite3", "index.html", "/**"),
    "postgresql-doc-15": (_DOCS / "postgresql-doc-15/html", "index.html", "/**"),
    "mkdocs-doc": (_DOCS / "mkdocs/html", "index.html", "/**"),
}


def _crawl(root, start, paths):
    place = Workplace(new_folder())
    place.path.mkdir(parents=True)
    with files(root, start)(place.path) as seed:
        command, out = place.crawl_command(
            seed, max_pages=5000, backend_policy="http", allow_paths=paths
        )
        place.scrapy(*command)
    return out


def _lines(markdown):
    return Counter(filter(None, map(str.strip, markdown.splitlines())))


def template_losses(names=MANUALS):
    """Each distinct line that a site's template removes from a manual's pages"""
    for name in names:
        out = _crawl(*MANUALS[name])
        pages = [line for line in out.lines if line["html_path"]]
        removed, added, total = Counter(), Counter(), 0
        for line in pages:
            html = (out.path / line["html_path"]).read_bytes()
            alone = _lines(judge_page(html, line["final_url"], headers=_HTML).markdown or "")
            saved = _lines((out.path / line["markdown_path"]).read_text())
            removed.update(alone - saved)
            added.update(saved - alone)
            total += alone.total()
        walls = sum("site:only_the_template" in str(line["attempts"]) for line in out.lines)
        print(
            f"  {name:18}{len(pages):5} pages{total:8} lines{removed.total():6} removed"
            f"{added.total():6} added{walls:4} pages refused",
            flush=True,
        )
        for text, times in removed.most_common():
            print(f"{times:24} x {text[:100]}")
