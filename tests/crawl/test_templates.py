"""A site's template in a crawl, a resume, a fleet, a refresh and a Reader."""

import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import Reader
from tests.support import templated
from tests.support.crawling import finish
from tests.support.pages import document, prose
from tests.support.system import run
from tests.support.templated import PROMO, RECALL, framed, stories, story
from tests.support.web import tagged

OTHER_PROMO = (
    "Our new almanac has every tide for the year ahead, and is on sale now at the quay office."
)


def texts(out):
    return {line["url"]: out.markdown(line["url"]) for line in out.lines if line["html_path"]}


@pytest.mark.slow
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


@pytest.mark.slow
@ensureDeferred
async def test_a_block_that_only_the_last_page_lacks_stays_under_a_resume(web, place, monkeypatch):
    monkeypatch.setattr("occam_crawler.crawl.templating.SAMPLE", 3)
    site = web(stories(9) | {"/story/8": story(8, ["/last"]), "/last": story("last", promo="")})
    out = await place.crawl(site.url(), max_pages=10)
    assert not any(PROMO in text for text in texts(out).values())
    out = await place.crawl(site.url(), out=out.path, max_pages=11)
    out.assert_sound()
    assert [url for url, text in texts(out).items() if PROMO not in text] == [site.url("/last")]


def with_sidebars(sidebars, notes=None, promo=PROMO):
    """Return a home page and its stories, one page for each sidebar."""
    paths = ["/", *(f"/{n}" for n in range(1, len(sidebars)))]
    return {
        path: story(path, paths, promo, (notes or {}).get(path, "")).replace(
            "</main>", f"</main><aside>{sidebar}</aside>"
        )
        for path, sidebar in zip(paths, sidebars, strict=True)
    }


def saying(*lines):
    return "".join(f"<p>{line}</p>" for line in lines)


ALL = ("/", "/1", "/2", "/3", "/4")
RAIN, SUN = saying("Rain is on its way"), saying("The sun is out")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("after", "changed"),
    [
        (with_sidebars([RAIN] * 5, dict.fromkeys(ALL[2:], saying(RECALL))), ALL[2:]),
        (with_sidebars([RAIN] * 5, dict.fromkeys(ALL, saying(RECALL))), ALL),
        (with_sidebars([RAIN] * 5, dict.fromkeys(ALL, saying("Recalled"))), ALL),
        (with_sidebars([RAIN + saying("Recalled")] * 5), ALL),
        (with_sidebars([RAIN] + [saying("Recalled")] * 4), ALL[1:]),
        (with_sidebars([""] * 5), ALL),
        (with_sidebars([RAIN] * 5, promo=f"{RECALL}</p><p>{PROMO}"), ALL),
        (with_sidebars([RAIN] * 5, promo=OTHER_PROMO), []),
        (with_sidebars([SUN] * 5, {"/1": saying(RECALL)}), ["/1"]),
    ],
    ids=[
        *("three gain", "all gain", "all gain a short line", "all sidebars gain"),
        *("most sidebars are reworded", "all sidebars go", "all furniture gains"),
        *("all furniture is reworded", "all sidebars are reworded"),
    ],
)
@ensureDeferred
async def test_a_block_that_pages_gain_or_lose_is_a_change(web, place, after, changed):
    site = web(with_sidebars([RAIN] * 5))
    out = await place.crawl(site.url())
    times = {line["url"]: line["changed_at"] for line in out.lines}
    site.routes |= after
    await place.refresh(out)
    out.assert_sound()
    assert out.changes == dict.fromkeys(changed, "changed")
    later = {line["url"] for line in out.lines if line["changed_at"] != times[line["url"]]}
    assert later == set(map(site.url, changed))


