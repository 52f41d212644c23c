"""The access report of a small crawl whose figures are worked out by hand."""

import json
import subprocess
import sys

import pytest
import yaml

from tests.support import pages
from tests.support.web import Reply

HOSTILE = '<img src=x onerror="document.title=1"></script><script>document.title=2</script>'

# Playwright's synchronous API cannot share a process with the reactor.
IN_CHROMIUM = """
import json, sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    nowhere = {"server": "127.0.0.1:" + sys.argv[3]}
    page = playwright.chromium.launch(executable_path=sys.argv[1], proxy=nowhere).new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(sys.argv[2])
    rows = page.locator("#failures tbody tr:visible")
    counts = [rows.count()]
    page.fill("#filter", "CAPTCHA")
    counts.append(rows.count())
    page.fill("#filter", "")
    page.select_option("#outcome", "soft_block")
    counts.append(rows.count())
    rows.locator("summary").click()
    bars = [page.locator(f"#{chart} .bar").count() for chart in ("by-site", "by-rung")]
    facts = [page.title(), requests[:], errors, counts, bars, rows.inner_text()]
    page.get_by_label("Search the pages").fill("127.0.0.1 /A")
    page.locator("#pages a:visible").click()
    page.wait_for_url("**/*.md")
    print(json.dumps([*facts, page.inner_text("body")]))
"""


@pytest.mark.slow
def test_the_figures_the_story_the_advice_and_the_page(web, place, browser):
    def checked(hit):
        return pages.article() if "cleared" in hit.cookie else Reply(pages.script_check(), 403)

    hostile = pages.SOFT_BLOCK.replace("Sorry", HOSTILE.replace("<", "&lt;")).replace(
        "</p>", f"</p>{HOSTILE}"
    )
    failing = {"/c/": pages.CAPTCHA, "/f/": Reply(pages.FORBIDDEN, 403), "/s/": hostile}
    first = web(
        {"/": pages.article(links=["/a", "/gone", *failing]), "/a": pages.article("A")} | failing
    )
    second = web({"/": checked}, "127.0.0.2")
    seeds = place.write("seeds.csv", f"url,tier\n{first.url()},1\n{second.url()},3\n")
    command, out = place.crawl_command(str(seeds), access_max_attempts=2)
    place.scrapy(*command)

    # Seven URLs, of which the dead link does not count. Three are captured, in 1, 1 and 2 attempts.
    report = place.json("report", out.path)
    assert report == json.loads((out.path / "report.json").read_text())
    rates = (
        "access_effective_success",
        "soft_block",
        "hard_block",
        "challenge_clear",
        "manual_queue",
    )
    assert [report[f"{name}_rate"] for name in rates] == pytest.approx(
        [3 / 6, 1 / 6, 1 / 6, 1 / 2, 3 / 6]
    )
    assert report["average_attempts_per_success"] == pytest.approx(4 / 3)
    assert report["escalation_distribution"] == {"0": 3, "1": 4}
    assert (
        report["outcome_counts_by_tier"]["3"]
        == report["outcome_counts_by_domain"]["127.0.0.2"]
        == {"success_real_content": 1}
    )
    assert {"marker": "your request has been blocked", "urls": 1} in report["top_block_markers"]
    assert [
        (d["domain"], d["failures"]) for d in report["domains_with_repeated_terminal_failures"]
    ] == [("127.0.0.1", 3)]

    assert "50.0%" in place.scrapy("report", out.path, "--fail-under", "0.5").stdout
    place.scrapy("report", out.path, "--fail-under", "51%", status=1)
    place.scrapy("report", place.path, status=2)
    story = place.scrapy("report", out.path, "--url", second.url()).stdout
    assert "1. http: challenge_not_cleared/js_challenge" in story and "climb on playwright" in story

    advice = yaml.safe_load(report["suggested_playbooks"])
    command, tuned = place.crawl_command(
        second.url(), {"OCCAM_STATE_DIR": place.path / "new"}, advice
    )
    place.scrapy(*command)
    assert tuned.rungs(second.url()) == ["playwright"]
    assert place.json("report", out.path, tuned.path)["urls"] == 8

    url, nowhere = (out.path / "report.html").as_uri(), web({})
    run = subprocess.run(
        [sys.executable, "-c", IN_CHROMIUM, browser, url, str(nowhere.port)], capture_output=True
    )
    assert run.returncode == 0, run.stderr
    *facts, row, markdown = json.loads(run.stdout)
    assert facts == ["Access report: 2 sites", [url], [], [4, 1, 1], [2, 3]]
    assert HOSTILE in row
    assert markdown.strip() == out.markdown(first.url("/a")).strip()
