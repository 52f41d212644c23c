"""Walls that are only a status: a price, or an error on every page."""

import json
from base64 import b64encode

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.classifier import classify
from occam_crawler.verdict.reasons import next_step
from tests.support import pages
from tests.support.crawling import OK, label
from tests.support.web import Reply

PAY, FORBIDDEN = "hard_block/payment_required", "hard_block/forbidden"
PRICE, JSON = {"crawler-price": "USD 0.01"}, {"content-type": "application/json"}
OFFER = {"network": "base", "asset": "0x83", "extra": {"name": "USDC"}}
X402_1 = json.dumps({"x402Version": 1, "accepts": [OFFER | {"maxAmountRequired": "1000"}]})
X402_2 = b64encode(json.dumps({"accepts": [OFFER | {"amount": "1000"}]}).encode()).decode()
IN_USDC = "1000 base units of USDC on base"
PATHS = [f"/{n}" for n in range(30)]


def judged(status, headers, body):
    headers = {"content-type": "text/html"} | headers
    return classify(Page(RawResponse("http://a.test/", body.encode(), status, headers)))


@pytest.mark.parametrize(
    ("status", "headers", "body", "price"),
    [
        (402, PRICE, "", "USD 0.01"),
        (402, PRICE, pages.SOFT_BLOCK, "USD 0.01"),
        (402, PRICE | {"cf-mitigated": "challenge"}, pages.script_check(), "USD 0.01"),
        (402, PRICE | {"content-type": "text/plain", "retry-after": "5"}, "Pay", "USD 0.01"),
        (403, PRICE, pages.CAPTCHA, "USD 0.01"),
        (402, {"crawler-price": "{url} \x1b1"}, "", "{url}"),
        (402, JSON, X402_1, IN_USDC),
        (402, {"payment-required": X402_2}, "", IN_USDC),
        (402, {"payment-required": "?"} | JSON, '{"accepts": [7]}', "payment"),
        (402, {}, pages.SOFT_BLOCK, "payment"),
        (402, {}, "", "payment"),
    ],
)
def test_a_request_for_payment_names_its_price(status, headers, body, price):
    verdict = judged(status, headers, body)
    advice = next_step("http://a.test/", verdict.outcome, verdict.reason, verdict.detected_markers)
    assert verdict.label == PAY and f"It asks for {price}" in advice and "\x1b" not in advice


@pytest.mark.parametrize(
    ("status", "headers", "body", "expected"),
    [
        (200, PRICE, pages.article(), OK),
        (402, {}, pages.LOGIN, "hard_block/login_required"),
        (406, {}, "", FORBIDDEN),
        (406, {}, "<html><head></head><body></body></html>", FORBIDDEN),
        (418, {"content-type": "text/plain"}, "\n", FORBIDDEN),
        (412, {}, "<script src=/reload.js></script>", "unknown_failure/http_412"),
        (999, {}, "", FORBIDDEN),
        (406, JSON, '{"error": "XML only"}', "unknown_failure/http_406"),
        (405, {}, "", "unknown_failure/http_405"),
        (404, {}, "", "unknown_failure/not_found"),
        (520, {}, "", "network_error/http_520"),
    ],
)
def test_what_else_such_statuses_mean(status, headers, body, expected):
    assert judged(status, headers, body).label == expected


@pytest.mark.slow
def test_a_priced_site_gets_no_browser_and_few_requests(web, place):
    priced = Reply(pages.SOFT_BLOCK, 402, PRICE)
    site = web({"/": pages.article(links=PATHS), "*": priced})
    command, out = place.crawl_command(site.url())
    for said in (place.scrapy(*command), place.scrapy("report", out.path)):
        text = " ".join(said.stdout.split())
        assert "for example, USD 0.01" in text and "the crawl did not try" in text
    assert "It asks for USD 0.01" in " ".join(place.scrapy("monkey", "list").stdout.split())
    assert len(site.hits()) <= 12 and not any(hit.from_browser for hit in site.log)
    assert set(map(label, out.lines)) == {OK, PAY, "unknown_failure/site_budget_exhausted"}


@pytest.mark.parametrize(("status", "body"), [(406, ""), (405, ""), (400, "<h1>Bad Request</h1>")])
@ensureDeferred
async def test_one_status_on_every_page_spends_the_budget(web, place, status, body):
    site = web({"/": pages.article(links=PATHS), "*": Reply(body, status)})
    out = await place.crawl(site.url(), backend_policy="http")
    checks = out.crawler.stats.get_value("access/checks/control")
    assert checks <= 12  # Three whole checks, since the home page in their directory is open.
    assert len(site.hits()) - checks <= 16 and FORBIDDEN in set(map(label, out.lines))
    assert len(out.monkey) >= len(PATHS) - 2


@ensureDeferred
async def test_links_to_forms_targets_cost_no_page(web, place):
    votes, likes = [f"/vote?id={n}" for n in range(15)], [f"/like-{n}" for n in range(15)]
    real = {path: pages.distinct(path) for path in ("/a", "/b", "/c")}
    home = pages.article(links=[*votes, "/a", "/b", *likes, "/c"])
    site = web(real | {"/": home, "*": Reply("", 405)})
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1}, backend_policy="http")
    assert set(map(label, out.lines)) == {OK, "unknown_failure/http_405"}
    assert len(out.captured()) == 4 and out.monkey == []
