"""A resumed job trusts the private addresses that its start requests named, and no others."""

import json

import pytest

from tests.support import pages

SPIDER = """import os, scrapy
class Lone(scrapy.Spider):
    name = "lone"
    custom_settings = {"ADDONS": {"occam_crawler.Addon": 500}, "JOBDIR": "job"}
    async def start(self):
        for url in os.environ["START"].split():
            yield scrapy.Request(url)
    def parse(self, response):
        yield {"url": response.url}
        meta = {"is_start_request": response.meta["is_start_request"]}
        yield from response.follow_all(css="main a", meta=meta)
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_from_earlier_release", [False, True])
def test_a_resumed_job_fetches_its_queue_and_no_address_that_a_page_named(
    web, place, is_from_earlier_release
):
    other = web({"/": pages.distinct("Other")})
    paths = [f"/{n}" for n in range(8)]
    site = web({path: pages.distinct(path) for path in paths})
    site.routes["/"] = pages.distinct("Home", links=[other.url(), *paths])
    command = ["runspider", place.write("lone.py", SPIDER), "-o", "-:json"]

    def run(start, *options):
        env = {"SCRAPY_SETTINGS_MODULE": None, "START": start}
        done = place.scrapy(*command, "-sCONCURRENT_REQUESTS=1", *options, env=env)
        return {item["url"] for item in json.loads(done.stdout)}

    first = run(site.url(), "-sCLOSESPIDER_ITEMCOUNT=2")
    if is_from_earlier_release:
        (place.path / "job" / "access_seeds.json").unlink()
    rest = run(site.url() if is_from_earlier_release else "")
    assert rest and first | rest == {site.url(path) for path in ("/", *paths)}
    assert not other.paths
