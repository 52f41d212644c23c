"""The extractor's fingerprint changes with what decides a result, and with nothing else."""

import ast
import os
import shutil
import subprocess
import sys

import pytest

from occam_crawler.analysis.fingerprint import (
    DECIDES_NOTHING,
    EXTRACTOR,
    fingerprint_of,
    without_comments,
)
from tests.support.crawling import ROOT

PACKAGE = ROOT / "occam_crawler"
_SHOW = (
    "from occam_crawler.analysis import fingerprint as f;"
    "print(f.extractor_fingerprint(), f.records_fingerprint())"
)


def fingerprints(folder):
    command, env = [sys.executable, "-B", "-c", _SHOW], os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.check_output(command, cwd=folder, env=env, text=True).split()


@pytest.mark.slow
def test_only_a_change_to_deciding_code_changes_a_fingerprint(tmp_path):
    copy = tmp_path / "occam_crawler"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))

    def changed_by(text, *paths):
        before = fingerprints(tmp_path)
        for path in paths:
            (copy / path).write_text((copy / path).read_text() + text)
        return [old != new for old, new in zip(before, fingerprints(tmp_path), strict=True)]

    markers, code = "verdict/marker_data/english.yaml", "LIMIT = '#1'\n"
    assert changed_by("\n# A remark.\n", "page/words.py", markers) == [False, False]
    assert changed_by('"""What it is for."""\n', "page/words.py") == [False, False]
    assert changed_by(code, "policy/decisions.py", "verdict/reasons.py") == [False, False]
    assert changed_by(code, "records/schema.py") == [False, True]
    assert changed_by("more: []\n", markers) == [True, False]
    assert changed_by(code, "page/words.py") == [True, True]
    assert changed_by("Reason.PAYWALL.outcome = Outcome.TIMEOUT\n", "verdict/reasons.py")[0]


def test_another_fingerprint_leaves_nothing_out():
    assert fingerprint_of("page") != fingerprint_of("page", without=DECIDES_NOTHING)


def test_every_path_that_it_names_is_there():
    assert [path for path in (*EXTRACTOR, *DECIDES_NOTHING) if not (PACKAGE / path).exists()] == []


@pytest.mark.parametrize("package", ["page", "verdict", "markdown", "documents", "records"])
def test_nothing_but_comments_is_left_out(package):
    for path in (PACKAGE / package).rglob("*.py"):
        source, kept = path.read_text(), without_comments(path.read_text())
        nodes = list(ast.walk(ast.parse(source)))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        lines = source.encode().split(b"\n")
        for node in nodes:
            if isinstance(node, ast.Name | ast.Constant) and node not in docstrings:
                end = node.end_col_offset if node.end_lineno == node.lineno else None
                start = lines[node.lineno - 1][node.col_offset : end].decode(errors="ignore")
                assert start.partition("  #")[0].strip() in kept, path
        assert ast.get_docstring(nodes[0]).partition("\n")[0] not in kept, path
