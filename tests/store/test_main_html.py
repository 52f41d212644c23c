"""`save_main_html` keeps one file for each page, which says what its Markdown says."""

import json

from pytest_twisted import ensureDeferred

from tests.support import pages


@ensureDeferred
async def test_a_refresh_replaces_a_changed_pages_file(web, place):
    site = web({"/": pages.distinct("Home", "Open at six.", ["/a"]), "/a": pages.distinct("A")})
    out = await place.crawl(site.url(), access={"save_main_html": True}, backend_policy="http")
    site.routes["/"] = pages.distinct("Home", "Open at nine.", ["/a"])
    await place.refresh(out)
    files = [json.loads(path.read_bytes()) for path in (out.path / "main").iterdir()]
    assert sorted(each["url"] for each in files) == [site.url(), site.url("/a")]
    home = next(each for each in files if each["url"] == site.url())
    assert "<p>Open at nine.</p>" in home["html"]
    assert home["links"] == [site.url("/a")]
