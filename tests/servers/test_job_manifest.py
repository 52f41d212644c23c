"""A job's manifest, read again and again while its crawl writes it."""

import pytest

from occam_crawler.errors import StorageError
from occam_crawler.servers.job_manifest import JobManifest
from occam_crawler.store.crawls import manifest_lines
from occam_crawler.store.lines import ManifestLine
from tests.support import pages


@pytest.fixture
def written(web, place):
    """The lines of a real crawl: three pages, and one that is not found."""
    routes = {f"/{n}": pages.distinct(f"Café {n}") for n in range(2)}
    site = web({"/": pages.distinct("Home", links=[*routes, "/gone"]), **routes})
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)
    return (out.path / "manifest.jsonl").read_bytes().splitlines(keepends=True)


def read(folder):
    manifest = JobManifest(folder)
    return [list(map(manifest.line, entries)) for entries in (manifest.captured, manifest.failed)]


def read_whole(folder):
    lines = {line.url: line for line in manifest_lines(folder)}.values()
    return [[line for line in lines if line.is_captured is wanted] for wanted in (True, False)]


def test_it_follows_the_file_and_indexes_no_line_twice(written, tmp_path, monkeypatch):
    path, whole = tmp_path / "manifest.jsonl", b"".join(written)
    assert read(tmp_path) == [[], []]
    later = written[0].replace(b'"Home"', b'"Moved"')
    assert later != written[0]
    states = (
        written[0],
        written[0] + written[1][:40],
        whole,
        whole + later,
        b"".join([*reversed(written), later]),  # Rewritten, to the same length.
        written[1],
        whole,
    )
    for state in states:
        path.write_bytes(state)
        assert read(tmp_path) == read_whole(tmp_path)
    assert list(map(len, read(tmp_path))) == [3, 1]

    loaded, load = [], ManifestLine.load
    monkeypatch.setattr(ManifestLine, "load", lambda stored: loaded.append(stored) or load(stored))
    path.write_bytes(whole + later)
    assert len(JobManifest(tmp_path).captured) == 3
    assert [stored["title"] for stored in loaded] == ["Moved"]


def test_a_damaged_manifest_is_not_taken_for_an_empty_one(tmp_path):
    (tmp_path / "manifest.jsonl").write_bytes(b'{"url": \n')
    with pytest.raises(StorageError, match="not JSON"):
        JobManifest(tmp_path)
