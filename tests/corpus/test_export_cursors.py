"""An export counts as loaded only once its file is gone."""

import json
import sys

import pyarrow.parquet
import pytest

from occam_crawler.store.export_files import ExportFile
from tests.support import pages
from tests.support.releases import unpack

CHUNKS = "--chunk-chars=500"
PATHS = [f"/{n}" for n in range(8)]
ON_ANOTHER_MACHINE = """
import sys
from scrapy.cmdline import execute
import occam_crawler.cli.commands.export as command
command.gethostname = lambda: "another"
execute(["scrapy", *sys.argv[1:]])
"""

pytestmark = pytest.mark.slow


class Feed:
    """A site, its crawl, and the index that is loaded from one path."""

    def __init__(self, web, place, name="rows.jsonl", env=None, **arguments):
        self.place, self.file, self.env, self.index = place, place.path / name, env or {}, {}
        routes = {path: pages.distinct(path) for path in PATHS}
        self.site = web(routes | {"/": pages.article(links=PATHS)})
        command, self.out = place.crawl_command(self.site.url(), backend_policy="http", **arguments)
        place.scrapy(*command, env=self.env)

    def night(self, edited, deleted=None):
        self.site.routes[edited] = pages.distinct(edited, "Edited.")
        if deleted:
            self.site.routes[deleted] = None
        self.place.scrapy("refresh", self.out.path, env=self.env)

    def export(self, *options, **more):
        command = "export", self.out.path, f"--to={self.file}", *options
        return self.place.json(*command, env=self.env, **more)

    def load(self):
        """Apply the file and remove it. Return the paths of the pages that it had rows for."""
        if self.file.suffix == ".parquet":
            rows = pyarrow.parquet.read_table(self.file).to_pylist()
        else:
            rows = [json.loads(line) for line in self.file.read_text().splitlines()]
        for row in rows:
            if row.get("op") == "delete":
                self.index.pop(row["id"], None)
            else:
                self.index[row["id"]] = row["markdown"]
        self.file.unlink()
        return {row["url"].removeprefix(self.site.origin) for row in rows}

    def whole(self, *options):
        rows = self.place.export(self.out, *options, to="all.jsonl", env=self.env)
        return {row["id"]: row["markdown"] for row in rows}


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.parquet"])
def test_a_file_that_is_still_there_is_included_in_the_next(web, place, name):
    feed = Feed(web, place, name)
    feed.export(CHUNKS)
    assert feed.export(CHUNKS, "--changed")["includes_earlier_file"]
    assert feed.load() == {"/", *PATHS}

    feed.night("/1", "/2")
    assert not feed.export(CHUNKS, "--changed")["includes_earlier_file"]
    feed.night("/3")  # The loader has failed.
    feed.export(CHUNKS, "--changed")
    said = place.scrapy("export", feed.out.path, f"--to={name}", CHUNKS, "--changed").stdout
    assert "its rows are included again" in said
    assert feed.load() == {"/1", "/2", "/3"} and feed.index == feed.whole(CHUNKS)

    assert feed.export(CHUNKS, "--changed")["rows"] == 0
    assert list(place.path.glob(".*")) == []


@pytest.mark.parametrize("overwriting", [[], ["--since=2"]])
def test_another_kind_of_export_overwrites_no_change(web, place, overwriting):
    feed = Feed(web, place)
    feed.export(CHUNKS)
    feed.load()
    feed.night("/1", "/2")
    feed.export(CHUNKS, "--changed")
    feed.export(CHUNKS, *overwriting)
    feed.load()
    feed.export(CHUNKS, "--changed")
    assert feed.load() == {"/1", "/2"} and feed.index == feed.whole(CHUNKS)


def test_new_options_take_the_old_ones_rows_out_of_the_index(web, place):
    feed = Feed(web, place)
    feed.export(CHUNKS)
    feed.load()
    feed.night("/1", "/2")
    feed.export(CHUNKS, "--changed")
    for options in (["--no-links"], [], ["--no-links"], [CHUNKS]):
        for _ in range(2):
            feed.export(*options, "--changed")
        feed.load()
        assert feed.index == feed.whole(*options)
    assert feed.export(CHUNKS, "--changed")["rows"] == 0


@pytest.mark.parametrize("kind", ["--changed", "--since=1"])
def test_crawls_that_take_turns_at_one_path_lose_nothing(web, place, kind):
    first, second = Feed(web, place), Feed(web, place)
    first.export("--changed")  # The loader fails.
    second.export(kind)
    second.load()
    assert first.export("--changed")["includes_earlier_file"]
    first.load()
    assert first.index == first.whole()
    assert second.export(kind)["rows"] == 0 and list(place.path.glob(".*")) == []

    with ExportFile(first.file, None).locked():
        refused = place.scrapy("export", first.out.path, f"--to={first.file}", status=2)
    assert "another export is writing" in refused.stderr


def test_in_a_fleet_only_the_machine_that_wrote_a_file_can_find_it_gone(web, place, postgres):
    feed = Feed(web, place, env={"OCCAM_FRONTIER_URL": postgres.url}, crawl_id="cursors")
    feed.export(CHUNKS)
    feed.load()
    feed.night("/1", "/2")
    feed.export(CHUNKS, "--changed")
    feed.file.unlink()  # It stays on this machine's disk, unloaded.
    feed.export(CHUNKS, "--changed", program=[sys.executable, "-c", ON_ANOTHER_MACHINE])
    assert feed.load() == {"/1", "/2"} and feed.index == feed.whole(CHUNKS)


@pytest.mark.parametrize("was_loaded", [True, False])
def test_a_cursor_that_a_release_stored_loses_nothing(web, place, was_loaded):
    feed = Feed(web, place, env=unpack("6675c72", place.path / "release"))
    feed.export(CHUNKS)
    feed.load()
    feed.night("/1", "/2")
    feed.export(CHUNKS, "--changed")
    if was_loaded:
        feed.load()
    feed.night("/3")

    feed.env = {}
    assert feed.export(CHUNKS, "--changed")["includes_earlier_file"] is not was_loaded
    already_deleted = {"/2"} if was_loaded else set()
    # Every page is sent again, as that release's rows have no `chunk_index`.
    assert feed.load() == {"/", *PATHS} - already_deleted
    assert feed.index == feed.whole(CHUNKS)
