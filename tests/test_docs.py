"""The manual's links lead somewhere, and the tutorial's commands print what it shows."""

import os
import re
import subprocess
import tomllib

import pytest

from occam_crawler.store.cuts import CutKind
from tests.support.crawling import ROOT
from tests.support.web import free_port

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_or_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_source_path_that_the_manual_names_exists():
    roots = [ROOT, ROOT / "occam_crawler", ROOT / "tests"]
    folders = {path.name for root in roots[:2] for path in root.iterdir() if path.is_dir()}
    folders -= {"crawls", ".venv"}  # Runs write these, as they do the tutorial's crawl/.
    pages = [page for page in PAGES if page.name not in ("CHANGELOG.md", "tutorial.md")]
    manual = "".join(page.read_text() for page in pages)
    paths = re.findall(r"`(([a-z_.]+)/[a-z\d_./]*)(?:::\w+)?`", manual)
    named = {path for path, top in paths if top in folders or path.endswith(".py")}
    assert "page/page.py" in named
    assert [path for path in named if not any((root / path).exists() for root in roots)] == []


def test_the_architecture_lists_the_packages_in_the_order_of_their_layers():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    rows = [layer.split(" | ") for layer in reversed(layers)]
    packages = [row for row in rows if (ROOT / "occam_crawler" / row[0] / "__init__.py").exists()]
    table = (ROOT / "docs/architecture.md").read_text().split("|---|---|\n")[1].split("\n\n")[0]
    assert [re.findall(r"\w+", line.split("|")[1]) for line in table.splitlines()] == packages


def test_the_list_of_losses_names_every_cut_and_only_tests_that_exist():
    text = (ROOT / "docs/losses.md").read_text()
    assert [kind for kind in CutKind if f"`{kind}`" not in text] == []
    tests = re.findall(r"`(\S+\.py)::(\w+)`", text)
    sources = {path: (ROOT / "tests" / path).read_text() for path, _ in tests}
    assert tests
    assert [name for path, name in tests if f"def {name}(" not in sources[path]] == []


def test_the_readme_leads_to_every_page_and_shows_the_tutorials_output():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []
    (shown,) = re.findall(r"\n\n(```\n.*?```)", readme, re.DOTALL)
    assert shown in (ROOT / "docs/tutorial.md").read_text()


@pytest.mark.server
@pytest.mark.slow
def test_the_tutorial_can_be_followed(place, browser):
    text = (ROOT / "docs/tutorial.md").read_text().replace("8000", str(free_port()))
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    steps = "".join(block for language, block in blocks if language == "sh")
    script = f"trap 'kill $server 2>/dev/null || true' EXIT\n{steps}"
    env = os.environ | {"lesson": str(place.path)}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=ROOT, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr

    printed = [line.split() for line in done.stdout.splitlines()]
    shown = [line for language, block in blocks if not language for line in block.splitlines()]
    assert shown and [line for line in shown if line.split() not in printed] == [], done.stdout