@ensureDeferred
async def test_a_price_and_a_comment_are_changes_but_clocks_and_teasers_are_not(web, place):
    def sidebar(seen, by="Ann"):
        card = "<div class=card><h3><a href=/{}>News</a></h3><p>{}</p></div>"
        teasers = "".join(card.format(n + 1, prose((seen, n), 8)) for n in range(2))
        comment = saying(f"{by} liked it", f"Seen {seen} hours ago")
        return f"<div>{comment}</div><div class=related>{teasers}</div>"

    site = web(with_sidebars([sidebar(3)] * 4) | {"/2": templated.product(templated.LAYOUTS[2])})
    out = await place.crawl(site.url())
    site.routes |= with_sidebars([sidebar(5), sidebar(5, "Bo"), "", sidebar(5)])
    site.routes["/2"] = templated.product(templated.LAYOUTS[2], price="$39.00")
    await place.refresh(out)
    assert out.changes == {"/1": "changed", "/2": "changed"}
    assert "+$39.00" in out.diff(site.url("/2"))
    assert "+Bo liked it" in out.diff(site.url("/1"))


@ensureDeferred
async def test_the_summary_beside_a_manual_pages_title_is_kept_and_compared(web, place):
    def manual(n, summary="Compares files"):
        name = f"<h2>NAME</h2><div class=sectionbody><p>tool{n} - {summary}</p></div>"
        text = saying(*(prose((n, k)) for k in range(3)))
        head = f"<div id=header><h1>tool{n}(1)</h1>{name}</div>"
        return document(f"tool{n}", f"{head}<div id=content><h2>DESCRIPTION</h2>{text}</div>")

    site = web({f"/{n}": manual(n) for n in range(3)})
    out = await place.crawl([site.url(path) for path in site.routes])
    assert "tool1 - Compares files" in out.markdown(site.url("/1"))
    site.routes["/1"] = manual(1, "Deletes files")
    assert (await place.refresh(out)).changes == {"/1": "changed"}


@pytest.mark.slow
@ensureDeferred
async def test_a_page_whose_saved_html_is_gone_is_still_compared_whole(web, place, monkeypatch):
    monkeypatch.setattr("occam_crawler.crawl.capturing.left_out._MAX_CHARS", 0)
    site = web(with_sidebars([RAIN]))
    out = await place.crawl(site.url())
    site.routes |= with_sidebars([RAIN + saying("Recalled")])
    monkeypatch.setattr("occam_crawler.store.page_files.PageFiles.source_of", lambda *_: None)
    assert (await place.refresh(out)).changes == {"/": "changed"}


@pytest.mark.slow
@ensureDeferred
async def test_prose_that_every_page_rewords_is_a_change(web, place):
    site = web(with_sidebars([RAIN] * 5, dict.fromkeys(ALL, saying("It is safe indoors."))))
    out = await place.crawl(site.url())
    site.routes |= with_sidebars([SUN] * 5, dict.fromkeys(ALL, saying("It is not safe indoors.")))
    assert (await place.refresh(out)).changes == dict.fromkeys(ALL, "changed")


@ensureDeferred
async def test_pages_that_differ_in_one_number_are_no_duplicates(web, place):
    volts = {"/a": 12, "/b": 230, "/c": 110, "/d": 12}
    site = web({path: story("Drill", note=saying(f"{n} V")) for path, n in volts.items()})
    out = await place.crawl(list(map(site.url, volts)))
    pairs = [{line["url"], line["duplicate_of"]} for line in out.lines if line["duplicate_of"]]
    assert pairs == [{site.url("/a"), site.url("/d")}]


def last_items(feed):
    return {item["url"]: item for item in map(json.loads, feed.read_text().splitlines())}


def hashes(lines):
    return {line["url"]: line["text_hash"] for line in lines}


@pytest.mark.slow
@ensureDeferred
async def test_a_feeds_last_item_for_a_url_matches_the_files(web, place):
    site, feed = web(stories(4)), place.path / "items.jsonl"
    settings = {"FEEDS": {str(feed): {"format": "jsonlines", "overwrite": True}}}
    out = await place.crawl(site.url(), settings)
    assert PROMO not in out.markdown(site.url())
    assert hashes(last_items(feed).values()) == hashes(out.lines)

    site.routes["/story/1"] = story(1, promo="")
    await place.refresh(out, settings)
    out.assert_sound()
    assert PROMO in out.markdown(site.url())
    assert hashes(last_items(feed).values()) == hashes(out.lines)

    await place.refresh(out, settings)
    assert len(feed.read_text().splitlines()) == len(out.lines)


