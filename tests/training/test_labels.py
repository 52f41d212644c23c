"""Someone who inherits the project can get the labelled pages, and check them."""

import gzip
import re
import subprocess
import sys

import pytest

from occam_crawler.verdict.markers import Wall
from tests.support.crawling import ROOT
from training.labelled import LABELS, Label, hash_of, labelled_pages, read_sources

BLOCKED = "<h1>Blocked</h1><p>Your address is {}. Write to {}.</p>"


@pytest.mark.parametrize("file", sorted(LABELS.rglob("*.tsv")), ids=lambda file: file.name)
def test_every_label_names_its_pages_source_and_hash(file):
    labels = read_sources(file)
    assert labels
    for row in labels:
        assert re.fullmatch(r"[\w.-]+/[\w.-]+", row.repository) and row.path
        assert re.fullmatch(r"[\da-f]{7,40} [\da-f]{64}", f"{row.commit} {row.sha256}")


def test_the_check_finds_pages_by_hash_and_names_the_source_of_a_missing_one(tmp_path):
    ours, theirs, labels = tmp_path / "ours", tmp_path / "theirs" / "raw", tmp_path / "labels.tsv"
    ours.mkdir()
    theirs.mkdir(parents=True)
    (ours / "a").write_text(BLOCKED.format("192.0.2.1", "name@example.org"))
    (ours / "b").write_text("<p>Tides</p>")
    rows = [
        Label._fields,
        ("block", "a", "some/crawl", "1" * 40, "raw/a.html", hash_of(ours / "a")),
        ("content", "b", "some/crawl", "1" * 40, "raw/b.html", hash_of(ours / "b")),
    ]
    labels.write_text("".join("\t".join(row) + "\n" for row in rows))

    def check():
        command = [sys.executable, "-m", "training.check", theirs.parent, "--labels", labels]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    original = BLOCKED.format("2001:db8:0:1::7", "skipper@harbour.test")
    (theirs / "1.gz").write_bytes(gzip.compress(original.encode()))
    (theirs / "2").write_text("<p>Tides, edited</p>")
    result = check()
    assert (result.returncode, result.stdout) == (1, f"some/crawl\t{'1' * 40}\traw/b.html\n")
    assert [page.kind for page in labelled_pages(labels, [theirs])] == [Wall.BLOCK]

    (theirs / "2").write_text("<p>Tides</p>")
    result = check()
    assert (result.returncode, result.stderr) == (0, "labels.tsv: 2 of 2 pages\n")
