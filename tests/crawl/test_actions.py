"""A signed-in crawl reads, and never acts."""

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.web import redirect, text

HEADER = {"DEFAULT_REQUEST_HEADERS": {"Cookie": "member=7"}}
COOKIES = "127.0.0.1\tFALSE\t/\tFALSE\t0\tmember\t7\n"
FOLLOWED_ACTIONS = ["3890b5a", "4235a4d", "6675c72"]
"""The releases whose signed-in crawls followed links that act."""
BY_URL = ["/account/delete", "/newsletter/unsubscribe", "/tools?_wpnonce=9a8b7c6d5e"]
BY_LINK = {
    "/x/1": "data-method=delete>One",
    "/x/2": "data-confirm='Sure?'>Two",
    "/x/3": "data-turbo-method=post>Three",
    "/x/4": "hx-delete=/x/4>Four",
    "/x/5": "onclick=\"return confirm('Sure?')\">Five",
    "/x/6": ">Delete",
    "/x/7": "><img alt=Remove>",
}
KEPT = ["/docs/api/delete", "/blog/how-to-delete-your-account", "/sql-delete.html", "/posts/1"]
IN_A_MANUAL = "/docs/api/logout"


def account(web):
    marked = BY_LINK | {
        "/posts/1": "data-method=delete>Destroy",
        "/posts/2": "data-method=delete>Destroy",
        "/posts/3": "data-method=get>Three",
        "/sql-delete.html": ">DELETE",
        "/docs/api/logout": ">Log out",
    }
    links = "".join(f"<a href='{path}' {rest}</a> " for path, rest in marked.items())
    plain = [*BY_URL, *KEPT[:2], "/posts/1", "/hop", "/list"]
    site = web(
        {
            "/": pages.distinct("Home", links=plain).replace("</body>", f"{links}</body>"),
            "/hop": redirect("/orders/7/cancel"),
            "/list": pages.distinct("List", links=["/posts/2"]),
            "*": lambda hit: pages.distinct(hit.path),
        }
    )
    site.routes["/sitemap.xml"] = text(f"{site.url('/cart/clear')}\n{site.url('/listed')}")
    return site


def assert_only_read(site, also=()):
    pages_only = {"/", "/hop", "/list", "/listed", "/posts/2", "/posts/3", *KEPT, *also}
    assert set(site.paths) - {"/robots.txt", "/sitemap.xml", IN_A_MANUAL} == pages_only


@pytest.mark.slow
@ensureDeferred
async def test_links_that_act_are_counted_and_not_followed(web, place):
    site = account(web)
    out = await place.crawl(site.url(), HEADER, backend_policy="http")
    assert_only_read(site)
    assert site.hits(IN_A_MANUAL)  # Earlier releases did not fetch it.
    summary = out.site(site.host)
    (cut,) = summary["cuts"]
    assert cut["count"] == summary["filtered_counts"]["action"] >= len(BY_URL) + len(BY_LINK) + 1
    assert "as a seed" in cut["remedy"]

    await place.refresh(out, HEADER, seeds=site.url("/account/delete"))
    assert_only_read(site, also=["/account/delete"])


@pytest.mark.slow
@ensureDeferred
async def test_what_a_stranger_followed_is_not_requested_once_signed_in(web, place):
    site = account(web)
    out = await place.crawl(site.url(), backend_policy="http")
    assert {site.url(path) for path in (*BY_URL, *BY_LINK)} <= out.captured()
    site.log.clear()
    await place.refresh(out, HEADER)
    assert_only_read(site)


@pytest.mark.slow
@pytest.mark.parametrize("release", FOLLOWED_ACTIONS, indirect=True)
def test_what_a_release_followed_is_not_requested_again(web, place, release):
    site = account(web)
    place.scrapy("session", "import", "me", place.write("c.txt", COOKIES), env=release)
    command, out = place.crawl_command(site.url(), backend_policy="http", session="me")
    place.scrapy(*command, env=release)
    assert {*BY_URL, *BY_LINK} <= set(site.paths)
    for _ in range(2):
        site.log.clear()
        place.scrapy("refresh", out.path)
        assert_only_read(site)


@pytest.mark.slow
def test_a_map_fetches_no_link_that_acts(web, place):
    site = account(web)
    place.scrapy("session", "import", "me", place.write("c.txt", COOKIES))
    place.scrapy("map", site.url(), "--session", "me", *place.flags())
    assert "/hop" in site.paths and not {*BY_URL, *BY_LINK, "/orders/7/cancel"} & set(site.paths)


@pytest.mark.slow
def test_a_browser_loads_a_pages_data_and_none_of_its_commands(web, place, browser):
    site = account(web)
    loads = "<iframe src=/keys/revoke></iframe><script>fetch('/data?nonce=9a8b7c6d5e')</script>"
    site.routes["/"] = site.routes["/"].replace("</body>", f"{loads}</body>")
    place.scrapy("session", "import", "me", place.write("c.txt", COOKIES))
    place.scrapy(*place.crawl_command(site.url(), backend_policy="browser", session="me")[0])
    assert_only_read(site, also=["/data?nonce=9a8b7c6d5e"])


TITLES = ["Cannot log out", "Logout redirect", "Sign out of all devices", "Laptop sign-out form"]


def with_links(title, links, head=""):
    anchors = "".join(f"<a href='{path}' {rest}</a> " for path, rest in links.items())
    page = pages.distinct(title).replace("</head>", f"{head}</head>")
    return page.replace("</body>", f"{anchors}</body>")


@ensureDeferred
async def test_titles_about_signing_out_are_fetched_and_one_sign_out_is_no_cut(web, place):
    titles = {f"/view.php?n={n}": f">{title}" for n, title in enumerate(TITLES)}

    def page(hit):
        sign_outs = {f"/logout?from={len(site.paths)}": ">x", "/view.php?n=9": ">Log out"}
        return with_links(hit.path, titles | sign_outs)

    site = web({"*": page})
    out = await place.crawl(site.url(), HEADER, backend_policy="http")
    assert set(site.paths) - {"/", "/robots.txt", "/sitemap.xml"} == set(titles)
    summary = out.site(site.host)
    assert summary["filtered_counts"] == {"sign_out": 2} and summary["cuts"] == []


@pytest.mark.slow
@ensureDeferred
async def test_a_wikis_articles_are_fetched_whatever_they_are_called(web, place):
    titles = ["Logout", "Single logout", "Delete", "Cancel order"]
    articles = {f"/index.php/{x.replace(' ', '_')}": f"title='{x}'>{x}" for x in titles}
    others = {
        "/index.php/Speciaal:UserLogout": "title=Speciaal:UserLogout>Leave",
        "/index.php/Delete?action=delete": "title=Delete>Delete",
        "/logout": "class=external>logout",
        "/app/sign-out": "class=external>Leave",
    }
    home = with_links("Wiki", articles | others, "<meta name=generator content='MediaWiki 1.39'>")
    site = web({"/": home, "*": lambda hit: pages.distinct(hit.path)})
    out = await place.crawl(site.url(), HEADER, backend_policy="http")
    for _ in range(2):
        assert set(site.paths) - {"/", "/robots.txt", "/sitemap.xml"} == set(articles)
        cuts = {cut["kind"]: cut["count"] for cut in out.site(site.host)["cuts"]}
        assert cuts == {"action": 1, "sign_out": 3}
        site.log.clear()
        await place.refresh(out, HEADER)