@pytest.mark.slow
@ensureDeferred
async def test_a_run_that_is_stopped_drops_nothing_and_leaves_its_feed_true(web, place):
    site, feed = web(stories(30)), place.path / "items.jsonl"
    settings = {"FEEDS": {str(feed): {"format": "jsonlines"}}, "CONCURRENT_REQUESTS": 1}
    out = await place.crawl(site.url(), settings | {"CLOSESPIDER_ITEMCOUNT": 10})
    assert 10 <= len(out.lines) < 31 and all(PROMO in text for text in texts(out).values())
    assert hashes(last_items(feed).values()) == hashes(out.lines)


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
    sites[0].routes["/story/11"] = story(11, promo="")
    settings = {"OCCAM_FRONTIER_URL": postgres.url, "DOWNLOAD_DELAY": 0.05}
    seeds = [site.url() for site in sites]
    workers = [place.crawl_command(seeds, settings, crawl_id="templates") for _ in range(2)]
    for process in [place.start(*command) for command, _ in workers]:
        finish(process)
    saved = [path.read_text() for _, out in workers for path in out.path.glob("pages/*/*.md")]
    assert len(saved) == 4 * 13
    assert sum(PROMO in text for text in saved) == 12


@pytest.mark.slow
def test_a_reader_finds_notices_by_what_it_has_read_and_drops_nothing(web, place):
    promo = " ".join(prose(("promo", n)) for n in range(6))
    routes = {f"/{n}": story(n, promo=promo, note=f"<p>{prose(n, 300)}") for n in range(6)}
    routes["/lost"] = framed("Quay Times", "<p>Sorry, we could not find that page.", promo=promo)
    site = web(routes)

    async def read_all():
        async with Reader(settings=place.settings({"OCCAM_ALLOW_PRIVATE": site.host})) as reader:
            return [await reader.read(site.url(path)) for path in routes]

    *pages, lost = run(read_all())
    assert all(promo in page.markdown for page in pages)
    assert lost.markdown is None


@pytest.mark.slow
@pytest.mark.parametrize("command", ["rebuild", "refresh"])
def test_what_a_release_dropped_is_restored_and_exported(web, place, release, command, request):
    commit = request.node.callspec.params["release"]
    recalled = {f"/story/{n}": story(n, promo="", note=saying(RECALL)) for n in range(1, 5)}
    routes = stories(7, promo="") | recalled | {"/story/0": templated.product(templated.LAYOUTS[2])}
    site = web({path: tagged(html) for path, html in routes.items()})
    crawl, out = place.crawl_command(site.url())
    place.scrapy(*crawl, env=release)
    lacking = {url for url in map(site.url, recalled) if RECALL not in out.markdown(url)}
    assert len(lacking) == (4 if commit == "6675c72" else 0)
    place.export(out, env={} if commit == "3890b5a" else release)  # That one had no export.
    (place.path / "rows.jsonl").unlink()
    site.log.clear()

    place.scrapy(command, out.path, *place.flags())
    out.assert_sound()
    assert bool(site.log) == (command == "refresh")
    unconditional = [hit.path for hit in site.hits() if not hit.headers["If-None-Match"]]
    assert commit != "6675c72" or unconditional in ([], ["/sale"])  # That is a dead link.
    assert all(RECALL in out.markdown(site.url(path)) for path in recalled)
    assert "$45.00" in out.markdown(site.url("/story/0"))
    assert len([x for x in out.lines if x["html_path"] and x["metadata"]["page_type"]]) == 8
    rows = place.export(out, "--changed")
    assert lacking <= {row["url"] for row in rows if RECALL in row["markdown"]}
    place.scrapy("refresh", out.path, *place.flags())
    lists = sorted(out.path.glob("passes/*.jsonl"))[1:]
    assert [json.loads(line) for path in lists for line in path.read_text().splitlines()] == []
