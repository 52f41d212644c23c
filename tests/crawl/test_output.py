"""Whole crawls: the files that they leave."""

import csv
import json
import subprocess
from hashlib import sha256

import pytest
import turbohtml
from pytest_twisted import ensureDeferred
from warcio import ArchiveIterator

from tests.support import pages
from tests.support.crawling import BIN
from tests.support.web import Reply, redirect, text


@ensureDeferred
async def test_good_failing_and_duplicate_urls_add_up(web, place):
    links = [
        "/a",
        "/a#x",
        "/./a",
        "/b?x=1&y=2",
        "/b?y=2&x=1",
        "/one",
        "/two",
        "/gone",
        "/wall",
        "/f.png",
    ]
    site = web(
        {
            "/": pages.article("Home", links),
            "/a": pages.article("A"),
            "/b": pages.article("B"),
            "/one": redirect("/a"),
            "/two": redirect("/one"),
            "/wall": pages.SOFT_BLOCK,
            "/f.png": text(b"\x89PNG", "image/png"),
        }
    )
    seeds = place.write("seeds.csv", f"Company,URL,Tier\nAcme,{site.url()},1\n")
    feed = place.path / "feed.jsonl"
    out = await place.crawl(
        str(seeds), {"FEEDS": {feed: {"format": "jsonlines"}}}, backend_policy="http"
    )

    assert len(out.lines) == len({line["url"] for line in out.lines}) == 8
    assert sorted(map(json.loads, feed.read_text().splitlines()), key=str) == sorted(
        out.lines, key=str
    )
    assert len({out.line(site.url(path))["html_path"] for path in ("/a", "/one", "/two")}) == 1
    assert len(out.files("pages")) == 6
    line = out.line(site.url("/two"))
    assert (line["seed"], line["tier"], line["title"]) == (
        {"url": site.url(), "Company": "Acme"},
        1,
        "A",
    )
    assert line["content_hash"] == sha256((out.path / line["html_path"]).read_bytes()).hexdigest()
    summary = out.site("127.0.0.1")
    assert summary["outcome_counts"] == {
        "success_real_content": 5,
        "unknown_failure": 1,
        "soft_block": 1,
        "non_html": 1,
    }
    assert (summary["effective_success_rate"], summary["average_attempts_per_url"]) == (5 / 6, 1)
    assert (summary["escalations_used"], summary["blocked"]) == (0, False)


@pytest.mark.parametrize("policy", ["http", "browser"])
@ensureDeferred
async def test_legacy_encodings_come_out_right(web, place, browser, policy):
    russian = "Гавань живёт по своему календарю, который задают приливы и лодки. " * 6
    cases = {
        "/header": (
            "日本語のページです。港の暦は潮で決まります。" * 5,
            "shift_jis",
            "; charset=Shift_JIS",
            "",
        ),
        "/meta": (russian, "cp1251", "", "<meta charset=windows-1251>"),
        "/latin": (
            "Café crème à 3 € : “voilà”, dit-il. " * 5,
            "cp1252",
            "; charset=iso-8859-1",
            "",
        ),
        "/stale": (russian + "Ещё.", "utf-8", "; charset=utf-8", "<meta charset=koi8-r>"),
    }
    site = web(
        {
            path: text(
                pages.document(path, f"<p>{words}</p>", meta).encode(codec), f"text/html{label}"
            )
            for path, (words, codec, label, meta) in cases.items()
        }
    )
    out = await place.crawl([site.url(path) for path in cases], backend_policy=policy)
    for path, (words, *_) in cases.items():
        html = (out.path / out.line(site.url(path))["html_path"]).read_bytes()
        assert words.strip() in out.markdown(site.url(path))
        assert words in html.decode() and words in turbohtml.parse(html).text


@ensureDeferred
async def test_crawled_text_stays_text_in_paths_and_spreadsheets(web, place):
    links = [
        "/..%2f..%2fescape",
        "/" + "long" * 500,
        "/Case",
        "/case",
        "/con",
        "/a:b*c?d=<e>|",
        "/名前",
    ]
    site = web(
        {
            "/": pages.article("=cmd|'/c calc'!A1\x1b[2J", links),
            "*": lambda hit: pages.article(hit.path),
        }
    )
    feed = place.path / "feed.csv"
    out = await place.crawl(site.url(), {"FEEDS": {feed: {"format": "csv"}}})

    names = [path.name for path in out.files("pages")]
    assert len({name.lower() for name in names}) == 16
    assert all(
        len(name) < 100 and name.isascii() and not set(name) & set('<>:"|?*\\') for name in names
    )
    home = next(csv.DictReader(feed.read_text().splitlines()))
    assert home["title"] == "'=cmd|'/c calc'!A1[2J"
    assert json.loads(home["final_access_outcome"])["outcome"] == "success_real_content"
    assert "\x1b" not in out.markdown(site.url())


@ensureDeferred
async def test_a_playbook_shapes_the_content_and_the_verdict(web, place):
    body = f"<div class=story><p>{pages.PROSE}</p><p class=ad>Buy now</p></div><p>Elsewhere</p>"
    site = web({"/": pages.document("T", body), "/wall": pages.article("Members LOUNGE closed")})
    playbook = {
        "content_selector": ".story",
        "skip_selectors": [".ad"],
        "block_markers": ["lounge closed"],
    }
    out = await place.crawl(
        [site.url(), site.url("/wall")], playbooks={"127.0.0.1": playbook}, backend_policy="http"
    )
    assert out.markdown(site.url()).strip() == pages.PROSE.strip()
    assert out.verdict(site.url("/wall")) == "soft_block/refusal"


@ensureDeferred
async def test_the_warc_holds_each_page_once_with_its_verdict_and_no_secret(web, place):
    def page(hit):
        return Reply(
            pages.article(hit.path, ["/a", "/b", "/wall"]),
            headers={"Set-Cookie": "id=s3cret", "X-Token": "s3cret"},
        )

    site = web({"/wall": pages.SOFT_BLOCK, "*": page})
    options = {"settings": {"OCCAM_WARC": 1}, "backend_policy": "http"}
    out = await place.crawl(site.url(), max_pages=2, **options)
    await place.crawl(site.url(), out=out.path, **options)

    warc = out.path / "pages.warc.gz"
    subprocess.run([BIN / "warcio", "check", warc], check=True)
    with warc.open("rb") as file:
        records = [
            (
                r.rec_type,
                r.rec_headers["WARC-Target-URI"],
                str(r.http_headers),
                r.content_stream().read(),
            )
            for r in ArchiveIterator(file)
        ]
    with warc.open("rb") as file:
        dates = [r.rec_headers["WARC-Date"] for r in ArchiveIterator(file)][1:]
    assert dates[::2] == dates[1::2]
    assert sorted(url for kind, url, *_ in records if kind == "response") == sorted(out.captured())
    verdicts = [
        json.loads(body)["final_access_outcome"] for kind, *_, body in records if kind == "metadata"
    ]
    assert [verdict["outcome"] for verdict in verdicts] == ["success_real_content"] * 3
    assert "s3cret" not in str(records)
