"""A client's `waitFor`, `actions` and `headers`, as options: what they become, and what is said."""

import pytest

from occam_crawler.config.layers import Plans
from occam_crawler.config.playbooks import Playbook
from occam_crawler.errors import BadInput
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.decisions import Budget, decide
from occam_crawler.policy.strategies import Strategy
from occam_crawler.policy.visitor import Visitor
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.search_options import SearchRequest
from occam_crawler.verdict.outcomes import Reason

URL = "https://shop.example.org/a"


def test_waits_and_actions_become_a_playbooks_actions():
    actions = [
        {"type": "wait", "selector": "#a"},
        {"type": "wait", "milliseconds": 90_000},
        {"type": "click", "selector": ".more", "all": True},
        {"type": "scroll", "direction": "down"},
        {"type": "scroll", "direction": "up"},
        {"type": "screenshot", "fullPage": True},
        {"type": "scrape"},
        {"type": "pdf"},
    ]
    options = PageOptions.parse({"waitFor": 1500, "actions": actions})
    plan = Plans({}, Playbook.parse(options.access, "test")).for_url(URL)
    assert list(map(str, plan.actions)) == [
        *("wait 1.5", "wait_for #a", "wait 30.0", "click .more", "scroll 1"),
        *("capture full_screenshot", "capture html"),
    ]
    cut, up, pdf = options.warnings
    assert "30 seconds" in cut and "Scrolling up" in up and "pdf" in pdf


@pytest.mark.parametrize(("path", "first"), [("/", "click #accept"), ("/list", "click #more")])
def test_a_clients_steps_follow_the_playbooks(path, first):
    keys = {"actions": [{"click": "#accept"}], "paths": {"/list": {"actions": {"click": "#more"}}}}
    options = PageOptions.parse({"waitFor": 500, "actions": [{"type": "scrape"}] * 19})
    plans = Plans({"a.org": Playbook.parse(keys, "test")})
    for access in (options.access, options.job_access()):
        plan = plans.under(Playbook.parse(access, "test")).for_url(f"https://a.org{path}")
        assert list(map(str, plan.actions)) == [first, "wait 0.5", *["capture html"] * 19]


def test_a_clients_excluded_tags_add_to_the_playbooks():
    plans = Plans({"example.org": Playbook.parse({"skip_selectors": [".ad"]}, "test")})
    access = Playbook.parse(PageOptions.parse({"excludeTags": ["nav"]}).access, "test")
    assert plans.under(access).for_url(URL).skip_selectors == (".ad", "nav")


def test_the_values_that_clients_send_by_default_ask_for_nothing():
    options = PageOptions.parse({"waitFor": 0, "headers": {}, "actions": []})
    assert (options.access, options.warnings, options.visitor([URL])) == ({}, [], None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"actions": [{"type": "executeJavascript", "script": "1"}]}, "runs no script"),
        ({"actions": [{"type": "write", "text": "a"}]}, "sends no form"),
        ({"actions": [{"type": "press", "key": "Enter"}]}, "sends no form"),
        ({"actions": [{"type": "click"}]}, "needs a selector"),
        ({"actions": [{"type": "wait"}]}, "needs milliseconds"),
        ({"actions": [{"type": "click", "selector": "a >> text=b"}]}, "selector"),
        ({"actions": [{"type": "scrape"}] * 21}, "at most 20"),
        ({"actions": [{"type": "scrape"}] * 20, "waitFor": 1}, "^waitFor and actions .* not 21"),
        ({"actions": [{"type": "scroll", "selector": "p"}] * 11}, "^waitFor and .* not 22"),
        ({"waitFor": -1}, "waitFor"),
        ({"headers": {"X-Key": "hush\r\nHost: b"}}, "one line"),
        ({"headers": {"X Key": "hush"}}, "not a header name"),
        ({"headers": {"X-Key": "hush" * 10_000}}, "at most"),
    ],
)
def test_what_cannot_be_done_is_refused_without_quoting_a_header(options, message):
    with pytest.raises(BadInput, match=message) as refusal:
        PageOptions.parse(options)
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    "step", [{"wait": 31}, {"wait": 0}, {"wait": 1, "repeat": 2}, {"scroll": 1, "all": True}]
)
def test_a_playbooks_new_steps_are_bounded(step):
    with pytest.raises(BadInput, match="actions"):
        Playbook.parse({"actions": [step]}, "test")


def test_reserved_headers_are_named_and_not_sent_and_no_dump_has_any():
    reserved = ["Host", "Connection", "Content-Length", "Transfer-Encoding", "Te", "Range"]
    reserved += ["User-Agent", "Signature", "Signature-Agent", "Proxy-Authorization"]
    reserved += ["X-Forwarded-For", "X_Original_Url", "If-None-Match"]
    kept = ["Accept", "Accept-Language", "Authorization", "Cookie", "Referer", "X-Tenant", "Team"]
    options = PageOptions.parse({"headers": {name.lower(): "hush" for name in reserved + kept}})
    assert list(options.visitor([URL]).headers) == kept
    assert [warning.split()[2] for warning in options.warnings] == reserved
    shown = options, options.model_dump(), options.warnings, options.visitor([URL])
    assert "hush" not in repr(shown)


@pytest.mark.parametrize(
    ("asked", "url", "is_sent"),
    [
        ("https://a.org", "https://a.org/b", True),
        ("http://a.org", "https://a.org/b", True),
        ("https://a.org", "http://a.org/b", False),
        ("https://a.org", "https://www.a.org/", False),
        ("https://a.org", "https://a.org:8443/", False),
        ("https://a.org", "https://a.org.example.com/", False),
    ],
)
def test_headers_are_for_the_origin_that_was_asked_for(asked, url, is_sent):
    assert bool(Visitor({"X-Key": "1"}, frozenset([asked])).headers_for(url)) == is_sent


def test_a_search_sends_no_credential_to_its_results():
    headers = {"Cookie": "a=1", "Authorization": "b", "X-Api-Key": "c", "Accept-Language": "de"}
    options = {"formats": ["markdown"], "headers": headers}
    asked = SearchRequest.parse({"query": "tides", "scrapeOptions": options})
    assert asked.page_options.headers == {"Accept-Language": "de"}
    assert len(asked.warnings) == 3


@pytest.mark.parametrize(("step", "rung"), [({"wait": 1}, Strategy.HTTP), ({"click": "a"}, None)])
def test_only_a_wait_goes_on_without_a_browser(step, rung):
    keys = {"actions": [step], "max_attempts": 1}
    plan = Plans({}, Playbook.parse(keys, "test")).for_url(URL)
    verdict = Fault(Reason.BROWSER_UNAVAILABLE, "none").verdict
    attempt = AccessAttempt(1, plan.initial_strategy, "", 0, verdict)
    assert decide([attempt], plan, Budget()).next_strategy is rung
    on_http = Plans({}, Playbook.parse(keys | {"backend_policy": "http"}, "test")).for_url(URL)
    assert on_http.initial_strategy is Strategy.HTTP
