"""A site's template in a crawl, a resume, a fleet, a refresh and a Reader."""

import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import Reader
from tests.support import templated
from tests.support.crawling import finish
from tests.support.pages import prose
from tests.support.system import run
from tests.support.templated import PROMO, framed, stories, story

OTHER_PROMO = (
    "Our new almanac has every tide for the year ahead, and is on sale now at the quay office."
)


def texts(out):
    return {line["url"]: out.markdown(line["url"]) for line in out.lines if line["html_path"]}


@ensureDeferred
async def test_every_page_ends_up_alike_however_it_was_fetched(web, place):
    site = web(stories(14))
    whole = await place.crawl(site.url())
    whole.assert_sound()
    assert [url for url, text in texts(whole).items() if PROMO in text or "Story" not in text] == []

    part = await place.crawl(site.url("/story/9") + "," + site.url(), max_pages=2)
    assert PROMO in part.markdown(site.url())
    resumed = await place.crawl(site.url(), out=part.path, max_pages=100)
    assert texts(resumed) == texts(whole)
    assert (await place.refresh(resumed)).changes == {}


@ensureDeferred
async def test_a_change_is_to_any_text_but_the_templates(web, place):
    def page(number, promo=PROMO, by="Ann", seen="3 hours ago"):
        comment = f"<div class=comments><p>{by} liked story {number}</p><p>Seen {seen}</p></div>"
        return story(number, promo=promo).replace("</main>", f"</main><aside>{comment}</aside>")

    site = web(stories(6) | {f"/story/{n}": page(n) for n in range(6)})
    site.routes["/story/0"] = templated.product(templated.LAYOUTS[2])
    out = await place.crawl(site.url())
    site.routes |= {f"/story/{n}": page(n, OTHER_PROMO, seen="5 hours ago") for n in range(6)}
    site.routes["/"] = stories(6, OTHER_PROMO)["/"]
    site.routes["/story/0"] = templated.product(templated.LAYOUTS[2], price="$39.00")
    site.routes["/story/1"] = page(1, OTHER_PROMO, by="Bo")
    await place.refresh(out)
    out.assert_sound()
    assert out.changes == {"/story/0": "changed", "/story/1": "changed"}
    assert "+$39.00" in out.diff(site.url("/story/0"))
    assert "+Bo liked story 1" in out.diff(site.url("/story/1"))
    assert not any(OTHER_PROMO in text for text in texts(out).values())


@ensureDeferred
async def test_a_saved_page_that_is_only_the_template_and_a_notice_is_withdrawn(web, place):
    promo = " ".join(prose(("promo", n)) for n in range(6))
    routes = {f"/{n}": story(n, promo=promo, note=f"<p>{prose(n, 300)}") for n in range(4)}
    routes["/"] = story("index", ["/lost", *routes], promo)
    routes["/lost"] = framed("Quay Times", "<p>Sorry, we could not find that page.", promo=promo)
    site = web(routes)
    out = await place.crawl(site.url())
    assert out.verdict(site.url("/lost")) == "unknown_failure/not_found"
    assert (len(out.captured()), len(out.files("pages")), len(site.hits("/lost"))) == (5, 10, 1)


@pytest.mark.slow
def test_a_fleet_learns_one_template_for_each_site(web, place, postgres):
    sites = [web(stories(12), f"127.0.0.{n}") for n in range(1, 5)]
    settings = {"OCCAM_FRONTIER_URL": postgres.url, "DOWNLOAD_DELAY": 0.05}
    seeds = [site.url() for site in sites]
    workers = [place.crawl_command(seeds, settings, crawl_id="templates") for _ in range(2)]
    for process in [place.start(*command) for command, _ in workers]:
        finish(process)
    saved = [path.read_text() for _, out in workers for path in out.path.glob("pages/*/*.md")]
    assert len(saved) == 4 * 13
    assert not any(PROMO in text for text in saved)


@pytest.mark.slow
def test_a_reader_uses_what_it_has_read(web, place):
    site = web(stories(6))

    async def read_all():
        async with Reader(settings=place.settings({"OCCAM_ALLOW_PRIVATE": site.host})) as reader:
            return [await reader.read(site.url(f"/story/{n}")) for n in range(6)]

    assert [PROMO in page.markdown for page in run(read_all())] == [True] * 5 + [False]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["rebuild", "refresh"])
def test_a_released_crawl_is_brought_up_to_date_with_no_change(web, place, release, command):
    site = web(stories(6) | {"/story/0": templated.product(templated.LAYOUTS[2])})
    crawl, out = place.crawl_command(site.url())
    place.scrapy(*crawl, env=release)
    assert PROMO in out.markdown(site.url("/story/1"))
    asked = len(site.log)
    place.scrapy(command, out.path, *place.flags())
    out.assert_sound()
    assert (len(site.log) == asked) == (command == "rebuild")
    assert not any(PROMO in text for text in texts(out).values())
    assert "$45.00" in out.markdown(site.url("/story/0"))
    assert len([x for x in out.lines if x["html_path"] and x["metadata"]["page_type"]]) == 7
    place.scrapy("refresh", out.path, *place.flags())
    lists = sorted(out.path.glob("passes/*.jsonl"))[1:]
    assert [json.loads(line) for path in lists for line in path.read_text().splitlines()] == []
