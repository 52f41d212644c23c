"""Real manuals lose none of their text, and gain no clutter."""

import pytest

from occam_crawler import judge_page
from tests.support.completeness import lost_text
from tests.support.manuals import DOCUSAURUS_CONTROLS, MANUALS
from tests.support.pages import document, prose
from tests.support.site_generators import docusaurus, mdbook
from tests.support.system import require_path

NPM, YARN = "<pre><code>npm add rope</code></pre>", "<pre><code>yarn add rope</code></pre>"
TABS = {
    "mdbook-tabs": (
        "<div class=mdbook-tabs-container><nav class=mdbook-tabs><button class='mdbook-tab active' "
        "data-tabname=npm>npm</button><button class=mdbook-tab data-tabname=Yarn>Yarn</button>"
        f"</nav><div class=mdbook-tab-content data-tabname=npm>{NPM}</div>"
        f"<div class='mdbook-tab-content hidden' data-tabname=Yarn>{YARN}</div></div>"
    ),
    "MkDocs Material": (
        "<div class='tabbed-set tabbed-alternate'><input checked id=a name=t type=radio><input "
        "id=b name=t type=radio><div class=tabbed-labels><label for=a>npm</label><label for=b>Yarn"
        f"</label></div><div class=tabbed-content><div class=tabbed-block>{NPM}</div>"
        f"<div class=tabbed-block>{YARN}</div></div></div>"
    ),
    "sphinx-tabs": (
        "<div class='sphinx-tabs docutils container'><div role=tablist><button role=tab "
        "aria-controls=a>npm</button><button role=tab aria-controls=b>Yarn</button></div>"
        f"<div class=sphinx-tabs-panel id=a role=tabpanel>{NPM}</div>"
        f"<div class=sphinx-tabs-panel id=b role=tabpanel hidden=true>{YARN}</div></div>"
    ),
    "sphinx-design": (
        "<div class=sd-tab-set><input checked id=a type=radio><label class=sd-tab-label for=a>npm"
        f"</label><div class=sd-tab-content>{NPM}</div><input id=b type=radio><label "
        f"class=sd-tab-label for=b>Yarn</label><div class=sd-tab-content>{YARN}</div></div>"
    ),
}


def read(path, folder):
    return judge_page(path.read_bytes(), f"http://a.test/{path.relative_to(folder)}")


def losses(folder, paths, main, controls=""):
    """Return the lost runs of text by page. A page that is refused loses them all."""
    lost = {
        str(path.relative_to(folder)): lost_text(
            path.read_bytes(), read(path, folder).markdown or "", main, controls
        )[0]
        for path in paths
    }
    return {name: runs for name, runs in lost.items() if runs}


@pytest.mark.parametrize("tabs", TABS.values(), ids=TABS)
def test_each_tab_of_a_code_sample_is_kept_under_its_name(tabs):
    html = document("Rope", f"<main><h1>Rope</h1><p>{prose(1)}</p>{tabs}</main>")
    markdown = judge_page(html, "http://a.test/").markdown.replace("**", "")
    assert markdown.endswith("npm\n\n```\nnpm add rope\n```\n\nYarn\n\n```\nyarn add rope\n```\n")


@pytest.mark.parametrize(
    "item",
    [
        "<li><input type=checkbox disabled {}> {}",
        "<li><p><input type=checkbox disabled {}>\n{}</p>",
        "<li class=task-list-item><input type=checkbox {}> {}",
        "<li class=task-list-item><label class=task-list-control><input type=checkbox {}>"
        "<span class=task-list-indicator></span></label> {}",
    ],
)
def test_a_task_list_says_what_is_done(item):
    items = item.format("checked", "Moor") + item.format("", "Pay")
    html = document("Tasks", f"<main><h1>Tasks</h1><p>{prose(1)}</p><ul>{items}</ul></main>")
    assert judge_page(html, "http://a.test/").markdown.split()[-6:] == [*"-☑", "Moor", *"-☐", "Pay"]


@pytest.mark.parametrize(
    ("package", "name"),
    [("apache2-doc", "new_features_2_4.html"), ("sqlite3-doc", "wal.html")],
)
def test_a_page_of_no_known_generator_is_whole(package, name):
    folder, main, controls = MANUALS[package]
    path = require_path(str(folder / name), package)
    assert losses(folder, [path], main, controls) == {}
    assert "![top]" not in read(path, folder).markdown


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "pattern", "allowed"),
    [
        ("git-doc", "git-[a-d]*.html", 0),
        ("octave-doc", "[E-H]*.html", 0),
        # No generator is known for these two, so the model chooses, and drops a few short lines.
        ("apache2-doc", "**/[a-i]*.html", 0.002),
        ("sqlite3-doc", "[a-f]*.html", 0.002),
    ],
)
def test_a_debian_manual(package, pattern, allowed):
    folder, main, controls = MANUALS[package]
    require_path(str(folder), package)
    paths = sorted(folder.glob(pattern))
    runs = sum(lost_text(path.read_bytes(), "", main, controls)[1] for path in paths)
    lost = losses(folder, paths, main, controls)
    assert len(paths) > 30
    assert sum(map(len, lost.values())) <= allowed * runs, lost


@pytest.mark.slow
def test_a_book_by_mdbook(tmp_path):
    book = mdbook(tmp_path)
    chapters = set(book.glob("*.html")) - {book / "404.html", book / "toc.html"}
    assert losses(book, chapters, "main") == {}
    page = read(book / "mooring.html", book)
    assert page.metadata["page_type"] == "documentation"
    assert page.markdown.startswith("# Mooring\n") and "Keyboard" not in page.markdown
    assert "- ☑ Hang the fenders\n- ☐ Coil the lines" in page.markdown


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_site_by_docusaurus(tmp_path):
    site = docusaurus(tmp_path)
    docs, blog = (list(site.glob(f"{part}/**/index.html")) for part in ("docs", "blog"))
    assert losses(site, docs + blog, "main", DOCUSAURUS_CONTROLS) == {}
    assert {read(path, site).metadata["page_type"] for path in docs} == {"documentation"}
    assert read(site / "blog/index.html", site).metadata["page_type"] == "listing"
    assert read(site / "blog/welcome/index.html", site).metadata["page_type"] == "article"
    markdown = read(site / "docs/mooring/index.html", site).markdown
    assert "- ☑ Hang the fenders\n- ☐ Coil the lines" in markdown
    assert "**Yarn**\n\n```bash\nyarn add rope\n```" in markdown
    assert "Edit this page" not in markdown and "Previous" not in markdown
