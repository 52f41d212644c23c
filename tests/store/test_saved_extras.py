"""`save_main_html` and `save_records` keep one file for each page, and keep it up to date."""

import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.schemas import load_schema
from occam_crawler.store.formats import SAVED_EXTRAS
from occam_crawler.store.saved_extras import SavedExtras
from tests.support import pages, store
from tests.support.web import tagged

MAKER, CODE = {"fields": {"maker": ".maker"}}, {"fields": {"code": ".sku"}}
ANCHOR = store.page("Anchor", store.first_design(**store.product(0)))


def saved_in(out):
    (path,) = (out.path / "main").iterdir()
    return SavedExtras(**SAVED_EXTRAS.read(json.loads(path.read_bytes()), path))


def values_in(out, schema, field):
    records = saved_in(out).records_for([load_schema(schema)])
    return records and [record[field] for each in records.values() for record in each]


def saving(site, *schemas):
    return {site.host: {"save_records": list(schemas), "backend_policy": "http"}}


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


@pytest.mark.parametrize("serve", [str, tagged], ids=["the same bytes", "a 304"])
@ensureDeferred
async def test_a_refresh_saves_the_records_of_a_new_schema(web, place, serve):
    site = web({"/": serve(ANCHOR)})
    out = await place.crawl(site.url(), playbooks=saving(site, MAKER), allow_paths="/")
    assert values_in(out, MAKER, "maker") == ["Holt & Sons"]
    assert values_in(out, CODE, "code") is None
    await place.refresh(out, playbooks=saving(site, CODE, MAKER))
    assert values_in(out, CODE, "code") == ["HB-410"]
    assert values_in(out, MAKER, "maker") == ["Holt & Sons"]
    assert out.changes == {}


@ensureDeferred
async def test_a_refresh_saves_a_value_that_changed_outside_the_text(web, place):
    def page(stock):
        return ANCHOR.replace("<header>", f"<meta name=stock content={stock}><header>")

    schema, site = {"fields": {"stock": {"path": "meta.stock"}}}, web({"/": page(7)})
    out = await place.crawl(site.url(), playbooks=saving(site, schema), allow_paths="/")
    site.routes["/"] = page(3)
    await place.refresh(out, playbooks=saving(site, schema))
    assert values_in(out, schema, "stock") == ["3"]
    assert values_in(out, schema, "fetched_at") == [out.line(site.url())["fetched_at"]]


@ensureDeferred
async def test_a_refresh_saves_the_html_of_an_unchanged_page_once_it_is_asked_for(web, place):
    site = web({"/": tagged(pages.distinct("Home", "Open at six."))})
    out = await place.crawl(site.url(), backend_policy="http")
    await place.refresh(out, playbooks={site.host: {"save_main_html": True}})
    assert "<p>Open at six.</p>" in saved_in(out).html


def test_records_that_were_saved_without_their_schema_are_not_trusted():
    old = {"url": "", "html": "<p>Rope", "links": [], "records": [[{}]], "records_failure": None}
    saved = SavedExtras(**SAVED_EXTRAS.read({"version": 2, **old}, "main"))
    assert (saved.html, saved.records_for([load_schema(MAKER)])) == ("<p>Rope", None)
