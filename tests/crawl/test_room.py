"""URLs that lead to nothing do not use up the room under `max_pages` for tomorrow's pages."""

from functools import partial

import pytest
from pytest_twisted import ensureDeferred

from tests.support import mazes, pages
from tests.support.web import Reply, redirect


def publish(site, links):
    site.routes["/"] = pages.distinct("home", links=links)
    site.routes |= {path: pages.distinct(path) for path in links if path.startswith("/news")}


@pytest.mark.slow
@pytest.mark.parametrize("style", ["path", pytest.param("query", marks=pytest.mark.slow)])
@ensureDeferred
async def test_an_empty_calendar_leaves_room(web, place, style):
    routes, first = mazes.calendar_routes(style)
    site = web(routes)
    publish(site, [first])
    out = await place.crawl(site.url(), max_pages=12)
    assert len(out.lines) == 12
    for night in range(3):
        publish(site, [first, *(f"/news{n}" for n in range(night + 1))])
        out = await place.refresh(out)
        assert site.url(f"/news{night}") in out.captured()


@pytest.mark.slow
@ensureDeferred
async def test_a_calendar_with_a_number_of_its_own_on_each_page_does_not_grow(web, place):
    first = "/day?date=2030-06-01"
    page = partial(mazes.day_page, line_for=lambda day: f"It is day {day.toordinal()} of our era")
    site = web({"/day": page})
    publish(site, [first])
    out = await place.crawl(site.url(), max_pages=20)
    assert len(out.captured()) == 20
    for night in range(3):
        publish(site, [first, *(f"/news{n}" for n in range(night + 1))])
        out = await place.refresh(out)
        assert site.url(f"/news{night}") in out.captured()
    assert len(out.lines) < 30


@pytest.mark.slow
@ensureDeferred
async def test_pages_that_have_gone_leave_room_on_the_same_night(web, place):
    site = web({})
    publish(site, [f"/news{n}" for n in range(5)])
    out = await place.crawl(site.url(), max_pages=6)
    for night in range(3):
        del site.routes[f"/news{night}"]
        live = [f"/news{n}" for n in range(night + 1, night + 6)]
        publish(site, live)
        out = await place.refresh(out)
        assert out.captured() == set(map(site.url, ["/", *live]))
        assert out.site(site.host)["limit_reached"] is None


@ensureDeferred
async def test_redirects_and_dead_links_leave_room(web, place):
    links = ["/a", "/a/", "/dead"]
    site = web({"/a": redirect("/a/", 301), "/a/": pages.distinct("a")})
    publish(site, links)
    out = await place.crawl(site.url(), max_pages=4)
    publish(site, [*links, "/news1", "/news2", "/news3"])
    out = await place.refresh(out)
    assert {site.url("/news1"), site.url("/news2")} <= out.captured()
    assert out.site(site.host)["urls_not_admitted"] == 1


@pytest.mark.slow
@ensureDeferred
async def test_an_outage_makes_no_room(web, place):
    site = web({})
    publish(site, [f"/news{n}" for n in range(30)])
    out = await place.crawl(site.url(), max_pages=15)
    site.routes |= dict.fromkeys(site.routes, Reply("Not found", 404))
    assert len((await place.refresh(out)).lines) == 15


@pytest.mark.slow
@ensureDeferred
async def test_a_refresh_asks_for_at_most_max_pages_spent_urls_and_takes_them_in_turn(web, place):
    site = web({})
    publish(site, [f"/dead{n}" for n in range(9)])
    out = await place.crawl(site.url(), max_pages=4)
    for _ in range(3):
        out = await place.refresh(out)
    before = len(site.paths)
    for _ in range(3):
        out = await place.refresh(out)
    assert len(site.paths) - before == 3 * (1 + 4)
    assert len(set(site.paths[before:])) == 10
    assert out.site(site.host)["urls_unfinished"] == 0
