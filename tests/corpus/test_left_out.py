"""What an export or a search leaves out is there elsewhere, or is counted."""

import csv
import sqlite3
from contextlib import closing

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.corpus.record_files import record_writer
from occam_crawler.corpus.search import search
from occam_crawler.corpus.writers import write_rows
from occam_crawler.records.schema import FieldType
from occam_crawler.store.history import PASSES_KEPT
from tests.support import pages
from tests.support.web import Reply, text


@pytest.mark.slow
def test_an_export_counts_what_it_leaves_out_and_keeps_one_of_each_text(web, place):
    def of_class(name, title):
        return pages.distinct(title).replace("<body>", f'<body class="{name}">')

    routes = {
        "/t": of_class("archive", "Post"),
        "/the-post": of_class("single-post", "Post"),
        "/2020": of_class("archive", "Year"),
        "/sized-a": pages.distinct("Rope", "It is 10 m long."),
        "/sized-b": pages.distinct("Rope", "It is 20 m long."),
    }
    site = web(routes | {"/": pages.distinct("Home", links=routes)})
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command)
    rows = place.export(out, "--skip-types=listing")
    assert {row["url"] for row in rows} == set(
        map(site.url, ["/", "/the-post", "/sized-a", "/sized-b"])
    )
    said = place.json("export", out.path, "--to=all.jsonl", "--skip-types=listing")
    assert (said["duplicates"], said["skipped"]) == (1, 1)


@ensureDeferred
async def test_a_csv_cell_is_written_whole_at_any_length(tmp_path):
    record, path = {"body": 'A "tide",\nand more. ' * 6000}, tmp_path / "records.csv"

    async def records():
        yield record

    await write_rows(records(), path, ["body"], record_writer(path, {"body": FieldType.TEXT}))
    with path.open(newline="") as file:
        assert list(csv.DictReader(file)) == [record]


@ensureDeferred
async def test_a_search_finds_the_end_of_a_long_page_and_a_page_that_is_walled_now(web, place):
    long = "".join(f"<p>{pages.prose(n)}</p>" for n in range(200)) + "<pre>zeppelin_mast</pre>"
    routes = {"/long": pages.distinct("Long", long), "/ferry": pages.distinct("Ferry", "Bicycles.")}
    site = web(routes | {"/": pages.distinct("Home", links=routes)})
    out = await place.crawl(site.url(), backend_policy="http")
    site.routes["/ferry"] = Reply(pages.FORBIDDEN, 403)
    await place.refresh(out)
    for query, path in (("zeppelin_mast", "/long"), ("bicycles", "/ferry")):
        assert search(out.path, query, 1)[0]["url"] == site.url(path)


@pytest.mark.slow
def test_a_search_says_what_it_did_not_look_at(web, place):
    site = web({"/": pages.distinct("Home", links=["/a"]), "/a": pages.distinct("Tides")})
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command)
    (out.path / out.line(site.url("/a"))["markdown_path"]).unlink()
    said = place.scrapy("search", out.path, "home", *(f"w{n}" for n in range(50))).stderr
    assert "The search missed 1 page," in said and "first 48 terms" in said
    place.scrapy("refresh", out.path)
    assert place.scrapy("search", out.path, "tides").stderr == ""


@ensureDeferred
async def test_the_summary_counts_pages_that_are_too_large_or_disallowed(web, place, capsys):
    routes = {"/robots.txt": text("User-agent: *\nDisallow: /no"), "/big": "<p>tide " * 9000}
    site = web(routes | {"/": pages.distinct("Home", links=["/big", "/no"])})
    await place.crawl(site.url(), {"DOWNLOAD_MAXSIZE": 20_000}, backend_policy="http")
    said = " ".join(capsys.readouterr().out.split())
    assert (
        "left out 1 URL. DOWNLOAD_MAXSIZE raises" in said and "1 robots_denied/disallowed" in said
    )


@pytest.mark.slow
def test_changes_from_before_the_kept_passes_are_refused_and_not_cut_short(web, place):
    command, out = place.crawl_command(web({"/": pages.article()}).url(), backend_policy="http")
    place.scrapy(*command)
    with closing(sqlite3.connect(out.path / "crawl.db")) as database, database:
        database.execute("INSERT INTO passes VALUES (?, 1)", [PASSES_KEPT + 2])
    refused = place.scrapy("export", out.path, "--to=rows.jsonl", "--since=1", status=2)
    assert "--since" in refused.stderr and not (place.path / "rows.jsonl").exists()
