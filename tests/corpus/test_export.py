"""`scrapy export` and `scrapy rebuild`."""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing

import pyarrow.parquet
import pytest

from tests.support import pages
from tests.support.crawling import BIN, ROOT
from tests.support.web import Reply, slow


def manual(name, *sections):
    body = "".join(
        f'<section id="{title.lower()}"><h2>{title}</h2><p>{pages.PROSE}{more}</p></section>'
        for title, _, more in (section.partition(":") for section in sections)
    )
    return pages.document(name, f"<main><h1>{name}</h1>{body}</main>")


@pytest.fixture
def site(web):
    paths = ["/boats", "/nets", "/gulls", "/walled", "/copy", "/private"]
    routes = {path: manual(path[1:], "Use", "Care: See <a href=/>home</a>.") for path in paths}
    routes["/copy"] = slow(0.5, routes["/nets"])
    routes["/private"] = Reply(routes["/private"], 200, {"X-Robots-Tag": "noai"})
    return web(routes | {"/": pages.article("Home", paths)})


@pytest.fixture
def out(site, place):
    command, out = place.crawl_command(
        site.url(), out=place.path / "crawls/docs", backend_policy="http"
    )
    place.scrapy(*command)
    return out


@pytest.mark.slow
def test_pages_and_chunks_as_jsonl_and_parquet(site, place, out):
    whole = {row["url"]: row for row in place.export(out)}
    assert whole.keys() == out.captured() - {site.url("/copy")}
    assert all(row["markdown"] == out.markdown(url) for url, row in whole.items())

    options = "--chunk-chars=400", "--no-links", "--purpose=ai-train"
    chunks = place.export(out, *options)
    assert {row["url"] for row in chunks} == whole.keys() - {site.url("/private")}
    use, care = (row for row in chunks if row["url"] == site.url("/boats"))
    assert (use["headings"], use["anchor"]) == (["boats", "Use"], "use")
    assert care["markdown"].startswith("## Care\n") and care["markdown"].endswith("See home.")
    assert care["page_id"] == whole[site.url("/boats")]["id"]
    assert next(row for row in chunks if row["url"] == site.url())["anchor"] == ":~:text=Home"
    place.scrapy("export", out.path, "--to", "new/rows.parquet", *options)
    assert pyarrow.parquet.read_table(place.path / "new/rows.parquet").to_pylist() == chunks

    for arguments, cause in (
        (["--to=rows.csv"], ".jsonl or .parquet"),
        (["--to=a.jsonl", "--chunk-chars=0"], "at least 1"),
        (["--to=a.jsonl", "--since=5"], "the latest pass is 1"),
        ([f"--to={out.path}/manifest.jsonl"], "the crawl's own files"),
    ):
        assert cause in place.scrapy("export", out.path, *arguments, status=2).stderr
    (out.path / out.line(site.url("/boats"))["markdown_path"]).unlink()
    assert "incomplete" in place.scrapy("export", out.path, "--to=a.jsonl", status=1).stderr


@pytest.mark.slow
def test_the_manuals_nightly_job_keeps_an_index_current(site, place, out):
    text = (ROOT / "docs/corpus.md").read_text().partition("## An index that stays current")[2]
    first, nightly, loader = re.findall(r"```\w+\n(.*?)```", text, re.DOTALL)[:3]
    place.write("load.py", f"{loader}\nimport shutil\nshutil.copy(sys.argv[1], 'told.jsonl')\n")
    env = os.environ | {
        "PATH": f"{BIN}:{os.environ['PATH']}",
        "SCRAPY_SETTINGS_MODULE": "occam_crawler.settings",
        "OCCAM_STATE_DIR": str(place.state),
    }

    def index_after(script):
        subprocess.run(["sh", "-ec", script], cwd=place.path, env=env, check=True)
        with closing(sqlite3.connect(place.path / "index.db")) as index:
            return dict(index.execute("SELECT id, text FROM chunks"))

    def exported(*options):
        return place.export(out, "--chunk-chars=2000", "--no-links", *options)

    start = index_after(first)
    site.routes |= {
        "/boats": manual("boats", "Hire", "Use", "Care: Rinse."),
        "/gulls": None,
        "/walled": pages.CAPTCHA,
        "/nets": None,
    }
    index = index_after(nightly)
    told = [json.loads(line) for line in (place.path / "told.jsonl").read_text().splitlines()]
    assert index == {row["id"]: row["markdown"] for row in exported()} != start
    assert {(row["url"].removeprefix(site.origin), row["op"]) for row in told} == {
        ("/boats", "upsert"),
        ("/boats", "delete"),
        ("/gulls", "delete"),
        ("/nets", "delete"),
        ("/copy", "upsert"),
    }

    site.routes |= {
        "/boats": manual("boats", "Hire", "Use", "Care: Dry."),
        "/gulls": manual("gulls", "Use"),
    }
    place.scrapy("refresh", out.path)
    boats = [row for row in exported("--changed") if row["url"] == site.url("/boats")]
    assert [(row["op"], row.get("anchor")) for row in boats] == [
        ("delete", None),
        ("upsert", "care"),
    ]

    # An index that missed both nights, or only the second.
    current, news = {row["id"]: row["markdown"] for row in exported()}, exported("--since=1")
    for state in (start, index):
        state |= {row["id"]: row.get("markdown") for row in news}
        assert {key: text for key, text in state.items() if text} == current


@pytest.mark.slow
def test_rebuild_tries_a_selector_with_no_request_and_tells_the_index(site, place, out):
    url, before = site.url("/boats"), out.lines
    trial = place.write("trial.yaml", {site.host: {"content_selector": "#care"}})
    site.log.clear()

    result = place.json("rebuild", out.path, f"-sOCCAM_PLAYBOOKS={trial}")
    assert (result["different"], result["same"]) == (6, 1)
    assert out.markdown(url).startswith("## Care") and site.log == []
    assert [line["change"] for line in out.lines] == ["new"] * 7
    out.assert_sound()

    place.scrapy("refresh", out.path)
    assert out.changes == {}
    assert {row["op"] for row in place.export(out, "--changed")} == {"upsert", "delete"}
    place.scrapy("rebuild", out.path)
    assert {x["url"]: x["text_hash"] for x in out.lines} == {
        x["url"]: x["text_hash"] for x in before
    }
