"""The rules of the architecture that import-linter cannot see."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from tests.support.crawling import ROOT

PACKAGE = ROOT / "occam_crawler"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = ("parquet", "postgres", "servers")
UNDOCUMENTED = {"downloader", "per_slot_settings", "lastseen", "jars", "browser_provider"}


@pytest.fixture(scope="module")
def nodes():
    trees = {
        path.relative_to(PACKAGE): ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")
    }
    return [(path.as_posix(), node) for path, tree in trees.items() for node in ast.walk(tree)]


def attributes(nodes):
    return [(path, node) for path, node in nodes if isinstance(node, ast.Attribute)]


def test_only_the_controller_changes_a_climb(nodes):
    writers = {
        path
        for path, node in attributes(nodes)
        if isinstance(node.ctx, ast.Store)
        and re.search(r"(climb|current)\.", ast.unparse(node))
        and (path, node.attr) != ("fetch/ladder/stopping.py", "is_cancelled")
    }
    assert writers == {"fetch/ladder/controller.py"}


def test_only_internals_uses_other_libraries_private_names(nodes):
    own = {(path, n.attr) for path, n in attributes(nodes) if isinstance(n.ctx, ast.Store)}
    own |= {(path, n.name) for path, n in nodes if isinstance(n, ast.FunctionDef)}
    users = {
        path
        for path, node in attributes(nodes)
        if node.attr in UNDOCUMENTED
        or (
            re.fullmatch(r"_[a-zA-Z]\w*", node.attr)
            and (path, node.attr) not in own
            and node.attr not in ("_replace", "_asdict", "_fields")  # Public, on a named tuple.
            and ast.unparse(node) not in (f"self.{node.attr}", f"super().{node.attr}", "os._exit")
        )
    }
    assert {path.rpartition("/")[0] for path in users} == {"fetch/internals"}


def test_only_page_markdown_and_records_touch_a_tree(nodes):
    names = {"root", "select", "select_one", "attr", "xpath"}
    users = {path for path, node in attributes(nodes) if node.attr in names}
    users.discard("urls/sitemaps.py")  # Its tree is no page's.
    assert {path.partition("/")[0] for path in users} == {"page", "markdown", "records"}


def test_all_that_is_imported_is_declared(nodes):
    modules = [alias.name for _, n in nodes if isinstance(n, ast.Import) for alias in n.names]
    modules += [node.module for _, node in nodes if isinstance(node, ast.ImportFrom)]
    outside = {name.partition(".")[0] for name in modules} - {
        PACKAGE.name,
        *sys.stdlib_module_names,
    }

    def plain(name):
        return re.sub(r"[-_.]", "", re.match(r"[\w.-]+", name)[0]).lower()

    project, owners = PROJECT["project"], packages_distributions()
    declared = set(
        map(
            plain,
            project["dependencies"]
            + [name for extra in EXTRAS for name in project["optional-dependencies"][extra]],
        )
    )
    assert [name for name in outside if declared.isdisjoint(map(plain, owners[name]))] == []


def test_every_package_is_shipped():
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in PACKAGE.rglob("__init__.py")}
    assert found <= set(PROJECT["tool"]["setuptools"]["packages"])


def test_no_sql_is_too_new_for_the_oldest_sqlite(nodes):
    too_new = re.compile(
        r"\b(RETURNING|MATERIALIZED|STRICT|DROP COLUMN|(RIGHT|FULL)( OUTER)? JOIN|DISTINCT FROM)\b"
    )
    texts = [(path, n.value) for path, n in nodes if isinstance(n, ast.Constant)]
    texts += [(path.name, path.read_text()) for path in PACKAGE.rglob("*.sql")]
    users = {path for path, text in texts if isinstance(text, str) and too_new.search(text)}
    assert users == {"store/fleet.py"}  # Which only PostgreSQL runs.
