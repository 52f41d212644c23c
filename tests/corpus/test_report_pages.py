"""What the report shows of seeds, checks, cuts and captured pages, and how it stays bounded."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256
from html.parser import HTMLParser
from io import StringIO
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import pytest

from occam_crawler.corpus.report import pages as listed_pages
from occam_crawler.corpus.report.checks import MAX_OF_A_FINDING, Checks
from occam_crawler.corpus.report.html import render_html
from occam_crawler.corpus.report.metrics import Report
from occam_crawler.corpus.report.text import Screen, show_report
from occam_crawler.policy.attempts import AccessAttempt, attempt_to_json
from occam_crawler.policy.checks.findings import CheckKind, Finding
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.cuts import CutKind, cut_of
from occam_crawler.store.lines import ManifestLine
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome
from tests.support import pages
from tests.support.releases import RELEASES, unpack
from tests.support.web import text

TOKEN = "Zx81kQ7pLm42vRt9Yw35nBc6"


class Shown(HTMLParser):
    """A report's words, its elements, and the files that its links lead to, by their words."""

    def __init__(self, html, home):
        super().__init__()
        self._base, self._href = (home / "report.html").as_uri(), None
        self.words, self.tags, self.links = "", [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._href = dict(attributes).get("href")

    def handle_data(self, data):
        self.words += data
        if self._href and not self._href.startswith("#"):
            self.links[data] = Path(url2pathname(urlsplit(urljoin(self._base, self._href)).path))
        self._href = None


def page_in(path):
    return Shown(path.read_text(), path.parent)


def captured(name, confidence=0.99, words=300, site="a.test", depth=1, **fields):
    verdict = AccessOutcome(Outcome.SUCCESS, confidence=confidence, word_count_estimate=words)
    attempt = attempt_to_json(AccessAttempt(1, Strategy.HTTP, "", 1, verdict))
    line = ManifestLine(
        url=f"http://{site}/{name}",
        site=site,
        seed={"url": f"http://{site}/"},
        depth=depth,
        tier=2,
        title=name,
        final_access_outcome=attempt["outcome"],
        attempts=[attempt],
        fetched_at="2026-01-02T03:04:05.000+00:00",
        markdown_path=f"pages/{name}.md",
    )
    return replace(line, **fields)


def summary(site="a.test", checks=(), cuts=()):
    return {"site": site, "filtered_counts": {}, "cuts": cuts, "checks": checks}


def check(finding, kind="render", url="http://a.test/x"):
    return {"kind": kind, "url": url, "finding": finding}


def renderings(folder, lines=(), summaries=()):
    """Return the JSON, the page and the terminal's text."""
    report, terminal = Report(), StringIO()
    for line in lines:
        report.add(line, folder)
    for each in summaries:
        report.add_summary(each)
        report.cuts.add(each)
    data = report.to_json()
    show_report(Screen(terminal), report, data)
    return data, Shown(render_html(report, data, folder), folder), terminal.getvalue()


@pytest.mark.parametrize(
    ("allowances", "said"),
    [
        ([["all"], ["all"]], "No check was needed"),
        ([["none"]], "No check was made. Checks were off for this site"),
        ([["all", "none"]], "No check was made. Checks were off for this site"),
        ([["all"], ["none"]], "No check was made. Checks were off for 1 of 2 sites"),
        ([["without_browser"]], "No check was made. No browser was allowed for this site"),
        ([[]], "No check was made. A release without checks crawled this site"),
        ([], "No check is on record"),
    ],
)
def test_it_says_why_there_was_no_check(allowances, said):
    checks = Checks()
    for allowed in allowances:
        checks.add("a.test", [], allowed)
    assert checks.overview().startswith(said)


def test_every_finding_is_told_in_words_and_a_common_one_hides_no_rare_one(tmp_path):
    common = [summary(f"{n}.test", checks=[check("inconclusive")]) for n in range(300)]
    rare = [check(each, kind) for each in (*Finding, "of_a_later_release") for kind in CheckKind]
    summaries = [*common, summary(checks=rare)]
    lines = [captured("x", site=each["site"]) for each in summaries]
    data, page, terminal = renderings(tmp_path, lines, summaries)
    for words in (*(each.meaning for each in Finding), "of_a_later_release"):
        assert words.replace("`", "") in page.words and words in terminal
        assert words in [each["meaning"] for each in data["checks"]]
    assert data["check_counts"]["render"]["inconclusive"] == 301
    assert len(data["checks"]) == MAX_OF_A_FINDING + len(rare) - 1
    assert "file in sites/" in page.words


def test_the_least_certain_come_first_and_of_equals_the_shorter(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/doubtful.md").write_text("# Sorry\n\nTry [later](http://a.test/x).")
    lines = [captured(f"sure{n}") for n in range(30)]
    lines += [captured("long", 0.8), captured("short", 0.8, 20), captured("doubtful", 0.6, 7)]
    data, page, terminal = renderings(tmp_path, [*lines, captured("old", None)])
    found = [(each["title"], each["words"]) for each in data["least_certain"]]
    assert found[:4] == [("doubtful", 7), ("short", 20), ("long", 300), ("sure0", 300)]
    assert "Sorry Try later." in page.words and "no confidence for 1 page" in page.words
    assert "/doubtful (confidence 0.600, 7 words)" in terminal


def test_a_large_crawl_lists_the_pages_nearest_its_seeds_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(listed_pages, "MAX_PAGES", 70)
    homes = [captured(f"home{n}", site=f"{n}.test", depth=0) for n in range(60)]
    cuts = [summary(f"{n}.test", cuts=[cut_of(CutKind.MAX_PAGES, 5)]) for n in range(60)]
    data, page, terminal = renderings(
        tmp_path, [*map(captured, map(str, range(99, 9, -1))), *homes], cuts
    )
    assert [each["title"] for each in data["pages"]][59:] == ["home9", *map(str, range(10, 20))]
    assert "the 70 of 150 that are nearest to a seed" in page.words
    assert "The max_pages limit left out 300 URLs" in page.words
    assert "--json has all 61 sites" in terminal


def test_crawled_text_stays_text_and_credentials_are_masked(tmp_path):
    title = f"</a><img src=x><script>1</script>\x1b[2J{'long ' * 30}{TOKEN}"
    url = f"http://me:hunter2@a.test/<b>?access_token={TOKEN}"
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/x.md").write_text(f"<iframe> Your key is {TOKEN}")
    checks = [check("inconclusive", url=url)]
    line = captured("x", title=title, url=url)
    data, page, terminal = renderings(tmp_path, [line], [summary(checks=checks)])
    assert "</a><img src=x><script>1</script>" in page.words and "<iframe> Your key" in page.words
    assert page.tags.count("script") == 1 and not {"img", "iframe"} & set(page.tags)
    for said in (json.dumps(data), page.words, terminal):
        assert TOKEN[:8] not in said and "hunter2" not in said and "\x1b" not in said


def test_a_link_leads_to_the_copy_that_the_manifest_names_or_there_is_none(tmp_path):
    own, other = tmp_path / "own", tmp_path / "other #1: 100%"
    texts = {(own, "here ?#é"): "new", (own, "moved"): "old", (other, "moved"): "new"}
    for (folder, name), content in (texts | {(own, "away"): "old"}).items():
        (folder / "pages").mkdir(parents=True, exist_ok=True)
        (folder / f"pages/{name}.md").write_text(content)
    workers = {"here ?#é": "a:/renamed", "moved": f"a:{other}", "away": f"b:{own}"}
    digest = sha256(b"new").hexdigest()
    lines = [captured(name, worker=at, text_hash=digest) for name, at in workers.items()]
    _, page, terminal = renderings(own, lines)
    assert page.links == {"here ?#é": own / "pages/here ?#é.md", "moved": other / "pages/moved.md"}
    for said in (page.words, terminal):
        assert f"pages/away.md on b:{own}" in said


async def test_a_crawls_report_has_its_seeds_its_pages_and_whether_checks_were_off(web, place):
    site = web(
        {
            "/": pages.distinct("Home", links=["/caf%C3%A9%20%231", "/notes.txt"]),
            "/caf%C3%A9%20%231": pages.distinct("Café"),
            "/notes.txt": text(pages.prose("notes", 200)),
        }
    )
    out = await place.crawl(site.url(), playbooks={site.host: {"checks": False}}, documents="all")
    data = json.loads((out.path / "report.json").read_text())
    assert (data["seeds"], data["sites_by_checks_allowed"]) == ([site.url()], {"none": 1})
    assert data["last_fetched_at"] == max(line["fetched_at"] for line in out.lines)

    moved = shutil.copytree(out.path, place.path / "moved")
    page = page_in(moved / "report.html")
    assert "Checks were off for this site" in page.words
    assert data["first_fetched_at"][:10] in page.words
    paths = {line[key] for line in out.lines for key in ("markdown_path", "document_path")} - {None}
    assert len(paths) == 4 and set(page.links.values()) == {moved / path for path in paths}

    await place.refresh(out, playbooks={site.host: {"checks": True}})
    assert out.site(site.host)["checks_allowed"] == ["all"]
    assert "Checks were off" not in page_in(out.path / "report.html").words


@pytest.mark.slow
def test_a_report_made_later_is_the_same_and_its_page_can_be_anywhere(web, place):
    site = web({"*": lambda hit: pages.distinct(hit.path)})
    seeds = [site.url("/a"), site.url(f"/b?access_token={TOKEN}")]
    command, out = place.crawl_command(seeds, access={"checks": False})
    assert "Checks were off for this site" in place.scrapy(*command).stdout
    data = place.json("report", out.path, "--html", "all.html")
    assert data == json.loads((out.path / "report.json").read_text()) and data["seed_count"] == 2
    page = page_in(place.path / "all.html")
    assert set(page.links.values()) == {out.path / line["markdown_path"] for line in out.lines}
    assert TOKEN not in page.words + json.dumps(data)

    # As if the run had been killed, and then as if only its files had been copied.
    (out.path / "sites").rename(place.path / "sites")
    assert place.json("report", out.path) == data
    (place.path / "sites").rename(out.path / "sites")
    (out.path / "crawl.db").unlink()
    assert place.json("report", out.path) == data
    for wrong in ("missing/all.html", out.path / "manifest.jsonl"):
        assert "--html" in place.scrapy("report", out.path, "--html", wrong, status=2).stderr


@pytest.mark.slow
def test_the_first_releases_folder_has_a_report_that_claims_no_check(web, place):
    site = web({"/": pages.distinct("Home", links=["/gone"])})
    command, out = place.crawl_command(site.url())
    place.scrapy(*command, env=unpack(RELEASES[0], place.path / "release"))
    said = place.scrapy("report", out.path, "--html", "old.html").stdout
    page = page_in(place.path / "old.html")
    for words in (said, page.words):
        assert site.url() in words and "A release without checks crawled this site" in words
    assert page.links["Home"].read_text() == out.markdown(site.url())
