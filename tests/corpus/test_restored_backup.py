"""An index after its crawl has been restored from a backup."""

import shutil

import pytest

from tests.corpus.test_nightly import CHUNKS, load
from tests.support import pages


@pytest.mark.slow
def test_changes_are_right_again_after_a_full_export_has_been_loaded(web, place):
    site = web({"/": pages.distinct("Home", links=["/a"]), "/a": pages.distinct("First")})
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command)

    def fed(index, *options, to=place.path / "rows.jsonl"):
        place.scrapy("export", out.path, f"--to={to}", CHUNKS, *options)
        load(index, to)
        to.unlink()
        return index

    def night(text, index):
        site.routes["/a"] = pages.distinct(text)
        place.scrapy("refresh", out.path)
        return fed(index, "--changed")

    index = fed({})
    backup = shutil.copytree(out.path, place.path / "backup")
    night("Second", index)
    shutil.rmtree(out.path)
    backup.rename(out.path)
    assert night("Third", fed({})) == fed({}, to=place.path / "all.jsonl")
